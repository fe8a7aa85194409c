//! Copying text.

use std::time::Duration;

use icondata_lu::{LuCheck, LuCopy};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::ClipboardEvent;

use super::basics::{Icon, text};
use super::toast;
use crate::browser::Listener;
use crate::i18n::{t, tr};

const CONFIRMATION: Duration = Duration::from_millis(1_500);

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = document, js_name = execCommand)]
    fn exec_command(command: &str) -> bool;
}

/// Call it from a click. `confirm(true)` runs once the text is copied, and `confirm(false)` a moment later.
pub fn copy(content: String, confirm: impl Fn(bool) + 'static) {
    spawn_local(async move {
        if write(content).await {
            confirm(true);
            set_timeout(move || confirm(false), CONFIRMATION);
        } else {
            toast::error(t("The browser did not allow copying.", "浏览器不允许复制。"));
        }
    });
}

async fn write(content: String) -> bool {
    if window().is_secure_context() {
        return JsFuture::from(window().navigator().clipboard().write_text(&content)).await.is_ok();
    }
    // A plain-http address, as on a LAN, has no `navigator.clipboard`.
    let _listener = Listener::new(&document(), "copy", move |event| {
        if let Some(data) = event.unchecked_ref::<ClipboardEvent>().clipboard_data() {
            _ = data.set_data("text/plain", &content);
            event.prevent_default();
        }
    });
    exec_command("copy")
}

/// `content` is read at the click.
#[component]
pub fn CopyButton(#[prop(into)] content: TextProp, #[prop(into)] label: TextProp) -> impl IntoView {
    let copied = RwSignal::new(false);
    let label = text(label);
    let name = move || if copied.get() { tr("Copied", "已复制").to_owned() } else { label() };
    let click = move |_| copy(content.get().into_owned(), move |shown| _ = copied.try_set(shown));
    view! {
        <button type="button" class="icon-button small" aria-label=name.clone() title=name on:click=click>
            {move || view! { <Icon icon=if copied.get() { LuCheck } else { LuCopy } /> }}
        </button>
    }
}
