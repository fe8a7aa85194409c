//! The actions that create, switch or restore a version of a session.

use ids::{RestoreId, SessionId};
use leptos::prelude::*;
use protocol::model::ModelChoice;
use protocol::restore::Goal;

use super::turn::TurnState;

#[derive(Clone, PartialEq)]
pub enum VersionAction {
    Branch(TurnState),
    Edit(TurnState),
    Rerun(TurnState),
    Restore(TurnState),
    /// Switches to the session with this id, in the same fork tree.
    Switch(SessionId),
    /// Undoes the restore with this id.
    Undo(RestoreId),
}

impl VersionAction {
    /// The model that a rerun uses by default, or `None` if that is the session's current one.
    pub fn get_rerun_model(&self) -> Option<ModelChoice> {
        match self {
            Self::Rerun(turn) if turn.failure.read_untracked().is_none() => turn.model.get_value(),
            _ => None,
        }
    }

    pub fn goal(&self) -> Goal {
        match self {
            Self::Branch(turn) => Goal::BeforeTurn(turn.number + 1),
            Self::Edit(turn) | Self::Rerun(turn) | Self::Restore(turn) => Goal::BeforeTurn(turn.number),
            Self::Switch(id) => Goal::Version(id.clone()),
            Self::Undo(id) => Goal::Undo(id.clone()),
        }
    }
}
