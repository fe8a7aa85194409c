//! One session's changes that the database does not have yet.
//!
//! A path is *pending* from the first write to it, when its old content is saved. It *settles* once no command can
//! still be writing it, after which any change to it is another writer's. *Closing* it reads the new content.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use files::WriteKind;

use super::diff::{Change, Diff};
use super::entry::{get_identity, get_omission_reason, read_version, stat_entry};
use super::journal::{Journal, JournalConfig, Line};
use super::processes::list_open_files;
use super::targets::{MIN_VOLATILE_BYTES, Target, Targets, format_refusal};
use super::tree::{Fingerprint, Version};
use super::unobserved::ActiveScan;
use super::{Boundary, Record, Tracker};

/// How long after it was allowed a system call is assumed to have completed.
const SETTLE_DELAY: Duration = Duration::from_millis(500);
/// How often another writer's content of a volatile file is saved between two collections.
const MAX_VOLATILE_CHANGES: usize = 4;

pub struct Ledger {
    pub tracker: Arc<Tracker>,
    pub journal_config: JournalConfig,
    pub journal: Option<Journal>,
    /// The journals of crashed recorders, whose changes are in `closed`.
    pub recovered_journals: Vec<Journal>,
    pub targets: Targets,
    pub pending: BTreeMap<String, Pending>,
    pub closed: Diff,
    pub scan: Option<ActiveScan>,
    /// The running commands, by writer id.
    pub writers: HashMap<u64, WriterState>,
}

#[derive(Default)]
pub struct WriterState {
    pub process_id: Option<u32>,
    pub is_unobserved: bool,
}

pub struct Pending {
    pub before: Option<Version>,
    pub status: Status,
    pub is_unattributed: bool,
}

#[derive(Clone, Copy)]
pub enum Status {
    Writing {
        writer_id: u64,
        allowed_at: Instant,
    },
    /// With the file's identity at that moment.
    Settled(Option<Fingerprint>),
}

impl Ledger {
    pub fn new(tracker: Arc<Tracker>, journal_config: JournalConfig) -> Self {
        Self {
            targets: Targets::new(tracker.clone()),
            tracker,
            journal_config,
            journal: None,
            recovered_journals: Vec::new(),
            pending: BTreeMap::new(),
            closed: Diff::default(),
            scan: None,
            writers: HashMap::new(),
        }
    }

    pub fn open_journal(&mut self) -> io::Result<&mut Journal> {
        let journal = self.journal.take().map_or_else(|| Journal::create(&self.journal_config), Ok)?;
        Ok(self.journal.insert(journal))
    }

    pub fn journal_opened(
        &mut self,
        path: &str,
        version: &mut Option<Version>,
        is_unattributed: bool,
    ) -> io::Result<()> {
        let state = self.journal_content(path, version)?;
        self.open_journal()?.append(&Line::Opened { path: path.into(), state, is_unattributed }, &[])
    }

    fn journal_closed(&mut self, path: &str, version: &mut Option<Version>, is_unattributed: bool) -> io::Result<()> {
        let state = self.journal_content(path, version)?;
        self.open_journal()?.append(&Line::Closed { path: path.into(), state, is_unattributed }, &[])
    }

    fn journal_content(&mut self, path: &str, version: &mut Option<Version>) -> io::Result<Option<events::FileState>> {
        let (Some(version), max_length) = (version, self.tracker.config.limits.record_bytes) else { return Ok(None) };
        self.open_journal()?.append_content(path, version, max_length)?;
        Ok(Some(version.state.clone()))
    }

    /// When this succeeds, the journal has the content of every target that the write destroys.
    pub fn save_targets(&mut self, targets: &[Target], writer_id: u64) -> Result<(), String> {
        for (kind, path) in targets {
            match self.save_target(*kind, path, writer_id) {
                // A pipe, a socket or a device has no content.
                Err(error) if kind.is_destructive() && error.kind() != io::ErrorKind::Unsupported => {
                    return Err(format_refusal(path, &self.describe_error(&error)));
                }
                Err(error) => self.targets.mark_uncovered(path, get_omission_reason(&error)),
                Ok(()) => {}
            }
        }
        if let Some((_, path)) = targets.iter().find(|(kind, _)| kind.is_destructive())
            && let Some(Err(error)) = self.journal.as_mut().map(Journal::sync_contents)
        {
            return Err(format_refusal(path, &self.describe_error(&error)));
        }
        let allowed_at = Instant::now();
        for (_, path) in targets {
            if let Some(pending) = self.pending.get_mut(path) {
                pending.status = Status::Writing { writer_id, allowed_at };
            }
        }
        Ok(())
    }

    fn save_target(&mut self, kind: WriteKind, path: &str, writer_id: u64) -> io::Result<()> {
        if self.has_foreign_write(path) {
            self.close_early(path, true);
        }
        if self.pending.contains_key(path) || !self.is_recorded(kind, path) {
            return Ok(());
        }
        let mut before = read_version(&self.tracker.config, path)?;
        match self.journal_opened(path, &mut before, false) {
            // Creating a file destroys nothing, so it proceeds even when the journal cannot be written.
            Err(error) if before.as_ref().is_some_and(|before| before.location.is_some()) => return Err(error),
            _ => {}
        }
        self.scan.iter_mut().for_each(|scan| scan.add_observed(path, &before));
        let status = Status::Writing { writer_id, allowed_at: Instant::now() };
        self.pending.insert(path.into(), Pending { before, status, is_unattributed: false });
        Ok(())
    }

    pub fn is_recorded(&mut self, kind: WriteKind, path: &str) -> bool {
        match kind {
            WriteKind::SetMetadata => false,
            WriteKind::Create => stat_entry(&self.tracker.config.root, path).is_none(),
            WriteKind::Append => !self.is_volatile(path),
            WriteKind::Overwrite | WriteKind::Replace | WriteKind::SetMode => true,
        }
    }

    fn get_size(&self, path: &str) -> u64 {
        get_identity(&self.tracker.config.root, path).map_or(0, |identity| identity.size)
    }

    pub fn is_volatile(&mut self, path: &str) -> bool {
        self.targets.is_volatile(path, self.get_size(path))
    }

    fn describe_error(&self, error: &io::Error) -> String {
        let limits = &self.tracker.config.limits;
        match (error.kind(), error.raw_os_error()) {
            (io::ErrorKind::FileTooLarge, None) => format!("it is larger than {} MiB", limits.file_bytes >> 20),
            (io::ErrorKind::QuotaExceeded, None) => {
                format!("this call has reached its limit of {} MiB of saved content", limits.record_bytes >> 20)
            }
            _ => format!("saving its content failed: {error}"),
        }
    }

    fn has_foreign_write(&self, path: &str) -> bool {
        let status = self.pending.get(path).map(|pending| pending.status);
        matches!(status, Some(Status::Settled(identity)) if identity != get_identity(&self.tracker.config.root, path))
    }

    /// Called before another session writes `targets`, so that its work is not recorded here.
    pub fn release_targets(&mut self, targets: &[Target]) {
        for (_, path) in targets {
            if let Some(scan) = self.scan.as_mut().filter(|scan| !scan.is_observed(path))
                && let Ok(version) = read_version(&self.tracker.config, path)
            {
                scan.add_observed(path, &version);
            }
            if !self.pending.contains_key(path) {
                continue;
            }
            if self.list_open_files().contains(&self.tracker.config.root.join(path)) {
                self.pending.entry(path.clone()).and_modify(|pending| pending.is_unattributed = true);
            } else {
                self.close_early(path, self.has_foreign_write(path));
            }
        }
    }

    /// Closes a pending path before the collection, because it has more than one writer.
    fn close_early(&mut self, path: &str, is_unattributed: bool) {
        let is_over_limit = self.is_volatile(path)
            && self.closed.changes.iter().filter(|change| change.path == path).count() >= MAX_VOLATILE_CHANGES;
        let Some(mut pending) = self.pending.remove(path) else { return };
        pending.is_unattributed |= is_unattributed || is_over_limit;
        if is_over_limit {
            self.pending.insert(path.into(), pending);
            return;
        }
        let mut after = read_version(&self.tracker.config, path);
        if let Ok(after) = &mut after {
            self.journal_closed(path, after, pending.is_unattributed).ok();
        }
        self.close_pending(path, pending, after);
    }

    pub fn close_pending(&mut self, path: &str, pending: Pending, after: io::Result<Option<Version>>) {
        // A new content that cannot be saved is recorded as absent, so that the old one remains restorable.
        let after = after.unwrap_or_else(|error| {
            self.closed.add_omission(get_omission_reason(&error), Some(path));
            None
        });
        self.closed.push_entry(path, pending.before, after, pending.is_unattributed);
    }

    fn list_open_files(&self) -> HashSet<PathBuf> {
        list_open_files(self.writers.values().filter_map(|writer| writer.process_id))
    }

    pub fn settle_writes(&mut self) {
        let is_complete = |pending: &Pending| match pending.status {
            Status::Writing { writer_id, allowed_at } => {
                !self.writers.contains_key(&writer_id) || allowed_at.elapsed() >= SETTLE_DELAY
            }
            Status::Settled(_) => false,
        };
        if !self.pending.values().any(is_complete) {
            return;
        }
        let (open_files, root) = (self.list_open_files(), &self.tracker.config.root);
        for (path, pending) in &mut self.pending {
            if is_complete(pending) && !open_files.contains(&root.join(path)) {
                pending.status = Status::Settled(get_identity(root, path));
            }
        }
    }

    /// Closes the pending paths. One that a job may still be writing is reopened with its current content.
    pub fn collect_changes(&mut self, boundary: Boundary) -> Record {
        self.targets.reset(&mut self.closed);
        self.finish_scan();
        self.settle_writes();
        let mut bytes_left = self.tracker.config.limits.record_bytes;
        for path in Vec::from_iter(self.pending.keys().cloned()) {
            if boundary == Boundary::Call && self.is_deferred(&path) {
                continue;
            }
            let has_foreign_write = self.has_foreign_write(&path);
            let Some(mut pending) = self.pending.remove(&path) else { continue };
            pending.is_unattributed |= has_foreign_write;
            // A directory can turn out to be generated only after it was created, as a virtual environment does.
            if pending.before.is_none() && self.targets.is_exempt(&path) {
                if self.targets.is_outermost_exempt(&path) {
                    self.closed.add_omission(events::OmissionReason::Excluded, Some(&path));
                }
                continue;
            }
            let mut after = read_version(&self.tracker.config, &path);
            if let (Ok(current), status @ Status::Writing { .. }) = (&mut after, pending.status) {
                self.journal_opened(&path, current, false).ok();
                self.pending.insert(path.clone(), Pending { before: current.clone(), status, is_unattributed: false });
            }
            if let Ok(Some(after)) = &mut after {
                self.limit_memory(after, &mut bytes_left);
            }
            self.close_pending(&path, pending, after);
        }
        self.targets.reset(&mut self.closed);
        self.closed.build_record(self.tracker.config.limits.record_bytes)
    }

    fn is_deferred(&mut self, path: &str) -> bool {
        let Pending { before, status, .. } = &self.pending[path];
        let is_written_by_job = matches!(status, Status::Writing { .. }) && self.get_size(path) > MIN_VOLATILE_BYTES;
        is_written_by_job || (before.is_some() && self.is_volatile(path))
    }

    /// Prefers the journal's copy of a content, and drops a content that exceeds `bytes_left`.
    fn limit_memory(&self, version: &mut Version, bytes_left: &mut u64) {
        if let Some(saved) = self.journal.as_ref().and_then(|journal| journal.contents.get(&version.state.hash)) {
            version.location = Some(saved.clone());
        } else {
            version.location.take_if(|location| location.len() > *bytes_left);
            *bytes_left -= version.location.as_ref().map_or(0, |location| location.len());
        }
    }

    /// Drops the first changes and omissions, and replaces the journals with one that has only the rest.
    pub fn drop_stored(&mut self, change_count: usize, omission_count: usize) {
        self.closed.changes.drain(..change_count);
        self.closed.omissions.drain(..omission_count);
        let is_idle = self.pending.is_empty() && self.closed.changes.is_empty() && self.scan.is_none();
        if change_count == 0 && !is_idle && self.recovered_journals.is_empty() && !self.has_stale_snapshot() {
            return;
        }
        let old_journal = self.journal.take();
        if !is_idle && self.rewrite_journal().is_err() {
            // The old journal has everything that the new one would, so it is still safe to recover from.
            return std::mem::replace(&mut self.journal, old_journal).into_iter().for_each(Journal::remove);
        }
        self.recovered_journals.drain(..).chain(old_journal).for_each(Journal::remove);
    }

    fn rewrite_journal(&mut self) -> io::Result<()> {
        self.journal_snapshot()?;
        for Change { path, mut before, mut after, is_unattributed } in self.closed.changes.clone() {
            self.journal_opened(path.trim_end_matches('/'), &mut before, false)?;
            self.journal_closed(path.trim_end_matches('/'), &mut after, is_unattributed)?;
        }
        let mut pending = std::mem::take(&mut self.pending);
        let written = (pending.iter_mut())
            .try_for_each(|(path, pending)| self.journal_opened(path, &mut pending.before, pending.is_unattributed));
        self.pending = pending;
        written.and_then(|()| self.open_journal()?.sync_contents())
    }
}
