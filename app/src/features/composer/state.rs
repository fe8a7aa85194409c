//! The state of one composer, and submitting its draft.

use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::prompt::{Attachment, NewPrompt};

use super::attachments::Uploads;
use super::commands::{CommandContext, run_command};
use super::completion::Completion;
use super::editor::Editor;
use super::history::History;
use super::optimize::Optimizer;
use super::prediction::Predictor;
use crate::state::{DraftContent, Target};
use crate::ui::toast;

#[derive(Clone, Copy)]
pub struct ComposerState {
    pub editor: Editor,
    pub completion: Completion,
    pub history: History,
    pub optimizer: Optimizer,
    pub predictor: Predictor,
    pub uploads: Uploads,
    pub sending: RwSignal<bool>,
    /// Whether a turn is running or waiting.
    pub busy: Memo<bool>,
}

impl ComposerState {
    pub fn new(target: Target) -> Self {
        let editor = Editor::new(target);
        Self {
            editor,
            completion: Completion::new(editor),
            history: History::new(editor),
            optimizer: Optimizer::new(editor),
            predictor: Predictor::new(editor),
            uploads: Uploads::new(editor),
            sending: RwSignal::new(false),
            busy: Memo::new(move |_| target.session.is_some_and(|session| session.is_busy())),
        }
    }

    /// Reactive.
    pub fn can_send(self) -> bool {
        let has_attachments = !self.editor.target.draft.content().read().attachments.is_empty();
        (has_attachments || !self.editor.text.read().trim().is_empty()) && self.uploads.are_ready()
    }

    /// Runs the command that the draft starts with, or else sends the draft.
    pub fn submit(self, steer: bool) {
        let Self { editor, completion, history, optimizer, .. } = self;
        completion.close();
        if !run_command(CommandContext { editor, history, optimizer }) {
            self.send(steer);
        }
    }

    /// Accepts the selected completion, and runs it if it is a command.
    pub fn choose_completion(self) {
        if self.completion.accept_command() {
            self.submit(false);
        }
    }

    /// The draft stays until the server has it, so neither a failure nor a reload can lose it.
    fn send(self, steer: bool) {
        if self.sending.get_untracked() || !untrack(|| self.can_send()) {
            return;
        }
        let editor = self.editor;
        editor.commit();
        self.sending.set(true);
        let DraftContent { text, attachments } = editor.target.draft.content().get_untracked();
        let prompt = NewPrompt { text, attachments, steer: steer && self.busy.get_untracked() };
        spawn_local(async move {
            match editor.target.send(&prompt).await {
                Ok(()) => {
                    editor.target.draft.update(|draft| remove_sent_content(draft, &prompt.text, &prompt.attachments))
                }
                Err(error) => {
                    let problem = TextProp::from(move || tf!("Not sent. {error}", "未能发送。{error}"));
                    if editor.is_alive() { editor.problem.set(Some(problem)) } else { toast::error(problem) }
                }
            }
            self.sending.try_set(false);
        });
    }
}

/// Leaves what was added while the prompt was on its way.
fn remove_sent_content(draft: &mut DraftContent, text: &str, attachments: &[Attachment]) {
    if let Some(typed_since) = draft.text.strip_prefix(text) {
        draft.text = typed_since.to_owned();
    }
    draft.attachments.retain(|attachment| !attachments.contains(attachment));
}
