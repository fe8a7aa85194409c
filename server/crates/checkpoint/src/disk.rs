//! Reading the workspace one name at a time, without ever following a link.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use events::FileState;
use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;

use crate::content;

const DIRECTORY_FLAGS: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

pub fn open_root(root: &Path) -> Result<OwnedFd, Errno> {
    fs::open(root, DIRECTORY_FLAGS, Mode::empty())
}

pub fn open_directory(parent: &OwnedFd, name: impl AsRef<OsStr>) -> Result<OwnedFd, Errno> {
    fs::openat(parent, name.as_ref(), DIRECTORY_FLAGS | OFlags::NOFOLLOW, Mode::empty())
}

pub fn stat(directory: &OwnedFd, name: impl AsRef<OsStr>) -> Result<Option<Stat>, Errno> {
    match fs::statat(directory, name.as_ref(), AtFlags::SYMLINK_NOFOLLOW) {
        Err(Errno::NOENT) => Ok(None),
        other => other.map(Some),
    }
}

pub fn get_file_type(stat: &Stat) -> FileType {
    FileType::from_raw_mode(stat.st_mode)
}

#[allow(clippy::useless_conversion, reason = "the type differs between systems")]
pub fn get_permissions(stat: &Stat) -> u32 {
    u32::from(stat.st_mode) & 0o7777
}

/// The first `max_count` names in a directory, sorted.
pub fn list(directory: &OwnedFd, max_count: usize) -> Result<Vec<OsString>, Errno> {
    let mut names = Dir::read_from(directory)?
        .map(|entry| entry.map(|entry| OsStr::from_bytes(entry.file_name().to_bytes()).to_owned()))
        .filter(|name| !matches!(name, Ok(name) if name == "." || name == ".."))
        .take(max_count)
        .collect::<Result<Vec<_>, _>>()?;
    names.sort_unstable();
    Ok(names)
}

/// Reads the file or link that `stat` describes. Fails with `FileTooLarge` above `max_bytes`.
pub fn load(directory: &OwnedFd, name: &OsStr, stat: &Stat, max_bytes: u64) -> io::Result<(FileState, Vec<u8>)> {
    let link = get_file_type(stat).is_symlink();
    let bytes = if link {
        fs::readlinkat(directory, name, Vec::new())?.into_bytes()
    } else {
        read_regular(directory, name, stat, max_bytes)?
    };
    // A link's own permissions mean nothing and cannot be set everywhere.
    let mode = if link { 0o777 } else { get_permissions(stat) };
    Ok((FileState { hash: content::hash(&bytes), mode, link }, bytes))
}

fn read_regular(directory: &OwnedFd, name: &OsStr, stat: &Stat, max_bytes: u64) -> io::Result<Vec<u8>> {
    if !get_file_type(stat).is_file() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    if stat.st_size as u64 > max_bytes {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    // It may have become a pipe, or grown, since it was seen.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut bytes = Vec::with_capacity(stat.st_size as usize + 1);
    File::from(fs::openat(directory, name, flags, Mode::empty())?).take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}

/// The directories above a relative path, outermost first.
pub fn parents(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}
