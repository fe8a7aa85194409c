//! Which teammates can see a session, or take part in it.

use ids::{SessionId, UserId, WorkspaceId};
use protocol::settings::User;
use protocol::team::{Role, Share, Sharing};

use super::Store;
use super::sessions::lock_versions;
use super::sql::{Transaction, serialize_variant, sql};
use crate::convert::IntoStored;
use crate::error::Result;

impl Store {
    /// Applies to all versions of the session, and returns their ids. A `role` of `None` ends the share.
    pub async fn set_share(
        &self,
        session_id: &SessionId,
        owner: User,
        teammate: User,
        role: Option<Role>,
    ) -> Result<Vec<SessionId>> {
        let mut tx = self.begin().await?;
        let version_ids = lock_versions(&mut tx, session_id).await?;
        for version_id in &version_ids {
            self.set_version_share(&mut tx, version_id, owner.clone(), teammate.clone(), role).await?;
        }
        tx.commit().await?;
        Ok(version_ids)
    }

    async fn set_version_share(
        &self,
        tx: &mut Transaction,
        session_id: &SessionId,
        owner: User,
        teammate: User,
        role: Option<Role>,
    ) -> Result<()> {
        let mut shares =
            self.lock_session(tx, session_id).await?.session.sharing.map(|sharing| sharing.shares).unwrap_or_default();
        shares.retain(|share| share.user.id != teammate.id);
        sql("DELETE FROM shares WHERE user_id = $1 AND session_id = $2")
            .bind(&teammate.id)
            .bind(session_id)
            .execute(&mut *tx)
            .await?;
        if let Some(role) = role {
            let insert = sql("INSERT INTO shares (user_id, session_id, role) VALUES ($1, $2, $3)");
            insert
                .bind(&teammate.id)
                .bind(session_id)
                .bind(serialize_variant(role.into_stored()))
                .execute(&mut *tx)
                .await?;
            shares.push(Share { user: teammate, role });
        }
        let sharing = (!shares.is_empty())
            .then(|| serde_json::to_string(&Sharing { owner, shares }.into_stored()))
            .transpose()?;
        sql("UPDATE sessions SET sharing = $2 WHERE id = $1")
            .bind(session_id)
            .bind(sharing.as_deref())
            .execute(&mut *tx)
            .await?;
        Ok(())
    }

    /// Whether the user owns the workspace, or takes part in one of its sessions.
    pub async fn can_work_in(&self, user_id: &UserId, workspace_id: &WorkspaceId) -> Result<bool> {
        let query = sql("SELECT 1 FROM workspaces w WHERE w.id = $2 AND w.removed = 0 AND (w.user_id = $1 OR EXISTS (
                 SELECT 1 FROM shares JOIN sessions s ON s.id = shares.session_id
                 WHERE shares.user_id = $1 AND shares.role = 'participant' AND s.workspace_id = $2))");
        query.bind(user_id).bind(workspace_id).exists(self).await
    }
}
