//! Caches that are keyed by content and capped in bytes.

use quick_cache::Weighter;

pub type Cache<V> = quick_cache::sync::Cache<blake3::Hash, V, ByBytes<V>>;

/// What an entry costs beside its value.
const ENTRY_BYTES: usize = 96;

#[derive(Clone)]
pub struct ByBytes<V>(fn(&V) -> usize);

impl<V> Weighter<blake3::Hash, V> for ByBytes<V> {
    fn weight(&self, _: &blake3::Hash, value: &V) -> u64 {
        (ENTRY_BYTES + self.0(value)) as u64
    }
}

/// One shard, so that a single entry may take a large part of the cap.
pub fn capped<V: Clone>(bytes: u64, size: fn(&V) -> usize) -> Cache<V> {
    let options = quick_cache::OptionsBuilder::new()
        .shards(1)
        .estimated_items_capacity(4096)
        .weight_capacity(bytes)
        .build()
        .expect("both capacities are set");
    Cache::with_options(options, ByBytes(size), Default::default(), Default::default())
}
