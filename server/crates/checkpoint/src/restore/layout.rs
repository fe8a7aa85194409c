//! Finds the restored files that other entries block, and the directories to create or remove.

use std::collections::{BTreeMap, BTreeSet};

use events::{FileChange, FileState};

use super::plan::Inspected;
use super::root::{Root, is_restorable_name};
use crate::disk;
use crate::error::{Error, PathContext};

/// For a directory that no record describes.
const DEFAULT_DIRECTORY_MODE: u32 = 0o755;

/// Directories and their modes.
type Directories = BTreeMap<String, u32>;

/// The workspace as it would be with some files at their targets.
pub struct Layout<'a> {
    root: &'a Root,
    written: BTreeSet<&'a str>,
    deleted: BTreeSet<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn after(root: &'a Root, files: impl Iterator<Item = &'a Inspected>) -> Self {
        let mut layout = Self { root, written: BTreeSet::new(), deleted: BTreeSet::new() };
        for file in files {
            if file.target.is_some() { &mut layout.written } else { &mut layout.deleted }.insert(&file.path);
        }
        layout
    }

    /// The files that could not be written without removing something else.
    pub fn find_blocked(&self) -> Result<BTreeSet<String>, Error> {
        let mut blocked = BTreeSet::new();
        for &path in &self.written {
            if !self.can_be_directories(disk::parents(path))?
                || !self.collect_removable(path, &|_| true, &mut Directories::new())?
            {
                blocked.insert(path.to_owned());
            }
        }
        Ok(blocked)
    }

    /// The directories to create and remove, given the directory changes in `plan`.
    pub fn directory_changes(&self, plan: &[FileChange]) -> Result<Vec<FileChange>, Error> {
        let planned: BTreeMap<_, _> =
            plan.iter().filter_map(|change| Some((change.directory()?, change.after.as_ref()))).collect();
        let mut needed: BTreeSet<_> = self.written.iter().flat_map(|path| disk::parents(path)).collect();
        for (&path, _) in planned.iter().filter(|(_, target)| target.is_some()) {
            let ancestors = || disk::parents(path).chain([path]);
            if self.can_be_directories(ancestors())? {
                needed.extend(ancestors());
            }
        }

        let mut removed = Directories::new();
        for path in &self.written {
            self.collect_removable(path, &|_| true, &mut removed)?;
        }
        let is_planned_removal = |path: &str| planned.get(path) == Some(&None) && !needed.contains(path);
        for path in planned.keys().filter(|path| is_planned_removal(path)) {
            if !removed.contains_key(*path) {
                self.collect_removable(path, &is_planned_removal, &mut removed)?;
            }
        }

        let change = |path: &str, before, after| FileChange::new(format!("{path}/"), before, after);
        let mut changes: Vec<_> =
            removed.iter().map(|(path, mode)| change(path, Some(FileState::directory(*mode)), None)).collect();
        for &path in &needed {
            if self.root.open_directory(path)?.is_none() {
                let mode = planned.get(path).copied().flatten().map_or(DEFAULT_DIRECTORY_MODE, |state| state.mode);
                changes.push(change(path, None, Some(FileState::directory(mode))));
            }
        }
        Ok(changes)
    }

    fn can_be_directories<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Result<bool, Error> {
        for path in paths.filter(|path| !self.deleted.contains(path)) {
            if self.written.contains(path)
                || self.root.stat(path)?.is_some_and(|stat| !disk::get_file_type(&stat).is_dir())
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether `path` ends up without a directory. Adds those that become empty and pass `is_removable` to `removed`.
    fn collect_removable(
        &self,
        path: &str,
        is_removable: &dyn Fn(&str) -> bool,
        removed: &mut Directories,
    ) -> Result<bool, Error> {
        let Some(directory) = self.root.open_directory(path)? else { return Ok(true) };
        if !is_removable(path) {
            return Ok(false);
        }
        for name in disk::list(&directory, usize::MAX).at(path)? {
            let Some(name) = name.to_str().filter(|name| is_restorable_name(name)) else { return Ok(false) };
            let inner = format!("{path}/{name}");
            let is_removed = self.deleted.contains(inner.as_str())
                || (self.root.open_directory(&inner)?.is_some()
                    && self.collect_removable(&inner, is_removable, removed)?);
            if !is_removed {
                return Ok(false);
            }
        }
        removed.insert(path.to_owned(), disk::get_permissions(&rustix::fs::fstat(&directory).at(path)?));
        Ok(true)
    }
}
