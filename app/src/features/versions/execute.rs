//! Executing a [`VersionAction`].

use leptos::prelude::*;
use protocol::files::ChangedFiles;
use protocol::model::ModelChoice;
use protocol::restore::{FileChoice, Forked, Goal, NewFork, NewRestore, Restored};

use crate::api;
use crate::i18n::t;
use crate::state::{AppState, DraftContent, PaneState, SessionState, TurnState, VersionAction};
use crate::ui::toast;

/// The options chosen in the restore dialog.
#[derive(Default)]
pub struct Choices {
    /// `None` leaves the files as they are for now.
    pub files: Option<Vec<FileChoice>>,
    /// The user chose to go on with the current files, so the new version's first turn does not restore any either.
    pub keep_files: bool,
    pub keep_conversation: bool,
    pub model: Option<ModelChoice>,
}

/// Whether `turn` or a later one changed files, or may have.
pub fn discards_file_changes(session: SessionState, turn: TurnState) -> bool {
    let has_changes =
        |later: &TurnState| later.number >= turn.number && *later.files.read_untracked() != ChangedFiles::default();
    let loaded = session.turns.read_untracked();
    loaded.first().is_some_and(|first| first.number > turn.number) || loaded.iter().any(has_changes)
}

/// The query of a preview.
pub fn build_preview_query(goal: &Goal) -> String {
    match goal {
        Goal::BeforeTurn(turn) => format!("before_turn={turn}"),
        Goal::Version(id) => format!("version={id}"),
        Goal::Undo(id) => format!("undo={id}"),
    }
}

/// Forks or restores `session`, then opens the resulting session in `pane`.
pub async fn execute_action(
    app: AppState,
    pane: PaneState,
    session: SessionState,
    action: VersionAction,
    choices: Choices,
) -> api::Result<()> {
    let Choices { files, keep_files, keep_conversation, model } = choices;
    let prompt = match &action {
        VersionAction::Edit(turn) | VersionAction::Restore(turn) => {
            Some(DraftContent { text: turn.prompt.get_value(), attachments: turn.attachments.get_value() })
        }
        _ => None,
    };
    let (session_id, restore_id) = match (action.goal(), files) {
        (Goal::BeforeTurn(before_turn), files) if !keep_conversation => {
            let rerun = matches!(action, VersionAction::Rerun(_));
            let fork = NewFork {
                before_turn,
                restore_files: if keep_files { Some(false) } else { files.is_some().then_some(true) },
                choices: files.unwrap_or_default(),
                rerun,
                model,
                workspace_id: None,
            };
            let Forked { id, restore_id } = api::post(&session.path("forks"), &fork).await?;
            (id, restore_id)
        }
        (Goal::Version(id), None) => (id, None),
        (goal, files) => {
            let restore = NewRestore { goal, choices: files.unwrap_or_default() };
            let Restored { restore_id, session_id } = api::post(&session.path("restores"), &restore).await?;
            (session_id, Some(restore_id))
        }
    };
    let draft = app.drafts.get(Some(&session_id));
    // When the conversation stays, its composer may hold something that the user typed.
    if let Some(prompt) = prompt.filter(|_| draft.content().read_untracked().is_empty()) {
        draft.set(prompt);
    }
    pane.close_restore_dialog();
    pane.open_session(&session_id);
    if let Some(restore_id) = restore_id {
        pane.restored.notify();
        if matches!(action, VersionAction::Undo(_)) {
            // An undo may have overwritten something too, and is a restore like any other.
            let redo = move || pane.propose_action(VersionAction::Undo(restore_id.clone()));
            toast::with_action(t("The restore was undone.", "已撤销恢复。"), t("Redo", "重做"), redo);
        }
    }
    Ok(())
}
