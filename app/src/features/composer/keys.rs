//! The key combinations that several parts of the composer recognize.

use web_sys::KeyboardEvent;

use crate::browser;

/// Enter, where it does not make a new line: without Shift, and on a touch screen only with Ctrl or Cmd.
pub fn is_confirm_key(event: &KeyboardEvent) -> bool {
    event.key() == "Enter"
        && !event.shift_key()
        && !event.alt_key()
        && (has_command_modifier(event) || !browser::is_touch_screen())
}

/// Alt+R or Ctrl+R. Option+R types a character, so this goes by the key's code. Both together are AltGr.
pub fn is_search_key(event: &KeyboardEvent) -> bool {
    event.alt_key() != event.ctrl_key() && !event.shift_key() && !event.meta_key() && event.code() == "KeyR"
}

pub fn has_command_modifier(event: &KeyboardEvent) -> bool {
    event.ctrl_key() || event.meta_key()
}
