//! English and Chinese. Each string is written as a pair where it is used, so neither can be missing.

mod language;
mod server;

use leptos::prelude::*;

use self::language::apply_language;
pub use self::language::{Language, language, set_language};
pub use self::server::translate_message;
use crate::browser;

/// Formats in the current language: `tf!("{n} files", "{n} 个文件")`. Call it inside a closure to stay reactive.
macro_rules! tf {
    ($english:literal, $chinese:literal $(, $argument:expr)* $(,)?) => {
        match $crate::i18n::language() {
            $crate::i18n::Language::English => format!($english $(, $argument)*),
            $crate::i18n::Language::Chinese => format!($chinese $(, $argument)*),
        }
    };
}

/// Keeps the document in the chosen language, also when another tab chooses.
pub fn follow_language() {
    browser::listen(&window(), "storage", |_| apply_language(Language::preferred()));
    Effect::new(|| {
        let is_chinese = language() == Language::Chinese;
        if let Some(root) = document().document_element() {
            _ = root.set_attribute("lang", if is_chinese { "zh-Hans" } else { "en" });
        }
    });
}

/// A string that follows the language, for a child, an attribute or a `TextProp`: `{t("Send", "发送")}`.
pub fn t(english: &'static str, chinese: &'static str) -> impl Fn() -> &'static str + Copy + Send + Sync {
    move || tr(english, chinese)
}

/// The string in the current language, for use inside a closure or a handler.
pub fn tr(english: &'static str, chinese: &'static str) -> &'static str {
    match language() {
        Language::English => english,
        Language::Chinese => chinese,
    }
}

/// "1 file", "2 files" or "2 个文件".
pub fn count(n: usize, one: &str, many: &str, chinese: &str) -> String {
    let english = if n == 1 { one } else { many };
    tf!("{n} {english}", "{n} {chinese}")
}
