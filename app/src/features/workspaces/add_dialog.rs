//! Adding a workspace. In a team it is a new directory of the user's own, empty or cloned.

use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::workspace::NewWorkspace;

use super::create::create_and_open_workspace;
use super::directory_picker::DirectoryPicker;
use crate::i18n::t;
use crate::state::use_app;
use crate::ui::{Dialog, Problem, Spinner};

#[component]
pub fn AddWorkspace(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let picking = RwSignal::new(!use_app().is_team.get_untracked());
    move || match picking.get() {
        true => view! { <DirectoryPicker on_close /> }.into_any(),
        false => view! { <NewDirectory picking on_close /> }.into_any(),
    }
}

#[component]
fn NewDirectory(picking: RwSignal<bool>, on_close: Callback<()>) -> impl IntoView {
    let app = use_app();
    let (name, git_url) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let (working, problem) = (RwSignal::new(false), RwSignal::new(None));
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        working.set(true);
        let new = NewWorkspace { path: None, name: Some(name.get_untracked()), git_url: Some(git_url.get_untracked()) };
        spawn_local(async move {
            create_and_open_workspace(app, new, problem, on_close).await;
            working.try_set(false);
        });
    };
    view! {
        <Dialog title=t("Add workspace", "添加工作区") on_close>
            <form on:submit=submit>
                <div class="dialog-body stack">
                    <label class="field">
                        <span>{t("Name", "名称")}</span>
                        <input class="input" autofocus required=move || git_url.read().is_empty() bind:value=name />
                    </label>
                    <label class="field">
                        <span>{t("Repository to clone (optional)", "要克隆的仓库（可选）")}</span>
                        <input
                            type="url"
                            class="input"
                            placeholder="https://example.com/team/project.git"
                            bind:value=git_url
                        />
                    </label>
                    <Problem message=problem />
                </div>
                <div class="dialog-footer">
                    <button
                        type="button"
                        class="button quiet"
                        hidden=move || !app.is_admin.get()
                        on:click=move |_| picking.set(true)
                    >
                        {t("Use a folder of the server", "使用服务器上的文件夹")}
                    </button>
                    <button class="button primary" disabled=working>
                        {move || working.get().then(|| view! { <Spinner /> })}
                        {t("Create", "创建")}
                    </button>
                </div>
            </form>
        </Dialog>
    }
}
