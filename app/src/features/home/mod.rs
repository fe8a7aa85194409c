//! The page at `/`: a composer for a new session, or on first run the way to get a model.

use icondata_lu::{LuArrowRight, LuCompass, LuFolderPlus};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::session::{NewTour, Session, TourLanguage};

use crate::api;
use crate::features::models::PresetGrid;
use crate::features::page::PageHeader;
use crate::features::session::ComposerPanel;
use crate::features::workspaces::{AddWorkspace, WorkspaceChoice};
use crate::i18n::{Language, language, t, tr};
use crate::state::{AppState, Target, use_app};
use crate::ui::{Icon, Logo, Screen, toast};

#[component]
pub fn Home() -> impl IntoView {
    let app = use_app();
    let has = Memo::new(move |_| (app.default_model.read().is_some(), !app.workspaces.read().is_empty()));
    let content = move || match has.get() {
        (true, true) => view! { <Start /> }.into_any(),
        (true, false) => view! { <NoWorkspace /> }.into_any(),
        (false, _) => view! { <Welcome /> }.into_any(),
    };
    view! {
        <PageHeader />
        <div class="home">{content}</div>
    }
}

#[component]
fn Start() -> impl IntoView {
    view! {
        <div class="start">
            <div class="start-heading column">
                <h1>{t("What shall we work on?", "今天做点什么？")}</h1>
                <WorkspaceChoice />
            </div>
            <ComposerPanel target=Target::new(None) />
        </div>
    }
}

#[component]
fn NoWorkspace() -> impl IntoView {
    let adding = RwSignal::new(false);
    view! {
        <Screen
            icon=LuFolderPlus
            title=t("Start with a workspace", "先创建一个工作区")
            message=t("It is the folder that the agent works in. Only you can see it.", "它是智能体工作所在的文件夹，只有你能看到。")
        >
            <button type="button" class="button primary" on:click=move |_| adding.set(true)>
                {t("Create a workspace", "创建工作区")}
            </button>
        </Screen>
        {move || adding.get().then(|| view! { <AddWorkspace on_close=move || adding.set(false) /> })}
    }
}

#[component]
fn Welcome() -> impl IntoView {
    let app = use_app();
    view! {
        <div class="welcome column">
            <div class="welcome-heading">
                <Logo />
                <h1>{t("Welcome to Switchback", "欢迎使用 Switchback")}</h1>
                <p>
                    {t(
                        "A coding agent that you steer: answer in one click, \
                         and go back to any earlier turn, files included.",
                        "由你掌舵的编程智能体：一键作答，随时回到之前的任何一轮，文件也一并恢复。",
                    )}
                </p>
            </div>
            <button type="button" class="tour-card card" on:click=move |_| start_tour(app)>
                <span class="screen-icon">
                    <Icon icon=LuCompass />
                </span>
                <span class="setting-text">
                    <span class="row">
                        {t("Take the guided tour", "开始导览")}
                        <span class="badge accent">{t("Scripted", "脚本演示")}</span>
                    </span>
                    <span class="hint">
                        {t(
                            "No key needed. A scripted model drives the real tools in a scratch workspace.",
                            "无需密钥。由脚本模型在临时工作区中驱动真实的工具。",
                        )}
                    </span>
                </span>
                <Icon icon=LuArrowRight />
            </button>
            <section class="stack">
                <div>
                    <h2>{t("Connect a model", "连接模型")}</h2>
                    <p class="hint">
                        {move || match app.is_admin.get() {
                            true => tr("Keys are stored encrypted on your server.", "密钥会加密保存在你的服务器上。"),
                            false => tr(
                                "Your team shares no model yet. Ask an admin to share one, or use a key of your own.",
                                "团队还没有共享模型。可以请管理员共享一个，或使用你自己的密钥。",
                            ),
                        }}
                    </p>
                </div>
                <PresetGrid />
            </section>
        </div>
    }
}

pub fn start_tour(app: AppState) {
    let language = if language() == Language::Chinese { TourLanguage::Zh } else { TourLanguage::En };
    // A double click starts one tour.
    if app.is_tour_starting.get_value() {
        return;
    }
    app.is_tour_starting.set_value(true);
    spawn_local(async move {
        if let Some(session) = toast::report(api::post::<Session>("tour", &NewTour { language }).await) {
            app.main_pane.open_session(&session.id);
            // The tour brings a workspace of its own.
            app.refresh().await;
        }
        app.is_tour_starting.set_value(false);
    });
}
