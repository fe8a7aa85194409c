//! One field that finds actions and loaded sessions at once, and the server's hits a moment later.

use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::search::{MAX_QUERY_CHARS, SearchResults};
use web_sys::{KeyboardEvent, MouseEvent};

use super::actions::find_actions;
use super::entry::{Choice, Entry};
use crate::i18n::{count, t, tr};
use crate::signals::{Latest, set_changed};
use crate::state::{AppState, use_app};
use crate::ui::Dialog;
use crate::ui::listbox::{option_id, reveal_option};
use crate::{api, browser};

const LIST_ID: &str = "palette-list";
const MAX_LOADED_SESSIONS: usize = 6;
const TYPING_PAUSE_MS: i32 = 60;
const WHILE_INDEXING_MS: i32 = 1_000;

/// The server's latest reply, and the query that it is for.
type Reply = (String, api::Result<SearchResults>);

#[component]
pub fn Palette() -> impl IntoView {
    let app = use_app();
    let (query, cursor) = (RwSignal::new(String::new()), RwSignal::new(0_usize));
    let reply = follow(query);
    let entries = Memo::new(move |_| entries(app, &query.read(), reply.read().1.as_ref().ok()));
    let is_current = move || reply.read().0 == *query.read();
    let active = Memo::new(move |_| entries.read().len().checked_sub(1).map(|last| cursor.get().min(last)));
    let choose = move |index: usize| {
        let Some(choice) = entries.read_untracked().get(index).map(|entry| entry.choice.clone()) else { return };
        app.overlay.set(None);
        app.sidebar.close_drawer();
        match choice {
            Choice::Action(action) => action.run(app),
            Choice::Session(id) => app.main_pane.open_session(&id),
            Choice::Turn(id, turn) => app.main_pane.jump_to_turn(id, turn),
        }
    };
    // Enter may come before the hits do. It then waits for them, unless it means something that is known here.
    let confirmed = RwSignal::new(false);
    Effect::new(move || {
        let is_known = || active.get().is_some_and(|at| at < local_entries(app, &query.read()).len());
        if confirmed.get() && (is_current() || is_known()) {
            confirmed.set(false);
            active.get().into_iter().for_each(choose);
        }
    });
    Effect::new(move || active.get().into_iter().for_each(|at| reveal_option(LIST_ID, at)));
    let keydown = move |event: KeyboardEvent| {
        let (at, len) = (active.get_untracked().unwrap_or(0), entries.read_untracked().len().max(1));
        match event.key().as_str() {
            _ if browser::is_ime_event(&event) => return,
            "Enter" => confirmed.set(true),
            "ArrowUp" => cursor.set((at + len - 1) % len),
            "ArrowDown" => cursor.set((at + 1) % len),
            _ => return,
        }
        event.prevent_default();
    };
    let input = move |event| {
        query.set(event_target_value(&event));
        cursor.set(0);
        set_changed(confirmed, false);
    };
    let option = move |index: usize, entry: &Entry| {
        let selected = move || (active.get() == Some(index)).to_string();
        let is_hit = matches!(entry.choice, Choice::Turn(..));
        view! {
            <div
                id=option_id(LIST_ID, index)
                class="menu-item"
                class:hit=is_hit
                role="option"
                aria-selected=selected
                on:click=move |_| choose(index)
            >
                {entry.content()}
            </div>
        }
    };
    let groups = move || {
        let (entries, mut indices) = (entries.read(), 0..);
        let group = |group: &[Entry]| {
            let heading = group[0].heading();
            let options = group.iter().zip(&mut indices).map(|(entry, index)| option(index, entry)).collect_view();
            view! {
                <div role="group" aria-label=heading>
                    <div class="menu-heading" aria-hidden="true">{heading}</div>
                    {options}
                </div>
            }
        };
        entries.chunk_by(|a, b| a.heading() == b.heading()).map(group).collect_view()
    };
    let status = move || match (&reply.read().1, entries.read().len()) {
        (Err(error), _) => error.to_string(),
        (Ok(results), _) if results.indexing => {
            tr("Still indexing. More may turn up.", "仍在建立索引，结果可能不全。").to_owned()
        }
        (_, 0) if !is_current() => tr("Searching…", "正在搜索…").to_owned(),
        (_, 0) => tr("Nothing matches.", "没有匹配的结果。").to_owned(),
        (_, found) => count(found, "result", "results", "个结果"),
    };
    let label = t("Search sessions, messages and actions", "搜索会话、消息和操作");
    view! {
        <Dialog title=t("Search", "搜索") class="palette" on_close=move || app.overlay.set(None)>
            <input
                class="input"
                role="combobox"
                autofocus
                autocomplete="off"
                autocapitalize="off"
                enterkeyhint="go"
                maxlength=MAX_QUERY_CHARS
                aria-label=label
                placeholder=label
                aria-controls=LIST_ID
                aria-expanded=move || active.read().is_some().to_string()
                aria-activedescendant=move || active.get().map(|at| option_id(LIST_ID, at))
                on:input=input
                on:keydown=keydown
            />
            <div
                id=LIST_ID
                class="listbox"
                role="listbox"
                tabindex="0"
                aria-label=t("Results", "结果")
                hidden=move || active.read().is_none()
                on:mousedown=|event: MouseEvent| event.prevent_default()
                on:keydown=keydown
            >
                {groups}
            </div>
            <p class="palette-status hint" role="status">{status}</p>
        </Dialog>
    }
}

/// Asks the server whenever typing pauses, and again for as long as its index is behind.
fn follow(query: RwSignal<String>) -> RwSignal<Reply> {
    let reply = RwSignal::new((String::new(), Ok(SearchResults::default())));
    let latest = Latest::default();
    Effect::new(move || {
        let (asked, is_latest) = (query.get(), latest.start());
        if asked.trim().is_empty() {
            return reply.set((asked, Ok(SearchResults::default())));
        }

        spawn_local(async move {
            browser::sleep(TYPING_PAUSE_MS).await;
            while is_latest() {
                let results = api::get::<SearchResults>(&format!("search?q={}", api::encode(&asked))).await;
                let is_complete = !results.as_ref().is_ok_and(|results| results.indexing);
                if is_latest() {
                    reply.set((asked.clone(), results));
                }
                if is_complete {
                    break;
                }
                browser::sleep(WHILE_INDEXING_MS).await;
            }
        });
    });
    reply
}

/// Hits only ever follow the local entries, so that their arrival moves nothing from under the cursor.
fn entries(app: AppState, query: &str, results: Option<&SearchResults>) -> Vec<Entry> {
    let mut entries = local_entries(app, query);
    let hits = results.map_or(&[][..], |results| &results.hits);
    for of_titles in [true, false] {
        for entry in hits.iter().filter(|hit| hit.turn.is_none() == of_titles).cloned().map(Entry::from_hit) {
            if entries.iter().all(|listed| listed.choice != entry.choice) {
                entries.push(entry);
            }
        }
    }
    entries
}

/// With nothing typed, the latest sessions come first, as switching is what a palette is mostly opened for.
fn local_entries(app: AppState, query: &str) -> Vec<Entry> {
    let query = query.to_ascii_lowercase();
    let matches = |name: &str| query.split_whitespace().all(|word| name.to_ascii_lowercase().contains(word));
    let (is_blank, open_id) = (query.trim().is_empty(), app.main_pane.session_id.get());
    let sessions = app.sessions.loaded.read();
    let sessions = sessions
        .iter()
        .filter(|session| !session.archived && matches(&session.title))
        .filter(|session| !is_blank || Some(&session.id) != open_id.as_ref())
        .take(MAX_LOADED_SESSIONS)
        .map(|session| Entry::from_session(app, session));
    let actions = find_actions(app, matches).into_iter();
    let mut entries: Vec<_> = actions.map(|(action, icon, name)| Entry::from_action(action, icon, name)).collect();
    let at = if is_blank { 0 } else { entries.len() };
    entries.splice(at..at, sessions);
    entries
}
