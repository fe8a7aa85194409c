//! File access for restores: from the root, one component at a time, without following links.

use std::os::fd::OwnedFd;
use std::path::Path;

use events::FileState;
use rustix::fs::Stat;
use rustix::io::Errno;

use crate::content::MAX_FILE_BYTES;
use crate::disk;
use crate::error::{Error, PathContext};

pub struct Root(OwnedFd);

pub enum DiskState {
    /// Nothing, or a directory, or a path that leads through a file or link.
    NoFile,
    File(FileState, Vec<u8>),
    /// Too large, unreadable, or a pipe or the like.
    Unsavable,
}

impl DiskState {
    pub fn is(&self, state: Option<&FileState>) -> bool {
        match self {
            Self::NoFile => state.is_none(),
            Self::File(found, _) => state == Some(found),
            Self::Unsavable => false,
        }
    }
}

impl Root {
    pub fn open(root: &Path) -> Result<Self, Error> {
        disk::open_root(root).map(Self).at(&root.to_string_lossy())
    }

    /// Returns `None` unless every component of `path` is a directory. The empty path is the root.
    pub fn open_directory(&self, path: &str) -> Result<Option<OwnedFd>, Error> {
        let mut directory = self.0.try_clone().at(path)?;
        for name in path.split_terminator('/') {
            directory = match disk::open_directory(&directory, validate_name(name, path)?) {
                Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => return Ok(None),
                opened => opened.at(path)?,
            };
        }
        Ok(Some(directory))
    }

    /// The directory that holds `path`, and its name there.
    pub fn open_parent<'a>(&self, path: &'a str) -> Result<Option<(OwnedFd, &'a str)>, Error> {
        path.split('/').try_for_each(|name| validate_name(name, path).map(drop))?;
        let (parent, name) = split(path);
        Ok(self.open_directory(parent)?.map(|directory| (directory, name)))
    }

    pub fn stat(&self, path: &str) -> Result<Option<Stat>, Error> {
        self.open_parent(path)?.map_or(Ok(None), |(directory, name)| disk::stat(&directory, name).at(path))
    }

    pub fn read_state(&self, path: &str) -> Result<DiskState, Error> {
        let reached = self.open_parent(path).and_then(|entry| {
            let Some((directory, name)) = entry else { return Ok(DiskState::NoFile) };
            let stat = disk::stat(&directory, name).at(path)?.filter(|stat| !disk::get_file_type(stat).is_dir());
            let Some(stat) = stat else { return Ok(DiskState::NoFile) };
            let (state, bytes) = disk::load(&directory, name.as_ref(), &stat, MAX_FILE_BYTES).at(path)?;
            Ok(DiskState::File(state, bytes))
        });
        match reached {
            Err(Error::Io { source, .. }) if is_permanent(&source) => Ok(DiskState::Unsavable),
            other => other,
        }
    }
}

/// Whether `error` is a property of the file rather than a transient failure.
fn is_permanent(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::{FileTooLarge, PermissionDenied, Unsupported};
    matches!(error.kind(), FileTooLarge | PermissionDenied | Unsupported)
}

/// A path's directory and its last name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn is_restorable_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.eq_ignore_ascii_case(".git")
}

fn validate_name<'a>(name: &'a str, path: &str) -> Result<&'a str, Error> {
    if is_restorable_name(name) { Ok(name) } else { Err(Error::BadPath(path.to_owned())) }
}
