//! The restores that a user asks for. `runtime::Restorer` plans and applies them.

mod history;
mod preview;

use std::sync::Arc;

use ids::{RestoreId, SessionId, UserId};
use protocol::family::FileStatus;
use protocol::restore::{FileChoice, Goal, LatestRestore, Restored};
use protocol::team::Role;

use super::access::AccessService;
use super::reviews::ReviewService;
use crate::convert::IntoApi;
use crate::error::{Optional, Result};
use crate::runtime::{JobDirectory, Restorer};
use crate::store::{Fork, SessionRecord, Store};

#[derive(Clone)]
pub struct RestoreService {
    pub(super) store: Store,
    pub(super) restorer: Restorer,
    pub(super) jobs: Arc<JobDirectory>,
    pub(super) access: AccessService,
    pub(super) reviews: ReviewService,
}

impl RestoreService {
    /// No file has changed if this fails. Repeating it with the same `id` has no effect.
    pub async fn restore_files(
        &self,
        session: &SessionRecord,
        id: &RestoreId,
        target: Goal,
        choices: Vec<FileChoice>,
        fork: Option<&Fork>,
    ) -> Result<Restored> {
        self.restorer.restore_files(session, id, target, choices, fork).await
    }

    /// Reverses `undone_id` with a new restore, `id`. The user must own the session that it led to or began in.
    pub async fn undo_restore(
        &self,
        user_id: &UserId,
        undone_id: RestoreId,
        id: &RestoreId,
        choices: Vec<FileChoice>,
    ) -> Result<Restored> {
        let (_, session) = self.authorize_restore(user_id, &undone_id).await?;
        self.restore_files(&session, id, Goal::Undo(undone_id), choices, None).await
    }

    pub async fn find_latest_restore(&self, session_id: &SessionId) -> Result<Option<LatestRestore>> {
        Ok(self.store.find_latest_restore(session_id).await?.map(|restore| LatestRestore {
            files: checkpoint::net(&restore.journal.changes).len() as u32,
            id: restore.id,
            goal: restore.target.into_api(),
            session_id: restore.result_id,
            created_at: restore.created_at,
        }))
    }

    pub async fn get_file_status(&self, session_id: &SessionId, user_id: &UserId) -> Result<FileStatus> {
        let ledger = self.store.load_turn_ledger(session_id).await?;
        let Some(divergence) = self.restorer.find_divergence(session_id, &ledger).await? else {
            return Ok(FileStatus::default());
        };
        let holder = match &divergence.holder_id {
            Some(holder_id) => self.access.authorize_session(user_id, holder_id, Role::Viewer).await.optional()?,
            None => None,
        };
        let version_id = holder.map(|holder| holder.session.id);
        Ok(FileStatus { differing_files: divergence.count_files() as u32, version_id })
    }
}
