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
