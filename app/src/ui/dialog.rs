//! Modal dialogs. The browser traps focus and gives it back.

use icondata_lu::LuX;
use leptos::html;
use leptos::prelude::*;

use super::basics::{IconButton, text};
use crate::browser;
use crate::i18n::t;

/// Open for as long as it is rendered. On a phone it is a full-height sheet, unless it is `narrow`.
///
/// Give it a `.dialog-body`, which scrolls, and perhaps a `.dialog-footer`. An `autofocus` child gets the focus.
#[component]
pub fn Dialog(
    #[prop(into)] title: TextProp,
    /// Escape, the close button or a click on the mask. It should stop rendering the dialog.
    #[prop(into)]
    on_close: Callback<()>,
    /// `narrow`, or a class that sets `--dialog-width`.
    #[prop(optional)]
    class: &'static str,
    children: Children,
) -> impl IntoView {
    let node = NodeRef::<html::Dialog>::new();
    Effect::new(move || {
        if let Some(dialog) = node.get() {
            _ = dialog.show_modal();
            if !matches!(dialog.query_selector("[autofocus]"), Ok(Some(_))) {
                _ = dialog.focus();
            }
        }
    });
    // Closing it before it leaves the page is what returns the focus.
    on_cleanup(move || {
        if let Some(dialog) = node.try_get_untracked().flatten() {
            dialog.close();
        }
    });
    // The browser tells of a close only a frame later, and until then a closed dialog would still be in the page.
    let cancelled = move |event: web_sys::Event| {
        if is_own(&event) {
            event.prevent_default();
            on_close.run(());
        }
    };
    // A second Escape in a row closes it with no `cancel`.
    let closed = move |_| {
        if node.try_get_untracked().flatten().is_some_and(|dialog| !dialog.open()) {
            on_close.run(());
        }
    };
    // A selection that is dragged out of the dialog also ends in a click on the mask.
    let pressed_mask = StoredValue::new(false);
    let title_id = browser::unique_id();
    view! {
        <dialog
            node_ref=node
            class=format!("dialog {class}")
            tabindex="-1"
            aria-labelledby=title_id.clone()
            on:cancel=cancelled
            on:close=closed
            on:pointerdown=move |event| pressed_mask.set_value(is_own(&event))
            on:click=move |event| {
                if is_own(&event) && pressed_mask.get_value() {
                    on_close.run(());
                }
            }
        >
            <div class="dialog-header">
                <h2 id=title_id.clone() class="truncate">
                    {text(title)}
                </h2>
                <IconButton icon=LuX label=t("Close", "关闭") on_click=move || on_close.run(()) />
            </div>
            {children()}
        </dialog>
    }
}

/// The mask counts as the dialog itself. A file input's `cancel` does not.
fn is_own(event: &web_sys::Event) -> bool {
    event.target() == event.current_target()
}

/// Asks before something is destroyed. `on_close` runs after `on_confirm` too.
#[component]
pub fn Confirm(
    #[prop(into)] title: TextProp,
    #[prop(into)] message: TextProp,
    #[prop(into)] action: TextProp,
    #[prop(into)] on_confirm: Callback<()>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let confirm = move |_| {
        on_confirm.run(());
        on_close.run(());
    };
    view! {
        <Dialog title on_close class="narrow">
            <p class="dialog-body">{text(message)}</p>
            <div class="dialog-footer">
                <button type="button" class="button" autofocus on:click=move |_| on_close.run(())>
                    {t("Cancel", "取消")}
                </button>
                <button type="button" class="button danger" on:click=confirm>
                    {text(action)}
                </button>
            </div>
        </Dialog>
    }
}
