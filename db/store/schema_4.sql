-- What format 4 added to schema.sql. It runs on a new database, and as the migration from format 3.

-- The graph that the rules used. db/results/graph_rows.h says what the columns hold.

CREATE TABLE graph_nodes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    signature TEXT,
    file TEXT,
    line INTEGER,
    last_line INTEGER,
    origin TEXT NOT NULL,
    programs TEXT
);
CREATE INDEX graph_nodes_by_name ON graph_nodes (name);

-- `file` is empty where it is the caller's own.
CREATE TABLE graph_calls (
    caller INTEGER,
    line INTEGER,
    list INTEGER,
    kind INTEGER,
    file TEXT,
    PRIMARY KEY (caller, line, list, kind, file)
) WITHOUT ROWID;
CREATE INDEX graph_calls_by_list ON graph_calls (list);

CREATE TABLE graph_targets (
    list INTEGER,
    callee INTEGER,
    kind INTEGER NOT NULL,
    through INTEGER NOT NULL,
    choices INTEGER NOT NULL,
    PRIMARY KEY (list, callee)
) WITHOUT ROWID;
CREATE INDEX graph_targets_by_callee ON graph_targets (callee);

CREATE TABLE graph_locks (
    function INTEGER,
    line INTEGER,
    action TEXT,
    lock TEXT,
    file TEXT,
    variable TEXT,
    is_shared INTEGER NOT NULL,
    through INTEGER NOT NULL,
    is_alias INTEGER NOT NULL,
    PRIMARY KEY (function, line, action, lock, file)
) WITHOUT ROWID;
CREATE INDEX graph_locks_by_lock ON graph_locks (lock);

CREATE TABLE graph_held_calls (
    caller INTEGER,
    line INTEGER,
    list INTEGER,
    kind INTEGER,
    lock TEXT,
    file TEXT,
    variable TEXT,
    is_alias INTEGER NOT NULL,
    PRIMARY KEY (caller, line, list, kind, lock, file)
) WITHOUT ROWID;

CREATE TABLE graph_handlers (
    position INTEGER PRIMARY KEY,
    function INTEGER NOT NULL,
    phase TEXT NOT NULL,
    object TEXT,
    file TEXT,
    line INTEGER,
    registrar INTEGER NOT NULL
);

CREATE TABLE graph_effects (
    function INTEGER,
    kind TEXT,
    list INTEGER NOT NULL,
    own_list INTEGER NOT NULL,
    is_summarised INTEGER NOT NULL,
    PRIMARY KEY (function, kind)
) WITHOUT ROWID;
CREATE INDEX graph_effects_by_list ON graph_effects (list);

CREATE TABLE graph_pieces (list INTEGER, piece INTEGER, PRIMARY KEY (list, piece)) WITHOUT ROWID;
CREATE INDEX graph_pieces_by_piece ON graph_pieces (piece);

CREATE TABLE graph_subjects (piece INTEGER, subject TEXT, PRIMARY KEY (piece, subject)) WITHOUT ROWID;
CREATE INDEX graph_subjects_by_subject ON graph_subjects (subject);

-- For each of those tables, a digest of the rows that share each value of its first column.
CREATE TABLE graph_digests (part INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, data BLOB);

-- The sizes of a typical project, by which SQLite orders the joins of a query. Measured ones would cost each run time.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES
    ('graph_nodes', 'graph_nodes_by_name', '8000 2'),
    ('graph_calls', 'graph_calls', '32000 5 1 1 1 1'),
    ('graph_calls', 'graph_calls_by_list', '32000 6'),
    ('graph_targets', 'graph_targets', '7000 2 1'),
    ('graph_targets', 'graph_targets_by_callee', '7000 2'),
    ('graph_locks', 'graph_locks', '2000 3 1 1 1 1'),
    ('graph_locks', 'graph_locks_by_lock', '2000 15'),
    ('graph_held_calls', 'graph_held_calls', '2000 5 1 1 1 1 1'),
    ('graph_handlers', NULL, '20'),
    ('graph_effects', 'graph_effects', '7000 2 1'),
    ('graph_effects', 'graph_effects_by_list', '7000 30'),
    ('graph_pieces', 'graph_pieces', '600 3 1'),
    ('graph_pieces', 'graph_pieces_by_piece', '600 2'),
    ('graph_subjects', 'graph_subjects', '2500 6 1'),
    ('graph_subjects', 'graph_subjects_by_subject', '2500 20');

CREATE VIEW graph_state AS
SELECT count(*) = 2 AS is_current,
    NOT EXISTS (SELECT 1 FROM units WHERE is_unchecked OR state NOT IN ('complete', 'skipped')) AS is_complete
FROM meta facts JOIN meta graph ON graph.name = 'graph_' || facts.name AND graph.value = facts.value
WHERE facts.name IN ('digest', 'flags_digest');

CREATE VIEW nodes AS
SELECT id, name, signature, file, line, last_line, origin, programs
FROM graph_nodes
WHERE (SELECT is_current FROM graph_state);

CREATE VIEW edges AS
SELECT a.name AS caller, b.name AS callee, c.caller AS caller_id, t.callee AS callee_id,
    CASE iif(t.kind, t.kind, c.kind) WHEN 1 THEN 'direct' WHEN 2 THEN 'implicit' WHEN 3 THEN 'virtual' ELSE 'pointer' END
        AS kind,
    iif(c.file = '', a.file, c.file) AS file, c.line,
    t.choices AS targets, t.choices > 1 AS is_guess,
    (SELECT name FROM graph_nodes WHERE id = nullif(t.through, 0)) AS through
FROM graph_calls c JOIN graph_targets t ON t.list = c.list
JOIN graph_nodes a ON a.id = c.caller JOIN graph_nodes b ON b.id = t.callee
WHERE (SELECT is_current FROM graph_state);

CREATE VIEW lock_sites AS
SELECT l.lock, f.name AS function, l.action, l.file, l.line, l.function AS function_id, l.variable, l.is_shared,
    l.is_alias,
    (SELECT name FROM graph_nodes WHERE id = nullif(l.through, 0)) AS through
FROM graph_locks l JOIN graph_nodes f ON f.id = l.function
WHERE (SELECT is_current FROM graph_state);

CREATE VIEW held_calls AS
SELECT c.lock, a.name AS caller, b.name AS callee, c.caller AS caller_id, t.callee AS callee_id,
    CASE iif(t.kind, t.kind, c.kind) WHEN 1 THEN 'direct' WHEN 2 THEN 'implicit' WHEN 3 THEN 'virtual' ELSE 'pointer' END
        AS kind,
    iif(c.file = '', a.file, c.file) AS file, c.line, c.variable, c.is_alias, t.choices > 1 AS is_guess
FROM graph_held_calls c JOIN graph_nodes a ON a.id = c.caller
JOIN graph_targets t ON t.list = c.list JOIN graph_nodes b ON b.id = t.callee
WHERE (SELECT is_current FROM graph_state);

CREATE VIEW exit_handlers AS
SELECT f.name AS function, h.phase, h.position, h.file, h.line, h.function AS function_id, h.object,
    (SELECT name FROM graph_nodes WHERE id = nullif(h.registrar, 0)) AS registered_by,
    (SELECT programs FROM graph_nodes WHERE id = iif(h.registrar, h.registrar, h.function)) AS programs
FROM graph_handlers h JOIN graph_nodes f ON f.id = h.function
WHERE (SELECT is_current FROM graph_state);

CREATE VIEW effects AS
SELECT f.name AS function, e.kind, s.subject, e.function AS function_id,
    EXISTS (SELECT 1 FROM graph_pieces JOIN graph_subjects USING (piece) WHERE list = e.own_list AND subject = s.subject)
        AS is_own,
    e.is_summarised
FROM graph_effects e JOIN graph_nodes f ON f.id = e.function
JOIN graph_pieces p ON p.list = e.list JOIN graph_subjects s ON s.piece = p.piece
WHERE (SELECT is_current FROM graph_state);

-- What `exitlint confirm` saw. db/store/store_outcomes.h says what the columns hold.

CREATE TABLE outcomes (fingerprint TEXT PRIMARY KEY, checksum INTEGER NOT NULL, json TEXT NOT NULL, seal BLOB NOT NULL);

CREATE VIEW confirmations AS
SELECT f.fingerprint, f.rule, f.file, f.line, f.function, json_extract(o.json, '$.outcome') AS outcome,
    json_extract(o.json, '$.text') AS text, json_extract(o.json, '$.injected') AS injected,
    json_extract(o.json, '$.caveat') AS caveat, json_extract(o.json, '$.stack') AS stack
FROM outcomes o JOIN findings f ON f.fingerprint = o.fingerprint;
