//! Stores the changes that no turn collects: those of jobs between turns, and those that a crash left in a journal.

use std::sync::Arc;
use std::time::Duration;

use checkpoint::{Boundary, Record};
use events::{Blob, Checkpoint};
use ids::SessionId;
use protocol::session::Activity;
use tokio::task::spawn_blocking;

use super::environments::EnvironmentRegistry;
use crate::error::{Error, Optional, Result};
use crate::tools::ExecutionEnvironment;

const SWEEP_INTERVAL: Duration = Duration::from_secs(30);

impl EnvironmentRegistry {
    /// Returns `None` unless the session has a journal, and so may have changes that are not stored yet.
    pub(super) async fn open_with_journal(&self, session_id: &SessionId) -> Result<Option<Arc<ExecutionEnvironment>>> {
        if !self.list_sessions_with_journal().await?.contains(session_id) {
            return Ok(None);
        }
        if let Some(environment) = self.find_environment(session_id) {
            return Ok(Some(environment));
        }
        let Some(session) = self.store.get_session(session_id).await.optional()? else {
            let (directory, owner) = (self.get_journal_directory(), session_id.to_string());
            spawn_blocking(move || checkpoint::remove_journals(&directory, &owner)).await?;
            return Ok(None);
        };
        match self.open_environment(&session).await {
            Err(Error::CheckoutUnavailable { .. }) => Ok(None),
            opened => opened.map(Some),
        }
    }

    async fn list_sessions_with_journal(&self) -> Result<Vec<SessionId>> {
        let directory = self.get_journal_directory();
        let owners = spawn_blocking(move || checkpoint::list_journal_owners(&directory)).await?;
        Ok(owners.into_iter().map(SessionId::from).collect())
    }

    /// Does nothing while a turn runs, which records its jobs' changes with its next call or when it ends.
    pub async fn store_job_changes(&self, session_id: &SessionId) -> Result<()> {
        self.store_changes_if(session_id, &[Activity::Idle, Activity::Waiting]).await
    }

    async fn store_changes_if(&self, session_id: &SessionId, activities: &[Activity]) -> Result<()> {
        let Some(environment) = self.open_with_journal(session_id).await? else { return Ok(()) };
        let collector = environment.recorder.lock_collector().await;
        // A deleted version's job can outlive it. Its changes are discarded.
        let session = self.store.get_session(session_id).await.optional()?;
        if session.as_ref().is_some_and(|session| !activities.contains(&session.activity)) {
            return Ok(());
        }
        let (Record { changes, omissions, contents }, receipt) = collector.collect_changes(Boundary::Turn).await?;
        if let Some(session) = session.filter(|_| !(changes.is_empty() && omissions.is_empty())) {
            let checkpoint = Checkpoint { changes, omissions, ..Checkpoint::default() };
            self.store.add_job_checkpoint(&session, &checkpoint, &Blob::from_compressed(contents)).await?;
        }
        Ok(collector.acknowledge_changes(receipt).await?)
    }

    /// Skips a session with a running job, since storing a busy file at every sweep would fill the database.
    pub(super) async fn sweep_journals(&self) {
        for session_id in self.list_sessions_with_journal().await.unwrap_or_default() {
            let jobs = self.find_environment(&session_id).map(|environment| environment.shell.jobs());
            if !jobs.iter().flatten().any(|job| job.running)
                && let Err(error) = self.store_changes_if(&session_id, &[Activity::Idle]).await
            {
                tracing::warn!(%session_id, error = error.format_chain(), "failed to store job changes; retrying");
            }
        }
    }

    pub(super) async fn sweep_journals_periodically(self: Arc<Self>) {
        loop {
            self.sweep_journals().await;
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    }
}
