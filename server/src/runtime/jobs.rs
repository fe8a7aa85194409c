//! A session's background jobs, on whichever server they run.
//!
//! On a shared database each server publishes its jobs, and a session that has jobs runs on their server.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ids::{CheckoutId, SessionId};
use protocol::messages;
use protocol::restore::RunningJob;
use protocol::workspace::Job;
use tokio::sync::Mutex;

use super::environments::EnvironmentRegistry;
use crate::error::{ConflictCode, Error, Resource, Result};
use crate::store::Store;
use crate::tools::ExecutionEnvironment;

const PUBLISH_INTERVAL: Duration = Duration::from_millis(500);
/// The number of intervals that a kill waits for the job's server.
const MAX_KILL_POLLS: u32 = 20;

pub struct JobDirectory {
    store: Store,
    environments: Arc<EnvironmentRegistry>,
    /// What the database has of this server's jobs, by session and job id.
    published: Mutex<HashMap<(SessionId, u32), PublishedJob>>,
}

#[derive(PartialEq)]
struct PublishedJob {
    is_running: bool,
    output_hash: blake3::Hash,
}

impl JobDirectory {
    pub(super) fn new(store: Store, environments: Arc<EnvironmentRegistry>) -> Self {
        Self { store, environments, published: Mutex::default() }
    }

    pub async fn list_jobs(&self, session_id: &SessionId) -> Result<Vec<Job>> {
        match self.environments.find_with_jobs(session_id) {
            Some(environment) => Ok(environment.shell.jobs()),
            None => self.store.list_published_jobs(session_id).await,
        }
    }

    pub async fn list_running_jobs(&self, checkout_id: &CheckoutId) -> Result<Vec<RunningJob>> {
        let (local_ids, mut running) = (self.environments.list_sessions_with_jobs(), Vec::new());
        for (session_id, published_count) in self.store.count_published_jobs(checkout_id).await? {
            if published_count > 0 || local_ids.contains(&session_id) {
                let jobs = self.list_jobs(&session_id).await?.into_iter().filter(|job| job.running);
                running.extend(jobs.map(|Job { id, command, .. }| RunningJob {
                    session_id: session_id.clone(),
                    id,
                    command,
                }));
            }
        }
        Ok(running)
    }

    pub async fn get_output(&self, session_id: &SessionId, job_id: u32) -> Result<String> {
        let output = match self.environments.find_with_jobs(session_id) {
            Some(environment) => environment.shell.job_output(job_id).ok().map(|(_, output)| output),
            None => self.store.find_published_output(session_id, job_id).await?,
        };
        output.ok_or(Error::NotFound(Resource::Job))
    }

    /// Returns once the job has ended.
    pub async fn kill_job(&self, session_id: &SessionId, job_id: u32) -> Result<()> {
        if let Some(environment) = self.environments.find_with_jobs(session_id) {
            environment.shell.kill_job(job_id).await.map_err(|_| Error::NotFound(Resource::Job))?;
            self.environments.sweep_journals().await;
            self.publish_session_jobs(session_id).await;
            return Ok(());
        }
        if !self.store.request_job_kill(session_id, job_id).await? {
            return Err(Error::NotFound(Resource::Job));
        }
        for _ in 0..MAX_KILL_POLLS {
            if !self.store.list_published_jobs(session_id).await?.iter().any(|job| job.id == job_id && job.running) {
                return Ok(());
            }
            tokio::time::sleep(PUBLISH_INTERVAL).await;
        }
        Err(Error::Conflict(ConflictCode::NotEnded, messages::job_not_ended()))
    }

    /// After a failure, [`Self::publish_periodically`] retries.
    pub(super) async fn publish_session_jobs(&self, session_id: &SessionId) {
        if self.store.is_shared()
            && let Some(environment) = self.environments.find_with_jobs(session_id)
            && let Err(error) = self.publish_jobs(session_id, &environment).await
        {
            tracing::warn!(%session_id, error = error.format_chain(), "failed to publish jobs; retrying");
        }
    }

    pub(super) async fn publish_periodically(self: Arc<Self>) {
        loop {
            tokio::time::sleep(PUBLISH_INTERVAL).await;
            if let Err(error) = self.unpublish_removed_jobs().await.and(self.apply_kill_requests().await) {
                tracing::warn!(error = error.format_chain(), "failed to update published jobs; retrying");
            }
            // Before a job is published as ended, so that a restore on another server finds its changes.
            self.environments.sweep_journals().await;
            for session_id in self.environments.list_sessions_with_jobs() {
                self.publish_session_jobs(&session_id).await;
            }
        }
    }

    async fn publish_jobs(&self, session_id: &SessionId, environment: &ExecutionEnvironment) -> Result<()> {
        let mut published = self.published.lock().await;
        for listed in environment.shell.jobs() {
            let key = (session_id.clone(), listed.id);
            if published.get(&key).is_some_and(|job| !job.is_running) {
                continue;
            }
            let Ok((job, output)) = environment.shell.job_output(listed.id) else { continue };
            let state = PublishedJob { is_running: job.running, output_hash: blake3::hash(output.as_bytes()) };
            if published.get(&key) != Some(&state) {
                self.store.publish_job(session_id, job, &output).await?;
                published.insert(key, state);
            }
        }
        Ok(())
    }

    async fn unpublish_removed_jobs(&self) -> Result<()> {
        let mut published = self.published.lock().await;
        for (session_id, job_id) in Vec::from_iter(published.keys().cloned()) {
            let environment = self.environments.find_with_jobs(&session_id);
            if !environment.is_some_and(|environment| environment.shell.jobs().iter().any(|job| job.id == job_id)) {
                self.store.unpublish_job(&session_id, job_id).await?;
                published.remove(&(session_id, job_id));
            }
        }
        Ok(())
    }

    /// Kills the jobs whose end was requested through another server.
    async fn apply_kill_requests(&self) -> Result<()> {
        if !self.published.lock().await.values().any(|job| job.is_running) {
            return Ok(());
        }
        for (session_id, job_id) in self.store.list_jobs_to_kill().await? {
            if let Some(environment) = self.environments.find_with_jobs(&session_id) {
                // This fails only if the job is already gone.
                let _ = environment.shell.kill_job(job_id as u32).await;
            }
        }
        Ok(())
    }
}
