//! Loading further pages of sessions.

use leptos::prelude::*;
use protocol::session::SessionList;

use crate::api;
use crate::i18n::t;

pub async fn fetch_page(archived: bool, cursor: Option<String>) -> api::Result<SessionList> {
    let cursor = cursor.map(|cursor| format!("&cursor={}", api::encode(&cursor))).unwrap_or_default();
    api::get(&format!("sessions?archived={archived}{cursor}")).await
}

#[component]
pub fn LoadMore(cursor: RwSignal<Option<String>>, #[prop(into)] on_load: Callback<(String,)>) -> impl IntoView {
    let click = move |_| cursor.get_untracked().into_iter().for_each(|cursor| on_load.run((cursor,)));
    view! {
        <button type="button" class="side-row load-more muted" hidden=move || cursor.read().is_none() on:click=click>
            {t("Show older sessions", "显示更早的会话")}
        </button>
    }
}
