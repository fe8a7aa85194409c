//! The language of the tab.

use leptos::prelude::*;

use crate::browser;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    English,
    Chinese,
}

impl Language {
    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh",
        }
    }

    pub(super) fn preferred() -> Self {
        let code = browser::load::<String>("language").or_else(|| window().navigator().language()).unwrap_or_default();
        if code.starts_with("zh") { Self::Chinese } else { Self::English }
    }
}

thread_local! {
    static LANGUAGE: ArcRwSignal<Language> = ArcRwSignal::new(Language::preferred());
}

pub(super) fn apply_language(language: Language) {
    LANGUAGE.with(|current| current.maybe_update(|current| std::mem::replace(current, language) != language));
}

pub fn language() -> Language {
    // Event handlers read it too, on purpose.
    let _zone = leptos::reactive::diagnostics::SpecialNonReactiveZone::enter();
    LANGUAGE.with(Get::get)
}

pub fn set_language(language: Language) {
    browser::save("language", language.code());
    apply_language(language);
}
