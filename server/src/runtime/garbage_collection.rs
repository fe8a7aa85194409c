//! Removes deleted and expired data, so that the disk does not fill.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use events::{Blob, BlobReferenceKind};
use tokio::sync::Notify;

use super::environments::EnvironmentRegistry;
use crate::clock;
use crate::error::Result;
use crate::store::Store;

const INTERVAL: Duration = Duration::from_secs(30 * 60);
/// Storing this many bytes starts the next collection early.
const BYTES_PER_COLLECTION: usize = 128 << 20;
/// For an attachment that is only in a draft.
const UPLOAD_RETENTION_DAYS: i64 = 30;
const CHECKPOINT_RETENTION_DAYS: i64 = 90;
/// Compressed, for the whole database. The oldest checkpoints expire first.
const MAX_CHECKPOINT_BYTES: i64 = 4 << 30;

pub(super) struct GarbageCollector {
    store: Store,
    environments: Arc<EnvironmentRegistry>,
    stored_bytes: AtomicUsize,
    is_due: Notify,
}

impl GarbageCollector {
    pub fn new(store: Store, environments: Arc<EnvironmentRegistry>) -> Self {
        Self { store, environments, stored_bytes: AtomicUsize::new(0), is_due: Notify::new() }
    }

    pub fn count_stored_blobs(&self, blobs: &[Blob]) {
        let byte_count = blobs.iter().map(|blob| blob.compressed.len()).sum();
        if self.stored_bytes.fetch_add(byte_count, Ordering::Relaxed) + byte_count > BYTES_PER_COLLECTION {
            self.stored_bytes.store(0, Ordering::Relaxed);
            self.is_due.notify_one();
        }
    }

    pub async fn run_garbage_collection(self: Arc<Self>) {
        loop {
            self.environments.close_idle();
            if let Err(error) = self.store.purge_deleted_sessions().await.and(self.expire_blobs().await) {
                tracing::warn!(error = error.format_chain(), "failed to remove deleted or expired data");
            }
            let _ = tokio::time::timeout(INTERVAL, self.is_due.notified()).await;
        }
    }

    async fn expire_blobs(&self) -> Result<()> {
        let days_ago = |days| clock::now() - days * clock::DAY_MS;
        self.store.expire_blob_references(BlobReferenceKind::Upload, days_ago(UPLOAD_RETENTION_DAYS)).await?;
        let size_cutoff = self.store.get_checkpoint_cutoff(MAX_CHECKPOINT_BYTES).await?.unwrap_or(0);
        let cutoff = size_cutoff.max(days_ago(CHECKPOINT_RETENTION_DAYS));
        self.store.expire_blob_references(BlobReferenceKind::Checkpoint, cutoff).await
    }
}
