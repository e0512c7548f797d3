-- Times are in milliseconds. "Service time" stands still while no server is running.

-- What a match is found by. It is all derived from the match's entries.
CREATE TABLE matches (
    id BLOB PRIMARY KEY,
    watch_code TEXT NOT NULL UNIQUE,
    -- While the room waits for a friend.
    join_code TEXT,
    -- While it waits for a stranger: its settings. Being unique, two never wait for each other.
    queue TEXT,
    -- Service time, no later than the next deadline.
    due INTEGER,
    -- Service time.
    finished INTEGER,
    -- The servers that hold the seats' streams.
    server_one INTEGER,
    server_two INTEGER
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX matches_by_join_code ON matches (join_code) WHERE join_code IS NOT NULL;
CREATE UNIQUE INDEX matches_by_queue ON matches (queue) WHERE queue IS NOT NULL;
CREATE INDEX matches_by_due ON matches (due) WHERE due IS NOT NULL;
CREATE INDEX matches_by_finished ON matches (finished) WHERE finished IS NOT NULL;

-- The append-only log. An entry is a JSON array of the facts that one command caused.
CREATE TABLE entries (
    match_id BLOB NOT NULL REFERENCES matches ON DELETE CASCADE,
    number INTEGER NOT NULL,
    -- Unix time.
    written INTEGER NOT NULL DEFAULT (CAST(unixepoch('subsec') * 1000 AS INTEGER)),
    facts TEXT NOT NULL,
    PRIMARY KEY (match_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE seats (
    -- The token's SHA-256.
    token_hash BLOB PRIMARY KEY,
    match_id BLOB NOT NULL REFERENCES matches ON DELETE CASCADE,
    seat INTEGER NOT NULL CHECK (seat IN (1, 2))
) STRICT, WITHOUT ROWID;
CREATE INDEX seats_by_match ON seats (match_id);

-- One row, which every server moves on about once a second.
CREATE TABLE clock (
    service_time INTEGER NOT NULL,
    unix_time INTEGER NOT NULL
) STRICT;
-- It starts well above 0, because it is set back a little after each outage.
INSERT INTO clock VALUES (1000000000000, 0);

CREATE TABLE servers (
    id INTEGER PRIMARY KEY,
    -- Unix time.
    seen INTEGER NOT NULL
) STRICT;

-- Deleting an account blanks its row at once. The row goes when its results have gone.
CREATE TABLE players (
    id INTEGER PRIMARY KEY,
    name TEXT,
    -- SHA-256 of the name without its letter case, and of how it looks.
    spelling BLOB UNIQUE,
    likeness BLOB UNIQUE,
    token_hash BLOB UNIQUE,
    -- Unix time.
    signed_up INTEGER NOT NULL DEFAULT (CAST(unixepoch('subsec') * 1000 AS INTEGER)),
    -- Glicko-2, from the first rated match on.
    rating REAL,
    deviation REAL,
    volatility REAL,
    -- The number of the latest result.
    results INTEGER NOT NULL DEFAULT 0,
    -- JSON: running totals, so that reading them costs the same after any number of matches.
    tally TEXT NOT NULL DEFAULT '{}'
) STRICT;
CREATE INDEX players_by_rating ON players (rating, id) WHERE rating IS NOT NULL;
CREATE INDEX deleted_players ON players (id) WHERE name IS NULL;

-- A finished match that an account played in. It outlives the match's log.
CREATE TABLE records (
    id BLOB NOT NULL PRIMARY KEY,
    -- Unix time.
    finished INTEGER NOT NULL DEFAULT (CAST(unixepoch('subsec') * 1000 AS INTEGER)),
    player_one INTEGER,
    player_two INTEGER,
    -- JSON: the sides, the settings and the ending.
    summary TEXT NOT NULL,
    -- Two letters a round, player one's first.
    throws TEXT NOT NULL
) STRICT;

-- A player's matches in order. Its unique key is why no rating changes twice.
CREATE TABLE results (
    player INTEGER NOT NULL REFERENCES players,
    number INTEGER NOT NULL,
    match_id BLOB NOT NULL,
    rating_before REAL,
    rating_after REAL,
    PRIMARY KEY (player, number),
    UNIQUE (player, match_id)
) STRICT, WITHOUT ROWID;
