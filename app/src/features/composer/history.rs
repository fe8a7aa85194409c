//! Walking through sent prompts with the arrow keys.

use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::assist::PromptHistory;
use protocol::prompt::references;

use super::editor::Editor;
use crate::api;
use crate::state::SessionState;
use crate::ui::toast;

/// Newest first. With no session, from all of them.
pub async fn fetch_prompts(session: Option<SessionState>, query: &str) -> api::Result<Vec<String>> {
    let scope = session.map(|session| format!("&session_id={}", session.id())).unwrap_or_default();
    Ok(api::get::<PromptHistory>(&format!("prompts?q={}{scope}", api::encode(query))).await?.prompts)
}

#[derive(Clone, Copy)]
pub struct History {
    editor: Editor,
    /// Whether the search dialog is open.
    pub searching: RwSignal<bool>,
    prompts: StoredValue<Vec<String>>,
    loading: StoredValue<bool>,
    /// How many prompts back the walk is. 0 is the draft.
    depth: StoredValue<usize>,
}

impl History {
    pub fn new(editor: Editor) -> Self {
        let (prompts, loading, depth) = Default::default();
        Self { editor, searching: RwSignal::new(false), prompts, loading, depth }
    }

    pub fn is_enabled(self) -> bool {
        self.editor.app.settings.read_untracked().history
    }

    pub fn is_recalling(self) -> bool {
        self.loading.get_value() || self.editor.recalled.read_untracked().is_some()
    }

    /// False when the key should move the caret instead.
    pub fn recall_older(self) -> bool {
        let Some(before) = self.text_to_caret() else { return false };
        if before.contains('\n') || !self.editor.ends_on_same_line("", &before) {
            return false;
        }
        if self.is_recalling() {
            self.recall_at_depth(self.depth.get_value() + 1);
        } else if self.is_enabled() && references(&self.editor.value()).is_empty() {
            self.start();
        } else {
            return false;
        }
        true
    }

    /// False when the key should move the caret instead.
    pub fn recall_newer(self) -> bool {
        let on_last_line = |before: String| self.editor.ends_on_same_line(&before, &self.editor.value());
        let walks = self.is_recalling() && self.text_to_caret().is_some_and(on_last_line);
        if walks {
            self.recall_at_depth(self.depth.get_value().saturating_sub(1));
        }
        walks
    }

    pub fn return_to_draft(self) {
        self.recall_at_depth(0);
    }

    /// Through the end of the caret's word, which wraps as a whole. None while text is selected.
    fn text_to_caret(self) -> Option<String> {
        let (mut text, selection) = (self.editor.value(), self.editor.selection());
        let word = text[selection.end..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        text.truncate(selection.end + word);
        selection.is_empty().then_some(text)
    }

    fn start(self) {
        let draft = self.editor.value();
        self.loading.set_value(true);
        self.depth.set_value(1);
        spawn_local(async move {
            let prompts = toast::report(fetch_prompts(self.editor.target.session, "").await);
            self.loading.try_set_value(false);
            if let Some(prompts) = prompts.filter(|_| self.editor.is_alive() && self.editor.value() == draft) {
                self.prompts.set_value(prompts);
                self.recall_at_depth(self.depth.get_value());
            }
        });
    }

    /// Keys that are pressed while the prompts load still count.
    fn recall_at_depth(self, depth: usize) {
        if self.loading.get_value() {
            return self.depth.set_value(depth);
        }
        let prompts = self.prompts.read_value();
        let depth = depth.min(prompts.len());
        self.depth.set_value(depth);
        self.editor.recall(prompts[..depth].last().cloned());
    }
}
