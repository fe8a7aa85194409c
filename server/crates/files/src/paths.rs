//! Resolves and opens paths without leaving the root directory.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::fd::OwnedFd;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use parking_lot::Mutex;
use rustix::fs::{AtFlags, FileType, Mode, OFlags};
use rustix::io::Errno;

use crate::search::Listing;
use crate::{Error, Result, home};

const MAX_SYMLINKS: usize = 40;

/// A directory to which all file access is confined. Cheap to clone. Its methods block.
#[derive(Clone)]
pub struct Root {
    root: Arc<Path>,
    pub(crate) hidden: Arc<[PathBuf]>,
    pub(crate) listing: Arc<Mutex<Listing>>,
}

/// A path below the root that held no symlink when it was resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RelativePath(PathBuf);

impl AsRef<Path> for RelativePath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl fmt::Display for RelativePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.0.as_os_str().is_empty() { formatter.write_str(".") } else { self.0.display().fmt(formatter) }
    }
}

impl Root {
    /// Paths in `hidden` are inaccessible, except that `root` may be inside a hidden directory.
    pub fn open(root: impl AsRef<Path>, hidden: Vec<PathBuf>) -> Result<Self> {
        let name = root.as_ref().display().to_string();
        let root = fs::canonicalize(root).map_err(|source| Error::Io { path: name.clone(), source })?;
        if !root.is_dir() {
            return Err(Error::NotADirectory(name));
        }
        let mut hidden: Vec<_> =
            hidden.iter().map(|path| real_path(path).map_err(Error::at(path.display()))).collect::<Result<_>>()?;
        hidden.extend(home::credentials());
        if hidden.contains(&root) {
            return Err(Error::Hidden(name));
        }
        Ok(Self { root: root.into(), hidden: hidden.into(), listing: Arc::default() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The `hidden` paths given to [`Self::open`], and the user's credential files.
    pub fn hidden(&self) -> &[PathBuf] {
        &self.hidden
    }

    /// Resolves symlinks and `..` in `path`, which need not exist. Fails if the result is hidden or outside the root.
    pub fn resolve(&self, path: &str) -> Result<RelativePath> {
        if path.starts_with("~/") {
            return Err(Error::Outside(path.into()));
        }
        let real = real_path(&self.root.join(path)).map_err(Error::at(path))?;
        let relative = real.strip_prefix(&self.root).map_err(|_| Error::Outside(path.into()))?;
        if self.hidden_inside().any(|hidden| real.starts_with(hidden)) {
            return Err(Error::Hidden(path.into()));
        }
        Ok(RelativePath(relative.into()))
    }

    /// The hidden paths below the root.
    pub fn hidden_inside(&self) -> impl Iterator<Item = &PathBuf> {
        self.hidden.iter().filter(|hidden| hidden.starts_with(&self.root))
    }

    /// Opens a file or directory for reading. Pipes and devices are refused unopened.
    pub fn open_entry(&self, path: &RelativePath) -> Result<File> {
        let (directory, name) = open_parent(&self.root, &path.0, false).map_err(Error::at(path))?;
        let stat = rustix::fs::statat(&directory, name, AtFlags::SYMLINK_NOFOLLOW).map_err(Error::at(path))?;
        if !matches!(FileType::from_raw_mode(stat.st_mode), FileType::RegularFile | FileType::Directory) {
            return Err(Error::NotAFile(path.to_string()));
        }
        Ok(open_nofollow(&directory, name).map_err(Error::at(path))?.into())
    }

    /// Strips the root from `walked`, which must come from a walk that followed no symlink.
    /// Panics if it is not below the root.
    pub fn relative(&self, walked: &Path) -> RelativePath {
        RelativePath(walked.strip_prefix(&self.root).expect("walks stay below the root").into())
    }
}

/// Opens the parent of `path` without following symlinks, so that one created after `resolve` cannot redirect it.
pub fn open_parent<'a>(root: &Path, path: &'a Path, create: bool) -> io::Result<(OwnedFd, &'a OsStr)> {
    let mut directory = OwnedFd::from(File::open(root)?);
    for name in path.parent().into_iter().flatten() {
        if create {
            match rustix::fs::mkdirat(&directory, name, Mode::from_raw_mode(0o777)) {
                Ok(()) | Err(Errno::EXIST) => {}
                Err(error) => return Err(error.into()),
            }
        }
        directory = open_nofollow(&directory, name)?;
    }
    Ok((directory, path.file_name().unwrap_or(".".as_ref())))
}

fn open_nofollow(directory: &OwnedFd, name: &OsStr) -> rustix::io::Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    rustix::fs::openat(directory, name, flags, Mode::empty())
}

/// Like `canonicalize`, but the path, or the target of a symlink in it, need not exist.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    resolve_symlinks(PathBuf::new(), &std::path::absolute(path)?, &mut 0)
}

/// Resolves `path` from the canonical directory `real`. `symlinks` counts the links followed so far.
pub fn resolve_symlinks(mut real: PathBuf, path: &Path, symlinks: &mut usize) -> io::Result<PathBuf> {
    for component in path.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        let next = real.join(component);
        real = match fs::read_link(&next) {
            Ok(_) if *symlinks == MAX_SYMLINKS => return Err(Errno::LOOP.into()),
            Ok(target) => {
                *symlinks += 1;
                resolve_symlinks(real, &target, symlinks)?
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidFilename => return Err(error),
            // Where the file system ignores case, this gives the name as it is stored.
            Err(_) if cfg!(target_os = "macos") => fs::canonicalize(&next).unwrap_or(next),
            Err(_) => next,
        };
    }
    Ok(real)
}
