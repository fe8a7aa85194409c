//! The dialog that searches sent prompts. Choosing one fills the composer and sends nothing.

use icondata_lu::LuHistory;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::KeyboardEvent;

use super::editor::Editor;
use super::history::{self, History};
use super::keys;
use crate::browser;
use crate::i18n::{t, tr};
use crate::signals::Latest;
use crate::ui::listbox::{Entry, Listbox, Options};
use crate::ui::{Dialog, Segmented};

/// Lets a burst of keys share one request.
const SEARCH_DELAY_MS: i32 = 60;
const PREVIEW_BYTES: usize = 300;
/// Of a long prompt, how much is shown before the match.
const LEAD_BYTES: usize = 60;

#[component]
pub fn HistorySearch(editor: Editor, history: History) -> impl IntoView {
    let (query, everywhere) = (RwSignal::new(String::new()), RwSignal::new(false));
    let (options, failure) = (Options::default(), RwSignal::new(None));
    // Enter waits for the search in progress, so that it never takes a match for an older query.
    let (latest, in_progress, confirmed) = (Latest::default(), StoredValue::new(false), StoredValue::new(false));
    let choose = move || {
        let Some(prompt) = options.chosen() else { return };
        editor.fill(&prompt);
        history.searching.set(false);
        // The box cannot take the focus until the dialog has gone.
        request_animation_frame(move || _ = editor.is_alive().then(|| editor.focus()));
    };
    Effect::new(move || {
        let (query, session) = (query.get(), editor.target.session.filter(|_| !everywhere.get()));
        let is_latest = latest.start();
        in_progress.set_value(true);
        spawn_local(async move {
            browser::sleep(if query.is_empty() { 0 } else { SEARCH_DELAY_MS }).await;
            if !is_latest() {
                return;
            }
            let found = history::fetch_prompts(session, &query).await;
            if is_latest() {
                in_progress.set_value(false);
                failure.set(found.as_ref().err().map(ToString::to_string));
                options.show(Some(found.into_iter().flatten().map(|prompt| entry(prompt, &query)).collect()));
                if confirmed.try_update_value(std::mem::take) == Some(true) {
                    choose();
                }
            }
        });
    });
    let keydown = move |event: KeyboardEvent| {
        match event.key().as_str() {
            _ if browser::is_ime_event(&event) => return,
            "Enter" if in_progress.get_value() => confirmed.set_value(true),
            "Enter" => choose(),
            "ArrowUp" => options.step(false),
            "ArrowDown" => options.step(true),
            _ if keys::is_search_key(&event) => options.step(true),
            _ => return,
        }
        event.prevent_default();
    };
    let scope = editor.target.session.map(|_| {
        view! {
            <Segmented
                label=t("Where to search", "搜索范围")
                options=vec![t("This session", "当前会话").into(), t("All sessions", "全部会话").into()]
                selected=Signal::derive(move || usize::from(everywhere.get()))
                on_select=move |index: usize| everywhere.set(index == 1)
            />
        }
    });
    let empty = move || failure.get().unwrap_or_else(|| tr("No prompt matches.", "没有匹配的消息。").to_owned());
    view! {
        <Dialog title=t("Prompt history", "历史消息") class="history-search" on_close=move || history.searching.set(false)>
            <div class="history-query" on:keydown=keydown>
                <input
                    class="input"
                    role="combobox"
                    autofocus
                    autocomplete="off"
                    aria-label=t("Search prompts", "搜索历史消息")
                    placeholder=t("Search prompts", "搜索历史消息")
                    aria-controls=options.list_id()
                    aria-expanded=move || options.active().is_some().to_string()
                    aria-activedescendant=move || options.active_option_id()
                    on:input=move |event| query.set(event_target_value(&event))
                />
                {scope}
            </div>
            <Listbox label=t("Earlier prompts", "历史消息") options empty on_choose=choose />
        </Dialog>
    }
}

/// Shows the part of `prompt` in which the query's first word is.
fn entry(prompt: String, query: &str) -> Entry {
    let word = query.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let found = prompt.to_ascii_lowercase().find(&word).unwrap_or(0);
    let shown = &prompt[prompt.floor_char_boundary(found.saturating_sub(LEAD_BYTES))..];
    let ellipsis = if shown.len() < prompt.len() { "…" } else { "" };
    let title = format!("{ellipsis}{}", &shown[..shown.floor_char_boundary(PREVIEW_BYTES)]);
    Entry { icon: LuHistory, title, detail: String::new(), value: prompt }
}
