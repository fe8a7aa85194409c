//! Renaming, archiving and deleting a session.

use icondata_lu::{LuArchive, LuArchiveRestore, LuDownload, LuEllipsis, LuFileText, LuPencil, LuTrash2};
use ids::SessionId;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::session::{Session, SessionPatch};
use protocol::team::Role;

use super::title::get_title;
use crate::api;
use crate::i18n::t;
use crate::state::{AppState, PaneState, use_app};
use crate::ui::{Confirm, Dialog, Icon, Menu, MenuItem, toast};

pub fn set_archived(app: AppState, id: SessionId, archived: bool) {
    app.sessions.patch(id, SessionPatch { archived: Some(archived), ..Default::default() });
}

/// `children` are further items.
#[component]
pub fn SessionMenu(
    #[prop(into)] session: Signal<Session>,
    class: &'static str,
    #[prop(optional)] children: Option<ChildrenFn>,
) -> impl IntoView {
    let app = use_app();
    let (renaming, deleting) = (RwSignal::new(None), RwSignal::new(None));
    let archive_item = move || {
        let Session { id, archived, .. } = session.get_untracked();
        let select = move || {
            let id = id.clone();
            set_archived(app, id.clone(), !archived);
            if !archived {
                let undo = move || set_archived(app, id.clone(), false);
                toast::with_action(t("Session archived", "会话已归档"), t("Undo", "撤销"), undo);
            }
        };
        let (icon, label) = if archived {
            (LuArchiveRestore, t("Unarchive", "取消归档"))
        } else {
            (LuArchive, t("Archive", "归档"))
        };
        view! { <MenuItem icon label on_select=select /> }
    };
    let export = move |format: &'static str| {
        _ = window()
            .location()
            .set_href(&api::url(&format!("sessions/{}/export?format={format}", session.read_untracked().id)))
    };
    let is_own = move || app.get_role(&session.read_untracked()) == Role::Owner;
    view! {
        <Menu class label=t("Session options", "会话选项") button=|| view! { <Icon icon=LuEllipsis /> }>
            <Show when=is_own>
                <MenuItem
                    icon=LuPencil
                    label=t("Rename", "重命名")
                    on_select=move || renaming.set(Some(session.get_untracked()))
                />
                {archive_item()}
            </Show>
            {children.as_ref().map(|children| children())}
            <MenuItem
                icon=LuFileText label=t("Export as Markdown", "导出为 Markdown") on_select=move || export("markdown") />
            <MenuItem
                icon=LuDownload
                label=t("Export for import", "导出以便导入")
                hint=t("JSON Lines, with attachments", "JSON Lines，包含附件")
                on_select=move || export("jsonl")
            />
            <Show when=is_own>
                <hr />
                <MenuItem
                    icon=LuTrash2
                    danger=true
                    label=t("Delete", "删除")
                    on_select=move || deleting.set(Some(session.get_untracked()))
                />
            </Show>
        </Menu>
        {move || renaming.get().map(|session| view! { <RenameDialog session on_close=move || renaming.set(None) /> })}
        {move || deleting.get().map(|session| view! { <DeleteDialog session on_close=move || deleting.set(None) /> })}
    }
}

#[component]
fn RenameDialog(session: Session, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let app = use_app();
    let title = RwSignal::new(session.title);
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let title = Some(title.read_untracked().trim().to_owned());
        app.sessions.patch(session.id.clone(), SessionPatch { title, ..Default::default() });
        on_close.run(());
    };
    let select_all = |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! {
        <Dialog title=t("Rename session", "重命名会话") class="narrow" on_close>
            <form on:submit=submit>
                <div class="dialog-body">
                    <input
                        class="input"
                        autofocus
                        aria-label=t("Title", "标题")
                        value=title.get_untracked()
                        on:input=move |event| title.set(event_target_value(&event))
                        on:focus=select_all
                    />
                </div>
                <div class="dialog-footer">
                    <button type="button" class="button" on:click=move |_| on_close.run(())>
                        {t("Cancel", "取消")}
                    </button>
                    <button class="button primary" disabled=move || title.read().trim().is_empty()>
                        {t("Save", "保存")}
                    </button>
                </div>
            </form>
        </Dialog>
    }
}

#[component]
pub fn DeleteDialog(session: Session, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let app = use_app();
    let title = get_title(&session);
    let delete = move || {
        let id = session.id.clone();
        let panes = untrack(|| app.panes.find_by_session(&id));
        spawn_local(async move {
            if toast::report(api::delete(&format!("sessions/{id}")).await).is_some() {
                app.remove_session(&id);
                panes.into_iter().for_each(PaneState::open_home);
            }
        });
    };
    view! {
        <Confirm
            title=t("Delete this session?", "删除此会话？")
            message=move || tf!(
                "“{title}” will be deleted for good. Its other versions and your files stay as they are.",
                "“{title}”将被永久删除。它的其他版本和你的文件保持不变。"
            )
            action=t("Delete", "删除")
            on_confirm=delete
            on_close
        />
    }
}
