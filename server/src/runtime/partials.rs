//! Publishes streamed output at once, and saves it in batches so that a crash loses almost none of it.

use std::sync::Arc;
use std::time::Duration;

use events::Delta;
use ids::SessionId;
use tokio::sync::Notify;

use super::notifications::{ChangeNotification, Notifier};
use super::publisher::{InvalidationKind, PublisherRegistry};
use super::runners::{RunnerHandle, SessionRunners};
use crate::error::Result;
use crate::store::{PartialChunk, Store};

const SAVE_INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct PartialWriter {
    store: Store,
    runners: Arc<SessionRunners>,
    publishers: Arc<PublisherRegistry>,
    notifier: Arc<Notifier>,
    has_unsaved: Notify,
}

impl PartialWriter {
    pub fn new(
        store: Store,
        runners: Arc<SessionRunners>,
        publishers: Arc<PublisherRegistry>,
        notifier: Arc<Notifier>,
    ) -> Self {
        Self { store, runners, publishers, notifier, has_unsaved: Notify::new() }
    }

    pub fn push_delta(&self, session_id: &SessionId, handle: &RunnerHandle, delta: Delta) {
        handle.partial.lock().apply(delta);
        handle.saved_position.lock().get_or_insert_default();
        self.publishers.invalidate(session_id, InvalidationKind::Partial);
        self.has_unsaved.notify_one();
    }

    pub async fn save_periodically(self: Arc<Self>) {
        loop {
            self.has_unsaved.notified().await;
            tokio::time::sleep(SAVE_INTERVAL).await;
            if let Err(error) = self.save_batch().await {
                tracing::warn!(error = error.format_chain(), "failed to save partial output; retrying");
                self.has_unsaved.notify_one();
            }
        }
    }

    async fn save_batch(&self) -> Result<()> {
        let (mut chunks, mut positions) = (Vec::new(), Vec::new());
        for (session_id, handle) in self.runners.list_handles() {
            let Some((mut cursor, last_number)) = *handle.saved_position.lock() else { continue };
            let (after_seq, deltas) = {
                let partial = handle.partial.lock();
                (partial.after_seq, partial.read_since(&mut cursor))
            };
            if !deltas.is_empty() {
                chunks.push(PartialChunk { session_id, after_seq, number: last_number + 1, deltas });
                positions.push((handle, (cursor, last_number + 1)));
            }
        }
        if !chunks.is_empty() {
            self.store.save_partials(&chunks).await?;
        }
        for (chunk, (handle, position)) in chunks.into_iter().zip(positions) {
            *handle.saved_position.lock() = Some(position);
            self.notifier.notify_other_servers(ChangeNotification::Partial(chunk.session_id));
        }
        Ok(())
    }
}
