CREATE FUNCTION unix_millis() RETURNS bigint
    LANGUAGE sql
    AS $$SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint$$;
CREATE TABLE clock (
    service_time bigint NOT NULL,
    unix_time bigint NOT NULL
);
CREATE TABLE entries (
    match_id bytea NOT NULL,
    number bigint NOT NULL,
    written bigint DEFAULT unix_millis() NOT NULL,
    facts text NOT NULL
);
CREATE TABLE matches (
    id bytea NOT NULL,
    watch_code text NOT NULL,
    join_code text,
    queue text,
    due bigint,
    finished bigint,
    server_one bigint,
    server_two bigint
);
CREATE TABLE players (
    id bigint NOT NULL,
    name text,
    spelling bytea,
    likeness bytea,
    token_hash bytea,
    signed_up bigint DEFAULT unix_millis() NOT NULL,
    rating double precision,
    deviation double precision,
    volatility double precision,
    results bigint DEFAULT 0 NOT NULL,
    tally text DEFAULT '{}'::text NOT NULL
);
CREATE TABLE records (
    id bytea NOT NULL,
    finished bigint DEFAULT unix_millis() NOT NULL,
    player_one bigint,
    player_two bigint,
    summary text NOT NULL,
    throws text NOT NULL
);
CREATE TABLE results (
    player bigint NOT NULL,
    number bigint NOT NULL,
    match_id bytea NOT NULL,
    rating_before double precision,
    rating_after double precision
);
CREATE TABLE rps_format (
    version bigint NOT NULL
);
CREATE TABLE seats (
    token_hash bytea NOT NULL,
    match_id bytea NOT NULL,
    seat bigint NOT NULL,
    CONSTRAINT seats_seat_check CHECK ((seat = ANY (ARRAY[(1)::bigint, (2)::bigint])))
);
CREATE TABLE servers (
    id bigint NOT NULL,
    seen bigint NOT NULL
);
INSERT INTO clock VALUES (999999999050, 1798189547532);
INSERT INTO entries VALUES ('\x8b687747f1a8e092e972275f94488d13', 0, 1798189545774, '[{"opened":{"settings":{"variant":"classic","length":{"rounds":3},"turn_time":{"secs":60,"nanos":0},"round_limit":100000},"door":"queue","watch_code":"77JPRJXW","expires":1000001797285}},{"signed_in":{"seat":"one","player":5937138475750709831}},{"connected":{"seat":"one","line":{"server":-1624135734889253085,"stream":5899614097673391914}}}]');
INSERT INTO entries VALUES ('\x8b687747f1a8e092e972275f94488d13', 1, 1798189545786, '[{"signed_in":{"seat":"two","player":7499848280628277192}},{"connected":{"seat":"two","line":{"server":-1624135734889253085,"stream":3599248786778650053}}},{"game":{"clock_set":1000000057301}}]');
INSERT INTO entries VALUES ('\x8b687747f1a8e092e972275f94488d13', 2, 1798189545810, '[{"game":{"threw":{"seat":"two","round":1,"throw":"scissors","salt":"6fd318103a79eb4306cb006cdbf12e22"}}}]');
INSERT INTO entries VALUES ('\x8b687747f1a8e092e972275f94488d13', 3, 1798189545819, '[{"game":{"threw":{"seat":"one","round":1,"throw":"rock","salt":"835cd062793664b8e8ad69257b5e54e3"}}},{"game":{"round_played":{"number":1,"throws":["rock","scissors"],"salts":["835cd062793664b8e8ad69257b5e54e3","6fd318103a79eb4306cb006cdbf12e22"],"outcome":"win","score":{"wins":1,"losses":0,"draws":0}}}},{"game":{"clock_set":1000000057334}}]');
INSERT INTO entries VALUES ('\x8b687747f1a8e092e972275f94488d13', 4, 1798189545826, '[{"game":{"threw":{"seat":"two","round":2,"throw":"rock","salt":"9ba02763d20dfc81f5d76ca66f8c2603"}}}]');
INSERT INTO entries VALUES ('\x8b687747f1a8e092e972275f94488d13', 5, 1798189545832, '[{"game":{"threw":{"seat":"one","round":2,"throw":"rock","salt":"9124b659cd7ef15d4094a0a49519ccc4"}}},{"game":{"round_played":{"number":2,"throws":["rock","rock"],"salts":["9124b659cd7ef15d4094a0a49519ccc4","9ba02763d20dfc81f5d76ca66f8c2603"],"outcome":"draw","score":{"wins":1,"losses":0,"draws":1}}}},{"game":{"clock_set":1000000057345}}]');
INSERT INTO entries VALUES ('\x8b687747f1a8e092e972275f94488d13', 6, 1798189545849, '[{"game":{"threw":{"seat":"two","round":3,"throw":"rock","salt":"f42b456ee5dfe1b4f3b615f6ddd4d861"}}}]');
INSERT INTO entries VALUES ('\x8b687747f1a8e092e972275f94488d13', 7, 1798189545857, '[{"game":{"threw":{"seat":"one","round":3,"throw":"paper","salt":"6032f897796e987a44e9d826aa4c7db8"}}},{"game":{"round_played":{"number":3,"throws":["paper","rock"],"salts":["6032f897796e987a44e9d826aa4c7db8","f42b456ee5dfe1b4f3b615f6ddd4d861"],"outcome":"win","score":{"wins":2,"losses":0,"draws":1}}}},{"game":{"finished":{"outcome":"win","score":{"wins":2,"losses":0,"draws":1},"reason":"completed"}}}]');
INSERT INTO entries VALUES ('\xac6e1053cb32b1e37fd95eb2c0a7af0b', 0, 1798189546069, '[{"opened":{"settings":{"variant":"classic","length":{"rounds":2},"turn_time":{"secs":86400,"nanos":0},"round_limit":100000},"door":"queue","watch_code":"JTCW4MDR","expires":1000001797582}},{"seated":{"seat":"one","name":"Cy"}},{"connected":{"seat":"one","line":{"server":-1624135734889253085,"stream":15065924100648061060}}}]');
INSERT INTO entries VALUES ('\xac6e1053cb32b1e37fd95eb2c0a7af0b', 1, 1798189546087, '[{"signed_in":{"seat":"two","player":5937138475750709831}},{"connected":{"seat":"two","line":{"server":-1624135734889253085,"stream":14722720842878460095}}},{"game":{"clock_set":1000086397601}}]');
INSERT INTO entries VALUES ('\xac6e1053cb32b1e37fd95eb2c0a7af0b', 2, 1798189546090, '[{"game":{"threw":{"seat":"two","round":1,"throw":"rock","salt":"9eac8e640eec52c2de9b00d25112058f"}}}]');
INSERT INTO entries VALUES ('\xac6e1053cb32b1e37fd95eb2c0a7af0b', 3, 1798189546101, '[{"game":{"threw":{"seat":"one","round":1,"throw":"scissors","salt":"ffcdaebb91be321ec85d592ce88c0e60"}}},{"game":{"round_played":{"number":1,"throws":["scissors","rock"],"salts":["ffcdaebb91be321ec85d592ce88c0e60","9eac8e640eec52c2de9b00d25112058f"],"outcome":"loss","score":{"wins":0,"losses":1,"draws":0}}}},{"game":{"clock_set":1000086397617}}]');
INSERT INTO entries VALUES ('\xac6e1053cb32b1e37fd95eb2c0a7af0b', 4, 1798189546108, '[{"game":{"threw":{"seat":"two","round":2,"throw":"paper","salt":"8ef80fc6bc9bda18853ca076545484f1"}}}]');
INSERT INTO entries VALUES ('\xac6e1053cb32b1e37fd95eb2c0a7af0b', 5, 1798189546121, '[{"disconnected":{"seat":"one"}}]');
INSERT INTO entries VALUES ('\xac6e1053cb32b1e37fd95eb2c0a7af0b', 6, 1798189548163, '[{"disconnected":{"seat":"two"}}]');
INSERT INTO matches VALUES ('\x8b687747f1a8e092e972275f94488d13', '77JPRJXW', NULL, NULL, NULL, 999999997371, -1624135734889253085, -1624135734889253085);
INSERT INTO matches VALUES ('\xac6e1053cb32b1e37fd95eb2c0a7af0b', 'JTCW4MDR', NULL, NULL, 1000086397617, NULL, NULL, NULL);
INSERT INTO players VALUES (7499848280628277192, 'Bo 石', '\xaa20319bce521e98143f60c8b2bcf4978db00fae71342419f11244ff0a0b786c', '\xaa20319bce521e98143f60c8b2bcf4978db00fae71342419f11244ff0a0b786c', '\x23260e66f9ae24fad98ce6a418bde49620a6df35988350f7b793663af756ec4f', 1798189545702, 1337.6891060937023, 290.3189637179804, 0.05999967537233814, 1, '{"rated_matches":1,"overall":{"wins":0,"losses":1,"draws":0,"abandoned":0,"streak_outcome":"loss","streak":1,"longest_win_streak":0,"longest_loss_streak":1},"against_people":{"wins":0,"losses":1,"draws":0,"abandoned":0,"streak_outcome":"loss","streak":1,"longest_win_streak":0,"longest_loss_streak":1},"against_bots":{"wins":0,"losses":0,"draws":0,"abandoned":0,"streak_outcome":null,"streak":0,"longest_win_streak":0,"longest_loss_streak":0},"throws":[2,0,1,0,0],"after_win":{"repeated":0,"changed":0},"after_loss":{"repeated":0,"changed":1},"after_draw":{"repeated":1,"changed":0}}');
INSERT INTO players VALUES (5937138475750709831, 'Ada', '\xfdee430d40bd57deeac186cd9790033d0f06f909a8806e7ce6e717ab7c7d5029', '\xfdee430d40bd57deeac186cd9790033d0f06f909a8806e7ce6e717ab7c7d5029', '\x3af2491939b0c7b45eb5265cba3af93c9d475eaaeeb66091e67a31e7b4886801', 1798189545601, 1662.3108939062977, 290.3189637179804, 0.05999967537233814, 2, '{"rated_matches":1,"overall":{"wins":2,"losses":0,"draws":0,"abandoned":0,"streak_outcome":"win","streak":2,"longest_win_streak":2,"longest_loss_streak":0},"against_people":{"wins":1,"losses":0,"draws":0,"abandoned":0,"streak_outcome":"win","streak":1,"longest_win_streak":1,"longest_loss_streak":0},"against_bots":{"wins":1,"losses":0,"draws":0,"abandoned":0,"streak_outcome":"win","streak":1,"longest_win_streak":1,"longest_loss_streak":0},"throws":[2,1,0,0,1],"after_win":{"repeated":1,"changed":0},"after_loss":{"repeated":0,"changed":0},"after_draw":{"repeated":0,"changed":1}}');
INSERT INTO records VALUES ('\x8b687747f1a8e092e972275f94488d13', 1798189545860, 5937138475750709831, 7499848280628277192, '{"sides":[{"account":5937138475750709831},{"account":7499848280628277192}],"settings":{"variant":"classic","length":{"rounds":3},"turn_time":{"secs":60,"nanos":0},"round_limit":100000},"ending":{"outcome":"win","score":{"wins":2,"losses":0,"draws":1},"reason":"completed"}}', 'rsrrpr');
INSERT INTO records VALUES ('\xa0181732ce50ec84ff8870b07564f877', 1798189545921, 5937138475750709831, NULL, '{"sides":[{"account":5937138475750709831},{"bot":"rock"}],"settings":{"variant":"lizard_spock","length":{"first_to":1},"turn_time":{"secs":600,"nanos":0},"round_limit":100000},"ending":{"outcome":"win","score":{"wins":1,"losses":0,"draws":0},"reason":"completed"}}', 'kr');
INSERT INTO results VALUES (5937138475750709831, 1, '\x8b687747f1a8e092e972275f94488d13', 1500, 1662.3108939062977);
INSERT INTO results VALUES (7499848280628277192, 1, '\x8b687747f1a8e092e972275f94488d13', 1500, 1337.6891060937023);
INSERT INTO results VALUES (5937138475750709831, 2, '\xa0181732ce50ec84ff8870b07564f877', NULL, NULL);
INSERT INTO rps_format VALUES (1);
INSERT INTO seats VALUES ('\x40e5e7e3fe4f1dc05075d417e942426e6df41d57bfedb2fd02cf7c7cc0b2cd9a', '\x8b687747f1a8e092e972275f94488d13', 1);
INSERT INTO seats VALUES ('\xf0d4c46f5ea325401ac70b0000bf92857eadaf380c064929ee9e30741936b8d4', '\x8b687747f1a8e092e972275f94488d13', 2);
INSERT INTO seats VALUES ('\xd9e7be1c5367d7ae157a39fef4fb8270e98afc9992d3d8479e79fc0b8c5e59cc', '\xac6e1053cb32b1e37fd95eb2c0a7af0b', 1);
INSERT INTO seats VALUES ('\x3ef283646b9178c31b26b4ad7efd82a03debc46c105f91dfd84e3948fcda17ef', '\xac6e1053cb32b1e37fd95eb2c0a7af0b', 2);
INSERT INTO servers VALUES (-1624135734889253085, 1798189547532);
ALTER TABLE ONLY entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (match_id, number);
ALTER TABLE ONLY matches
    ADD CONSTRAINT matches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY matches
    ADD CONSTRAINT matches_watch_code_key UNIQUE (watch_code);
ALTER TABLE ONLY players
    ADD CONSTRAINT players_likeness_key UNIQUE (likeness);
ALTER TABLE ONLY players
    ADD CONSTRAINT players_pkey PRIMARY KEY (id);
ALTER TABLE ONLY players
    ADD CONSTRAINT players_spelling_key UNIQUE (spelling);
ALTER TABLE ONLY players
    ADD CONSTRAINT players_token_hash_key UNIQUE (token_hash);
ALTER TABLE ONLY records
    ADD CONSTRAINT records_pkey PRIMARY KEY (id);
ALTER TABLE ONLY results
    ADD CONSTRAINT results_pkey PRIMARY KEY (player, number);
ALTER TABLE ONLY results
    ADD CONSTRAINT results_player_match_id_key UNIQUE (player, match_id);
ALTER TABLE ONLY seats
    ADD CONSTRAINT seats_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY servers
    ADD CONSTRAINT servers_pkey PRIMARY KEY (id);
CREATE INDEX deleted_players ON players USING btree (id) WHERE (name IS NULL);
CREATE INDEX matches_by_due ON matches USING btree (due) WHERE (due IS NOT NULL);
CREATE INDEX matches_by_finished ON matches USING btree (finished) WHERE (finished IS NOT NULL);
CREATE UNIQUE INDEX matches_by_join_code ON matches USING btree (join_code) WHERE (join_code IS NOT NULL);
CREATE UNIQUE INDEX matches_by_queue ON matches USING btree (queue) WHERE (queue IS NOT NULL);
CREATE INDEX players_by_rating ON players USING btree (rating, id) WHERE (rating IS NOT NULL);
CREATE INDEX seats_by_match ON seats USING btree (match_id);
ALTER TABLE ONLY entries
    ADD CONSTRAINT entries_match_id_fkey FOREIGN KEY (match_id) REFERENCES matches(id) ON DELETE CASCADE;
ALTER TABLE ONLY results
    ADD CONSTRAINT results_player_fkey FOREIGN KEY (player) REFERENCES players(id);
ALTER TABLE ONLY seats
    ADD CONSTRAINT seats_match_id_fkey FOREIGN KEY (match_id) REFERENCES matches(id) ON DELETE CASCADE;
