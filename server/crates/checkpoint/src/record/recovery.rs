//! Turns the journal of a recorder that crashed into changes.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use events::{FileState, OmissionReason};

use super::entry::{read_version, stat_entry};
use super::journal::{Journal, Line, SnapshotFile};
use super::ledger::{Ledger, Pending, Status};
use super::pack::ContentLocation;
use super::tree::{Fingerprint, Version};
use crate::{content, disk};

/// How long after the journal's last heartbeat a command can still have been writing.
const HEARTBEAT_TOLERANCE: Duration = Duration::from_secs(2);

impl Ledger {
    pub fn recover_journals(&mut self) {
        for mut journal in Journal::open_abandoned(&self.journal_config) {
            // An unreadable journal stays on disk, for the next attempt.
            match self.replay_journal(&mut journal) {
                Ok(()) => self.recovered_journals.push(journal),
                Err(_) => self.closed.add_omission(OmissionReason::Failed, None),
            }
        }
    }

    fn replay_journal(&mut self, journal: &mut Journal) -> io::Result<()> {
        let stopped_at =
            (journal.get_heartbeat()? + HEARTBEAT_TOLERANCE).duration_since(UNIX_EPOCH).unwrap_or_default();
        let mut lines = journal.read_lines()?;
        let snapshot = lines.extract_if(.., |line| matches!(line, Line::Snapshot { .. })).last();
        let load = |state: Option<FileState>| {
            state.map(|state| Version { location: journal.contents.get(&state.hash).cloned(), state })
        };
        let (mut open, mut observed_paths) = (BTreeMap::<String, Pending>::new(), HashSet::new());
        for line in lines {
            let is_opened = matches!(line, Line::Opened { .. });
            let (Line::Opened { path, state, is_unattributed } | Line::Closed { path, state, is_unattributed }) = line
            else {
                continue;
            };
            let version = load(state);
            if let Some(mut earlier) = open.remove(&path) {
                earlier.is_unattributed |= is_unattributed;
                self.close_pending(&path, earlier, Ok(version.clone()));
            }
            if is_opened {
                open.insert(path.clone(), Pending { before: version, status: Status::Settled(None), is_unattributed });
            }
            observed_paths.insert(path);
        }
        for (path, mut pending) in open {
            if pending.before.is_some() || !self.targets.is_exempt(&path) {
                let file = stat_entry(&self.tracker.config.root, &path).filter(|it| !disk::get_file_type(it).is_dir());
                pending.is_unattributed |=
                    file.is_some_and(|file| Fingerprint::of(&file).changed > stopped_at.as_nanos() as i128);
                self.close_pending(&path, pending, read_version(&self.tracker.config, &path));
            }
        }
        if let Some(Line::Snapshot { files, uncovered_paths }) = snapshot {
            self.compare_snapshot(journal, files, &uncovered_paths, &observed_paths);
        }
        Ok(())
    }

    fn compare_snapshot(
        &mut self,
        journal: &Journal,
        files: Vec<SnapshotFile>,
        uncovered_paths: &[String],
        observed_paths: &HashSet<String>,
    ) {
        let pack = File::open(journal.get_pack_path()).ok().map(Arc::new);
        let (current, now_uncovered) = self.tracker.take_snapshot().flatten();
        let uncovered: HashSet<&str> = uncovered_paths.iter().chain(&now_uncovered).map(String::as_str).collect();
        let mut pairs = BTreeMap::from_iter(current.into_iter().map(|(path, after)| (path, (None, Some(after)))));
        for (path, state, range) in files {
            let location = match pack.clone().zip(range) {
                Some((file, (offset, len))) => Some(Arc::new(ContentLocation::Packed { file, offset, len })),
                None => journal.contents.get(&state.hash).cloned(),
            };
            pairs.entry(path).or_default().0 = Some(Version { state, location });
        }
        for (path, (mut before, after)) in pairs {
            let entry_path = path.trim_end_matches('/');
            let is_uncovered = disk::parents(entry_path).chain(["", entry_path]).any(|path| uncovered.contains(path));
            let is_same_directory = path.ends_with('/') && before.is_some() == after.is_some();
            if before == after || is_same_directory || is_uncovered || observed_paths.contains(entry_path) {
                continue;
            }
            // The pack is not synced, so a power failure can have damaged it.
            if let Some(Version { state, location }) = &mut before {
                location.take_if(|location| !location.read().is_ok_and(|bytes| content::has_hash(&bytes, &state.hash)));
            }
            self.closed.push(path, before, after, true);
        }
    }
}
