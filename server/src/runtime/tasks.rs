//! The server's long-lived tasks, and their shutdown.

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);

/// Every task is tracked, since one that outlived the Tokio runtime would panic at its next timer.
#[derive(Clone, Default)]
pub struct Tasks {
    /// Cancelled when the server begins to shut down.
    pub shutdown: CancellationToken,
    tracker: TaskTracker,
}

impl Tasks {
    /// `task` must observe `shutdown` itself.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tracker.spawn(task);
    }

    pub fn spawn_until_shutdown(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tracker.spawn(self.shutdown.clone().run_until_cancelled_owned(task));
    }

    /// Interrupts the running turns, and leaves the waiting ones for the next server.
    pub async fn shut_down(&self) {
        self.shutdown.cancel();
        self.tracker.close();
        if tokio::time::timeout(SHUTDOWN_TIMEOUT, self.tracker.wait()).await.is_err() {
            tracing::warn!(task_count = self.tracker.len(), "tasks were still running at the shutdown timeout");
        }
    }
}
