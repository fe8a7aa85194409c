//! The sessions of subagents.

use ids::{SessionId, UserId};

use super::Store;
use super::sql::sql;
use crate::error::{Error, Resource, Result};
use crate::{clock, id};

impl Store {
    /// It belongs to its parent's newest turn. Returns its id.
    pub async fn create_subagent(&self, parent_id: &SessionId, title: &str) -> Result<SessionId> {
        let id: SessionId = id::generate();
        let insert = sql("INSERT INTO sessions
                 (id, user_id, workspace_id, checkout_id, family_id, delegator_id, delegator_turn, title, options,
                  created_at, updated_at, job_owner_id)
             SELECT $1, user_id, workspace_id, checkout_id, $1, id, turns, $3, options, $4, $4, coalesce(job_owner_id, id)
             FROM sessions WHERE id = $2 AND deleted = 0");
        let created = insert.bind(&id).bind(parent_id).bind(title).bind(clock::now()).execute(self).await?;
        if created == 0 { Err(Error::NotFound(Resource::Session)) } else { Ok(id) }
    }

    /// Whether they can open a session with the turn that started it, which a fork may hold after the original is gone.
    pub async fn can_watch_subagent(&self, user_id: &UserId, id: &SessionId) -> Result<bool> {
        let origin = sql("SELECT delegator_id, delegator_turn FROM sessions WHERE id = $1")
            .bind(id)
            .fetch_optional(self)
            .await?;
        let (delegator_id, turn): (SessionId, i64) = origin.ok_or(Error::NotFound(Resource::Session))?;
        Ok(self.find_session_with_turn(user_id, &delegator_id, turn).await?.is_some())
    }
}
