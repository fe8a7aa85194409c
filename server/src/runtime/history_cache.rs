//! The histories of recently run sessions, so that the next turn need not read and fold the whole log.

use ids::SessionId;
use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::unsync::Cache;

use crate::agent::History;

const CAPACITY_BYTES: u64 = 32 << 20;

/// Each history is paired with the `seq` of its last event.
pub(super) struct HistoryCache(Mutex<Cache<SessionId, (i64, History), ByteWeighter>>);

struct ByteWeighter;

impl Weighter<SessionId, (i64, History)> for ByteWeighter {
    fn weight(&self, _: &SessionId, (_, history): &(i64, History)) -> u64 {
        history.estimate_bytes()
    }
}

impl Default for HistoryCache {
    fn default() -> Self {
        Self(Mutex::new(Cache::with_weighter(CAPACITY_BYTES, ByteWeighter)))
    }
}

impl HistoryCache {
    pub fn insert(&self, session_id: SessionId, head_seq: i64, history: History) {
        self.0.lock().insert(session_id, (head_seq, history));
    }

    /// Returns `None` unless the history ends at `head_seq`: another server may have run a turn since.
    pub fn take(&self, session_id: &SessionId, head_seq: i64) -> Option<History> {
        let (_, (seq, history)) = self.0.lock().remove(session_id)?;
        (seq == head_seq).then_some(history)
    }

    pub fn remove(&self, session_id: &SessionId) {
        self.0.lock().remove(session_id);
    }
}
