//! The errors of the `checkpoint` crate, as the user sees them.

use protocol::messages::{self, Message};

use crate::error::{ConflictCode, Error};

const MAX_LISTED_CONFLICTS: usize = 10;

pub fn convert_error(error: checkpoint::Error) -> Error {
    let message = match error {
        checkpoint::Error::Conflicts(paths) if paths.len() > MAX_LISTED_CONFLICTS => {
            messages::restore_many_conflicts(paths[..MAX_LISTED_CONFLICTS].join(", "))
        }
        checkpoint::Error::Conflicts(paths) => messages::restore_conflicts(paths.join(", ")),
        checkpoint::Error::MissingContent(path) => messages::restore_content_expired(path),
        checkpoint::Error::Lookup { .. } => return Error::Internal(error.into()),
        other => return Error::Conflict(ConflictCode::RestoreFailed, messages::restore_failed(describe_error(&other))),
    };
    Error::Conflict(ConflictCode::FileConflict, message)
}

fn describe_error(error: &checkpoint::Error) -> Message {
    match error {
        checkpoint::Error::MissingContent(path) => messages::restore_content_missing(path),
        checkpoint::Error::BadPath(path) => messages::restore_path_forbidden(path),
        checkpoint::Error::SnapshotTooLarge => messages::restore_snapshot_too_large(),
        checkpoint::Error::NotRolledBack { cause, failure } => {
            messages::rollback_failed(describe_error(cause), failure)
        }
        checkpoint::Error::Conflicts(_) | checkpoint::Error::Io { .. } | checkpoint::Error::Lookup { .. } => {
            Message::untranslated(error)
        }
    }
}
