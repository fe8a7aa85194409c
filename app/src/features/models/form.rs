//! The form that adds or edits a provider.

use icondata_lu::LuCircleCheck;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::model::{ModelChoice, ModelList, Provider, ProviderForm};

use super::catalog::{Catalog, CatalogEditor};
use crate::i18n::{count, t, tr};
use crate::state::{AppState, use_app};
use crate::ui::{Dialog, Icon, Problem, Spinner, Switch};
use crate::{api, browser};

#[derive(Clone, Copy)]
struct Form {
    saved: StoredValue<Provider>,
    name: RwSignal<String>,
    base_url: RwSignal<String>,
    api_key: RwSignal<String>,
    shared: RwSignal<bool>,
    catalog: Catalog,
    busy: RwSignal<bool>,
    /// How many models the last test found.
    found: RwSignal<Option<usize>>,
    problem: RwSignal<Option<TextProp>>,
}

impl Form {
    fn content(self) -> ProviderForm {
        let (saved, filled) = (self.saved.get_value(), |text: String| Some(text).filter(|text| !text.is_empty()));
        let trimmed = |field: RwSignal<String>| field.read_untracked().trim().to_owned();
        ProviderForm {
            id: Some(saved.id).filter(|id| !id.is_empty()),
            name: trimmed(self.name),
            preset: saved.preset,
            base_url: trimmed(self.base_url),
            api_key: filled(trimmed(self.api_key)),
            shared: self.shared.get_untracked(),
            models: self.catalog.models.get_untracked(),
        }
    }

    /// Posts the form. None if that failed, or if the dialog has been closed since.
    async fn post<T: serde::de::DeserializeOwned>(self, path: &str) -> Option<T> {
        self.busy.set(true);
        self.problem.set(None);
        let result = api::post(path, &self.content()).await;
        self.busy.try_update(|busy| *busy = false)?;
        result.map_err(|error| self.problem.set(Some(error.into()))).ok()
    }

    async fn test(self) -> Option<()> {
        self.found.set(None);
        let Some(ModelList { models }) = self.post("providers/test").await else {
            let reason = self.problem.try_get_untracked()??;
            let advice = move || {
                tf!(
                    "No models could be listed. Check the key and the base URL, which often ends in /v1, \
                     or add a model by its ID. The reason: {}",
                    "无法列出模型。请检查密钥和接口地址（通常以 /v1 结尾），或按 ID 添加模型。原因：{}",
                    reason.get()
                )
            };
            self.problem.set(Some(advice.into()));
            return None;
        };
        self.found.set(Some(models.len()));
        self.catalog.merge(models);
        Some(())
    }

    async fn save(self, app: AppState) -> Option<()> {
        self.catalog.add_typed();
        if self.catalog.models.read_untracked().is_empty() {
            self.test().await?;
        }
        let Some(model) = self.catalog.selected.get_untracked() else {
            self.problem
                .set(Some(t("It lists no models. Add one by its ID.", "该服务没有列出模型，请按 ID 添加。").into()));
            return None;
        };
        let is_first = app.default_model.read_untracked().is_none();
        let provider: Provider = self.post("providers").await?;
        if is_first {
            let choice = ModelChoice { provider_id: provider.id, model, effort: None };
            app.save_settings(|settings| settings.default_model = Some(choice));
        } else {
            spawn_local(app.refresh());
        }
        Some(())
    }
}

#[component]
pub fn ProviderDialog(provider: Provider, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let app = use_app();
    let Provider { preset, has_key, .. } = provider;
    let (name, is_new) = (provider.name.clone(), provider.id.is_empty());
    let title =
        move || if is_new { tf!("Connect {name}", "连接 {name}") } else { tf!("Edit {name}", "编辑 {name}") };
    let form = Form {
        name: RwSignal::new(provider.name.clone()),
        base_url: RwSignal::new(provider.base_url.clone()),
        api_key: RwSignal::default(),
        shared: RwSignal::new(provider.shared),
        catalog: Catalog::new(provider.models.clone()),
        busy: RwSignal::new(false),
        found: RwSignal::new(None),
        problem: RwSignal::new(None),
        saved: StoredValue::new(provider),
    };
    let keeps_key = move || has_key && form.base_url.read().trim() == form.saved.read_value().base_url;
    let key_hint = move || match (keeps_key(), preset.needs_key()) {
        (true, _) => tr("Saved. Leave empty to keep it", "已保存，留空则保持不变"),
        (false, false) => tr("Optional", "可选"),
        (false, true) => "",
    };
    let outcome = move || match (form.busy.get(), form.found.get()) {
        (true, _) => view! { <Spinner /> }.into_any(),
        (false, Some(found)) => {
            let models = count(found, "model", "models", "个模型");
            view! {
                <Icon icon=LuCircleCheck />
                {tf!("Connected. Found {models}.", "连接成功，找到 {models}。")}
            }
            .into_any()
        }
        (false, None) => ().into_any(),
    };
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        spawn_local(async move {
            if form.save(app).await.is_some() {
                on_close.run(());
            }
        });
    };
    let for_everyone = move || {
        let hint = t("Everyone can use it, and nobody sees the key", "所有人都能使用，但看不到密钥");
        (app.is_team.get() && app.is_admin.get()).then(|| {
            view! {
                <Switch
                    label=t("For the whole team", "供整个团队使用")
                    hint
                    checked=form.shared
                    on_change=move |on| form.shared.set(on)
                />
            }
        })
    };
    let form_id = StoredValue::new(browser::unique_id());
    view! {
        <Dialog title on_close>
            <form id=form_id.get_value() class="dialog-body stack provider-form" on:submit=submit>
                <div class="field-pair">
                    <label class="field">
                        <span>{t("Name", "名称")}</span>
                        <input class="input" required bind:value=form.name />
                    </label>
                    <label class="field">
                        <span>{t("Base URL", "接口地址")}</span>
                        <input
                            type="url"
                            class="input"
                            required
                            readonly=move || !app.is_admin.get()
                            placeholder="https://example.com/v1"
                            autofocus=preset.base_url().is_none()
                            bind:value=form.base_url
                        />
                    </label>
                </div>
                <label class="field">
                    <span>{t("API key", "API 密钥")}</span>
                    <input
                        type="password"
                        class="input"
                        autocomplete="off"
                        autofocus=is_new && preset.needs_key()
                        required=move || preset.needs_key() && !keeps_key()
                        placeholder=key_hint
                        bind:value=form.api_key
                    />
                </label>
                <div class="row">
                    <button
                        type="button"
                        class="button"
                        disabled=move || form.busy.get() || form.base_url.read().trim().is_empty()
                        on:click=move |_| spawn_local(async move { _ = form.test().await })
                    >
                        {t("Test connection", "测试连接")}
                    </button>
                    <span class="row test-outcome" role="status">
                        {outcome}
                    </span>
                </div>
                <Problem message=form.problem />
                {for_everyone}
                <CatalogEditor catalog=form.catalog />
            </form>
            <div class="dialog-footer">
                <button type="button" class="button" on:click=move |_| on_close.run(())>
                    {t("Cancel", "取消")}
                </button>
                <button class="button primary" form=form_id.get_value() disabled=form.busy>
                    {t("Save", "保存")}
                </button>
            </div>
        </Dialog>
    }
}
