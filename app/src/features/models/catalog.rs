//! A provider's models in its form: those that it lists, those typed in, and what is known of each.

use icondata_lu::LuTrash2;
use leptos::prelude::*;
use protocol::model::ModelInfo;

use crate::i18n::t;
use crate::ui::IconButton;
use crate::{browser, format};

#[derive(Clone, Copy)]
pub struct Catalog {
    pub models: RwSignal<Vec<ModelInfo>>,
    /// The one whose details show. With the first provider, it becomes the default model.
    pub selected: RwSignal<Option<String>>,
    /// Narrows the list, and can be added to it.
    typed: RwSignal<String>,
}

impl Catalog {
    pub fn new(models: Vec<ModelInfo>) -> Self {
        let catalog = Self { models: RwSignal::new(models), selected: RwSignal::new(None), typed: RwSignal::default() };
        catalog.keep_one_selected();
        catalog
    }

    /// What the user has set for a model stays.
    pub fn merge(self, listed: Vec<ModelInfo>) {
        self.models.update(|models| {
            for model in listed {
                match models.iter_mut().find(|existing| existing.id == model.id) {
                    Some(existing) => {
                        existing.context_window = existing.context_window.or(model.context_window);
                        existing.max_output = existing.max_output.or(model.max_output);
                        existing.images = existing.images.or(model.images);
                    }
                    None => models.push(model),
                }
            }
        });
        self.keep_one_selected();
    }

    /// Adds what was typed and left there, unless it only narrows the list.
    pub fn add_typed(self) {
        if untrack(|| self.matches()).is_empty() {
            self.add();
        }
    }

    fn add(self) {
        let id = self.typed.read_untracked().trim().to_owned();
        if !id.is_empty() {
            self.merge(vec![ModelInfo { id: id.clone(), ..Default::default() }]);
            self.selected.set(Some(id));
            self.typed.set(String::new());
        }
    }

    fn matches(self) -> Vec<String> {
        let query = self.typed.read().trim().to_ascii_lowercase();
        let models = self.models.read();
        models.iter().map(|model| &model.id).filter(|id| id.to_ascii_lowercase().contains(&query)).cloned().collect()
    }

    fn find(self, id: &str) -> Option<ModelInfo> {
        self.models.read().iter().find(|model| model.id == id).cloned()
    }

    fn current(self) -> Option<ModelInfo> {
        self.find(&self.selected.get()?)
    }

    fn keep_one_selected(self) {
        if untrack(|| self.current()).is_none() {
            self.selected.set(self.models.read_untracked().first().map(|model| model.id.clone()));
        }
    }

    fn change_current(self, change: impl FnOnce(&mut ModelInfo)) {
        let selected = self.selected.get_untracked();
        self.models.update(|models| _ = models.iter_mut().find(|m| Some(&m.id) == selected.as_ref()).map(change));
    }

    fn remove_current(self) {
        let selected = self.selected.get_untracked();
        self.models.update(|models| models.retain(|model| Some(&model.id) != selected.as_ref()));
        self.keep_one_selected();
    }
}

#[component]
pub fn CatalogEditor(catalog: Catalog) -> impl IntoView {
    let group = browser::unique_id();
    let row = move |id: String| {
        let id = StoredValue::new(id);
        let context = move || catalog.find(&id.read_value())?.context_window.map(|size| format::tokens(size.into()));
        view! {
            <label class="menu-item">
                <input
                    type="radio"
                    name=group.clone()
                    prop:checked=move || catalog.selected.get() == Some(id.get_value())
                    on:change=move |_| catalog.selected.set(Some(id.get_value()))
                />
                <span class="truncate spacer">{id.get_value()}</span>
                <span class="hint">{context}</span>
            </label>
        }
    };
    let enter = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" && !browser::is_ime_event(&event) {
            event.prevent_default();
            catalog.add();
        }
    };
    let set_context = move |event| {
        let size = event_target_value(&event).parse().ok();
        catalog.change_current(|model| model.context_window = size);
    };
    let none = move || catalog.selected.read().is_none();
    view! {
        <fieldset class="field catalog">
            <legend>{t("Models", "模型")}</legend>
            <div class="row">
                <input
                    class="input"
                    spellcheck="false"
                    autocapitalize="off"
                    aria-label=t("Model ID", "模型 ID")
                    placeholder=t("Filter the list, or type a model ID", "筛选列表，或输入模型 ID")
                    bind:value=catalog.typed
                    on:keydown=enter
                />
                <button
                    type="button"
                    class="button"
                    disabled=move || catalog.typed.read().trim().is_empty()
                    on:click=move |_| catalog.add()
                >
                    {t("Add", "添加")}
                </button>
            </div>
            <p class="hint" hidden=move || !none()>
                {t("Test the connection to list its models.", "测试连接后即可列出模型。")}
            </p>
            <div class="card" hidden=none>
                <div class="catalog-list">
                    <For each=move || catalog.matches() key=String::clone children=row />
                </div>
                <div class="catalog-details">
                    <label class="row">
                        {t("Context size", "上下文长度")}
                        <input
                            type="number"
                            class="input"
                            min="1"
                            max=u32::MAX
                            placeholder=t("unknown", "未知")
                            prop:value=move || {
                                catalog
                                    .current()
                                    .and_then(|m| m.context_window)
                                    .map(|n| n.to_string())
                                    .unwrap_or_default()
                            }
                            on:change=set_context
                        />
                    </label>
                    <label class="row spacer">
                        <input
                            type="checkbox"
                            prop:checked=move || catalog.current().and_then(|model| model.images).unwrap_or(true)
                            on:change=move |event| {
                                catalog.change_current(|model| model.images = Some(event_target_checked(&event)))
                            }
                        />
                        {t("Supports images", "支持图片")}
                    </label>
                    <IconButton
                        icon=LuTrash2
                        label=t("Remove this model", "移除此模型")
                        on_click=move || catalog.remove_current()
                    />
                </div>
            </div>
        </fieldset>
    }
}
