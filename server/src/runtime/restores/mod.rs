//! Restoring files, as a transaction: safety snapshot, journal, apply. What a crash leaves is rolled back.

mod errors;
mod jobs;
mod planning;
mod switching;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use checkpoint::{ContentLookup, Resolution};
use events::{Blob, Journal};
use ids::RestoreId;
use protocol::messages;
use protocol::restore::{FileChoice, Goal, Restored};
use tokio::sync::watch;

pub use self::errors::convert_error;
pub use self::planning::RestorePlan;
pub(super) use self::switching::SwitchOutcome;
use super::environments::EnvironmentRegistry;
use super::jobs::JobDirectory;
use super::notifications::{ChangeNotification, Notifier};
use crate::clock;
use crate::convert::IntoStored;
use crate::error::{Error, Result};
use crate::store::{Fork, Restore, SessionRecord, Store};

#[derive(Clone)]
pub struct Restorer {
    pub(super) store: Store,
    pub(super) environments: Arc<EnvironmentRegistry>,
    pub(super) jobs: Arc<JobDirectory>,
    pub(super) notifier: Arc<Notifier>,
}

impl Restorer {
    /// No file has changed if this fails. Repeating it with the same `id` has no effect.
    pub async fn restore_files(
        &self,
        session: &SessionRecord,
        id: &RestoreId,
        target: Goal,
        choices: Vec<FileChoice>,
        fork: Option<&Fork>,
    ) -> Result<Restored> {
        if let Some(finished) = self.store.find_restore(id).await? {
            return Ok(Restored { restore_id: finished.id, session_id: finished.result_id });
        }
        let resolutions = choices.into_iter().map(parse_choice).collect::<Result<HashMap<_, _>>>()?;
        let stopped_job_count = self.stop_jobs(session, &target, &resolutions).await?;
        let RestorePlan { root, plan, result_id, mut ledger_update, .. } = self.plan_restore(session, &target).await?;
        // With a fork, `session` itself goes on expecting all its turns.
        ledger_update.baseline.take_if(|_| fork.is_some());
        ledger_update.stopped_job_count = stopped_job_count;
        let kept = resolutions.iter().filter(|(_, resolution)| !matches!(resolution, Resolution::Overwrite { .. }));
        ledger_update.kept_paths = kept.map(|(path, _)| path.clone()).collect();
        let prepared = {
            let (root, mut lookup) = (root.clone(), self.store.create_merge_lookup());
            tokio::task::spawn_blocking(move || checkpoint::prepare(&root, &plan, &resolutions, &mut lookup))
                .await?
                .map_err(convert_error)?
        };
        let restore = Restore {
            id: id.clone(),
            checkout_id: session.checkout_id.clone(),
            session_id: session.id.clone(),
            result_id: fork.map_or(result_id, |fork| fork.id.clone()),
            target: target.into_stored(),
            journal: prepared.journal,
            is_undone: false,
            created_at: clock::now(),
        };
        self.store.begin_restore(&restore, &Blob::from_compressed(prepared.contents)).await?;

        let apply = |root: &Path, journal: &Journal, lookup: ContentLookup| checkpoint::apply(root, journal, lookup);
        let error = match self.run_journal(root, &restore, apply).await {
            Ok(Ok(())) => self.store.finish_restore(&restore, ledger_update, fork).await.err(),
            Ok(Err(error @ checkpoint::Error::NotRolledBack { .. })) => Some(convert_error(error)),
            Ok(Err(rolled_back)) => return self.store.delete_restore(id).await.and(Err(convert_error(rolled_back))),
            Err(panic) => Some(panic),
        };
        // A commit can succeed and its acknowledgement be lost, so the row decides.
        if let Some(error) = error
            && !matches!(self.store.find_restore(id).await, Ok(Some(_)))
        {
            self.roll_back(&restore).await?;
            return Err(error);
        }
        self.notifier.notify(ChangeNotification::Session(restore.result_id.clone()));
        Ok(Restored { restore_id: restore.id, session_id: restore.result_id })
    }

    /// Rolls back the restores that dead servers left unfinished.
    pub async fn roll_back_abandoned(&self, include_broken: bool) -> Result<()> {
        for restore in self.store.acquire_abandoned_restores(include_broken).await? {
            self.roll_back(&restore).await?;
        }
        Ok(())
    }

    /// Only after a heartbeat is it certain that this server's own restores do not look abandoned.
    pub async fn roll_back_after_heartbeats(self, mut heartbeats: watch::Receiver<()>) {
        while heartbeats.changed().await.is_ok() {
            if let Err(error) = self.roll_back_abandoned(false).await {
                tracing::warn!(error = error.format_chain(), "failed to roll back abandoned restores; retrying");
            }
            heartbeats.mark_unchanged();
        }
    }

    async fn roll_back(&self, restore: &Restore) -> Result<()> {
        let reverse =
            |root: &Path, journal: &Journal, lookup: ContentLookup| checkpoint::roll_back(root, journal, lookup);
        let outcome = match self.store.get_checkout(&restore.checkout_id).await {
            Ok(checkout) => self.run_journal(checkout.path.into(), restore, reverse).await?.map_err(convert_error),
            Err(error) => Err(error),
        };
        let restore_id = &restore.id;
        match outcome {
            Ok(changed_since) => {
                tracing::info!(%restore_id, ?changed_since, "rolled back an unfinished restore");
                self.store.delete_restore(restore_id).await
            }
            Err(error) => {
                let error = error.format_chain();
                tracing::error!(%restore_id, error, "failed to roll back a restore; the next start retries");
                self.store.mark_restore_broken(restore_id).await
            }
        }
    }

    /// Contents are fetched one at a time, so a restore of any size needs little memory.
    async fn run_journal<T: Send + 'static>(
        &self,
        root: PathBuf,
        restore: &Restore,
        operation: fn(&Path, &Journal, ContentLookup) -> Result<T, checkpoint::Error>,
    ) -> Result<Result<T, checkpoint::Error>> {
        let (store, runtime) = (self.store.clone(), tokio::runtime::Handle::current());
        let (checkout_id, journal) = (restore.checkout_id.clone(), restore.journal.clone());
        let mut lookup = move |hash: &str| {
            let blob = runtime.block_on(store.find_file_content(&checkout_id, hash)).map_err(std::io::Error::other)?;
            Ok(blob.map(|blob| blob.compressed))
        };
        Ok(tokio::task::spawn_blocking(move || operation(&root, &journal, &mut lookup)).await?)
    }
}

fn parse_choice(FileChoice { path, overwrite, hunks }: FileChoice) -> Result<(String, Resolution)> {
    if !hunks.is_empty() {
        if overwrite.is_some() {
            return Err(Error::Invalid(messages::restore_choice_ambiguous(&path)));
        }
        return Ok((path, Resolution::Hunks(hunks.into_iter().map(|hunk| (hunk.id, hunk.overwrite)).collect())));
    }
    let Some(seen) = overwrite else { return Ok((path, Resolution::Keep)) };
    let seen = serde_json::from_str(&seen).map_err(|_| Error::Invalid(messages::overwrite_mismatch(&path)))?;
    Ok((path, Resolution::Overwrite { seen }))
}
