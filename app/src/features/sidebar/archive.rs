//! The list of archived sessions.

use icondata_lu::LuTrash2;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::session::Session;

use super::pagination::{LoadMore, fetch_page};
use super::rows::Rows;
use crate::address::session_href;
use crate::features::session::{DeleteDialog, get_title, set_archived};
use crate::i18n::t;
use crate::state::use_app;
use crate::ui::{Dialog, IconButton, Loading, Problem};

#[component]
pub fn ArchiveDialog(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let app = use_app();
    let (cursor, loaded, problem) = (RwSignal::new(None), RwSignal::new(false), RwSignal::new(None));
    let load = move |from: Option<String>| {
        spawn_local(async move {
            let page = fetch_page(true, from).await;
            problem.try_set(page.as_ref().err().cloned().map(TextProp::from));
            if let Ok(page) = page {
                app.sessions.add_page(page.sessions);
                cursor.try_set(page.next_cursor);
                loaded.try_set(true);
            }
        });
    };
    Effect::new(move || {
        app.sessions.invalidated.track();
        loaded.set(false);
        load(None);
    });
    let archived = Memo::new(move |_| {
        let sessions = app.sessions.loaded.read();
        let rows = Rows::new(sessions.iter().filter(|session| session.archived).collect(), &[], 0..usize::MAX);
        Vec::from_iter(rows.drawn.into_iter().map(|row| row.session))
    });
    let deleting = RwSignal::new(None);
    let row = move |session: Session| {
        let workspace = app.workspaces.read_untracked().iter().find(|w| w.id == session.workspace_id).cloned();
        let session = StoredValue::new(session);
        view! {
            <li class="setting">
                <span class="setting-text">
                    <a href=session_href(&session.read_value().id) on:click=move |_| on_close.run(())>
                        {move || get_title(&session.read_value())}
                    </a>
                    <span class="hint">{workspace.map(|workspace| workspace.name)}</span>
                </span>
                <span class="row">
                    <button
                        type="button"
                        class="button small"
                        on:click=move |_| set_archived(app, session.get_value().id, false)
                    >
                        {t("Unarchive", "取消归档")}
                    </button>
                    <IconButton
                        icon=LuTrash2
                        label=t("Delete", "删除")
                        on_click=move || deleting.set(Some(session.get_value()))
                    />
                </span>
            </li>
        }
    };
    let placeholder = move || match loaded.get() {
        _ if !archived.read().is_empty() || problem.read().is_some() => ().into_any(),
        true => view! { <p class="empty">{t("Nothing is archived.", "没有已归档的会话。")}</p> }.into_any(),
        false => view! { <Loading /> }.into_any(),
    };
    view! {
        <Dialog title=t("Archived sessions", "已归档的会话") on_close>
            <div class="dialog-body archive">
                <ul class="plain-list">
                    <For each=move || archived.get() key=|session| session.id.clone() children=row />
                </ul>
                {placeholder}
                <Problem message=problem />
                <LoadMore cursor on_load=move |cursor| load(Some(cursor)) />
            </div>
        </Dialog>
        {move || deleting.get().map(|session| view! { <DeleteDialog session on_close=move || deleting.set(None) /> })}
    }
}
