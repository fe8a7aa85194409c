//! Short messages that come and go. They can be raised from anywhere.

use std::sync::Arc;
use std::time::Duration;

use icondata_lu::{LuCircleAlert, LuX};
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::basics::{Icon, IconButton, text};
use crate::i18n::t;
use crate::{api, browser};

const MAX_SHOWN: usize = 3;
const BRIEF: Duration = Duration::from_secs(4);
/// For one that must be read or acted on.
const LONG: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct Toast {
    id: u32,
    message: TextProp,
    is_error: bool,
    action: Option<Action>,
}

type Action = (TextProp, Arc<dyn Fn() + Send + Sync>);

thread_local! {
    static TOASTS: RwSignal<Vec<Toast>> = browser::with_root_owner(RwSignal::default);
}

pub fn show(message: impl Into<TextProp>) {
    push(message.into(), false, None);
}

pub fn error(message: impl Into<TextProp>) {
    push(message.into(), true, None);
}

/// With a button, such as Undo.
pub fn with_action(
    message: impl Into<TextProp>,
    label: impl Into<TextProp>,
    action: impl Fn() + Send + Sync + 'static,
) {
    push(message.into(), false, Some((label.into(), Arc::new(action))));
}

/// Shows the error, if there is one.
pub fn report<T>(result: api::Result<T>) -> Option<T> {
    result.map_err(error).ok()
}

/// Spawns `request`, shows its error if it fails, and then calls `on_finish` in either case.
pub fn spawn_request(request: impl Future<Output = api::Result<()>> + 'static, on_finish: impl FnOnce() + 'static) {
    spawn_local(async move {
        report(request.await);
        on_finish();
    });
}

fn push(message: TextProp, is_error: bool, action: Option<Action>) {
    let id = browser::unique_number();
    set_timeout(move || dismiss(id), if is_error || action.is_some() { LONG } else { BRIEF });
    TOASTS.with(|toasts| {
        toasts.update(|toasts| {
            toasts.retain(|toast| untrack(|| toast.message.get() != message.get()));
            toasts.push(Toast { id, message, is_error, action });
            toasts.drain(..toasts.len().saturating_sub(MAX_SHOWN));
        });
    });
}

fn dismiss(id: u32) {
    TOASTS.with(|toasts| toasts.update(|toasts| toasts.retain(|toast| toast.id != id)));
}

#[component]
pub fn Toasts() -> impl IntoView {
    let toasts = TOASTS.with(|toasts| *toasts);
    let node = NodeRef::<html::Div>::new();
    // Showing it again lifts it above any dialog that has opened since.
    Effect::new(move || {
        toasts.track();
        if let Some(node) = node.get() {
            _ = node.hide_popover();
            _ = node.show_popover();
        }
    });
    view! {
        <div node_ref=node class="toasts" popover="manual" aria-live="polite">
            <For each=move || toasts.get() key=|toast| toast.id children=toast_view />
        </div>
    }
}

fn toast_view(Toast { id, message, is_error, action }: Toast) -> impl IntoView {
    let button = action.map(|(label, action)| {
        let click = move |_| {
            dismiss(id);
            action();
        };
        view! {
            <button type="button" class="button small" on:click=click>
                {text(label)}
            </button>
        }
    });
    view! {
        <div class="toast" role=if is_error { "alert" } else { "status" }>
            {is_error.then(|| view! { <Icon icon=LuCircleAlert /> })}
            <span>{text(message)}</span>
            {button}
            <IconButton icon=LuX class="small" label=t("Dismiss", "关闭提示") on_click=move || dismiss(id) />
        </div>
    }
}
