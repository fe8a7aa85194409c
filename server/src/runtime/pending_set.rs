//! A work queue that holds each value once, so that its size is bounded by the number of distinct values.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use tokio::sync::Notify;

/// For any number of producers and one consumer.
pub struct PendingSet<T> {
    values: Mutex<BTreeSet<T>>,
    inserted: Notify,
}

impl<T> Default for PendingSet<T> {
    fn default() -> Self {
        Self { values: Mutex::default(), inserted: Notify::new() }
    }
}

impl<T: Ord> PendingSet<T> {
    pub fn insert(&self, value: T) {
        self.values.lock().insert(value);
        self.inserted.notify_one();
    }

    /// Waits until the set has values, and removes them all. Cancel safe.
    pub async fn take_all(&self) -> Vec<T> {
        loop {
            let values = std::mem::take(&mut *self.values.lock());
            if !values.is_empty() {
                return values.into_iter().collect();
            }
            self.inserted.notified().await;
        }
    }
}
