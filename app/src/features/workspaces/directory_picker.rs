//! Browses the server's directories for one to add as a workspace.

use icondata_lu::{LuFolder, LuFolderUp};
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::workspace::{FolderListing, NewWorkspace};

use super::create::create_and_open_workspace;
use crate::api;
use crate::i18n::{t, tr};
use crate::state::use_app;
use crate::ui::{Dialog, Icon, Loaded, Problem};

#[component]
pub fn DirectoryPicker(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let app = use_app();
    let (browsed, typed) = (RwSignal::new(None::<String>), RwSignal::new(String::new()));
    let problem = RwSignal::new(None);
    let listing = Loaded::<FolderListing>::new(move || match browsed.get() {
        Some(path) => format!("folders?path={}", api::encode(&path)),
        None => "folders".to_owned(),
    });
    // The first listing names the home directory, unless the user was quicker.
    Effect::new(move || {
        if let Some(listing) = listing.get().filter(|_| typed.read_untracked().is_empty()) {
            typed.set(listing.path);
        }
    });
    let browse = move |path: String| {
        problem.set(None);
        typed.set(path.clone());
        browsed.set(Some(path));
    };
    let add = move |_| {
        let new = NewWorkspace { path: Some(typed.read_untracked().trim().to_owned()), ..NewWorkspace::default() };
        spawn_local(create_and_open_workspace(app, new, problem, on_close));
    };
    let list = NodeRef::<html::Div>::new();
    let row = move |icon, name: String, path: String| {
        let click = move |_| {
            browse(path.clone());
            // This button is about to stand for another directory, or for none.
            if let Some(list) = list.get_untracked() {
                list.set_scroll_top(0);
                _ = list.focus();
            }
        };
        view! {
            <button type="button" class="menu-item" on:click=click>
                <Icon icon />
                <span class="truncate">{name}</span>
            </button>
        }
    };
    let directories = listing.view(move |FolderListing { parent, folders: children, .. }| {
        let up = parent.map(|parent| row(LuFolderUp, tr("Parent folder", "上级文件夹").to_owned(), parent));
        let none = children
            .is_empty()
            .then(|| view! { <p class="empty">{t("No folders in here.", "这里没有子文件夹。")}</p> });
        (up, children.into_iter().map(|child| row(LuFolder, child.name, child.path)).collect_view(), none).into_any()
    });
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        browse(typed.get_untracked().trim().to_owned());
    };
    view! {
        <Dialog title=t("Add workspace", "添加工作区") on_close>
            <div class="dialog-body stack">
                <form class="field" on:submit=submit>
                    <label for="directory-path">{t("Folder on the server", "服务器上的文件夹")}</label>
                    <input
                        id="directory-path"
                        class="input mono"
                        spellcheck="false"
                        autocapitalize="off"
                        autocomplete="off"
                        bind:value=typed
                    />
                </form>
                <div node_ref=list class="directory-list card" tabindex="-1">
                    {directories}
                </div>
                <Problem message=problem />
            </div>
            <div class="dialog-footer">
                <button type="button" class="button" on:click=move |_| on_close.run(())>
                    {t("Cancel", "取消")}
                </button>
                <button
                    type="button"
                    class="button primary"
                    disabled=move || typed.read().trim().is_empty()
                    on:click=add
                >
                    {t("Add this folder", "添加此文件夹")}
                </button>
            </div>
        </Dialog>
    }
}
