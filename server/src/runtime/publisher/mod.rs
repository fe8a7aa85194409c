//! One task per watched session, which renders its changes once for all watchers.
//!
//! A publisher is told only that something is stale. It then reads what is new, so it can neither skip nor repeat.

mod task;

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use ids::SessionId;
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use self::task::{Invalidations, PublisherTask, Snapshot};
use super::runners::SessionRunners;
use super::tasks::Tasks;
use crate::error::Result;
use crate::store::Store;

/// Further subscribers wait for a free slot.
const MAX_PENDING_SUBSCRIBERS: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum InvalidationKind {
    Log,
    Queue,
    Partial,
}

pub struct PublisherRegistry {
    store: Store,
    runners: Arc<SessionRunners>,
    tasks: Tasks,
    publishers: Mutex<HashMap<SessionId, Weak<SessionPublisher>>>,
}

/// Its task runs until the last reference is dropped.
pub struct SessionPublisher {
    subscribers: mpsc::Sender<oneshot::Sender<Result<Snapshot>>>,
    invalidations: Arc<Invalidations>,
}

impl SessionPublisher {
    pub async fn subscribe(&self) -> Result<Snapshot> {
        let (sender, snapshot) = oneshot::channel();
        // If the task has panicked, `sender` is dropped and the next line fails.
        let _ = self.subscribers.send(sender).await;
        snapshot.await.map_err(anyhow::Error::from)?
    }
}

impl PublisherRegistry {
    pub(super) fn new(store: Store, runners: Arc<SessionRunners>, tasks: Tasks) -> Self {
        Self { store, runners, tasks, publishers: Mutex::default() }
    }

    pub fn get_or_start(self: &Arc<Self>, session_id: &SessionId) -> Arc<SessionPublisher> {
        let mut publishers = self.publishers.lock();
        if let Some(publisher) = publishers.get(session_id).and_then(Weak::upgrade) {
            return publisher;
        }
        let (subscribers, receiver) = mpsc::channel(MAX_PENDING_SUBSCRIBERS);
        let publisher = Arc::new(SessionPublisher { subscribers, invalidations: Arc::default() });
        publishers.insert(session_id.clone(), Arc::downgrade(&publisher));
        let invalidations = publisher.invalidations.clone();
        let task = PublisherTask::new(self.store.clone(), self.runners.clone(), session_id.clone(), invalidations);
        let registry = self.clone();
        self.tasks.spawn(async move {
            task.run(receiver).await;
            registry.publishers.lock().retain(|_, publisher| publisher.strong_count() > 0);
        });
        publisher
    }

    /// The number of watchers of each watched session.
    pub fn count_watchers(&self) -> Vec<usize> {
        self.publishers.lock().values().map(Weak::strong_count).filter(|&count| count > 0).collect()
    }

    pub(super) fn invalidate(&self, session_id: &SessionId, kind: InvalidationKind) {
        let Some(publisher) = self.publishers.lock().get(session_id).and_then(Weak::upgrade) else { return };
        let invalidations = &publisher.invalidations;
        match kind {
            InvalidationKind::Partial => return invalidations.partial.notify_one(),
            InvalidationKind::Log => invalidations.is_log_stale.store(true, Ordering::SeqCst),
            InvalidationKind::Queue => invalidations.is_queue_stale.store(true, Ordering::SeqCst),
        }
        invalidations.urgent.notify_one();
    }

    pub(super) fn invalidate_all(&self) {
        let session_ids = Vec::from_iter(self.publishers.lock().keys().cloned());
        for session_id in session_ids {
            self.invalidate(&session_id, InvalidationKind::Log);
            self.invalidate(&session_id, InvalidationKind::Queue);
        }
    }
}
