CREATE FUNCTION refuse_old_servers() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE 'it now has a newer format; upgrade this server'
        USING HINT = 'To change rows by hand, first run: SET rps.format = ' || TG_ARGV[0];
END
$$;
CREATE FUNCTION unix_millis() RETURNS bigint
    LANGUAGE sql
    AS $$SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint$$;
CREATE TABLE clock (
    service_time bigint NOT NULL,
    unix_time bigint NOT NULL,
    oldest_format bigint DEFAULT 1 NOT NULL,
    rewound_from bigint DEFAULT 0 NOT NULL
);
ALTER TABLE ONLY clock REPLICA IDENTITY FULL;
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
    server_two bigint,
    kind text DEFAULT 'match'::text NOT NULL,
    parent bytea,
    issued_code text
);
CREATE TABLE participants (
    player bigint NOT NULL,
    match_id bytea NOT NULL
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
ALTER TABLE ONLY rps_format REPLICA IDENTITY FULL;
CREATE TABLE seats (
    token_hash bytea NOT NULL,
    match_id bytea NOT NULL,
    seat bigint NOT NULL,
    CONSTRAINT seats_seat_check CHECK ((seat = ANY (ARRAY[(1)::bigint, (2)::bigint])))
);
CREATE TABLE servers (
    id bigint NOT NULL,
    seen bigint NOT NULL,
    format bigint DEFAULT 1 NOT NULL
);
CREATE UNLOGGED TABLE subscriptions (
    match_id bytea NOT NULL,
    server bigint NOT NULL
);
INSERT INTO clock VALUES (1000000016212, 1798711583975, 1, 0);
INSERT INTO entries VALUES ('\xbcee783e656d7abfd794d92af85b30db', 0, 1798711567999, '[{"opened":{"settings":{"variant":"classic","length":{"rounds":3},"turn_time":{"secs":60,"nanos":0},"round_limit":100000},"door":"queue","watch_code":"KWW7F7WH","expires":1000001800228,"rematch":[229,169,215,177,115,161,63,180,149,148,73,210,206,243,195,65]}},{"signed_in":{"seat":"one","player":-2636848904311780280}},{"connected":{"seat":"one","line":{"server":-329836000266789467,"stream":740901597762738539}}}]');
INSERT INTO entries VALUES ('\xbcee783e656d7abfd794d92af85b30db', 1, 1798711568032, '[{"signed_in":{"seat":"two","player":-7428063751423761803}},{"connected":{"seat":"two","line":{"server":-329836000266789467,"stream":3247025837227051555}}},{"game":{"clock_set":1000000060258}}]');
INSERT INTO entries VALUES ('\xbcee783e656d7abfd794d92af85b30db', 2, 1798711568045, '[{"game":{"threw":{"seat":"one","round":1,"throw":"rock","salt":"df8f70116e9042e29ca5fa1b281a5cb4"}}}]');
INSERT INTO entries VALUES ('\xbcee783e656d7abfd794d92af85b30db', 3, 1798711568057, '[{"game":{"threw":{"seat":"two","round":1,"throw":"scissors","salt":"de352e3170d157a49bd5de090ab65b08"}}},{"game":{"round_played":{"number":1,"throws":["rock","scissors"],"salts":["df8f70116e9042e29ca5fa1b281a5cb4","de352e3170d157a49bd5de090ab65b08"],"outcome":"win","score":{"wins":1,"losses":0,"draws":0}}}},{"game":{"clock_set":1000000060286}}]');
INSERT INTO entries VALUES ('\xbcee783e656d7abfd794d92af85b30db', 4, 1798711568069, '[{"game":{"threw":{"seat":"one","round":2,"throw":"rock","salt":"fb5a1515a8c64a7d44666bf7b6473eb0"}}}]');
INSERT INTO entries VALUES ('\xbcee783e656d7abfd794d92af85b30db', 5, 1798711568073, '[{"game":{"threw":{"seat":"two","round":2,"throw":"rock","salt":"0f686bef3440ae5711a3b1fcbb18055d"}}},{"game":{"round_played":{"number":2,"throws":["rock","rock"],"salts":["fb5a1515a8c64a7d44666bf7b6473eb0","0f686bef3440ae5711a3b1fcbb18055d"],"outcome":"draw","score":{"wins":1,"losses":0,"draws":1}}}},{"game":{"clock_set":1000000060301}}]');
INSERT INTO entries VALUES ('\xbcee783e656d7abfd794d92af85b30db', 6, 1798711568084, '[{"game":{"threw":{"seat":"one","round":3,"throw":"paper","salt":"193c3e443140f4b31ebdd81b1fead19e"}}}]');
INSERT INTO entries VALUES ('\xbcee783e656d7abfd794d92af85b30db', 7, 1798711568090, '[{"game":{"threw":{"seat":"two","round":3,"throw":"rock","salt":"3f8ee5d7cf8a93b1b11cc6e64c09e0f1"}}},{"game":{"round_played":{"number":3,"throws":["paper","rock"],"salts":["193c3e443140f4b31ebdd81b1fead19e","3f8ee5d7cf8a93b1b11cc6e64c09e0f1"],"outcome":"win","score":{"wins":2,"losses":0,"draws":1}}}},{"game":{"finished":{"outcome":"win","score":{"wins":2,"losses":0,"draws":1},"reason":"completed"}}}]');
INSERT INTO entries VALUES ('\xbb732229fb77e20b381071b8c9a68ac1', 0, 1798711568171, '[{"opened":{"settings":{"variant":"lizard_spock","length":{"first_to":1},"turn_time":{"secs":600,"nanos":0},"round_limit":100000},"door":"none","watch_code":"HK2JXJCC","expires":1000001800395,"rematch":[152,225,181,111,1,36,92,131,115,59,129,102,211,42,155,132]}},{"signed_in":{"seat":"one","player":-2636848904311780280}},{"connected":{"seat":"one","line":{"server":-329836000266789467,"stream":5400657669041703422}}},{"game":{"clock_set":1000000600395}},{"bot_seated":{"name":"rock","seed":null,"secret":[133,244,209,17,241,228,139,214,141,39,164,128,97,166,235,39,166,152,3,93,32,246,104,27,32,153,2,245,168,143,220,122]}},{"game":{"threw":{"seat":"two","round":1,"throw":"rock","salt":"3e7a80871663e10efe1026510683cb15"}}}]');
INSERT INTO entries VALUES ('\xbb732229fb77e20b381071b8c9a68ac1', 1, 1798711568198, '[{"connected":{"seat":"one","line":{"server":-329836000266789467,"stream":17736400764553133908}}}]');
INSERT INTO entries VALUES ('\xbb732229fb77e20b381071b8c9a68ac1', 2, 1798711568215, '[{"game":{"threw":{"seat":"one","round":1,"throw":"spock","salt":"fc664f711c7f80a8c525f6cae826258f"}}},{"game":{"round_played":{"number":1,"throws":["spock","rock"],"salts":["fc664f711c7f80a8c525f6cae826258f","3e7a80871663e10efe1026510683cb15"],"outcome":"win","score":{"wins":1,"losses":0,"draws":0}}}},{"game":{"finished":{"outcome":"win","score":{"wins":1,"losses":0,"draws":0},"reason":"completed"}}}]');
INSERT INTO entries VALUES ('\xe003d4789f1a37c5ffbe11c1fab12d4b', 0, 1798711568531, '[{"opened":{"settings":{"variant":"classic","length":{"rounds":2},"turn_time":{"secs":86400,"nanos":0},"round_limit":100000},"door":"queue","watch_code":"PYTFF3PJ","expires":1000086400759,"rematch":[240,132,172,212,15,235,145,52,70,164,67,134,137,248,180,214]}},{"signed_in":{"seat":"one","player":-2636848904311780280}},{"connected":{"seat":"one","line":{"server":-329836000266789467,"stream":16854749123276058328}}}]');
INSERT INTO entries VALUES ('\xe003d4789f1a37c5ffbe11c1fab12d4b', 1, 1798711568565, '[{"seated":{"seat":"two","name":"Cy"}},{"connected":{"seat":"two","line":{"server":-329836000266789467,"stream":11402891173239151081}}},{"game":{"clock_set":1000086400794}}]');
INSERT INTO entries VALUES ('\xe003d4789f1a37c5ffbe11c1fab12d4b', 2, 1798711568570, '[{"game":{"threw":{"seat":"two","round":1,"throw":"scissors","salt":"a79208ff6339b26430048aa5c0ab0353"}}}]');
INSERT INTO entries VALUES ('\xe003d4789f1a37c5ffbe11c1fab12d4b', 3, 1798711568576, '[{"game":{"threw":{"seat":"one","round":1,"throw":"rock","salt":"ef7fc2b2c4a5043b8e2f173e9c0bf40f"}}},{"game":{"round_played":{"number":1,"throws":["rock","scissors"],"salts":["ef7fc2b2c4a5043b8e2f173e9c0bf40f","a79208ff6339b26430048aa5c0ab0353"],"outcome":"win","score":{"wins":1,"losses":0,"draws":0}}}},{"game":{"clock_set":1000086400803}}]');
INSERT INTO entries VALUES ('\xe003d4789f1a37c5ffbe11c1fab12d4b', 4, 1798711568580, '[{"game":{"threw":{"seat":"one","round":2,"throw":"paper","salt":"3133cc30899bd5d6e65fee7bf661bf03"}}}]');
INSERT INTO entries VALUES ('\x9de82f6b6a8e99785ef728f598a5af60', 0, 1798711568591, '[{"opened":{"settings":{"variant":"classic","length":{"rounds":4},"turn_time":{"secs":600,"nanos":0},"round_limit":100000},"door":"none","watch_code":"HMTY7JQN","expires":1000001800813,"rematch":[149,66,75,126,76,175,2,119,203,196,142,244,23,185,78,106]}},{"seated":{"seat":"one","name":"Guest"}},{"game":{"clock_set":1000000600813}},{"bot_seated":{"name":"frequency","seed":null,"secret":[203,76,63,174,9,158,46,155,53,48,72,179,150,55,36,82,139,95,19,59,207,0,98,188,37,96,109,107,195,117,181,252],"history":"rrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrr"}},{"game":{"threw":{"seat":"two","round":1,"throw":"paper","salt":"1410446c020969bff8e83b0510cf866d","forecast":"rock"}}}]');
INSERT INTO entries VALUES ('\xe003d4789f1a37c5ffbe11c1fab12d4b', 5, 1798711568591, '[{"disconnected":{"seat":"two"}}]');
INSERT INTO entries VALUES ('\x9de82f6b6a8e99785ef728f598a5af60', 1, 1798711568673, '[{"game":{"threw":{"seat":"one","round":1,"throw":"scissors","salt":"27743303d412f31b78b15b48a97f62a4"}}},{"game":{"round_played":{"number":1,"throws":["scissors","paper"],"salts":["27743303d412f31b78b15b48a97f62a4","1410446c020969bff8e83b0510cf866d"],"outcome":"win","score":{"wins":1,"losses":0,"draws":0},"forecast":"rock"}}},{"game":{"clock_set":1000000600898}},{"game":{"threw":{"seat":"two","round":2,"throw":"paper","salt":"16cb9341fb37556a03c11313db81eb0e","forecast":"rock"}}}]');
INSERT INTO entries VALUES ('\x9ae6b1c3eb3f7b79dea1f65c1b7d8acb', 0, 1798711568993, '[{"opened":{"settings":{"variant":"classic","length":{"rounds":3},"turn_time":{"secs":300,"nanos":0},"round_limit":100000},"door":"none","watch_code":"7PHFXXKD","expires":1000001801220,"rematch":[111,195,77,157,32,169,48,12,210,208,192,84,209,166,81,231]}},{"signed_in":{"seat":"one","player":4469286986319456081}},{"seated":{"seat":"two","name":"Guest"}},{"game":{"clock_set":1000000301220}}]');
INSERT INTO entries VALUES ('\x9ae6b1c3eb3f7b79dea1f65c1b7d8acb', 1, 1798711569090, '[{"game":{"finished":{"outcome":"draw","score":{"wins":0,"losses":0,"draws":0},"reason":"abandoned","by_operator":true}}}]');
INSERT INTO entries VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 0, 1798711569313, '[{"opened":{"code":"RJ7CRCR","title":"Sample","settings":{"variant":"classic","length":{"first_to":1},"turn_time":{"secs":600,"nanos":0},"round_limit":20},"pause":{"secs":0,"nanos":0},"players":4,"made_up_names":false,"expires":1000001801532}}]');
INSERT INTO entries VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 5, 1798711569694, '[{"match_began":{"pairing":2,"watch_code":"D7NXFMF7"}},{"match_began":{"pairing":3,"watch_code":"K3KKN4XN"}}]');
INSERT INTO entries VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 1, 1798711569429, '[{"joined":{"name":{"account":{"player":4469286986319456081}},"token_hash":"6dc53d146fd400b139a5ff7ca624d148611eba848ddfd97b36fd406efe6698cd","seat_hashes":["f21db2616cb9bdbc3ebe141f77b75bfadf50652e66a79ff09bed1a5385063e51","33dc1ccb8a15fbf8a71abe7e58d3287ea4e8b1178c222b7249efc682bd2952c6","26d04e0ee25179c40c7ecadbc71dde610ba7d32feb8ce58769017243159dae30","bf7fcb46bade0c6085c96717c69fd4879d97017d600262643c032defd3e0207c","5fe5ae2dc4e6633eb6914266bc23a67be2502b598ceacb4328fd19a5acb65ea3","76be514864564f825ebfb7946f362f4fcb1f2727e73a46ebf8bfef7fa1f80d74","484da17d15830c3c6d37e22534e337d51ccb2242d86965857cfada30dcb7f880","19d84f5c44086ddbd974e7d98d33200462b56ce07997abcd3343c97dd686c99a","ece3387d470bc8881a49f1d9c6f5ba263e6220777e241bae3d1ab80be141d7d1","024477b1e22f682cc43ccc9f1e2eba137187238aca6d60516295210a10bc94e0"],"caller":49407}}]');
INSERT INTO entries VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 2, 1798711569501, '[{"joined":{"name":{"account":{"player":-3067761182870243745}},"token_hash":"925f72403859fa1fefb6cd5f9ec08edba79950dc3f41518f6553f6ce1b74e776","seat_hashes":["183f86fe67a69902259ae1cbed7682dcc20ac56025992071eac1d15384653311","133f6e9fa721b395c080310255967a35732a369441fe68525cd3d3fe3b06800c","66356965f9993958c437c78f9d989f241173c1cb1617fc440e0c9e8ff2ab7174","2c5f4a5dee4c1d3e55be64c35c2a1848c5fffe2d56e5cc5582b7270e26c572a6","71abc8c4c7bc6d7796d48a91e143a11f2a98efc29bfa01ff63afd688250fd09d","9534b034f01959069e94c2ca5e141a20946efb4d55346c29496159c3e3b507ba","6d4d0faa9806b3220c6ff781797c40d80683136fa962007c6c73d650b1f05cba","72f1cd5fd2dbfe0893d046e86e6583fcd598e4c1a2a676818373c9344ef06219","17ae4ed9e54d460a7a2ba2839b71c665e24c4f610096bb8ab5feaa09724892c1","5f019a14d66778e063315e4d9c0266be72d7e25c30bdb8023c12006fe7ed81b9"],"caller":49407}}]');
INSERT INTO entries VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 3, 1798711569568, '[{"joined":{"name":{"guest":"Ed"},"token_hash":"1fd4bbee8981043f0b2460893fd9a5ba9124a60e50837385a266fe73ef63fc73","seat_hashes":["4b9d90e0cc5e82c43985d9c004766a837c0aa7e3ede9f0ff3bc00d68cc195da6","ced79ec88fcf0baa9c31b868f711a5779c9e84fd115e6c32a62bef734d4af7f8","0540475740e970f7b9b1585f7c488feae6b208302bce720ba23b5bf491ee5c7c","505662d253974a87cd372253dfe568e4d1be8c76ef5a63e411c332fdfa48e596","5cc251a80387cff5487e37c5b919e92475d80d84cc5ed7e46268069d40474998","a88523e3526c35965febe86f1970e1376fe49c96fc56cc23c693e503145cd11a","5763f3a97a99d635e06343d56ab9866d56281761941230cae2a49828dc48b80c","eff35b5927b9d07ee370e957573ff68ebcb03c408c54b9283a87c451e1eaf0c9","1e8235dfad4fcc36dc55b34cbc9a83a0077d9d44f7d4d55cb43dcbab0d5af049","0dfe60085fa819324efd101d807b3bc53a7fe25fc77b47f7ef5234b59baf377f"],"caller":49407}}]');
INSERT INTO entries VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 4, 1798711569665, '[{"joined":{"name":{"guest":"Flo"},"token_hash":"fd0dd1750bbe58a0ab86103ff5bfde5c53da35cde8a6792a3780aab01b219664","seat_hashes":["c2126a9a7af92f0a47a221378917f814f2970733d2ce2587411f21f4cf9a2951","9dcbb148083dc5c09f6157072efea60e3c5ef5d84bb8d90e593fa7fd13a07d03","4706ebd36cd5d4a5a74a6f13bb6a654bc349762bbcc26705a427b210699222ae","9bb6b4cb31c68c707b2e95754caa984078068dc3ef98ef50c1f5301299c6b1ad","e87a635f86ab9cef095a08749ddb4b16fc3f866ec05fd1c4c09a150a3126f377","3669de348b761a1862853bdb799ce5f0e5f69c93cd4b67f6d046f24a9a7b28c6","427ba429c98d237a59776c6a4e2538b582be8c6f460b6c180d8f8086c09f647c","46646cd6a504ca91c9f1fe75650cda67d39c5773c3a3ff08504430fbc9cc7e74","a0f08fc83e7fc2382a6c59fc709f3a12a68b3d28d54dd6e861f45a69370570d7","0f9ce9485a9cca38179951538b798666e79275343024894d2f59afb1c6cda56a"],"caller":49407}},{"drawn":{"order":[3,2,1,0],"at":1000000001893}}]');
INSERT INTO entries VALUES ('\x1266d06398f3a762309bccfa3b5be8af', 0, 1798711569682, '[{"opened":{"settings":{"variant":"classic","length":{"first_to":1},"turn_time":{"secs":600,"nanos":0},"round_limit":20},"door":"none","watch_code":"D7NXFMF7","expires":1000001801908,"rematch":[77,1,215,84,119,149,207,189,88,35,183,205,239,201,162,187],"tournament":[74,151,82,225,202,120,33,49,234,65,59,81,64,249,167,239]}},{"seated":{"seat":"one","name":"Flo"}},{"seated":{"seat":"two","name":"Ed"}},{"game":{"clock_set":1000000601908}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 0, 1798711576008, '[{"opened":{"code":"X93HFHH","title":"","settings":{"variant":"classic","length":{"rounds":2},"turn_time":{"secs":600,"nanos":0},"round_limit":100000},"pause":{"secs":0,"nanos":0},"players":0,"made_up_names":false,"expires":1000001808234,"free_for_all":{"rounds":2,"decide":"all"},"unrated":true}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 1, 1798711576182, '[{"joined":{"name":{"guest":"Gus"},"token_hash":"3ab5b6fdda6a0ab3824e2461ae2fca96e79ed0f976313aab5944790e9e8ccb40","seat_hashes":[],"caller":20064}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 2, 1798711576252, '[{"joined":{"name":{"guest":"Hal"},"token_hash":"0cb22553aa2acde20e2ae68edcb90fcbfdc7a8e96ab2953854db43e0711ef0cd","seat_hashes":[],"caller":20064}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 3, 1798711576333, '[{"joined":{"name":{"guest":"Ivy"},"token_hash":"b11df5084e1c3bd12e9ea865f71df1f0f56b240913e011f2efb55d095b287ee4","seat_hashes":[],"caller":20064}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 4, 1798711576405, '[{"joined":{"name":{"guest":"Jo"},"token_hash":"f5d1c862c8e545c35ae0e2782f0c6e33636e1a08bd2da1be77e42ebdff47a4ae","seat_hashes":[],"caller":20064}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 7, 1798711576638, '[{"drawn":{"order":[2,1,0],"at":1000000008869}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 9, 1798711577666, '[]');
INSERT INTO entries VALUES ('\x602e987dea9f83a8736d8466d7cbe4c1', 0, 1798711581121, '[{"opened":{"settings":{"variant":"classic","length":{"rounds":1},"turn_time":{"secs":86400,"nanos":0},"round_limit":100000},"door":{"code":"F4K9MM"},"watch_code":"JTMD3JTK","expires":1000086413348,"rematch":[92,155,0,96,205,131,170,58,128,204,175,57,211,245,77,74]}},{"seated":{"seat":"one","name":"Kit"}},{"connected":{"seat":"one","line":{"server":-329836000266789467,"stream":9098365471092096095}}}]');
INSERT INTO entries VALUES ('\x602e987dea9f83a8736d8466d7cbe4c1', 2, 1798711584254, '[{"disconnected":{"seat":"one"}}]');
INSERT INTO entries VALUES ('\x0ef04da6c1070bfd7046608b53a8dfa2', 0, 1798711569677, '[{"opened":{"settings":{"variant":"classic","length":{"first_to":1},"turn_time":{"secs":600,"nanos":0},"round_limit":20},"door":"none","watch_code":"K3KKN4XN","expires":1000001801905,"rematch":[7,237,112,188,19,212,128,88,24,214,32,186,126,18,229,48],"tournament":[74,151,82,225,202,120,33,49,234,65,59,81,64,249,167,239]}},{"signed_in":{"seat":"one","player":-3067761182870243745}},{"signed_in":{"seat":"two","player":4469286986319456081}},{"game":{"clock_set":1000000601905}}]');
INSERT INTO entries VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 6, 1798711571840, '[{"withdrew":1},{"anonymized":{"entrant":1,"name":"Deleted player"}}]');
INSERT INTO entries VALUES ('\x0ef04da6c1070bfd7046608b53a8dfa2', 1, 1798711571852, '[{"game":{"finished":{"outcome":"loss","score":{"wins":0,"losses":0,"draws":0},"reason":"resigned"}}}]');
INSERT INTO entries VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 7, 1798711571868, '[{"decided":{"pairing":3,"winner":"two","decision":"walkover","at":1000000004095}}]');
INSERT INTO entries VALUES ('\x0ef04da6c1070bfd7046608b53a8dfa2', 2, 1798711571901, '[{"signed_in":{"seat":"one","player":-3067761182870243745}}]');
INSERT INTO entries VALUES ('\x0ef04da6c1070bfd7046608b53a8dfa2', 3, 1798711571915, '[{"signed_in":{"seat":"one","player":-3067761182870243745}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 10, 1798711578713, '[{"threw":{"entrant":0,"throw":"rock"}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 11, 1798711578792, '[{"threw":{"entrant":1,"throw":"scissors"}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 12, 1798711578865, '[{"threw":{"entrant":2,"throw":"scissors"}}]');
INSERT INTO entries VALUES ('\xe003d4789f1a37c5ffbe11c1fab12d4b', 6, 1798711584252, '[{"disconnected":{"seat":"one"}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 5, 1798711576480, '[{"removed":3}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 6, 1798711576563, '[{"name_made_up":{"entrant":2,"name":"Lucky Finch"}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 8, 1798711576646, '[{"round_opened":{"at":1000000008877}}]');
INSERT INTO entries VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 8, 1798711576861, '[{"roll_call":{"entrants":[0,2,3],"at":1000000009092}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 13, 1798711578870, '[{"round_closed":{"at":1000000011099,"lot":7062077279062606056}},{"round_opened":{"at":1000000011099}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 14, 1798711580955, '[{"threw":{"entrant":1,"throw":"paper"}}]');
INSERT INTO entries VALUES ('\x6f0ba7c7b077407e71655409c6598564', 15, 1798711581035, '[{"paused":{"at":1000000013264}}]');
INSERT INTO entries VALUES ('\x602e987dea9f83a8736d8466d7cbe4c1', 1, 1798711583186, '[{"game":{"threw":{"seat":"one","round":1,"throw":"rock","salt":"2d6519a5672cbc7c2bb111081bb390e8"}}}]');
INSERT INTO entries VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 9, 1798711579874, '[{"went_away":[0,2,3]}]');
INSERT INTO matches VALUES ('\xbcee783e656d7abfd794d92af85b30db', 'KWW7F7WH', NULL, NULL, NULL, 1000000000319, -329836000266789467, -329836000266789467, 'match', NULL, NULL);
INSERT INTO matches VALUES ('\xbb732229fb77e20b381071b8c9a68ac1', 'HK2JXJCC', NULL, NULL, NULL, 1000000000437, -329836000266789467, NULL, 'match', NULL, NULL);
INSERT INTO matches VALUES ('\x9de82f6b6a8e99785ef728f598a5af60', 'HMTY7JQN', NULL, NULL, 1000000600813, NULL, NULL, NULL, 'match', NULL, NULL);
INSERT INTO matches VALUES ('\x9ae6b1c3eb3f7b79dea1f65c1b7d8acb', '7PHFXXKD', NULL, NULL, NULL, 1000000001071, NULL, NULL, 'match', NULL, NULL);
INSERT INTO matches VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', 'RJ7CRCR', NULL, NULL, 9223372036854775807, NULL, NULL, NULL, 'tournament', NULL, 'RJ7CRCR');
INSERT INTO matches VALUES ('\x1266d06398f3a762309bccfa3b5be8af', 'D7NXFMF7', NULL, NULL, 1000000601908, NULL, NULL, NULL, 'match', '\x4a9752e1ca782131ea413b5140f9a7ef', NULL);
INSERT INTO matches VALUES ('\x0ef04da6c1070bfd7046608b53a8dfa2', 'K3KKN4XN', NULL, NULL, NULL, 1000000004083, NULL, NULL, 'match', '\x4a9752e1ca782131ea413b5140f9a7ef', NULL);
INSERT INTO matches VALUES ('\x6f0ba7c7b077407e71655409c6598564', 'X93HFHH', NULL, NULL, 1000000608877, NULL, NULL, NULL, 'tournament', NULL, 'X93HFHH');
INSERT INTO matches VALUES ('\xe003d4789f1a37c5ffbe11c1fab12d4b', 'PYTFF3PJ', NULL, NULL, 1000086400803, NULL, NULL, NULL, 'match', NULL, NULL);
INSERT INTO matches VALUES ('\x602e987dea9f83a8736d8466d7cbe4c1', 'JTMD3JTK', 'F4K9MM', NULL, 1000086413348, NULL, NULL, NULL, 'match', NULL, 'F4K9MM');
INSERT INTO participants VALUES (-2636848904311780280, '\xbcee783e656d7abfd794d92af85b30db');
INSERT INTO participants VALUES (-7428063751423761803, '\xbcee783e656d7abfd794d92af85b30db');
INSERT INTO participants VALUES (-2636848904311780280, '\xbb732229fb77e20b381071b8c9a68ac1');
INSERT INTO participants VALUES (-2636848904311780280, '\xe003d4789f1a37c5ffbe11c1fab12d4b');
INSERT INTO participants VALUES (4469286986319456081, '\x9ae6b1c3eb3f7b79dea1f65c1b7d8acb');
INSERT INTO participants VALUES (4469286986319456081, '\x4a9752e1ca782131ea413b5140f9a7ef');
INSERT INTO participants VALUES (-3067761182870243745, '\x4a9752e1ca782131ea413b5140f9a7ef');
INSERT INTO participants VALUES (-3067761182870243745, '\x0ef04da6c1070bfd7046608b53a8dfa2');
INSERT INTO participants VALUES (4469286986319456081, '\x0ef04da6c1070bfd7046608b53a8dfa2');
INSERT INTO players VALUES (-7428063751423761803, 'Bo 石', '\xaa20319bce521e98143f60c8b2bcf4978db00fae71342419f11244ff0a0b786c', '\xaa20319bce521e98143f60c8b2bcf4978db00fae71342419f11244ff0a0b786c', '\x23260e66f9ae24fad98ce6a418bde49620a6df35988350f7b793663af756ec4f', 1798711567945, 1337.6891060937023, 290.3189637179804, 0.05999967537233814, 1, '{"rated_matches":1,"overall":{"wins":0,"losses":1,"draws":0,"abandoned":0,"streak_outcome":"loss","streak":1,"longest_win_streak":0,"longest_loss_streak":1},"against_people":{"wins":0,"losses":1,"draws":0,"abandoned":0,"streak_outcome":"loss","streak":1,"longest_win_streak":0,"longest_loss_streak":1},"against_bots":{"wins":0,"losses":0,"draws":0,"abandoned":0,"streak_outcome":null,"streak":0,"longest_win_streak":0,"longest_loss_streak":0},"throws":[2,0,1,0,0],"after_win":{"repeated":0,"changed":0},"after_loss":{"repeated":0,"changed":1},"after_draw":{"repeated":1,"changed":0}}');
INSERT INTO players VALUES (-2636848904311780280, 'Ada', '\xfdee430d40bd57deeac186cd9790033d0f06f909a8806e7ce6e717ab7c7d5029', '\xfdee430d40bd57deeac186cd9790033d0f06f909a8806e7ce6e717ab7c7d5029', '\x3af2491939b0c7b45eb5265cba3af93c9d475eaaeeb66091e67a31e7b4886801', 1798711567877, 1662.3108939062977, 290.3189637179804, 0.05999967537233814, 2, '{"rated_matches":1,"overall":{"wins":2,"losses":0,"draws":0,"abandoned":0,"streak_outcome":"win","streak":2,"longest_win_streak":2,"longest_loss_streak":0},"against_people":{"wins":1,"losses":0,"draws":0,"abandoned":0,"streak_outcome":"win","streak":1,"longest_win_streak":1,"longest_loss_streak":0},"against_bots":{"wins":1,"losses":0,"draws":0,"abandoned":0,"streak_outcome":"win","streak":1,"longest_win_streak":1,"longest_loss_streak":0},"throws":[2,1,0,0,1],"after_win":{"repeated":1,"changed":0},"after_loss":{"repeated":0,"changed":0},"after_draw":{"repeated":0,"changed":1}}');
INSERT INTO players VALUES (4469286986319456081, 'Di', '\x225ed6562f6887b1074b9d0908100afedb97b49e883ed40361f7470b990f43a4', '\x2ca69efd4ea5af91a637f19ba0bab8b081d2c03773c4a72fcbf8817c856b33ef', '\x70c4974dc885109b7796d61df3661b37d63517bb852342a0c784b3fb52c8abd6', 1798711568820, NULL, NULL, NULL, 1, '{"rated_matches":0,"overall":{"wins":0,"losses":0,"draws":0,"abandoned":1,"streak_outcome":null,"streak":0,"longest_win_streak":0,"longest_loss_streak":0},"against_people":{"wins":0,"losses":0,"draws":0,"abandoned":1,"streak_outcome":null,"streak":0,"longest_win_streak":0,"longest_loss_streak":0},"against_bots":{"wins":0,"losses":0,"draws":0,"abandoned":0,"streak_outcome":null,"streak":0,"longest_win_streak":0,"longest_loss_streak":0},"throws":[0,0,0,0,0],"after_win":{"repeated":0,"changed":0},"after_loss":{"repeated":0,"changed":0},"after_draw":{"repeated":0,"changed":0}}');
INSERT INTO players VALUES (7295505015629875310, 'Rude', '\x1a88367105ff0f2e007a734e97d99e7b82b78fb876fb54148d96a56514b3c9a3', '\x1a88367105ff0f2e007a734e97d99e7b82b78fb876fb54148d96a56514b3c9a3', NULL, 1798711571873, NULL, NULL, NULL, 0, '{}');
INSERT INTO records VALUES ('\xbcee783e656d7abfd794d92af85b30db', 1798711568097, -2636848904311780280, -7428063751423761803, '{"sides":[{"account":-2636848904311780280},{"account":-7428063751423761803}],"settings":{"variant":"classic","length":{"rounds":3},"turn_time":{"secs":60,"nanos":0},"round_limit":100000},"ending":{"outcome":"win","score":{"wins":2,"losses":0,"draws":1},"reason":"completed"}}', 'rsrrpr');
INSERT INTO records VALUES ('\xbb732229fb77e20b381071b8c9a68ac1', 1798711568220, -2636848904311780280, NULL, '{"sides":[{"account":-2636848904311780280},{"bot":"rock"}],"settings":{"variant":"lizard_spock","length":{"first_to":1},"turn_time":{"secs":600,"nanos":0},"round_limit":100000},"ending":{"outcome":"win","score":{"wins":1,"losses":0,"draws":0},"reason":"completed"}}', 'kr');
INSERT INTO records VALUES ('\x9ae6b1c3eb3f7b79dea1f65c1b7d8acb', 1798711569093, 4469286986319456081, NULL, '{"sides":[{"account":4469286986319456081},{"guest":"Guest"}],"settings":{"variant":"classic","length":{"rounds":3},"turn_time":{"secs":300,"nanos":0},"round_limit":100000},"ending":{"outcome":"draw","score":{"wins":0,"losses":0,"draws":0},"reason":"abandoned","by_operator":true}}', '');
INSERT INTO results VALUES (-7428063751423761803, 1, '\xbcee783e656d7abfd794d92af85b30db', 1500, 1337.6891060937023);
INSERT INTO results VALUES (-2636848904311780280, 1, '\xbcee783e656d7abfd794d92af85b30db', 1500, 1662.3108939062977);
INSERT INTO results VALUES (-2636848904311780280, 2, '\xbb732229fb77e20b381071b8c9a68ac1', NULL, NULL);
INSERT INTO results VALUES (4469286986319456081, 1, '\x9ae6b1c3eb3f7b79dea1f65c1b7d8acb', NULL, NULL);
INSERT INTO rps_format VALUES (3);
INSERT INTO seats VALUES ('\x6e194d6a488862b80fc499174ebf9115c6f4691d74feb0e3d8c22b7e32eae5e8', '\xbcee783e656d7abfd794d92af85b30db', 1);
INSERT INTO seats VALUES ('\x348ad0735cac77fdeb429b8e78a4bc76bb25cd0b8f795d34a93823bc5eeb8d93', '\xbcee783e656d7abfd794d92af85b30db', 2);
INSERT INTO seats VALUES ('\x3fde1389fc853e1a2a927a09efd5df2d84fc7eee73061c80dd087fbbf3251c45', '\xbb732229fb77e20b381071b8c9a68ac1', 1);
INSERT INTO seats VALUES ('\x3ef283646b9178c31b26b4ad7efd82a03debc46c105f91dfd84e3948fcda17ef', '\xe003d4789f1a37c5ffbe11c1fab12d4b', 1);
INSERT INTO seats VALUES ('\xd9e7be1c5367d7ae157a39fef4fb8270e98afc9992d3d8479e79fc0b8c5e59cc', '\xe003d4789f1a37c5ffbe11c1fab12d4b', 2);
INSERT INTO seats VALUES ('\x7d9a1e84342304fd41191055e5cb6d40f0b2bc09033328c37b9ee1a78fc2dd0d', '\x9de82f6b6a8e99785ef728f598a5af60', 1);
INSERT INTO seats VALUES ('\x1b5b8d71a421a20bcfb029091d00579e361d7aab33a1a1700927a9cb27c599bb', '\x9ae6b1c3eb3f7b79dea1f65c1b7d8acb', 1);
INSERT INTO seats VALUES ('\x17828d5af59e705cddf027d9e26720daaedba66c75f79c8bb78a69ab4419172d', '\x9ae6b1c3eb3f7b79dea1f65c1b7d8acb', 2);
INSERT INTO seats VALUES ('\xc5501e6e5443f6b06e93739dc932b7c1da4a0c37b0772bbdc2982e114fd87fb3', '\x4a9752e1ca782131ea413b5140f9a7ef', 1);
INSERT INTO seats VALUES ('\x6dc53d146fd400b139a5ff7ca624d148611eba848ddfd97b36fd406efe6698cd', '\x4a9752e1ca782131ea413b5140f9a7ef', 2);
INSERT INTO seats VALUES ('\x925f72403859fa1fefb6cd5f9ec08edba79950dc3f41518f6553f6ce1b74e776', '\x4a9752e1ca782131ea413b5140f9a7ef', 2);
INSERT INTO seats VALUES ('\x1fd4bbee8981043f0b2460893fd9a5ba9124a60e50837385a266fe73ef63fc73', '\x4a9752e1ca782131ea413b5140f9a7ef', 2);
INSERT INTO seats VALUES ('\xfd0dd1750bbe58a0ab86103ff5bfde5c53da35cde8a6792a3780aab01b219664', '\x4a9752e1ca782131ea413b5140f9a7ef', 2);
INSERT INTO seats VALUES ('\x183f86fe67a69902259ae1cbed7682dcc20ac56025992071eac1d15384653311', '\x0ef04da6c1070bfd7046608b53a8dfa2', 1);
INSERT INTO seats VALUES ('\xf21db2616cb9bdbc3ebe141f77b75bfadf50652e66a79ff09bed1a5385063e51', '\x0ef04da6c1070bfd7046608b53a8dfa2', 2);
INSERT INTO seats VALUES ('\xc2126a9a7af92f0a47a221378917f814f2970733d2ce2587411f21f4cf9a2951', '\x1266d06398f3a762309bccfa3b5be8af', 1);
INSERT INTO seats VALUES ('\x4b9d90e0cc5e82c43985d9c004766a837c0aa7e3ede9f0ff3bc00d68cc195da6', '\x1266d06398f3a762309bccfa3b5be8af', 2);
INSERT INTO seats VALUES ('\x138ff8f5b3b87a17527a202c6a78cdb49ae7e80325f5461f20fdf4e117dd7bce', '\x6f0ba7c7b077407e71655409c6598564', 1);
INSERT INTO seats VALUES ('\x3ab5b6fdda6a0ab3824e2461ae2fca96e79ed0f976313aab5944790e9e8ccb40', '\x6f0ba7c7b077407e71655409c6598564', 2);
INSERT INTO seats VALUES ('\x0cb22553aa2acde20e2ae68edcb90fcbfdc7a8e96ab2953854db43e0711ef0cd', '\x6f0ba7c7b077407e71655409c6598564', 2);
INSERT INTO seats VALUES ('\xb11df5084e1c3bd12e9ea865f71df1f0f56b240913e011f2efb55d095b287ee4', '\x6f0ba7c7b077407e71655409c6598564', 2);
INSERT INTO seats VALUES ('\xf5d1c862c8e545c35ae0e2782f0c6e33636e1a08bd2da1be77e42ebdff47a4ae', '\x6f0ba7c7b077407e71655409c6598564', 2);
INSERT INTO seats VALUES ('\x714968d18217b99af28bccf2df5bdb766d362475facbc2b1cb3aaf67ebfa85a9', '\x602e987dea9f83a8736d8466d7cbe4c1', 1);
INSERT INTO servers VALUES (-329836000266789467, 1798711583975, 3);
INSERT INTO subscriptions VALUES ('\x9de82f6b6a8e99785ef728f598a5af60', -329836000266789467);
INSERT INTO subscriptions VALUES ('\xe003d4789f1a37c5ffbe11c1fab12d4b', -329836000266789467);
INSERT INTO subscriptions VALUES ('\x4a9752e1ca782131ea413b5140f9a7ef', -329836000266789467);
INSERT INTO subscriptions VALUES ('\x1266d06398f3a762309bccfa3b5be8af', -329836000266789467);
INSERT INTO subscriptions VALUES ('\x6f0ba7c7b077407e71655409c6598564', -329836000266789467);
INSERT INTO subscriptions VALUES ('\x602e987dea9f83a8736d8466d7cbe4c1', -329836000266789467);
ALTER TABLE ONLY entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (match_id, number);
ALTER TABLE ONLY matches
    ADD CONSTRAINT matches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY matches
    ADD CONSTRAINT matches_watch_code_key UNIQUE (watch_code);
ALTER TABLE ONLY participants
    ADD CONSTRAINT participants_pkey PRIMARY KEY (player, match_id);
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
ALTER TABLE ONLY subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (match_id, server);
CREATE INDEX deleted_players ON players USING btree (id) WHERE (name IS NULL);
CREATE INDEX matches_by_due ON matches USING btree (kind, due) WHERE (due IS NOT NULL);
CREATE INDEX matches_by_finished ON matches USING btree (finished) WHERE (finished IS NOT NULL);
CREATE INDEX matches_by_issued_code ON matches USING btree (issued_code) WHERE (issued_code IS NOT NULL);
CREATE UNIQUE INDEX matches_by_join_code ON matches USING btree (join_code) WHERE (join_code IS NOT NULL);
CREATE UNIQUE INDEX matches_by_queue ON matches USING btree (queue) WHERE (queue IS NOT NULL);
CREATE INDEX participants_by_match ON participants USING btree (match_id);
CREATE INDEX players_by_rating ON players USING btree (rating, id) WHERE (rating IS NOT NULL);
CREATE INDEX seats_by_match ON seats USING btree (match_id);
ALTER TABLE ONLY entries
    ADD CONSTRAINT entries_match_id_fkey FOREIGN KEY (match_id) REFERENCES matches(id) ON DELETE CASCADE;
ALTER TABLE ONLY participants
    ADD CONSTRAINT participants_match_id_fkey FOREIGN KEY (match_id) REFERENCES matches(id) ON DELETE CASCADE;
ALTER TABLE ONLY results
    ADD CONSTRAINT results_player_fkey FOREIGN KEY (player) REFERENCES players(id);
ALTER TABLE ONLY seats
    ADD CONSTRAINT seats_match_id_fkey FOREIGN KEY (match_id) REFERENCES matches(id) ON DELETE CASCADE;
