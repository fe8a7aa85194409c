//! The composer's key bindings. In order of precedence: an open list, the ghost text, history.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

use super::keys::{has_command_modifier, is_confirm_key, is_search_key};
use super::state::ComposerState;
use crate::browser;

/// Outside the box, Ctrl+R stays the browser's.
pub fn listen_for_search(composer: ComposerState) {
    browser::listen(&document(), "keydown", move |event| {
        let key: &KeyboardEvent = event.unchecked_ref();
        let is_in_scope = match key.alt_key() {
            true => browser::closest(&event, "dialog").is_none(),
            false => browser::closest(&event, ".composer-field").is_some(),
        };
        if is_search_key(key) && is_in_scope && composer.editor.pane.owns_event(&event) && composer.history.is_enabled()
        {
            event.prevent_default();
            composer.history.searching.set(true);
        }
    });
}

pub fn handle_keydown(composer: ComposerState, event: &KeyboardEvent) {
    if !browser::is_ime_event(event) && untrack(|| dispatch_key(composer, event)) {
        event.prevent_default();
    }
}

/// False leaves the key to the browser.
fn dispatch_key(composer: ComposerState, event: &KeyboardEvent) -> bool {
    let ComposerState { completion, history, optimizer, predictor, .. } = composer;
    let (key, command_key) = (event.key(), has_command_modifier(event));
    let plain = !(command_key || event.shift_key() || event.alt_key());
    match key.as_str() {
        "ArrowLeft" | "ArrowRight" | "Home" | "End" => {
            completion.close();
            return false;
        }
        "Enter" if plain && completion.is_open() => completion.when_current(move || handle_enter_in_list(composer)),
        "Enter" if is_confirm_key(event) => composer.submit(command_key),
        "z" if command_key && !event.shift_key() && optimizer.is_untouched() => optimizer.undo(),
        _ if !plain => return false,
        "Tab" if completion.is_open() => completion.when_current(move || _ = completion.accept()),
        "ArrowUp" | "ArrowDown" if completion.active().is_some() => completion.step(key == "ArrowDown"),
        "Escape" if completion.is_open() => completion.close(),
        "Tab" if predictor.rest.read().is_some() => predictor.accept(),
        "ArrowUp" => return history.recall_older(),
        "ArrowDown" => return history.recall_newer(),
        "Escape" if history.is_recalling() => history.return_to_draft(),
        "Escape" if optimizer.is_running() => optimizer.cancel(),
        "Escape" if predictor.rest.read().is_some() => predictor.dismiss(),
        _ => return false,
    }
    true
}

/// With nothing left to complete, Enter does what it does without a list.
fn handle_enter_in_list(composer: ComposerState) {
    if composer.completion.would_change_text() {
        composer.choose_completion();
    } else if browser::is_touch_screen() {
        composer.editor.replace_range(composer.editor.selection(), "\n");
    } else {
        composer.submit(false);
    }
}
