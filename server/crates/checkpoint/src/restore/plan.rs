//! The plan of a restore, and its conflicts.

use std::path::Path;

use events::{CheckpointOmission, FileChange, FileState, OmissionReason};
use protocol::restore::Conflict;

use super::layout::Layout;
use super::merge::{ContentLookup, Merge, Overlaps, Version, merge_file};
use super::root::{DiskState, Root};
use crate::change::{Chain, build_chains};
use crate::error::Error;
use crate::rules::Exclusions;

const MAX_NAMED_SPARED: usize = 50;

/// For each path, the state that it should have now and the state that it is to get.
#[derive(Clone, Debug)]
pub struct Plan {
    files: Vec<Chain>,
    pub(super) directories: Vec<FileChange>,
}

/// A file that is not at its target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inspected {
    pub path: String,
    /// `None` if there is no file, or with [`Conflict::Unsavable`]. [`current_content`] reads its bytes.
    pub current: Option<FileState>,
    /// The result of a clean merge, or else the recorded state, which replaces the whole file if it is overwritten.
    pub target: Option<FileState>,
    /// The content of `target`, if a merge produced it. Otherwise the store has it.
    pub merged_content: Option<Vec<u8>>,
    /// Whether `target` includes edits of another writer.
    pub is_merged: bool,
    pub is_unattributed: bool,
    pub conflict: Option<Conflict>,
    /// For a conflict that can also be resolved per hunk.
    pub overlaps: Option<Overlaps>,
}

impl Plan {
    /// Takes back `undo`, then makes `redo`. Both are changes as recorded, oldest first.
    pub fn new(undo: &[FileChange], redo: &[FileChange]) -> Self {
        let steps = undo.iter().rev().map(FileChange::reversed).chain(redo.iter().cloned());
        let (directories, files): (Vec<_>, _) = build_chains(steps)
            .filter(|Chain { whole, steps }| {
                whole.before != whole.after || (steps.len() > 1 && whole.after.is_some() && whole.directory().is_none())
            })
            .partition(|chain| chain.whole.directory().is_some());
        Self { files, directories: directories.into_iter().map(|chain| chain.whole).collect() }
    }

    /// Drops the deletion of files that have since become excluded, such as by an ignore file.
    pub fn spare_excluded(&mut self, root: &Path) -> Vec<CheckpointOmission> {
        let mut exclusions = Exclusions::new(root);
        let spared: Vec<_> = (self.files)
            .extract_if(.., |Chain { whole, .. }| {
                whole.after.is_none()
                    && root.join(&whole.path).symlink_metadata().is_ok_and(|found| !found.is_dir())
                    && exclusions.excludes(&whole.path)
            })
            .collect();
        let rest = (spared.len() > MAX_NAMED_SPARED).then_some(None);
        let paths = spared.into_iter().take(MAX_NAMED_SPARED).map(|chain| Some(chain.whole.path)).chain(rest);
        paths.map(|path| CheckpointOmission { reason: OmissionReason::Excluded, path }).collect()
    }

    /// The files that would change, sorted by path. Changes nothing.
    pub fn inspect(&self, root: &Path, contents: ContentLookup) -> Result<Vec<Inspected>, Error> {
        self.inspect_in(&Root::open(root)?, contents)
    }

    pub(super) fn inspect_in(&self, root: &Root, contents: ContentLookup) -> Result<Vec<Inspected>, Error> {
        let mut files = Vec::new();
        for chain in &self.files {
            files.extend(inspect_file(root, chain, contents)?);
        }
        let possible = files.iter().filter(|file| file.conflict.is_none_or(Conflict::can_overwrite));
        let blocked = Layout::after(root, possible).find_blocked()?;
        // These can be written only if another file is overwritten, so they need their own resolution.
        let dependent = Layout::after(root, files.iter().filter(|file| file.conflict.is_none())).find_blocked()?;
        for file in &mut files {
            if blocked.contains(&file.path) {
                (file.conflict, file.overlaps) = (Some(Conflict::Blocked), None);
            } else if dependent.contains(&file.path) {
                file.conflict = Some(Conflict::Since);
            }
        }
        Ok(files)
    }
}

/// Returns `None` if the file needs no change.
fn inspect_file(root: &Root, chain: &Chain, contents: ContentLookup) -> Result<Option<Inspected>, Error> {
    let Chain { whole, steps } = chain;
    // Such steps matter only if they displaced an edit made between them, which a clean merge brings back.
    let has_no_net_change = whole.before == whole.after;
    let found = root.read_state(&whole.path)?;
    if !has_no_net_change && found.is(whole.after.as_ref()) {
        return Ok(None);
    }
    let mut file = Inspected {
        path: whole.path.clone(),
        current: None,
        target: whole.after.clone(),
        merged_content: None,
        is_merged: false,
        is_unattributed: whole.is_unattributed,
        conflict: Some(if found.is(whole.before.as_ref()) { Conflict::InBetween } else { Conflict::Since }),
        overlaps: None,
    };
    let merge = match found {
        DiskState::Unsavable => {
            file.conflict = Some(Conflict::Unsavable);
            Merge::Unmergeable
        }
        DiskState::NoFile => merge_file(steps, None, contents)?,
        DiskState::File(state, bytes) => {
            file.current = Some(state.clone());
            merge_file(steps, Some(Version { state, bytes: Some(bytes) }), contents)?
        }
    };
    match merge {
        Merge::Clean(version) => {
            (file.target, file.merged_content) = version.map_or((None, None), |it| (Some(it.state), it.bytes));
            file.is_merged = file.target != whole.after;
            file.conflict = whole.is_unattributed.then_some(Conflict::Unattributed);
        }
        _ if has_no_net_change => return Ok(None),
        Merge::Overlapping(overlaps) => file.overlaps = Some(overlaps),
        Merge::Unmergeable => {}
    }
    Ok((file.conflict == Some(Conflict::Unsavable) || file.target != file.current).then_some(file))
}

/// The plain bytes of a file or a link's target as they are now, for a diff. `None` if absent or unsavable.
pub fn current_content(root: &Path, path: &str) -> Result<Option<Vec<u8>>, Error> {
    Ok(if let DiskState::File(_, bytes) = Root::open(root)?.read_state(path)? { Some(bytes) } else { None })
}
