//! Recording where writes are not intercepted: the whole tree is saved ahead, and compared afterwards.

use std::collections::HashMap;
use std::io;

use events::FileState;

use super::diff::{Change, Diff};
use super::entry::get_identity;
use super::journal::Line;
use super::ledger::{Ledger, Pending, Status};
use super::pack::ContentLocation;
use super::scan::Snapshot;
use super::tree::Version;
use crate::content::decompress;

pub struct ActiveScan {
    before: Snapshot,
    /// For each path that a command of any session was observed to write since, its state before that write.
    observed: HashMap<String, Option<FileState>>,
    is_journaled: bool,
}

impl ActiveScan {
    fn new(before: Snapshot) -> Self {
        Self { before, observed: HashMap::new(), is_journaled: false }
    }

    pub fn is_observed(&self, path: &str) -> bool {
        self.observed.contains_key(path)
    }

    pub fn add_observed(&mut self, path: &str, version: &Option<Version>) {
        self.observed.entry(path.into()).or_insert_with(|| version.as_ref().map(|version| version.state.clone()));
    }
}

impl Ledger {
    /// Fails if the contents could not be made durable, as on a full disk.
    pub fn start_scan(&mut self) -> io::Result<()> {
        if self.scan.is_none() {
            self.scan = Some(ActiveScan::new(self.tracker.take_snapshot()));
            self.journal_snapshot().inspect_err(|_| self.scan = None)?;
        }
        Ok(())
    }

    pub fn has_stale_snapshot(&self) -> bool {
        let has_pack = self.journal.as_ref().is_some_and(|journal| journal.get_pack_path().exists());
        self.scan.as_ref().map_or(has_pack, |scan| !scan.is_journaled)
    }

    /// The journal gets the list of files and a hard link to the pack, so that no content is copied.
    pub fn journal_snapshot(&mut self) -> io::Result<()> {
        let Some(snapshot) = self.scan.as_ref().map(|scan| scan.before.clone()) else { return Ok(()) };
        let pack_path = snapshot.pack_path.as_ref().map_err(|kind| io::Error::from(*kind))?;
        let (journal, (versions, uncovered_paths)) = (self.open_journal()?, snapshot.flatten());
        let mut files = Vec::with_capacity(versions.len());
        for (path, mut version) in versions {
            let range = match version.location.as_deref() {
                Some(ContentLocation::Packed { offset, len, .. }) => Some((*offset, *len)),
                _ => journal.append_content(&path, &mut version, u64::MAX).map(|()| None)?,
            };
            files.push((path, version.state, range));
        }
        std::fs::remove_file(journal.get_pack_path()).ok();
        std::fs::hard_link(&***pack_path, journal.get_pack_path())?;
        journal.append(&Line::Snapshot { files, uncovered_paths }, &[])?;
        self.scan.iter_mut().for_each(|scan| scan.is_journaled = true);
        Ok(())
    }

    /// Records, as unattributed, the changes that no observed write explains.
    pub fn finish_scan(&mut self) {
        let Some(ActiveScan { before, observed, .. }) = self.scan.take() else { return };
        let after = self.tracker.take_snapshot();
        let Diff { changes, omissions, .. } = Diff::between_snapshots(&before, &after);
        if self.writers.values().any(|writer| writer.is_unobserved) {
            self.scan = Some(ActiveScan::new(after));
        }
        omissions.iter().for_each(|omission| self.closed.add_omission(omission.reason, omission.path.as_deref()));
        let observed_changes = std::mem::take(&mut self.closed.changes);
        for Change { path, before, after, .. } in changes {
            let entry_path = path.trim_end_matches('/');
            let identity = get_identity(&self.tracker.config.root, entry_path);
            if let Some(state) = observed.get(entry_path) {
                let state = state.clone().filter(|state| state.hash.is_empty() == path.ends_with('/'));
                self.closed.push(path, before, state.map(|state| Version { state, location: None }), true);
            } else if self.pending.contains_key(entry_path) {
                // Closing the path records this change.
            } else if before.is_none() || !self.is_volatile(&path) {
                self.closed.push(path, before, after, true);
            } else if !is_append(&before, &after) {
                let mut pending = Pending { before, status: Status::Settled(identity), is_unattributed: true };
                self.journal_opened(&path, &mut pending.before, true).ok();
                self.pending.insert(path, pending);
            }
        }
        self.closed.changes.extend(observed_changes);
    }
}

fn is_append(before: &Option<Version>, after: &Option<Version>) -> bool {
    let read = |version: &Option<Version>| decompress(&version.as_ref()?.location.as_ref()?.read().ok()?).ok();
    read(before)
        .zip(read(after))
        .is_some_and(|(before, after)| after.len() > before.len() && after.starts_with(&before))
}
