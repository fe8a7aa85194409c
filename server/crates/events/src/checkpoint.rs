//! File changes, and the restores that reverse them.

use ids::{CallId, RestoreId, SessionId};

use crate::apply;

/// The file changes of one call.
#[apply(stored)]
#[derive(Default)]
pub struct Checkpoint {
    pub call_id: CallId,
    pub changes: Vec<FileChange>,
    #[serde(rename = "gaps")]
    pub omissions: Vec<CheckpointOmission>,
    /// For each path in `changes`, the net change over the turn so far. A path with no net change is absent.
    pub totals: Vec<ChangedFile>,
}

#[apply(stored)]
#[derive(Eq)]
pub struct FileState {
    /// BLAKE3 of the content, or of a link's target, in hex. Empty for a directory.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hash: String,
    /// Permission bits.
    pub mode: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub link: bool,
}

impl FileState {
    pub fn directory(mode: u32) -> Self {
        Self { hash: String::new(), mode, link: false }
    }
}

/// `None` on either side means that the path was observed not to exist.
#[apply(stored)]
#[derive(Eq)]
pub struct FileChange {
    /// Relative to the checkout's root. A directory's path ends in `/`.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<FileState>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<FileState>,
    /// The writer was not observed, so it may have been the user or another session.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unattributed: bool,
}

impl FileChange {
    pub fn new(path: String, before: Option<FileState>, after: Option<FileState>) -> Self {
        Self { path, before, after, is_unattributed: false }
    }

    /// The hashes of the contents that this change refers to.
    pub fn hashes(&self) -> impl Iterator<Item = &str> {
        self.before.iter().chain(&self.after).map(|state| state.hash.as_str()).filter(|hash| !hash.is_empty())
    }

    /// The path without its final `/`, if it is a directory's.
    pub fn directory(&self) -> Option<&str> {
        self.path.strip_suffix('/')
    }

    pub fn reversed(&self) -> Self {
        Self { path: self.path.clone(), before: self.after.clone(), after: self.before.clone(), ..*self }
    }
}

#[apply(stored)]
pub struct ChangedFile {
    pub path: String,
    pub kind: ChangeKind,
    /// Line counts. Both are 0 for a binary file or a change of mode.
    pub added: u32,
    pub removed: u32,
    pub binary: bool,
}

#[apply(stored_enum)]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

/// A change that a checkpoint could not record.
#[apply(stored)]
#[derive(Eq)]
pub struct CheckpointOmission {
    pub reason: OmissionReason,
    pub path: Option<String>,
}

#[apply(stored_enum)]
pub enum OmissionReason {
    Excluded,
    TooLarge,
    Unreadable,
    OverLimit,
    Failed,
    Off,
}

/// The state to which a restore brings the files. Stored in `restores.goal`.
#[apply(stored)]
pub enum RestoreTarget {
    BeforeTurn(u32),
    Version(SessionId),
    Undo(RestoreId),
}

/// The steps of a restore, from which it can be applied or rolled back. Stored in `restores.journal`.
#[apply(stored)]
#[derive(Eq)]
pub struct Journal {
    /// Part of the names of the restore's temporary files.
    pub id: String,
    /// From the files before the restore to the files after it.
    pub changes: Vec<FileChange>,
    /// The paths in `changes` at which the user chose to overwrite an edit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overwritten_paths: Vec<String>,
}
