//! A list of options that is steered from a text field, which keeps the focus.

use leptos::prelude::*;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::basics::{Icon, text};
use crate::browser;

#[derive(Clone)]
pub struct Entry {
    pub icon: icondata_core::Icon,
    pub title: String,
    pub detail: String,
    /// What choosing it puts in the box.
    pub value: String,
}

#[derive(Clone, Copy)]
pub struct Options {
    id: u32,
    /// None until there is an answer.
    pub entries: RwSignal<Option<Vec<Entry>>>,
    cursor: RwSignal<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { id: browser::unique_number(), entries: RwSignal::default(), cursor: RwSignal::default() }
    }
}

impl Options {
    /// The DOM id of the list.
    pub fn list_id(self) -> String {
        format!("listbox-{}", self.id)
    }

    /// For `aria-activedescendant`. Reactive.
    pub fn active_option_id(self) -> Option<String> {
        self.active().map(|index| option_id(&self.list_id(), index))
    }

    pub fn show(self, entries: Option<Vec<Entry>>) {
        self.entries.try_set(entries);
        self.cursor.try_set(0);
    }

    fn len(self) -> usize {
        self.entries.read().as_ref().map_or(0, Vec::len)
    }

    /// Reactive.
    pub fn active(self) -> Option<usize> {
        Some(self.cursor.get()).filter(|at| *at < self.len())
    }

    pub fn chosen(self) -> Option<String> {
        untrack(|| Some(self.entries.read().as_ref()?.get(self.cursor.get())?.value.clone()))
    }

    pub fn step(self, forward: bool) {
        let len = untrack(|| self.len()).max(1);
        self.cursor.update(|at| *at = (*at + if forward { 1 } else { len - 1 }) % len);
    }
}

pub fn option_id(list_id: &str, index: usize) -> String {
    format!("{list_id}-{index}")
}

pub fn reveal_option(list_id: &str, index: usize) {
    if let Some(option) = document().get_element_by_id(&option_id(list_id, index)) {
        let nearest = ScrollIntoViewOptions::new();
        nearest.set_block(ScrollLogicalPosition::Nearest);
        option.scroll_into_view_with_scroll_into_view_options(&nearest);
    }
}

#[component]
pub fn Listbox(
    #[prop(into)] label: TextProp,
    options: Options,
    /// Shown in place of a list with no entries.
    #[prop(into)]
    empty: TextProp,
    /// Runs once the clicked entry is the chosen one.
    #[prop(into)]
    on_choose: Callback<()>,
) -> impl IntoView {
    Effect::new(move || options.active().into_iter().for_each(|index| reveal_option(&options.list_id(), index)));
    let option = move |(index, entry): (usize, &Entry)| {
        let click = move |_| {
            options.cursor.set(index);
            on_choose.run(());
        };
        let (icon, title, detail) = (entry.icon, entry.title.clone(), entry.detail.clone());
        let id = option_id(&options.list_id(), index);
        let selected = move || (options.cursor.get() == index).to_string();
        view! {
            <div id=id class="menu-item" role="option" aria-selected=selected on:click=click>
                <Icon icon />
                <span class="option-title">{title}</span>
                <span class="hint truncate">{detail}</span>
            </div>
        }
    };
    move || {
        let entries = options.entries.read();
        let entries = entries.as_ref()?;
        if entries.is_empty() {
            return Some(view! { <p class="listbox hint" role="status">{text(empty.clone())}</p> }.into_any());
        }
        let rows = entries.iter().enumerate().map(option).collect_view();
        let list = view! {
            <div
                id=options.list_id()
                class="listbox"
                role="listbox"
                tabindex="0"
                aria-label=text(label.clone())
                on:mousedown=|event| event.prevent_default()
            >
                {rows}
            </div>
        };
        Some(list.into_any())
    }
}
