//! A line that opens to more.

use icondata_lu::LuChevronRight;
use leptos::prelude::*;

use super::basics::Icon;

/// The children exist only while it is open.
#[component]
pub fn Fold(#[prop(into)] line: ViewFn, #[prop(optional)] class: &'static str, children: ChildrenFn) -> impl IntoView {
    let open = RwSignal::new(false);
    view! {
        <div class=format!("fold {class}")>
            <button
                type="button"
                class="fold-line"
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.update(|open| *open = !*open)
            >
                {line.run()}
                <Icon icon=LuChevronRight />
            </button>
            {move || open.get().then(|| view! { <div class="fold-body">{untrack(|| children())}</div> })}
        </div>
    }
}
