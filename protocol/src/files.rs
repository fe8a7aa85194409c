//! What turns did to files.

use crate::apply;
use crate::html::Html;

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

/// The net change to one file over a turn, or over a session.
#[apply(wire)]
pub struct ChangedFile {
    pub path: String,
    pub kind: ChangeKind,
    /// Lines. Both are 0 for a binary file or a change of mode.
    pub added: u32,
    pub removed: u32,
    pub binary: bool,
}

/// Something that a checkpoint could not record, and that a restore therefore leaves alone.
#[apply(wire)]
#[derive(Eq)]
pub struct Gap {
    pub reason: GapReason,
    /// The file, where it is about one.
    pub path: Option<String>,
}

impl Gap {
    /// Adds those of `more` that `gaps` lacks.
    pub fn merge(gaps: &mut Vec<Gap>, more: Vec<Gap>) {
        for gap in more {
            if !gaps.contains(&gap) {
                gaps.push(gap);
            }
        }
    }
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum GapReason {
    /// Ignored by git, an `.env` file, or in a dependency or build folder.
    Excluded,
    TooLarge,
    Unreadable,
    /// The workspace has more files or bytes than checkpoints cover.
    OverLimit,
    /// The server died during a command, or the record could not be written.
    Failed,
    /// The user had switched checkpoints off.
    Off,
}

#[apply(wire)]
#[derive(Default)]
pub struct ChangedFiles {
    pub files: Vec<ChangedFile>,
    pub gaps: Vec<Gap>,
}

#[apply(wire)]
pub struct FileDiff {
    pub path: String,
    /// Empty for a binary or secret file.
    pub html: Html,
    pub binary: bool,
    /// The file holds secrets, such as `.env`.
    pub secret: bool,
    /// Unix permission bits before and after, when they differ.
    pub modes: Option<(u32, u32)>,
}
