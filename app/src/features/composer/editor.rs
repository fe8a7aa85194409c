//! The text in the box, its selection, and the ways to replace it without losing a draft.

use std::ops::Range;

use leptos::html;
use leptos::prelude::*;
use protocol::team::Role;
use wasm_bindgen::prelude::*;
use web_sys::HtmlTextAreaElement;

use crate::browser;
use crate::state::{AppState, Draft, DraftContent, PaneState, SessionState, Target, use_app, use_pane};

#[wasm_bindgen]
extern "C" {
    /// The only way to edit a text area that keeps the browser's undo history.
    #[wasm_bindgen(js_namespace = document, js_name = execCommand)]
    fn exec_command(command: &str, show_ui: bool, value: &str);
}

/// Ranges are in bytes of [`Editor::value`].
#[derive(Clone, Copy)]
pub struct Editor {
    pub app: AppState,
    pub pane: PaneState,
    pub target: Target,
    /// Only the owner of a shared session changes its model and modes, and goes back.
    pub is_owner: bool,
    pub node: NodeRef<html::Textarea>,
    /// What the box shows: the recalled prompt, or else the draft.
    pub text: Memo<String>,
    /// An earlier prompt that covers the draft until it is edited or sent.
    pub recalled: RwSignal<Option<String>>,
    /// The last draft that was replaced.
    pub replaced: Draft,
    /// Why the last action failed.
    pub problem: RwSignal<Option<TextProp>>,
    /// What [`Editor::fill`] wrote last. It is not the user's work, so it is not worth keeping.
    filled: StoredValue<String>,
}

impl Editor {
    pub fn new(target: Target) -> Self {
        let recalled: RwSignal<Option<String>> = RwSignal::default();
        let (app, session_id) = (use_app(), target.session.map(SessionState::id));
        let editor = Self {
            app,
            pane: use_pane(),
            target,
            is_owner: target.session.is_none_or(|session| untrack(|| session.role()) == Role::Owner),
            node: NodeRef::new(),
            text: Memo::new(move |_| recalled.get().unwrap_or_else(|| target.draft.content().read().text.clone())),
            recalled,
            replaced: app.drafts.get_replaced(session_id.as_ref()),
            problem: RwSignal::default(),
            filled: StoredValue::default(),
        };
        Effect::new(move || {
            let text = editor.text.get();
            // Writing the same text again would end an input method's composition.
            if let Some(node) = editor.node.get().filter(|node| node.value() != text) {
                node.set_value(&text);
            }
        });
        editor
    }

    pub fn is_alive(self) -> bool {
        !self.filled.is_disposed()
    }

    fn element(self) -> HtmlTextAreaElement {
        self.node.get_untracked().expect("the box is drawn before anything can act on it")
    }

    pub fn value(self) -> String {
        self.element().value()
    }

    pub fn focus(self) {
        _ = self.element().focus();
    }

    /// For when the focused control is removed. On a touch screen it would raise the keyboard, so it does nothing.
    pub fn refocus(self) {
        if !browser::is_touch_screen() {
            self.focus();
        }
    }

    pub fn open_model_picker(self) {
        if let Ok(Some(card)) = self.element().closest(".composer-card")
            && let Some(pill) = browser::find_all(&card, ".composer-toolbar > .pill").first()
        {
            pill.click();
        }
    }

    /// Whether `first` and `second` end on the same line when wrapped to the width of the text area.
    pub fn ends_on_same_line(self, first: &str, second: &str) -> bool {
        let Some(field) = self.element().parent_element() else { return false };
        let Ok(ruler) = document().create_element("div") else { return false };
        ruler.set_class_name("composer-mirror ruler");
        _ = field.append_child(&ruler);
        let measure_height = |text| {
            ruler.set_text_content(Some(text));
            ruler.client_height()
        };
        let is_same_height = measure_height(first) == measure_height(second);
        ruler.remove();
        is_same_height
    }

    pub fn selection(self) -> Range<usize> {
        let (node, text) = (self.element(), self.value());
        let offset = |units: Result<Option<u32>, _>| byte_offset(&text, units.ok().flatten().unwrap_or(0) as usize);
        offset(node.selection_start())..offset(node.selection_end())
    }

    pub fn select(self, range: Range<usize>) {
        let text = self.value();
        let units = |bytes| text[..text.floor_char_boundary(bytes)].encode_utf16().count() as u32;
        _ = self.element().set_selection_range(units(range.start), units(range.end));
    }

    /// Makes what the box shows the draft.
    pub fn commit(self) {
        if self.recalled.read_untracked().is_some() {
            self.back_up_draft();
            self.recalled.set(None);
        }
        self.problem.maybe_update(|problem| problem.take().is_some());
        self.target.draft.update(|draft| draft.text = self.value());
    }

    /// Replaces `range` as typing would, `input` event included.
    pub fn replace_range(self, range: Range<usize>, text: &str) {
        self.focus();
        self.select(range);
        exec_command("insertText", false, text);
    }

    /// Replaces the draft, with the caret at the end.
    pub fn set_text(self, text: &str) {
        self.element().set_value(text);
        self.commit();
    }

    pub fn fill(self, text: &str) {
        if self.target.draft.content().read_untracked().text != text {
            self.back_up_draft();
        }
        self.set_text(text);
        self.filled.set_value(self.value());
        self.focus();
    }

    pub fn has_filled_text(self) -> bool {
        *self.text.read() == *self.filled.read_value()
    }

    pub fn back_up_draft(self) {
        let text = self.target.draft.content().read_untracked().text.clone();
        if !text.trim().is_empty() && text != *self.filled.read_value() {
            self.replaced.update(|replaced| replaced.text = text);
        }
    }

    /// Swaps the replaced draft with whatever has been written since.
    pub fn restore_replaced(self) {
        let earlier = self.replaced.content().get_untracked().text;
        self.replaced.set(DraftContent::default());
        self.fill(&earlier);
        self.filled.set_value(String::new());
    }

    /// Covers the draft with an earlier prompt, or with `None` uncovers it.
    pub fn recall(self, prompt: Option<String>) {
        self.recalled.set(prompt);
        self.element().set_value(&self.text.read_untracked());
    }
}

/// Browsers count in UTF-16 units.
fn byte_offset(text: &str, units: usize) -> usize {
    let mut seen = 0;
    let past = text.char_indices().find(|(_, c)| {
        seen += c.len_utf16();
        seen > units
    });
    past.map_or(text.len(), |(at, _)| at)
}
