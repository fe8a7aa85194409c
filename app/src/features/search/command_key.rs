//! The platform's modifier for shortcuts: ⌘ or Ctrl.

use leptos::prelude::window;
use web_sys::KeyboardEvent;

fn is_apple() -> bool {
    window().navigator().user_agent().is_ok_and(|agent| agent.contains("Mac OS X"))
}

pub fn get_command_key_label() -> &'static str {
    if is_apple() { "⌘" } else { "Ctrl" }
}

/// On a Mac, Ctrl+K belongs to text fields, where it deletes the rest of the line.
pub fn has_command_modifier(key: &KeyboardEvent) -> bool {
    !key.alt_key() && (key.meta_key() || (key.ctrl_key() && !is_apple()))
}
