//! The root element of a session pane.

use leptos::context::Provider;
use leptos::prelude::*;

use crate::state::PaneState;

/// Provides `pane` to `children`. A click, the focus or a change of session makes it the active pane.
#[component]
pub fn Pane(pane: PaneState, children: Children) -> impl IntoView {
    Effect::watch(move || pane.session_id.track(), move |_, _, _| pane.activate(), false);
    view! {
        <div
            class="pane"
            data-pane=pane.id
            on:pointerdown=move |_| pane.activate()
            on:focusin=move |_| pane.activate()
        >
            <Provider value=pane>{children()}</Provider>
        </div>
    }
}
