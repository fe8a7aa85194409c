//! Light, dark, or as the system says.

use leptos::prelude::*;

use crate::browser;

/// `system`, `light` or `dark`.
pub fn current() -> String {
    browser::load("theme").unwrap_or_else(|| "system".to_owned())
}

pub fn choose(theme: &str) {
    browser::save("theme", theme);
    apply(theme);
}

pub fn apply(theme: &str) {
    if let Some(root) = document().document_element() {
        _ = root.set_attribute("data-theme", theme);
    }
}
