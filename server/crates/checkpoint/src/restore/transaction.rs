//! Applies a journal or rolls it back.
//!
//! Every file changes by one rename or unlink, so at any moment it has its state before, its state after, or one that
//! somebody else gave it. The files themselves thus say how far a restore got, and the journal is never rewritten.

use std::collections::BTreeSet;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{PermissionsExt, fchown};
use std::path::Path;

use events::{FileChange, FileState, Journal};
use rustix::fs::{self, AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::root::{Root, split};
use crate::error::{Error, PathContext};
use crate::{content, disk};

/// Makes the journal's changes durably, or none of them. `contents` gives the stored (zstd) bytes for a hash.
pub fn apply(
    root: &Path,
    journal: &Journal,
    mut contents: impl FnMut(&str) -> io::Result<Option<Vec<u8>>>,
) -> Result<(), Error> {
    Transaction::new(root, journal, &mut contents, &mut || Ok(()))?.apply()
}

/// Takes back whatever part of the journal was applied. It may be interrupted and repeated.
/// Returns the files that it left alone because somebody has changed them, or their directories, in the meantime.
pub fn roll_back(
    root: &Path,
    journal: &Journal,
    mut contents: impl FnMut(&str) -> io::Result<Option<Vec<u8>>>,
) -> Result<Vec<String>, Error> {
    Transaction::new(root, journal, &mut contents, &mut || Ok(()))?.roll_back()
}

pub struct Transaction<'a> {
    root: Root,
    journal: &'a Journal,
    /// The directories that the journal creates or removes.
    changed_directories: BTreeSet<&'a str>,
    contents: &'a mut dyn FnMut(&str) -> io::Result<Option<Vec<u8>>>,
    /// Called before each write to the disk. Tests inject failures and crashes here.
    step: &'a mut dyn FnMut() -> io::Result<()>,
    /// Whether anything but temporary files may have changed.
    committing: bool,
}

/// A change and its index in the journal.
type IndexedChange<'a> = (usize, &'a FileChange);

/// Decides what follows when a file is not as the journal expects.
type OnMismatch<'a> = &'a mut dyn FnMut(&Root, &FileChange) -> Result<(), Error>;

impl<'a> Transaction<'a> {
    pub fn new(
        root: &Path,
        journal: &'a Journal,
        contents: &'a mut dyn FnMut(&str) -> io::Result<Option<Vec<u8>>>,
        step: &'a mut dyn FnMut() -> io::Result<()>,
    ) -> Result<Self, Error> {
        let changed_directories = journal.changes.iter().filter_map(FileChange::directory).collect();
        Ok(Self { root: Root::open(root)?, journal, changed_directories, contents, step, committing: false })
    }

    pub fn apply(&mut self) -> Result<(), Error> {
        let refuse = &mut |_: &Root, change: &FileChange| Err(Error::Conflicts(vec![change.path.clone()]));
        let Err(cause) = self.run(&self.journal.changes, refuse) else { return Ok(()) };
        match if self.committing { self.roll_back().map(drop) } else { self.remove_temporary_files() } {
            Ok(()) => Err(cause),
            Err(failure) => Err(Error::NotRolledBack { cause: cause.into(), failure: failure.into() }),
        }
    }

    pub fn roll_back(&mut self) -> Result<Vec<String>, Error> {
        let reversed: Vec<_> = self.journal.changes.iter().map(FileChange::reversed).collect();
        let mut left = Vec::new();
        self.remove_temporary_files()?;
        let outcome = self.run(&reversed, &mut |root, change| {
            if !root.read_state(&change.path)?.is(change.after.as_ref()) {
                left.push(change.path.clone());
            }
            Ok(())
        });
        outcome.and(self.remove_temporary_files())?;
        left.sort();
        Ok(left)
    }

    fn run(&mut self, changes: &[FileChange], on_mismatch: OnMismatch) -> Result<(), Error> {
        let (directories, files): (Vec<IndexedChange>, _) =
            changes.iter().enumerate().partition(|(_, change)| change.directory().is_some());
        let files = self.apply_each(files, on_mismatch, |this, (_, change)| this.matches_before(change))?;
        let (writes, deletions): (Vec<_>, _) = files.into_iter().partition(|(_, change)| change.after.is_some());
        // All content is staged, and its disk space allocated, before the first file changes.
        let writes = self.apply_each(writes, on_mismatch, Self::stage)?;

        self.committing = true;
        self.apply_each(deletions, on_mismatch, Self::delete)?;
        for (_, change) in directories.iter().rev().filter(|(_, change)| change.after.is_none()) {
            self.change_directory(change)?;
        }
        for (_, change) in directories.iter().filter(|(_, change)| change.after.is_some()) {
            self.change_directory(change)?;
        }
        self.apply_each(writes, on_mismatch, Self::rename_staged_file)?;
        self.sync()
    }

    /// Returns the changes for which `action` found things as expected.
    fn apply_each<'c>(
        &mut self,
        changes: Vec<IndexedChange<'c>>,
        on_mismatch: OnMismatch,
        action: impl Fn(&mut Self, IndexedChange) -> Result<bool, Error>,
    ) -> Result<Vec<IndexedChange<'c>>, Error> {
        let mut done = Vec::new();
        for indexed in changes {
            if action(self, indexed)? { done.push(indexed) } else { on_mismatch(&self.root, indexed.1)? }
        }
        Ok(done)
    }

    fn matches_before(&self, change: &FileChange) -> Result<bool, Error> {
        Ok(self.root.read_state(&change.path)?.is(change.before.as_ref()))
    }

    /// A temporary file lies in the nearest directory that exists both before and after, hence on the same file system.
    fn locate_temporary_file(&self, (index, change): IndexedChange) -> Result<Option<(OwnedFd, String)>, Error> {
        let stable_parent =
            disk::parents(&change.path).rfind(|parent| !self.changed_directories.contains(parent)).unwrap_or("");
        Ok(self
            .root
            .open_directory(stable_parent)?
            .map(|directory| (directory, format!(".switchback-{}-{index}.tmp", self.journal.id))))
    }

    fn stage(&mut self, indexed @ (_, change): IndexedChange) -> Result<bool, Error> {
        let state = change.after.as_ref().expect("only writes are staged");
        let bytes = (self.contents)(&state.hash)
            .map_err(|source| Error::Lookup { path: change.path.clone(), source })?
            .and_then(|stored| content::decompress(&stored).ok())
            .filter(|bytes| content::hash(bytes) == state.hash)
            .ok_or_else(|| Error::MissingContent(change.path.clone()))?;
        let Some((directory, name)) = self.locate_temporary_file(indexed)? else { return Ok(false) };
        let owner = self.root.stat(&change.path)?.map_or_else(|| fs::fstat(&directory), Ok).at(&change.path)?;
        self.write(&directory, &name, state, &bytes, &owner).at(&change.path)?;
        Ok(true)
    }

    fn write(
        &mut self,
        directory: &OwnedFd,
        name: &str,
        state: &FileState,
        bytes: &[u8],
        owner: &fs::Stat,
    ) -> io::Result<()> {
        (self.step)()?;
        if state.link {
            return Ok(fs::symlinkat(bytes, directory, name)?);
        }
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let mut file = File::from(fs::openat(directory, name, flags, Mode::RUSR | Mode::WUSR)?);
        (self.step)()?;
        file.write_all(bytes)?;
        // Only a privileged server can, and only it would otherwise take files away from their owner.
        let _ = fchown(&file, Some(owner.st_uid), Some(owner.st_gid));
        file.set_permissions(Permissions::from_mode(state.mode))?;
        file.sync_all()
    }

    fn delete(&mut self, (_, change): IndexedChange) -> Result<bool, Error> {
        (self.step)().at(&change.path)?;
        let Some((directory, name)) = self.open_if_unchanged(change)? else { return Ok(false) };
        fs::unlinkat(directory, name, AtFlags::empty()).at(&change.path)?;
        Ok(true)
    }

    fn rename_staged_file(&mut self, indexed @ (_, change): IndexedChange) -> Result<bool, Error> {
        (self.step)().at(&change.path)?;
        let Some((from, temporary)) = self.locate_temporary_file(indexed)? else { return Ok(false) };
        let Some((directory, name)) = self.open_if_unchanged(change)? else { return Ok(false) };
        match fs::renameat(from, temporary, directory, name) {
            Err(Errno::ISDIR) => Ok(false),
            moved => moved.map(|()| true).at(&change.path),
        }
    }

    /// The last check, right before the file is touched.
    fn open_if_unchanged<'c>(&self, change: &'c FileChange) -> Result<Option<(OwnedFd, &'c str)>, Error> {
        if self.matches_before(change)? { self.root.open_parent(&change.path) } else { Ok(None) }
    }

    /// Leaves a directory that is not empty, and any other entry that has taken a directory's name.
    fn change_directory(&mut self, change: &FileChange) -> Result<(), Error> {
        let path = change.path.trim_end_matches('/');
        (self.step)().at(path)?;
        let Some((parent, name)) = self.root.open_parent(path)? else { return Ok(()) };
        let outcome = match &change.after {
            Some(state) => make_directory(&parent, name, state.mode),
            None => fs::unlinkat(parent, name, AtFlags::REMOVEDIR),
        };
        match outcome {
            Err(Errno::EXIST | Errno::NOTEMPTY | Errno::NOENT | Errno::NOTDIR) => Ok(()),
            other => other.at(path),
        }
    }

    fn remove_temporary_files(&mut self) -> Result<(), Error> {
        for indexed @ (_, change) in self.journal.changes.iter().enumerate() {
            if change.directory().is_none()
                && let Some((directory, name)) = self.locate_temporary_file(indexed)?
                && disk::stat(&directory, &name).at(&change.path)?.is_some()
            {
                (self.step)().at(&change.path)?;
                fs::unlinkat(directory, name, AtFlags::empty()).at(&change.path)?;
            }
        }
        Ok(())
    }

    fn sync(&mut self) -> Result<(), Error> {
        let changes = self.journal.changes.iter();
        let parents: BTreeSet<_> = changes.map(|change| split(change.path.trim_end_matches('/')).0).collect();
        for path in parents {
            (self.step)().at(path)?;
            if let Some(directory) = self.root.open_directory(path)? {
                fs::fsync(directory).at(path)?;
            }
        }
        Ok(())
    }
}

fn make_directory(parent: &OwnedFd, name: &str, mode: u32) -> Result<(), Errno> {
    // The owner keeps full access so that files can be written into it. `fchmod` overrides the umask.
    let mode = Mode::from_raw_mode(mode as fs::RawMode) | Mode::RWXU;
    fs::mkdirat(parent, name, mode)?;
    fs::fchmod(disk::open_directory(parent, name)?, mode)
}
