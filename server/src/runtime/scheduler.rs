//! Supervises the session runners, and maintains this server's leases.

use std::sync::Arc;
use std::time::Duration;

use ids::SessionId;
use metrics::counter;
use tokio::sync::watch;

use super::notifications::ChangeNotification;
use super::publisher::PublisherRegistry;
use super::runners::{RunnerHandle, SessionRunners};
use super::session_runner::{self, RunnerDependencies};
use crate::error::{Error, Resource, Result};

const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(1_500);
/// Publishers poll the database this often, in case another server failed between a write and its notification.
const HEARTBEATS_PER_POLL: u64 = 8;
/// The delay after an error, such as a full disk, before a runner restarts from the log.
const RESTART_DELAY: Duration = Duration::from_secs(1);

pub(super) struct Scheduler {
    runners: Arc<SessionRunners>,
    publishers: Arc<PublisherRegistry>,
    dependencies: Arc<RunnerDependencies>,
}

impl Scheduler {
    pub fn new(
        runners: Arc<SessionRunners>,
        publishers: Arc<PublisherRegistry>,
        dependencies: RunnerDependencies,
    ) -> Self {
        Self { runners, publishers, dependencies: Arc::new(dependencies) }
    }

    pub async fn start_runners(self: Arc<Self>) {
        loop {
            for (session_id, handle) in self.runners.take_unstarted().await {
                self.dependencies.tasks.spawn(self.clone().supervise_runner(session_id, handle));
            }
        }
    }

    async fn supervise_runner(self: Arc<Self>, session_id: SessionId, handle: Arc<RunnerHandle>) {
        let shutdown = &self.dependencies.tasks.shutdown;
        let mut woken = handle.wake.subscribe();
        while !shutdown.is_cancelled() {
            woken.mark_unchanged();
            // A separate task, so that a panic ends one turn and not the session.
            let run = tokio::spawn(session_runner::run(self.dependencies.clone(), session_id.clone(), handle.clone()));
            match run.await.unwrap_or_else(|panic| Err(panic.into())) {
                Ok(()) | Err(Error::LeaseLost | Error::NotFound(Resource::Session)) => {}
                Err(error) => {
                    tracing::error!(%session_id, error = error.format_chain(), "session runner failed; restarting it");
                    counter!("switchback_driver_failures_total").increment(1);
                    shutdown.run_until_cancelled(tokio::time::sleep(RESTART_DELAY)).await;
                    woken.mark_changed();
                }
            }
            if self.runners.remove_unless_woken(&session_id, &woken) {
                return;
            }
        }
    }

    /// Records a heartbeat, and runs every session whose lease this server holds or a dead server held.
    pub async fn acquire_expired_leases(&self) -> Result<()> {
        let RunnerDependencies { store, notifier, .. } = &*self.dependencies;
        store.record_heartbeat().await?;
        let leased = store.acquire_expired_leases().await?;
        // A runner that lost its lease must stop its command and its request now, not at its next append.
        for (_, handle) in self.runners.list_handles().into_iter().filter(|(id, _)| !leased.contains_key(id)) {
            handle.wake.send_replace(());
        }
        for (session_id, has_commands) in leased {
            let is_new = self.runners.get_handle(&session_id).is_none();
            if is_new || has_commands {
                self.runners.ensure_runner(&session_id);
            }
            if is_new {
                // The previous server may have died between its last append and the notification.
                notifier.notify(ChangeNotification::Log(session_id.clone()));
                notifier.notify(ChangeNotification::Session(session_id));
            }
        }
        Ok(())
    }

    /// Returns only between heartbeats: a cancelled one could still commit after the server has deregistered.
    pub async fn send_heartbeats(self: Arc<Self>, succeeded: watch::Sender<()>) {
        let shutdown = &self.dependencies.tasks.shutdown;
        for heartbeat_count in 1.. {
            if shutdown.run_until_cancelled(tokio::time::sleep(HEARTBEAT_INTERVAL)).await.is_none() {
                return;
            }
            if heartbeat_count % HEARTBEATS_PER_POLL == 0 {
                self.publishers.invalidate_all();
            }
            match self.acquire_expired_leases().await {
                Ok(()) => succeeded.send_replace(()),
                Err(error) => {
                    tracing::warn!(error = error.format_chain(), "failed to record a heartbeat");
                    counter!("switchback_missed_heartbeats_total").increment(1);
                }
            }
        }
    }
}
