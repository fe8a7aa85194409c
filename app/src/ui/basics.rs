//! Icons, icon buttons, spinners and notices.

use icondata_lu::LuCircleAlert;
use leptos::prelude::*;

use crate::i18n::t;

/// A `TextProp` as a child of a view.
pub fn text(prop: TextProp) -> impl Fn() -> String + Clone + Send + Sync {
    move || prop.get().into_owned()
}

#[component]
pub fn Icon(icon: icondata_core::Icon) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }
}

/// The handler is a prop because Leptos keeps the old `on:` and `attr:` of a component that it redraws in place.
#[component]
pub fn IconButton(
    icon: icondata_core::Icon,
    #[prop(into)] label: TextProp,
    /// More classes, such as `small`.
    #[prop(optional)]
    class: &'static str,
    #[prop(optional)] disabled: bool,
    #[prop(into)] on_click: Callback<()>,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class=format!("icon-button {class}")
            aria-label=text(label.clone())
            title=text(label)
            disabled=disabled
            on:click=move |_| on_click.run(())
        >
            <Icon icon />
        </button>
    }
}

#[component]
pub fn Spinner() -> impl IntoView {
    view! { <span class="spinner" role="img" aria-label=t("Loading", "加载中")></span> }
}

/// Stands in for content on its way. A quick load shows nothing at all.
#[component]
pub fn Loading() -> impl IntoView {
    view! {
        <div class="loading">
            <Spinner />
        </div>
    }
}

/// A boxed message. Its children, such as a button, follow the text.
#[component]
pub fn Notice(
    icon: icondata_core::Icon,
    #[prop(into)] message: TextProp,
    /// `attention` or `danger`. A `danger` notice is announced as an alert.
    #[prop(optional)]
    tone: &'static str,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class=format!("notice {tone}") role=(tone == "danger").then_some("alert")>
            <Icon icon />
            <p class="notice-text">{text(message)}</p>
            {children.map(|children| children())}
        </div>
    }
}

/// A form's error, while there is one.
#[component]
pub fn Problem(message: RwSignal<Option<TextProp>>) -> impl IntoView {
    move || message.get().map(|message| view! { <Notice icon=LuCircleAlert tone="danger" message /> })
}

/// Characters that could hide or reorder what is being approved are spelled out.
pub fn verbatim(text: &str) -> impl IntoView + use<> {
    let hides = |c: char| {
        (c.is_control() && !"\n\t".contains(c))
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let shown: String =
        text.chars().map(|c| if hides(c) { c.escape_unicode().to_string() } else { c.to_string() }).collect();
    view! { <pre class="verbatim">{shown}</pre> }
}
