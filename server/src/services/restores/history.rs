//! A checkout's history of restores, switches and undos.

use std::collections::HashMap;

use ids::{RestoreId, SessionId, UserId};
use protocol::files::FileDiff;
use protocol::restore::{Goal, RestoreEntry, RestoreHistory, RestoredFiles, SessionReference};
use protocol::team::Role;

use super::RestoreService;
use crate::convert::IntoApi;
use crate::error::{Error, Optional, Resource, Result};
use crate::services::reviews::checkpoint_expired;
use crate::store::{Restore, SessionRecord};

const PAGE_SIZE: usize = 50;

impl RestoreService {
    /// A user sees a restore if they own the session that it began in or led to, or if both are shared with them.
    pub async fn list_restores(
        &self,
        user_id: &UserId,
        session: &SessionRecord,
        before: Option<&RestoreId>,
    ) -> Result<RestoreHistory> {
        let page = self.store.list_visible_restores(&session.checkout_id, user_id, before, PAGE_SIZE).await?;
        let next_before = page.get(PAGE_SIZE - 1).map(|last| last.id.clone());
        let mut sessions = HashMap::<SessionId, Option<SessionRecord>>::new();
        let mut restores = Vec::new();
        for restore in page {
            let session_ids = [restore.result_id, restore.session_id];
            for id in &session_ids {
                if !sessions.contains_key(id) {
                    sessions
                        .insert(id.clone(), self.access.authorize_session(user_id, id, Role::Viewer).await.optional()?);
                }
            }
            let Some(session) = session_ids.iter().find_map(|id| sessions[id].as_ref()) else { continue };
            restores.push(RestoreEntry {
                id: restore.id,
                goal: restore.target.into_api(),
                session: SessionReference { id: session.id.clone(), title: session.title.clone() },
                file_count: checkpoint::net(&restore.journal.changes).len() as u32,
                overwritten_count: restore.journal.overwritten_paths.len() as u32,
                is_undone: restore.is_undone,
                is_owner: session.user_id == *user_id,
                created_at: restore.created_at,
            });
        }
        Ok(RestoreHistory { restores, next_before })
    }

    pub async fn list_restored_files(&self, restore: Restore) -> Result<RestoredFiles> {
        let mut files = Vec::new();
        for change in checkpoint::net(&restore.journal.changes) {
            let before = self.reviews.find_content(&restore.checkout_id, &change.before).await?;
            let after = self.reviews.find_content(&restore.checkout_id, &change.after).await?;
            files
                .push(tokio::task::spawn_blocking(move || checkpoint::summarize_change(&change, before, after)).await?);
        }
        Ok(RestoredFiles { files: files.into_api(), overwritten_paths: restore.journal.overwritten_paths })
    }

    pub async fn get_restored_diff(&self, restore: &Restore, path: &str) -> Result<FileDiff> {
        let change = checkpoint::net(restore.journal.changes.iter().filter(|change| change.path == path)).pop();
        let change = change.ok_or(Error::NotFound(Resource::Change))?;
        self.reviews.render_diff(&restore.checkout_id, change).await?.ok_or_else(checkpoint_expired)
    }

    /// Returns the session from which to plan `target`. The history lists the restores of the whole checkout, so an
    /// undo may be requested through a session that the restore has nothing to do with.
    pub async fn resolve_session(&self, session: SessionRecord, target: &Goal) -> Result<SessionRecord> {
        let Goal::Undo(id) = target else { return Ok(session) };
        let (restore, related) = self.authorize_restore(&session.user_id, id).await?;
        let is_related = [&restore.session_id, &restore.result_id].contains(&&session.id);
        Ok(if is_related || restore.checkout_id != session.checkout_id { session } else { related })
    }

    /// Returns the restore, and the user's own session that it led to or began in.
    pub async fn authorize_restore(&self, user_id: &UserId, id: &RestoreId) -> Result<(Restore, SessionRecord)> {
        let restore = self.store.find_restore(id).await?.ok_or(Error::NotFound(Resource::Restore))?;
        let session = match self.access.authorize_session(user_id, &restore.result_id, Role::Owner).await.optional()? {
            Some(session) => session,
            None => self.access.authorize_session(user_id, &restore.session_id, Role::Owner).await?,
        };
        Ok((restore, session))
    }
}
