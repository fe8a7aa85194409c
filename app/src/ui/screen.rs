//! The logo, and a page that holds one message.

use leptos::prelude::*;

use super::basics::{Icon, text};

#[component]
pub fn Logo() -> impl IntoView {
    view! { <img class="logo" src="favicon.svg" alt="" /> }
}

#[component]
pub fn Screen(
    icon: icondata_core::Icon,
    #[prop(into)] title: TextProp,
    #[prop(into)] message: TextProp,
    children: Children,
) -> impl IntoView {
    view! {
        <div class="screen">
            <span class="screen-icon">
                <Icon icon />
            </span>
            <h1>{text(title)}</h1>
            <p>{text(message)}</p>
            {children()}
        </div>
    }
}
