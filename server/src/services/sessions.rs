//! Creating, listing, changing, sharing and deleting sessions.

use std::sync::Arc;

use ids::{SessionId, UserId};
use protocol::messages;
use protocol::session::{NewSession, Permission, Session, SessionList, SessionOptions, SessionPatch, SessionUsage};
use protocol::settings::User;
use protocol::team::{NewShare, Role};

use super::workspaces::WorkspaceService;
use crate::error::{Error, Resource, Result};
use crate::models::Models;
use crate::runtime::{ChangeNotification, Notifier};
use crate::store::{SessionRecord, Store};
use crate::text;

const MAX_TITLE_CHARS: usize = 200;

#[derive(Clone)]
pub struct SessionService {
    pub(super) store: Store,
    pub(super) models: Arc<Models>,
    pub(super) notifier: Arc<Notifier>,
    pub(super) workspaces: WorkspaceService,
}

impl SessionService {
    pub async fn list_sessions(&self, user_id: &UserId, archived: bool, cursor: Option<&str>) -> Result<SessionList> {
        self.store.list_sessions(user_id, archived, cursor.filter(|cursor| !cursor.is_empty())).await
    }

    /// Returns the existing session if `id` is taken.
    pub async fn create_session(&self, user_id: &UserId, id: &SessionId, new: NewSession) -> Result<Session> {
        let workspace = self.workspaces.get_workspace_or_default(user_id, new.workspace_id.as_ref()).await?;
        self.check_permission(user_id, Some(new.permission)).await?;
        let model = match new.model {
            Some(model) => Some(self.models.check_choice(user_id, model).await?),
            None => self.models.get_default_model(user_id, &self.store.get_settings(user_id).await?).await?,
        };
        let options = SessionOptions { model, permission: new.permission, plan_mode: new.plan_mode };
        self.store.create_session(id, user_id, &workspace.id, options).await?;
        self.publish_changes(id, vec![id.clone()]).await
    }

    pub async fn patch_session(&self, session: &SessionRecord, mut patch: SessionPatch) -> Result<Session> {
        self.check_permission(&session.user_id, patch.permission).await?;
        patch.title = patch.title.as_deref().map(normalize_title).transpose()?;
        if let Some(model) = patch.model {
            patch.model = Some(self.models.check_choice(&session.user_id, model).await?);
        }
        let changed_ids = self.store.patch_session(&session.id, patch).await?;
        self.publish_changes(&session.id, changed_ids).await
    }

    pub async fn delete_session(&self, session: &SessionRecord) -> Result<()> {
        self.store.delete_session(&session.id).await?;
        for user_id in session.list_users(Role::Viewer).cloned() {
            self.notifier.notify(ChangeNotification::SessionDeleted { session_id: session.id.clone(), user_id });
        }
        if !self.store.is_job_owner_used(session).await? {
            self.notifier.notify(ChangeNotification::EnvironmentUnused(session.job_owner_id.clone()));
        }
        self.store.purge_deleted_sessions().await
    }

    pub async fn share_session(&self, session: &SessionRecord, owner: User, share: NewShare) -> Result<Session> {
        if share.user_id == owner.id || share.role == Some(Role::Owner) {
            return Err(Error::Invalid(messages::owner_immutable()));
        }
        let teammate = self.store.list_accounts().await?.into_iter().find(|account| account.user.id == share.user_id);
        let teammate = teammate.ok_or(Error::NotFound(Resource::User))?.user;
        let changed_ids = self.store.set_share(&session.id, owner, teammate, share.role).await?;
        if share.role.is_none() {
            self.notifier.notify(ChangeNotification::AccessRevoked(share.user_id));
        }
        self.publish_changes(&session.id, changed_ids).await
    }

    pub async fn get_usage(&self, session_id: &SessionId) -> Result<SessionUsage> {
        Ok(SessionUsage { rows: self.store.list_session_usage(session_id).await? })
    }

    /// Returns the current state of `session_id`.
    async fn publish_changes(&self, session_id: &SessionId, changed_ids: Vec<SessionId>) -> Result<Session> {
        changed_ids.into_iter().for_each(|id| self.notifier.notify(ChangeNotification::Session(id)));
        Ok(self.store.get_session(session_id).await?.session)
    }

    async fn check_permission(&self, user_id: &UserId, permission: Option<Permission>) -> Result<()> {
        if permission == Some(Permission::Full) && !self.store.get_account(user_id).await?.admin {
            return Err(Error::Forbidden(messages::admin_required_for_full_access()));
        }
        Ok(())
    }
}

fn normalize_title(title: &str) -> Result<String> {
    let line = text::excerpt(title, MAX_TITLE_CHARS + 1);
    if !(1..=MAX_TITLE_CHARS).contains(&line.chars().count()) {
        return Err(Error::Invalid(messages::title_length(MAX_TITLE_CHARS)));
    }
    Ok(line)
}
