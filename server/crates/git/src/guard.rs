//! Reverts and reports the changes to protected paths and startup files that the sandbox could not prevent.
//!
//! Landlock cannot protect anything inside a writable directory, and no mount covers a file that does not exist yet.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use bstr::ByteSlice;
use files::{RelativePath, Root, RunningLogs, load_file, open_parent, replace_file, set_write_hook};
use parking_lot::Mutex;

use crate::config;
use crate::repositories::{Repositories, is_protected, list_children, resolve_git_dir};

const QUARANTINE_SUFFIX: &str = "blocked";

/// Concurrent commands share a guard, or the later one would record the earlier one's change as the original.
static GUARDS: Mutex<BTreeMap<PathBuf, Weak<Guard>>> = Mutex::new(BTreeMap::new());

pub struct Guard {
    workspace: Root,
    protected_paths: Vec<PathBuf>,
    git_dirs: BTreeSet<PathBuf>,
    /// The sandbox makes these read-only, so a change there is the user's.
    locked: Vec<PathBuf>,
    /// The root's `.git` directory, held open so that it can be found wherever it is moved.
    dot_git: Option<File>,
    originals: Mutex<BTreeMap<PathBuf, Entry>>,
    /// The write logs of the guarded commands.
    pub write_logs: RunningLogs,
}

enum Entry {
    File(Vec<u8>, Metadata),
    Symlink(PathBuf),
    /// A pipe, an oversized file or one without read permission.
    Unreadable,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(a, a_metadata), Self::File(b, b_metadata)) => a == b && a_metadata.mode() == b_metadata.mode(),
            (Self::Symlink(a), Self::Symlink(b)) => a == b,
            (Self::Unreadable, Self::Unreadable) => true,
            _ => false,
        }
    }
}

impl Guard {
    /// Snapshots the protected paths, or returns the active guard of this root.
    /// `missing_paths` are further files that must not be created.
    pub fn watch(workspace: &Root, locked: Vec<PathBuf>, missing_paths: Vec<PathBuf>) -> Arc<Self> {
        set_write_hook(Self::run_approved_write);
        let mut guards = GUARDS.lock();
        guards.retain(|_, guard| guard.strong_count() > 0);
        if let Some(guard) = guards.get(workspace.root()).and_then(Weak::upgrade) {
            return guard;
        }
        let repositories = Repositories::find_all(workspace);
        let protected_paths = [repositories.protected_paths_and_targets(workspace), missing_paths].concat();
        let dot_git = workspace.root().join(".git");
        let guard = Arc::new(Self {
            workspace: workspace.clone(),
            originals: Mutex::new(read_entries(workspace, protected_paths.iter().cloned())),
            dot_git: repositories.git_dirs.get(&dot_git).and_then(|path| File::open(path).ok()),
            git_dirs: repositories.git_dirs,
            protected_paths,
            locked,
            write_logs: RunningLogs::default(),
        });
        guards.insert(workspace.root().into(), Arc::downgrade(&guard));
        guard
    }

    /// The [`files::WriteHook`]: updates the snapshot after a file tool's approved write, so that it is not reverted.
    fn run_approved_write(workspace: &Root, path: &RelativePath, write: &dyn Fn() -> io::Result<()>) -> io::Result<()> {
        let guard = GUARDS.lock().get(workspace.root()).and_then(Weak::upgrade);
        let Some(guard) = guard.filter(|_| is_protected(workspace, path)) else { return write() };
        let mut originals = guard.originals.lock();
        write()?;
        originals.extend(read_entries(workspace, [workspace.root().join(path)]));
        Ok(())
    }

    /// Reverts the disallowed changes, and returns a line of report for each.
    pub fn check(&self) -> String {
        let originals = self.originals.lock();
        let mut report = String::new();
        let mut add_to_report = |path: &Path, outcome: io::Result<()>| {
            let path = self.workspace.relative(path);
            report += &match outcome {
                Ok(()) => format!(
                    "\n[sandbox] The change to {path} was undone, because git or a shell would act on it outside the sandbox. \
                     Any new version is kept beside it as *.{QUARANTINE_SUFFIX}. Ask to leave the sandbox to change it.\n"
                ),
                Err(error) => format!(
                    "\n[sandbox] {path} was changed and could not be put back ({error}). \
                     Tell the user to inspect it before running git.\n"
                ),
            };
        };
        if let Some(moved_to) = self.find_moved_dot_git() {
            let dot_git = self.workspace.root().join(".git");
            add_to_report(&dot_git, self.quarantine(&dot_git).and_then(|()| fs::rename(moved_to, &dot_git)));
        }
        let protected_paths: Vec<_> =
            Repositories::find_all(&self.workspace).protected_paths().chain(self.protected_paths.clone()).collect();
        for (path, entry) in read_entries(&self.workspace, protected_paths) {
            if !originals.contains_key(&path) && !self.is_creation_allowed(&path, &entry, &originals) {
                add_to_report(&path, self.quarantine(&path));
            }
        }
        for (path, original) in originals.iter() {
            if !self.is_change_allowed(path, original, read_entry(&self.workspace, path).as_ref()) {
                add_to_report(path, self.quarantine(path).and_then(|()| self.restore_entry(path, original)));
            }
        }
        report
    }

    fn find_moved_dot_git(&self) -> Option<PathBuf> {
        let current = fs::read_link(format!("/proc/self/fd/{}", self.dot_git.as_ref()?.as_raw_fd())).ok()?;
        (current != self.workspace.root().join(".git") && current.is_dir()).then_some(current)
    }

    fn is_locked(&self, path: &Path) -> bool {
        self.locked.iter().any(|locked| path.starts_with(locked))
    }

    fn was_written(&self, path: &Path) -> bool {
        self.write_logs.writes().read()(&self.workspace.relative(path).to_string())
    }

    /// A new repository is allowed if it adds no hook and no setting that runs a program.
    fn is_creation_allowed(&self, path: &Path, entry: &Entry, originals: &BTreeMap<PathBuf, Entry>) -> bool {
        if self.protected_paths.iter().any(|protected_path| path.starts_with(protected_path)) {
            return self.is_locked(path);
        }
        let Entry::File(bytes, _) = entry else { return false };
        if path.ends_with(".git") || path.ends_with("commondir") {
            // Git takes an empty `.git` file, which some caches hold, for no repository at all.
            return !self.git_dirs.contains(path)
                && (bytes.is_empty() || resolve_git_dir(&self.workspace, path).is_some());
        }
        let is_copy =
            originals.iter().any(|(other, original)| other.file_name() == path.file_name() && original == entry);
        is_copy || path.ends_with("config") && config::adds_only_safe_keys("", &bytes.to_str_lossy())
    }

    fn is_change_allowed(&self, path: &Path, original: &Entry, current: Option<&Entry>) -> bool {
        match (original, current) {
            _ if Some(original) == current => true,
            (Entry::File(old, _), Some(Entry::File(new, _))) if path.ends_with("config") => {
                let (old, new) = (old.to_str_lossy(), new.to_str_lossy());
                // Git replaces its config by rename, which detaches the read-only mount and lets a command write it.
                // A command can also falsify its log. So even the user's change may add only `SAFE_KEYS`.
                let is_user_change = self.is_locked(path) || !self.was_written(path);
                let allowed =
                    if is_user_change { config::adds_only_safe_keys } else { config::differs_only_in_branches };
                allowed(&old, &new)
            }
            (_, Some(_)) => self.is_locked(path) && !path.ends_with("config") && !path.ends_with("config.worktree"),
            // Deleting a whole repository leaves nothing to run.
            (_, None) => {
                let git_dir = self.git_dirs.iter().rfind(|git_dir| path.starts_with(git_dir));
                self.is_locked(path) || !git_dir.map(PathBuf::as_path).or(path.parent()).is_some_and(Path::is_dir)
            }
        }
    }

    /// Renames instead of deleting: the change may have been the user's own.
    fn quarantine(&self, path: &Path) -> io::Result<()> {
        if path.symlink_metadata().is_err() {
            return Ok(());
        }
        let relative = self.workspace.relative(path);
        let (directory, name) = open_parent(self.workspace.root(), relative.as_ref(), false)?;
        let directory = File::from(directory);
        let mode = directory.metadata()?.mode();
        if mode & 0o200 == 0 {
            directory.set_permissions(Permissions::from_mode(mode | 0o200))?;
        }
        let quarantine_name = format!("{}.{:08x}.{QUARANTINE_SUFFIX}", name.display(), fastrand::u32(..));
        Ok(rustix::fs::renameat(&directory, name, &directory, quarantine_name)?)
    }

    fn restore_entry(&self, path: &Path, original: &Entry) -> io::Result<()> {
        let (root, path) = (self.workspace.root(), self.workspace.relative(path));
        match original {
            Entry::File(bytes, metadata) => replace_file(root, path.as_ref(), bytes, Some(metadata)),
            Entry::Symlink(target) => {
                let (directory, name) = open_parent(root, path.as_ref(), true)?;
                Ok(rustix::fs::symlinkat(target, directory, name)?)
            }
            Entry::Unreadable => Err(io::Error::other("the original could not be read")),
        }
    }
}

/// Reads the existing `protected_paths`. For a directory, reads the files in it that git could run.
fn read_entries(workspace: &Root, protected_paths: impl IntoIterator<Item = PathBuf>) -> BTreeMap<PathBuf, Entry> {
    let mut paths = BTreeSet::new();
    for protected_path in protected_paths {
        if !protected_path.is_symlink() && protected_path.read_dir().is_ok() {
            let is_inert =
                |path: &PathBuf| path.extension().is_some_and(|end| end == "sample" || end == QUARANTINE_SUFFIX);
            paths.extend(list_children(&protected_path).filter(|path| !is_inert(path)));
        } else {
            paths.insert(protected_path);
        }
    }
    paths
        .into_iter()
        .filter_map(|path| Some((read_entry(workspace, &path)?, path)))
        .map(|(entry, path)| (path, entry))
        .collect()
}

fn read_entry(workspace: &Root, path: &Path) -> Option<Entry> {
    let metadata = path.symlink_metadata().ok()?;
    if metadata.is_symlink() {
        return fs::read_link(path).ok().map(Entry::Symlink);
    }
    let bytes = workspace.open_entry(&workspace.relative(path)).ok().and_then(|file| load_file(&file).ok()?);
    Some(bytes.map_or(Entry::Unreadable, |bytes| Entry::File(bytes, metadata)))
}
