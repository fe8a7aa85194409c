//! Reading back what turns did to files.

use std::collections::HashMap;
use std::sync::Arc;

use events::{ChangedFile, Event, FileChange, FileState};
use ids::{CheckoutId, SessionId};
use protocol::files::{ChangedFiles, FileDiff, Gap};
use protocol::messages;

use crate::convert::IntoApi;
use crate::error::{ConflictCode, Error, Resource, Result};
use crate::runtime::EnvironmentRegistry;
use crate::store::{ALL_TURNS, SessionRecord, Store};
use crate::view;

#[derive(Clone)]
pub struct ReviewService {
    pub(super) store: Store,
    pub(super) environments: Arc<EnvironmentRegistry>,
}

/// The checkpoints of a range of turns, concatenated.
#[derive(Default)]
pub(super) struct RecordedChanges {
    /// Oldest first.
    pub changes: Vec<FileChange>,
    pub omissions: Vec<Gap>,
    /// For each path, the one turn that changed it and its total there. `None` if several turns did.
    totals: HashMap<String, Option<(u32, ChangedFile)>>,
}

impl ReviewService {
    pub async fn list_changed_files(&self, session: &SessionRecord) -> Result<ChangedFiles> {
        let RecordedChanges { changes, omissions, mut totals } = self.load_changes(&session.id, None).await?;
        let mut files = Vec::new();
        for change in checkpoint::net(&changes) {
            files.push(match totals.remove(&change.path).flatten() {
                Some((_, total)) => total,
                None => {
                    let before = self.find_content(&session.checkout_id, &change.before).await?;
                    let after = self.find_content(&session.checkout_id, &change.after).await?;
                    tokio::task::spawn_blocking(move || checkpoint::summarize_change(&change, before, after)).await?
                }
            });
        }
        Ok(ChangedFiles { files: files.into_api(), gaps: omissions })
    }

    /// The diff of `path` over `turn`, or over the whole session if it is `None`.
    pub async fn get_file_diff(&self, session: &SessionRecord, turn: Option<u32>, path: &str) -> Result<FileDiff> {
        let changes = self.load_changes(&session.id, turn).await?.changes;
        let change = checkpoint::net(changes.iter().filter(|change| change.path == path)).pop();
        self.render_diff(&session.checkout_id, change.ok_or(Error::NotFound(Resource::Change))?)
            .await?
            .ok_or_else(checkpoint_expired)
    }

    /// The changes of `turn`. If it is `None`, those of every turn whose files the user has not discarded.
    pub(super) async fn load_changes(&self, session_id: &SessionId, turn: Option<u32>) -> Result<RecordedChanges> {
        let turns = turn.map_or(ALL_TURNS, |turn| turn..=turn);
        self.environments.store_job_changes(session_id).await?;
        let mut entries = self.store.list_checkpoints(session_id, turns).await?;
        if turn.is_none() {
            let discarded = self.store.load_turn_ledger(session_id).await?.get_discarded_turns(session_id);
            entries.retain(|entry| !discarded.contains(&entry.turn));
        }
        let mut recorded = RecordedChanges::default();
        for entry in entries {
            let Event::FilesChanged(checkpoint) = entry.event else { continue };
            // A job's checkpoint has no totals, and makes the earlier ones for its paths stale.
            if checkpoint.totals.is_empty() {
                recorded.totals.extend(checkpoint.changes.iter().map(|change| (change.path.clone(), None)));
            }
            for total in checkpoint.totals {
                let earlier = recorded.totals.get(&total.path);
                let is_only_turn =
                    earlier.is_none_or(|earlier| earlier.as_ref().is_some_and(|(turn, _)| *turn == entry.turn));
                recorded.totals.insert(total.path.clone(), is_only_turn.then_some((entry.turn, total)));
            }
            recorded.changes.extend(checkpoint.changes);
            Gap::merge(&mut recorded.omissions, checkpoint.omissions.into_api());
        }
        Ok(recorded)
    }

    /// Returns `None` if the content of either side has expired.
    pub(super) async fn render_diff(&self, checkout_id: &CheckoutId, change: FileChange) -> Result<Option<FileDiff>> {
        if self.store.is_secret_change(checkout_id, &change).await? {
            return Ok(Some(view::render_secret_diff(&change)));
        }
        let before = self.find_content(checkout_id, &change.before).await?;
        let after = self.find_content(checkout_id, &change.after).await?;
        let Some((before, after)) = before.zip(after) else { return Ok(None) };
        Ok(Some(tokio::task::spawn_blocking(move || view::render_file_diff(&change, &before, &after)).await?))
    }

    /// Empty for a file that does not exist, `None` for one whose content has expired.
    /// It decrypts secrets, so check [`Store::is_secret_change`] before showing the result.
    pub(super) async fn find_content(
        &self,
        checkout_id: &CheckoutId,
        state: &Option<FileState>,
    ) -> Result<Option<Vec<u8>>> {
        let Some(state) = state else { return Ok(Some(Vec::new())) };
        let Some(blob) = self.store.find_file_content(checkout_id, &state.hash).await? else { return Ok(None) };
        Ok(Some(tokio::task::spawn_blocking(move || blob.decompress()).await??))
    }
}

pub(super) fn checkpoint_expired() -> Error {
    Error::Conflict(ConflictCode::Expired, messages::checkpoint_expired())
}
