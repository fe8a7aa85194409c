-- The directories in which sessions work. A workspace's main checkout is its own directory, and has the same id.
CREATE TABLE checkouts (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL
);
CREATE INDEX checkouts_by_workspace ON checkouts (workspace_id);
INSERT INTO checkouts (id, workspace_id, created_at) SELECT id, id, created_at FROM workspaces;

ALTER TABLE sessions ADD COLUMN checkout_id TEXT REFERENCES checkouts (id);
UPDATE sessions SET checkout_id = workspace_id;
ALTER TABLE sessions ALTER COLUMN checkout_id SET NOT NULL;
CREATE INDEX sessions_by_checkout ON sessions (checkout_id);

-- A restore that is being applied locks its checkout.
ALTER TABLE restores RENAME COLUMN workspace_id TO checkout_id;
CREATE INDEX restores_by_checkout ON restores (checkout_id, created_at, id);
