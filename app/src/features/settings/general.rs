//! The sections of Settings that belong to no one feature.

use icondata_lu::{LuShieldAlert, LuShieldCheck};
use leptos::prelude::*;
use protocol::settings::Settings;
use protocol::workspace::Sandbox;

use crate::features::models::{ModelPicker, ProviderSettings};
use crate::features::notifications::NotificationSetting;
use crate::features::setting_switch::setting_switch;
use crate::i18n::{Language, language, set_language, t, tr};
use crate::state::use_app;
use crate::theme;
use crate::ui::{Icon, NumberSetting, Segmented, Setting};

const THEMES: [&str; 3] = ["system", "light", "dark"];
const LANGUAGES: [Language; 2] = [Language::English, Language::Chinese];

#[component]
pub fn ModelSettings() -> impl IntoView {
    let app = use_app();
    let choose = move |choice: Option<_>| {
        app.default_model.set(choice.clone());
        app.save_settings(|settings| settings.default_model = choice);
    };
    view! {
        <Setting label=t("Default model", "默认模型") hint=t("For new sessions", "用于新会话")>
            <ModelPicker label=t("Default model", "默认模型") value=app.default_model on_change=choose />
        </Setting>
        <ProviderSettings />
    }
}

#[component]
pub fn AppearanceSettings() -> impl IntoView {
    let current = theme::current();
    let theme_index = RwSignal::new(THEMES.iter().position(|theme| *theme == current).unwrap_or(0));
    let choose_theme = move |index: usize| {
        theme_index.set(index);
        theme::choose(THEMES[index]);
    };
    view! {
        <Setting label=t("Theme", "主题")>
            <Segmented
                label=t("Theme", "主题")
                options=vec![
                    t("System", "跟随系统").into(),
                    t("Light", "浅色").into(),
                    t("Dark", "深色").into(),
                ]
                selected=theme_index
                on_select=choose_theme
            />
        </Setting>
        <Setting label=t("Language", "语言")>
            <Segmented
                label=t("Language", "语言")
                options=vec!["English".into(), "中文".into()]
                selected=Signal::derive(|| usize::from(language() == Language::Chinese))
                on_select=|index: usize| set_language(LANGUAGES[index])
            />
        </Setting>
        <NotificationSetting />
    }
}

#[component]
pub fn AgentSettings() -> impl IntoView {
    let app = use_app();
    let sandbox = move || match app.sandbox.get() {
        Some(Sandbox::Bubblewrap) => Some("Bubblewrap"),
        Some(Sandbox::Landlock) => Some("Landlock"),
        Some(Sandbox::Seatbelt) => Some("Seatbelt"),
        Some(Sandbox::None) | None => None,
    };
    let hint = move || match sandbox() {
        Some(_) => tr(
            "With workspace access, commands run without asking. \
             They can write only inside the workspace, and have no network.",
            "在“工作区访问”权限下，命令无需询问即可运行，但只能写入工作区，且无法联网。",
        ),
        None => tr(
            "No sandbox works on this server, so every command asks first. On Linux, install bubblewrap.",
            "此服务器上没有可用的沙箱，因此每条命令都会先询问。在 Linux 上可安装 bubblewrap。",
        ),
    };
    let badge = move || match sandbox() {
        Some(name) => view! {
            <span class="badge accent">
                <Icon icon=LuShieldCheck />
                {name}
            </span>
        }
        .into_any(),
        None => view! {
            <span class="badge">
                <Icon icon=LuShieldAlert />
                {t("None", "无")}
            </span>
        }
        .into_any(),
    };
    view! {
        <Setting label=t("Sandbox", "沙箱") hint>
            {badge}
        </Setting>
        {setting_switch(
            t("Checkpoints", "检查点"),
            t("Record the agent's changes to files, so that they can be restored.", "记录智能体对文件的改动，以便恢复。"),
            |settings| &mut settings.checkpoints,
        )}
        <NumberSetting
            label=t("Step limit", "步数上限")
            hint=t(
                "A turn pauses and asks after this many requests to the model.",
                "一轮中向模型发出的请求达到此数量后，会暂停并询问你。",
            )
            value=Signal::derive(move || app.settings.read().step_limit)
            min=1
            max=Settings::MAX_STEP_LIMIT
            on_change=move |limit| app.save_settings(|settings| settings.step_limit = limit)
        />
    }
}
