//! What the user sent.

use icondata_lu::LuFileText;
use leptos::prelude::*;
use protocol::prompt::{Attachment, references};

use super::basics::Icon;
use crate::i18n::tr;
use crate::{api, format};

/// A prompt past either limit shows only its start until it is opened.
const FOLDED_LINES: usize = 12;
const FOLDED_BYTES: usize = 1_200;

#[component]
pub fn Prompt(text: String, attachments: Vec<Attachment>) -> impl IntoView {
    let line_cut = text.trim_end().match_indices('\n').nth(FOLDED_LINES - 1).map_or(text.len(), |(at, _)| at);
    let cut = text.floor_char_boundary(line_cut.min(FOLDED_BYTES));
    let (is_long, is_blank) = (cut < text.len(), text.is_empty());
    let open = RwSignal::new(!is_long);
    let toggle = is_long.then(|| {
        view! {
            <button
                type="button"
                class="prompt-toggle"
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.update(|open| *open = !*open)
            >
                {move || if open.get() { tr("Show less", "收起") } else { tr("Show all", "展开全部") }}
            </button>
        }
    });
    let files = (!attachments.is_empty())
        .then(|| view! { <div class="prompt-files">{attachments.into_iter().map(attachment).collect_view()}</div> });
    view! {
        <div class="prompt">
            {files} <div class="prompt-bubble" hidden=is_blank>
                <p class:folded=move || !open.get()>{move || marked(if open.get() { &text } else { &text[..cut] })}</p>
                {toggle}
            </div>
        </div>
    }
}

fn marked(text: &str) -> Vec<AnyView> {
    let (mut parts, mut done) = (Vec::new(), 0);
    for reference in references(text) {
        parts.push(text[done..reference.span.start].to_owned().into_any());
        done = reference.span.end;
        parts.push(view! { <span class="prompt-reference">{text[reference.span].to_owned()}</span> }.into_any());
    }
    parts.push(text[done..].to_owned().into_any());
    parts
}

fn attachment(file: Attachment) -> impl IntoView {
    let url = api::url(&format!("attachments/{}", file.id));
    let content = if file.is_image() {
        view! { <img src=url.clone() alt=file.name loading="lazy" /> }.into_any()
    } else {
        view! {
            <Icon icon=LuFileText />
            <span class="truncate">{file.name}</span>
            <span class="hint">{format::bytes(file.size)}</span>
        }
        .into_any()
    };
    view! {
        <a class="prompt-file card" href=url target="_blank" rel="noopener">
            {content}
        </a>
    }
}
