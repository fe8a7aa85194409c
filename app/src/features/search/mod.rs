//! The palette, which finds sessions, turns and actions, and the sheet of shortcuts.

mod actions;
mod command_key;
mod entry;

mod palette;
mod shortcuts;

use icondata_lu::LuSearch;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

use self::command_key::{get_command_key_label, has_command_modifier};
use self::palette::Palette;
use self::shortcuts::ShortcutSheet;
use crate::browser;
use crate::features::workspaces::AddWorkspace;
use crate::i18n::t;
use crate::state::{Overlay, use_app};
use crate::ui::Icon;

/// Hosts this feature's dialogs, and listens for the keys that open them.
#[component]
pub fn SearchDialogs() -> impl IntoView {
    let shown = use_app().overlay;
    browser::listen(&document(), "keydown", move |event| {
        // Autofill sends a `keydown` that is no keyboard event.
        let Some(key) = event.dyn_ref::<KeyboardEvent>().filter(|key| has_command_modifier(key)) else { return };
        let requested = match key.key().as_str() {
            "k" | "K" if !key.shift_key() => Overlay::Palette,
            "/" => Overlay::Shortcuts,
            _ => return,
        };
        // Another dialog may hold work that leaving the page would lose.
        if shown.get_untracked().is_some() || browser::closest(&event, "dialog").is_none() {
            event.prevent_default();
            shown.set((shown.get_untracked() != Some(requested)).then_some(requested));
        }
    });
    move || {
        shown.get().map(|overlay| match overlay {
            Overlay::Palette => view! { <Palette /> }.into_any(),
            Overlay::Shortcuts => view! { <ShortcutSheet /> }.into_any(),
            Overlay::AddWorkspace => view! { <AddWorkspace on_close=move || shown.set(None) /> }.into_any(),
        })
    }
}

/// A row of the sidebar.
#[component]
pub fn SearchButton() -> impl IntoView {
    let overlay = use_app().overlay;
    view! {
        <button
            type="button"
            class="side-row search-button"
            aria-keyshortcuts="Control+K Meta+K"
            on:click=move |_| overlay.set(Some(Overlay::Palette))
        >
            <Icon icon=LuSearch />
            <span class="spacer">{t("Search", "搜索")}</span>
            <kbd aria-hidden="true">{get_command_key_label()} " K"</kbd>
        </button>
    }
}
