//! The registry of the session runners on this server.

use std::collections::HashMap;
use std::sync::Arc;

use events::{Cursor, Partial};
use ids::SessionId;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::pending_set::PendingSet;

#[derive(Default)]
pub struct SessionRunners {
    handles: Mutex<HashMap<SessionId, Arc<RunnerHandle>>>,
    /// The sessions in `handles` whose task the scheduler has yet to spawn.
    unstarted: PendingSet<SessionId>,
}

/// The state that a runner shares with other tasks.
#[derive(Default)]
pub(super) struct RunnerHandle {
    /// Changes whenever the inbox or the session's row may have changed.
    pub wake: watch::Sender<()>,
    pub partial: Mutex<Partial>,
    /// How much of `partial` the database has, and the number of its last chunk there. `None` until this runner
    /// streams: before that, `partial` holds only what an earlier runner saved.
    pub saved_position: Mutex<Option<(Cursor, i64)>>,
}

impl SessionRunners {
    /// Starts or wakes the session's runner, which exits at once unless this server holds the lease.
    pub fn ensure_runner(&self, session_id: &SessionId) {
        let mut handles = self.handles.lock();
        match handles.get(session_id) {
            Some(handle) => handle.wake.send_replace(()),
            None => {
                handles.insert(session_id.clone(), Arc::default());
                self.unstarted.insert(session_id.clone());
            }
        }
    }

    pub(super) fn wake_runner(&self, session_id: &SessionId) {
        if let Some(handle) = self.get_handle(session_id) {
            handle.wake.send_replace(());
        }
    }

    pub fn count(&self) -> usize {
        self.handles.lock().len()
    }

    pub(super) fn get_handle(&self, session_id: &SessionId) -> Option<Arc<RunnerHandle>> {
        self.handles.lock().get(session_id).cloned()
    }

    pub(super) fn list_handles(&self) -> Vec<(SessionId, Arc<RunnerHandle>)> {
        self.handles.lock().iter().map(|(id, handle)| (id.clone(), handle.clone())).collect()
    }

    pub(super) async fn take_unstarted(&self) -> Vec<(SessionId, Arc<RunnerHandle>)> {
        let session_ids = self.unstarted.take_all().await;
        session_ids.into_iter().filter_map(|id| self.get_handle(&id).map(|handle| (id, handle))).collect()
    }

    /// Removes the runner and returns true, unless `woken` has changed. The lock orders this against `ensure_runner`.
    pub(super) fn remove_unless_woken(&self, session_id: &SessionId, woken: &watch::Receiver<()>) -> bool {
        let mut handles = self.handles.lock();
        !woken.has_changed().unwrap_or(false) && handles.remove(session_id).is_some()
    }
}
