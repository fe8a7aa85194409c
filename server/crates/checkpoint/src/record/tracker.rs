//! What the recorders of one checkout share.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use events::OmissionReason;
use files::real_path;
use parking_lot::Mutex;

use super::pack::Pack;
use super::scan::{ScanConfig, Snapshot, scan};
use super::tree::{Fingerprint, Node};
use super::{Limits, Recorder};
use crate::content::MAX_FILE_BYTES;
use crate::rules::RuleCache;

pub struct Tracker {
    pub(super) config: ScanConfig,
    cache_dir: PathBuf,
    baseline: Mutex<Baseline>,
    recorders: Mutex<Vec<Weak<Recorder>>>,
}

/// The latest scan, which the next one updates.
#[derive(Default)]
struct Baseline {
    pack: Option<Pack>,
    rule_cache: RuleCache,
    root: Option<Node>,
    covered_bytes: u64,
}

impl Tracker {
    /// Reads no file yet. `hidden` directories are never covered, except that the root may lie inside one.
    pub fn open(root: &Path, cache_dir: &Path, hidden: Vec<PathBuf>, limits: Limits) -> io::Result<Self> {
        let root = root.canonicalize()?;
        let hidden = hidden.iter().map(PathBuf::as_path).chain([cache_dir]);
        let mut hidden = hidden.map(real_path).collect::<io::Result<Vec<_>>>()?;
        hidden.retain(|path| path.starts_with(&root));
        let limits = Limits { file_bytes: limits.file_bytes.min(MAX_FILE_BYTES), ..limits };
        let config = ScanConfig { root, hidden, limits, tracked_files: Arc::default() };
        Pack::remove_abandoned(cache_dir);
        Ok(Self { config, cache_dir: cache_dir.to_owned(), baseline: Mutex::default(), recorders: Mutex::default() })
    }

    /// Updates the pack, so that the next scan has little to read.
    pub fn warm(&self) {
        self.take_snapshot();
    }

    pub(crate) fn take_snapshot(&self) -> Snapshot {
        let baseline = &mut *self.baseline.lock();
        let max_pack_bytes = baseline.covered_bytes * 2 + self.config.limits.spare_cache_bytes;
        let mut pack = match baseline.pack.take().filter(|pack| pack.len() <= max_pack_bytes && pack.path.exists()) {
            Some(pack) => pack,
            None => {
                // Running calls keep the old pack through their snapshots.
                *baseline = Baseline::default();
                match Pack::create(&self.cache_dir) {
                    Ok(pack) => pack,
                    Err(error) => {
                        let root = Some(Node::uncovered(OmissionReason::Failed, Fingerprint::default()));
                        return Snapshot { root, pack_path: Err(error.kind()), covered_bytes: 0, over_limit: false };
                    }
                }
            }
        };
        let snapshot = scan(&self.config, &mut pack, &mut baseline.rule_cache, baseline.root.as_ref());
        (baseline.pack, baseline.root, baseline.covered_bytes) =
            (Some(pack), snapshot.root.clone(), snapshot.covered_bytes);
        snapshot
    }

    pub(super) fn register_recorder(&self, recorder: &Arc<Recorder>) {
        let mut recorders = self.recorders.lock();
        recorders.retain(|recorder| recorder.strong_count() > 0);
        recorders.push(Arc::downgrade(recorder));
    }

    pub(super) fn list_recorders(&self) -> Vec<Arc<Recorder>> {
        self.recorders.lock().iter().filter_map(Weak::upgrade).collect()
    }

    #[cfg(test)]
    pub(crate) fn cache_bytes(&self) -> u64 {
        self.baseline.lock().pack.as_ref().map_or(0, Pack::len)
    }
}
