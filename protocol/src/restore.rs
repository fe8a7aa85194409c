//! Going back: forks, and the file restores that may go with them.

use ids::{RestoreId, SessionId, WorkspaceId};

use crate::apply;
use crate::files::{ChangedFile, Gap};
use crate::model::ModelChoice;

#[apply(wire)]
#[derive(Default)]
pub struct NewFork {
    /// The fork holds the turns before this one. One past the last turn branches at the end.
    pub before_turn: u32,
    /// True restores the files now. False keeps them as they are, and the fork works on those. Left out, they are
    /// restored when the fork's first turn starts.
    #[serde(default)]
    pub restore_files: Option<bool>,
    /// For the files that the preview showed a conflict for.
    #[serde(default)]
    pub choices: Vec<FileChoice>,
    /// Send the cut turn's opening prompt again at once.
    #[serde(default)]
    pub rerun: bool,
    /// Left out, the one that the cut turn had, or the parent's if that turn failed or none is cut.
    #[serde(default)]
    pub model: Option<ModelChoice>,
    /// One of the caller's workspaces. Needed for a session that a teammate has shared.
    #[serde(default)]
    pub workspace_id: Option<WorkspaceId>,
}

#[apply(wire)]
pub struct Forked {
    pub id: SessionId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restore_id: Option<RestoreId>,
}

/// The state that a restore brings the files to, seen from one session.
#[apply(wire)]
pub enum Goal {
    /// As they were before this turn.
    BeforeTurn(u32),
    /// As this other session of the family left them.
    Version(SessionId),
    /// As they were before this restore.
    Undo(RestoreId),
}

/// What a restore would do. Making one changes nothing.
#[apply(wire)]
pub struct Preview {
    pub files: Vec<PreviewFile>,
    /// What the turns changed, or may have, that no checkpoint holds.
    pub gaps: Vec<Gap>,
    /// A turn is running in the workspace, so the restore would be refused.
    pub busy: bool,
    /// The session of that turn, if the caller may see it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub busy_session: Option<SessionReference>,
    /// The checkout's running jobs. They are stopped before any file changes.
    #[serde(default)]
    pub jobs: Vec<RunningJob>,
}

#[apply(wire)]
pub struct SessionReference {
    pub id: SessionId,
    pub title: String,
}

#[apply(wire)]
pub struct RunningJob {
    pub session_id: SessionId,
    pub id: u32,
    pub command: String,
}

#[apply(wire)]
pub struct PreviewFile {
    /// From the file as it is now to the file as it would be.
    pub change: ChangedFile,
    pub conflict: Option<Conflict>,
    /// Stands for the file as it is now. An overwrite holds only while that is so.
    pub seen: String,
    /// Someone else's edits to the file are merged into the result.
    #[serde(default)]
    pub is_merged: bool,
    /// It is not known who made a change that the restore would take back.
    #[serde(default)]
    pub is_unattributed: bool,
    /// The overlapping edits. Empty unless the conflict can be resolved per hunk.
    #[serde(default)]
    pub hunks: Vec<ConflictHunk>,
}

/// Lines that both the restore and someone else change. Bytes that are not UTF-8 appear as U+FFFD.
#[apply(wire)]
pub struct ConflictHunk {
    /// Changes when the hunk's position or lines do.
    pub id: String,
    /// Counts from 1, in the merged file with every hunk kept.
    pub line_number: u32,
    pub context_before: String,
    /// The lines if the hunk is kept.
    pub kept: String,
    /// The lines if the hunk is overwritten.
    pub restored: String,
    pub context_after: String,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Conflict {
    /// Someone else made an overlapping change after the agent, or changed a file that is in its way.
    Since,
    /// Someone else made an overlapping change between two of the agent's changes.
    InBetween,
    /// A folder with other files stands in its place, or a file or link in the place of its folder.
    Blocked,
    /// It is too large or unreadable now, so no safety snapshot can hold it.
    Unsavable,
    /// The content to restore has passed the retention limit.
    Expired,
    /// Nothing overlaps, but the change to take back may be the user's or another session's.
    Unattributed,
}

impl Conflict {
    /// Otherwise the file can only be kept.
    pub fn can_overwrite(self) -> bool {
        matches!(self, Self::Since | Self::InBetween | Self::Unattributed)
    }
}

#[apply(wire)]
pub struct FileChoice {
    pub path: String,
    /// The preview's `seen`, to overwrite the file. Without this and `hunks`, it is kept as it is.
    #[serde(default)]
    pub overwrite: Option<String>,
    /// Instead of `overwrite`: merges the file, with a choice for each of the preview's `hunks`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hunks: Vec<HunkChoice>,
}

#[apply(wire)]
pub struct HunkChoice {
    pub id: String,
    /// Takes the hunk's `restored` lines rather than its `kept` ones.
    pub overwrite: bool,
}

/// A restore of files alone.
#[apply(wire)]
pub struct NewRestore {
    pub goal: Goal,
    #[serde(default)]
    pub choices: Vec<FileChoice>,
}

#[apply(wire)]
#[derive(Default)]
pub struct UndoRestore {
    #[serde(default)]
    pub choices: Vec<FileChoice>,
}

#[apply(wire)]
pub struct Restored {
    pub restore_id: RestoreId,
    /// The session that the files now go with.
    pub session_id: SessionId,
}

/// The latest restore that began in a session or led to it, unless it has been undone.
#[apply(wire)]
pub struct LatestRestore {
    pub id: RestoreId,
    pub goal: Goal,
    /// The session that it led to.
    pub session_id: SessionId,
    pub files: u32,
    pub created_at: i64,
}

/// A page of a checkout's history, newest first.
#[apply(wire)]
pub struct RestoreHistory {
    pub restores: Vec<RestoreEntry>,
    /// The `before` of the next page, if there may be one.
    pub next_before: Option<RestoreId>,
}

#[apply(wire)]
pub struct RestoreEntry {
    pub id: RestoreId,
    pub goal: Goal,
    /// The session that it led to, or the one that it began in if the former was deleted.
    pub session: SessionReference,
    pub file_count: u32,
    /// The number of files in which the user chose to overwrite an edit.
    pub overwritten_count: u32,
    pub is_undone: bool,
    /// Only the owner may read its files and undo it.
    pub is_owner: bool,
    pub created_at: i64,
}

/// What a restore did.
#[apply(wire)]
pub struct RestoredFiles {
    /// From each file as it was before the restore to the file after it.
    pub files: Vec<ChangedFile>,
    /// The files in which the user chose to overwrite an edit.
    pub overwritten_paths: Vec<String>,
}
