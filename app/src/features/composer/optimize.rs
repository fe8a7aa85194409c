//! Optimize: has the draft or its selection rewritten, and can take that back exactly.

use std::ops::Range;

use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::assist::{MAX_OPTIMIZE_BYTES, Rewrite, RewriteRequest};
use protocol::prompt::references;

use super::editor::Editor;
use crate::i18n::t;
use crate::signals::set_changed;
use crate::ui::toast;
use crate::{api, browser};

#[derive(Clone, Copy)]
pub struct Optimizer {
    editor: Editor,
    /// The number of the request in progress, and the text that it is for.
    request: RwSignal<Option<(u32, String)>>,
    steps: RwSignal<Vec<Step>>,
}

/// A rewrite that can be undone.
struct Step {
    before: String,
    selection: Range<usize>,
    after: String,
}

impl Optimizer {
    pub fn new(editor: Editor) -> Self {
        let optimizer = Self { editor, request: RwSignal::default(), steps: RwSignal::default() };
        Effect::new(move || {
            let text = editor.text.get();
            if optimizer.request.read_untracked().as_ref().is_some_and(|(_, asked)| *asked != text) {
                optimizer.cancel();
            }
            if (text.is_empty() || editor.has_filled_text()) && !optimizer.steps.read_untracked().is_empty() {
                optimizer.forget();
            }
        });
        optimizer
    }

    /// Reactive.
    pub fn is_running(self) -> bool {
        self.request.read().is_some()
    }

    /// Reactive.
    pub fn can_undo(self) -> bool {
        !self.steps.read().is_empty()
    }

    /// Whether the box holds just what the last rewrite left.
    pub fn is_untouched(self) -> bool {
        self.steps.read_untracked().last().is_some_and(|step| step.after == self.editor.value())
    }

    pub fn cancel(self) {
        set_changed(self.request, None);
    }

    pub fn forget(self) {
        self.steps.set(Vec::new());
    }

    pub fn undo(self) {
        if !self.is_untouched() {
            self.editor.back_up_draft();
        }
        let Some(step) = self.steps.write().pop() else { return };
        self.editor.set_text(&step.before);
        self.editor.focus();
        self.editor.select(step.selection);
    }

    pub fn start(self) {
        let editor = self.editor;
        editor.commit();
        let (text, selection) = (editor.value(), editor.selection());
        let range = get_rewrite_range(&text, selection.clone());
        if range.len() > MAX_OPTIMIZE_BYTES {
            let problem =
                t("This is too long to optimize. Select a part of it.", "内容太长，无法优化。请选中其中一部分。");
            return editor.problem.set(Some(problem.into()));
        }
        let session_id = editor.target.session.map(|session| session.id());
        let body =
            RewriteRequest { text: text[range.clone()].into(), session_id, model: untrack(|| editor.target.model()) };
        let request = Some((browser::unique_number(), text.clone()));
        self.request.set(request.clone());
        spawn_local(async move {
            let answer = api::post::<Rewrite>("optimize", &body).await;
            if self.request.try_get_untracked() != Some(request) {
                return;
            }
            self.cancel();
            match answer.map_err(TextProp::from).and_then(|rewrite| splice(&text, range, &rewrite.text)) {
                Ok(after) if after == text => toast::show(t("The draft is already clear.", "草稿已经足够清晰。")),
                Ok(after) => {
                    editor.set_text(&after);
                    self.steps.write().push(Step { before: text, selection, after: editor.value() });
                }
                Err(reason) => {
                    let problem = move || tf!("Your draft is unchanged. {}", "草稿未改动。{}", reason.get());
                    editor.problem.set(Some(problem.into()));
                }
            }
        });
    }
}

/// The selection or else everything, widened to whole references and without the space around it.
fn get_rewrite_range(text: &str, selection: Range<usize>) -> Range<usize> {
    let mut range = if text[selection.clone()].trim().is_empty() { 0..text.len() } else { selection };
    for span in references(text).into_iter().map(|reference| reference.span) {
        if span.start < range.end && range.start < span.end {
            range = range.start.min(span.start)..range.end.max(span.end);
        }
    }
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[start..range.end].trim_end().len()
}

/// The server has checked the rewrite by itself, but the text on either side of it can still run into a reference.
fn splice(text: &str, range: Range<usize>, rewrite: &str) -> Result<String, TextProp> {
    let spliced = [&text[..range.start], rewrite, &text[range.end..]].concat();
    let paths = |text| references(text).into_iter().map(|reference| reference.path);
    let changed = || t("The rewrite changed the references.", "改写结果改动了文件引用。").into();
    if paths(text).eq(paths(&spliced)) { Ok(spliced.clone()) } else { Err(changed()) }
}
