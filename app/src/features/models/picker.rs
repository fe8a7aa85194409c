//! The pill that picks a provider, a model and an effort.

use icondata_lu::{LuChevronDown, LuSettings};
use leptos::prelude::*;
use protocol::model::{Effort, ModelChoice, Preset, Provider};

use crate::browser;
use crate::i18n::{t, tr};
use crate::state::use_app;
use crate::ui::{Icon, MenuItem, Popover, Segmented};

/// A longer list gets a search field, and shows this many of a provider's matches.
const SEARCH_FROM: usize = 10;
const MAX_LISTED: usize = 60;
const EFFORTS: [Option<Effort>; 6] =
    [None, Some(Effort::Off), Some(Effort::Low), Some(Effort::Medium), Some(Effort::High), Some(Effort::Max)];

fn effort_name(effort: Option<Effort>) -> &'static str {
    match effort {
        None => tr("Auto", "自动"),
        Some(Effort::Off) => tr("Off", "关闭"),
        Some(Effort::Low) => tr("Low", "低"),
        Some(Effort::Medium) => tr("Medium", "中"),
        Some(Effort::High) => tr("High", "高"),
        Some(Effort::Max) => tr("Max", "最高"),
    }
}

/// The button's accessible name is "`label`: the model", followed by the effort if one is set.
#[component]
pub fn ModelPicker(
    #[prop(into)] label: TextProp,
    #[prop(into)] value: Signal<Option<ModelChoice>>,
    /// Gets None only from the "Follow the session" entry.
    #[prop(into)]
    on_change: Callback<(Option<ModelChoice>,)>,
    /// Offers "Follow the session".
    #[prop(optional)]
    follow: bool,
) -> impl IntoView {
    let name = move || match value.get() {
        Some(choice) => choice.model,
        None if follow => tr("Follow the session", "跟随会话").to_owned(),
        None => tr("Choose a model", "选择模型").to_owned(),
    };
    let effort = move || value.read().as_ref().and_then(|choice| choice.effort);
    let button = move || {
        view! {
            <span class="truncate">{name}</span>
            {move || effort().is_some().then(|| view! { " " <span class="muted">{effort_name(effort())}</span> })}
            <Icon icon=LuChevronDown />
        }
    };
    let effort_strip = move || {
        let choose = move |index: usize| {
            on_change.run((value.get_untracked().map(|choice| ModelChoice { effort: EFFORTS[index], ..choice }),));
        };
        view! {
            <div class="model-effort">
                <div class="menu-heading">{t("Thinking effort", "思考强度")}</div>
                <Segmented
                    label=t("Thinking effort", "思考强度")
                    options=EFFORTS.map(|effort| TextProp::from(move || effort_name(effort))).to_vec()
                    selected=Signal::derive(move || EFFORTS.iter().position(|e| *e == effort()).unwrap_or(0))
                    on_select=choose
                />
            </div>
        }
    };
    let has_value = Memo::new(move |_| value.read().is_some());
    let label = move || match effort() {
        Some(_) => format!("{}: {} {}", label.get(), name(), effort_name(effort())),
        None => format!("{}: {}", label.get(), name()),
    };
    view! {
        <Popover label button class="pill" panel="model-picker">
            <ModelList value on_change follow />
            {move || has_value.get().then(effort_strip)}
        </Popover>
    }
}

#[component]
fn ModelList(
    value: Signal<Option<ModelChoice>>,
    on_change: Callback<(Option<ModelChoice>,)>,
    follow: bool,
) -> impl IntoView {
    let app = use_app();
    let query = RwSignal::new(String::new());
    let current = value.get_untracked();
    let follows = current.is_none();
    let group = move |provider: &Provider| {
        let current = current.as_ref().filter(|choice| choice.provider_id == provider.id);
        let lowercase_query = query.read().trim().to_ascii_lowercase();
        let matches = provider.models.iter().filter(|model| model.id.to_ascii_lowercase().contains(&lowercase_query));
        let items = matches.take(MAX_LISTED).map(|model| {
            let checked = current.is_some_and(|choice| choice.model == model.id);
            let choice = ModelChoice { provider_id: provider.id.clone(), model: model.id.clone(), effort: None };
            let select = move || {
                let effort = value.get_untracked().and_then(|choice| choice.effort);
                on_change.run((Some(ModelChoice { effort, ..choice.clone() }),));
            };
            view! { <MenuItem label=model.id.clone() checked on_select=select /> }
        });
        let items = items.collect_view();
        let offered = provider.preset != Preset::Scripted || current.is_some();
        let name = provider.name.clone();
        (offered && !items.is_empty()).then(|| {
            view! {
                <div role="group" aria-label=name.clone()>
                    <div class="menu-heading" aria-hidden="true">
                        {name.clone()}
                    </div>
                    {items}
                </div>
            }
        })
    };
    let total: usize = app.providers.read_untracked().iter().map(|provider| provider.models.len()).sum();
    let search = (total > SEARCH_FROM).then(|| {
        view! {
            <input
                type="search"
                class="input"
                autofocus=browser::media_matches("(pointer: fine)")
                aria-label=t("Search models", "搜索模型")
                placeholder=t("Search models", "搜索模型")
                on:input=move |event| query.set(event_target_value(&event))
            />
        }
    });
    let follow = follow.then(|| {
        view! {
            <MenuItem
                label=t("Follow the session", "跟随会话")
                checked=follows
                on_select=move || on_change.run((None,))
            />
        }
    });
    let manage = (!app.settings_open.get_untracked()).then(|| {
        view! {
            <MenuItem
                icon=LuSettings
                label=t("Manage providers", "管理服务商")
                on_select=move || app.settings_open.set(true)
            />
        }
    });
    view! {
        {search}
        <div class="model-list" role="menu" aria-label=t("Models", "模型")>
            {follow}
            {move || app.providers.read().iter().filter_map(&group).collect_view()}
            {manage}
        </div>
    }
}
