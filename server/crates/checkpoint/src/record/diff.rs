//! The difference between two scans, and the record that it becomes.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use events::{CheckpointOmission, FileChange, FileState, OmissionReason};

use super::Record;
use super::scan::Snapshot;
use super::tree::{Directory, Node, Version};

/// Beyond this count, the remaining omissions of each reason are merged into one without a path.
const MAX_NAMED_GAPS: usize = 50;

#[derive(Clone)]
pub struct Change {
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
    pub is_unattributed: bool,
}

#[derive(Default)]
pub struct Diff {
    pub changes: Vec<Change>,
    pub omissions: Vec<CheckpointOmission>,
    /// The inode and mtime, which survive a rename, of uncovered entries that left their path.
    moved_uncovered: HashSet<(u64, i128)>,
}

fn get_rename_identity(node: &Node) -> (u64, i128) {
    (node.fingerprint().inode, node.fingerprint().modified)
}

impl Diff {
    pub fn between_snapshots(before: &Snapshot, after: &Snapshot) -> Self {
        let mut diff = Self::between(before.root.as_ref(), after.root.as_ref());
        if before.over_limit || after.over_limit {
            diff.add_omission(OmissionReason::OverLimit, None);
        }
        // If the root is uncovered, the whole record is an omission.
        if let Some(reason) = after.root.as_ref().and_then(Node::omission_reason) {
            diff.add_omission(reason, None);
        }
        diff
    }

    fn between(before: Option<&Node>, after: Option<&Node>) -> Self {
        let mut diff = Self::default();
        diff.compare("", before, after);
        if !diff.moved_uncovered.is_empty() {
            // A second pass, because a rename's destination may sort before its source.
            diff = Self { moved_uncovered: diff.moved_uncovered, ..Self::default() };
            diff.compare("", before, after);
        }
        diff
    }

    pub fn add_omission(&mut self, reason: OmissionReason, path: Option<&str>) {
        let path = path.filter(|path| !path.is_empty() && self.omissions.len() < MAX_NAMED_GAPS);
        let omission = CheckpointOmission { reason, path: path.map(str::to_owned) };
        if !self.omissions.contains(&omission) {
            self.omissions.push(omission);
        }
    }

    fn compare(&mut self, path: &str, before: Option<&Node>, after: Option<&Node>) {
        if let Some(reason) = after.and_then(Node::omission_reason).or(before.and_then(Node::omission_reason)) {
            let became_uncovered = before.is_some_and(|node| node.omission_reason().is_none());
            // A directory's fingerprint does not cover its descendants, so an unreadable one is always an omission.
            if before.map(Node::fingerprint) != after.map(Node::fingerprint)
                || (became_uncovered && reason == OmissionReason::Unreadable)
            {
                self.add_omission(reason, Some(path));
            }
            if !became_uncovered && before.map(get_rename_identity) != after.map(get_rename_identity) {
                self.moved_uncovered.extend(before.map(get_rename_identity));
            }
            return;
        }
        // Undoing `mv node_modules modules` as a creation would remove the directory instead of moving it back.
        if before.is_none() && after.is_some_and(|node| self.moved_uncovered.contains(&get_rename_identity(node))) {
            return self.add_omission(OmissionReason::Excluded, Some(path));
        }
        let version = |node: Option<&Node>| Some(node?.as_file()?.version.clone());
        self.push(path.to_owned(), version(before), version(after), true);
        self.compare_directories(path, before.and_then(Node::as_directory), after.and_then(Node::as_directory));
    }

    fn compare_directories(&mut self, path: &str, before: Option<&Arc<Directory>>, after: Option<&Arc<Directory>>) {
        if before.map(Arc::as_ptr) == after.map(Arc::as_ptr) {
            return;
        }
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        if !path.is_empty() && before.is_some() != after.is_some() {
            let version = |directory: &Arc<Directory>| Version {
                state: FileState::directory(directory.fingerprint.mode & 0o7777),
                location: None,
            };
            self.push(prefix.clone(), before.map(version), after.map(version), true);
        }
        let mut pairs = BTreeMap::<_, [Option<&Node>; 2]>::new();
        for (side, directory) in [before, after].into_iter().enumerate() {
            for (name, node) in directory.iter().flat_map(|directory| directory.entries()) {
                pairs.entry(name).or_default()[side] = Some(node);
            }
        }
        for (name, [before, after]) in pairs {
            self.compare(&format!("{prefix}{}", name.to_string_lossy()), before, after);
        }
    }

    pub fn push(&mut self, path: String, before: Option<Version>, after: Option<Version>, is_unattributed: bool) {
        if before != after {
            self.changes.push(Change { path, before, after, is_unattributed });
        }
    }

    /// Either side may be a directory, which is recorded under its own path.
    pub fn push_entry(&mut self, path: &str, before: Option<Version>, after: Option<Version>, is_unattributed: bool) {
        let split = |version: Option<Version>| match version {
            Some(version) if version.state.hash.is_empty() => (None, Some(version)),
            file => (file, None),
        };
        let ((file_before, directory_before), (file_after, directory_after)) = (split(before), split(after));
        self.push(path.into(), file_before, file_after, is_unattributed);
        if directory_before.is_some() != directory_after.is_some() {
            self.push(format!("{path}/"), directory_before, directory_after, is_unattributed);
        }
    }

    /// Gathers up to `max_bytes` of old contents, and as many of new ones.
    pub fn build_record(&self, max_bytes: u64) -> Record {
        let mut report = Self { omissions: self.omissions.clone(), ..Self::default() };
        let mut collector = ContentCollector { contents: BTreeMap::new(), bytes_left: max_bytes };
        let mut changes = Vec::from_iter(&self.changes);
        changes.retain(|change| {
            collector.add(&change.before).map_err(|reason| report.add_omission(reason, Some(&change.path))).is_ok()
        });
        collector.bytes_left = max_bytes;
        // A change without its new content still restores the old one. A creation would delete the only copy.
        changes.retain(|change| {
            collector.add(&change.after).map_err(|reason| report.add_omission(reason, Some(&change.path))).is_ok()
                || change.before.is_some()
        });
        let state = |version: &Option<Version>| version.as_ref().map(|version| version.state.clone());
        let changes = changes.into_iter().map(|change| FileChange {
            path: change.path.clone(),
            before: state(&change.before),
            after: state(&change.after),
            is_unattributed: change.is_unattributed,
        });
        let contents = collector.contents.into_iter().collect();
        Record { changes: changes.collect(), omissions: report.omissions, contents }
    }
}

struct ContentCollector {
    contents: BTreeMap<String, Vec<u8>>,
    bytes_left: u64,
}

impl ContentCollector {
    fn add(&mut self, version: &Option<Version>) -> Result<(), OmissionReason> {
        let Some(Version { state, location }) = version else { return Ok(()) };
        if !state.hash.is_empty() && !self.contents.contains_key(&state.hash) {
            let location = location.as_ref().ok_or(OmissionReason::OverLimit)?;
            self.bytes_left = self.bytes_left.checked_sub(location.len()).ok_or(OmissionReason::OverLimit)?;
            self.contents.insert(state.hash.clone(), location.read().map_err(|_| OmissionReason::Failed)?);
        }
        Ok(())
    }
}
