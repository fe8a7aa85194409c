//! Reads one path below the root, without following links.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::Arc;

use events::{FileState, OmissionReason};
use rustix::fs::Stat;
use rustix::io::Errno;

use super::pack::ContentLocation;
use super::scan::ScanConfig;
use super::tree::{Fingerprint, Version};
use crate::{content, disk};

fn open_entry<'a>(root: &Path, path: &'a str) -> Result<Option<(OwnedFd, &'a str, Stat)>, Errno> {
    let (parents, name) = path.rsplit_once('/').unwrap_or(("", path));
    let open_parent = |root| parents.split_terminator('/').try_fold(root, |fd, name| disk::open_directory(&fd, name));
    let directory = match disk::open_root(root).and_then(open_parent) {
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => return Ok(None),
        opened => opened?,
    };
    Ok(disk::stat(&directory, name)?.map(|stat| (directory, name, stat)))
}

/// Returns `None` if `path` does not exist or cannot be reached.
pub fn stat_entry(root: &Path, path: &str) -> Option<Stat> {
    open_entry(root, path).ok()?.map(|(.., stat)| stat)
}

/// The metadata that differs after a write. It omits the ctime, which a change to another hard link also updates.
pub fn get_identity(root: &Path, path: &str) -> Option<Fingerprint> {
    let stat = stat_entry(root, path)?;
    let fingerprint = Fingerprint::of(&stat);
    Some(match disk::get_file_type(&stat).is_dir() {
        true => Fingerprint { inode: fingerprint.inode, ..Fingerprint::default() },
        false => Fingerprint { changed: 0, ..fingerprint },
    })
}

/// Returns `None` if `path` does not exist. The content is held in memory.
pub fn read_version(config: &ScanConfig, path: &str) -> io::Result<Option<Version>> {
    let Some((directory, name, stat)) = open_entry(&config.root, path)? else { return Ok(None) };
    if disk::get_file_type(&stat).is_dir() {
        return Ok(Some(Version { state: FileState::directory(disk::get_permissions(&stat)), location: None }));
    }
    let (state, bytes) = disk::load(&directory, name.as_ref(), &stat, config.limits.file_bytes)?;
    Ok(Some(Version { state, location: Some(Arc::new(ContentLocation::Memory(content::compress(&bytes)?))) }))
}

pub fn get_omission_reason(error: &io::Error) -> OmissionReason {
    match error.kind() {
        io::ErrorKind::FileTooLarge => OmissionReason::TooLarge,
        io::ErrorKind::QuotaExceeded => OmissionReason::OverLimit,
        io::ErrorKind::StorageFull => OmissionReason::Failed,
        _ => OmissionReason::Unreadable,
    }
}
