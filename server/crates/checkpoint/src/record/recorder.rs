//! Records the changes of one session's calls and jobs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use events::OmissionReason;
use files::{WriteIntent, WriteKind, WriteObserver};
use parking_lot::Mutex;

use super::journal::JournalConfig;
use super::ledger::{Ledger, WriterState};
use super::targets::format_refusal;
use super::{Boundary, Record, Tracker};
use crate::disk;

static NEXT_WRITER_ID: AtomicU64 = AtomicU64::new(0);

pub struct Recorder {
    tracker: Arc<Tracker>,
    /// Never locked together with another recorder's.
    ledger: Mutex<Ledger>,
}

/// A command or a tool call that can write. Drop it when it has ended.
pub struct Writer {
    recorder: Arc<Recorder>,
    id: u64,
}

/// Identifies the changes of one [`Recorder::collect_changes`].
pub struct Receipt {
    change_count: usize,
    omission_count: usize,
    /// Whether a journal covered the time since the last [`Recorder::begin_call`]. Another server may have it instead.
    pub has_journal: bool,
}

impl Recorder {
    /// Does no I/O.
    pub fn new(tracker: Arc<Tracker>, journal_config: JournalConfig) -> Arc<Self> {
        let ledger = Mutex::new(Ledger::new(tracker.clone(), journal_config));
        let recorder = Arc::new(Self { tracker, ledger });
        recorder.tracker.register_recorder(&recorder);
        recorder
    }

    /// Creates the journal, whose existence tells recovery that the call's record is complete.
    pub fn begin_call(&self) {
        let mut ledger = self.ledger.lock();
        ledger.recover_journals();
        // If this fails, so does each write that needs the journal.
        ledger.open_journal().ok();
    }

    /// Does not block. The writer is registered by its first use.
    pub fn create_writer(self: &Arc<Self>) -> Writer {
        Writer { recorder: self.clone(), id: NEXT_WRITER_ID.fetch_add(1, Ordering::Relaxed) }
    }

    /// Returns the same changes again until they are acknowledged. Acknowledge them before the next collection.
    pub fn collect_changes(&self, boundary: Boundary) -> (Record, Receipt) {
        let mut ledger = self.ledger.lock();
        ledger.recover_journals();
        let has_journal = ledger.journal.is_some() || !ledger.recovered_journals.is_empty();
        let record = ledger.collect_changes(boundary);
        let (change_count, omission_count) = (ledger.closed.changes.len(), ledger.closed.omissions.len());
        (record, Receipt { change_count, omission_count, has_journal })
    }

    /// Call this once the collected changes are durable elsewhere.
    pub fn acknowledge_changes(&self, receipt: Receipt) {
        self.ledger.lock().drop_stored(receipt.change_count, receipt.omission_count);
    }
}

impl Writer {
    /// Saves the file at the relative `path`, which is about to be replaced or created along with its directories.
    pub fn prepare_file_write(&mut self, path: &str) -> Result<(), String> {
        let root = self.recorder.tracker.config.root.clone();
        {
            let targets = &mut self.recorder.ledger.lock().targets;
            if targets.is_exempt(path) {
                targets.mark_uncovered(path, OmissionReason::Excluded);
                return Ok(());
            }
        }
        let parents = disk::parents(path).map(|parent| (WriteKind::Create, parent));
        let mut writes = parents.chain([(WriteKind::Replace, path)]);
        writes.try_for_each(|(kind, path)| self.prepare_write(WriteIntent::Write(kind, root.join(path))))
    }

    fn register_in<'a>(&self, ledger: &'a mut Ledger) -> &'a mut WriterState {
        ledger.writers.entry(self.id).or_default()
    }
}

impl WriteObserver for Writer {
    fn attach_process(&mut self, process_id: u32) {
        self.register_in(&mut self.recorder.ledger.lock()).process_id = Some(process_id);
    }

    fn prepare_write(&mut self, intent: WriteIntent) -> Result<(), String> {
        let mut ledger = self.recorder.ledger.lock();
        self.register_in(&mut ledger).is_unobserved |= intent == WriteIntent::Unobserved;
        let targets = match intent {
            WriteIntent::Write(kind, path) => ledger.targets.expand_write(kind, &path)?,
            WriteIntent::Move(from, to) => ledger.targets.expand_move(&from, &to)?,
            WriteIntent::Unobserved => {
                let describe = |error| format_refusal("any file", &format!("saving the workspace failed: {error}"));
                return ledger.start_scan().map_err(describe);
            }
        };
        let mut others = self.recorder.tracker.list_recorders();
        others.retain(|other| !Arc::ptr_eq(other, &self.recorder));
        if !others.is_empty() && !targets.is_empty() {
            let mut recorded = targets.clone();
            recorded.retain(|(kind, path)| ledger.is_recorded(*kind, path));
            parking_lot::MutexGuard::unlocked(&mut ledger, || {
                others.iter().for_each(|other| other.ledger.lock().release_targets(&recorded));
            });
        }
        ledger.save_targets(&targets, self.id)
    }

    fn poll_writes(&mut self) {
        let mut ledger = self.recorder.ledger.lock();
        ledger.settle_writes();
        if let Some(journal) = &mut ledger.journal {
            journal.update_heartbeat();
            journal.sync_contents().ok();
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let mut ledger = self.recorder.ledger.lock();
        ledger.writers.remove(&self.id);
        ledger.settle_writes();
    }
}
