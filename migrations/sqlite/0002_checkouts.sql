-- The directories in which sessions work. A workspace's main checkout is its own directory, and has the same id.
CREATE TABLE checkouts (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL
);
CREATE INDEX checkouts_by_workspace ON checkouts (workspace_id);
INSERT INTO checkouts (id, workspace_id, created_at) SELECT id, id, created_at FROM workspaces;

-- Never NULL. SQLite cannot add that constraint to a column with a foreign key.
ALTER TABLE sessions ADD COLUMN checkout_id TEXT REFERENCES checkouts (id);
UPDATE sessions SET checkout_id = workspace_id;
CREATE INDEX sessions_by_checkout ON sessions (checkout_id);

-- A restore that is being applied locks its checkout.
ALTER TABLE restores RENAME COLUMN workspace_id TO checkout_id;
CREATE INDEX restores_by_checkout ON restores (checkout_id, created_at, id);

-- The turns up to this number predate `turn_ledgers`, so their changes move unasked only if the files match exactly.
ALTER TABLE sessions ADD COLUMN estimated_turns BIGINT NOT NULL DEFAULT 0;
UPDATE sessions SET estimated_turns = turns;
-- The changes of the turns up to this number never move unasked. They were imported, which leaves no row in `usage`,
-- or ran in a fork of format 1 that may have kept its parent's files on purpose.
ALTER TABLE sessions ADD COLUMN untracked_turns BIGINT NOT NULL DEFAULT 0;
UPDATE sessions SET untracked_turns = CASE
    WHEN parent_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM restores WHERE restores.id = sessions.id) THEN turns
    ELSE coalesce((
        SELECT max(e.turn) FROM events e WHERE e.session_id = sessions.id AND e.kind = 'files_changed' AND (
            e.at > sessions.updated_at OR NOT EXISTS (SELECT 1 FROM usage u WHERE u.session_id = e.session_id AND u.at <= e.at)
        )
    ), 0)
END;
-- By turn number, the turns whose changes the session expects before that turn, where those are not its own history.
ALTER TABLE sessions ADD COLUMN file_baselines TEXT;
-- Equals `turns` while the open turn waits for its version's files. Such a turn does not block a restore.
ALTER TABLE sessions ADD COLUMN paused_turn BIGINT NOT NULL DEFAULT 0;
-- The ancestor whose shell and jobs the session shares. NULL for its own.
ALTER TABLE sessions ADD COLUMN job_owner_id TEXT;
UPDATE sessions SET job_owner_id = family_id WHERE parent_id IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM sessions other WHERE other.family_id = sessions.family_id AND other.checkout_id <> sessions.checkout_id
);

-- What a restore did to its family's ledger. NULL in format 1.
ALTER TABLE restores ADD COLUMN effect TEXT;

-- The changes of a family's turn are on disk unless it is in `reverted_turns`. While that is NULL, the estimated turns
-- on disk are those of `initial_session_id`, the version that was last used in format 1.
CREATE TABLE turn_ledgers (
    family_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    checkout_id TEXT NOT NULL REFERENCES checkouts (id) ON DELETE CASCADE,
    reverted_turns TEXT,
    initial_session_id TEXT,
    PRIMARY KEY (family_id, checkout_id)
);
INSERT INTO turn_ledgers (family_id, checkout_id, initial_session_id)
SELECT family_id, checkout_id, id FROM (
    SELECT s.family_id, s.checkout_id, s.id,
        row_number() OVER (PARTITION BY s.family_id, s.checkout_id ORDER BY uses.used_at DESC, s.id) AS recency
    FROM (
        SELECT id, updated_at AS used_at FROM sessions WHERE turns > inherited_turns
        UNION ALL
        SELECT result_id, created_at FROM restores WHERE state IN ('done', 'undone')
    ) uses JOIN sessions s ON s.id = uses.id
    WHERE s.family_id IN (SELECT family_id FROM sessions WHERE parent_id IS NOT NULL)
) ranked WHERE recency = 1;

-- What a session's background jobs changed after the end of `turn` and before the next turn.
CREATE TABLE job_checkpoints (
    session_id TEXT NOT NULL REFERENCES sessions (id),
    seq BIGINT NOT NULL,
    turn BIGINT NOT NULL,
    at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (session_id, seq)
);
