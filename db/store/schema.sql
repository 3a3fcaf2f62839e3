-- docs/database.md describes these tables, and those of schema_4.sql. A change raises SCHEMA_VERSION in store.c, and
-- adds a migration.

CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Every file that a unit read, and every path that it looked at. db/base/probe.h says what `path` and `hash` hold.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    stamp INTEGER NOT NULL, -- of size, inode and times when `hash` was taken; 0 if they prove nothing
    hash INTEGER NOT NULL,  -- of the content; 0 if there is no such file
    is_marked INTEGER NOT NULL
);

-- Records, many to a row: loading a project is then a few large reads.
CREATE TABLE packs (first_id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, data BLOB NOT NULL);

-- `inputs` and `records` list ids of files and of records, in ascending order, as differences.
CREATE TABLE headers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    inputs_digest INTEGER NOT NULL,
    facts_digest INTEGER NOT NULL,
    plan BLOB,
    inputs BLOB,
    records BLOB
);

CREATE TABLE units (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    target TEXT,
    flags_digest INTEGER NOT NULL,
    state TEXT NOT NULL,
    cause TEXT,
    is_unchecked INTEGER NOT NULL,
    header INTEGER NOT NULL,
    inputs_digest INTEGER NOT NULL,
    facts_digest INTEGER NOT NULL,
    inputs BLOB,
    records BLOB
);

CREATE TABLE results (checksum INTEGER NOT NULL, json TEXT NOT NULL);

-- What the last few analyses found, without the stories. db/store/store_snapshots.h says what the columns hold.
CREATE TABLE snapshots (id INTEGER PRIMARY KEY, settings, commands, borrowers, build, results, taken, manifest, checksum, findings);

-- The engine's journal of summaries, in pieces.
CREATE TABLE summaries (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, data BLOB NOT NULL);

-- The rest is for people to query. The analysis reads none of it.

CREATE TABLE names (id INTEGER PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE definitions (
    record INTEGER PRIMARY KEY,
    name INTEGER NOT NULL,
    file INTEGER NOT NULL,
    line INTEGER NOT NULL,
    last_line INTEGER NOT NULL,
    is_noexcept INTEGER NOT NULL
);

CREATE TABLE call_sites (
    record INTEGER,
    line INTEGER,
    callee INTEGER,
    PRIMARY KEY (record, line, callee)
) WITHOUT ROWID;

CREATE VIEW functions AS
SELECT DISTINCT n.text AS name, f.text AS file, d.line, d.last_line, d.is_noexcept
FROM definitions d JOIN names n ON n.id = d.name JOIN names f ON f.id = d.file;

CREATE VIEW calls AS
SELECT DISTINCT n.text AS caller, c.text AS callee, f.text AS file, s.line
FROM call_sites s JOIN definitions d USING (record)
JOIN names n ON n.id = d.name JOIN names f ON f.id = d.file JOIN names c ON c.id = s.callee;

CREATE TABLE findings (
    id INTEGER PRIMARY KEY,
    rule TEXT NOT NULL,
    level TEXT NOT NULL,
    file TEXT,
    line INTEGER,
    function TEXT,
    subject TEXT,
    message TEXT,
    fingerprint TEXT,
    verdict TEXT,
    trigger TEXT,
    trigger_kind TEXT
);
