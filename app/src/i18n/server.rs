//! Translates the server's messages, which arrive as English text with an optional [`Reason`].

use protocol::messages::Reason;

use super::language::{Language, language};

/// Returns the message in the current language, or `text` if `reason` is absent or unknown.
pub fn translate_message(text: &str, reason: Option<&Reason>) -> String {
    let translation = match language() {
        Language::English => None,
        Language::Chinese => reason.and_then(Reason::to_chinese),
    };
    translation.unwrap_or_else(|| text.to_owned())
}
