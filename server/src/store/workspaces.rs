//! The directories that each user works in.

use ids::{UserId, WorkspaceId};
use protocol::workspace::Workspace;

use super::Store;
use super::checkouts::insert_main_checkout;
use super::sql::{Transaction, sql};
use crate::error::{Error, Resource, Result};
use crate::{clock, id};

impl Store {
    /// Adding a directory again returns its existing workspace.
    pub async fn add_workspace(&self, user_id: &UserId, name: &str, path: &str) -> Result<Workspace> {
        let mut tx = self.begin().await?;
        sql("INSERT INTO workspaces (id, user_id, name, path, created_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING")
        .bind(id::derive::<WorkspaceId>(&[user_id, path]))
        .bind(user_id)
        .bind(name)
        .bind(path)
        .bind(clock::now())
        .execute(&mut tx)
        .await?;
        let select = sql("SELECT id, name, path, removed FROM workspaces WHERE user_id = $1 AND path = $2");
        let row = select.bind(user_id).bind(path).fetch_optional(&mut tx).await?;
        let (id, name, path, removed): (WorkspaceId, String, String, i64) =
            row.ok_or(Error::NotFound(Resource::Workspace))?;
        if removed != 0 {
            sql("UPDATE workspaces SET removed = 0 WHERE id = $1").bind(&id).execute(&mut tx).await?;
        }
        insert_main_checkout(&mut tx, &id).await?;
        tx.commit().await?;
        Ok(Workspace { id, name, path })
    }

    pub async fn get_user_workspace(&self, user_id: &UserId, id: &WorkspaceId) -> Result<Workspace> {
        let row = sql("SELECT id, name, path FROM workspaces WHERE id = $1 AND user_id = $2 AND removed = 0");
        row.bind(id).bind(user_id).fetch_optional(self).await?.map(from_row).ok_or(Error::NotFound(Resource::Workspace))
    }

    pub async fn list_workspaces(&self, user_id: &UserId) -> Result<Vec<Workspace>> {
        let rows =
            sql("SELECT id, name, path FROM workspaces WHERE user_id = $1 AND removed = 0 ORDER BY created_at, id");
        Ok(rows.bind(user_id).fetch_all(self).await?.into_iter().map(from_row).collect())
    }

    pub async fn list_other_workspace_paths(&self, user_id: &UserId) -> Result<Vec<String>> {
        sql("SELECT DISTINCT path FROM workspaces WHERE user_id <> $1 ORDER BY path")
            .bind(user_id)
            .fetch_strings(self)
            .await
    }

    /// False while it has sessions.
    pub async fn remove_workspace(&self, id: &WorkspaceId) -> Result<bool> {
        let mut tx = self.begin().await?;
        let mark = sql("UPDATE workspaces SET removed = 1
             WHERE id = $1 AND NOT EXISTS (
                 SELECT 1 FROM sessions WHERE workspace_id = $1 AND deleted = 0 AND delegator_id IS NULL)");
        if mark.bind(id).execute(&mut tx).await? == 0 {
            return Ok(false);
        }
        sql("DELETE FROM mcp_consents WHERE workspace_id = $1").bind(id).execute(&mut tx).await?;
        delete_removed(&mut tx).await?;
        tx.commit().await.map(|()| true)
    }
}

/// Those that no turn needs any more.
pub(super) async fn delete_removed(tx: &mut Transaction) -> Result<()> {
    let forget = sql("DELETE FROM workspaces
         WHERE removed = 1 AND NOT EXISTS (SELECT 1 FROM sessions WHERE workspace_id = workspaces.id)");
    forget.execute(tx).await.map(drop)
}

fn from_row((id, name, path): (WorkspaceId, String, String)) -> Workspace {
    Workspace { id, name, path }
}
