//! Who may use a session or a workspace. One that the user cannot see is "not found", so that ids reveal nothing.

use ids::{SessionId, UserId, WorkspaceId};
use protocol::messages;
use protocol::team::Role;

use crate::error::{Error, Resource, Result};
use crate::store::{SessionRecord, Store};

#[derive(Clone)]
pub struct AccessService {
    pub(super) store: Store,
}

impl AccessService {
    pub async fn authorize_session(&self, user_id: &UserId, id: &SessionId, min_role: Role) -> Result<SessionRecord> {
        // Postgres fails on a NUL.
        if id.contains('\0') {
            return Err(Error::NotFound(Resource::Session));
        }
        let session = self.store.get_session(id).await?;
        let role = match &session.delegator_id {
            // A subagent can only be watched. It is steered through its parent.
            Some(_) => self.store.can_watch_subagent(user_id, id).await?.then_some(Role::Viewer),
            None => session.get_role(user_id),
        };
        match role.ok_or(Error::NotFound(Resource::Session))? {
            role if role >= min_role => Ok(session),
            _ if min_role == Role::Owner => Err(Error::Forbidden(messages::owner_required())),
            _ => Err(Error::Forbidden(messages::session_read_only())),
        }
    }

    /// Allows the workspace's owner, and the participants of its sessions.
    pub async fn authorize_workspace(&self, user_id: &UserId, id: &WorkspaceId) -> Result<()> {
        self.store.can_work_in(user_id, id).await?.then_some(()).ok_or(Error::NotFound(Resource::Workspace))
    }
}
