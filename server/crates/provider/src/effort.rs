//! The names that services give to efforts.

use protocol::model::Effort;

/// OpenAI's names, which most chat servers share: the exact one, then the nearest that every reasoning model has.
pub(crate) fn openai_names(effort: Effort) -> &'static [&'static str] {
    match effort {
        Effort::Off => &["none", "low"],
        Effort::Low => &["low"],
        Effort::Medium => &["medium"],
        Effort::High => &["high"],
        Effort::Max => &["xhigh", "high"],
    }
}
