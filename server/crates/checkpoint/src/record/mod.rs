//! Recording. An observed write saves its file first. Where writes are not observed, scans find the changes.

mod diff;
mod entry;
mod journal;
mod ledger;
mod pack;
mod processes;
mod recorder;
mod recovery;
mod scan;
mod targets;
mod tracker;
mod tree;
mod unobserved;

use std::time::Duration;

use events::{CheckpointOmission, FileChange};

use crate::content::{Contents, MAX_FILE_BYTES};
pub use journal::{Cipher, JournalConfig, list_journal_owners, remove_journals};
pub use recorder::{Receipt, Recorder, Writer};
pub use tracker::Tracker;

#[derive(Clone, Debug)]
pub struct Limits {
    /// Of one file. At most [`MAX_FILE_BYTES`].
    pub file_bytes: u64,
    /// Files and directories in a scan. Ignored ones have a separate budget, a quarter as large.
    pub files: usize,
    /// Of all files in a scan. Ignored ones have a separate budget, a quarter as large.
    pub total_bytes: u64,
    /// Of the compressed old contents in one record, and again of its new contents.
    pub record_bytes: u64,
    /// How far the pack may exceed twice the size of the covered files before it is rebuilt.
    pub spare_cache_bytes: u64,
    /// The coarsest step of the file system's clock. A file changed more recently than this is always read again.
    pub clock_tick: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: MAX_FILE_BYTES,
            files: 300_000,
            total_bytes: 2 << 30,
            record_bytes: 512 << 20,
            spare_cache_bytes: 64 << 20,
            clock_tick: Duration::from_secs(2),
        }
    }
}

/// What has ended when changes are collected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    /// Changes to logs and databases are deferred, so that a turn stores one content of each.
    Call,
    Turn,
}

/// What changed between two collections.
#[derive(Debug, Default, PartialEq)]
pub struct Record {
    pub changes: Vec<FileChange>,
    pub omissions: Vec<CheckpointOmission>,
    /// Every content that `changes` refer to, once each.
    pub contents: Contents,
}
