//! The ways into the provider form: the presets on first run, and the list in Settings.

use icondata_lu::{LuCloud, LuHardDrive, LuPencil, LuPlug, LuPlus, LuTrash2};
use ids::ProviderId;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::model::{Preset, Provider};

use super::form::ProviderDialog;
use crate::api;
use crate::i18n::{count, t, tr};
use crate::state::{AppState, use_app};
use crate::ui::{Confirm, Icon, IconButton, Menu, MenuItem, toast};

fn describe(preset: Preset) -> (icondata_core::Icon, &'static str) {
    match preset {
        Preset::Ollama | Preset::LlamaCpp => (LuHardDrive, tr("Local models", "本地模型")),
        Preset::Compatible => (LuPlug, tr("Any other server", "其他任意服务")),
        _ => (LuCloud, tr("With an API key", "使用 API 密钥")),
    }
}

/// A provider that is not saved yet, and so has no id.
fn blank(preset: Preset) -> Provider {
    Provider {
        id: ProviderId::default(),
        name: if preset == Preset::Compatible { tr(preset.name(), "OpenAI 兼容") } else { preset.name() }.to_owned(),
        preset,
        base_url: preset.base_url().unwrap_or_default().to_owned(),
        has_key: false,
        fixed: false,
        shared: false,
        models: Vec::new(),
    }
}

/// What the user can add. A member sets no address: they bring a key for a hosted service or for one of the team's.
fn addable(app: AppState) -> Vec<Provider> {
    let is_admin = app.is_admin.get();
    let mut offered: Vec<Provider> =
        Preset::OFFERED.into_iter().filter(|preset| is_admin || preset.needs_key()).map(blank).collect();
    for team in app
        .providers
        .get()
        .into_iter()
        .filter(|provider| !is_admin && provider.shared && provider.preset != Preset::Scripted)
    {
        if offered.iter().all(|other| other.base_url != team.base_url) {
            offered.push(Provider {
                name: team.name,
                base_url: team.base_url,
                models: team.models,
                ..blank(team.preset)
            });
        }
    }
    offered
}

fn editor(editing: RwSignal<Option<Provider>>) -> impl IntoView {
    move || editing.get().map(|provider| view! { <ProviderDialog provider on_close=move || editing.set(None) /> })
}

#[component]
pub fn PresetGrid() -> impl IntoView {
    let (app, editing) = (use_app(), RwSignal::new(None));
    let offered = Memo::new(move |_| addable(app));
    let card = move |provider: Provider| {
        let (preset, name) = (provider.preset, provider.name.clone());
        view! {
            <button type="button" class="preset card" on:click=move |_| editing.set(Some(provider.clone()))>
                <Icon icon=describe(preset).0 />
                <span class="menu-item-text">
                    {name}<span class="hint">{move || describe(preset).1}</span>
                </span>
            </button>
        }
    };
    view! {
        <div class="presets">{move || offered.get().into_iter().map(card).collect_view()}</div>
        {editor(editing)}
    }
}

#[component]
pub fn ProviderSettings() -> impl IntoView {
    let app = use_app();
    let (editing, removing) = (RwSignal::new(None), RwSignal::new(None));
    let row = move |provider: Provider| {
        let Provider { name, base_url, fixed, shared, .. } = provider.clone();
        let (models, icon) = (provider.models.len(), describe(provider.preset).0);
        let provider = StoredValue::new(provider);
        let actions = if fixed {
            view! { <span class="badge">{t("Set on the server", "由服务器设置")}</span> }.into_any()
        } else {
            view! {
                {shared.then(|| view! { <span class="badge">{t("Team", "团队")}</span> })}
                <IconButton
                    icon=LuPencil
                    label=tf!("Edit {name}", "编辑 {name}")
                    on_click=move || editing.set(Some(provider.get_value()))
                />
                <IconButton
                    icon=LuTrash2
                    label=tf!("Remove {name}", "移除 {name}")
                    on_click=move || removing.set(Some(provider.get_value()))
                />
            }
            .into_any()
        };
        view! {
            <li class="provider">
                <Icon icon />
                <span class="menu-item-text">
                    {name}
                    <span class="hint truncate">{count(models, "model", "models", "个模型")}" · "{base_url}</span>
                </span>
                {actions}
            </li>
        }
    };
    let rows = move || app.providers.get().into_iter().filter(|p| p.preset != Preset::Scripted).map(row).collect_view();
    let item = move |provider: Provider| {
        let (preset, name) = (provider.preset, provider.name.clone());
        view! { <MenuItem icon=describe(preset).0 label=name on_select=move || editing.set(Some(provider.clone())) /> }
    };
    let confirm = move |Provider { id, name, .. }| {
        let remove = move || {
            let path = format!("providers/{id}");
            spawn_local(async move {
                toast::report(api::delete(&path).await);
                app.refresh().await;
            });
        };
        view! {
            <Confirm
                title=tf!("Remove {name}?", "移除 {name}？")
                message=t(
                    "Its key is deleted. Sessions that use it will need another model.",
                    "其密钥将被删除，正在使用它的会话需要改用其他模型。",
                )
                action=t("Remove", "移除")
                on_confirm=remove
                on_close=move || removing.set(None)
            />
        }
    };
    view! {
        <div class="providers">
            <ul class="plain-list card" aria-label=t("Providers", "服务商")>
                {rows}
            </ul>
            <Menu
                class="button"
                label=t("Add provider", "添加服务商")
                button=|| {
                    view! {
                        <Icon icon=LuPlus />
                        {t("Add provider", "添加服务商")}
                    }
                }
            >
                {addable(app).into_iter().map(item).collect_view()}
            </Menu>
        </div>
        {editor(editing)}
        {move || removing.get().map(confirm)}
    }
}
