-- Times are milliseconds since the Unix epoch. Flags are 0 or 1. JSON is TEXT.

-- `login` is the name in lower case. The owner of a single-user folder has none until it becomes a team's.
CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    login TEXT UNIQUE,
    password_hash TEXT,
    oidc_subject TEXT UNIQUE,
    admin BIGINT NOT NULL,
    disabled BIGINT NOT NULL DEFAULT 0,
    monthly_tokens BIGINT,
    settings TEXT NOT NULL DEFAULT '{}',
    created_at BIGINT NOT NULL
);

-- Logins and API tokens. `id` is a hash of the secret, which is not stored.
CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX credentials_by_user ON credentials (user_id);

-- One-time links. `id` is a hash of the code. `user_id` is the account that it claims, if it makes no new one.
CREATE TABLE invites (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    user_id TEXT REFERENCES users (id),
    expires_at BIGINT NOT NULL
);

CREATE TABLE providers (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    shared BIGINT NOT NULL,
    config TEXT NOT NULL,
    sealed_key BLOB,
    created_at BIGINT NOT NULL
);

CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    name TEXT NOT NULL,
    path TEXT NOT NULL,
    -- The row stays while a fork elsewhere holds turns of a deleted session that ran here.
    removed BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    UNIQUE (user_id, path)
);

-- A lease is good while its server has a row here.
CREATE TABLE servers (
    id TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL
);

-- A fork holds its parent's first `inherited_turns` turns, and numbers its own events on from theirs.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    parent_id TEXT REFERENCES sessions (id),
    family_id TEXT NOT NULL,
    -- For a subagent's session: the session and turn whose call started it. It is deleted with that turn.
    delegator_id TEXT,
    delegator_turn BIGINT,
    depth BIGINT NOT NULL DEFAULT 0,
    inherited_turns BIGINT NOT NULL DEFAULT 0,
    turns BIGINT NOT NULL DEFAULT 0,
    head_seq BIGINT NOT NULL DEFAULT 0,
    activity TEXT NOT NULL DEFAULT 'idle',
    lease TEXT,
    title TEXT NOT NULL,
    options TEXT NOT NULL,
    sharing TEXT,
    archived BIGINT NOT NULL DEFAULT 0,
    deleted BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id, archived, updated_at, id)
    WHERE deleted = 0 AND delegator_id IS NULL;
CREATE INDEX sessions_by_delegator ON sessions (delegator_id) WHERE delegator_id IS NOT NULL;
CREATE INDEX sessions_by_family ON sessions (family_id);
CREATE INDEX sessions_by_parent ON sessions (parent_id);
CREATE INDEX sessions_by_workspace ON sessions (workspace_id);
CREATE INDEX sessions_leased ON sessions (lease) WHERE lease IS NOT NULL;

-- Families in which a deleted session may still hold turns that no session reaches.
CREATE TABLE purges (family_id TEXT PRIMARY KEY);

-- An index of `sessions.sharing`, by teammate.
CREATE TABLE shares (
    user_id TEXT NOT NULL REFERENCES users (id),
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    role TEXT NOT NULL,
    PRIMARY KEY (user_id, session_id)
);
CREATE INDEX shares_by_session ON shares (session_id);

CREATE TABLE events (
    session_id TEXT NOT NULL REFERENCES sessions (id),
    seq BIGINT NOT NULL,
    turn BIGINT NOT NULL,
    kind TEXT NOT NULL,
    at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (session_id, seq)
);
CREATE INDEX events_by_turn ON events (session_id, turn, seq);
CREATE INDEX events_by_kind ON events (session_id, kind, turn);

-- Commands for a session's driver. Taking one clears its body; the row stays, so that a retry does nothing.
CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    slot TEXT NOT NULL,
    command_id TEXT NOT NULL,
    body TEXT,
    UNIQUE (session_id, slot)
);
CREATE INDEX inbox_pending ON inbox (session_id, id) WHERE body IS NOT NULL;

-- Output of the step in progress, which follows event `after_seq`.
CREATE TABLE partials (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    after_seq BIGINT NOT NULL,
    number BIGINT NOT NULL,
    deltas TEXT NOT NULL,
    PRIMARY KEY (session_id, after_seq, number)
);

-- Background jobs, where servers share the database. A session that has some is driven by their server.
CREATE TABLE jobs (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    id BIGINT NOT NULL,
    server_id TEXT NOT NULL REFERENCES servers (id) ON DELETE CASCADE,
    job TEXT NOT NULL,
    output TEXT NOT NULL,
    must_end BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (session_id, id)
);

-- zstd-compressed contents, by the BLAKE3 hash of the plain bytes.
CREATE TABLE blobs (
    hash TEXT PRIMARY KEY,
    size BIGINT NOT NULL,
    data BLOB NOT NULL
);

-- What keeps a blob: a session's turn, a restore, or the user who uploaded it.
CREATE TABLE blob_holds (
    holder_id TEXT NOT NULL,
    turn BIGINT NOT NULL,
    purpose TEXT NOT NULL,
    hash TEXT NOT NULL REFERENCES blobs (hash),
    created_at BIGINT NOT NULL,
    PRIMARY KEY (holder_id, turn, purpose, hash)
);
CREATE INDEX blob_holds_by_hash ON blob_holds (hash);
CREATE INDEX blob_holds_by_age ON blob_holds (purpose, created_at);

-- The journal of a file restore. `state` is applying, broken (its rollback failed), done or undone.
-- It began in `session_id` and led to `result_id`, and it is kept while either exists.
CREATE TABLE restores (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    result_id TEXT NOT NULL,
    goal TEXT NOT NULL,
    state TEXT NOT NULL,
    server_id TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    journal TEXT NOT NULL
);
CREATE INDEX restores_by_session ON restores (session_id);
CREATE INDEX restores_by_result ON restores (result_id);
CREATE INDEX restores_unfinished ON restores (workspace_id) WHERE state IN ('applying', 'broken');

-- One row per request to a model. It outlives its session. Token counts are NULL where none were reported.
CREATE TABLE usage (
    user_id TEXT NOT NULL REFERENCES users (id),
    session_id TEXT NOT NULL,
    purpose TEXT NOT NULL,
    model TEXT NOT NULL,
    input BIGINT,
    cached BIGINT,
    output BIGINT,
    at BIGINT NOT NULL
);
CREATE INDEX usage_by_session ON usage (session_id);
CREATE INDEX usage_by_user ON usage (user_id, at);

CREATE VIEW clock AS SELECT CAST(unixepoch('subsec') * 1000 AS BIGINT) AS now;

CREATE TRIGGER events_have_no_gaps BEFORE INSERT ON events BEGIN
    UPDATE sessions SET head_seq = NEW.seq WHERE id = NEW.session_id AND head_seq = NEW.seq - 1;
    SELECT RAISE(ABORT, 'an event must follow the last one') WHERE changes() = 0;
END;

CREATE TRIGGER events_never_change BEFORE UPDATE ON events BEGIN
    SELECT RAISE(ABORT, 'the log is append-only');
END;

CREATE TRIGGER events_outlive_their_session BEFORE DELETE ON events BEGIN
    SELECT RAISE(ABORT, 'the log is append-only') FROM sessions WHERE id = OLD.session_id AND deleted = 0;
END;

-- Any part of a definition can hold a secret, so all of it is sealed.
CREATE TABLE mcp_servers (
    name TEXT PRIMARY KEY,
    enabled BIGINT NOT NULL,
    sealed_definition BLOB NOT NULL
);

-- The hash of the one content of a workspace's .mcp.json whose servers may start.
CREATE TABLE mcp_consents (
    workspace_id TEXT PRIMARY KEY REFERENCES workspaces (id) ON DELETE CASCADE,
    digest TEXT NOT NULL
);

-- One document per turn, and as turn 0 one per title. All of it can be made again from the log.
-- A change to its source raises `version`, and leaves it `stale` until `text` and `terms` are written again.
CREATE TABLE search_documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    turn BIGINT NOT NULL,
    version BIGINT NOT NULL DEFAULT 1,
    stale BIGINT NOT NULL DEFAULT 1,
    text TEXT NOT NULL DEFAULT '',
    terms TEXT,
    UNIQUE (session_id, turn)
);
CREATE INDEX search_documents_stale ON search_documents (id) WHERE stale = 1;

-- The server makes the terms, so this tokenizer only splits at spaces.
CREATE VIRTUAL TABLE search_index USING fts5 (
    terms, content = search_documents, content_rowid = id, tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0
);

-- Has a row while purged terms may still be in `search_index`: 'due' until a merge of its segments is 'begun'.
CREATE TABLE search_scrubs (stage TEXT PRIMARY KEY);

CREATE TRIGGER search_terms_change AFTER UPDATE OF terms ON search_documents WHEN OLD.terms IS NOT NEW.terms BEGIN
    INSERT INTO search_index (search_index, rowid, terms) SELECT 'delete', OLD.id, OLD.terms WHERE OLD.terms IS NOT NULL;
    INSERT INTO search_index (rowid, terms) VALUES (NEW.id, NEW.terms);
END;

CREATE TRIGGER search_terms_go AFTER DELETE ON search_documents WHEN OLD.terms IS NOT NULL BEGIN
    INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', OLD.id, OLD.terms);
    INSERT INTO search_scrubs VALUES ('due') ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER search_title_comes AFTER INSERT ON sessions WHEN NEW.title <> '' AND NEW.delegator_id IS NULL BEGIN
    INSERT INTO search_documents (session_id, turn) VALUES (NEW.id, 0);
END;

CREATE TRIGGER search_title_changes AFTER UPDATE OF title ON sessions
WHEN NEW.title <> OLD.title AND NEW.delegator_id IS NULL BEGIN
    INSERT INTO search_documents (session_id, turn) VALUES (NEW.id, 0)
    ON CONFLICT (session_id, turn) DO UPDATE SET version = version + 1, stale = 1;
END;
