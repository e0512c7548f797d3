-- The tables of ../sqlite/0001_initial.sql, which explains them.

CREATE FUNCTION unix_millis() RETURNS bigint
    LANGUAGE sql AS 'SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint';

CREATE TABLE rps_format (version bigint NOT NULL);
INSERT INTO rps_format VALUES (0);

CREATE TABLE matches (
    id bytea PRIMARY KEY,
    watch_code text NOT NULL UNIQUE,
    join_code text,
    queue text,
    due bigint,
    finished bigint,
    server_one bigint,
    server_two bigint
);
CREATE UNIQUE INDEX matches_by_join_code ON matches (join_code) WHERE join_code IS NOT NULL;
CREATE UNIQUE INDEX matches_by_queue ON matches (queue) WHERE queue IS NOT NULL;
CREATE INDEX matches_by_due ON matches (due) WHERE due IS NOT NULL;
CREATE INDEX matches_by_finished ON matches (finished) WHERE finished IS NOT NULL;

CREATE TABLE entries (
    match_id bytea NOT NULL REFERENCES matches ON DELETE CASCADE,
    number bigint NOT NULL,
    written bigint NOT NULL DEFAULT unix_millis(),
    facts text NOT NULL,
    PRIMARY KEY (match_id, number)
);

CREATE TABLE seats (
    token_hash bytea PRIMARY KEY,
    match_id bytea NOT NULL REFERENCES matches ON DELETE CASCADE,
    seat bigint NOT NULL CHECK (seat IN (1, 2))
);
CREATE INDEX seats_by_match ON seats (match_id);

CREATE TABLE clock (
    service_time bigint NOT NULL,
    unix_time bigint NOT NULL
);
INSERT INTO clock VALUES (1000000000000, 0);

CREATE TABLE servers (
    id bigint PRIMARY KEY,
    seen bigint NOT NULL
);

CREATE TABLE players (
    id bigint PRIMARY KEY,
    name text,
    spelling bytea UNIQUE,
    likeness bytea UNIQUE,
    token_hash bytea UNIQUE,
    signed_up bigint NOT NULL DEFAULT unix_millis(),
    rating double precision,
    deviation double precision,
    volatility double precision,
    results bigint NOT NULL DEFAULT 0,
    tally text NOT NULL DEFAULT '{}'
);
CREATE INDEX players_by_rating ON players (rating, id) WHERE rating IS NOT NULL;
CREATE INDEX deleted_players ON players (id) WHERE name IS NULL;

CREATE TABLE records (
    id bytea PRIMARY KEY,
    finished bigint NOT NULL DEFAULT unix_millis(),
    player_one bigint,
    player_two bigint,
    summary text NOT NULL,
    throws text NOT NULL
);

CREATE TABLE results (
    player bigint NOT NULL REFERENCES players,
    number bigint NOT NULL,
    match_id bytea NOT NULL,
    rating_before double precision,
    rating_after double precision,
    PRIMARY KEY (player, number),
    UNIQUE (player, match_id)
);
