//! The tree that a scan produces. An absent name did not exist; an entry that was not read is `Uncovered`.

use std::ffi::{OsStr, OsString};
use std::sync::Arc;

use events::{FileState, OmissionReason};
use rustix::fs::Stat;

use super::pack::ContentLocation;
use crate::rules::Rules;

#[derive(Clone)]
pub enum Node {
    File(Arc<File>),
    Directory(Arc<Directory>),
    Uncovered(Arc<(OmissionReason, Fingerprint)>),
}

pub struct File {
    pub fingerprint: Fingerprint,
    /// `fingerprint` was older than one clock tick when taken, so any later write changes it.
    pub is_stable: bool,
    pub version: Version,
}

pub struct Directory {
    pub fingerprint: Fingerprint,
    pub is_stable: bool,
    pub rules: Rules,
    /// Sorted.
    pub names: Arc<[OsString]>,
    /// One for each name.
    pub nodes: Vec<Option<Node>>,
}

/// A state and the content that goes with it. A directory has none.
#[derive(Clone)]
pub struct Version {
    pub state: FileState,
    pub location: Option<Arc<ContentLocation>>,
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.state == other.state
    }
}

/// The metadata that a write changes. Programs can set `modified`, but not `changed`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Fingerprint {
    pub inode: u64,
    pub size: u64,
    pub mode: u32,
    /// Nanoseconds since 1970.
    pub modified: i128,
    pub changed: i128,
}

impl Fingerprint {
    #[allow(clippy::useless_conversion, reason = "the types differ between systems")]
    pub fn of(stat: &Stat) -> Self {
        let nanos = |seconds: i128, nanos: i128| seconds * 1_000_000_000 + nanos;
        Self {
            inode: stat.st_ino.into(),
            size: stat.st_size as u64,
            mode: stat.st_mode.into(),
            modified: nanos(stat.st_mtime.into(), stat.st_mtime_nsec.into()),
            changed: nanos(stat.st_ctime.into(), stat.st_ctime_nsec.into()),
        }
    }
}

impl Directory {
    pub fn get(&self, name: &OsStr) -> Option<&Node> {
        let index = self.names.binary_search_by(|other| other.as_os_str().cmp(name)).ok()?;
        self.nodes[index].as_ref()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&OsStr, &Node)> {
        self.names.iter().zip(&self.nodes).filter_map(|(name, node)| Some((name.as_os_str(), node.as_ref()?)))
    }
}

impl Node {
    pub fn uncovered(reason: OmissionReason, fingerprint: Fingerprint) -> Self {
        Self::Uncovered(Arc::new((reason, fingerprint)))
    }

    pub fn fingerprint(&self) -> Fingerprint {
        match self {
            Self::File(file) => file.fingerprint,
            Self::Directory(directory) => directory.fingerprint,
            Self::Uncovered(uncovered) => uncovered.1,
        }
    }

    pub fn as_file(&self) -> Option<&Arc<File>> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    pub fn as_directory(&self) -> Option<&Arc<Directory>> {
        if let Self::Directory(directory) = self { Some(directory) } else { None }
    }

    pub fn omission_reason(&self) -> Option<OmissionReason> {
        if let Self::Uncovered(uncovered) = self { Some(uncovered.0) } else { None }
    }
}
