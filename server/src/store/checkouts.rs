//! Checkouts: the directories in which sessions work. Every workspace has one main checkout, its own directory.

use ids::{CheckoutId, UserId, WorkspaceId};

use super::Store;
use super::sql::{Transaction, sql};
use crate::clock;
use crate::error::{Error, Resource, Result};

pub struct CheckoutRecord {
    pub workspace_id: WorkspaceId,
    pub path: String,
    /// The workspace's owner, unless they are an admin.
    pub member_id: Option<UserId>,
}

impl Store {
    pub async fn get_checkout(&self, id: &CheckoutId) -> Result<CheckoutRecord> {
        let query = sql("SELECT w.id, w.path, CASE WHEN u.admin = 0 THEN u.id END
             FROM checkouts c JOIN workspaces w ON w.id = c.workspace_id JOIN users u ON u.id = w.user_id
             WHERE c.id = $1");
        let row = query.bind(id).fetch_optional(self).await?;
        let (workspace_id, path, member_id) = row.ok_or(Error::NotFound(Resource::Workspace))?;
        Ok(CheckoutRecord { workspace_id, path, member_id })
    }
}

/// A main checkout has the same id as its workspace.
pub fn get_main_checkout_id(workspace_id: &WorkspaceId) -> CheckoutId {
    workspace_id.as_str().into()
}

pub(super) async fn insert_main_checkout(tx: &mut Transaction, workspace_id: &WorkspaceId) -> Result<()> {
    let insert = sql("INSERT INTO checkouts (id, workspace_id, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
    insert.bind(get_main_checkout_id(workspace_id)).bind(workspace_id).bind(clock::now()).execute(tx).await.map(drop)
}
