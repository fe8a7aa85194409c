//! A field with a secret to copy.

use leptos::prelude::*;

use crate::i18n::t;
use crate::ui::{CopyButton, text};

/// A secret that the server will not show again.
#[component]
pub fn ShownOnce(#[prop(into)] label: TextProp, secret: String) -> impl IntoView {
    let select = |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! {
        <div class="shown-once">
            <label class="field spacer">
                <span>{text(label)}</span>
                <input class="input mono" readonly value=secret.clone() on:focus=select />
            </label>
            <CopyButton label=t("Copy", "复制") content=move || secret.clone() />
        </div>
    }
}
