//! Form controls, and the rows of the Settings dialog.

use leptos::prelude::*;

use super::basics::text;
use crate::browser;

/// A label and a hint, with a control beside them. The control needs its own accessible name.
#[component]
pub fn Setting(
    #[prop(into)] label: TextProp,
    #[prop(optional, into)] hint: TextProp,
    children: Children,
) -> impl IntoView {
    view! { <div class="setting">{caption(label, hint)} {children()}</div> }
}

fn caption(label: TextProp, hint: TextProp) -> impl IntoView {
    view! {
        <span class="setting-text">
            <span>{text(label)}</span>
            <span class="hint">{text(hint)}</span>
        </span>
    }
}

/// A settings row with an on/off switch.
#[component]
pub fn Switch(
    #[prop(into)] label: TextProp,
    #[prop(optional, into)] hint: TextProp,
    #[prop(into)] checked: Signal<bool>,
    on_change: impl Fn(bool) + 'static,
) -> impl IntoView {
    view! {
        <label class="setting">
            {caption(label.clone(), hint)}
            <input
                type="checkbox"
                role="switch"
                class="switch"
                aria-label=text(label)
                prop:checked=checked
                on:change=move |event| on_change(event_target_checked(&event))
            />
        </label>
    }
}

/// A settings row with a whole number, which is brought within `min..=max`.
#[component]
pub fn NumberSetting(
    #[prop(into)] label: TextProp,
    #[prop(optional, into)] hint: TextProp,
    #[prop(into)] value: Signal<u32>,
    min: u32,
    max: u32,
    on_change: impl Fn(u32) + 'static,
) -> impl IntoView {
    let change = move |event: web_sys::Event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        let typed = input.value().parse::<i64>().ok();
        let number = typed.map_or(value.get_untracked(), |typed| typed.clamp(min.into(), max.into()) as u32);
        input.set_value(&number.to_string());
        on_change(number);
    };
    view! {
        <label class="setting">
            {caption(label.clone(), hint)}
            <input
                type="number"
                class="input"
                min=min
                max=max
                aria-label=text(label)
                prop:value=value
                on:change=change
            />
        </label>
    }
}

/// Radio buttons drawn as one strip. `selected` and `on_select` are indexes into `options`.
#[component]
pub fn Segmented(
    #[prop(into)] label: TextProp,
    options: Vec<TextProp>,
    #[prop(into)] selected: Signal<usize>,
    #[prop(into)] on_select: Callback<(usize,)>,
) -> impl IntoView {
    let name = browser::unique_id();
    let option = |(index, option)| {
        let checked = move || selected.get() == index;
        view! {
            <label>
                <input type="radio" name=name.clone() prop:checked=checked on:change=move |_| on_select.run((index,)) />
                {text(option)}
            </label>
        }
    };
    let options = options.into_iter().enumerate().map(option).collect_view();
    view! {
        <div class="segmented" role="radiogroup" aria-label=text(label)>
            {options}
        </div>
    }
}
