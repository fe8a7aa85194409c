//! The text area, over a copy of its text that sets its height, marks references and carries the ghost text.

use leptos::prelude::*;
use protocol::assist::MAX_PREDICTION_CHARS;
use protocol::prompt::references;
use wasm_bindgen::JsCast;
use web_sys::Event;

use super::editor::Editor;
use super::shortcuts;
use super::state::ComposerState;
use crate::browser;
use crate::i18n::{t, tr};

/// Keeps a pasted log full of `@` from becoming thousands of elements.
const MAX_MARKED_REFERENCES: usize = 100;

#[component]
pub fn Field(composer: ComposerState) -> impl IntoView {
    let ComposerState { editor, completion, predictor, uploads, .. } = composer;
    Effect::new(move || {
        // On a phone, focus would raise the keyboard over what the user came to read.
        if editor.node.get().is_some() && !browser::is_touch_screen() {
            request_animation_frame(move || focus_on_mount(editor));
        }
    });
    let input = move |event: Event| {
        editor.commit();
        completion.follow_caret();
        if !event.dyn_ref::<web_sys::InputEvent>().is_some_and(|input| input.is_composing()) {
            predictor.drop_unless_matching();
        }
    };
    Effect::new(move || {
        editor.text.track();
        request_animation_frame(move || reveal_end(editor));
    });
    let ghost_id = StoredValue::new(browser::unique_id());
    let has_ghost = move || predictor.rest.read().is_some();
    let placeholder = move || match () {
        () if has_ghost() => "",
        () if composer.busy.get() => tr("Queue a follow-up, or steer this turn", "排队发送，或中途引导这一轮"),
        () if editor.target.options().plan_mode => tr("Describe what to plan", "描述要规划的内容"),
        () => tr("Ask, or describe a change", "提问，或描述要做的改动"),
    };
    let ghost = move || {
        let rest = predictor.rest.get()?;
        let cut = rest.char_indices().nth(MAX_PREDICTION_CHARS).map(|(end, _)| format!("{}…", &rest[..end]));
        Some(view! {
            <span class="ghost" role="button" on:click=move |_| predictor.accept()>
                <span class="visually-hidden">{t("Use the prediction: ", "使用预测：")}</span>
                <span id=ghost_id.get_value()>{cut.unwrap_or(rest).replace('\n', " ")}</span>
                <kbd>"Tab"</kbd>
            </span>
        })
    };
    view! {
        <div class="composer-scroll">
            <div class="composer-field">
                <div class="composer-mirror">
                    <span aria-hidden="true">{move || marked_text(editor)}</span>
                    {ghost}
                </div>
                <textarea
                    node_ref=editor.node
                    rows="1"
                    aria-label=t("Message", "消息")
                    aria-autocomplete="list"
                    aria-describedby=move || has_ghost().then(|| ghost_id.get_value())
                    aria-controls=move || completion.active().map(|_| completion.options.list_id())
                    aria-activedescendant=move || completion.options.active_option_id()
                    placeholder=placeholder
                    on:input=input
                    on:compositionend=move |_| predictor.drop_unless_matching()
                    on:keydown=move |event| shortcuts::handle_keydown(composer, &event)
                    on:paste=move |event| uploads.paste(event.unchecked_ref())
                    on:click=move |_| completion.close()
                    on:blur=move |_| completion.close()
                ></textarea>
            </div>
        </div>
    }
}

/// Leaves the focus with another pane, or with a survey, a field or a menu that has it.
fn focus_on_mount(editor: Editor) {
    let in_use =
        document().query_selector(".turn :focus, input:focus, [popovertarget]:focus, :popover-open:focus-within");
    if editor.is_alive() && editor.pane.is_active() && !matches!(in_use, Ok(Some(_))) {
        editor.focus();
    }
}

/// The browser follows the caret before the box has grown, and not at all when a script wrote the text.
fn reveal_end(editor: Editor) {
    if editor.is_alive()
        && editor.selection().start == editor.value().len()
        && let Some(scroller) = editor.node.get_untracked().and_then(|node| node.closest(".composer-scroll").ok()?)
    {
        scroller.set_scroll_top(scroller.scroll_height());
    }
}

/// The pieces are attributes that the style sheet draws, so that Find in page does not see the text twice.
fn marked_text(editor: Editor) -> impl IntoView {
    let text = editor.text.read();
    let piece = |text: &str, marked: bool| view! { <span class:reference=marked data-text=text.to_owned()></span> };
    let (mut pieces, mut copied) = (Vec::new(), 0);
    let found = if editor.app.settings.read().references { references(&text) } else { Vec::new() };
    for reference in found.into_iter().take(MAX_MARKED_REFERENCES) {
        pieces.push(piece(&text[copied..reference.span.start], false));
        copied = reference.span.end;
        pieces.push(piece(&text[reference.span], true));
    }
    pieces.push(piece(&text[copied..], false));
    pieces
}
