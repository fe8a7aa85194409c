//! The composer, with what the user should know before sending.

use icondata_lu::{LuArchive, LuCompass, LuShieldAlert};
use leptos::prelude::*;
use protocol::model::Preset;
use protocol::session::Permission;
use protocol::team::Role;
use protocol::workspace::Sandbox;

use super::menu::set_archived;
use crate::features::composer::Composer;
use crate::features::team::ViewerBar;
use crate::features::versions::{FileStatusNotice, RestoreNotice};
use crate::i18n::{t, tr};
use crate::state::{SessionState, Target, use_app, use_pane};
use crate::ui::Icon;

#[component]
pub fn ComposerPanel(target: Target) -> impl IntoView {
    let (app, pane) = (use_app(), use_pane());
    let is_scripted = move || {
        target
            .model()
            .and_then(|model| app.find_provider(&model.provider_id))
            .is_some_and(|p| p.preset == Preset::Scripted)
    };
    let scripted = move || {
        is_scripted().then(|| {
            view! {
                <p class="composer-panel-note">
                    <Icon icon=LuCompass />
                    {t("Guided tour: the replies are scripted.", "导览：回复来自脚本。")}
                    <button type="button" on:click=move |_| pane.open_home()>
                        {move || match app.default_model.read().is_some() {
                            true => tr("Start a real session", "开始真正的会话"),
                            false => tr("Connect a model", "连接模型"),
                        }}
                    </button>
                </p>
            }
        })
    };
    let unconfined = move || {
        (app.sandbox.get() == Some(Sandbox::None) && target.options().permission != Permission::Full).then(|| {
            view! {
                <p class="composer-panel-note">
                    <Icon icon=LuShieldAlert />
                    {match app.is_admin.get() {
                        true => t(
                            "No sandbox works on this server, so every command asks first.",
                            "此服务器上没有可用的沙箱，因此每条命令都会先询问。",
                        ),
                        false => t(
                            "No sandbox works on this server, so only admins can run commands.",
                            "此服务器上没有可用的沙箱，因此只有管理员能运行命令。",
                        ),
                    }}
                </p>
            }
        })
    };
    let archived = move || {
        let session = target.session.filter(|session| session.info.read().archived)?;
        Some(view! {
            <p class="composer-panel-note">
                <Icon icon=LuArchive />
                {t("This session is archived.", "此会话已归档。")}
                <button type="button" on:click=move |_| set_archived(app, session.id(), false)>
                    {t("Unarchive", "取消归档")}
                </button>
            </p>
        })
    };
    let role = Memo::new(move |_| target.session.map_or(Role::Owner, SessionState::role));
    move || match target.session.filter(|_| role.get() == Role::Viewer) {
        Some(session) => view! { <div class="composer-panel column"><ViewerBar session /></div> }.into_any(),
        None => view! {
            <div class="composer-panel column">
                {target.session.filter(|_| role.get() == Role::Owner).map(|session| view! {
                    <RestoreNotice session />
                })}
                {target.session.map(|session| view! { <FileStatusNotice session /> })}
                <Composer target />
                {scripted}
                {unconfined}
                {archived}
            </div>
        }
        .into_any(),
    }
}
