//! What tools work on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use checkpoint::{JournalConfig, Recorder, Tracker};
use files::Root;
use ids::{CheckoutId, SessionId, WorkspaceId};
use sandbox::Shell;

use super::recording::SessionRecorder;

/// An open checkout: its files and their checkpoint tracker, shared by the sessions that work in it.
pub struct Checkout {
    pub id: CheckoutId,
    pub workspace_id: WorkspaceId,
    pub root: Root,
    pub tracker: Arc<Tracker>,
    has_baseline: AtomicBool,
}

/// One session's shell and recorder in a checkout. Its versions share the shell's jobs and temporary directory.
pub struct ExecutionEnvironment {
    pub checkout: Arc<Checkout>,
    pub job_owner_id: SessionId,
    pub shell: Shell,
    pub recorder: Arc<SessionRecorder>,
}

impl Checkout {
    pub fn new(id: CheckoutId, workspace_id: WorkspaceId, root: Root, tracker: Arc<Tracker>) -> Self {
        Self { id, workspace_id, root, tracker, has_baseline: AtomicBool::new(false) }
    }

    /// Runs blocking file operations off the async threads.
    pub async fn with_files<T: Send + 'static>(
        &self,
        operation: impl FnOnce(&Root) -> T + Send + 'static,
    ) -> Result<T, tokio::task::JoinError> {
        let root = self.root.clone();
        tokio::task::spawn_blocking(move || operation(&root)).await
    }

    /// Starts the first scan in the background, so that the first command need not wait for it. On Linux,
    /// commands are observed instead of scanned.
    pub fn start_baseline_scan(&self) {
        if !cfg!(target_os = "linux") && !self.has_baseline.swap(true, Ordering::Relaxed) {
            let tracker = self.tracker.clone();
            tokio::task::spawn_blocking(move || tracker.warm());
        }
    }
}

impl ExecutionEnvironment {
    pub fn new(checkout: Arc<Checkout>, job_owner_id: SessionId, shell: Shell, journal_config: JournalConfig) -> Self {
        let recorder = Arc::new(SessionRecorder::new(Recorder::new(checkout.tracker.clone(), journal_config)));
        let observed_by = recorder.clone();
        let shell = shell.with_observer(move || observed_by.create_observer());
        Self { checkout, job_owner_id, shell, recorder }
    }
}
