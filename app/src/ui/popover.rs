//! Popovers and menus. The browser closes them on Escape or a click outside. On a phone they are bottom sheets.

use icondata_lu::LuCheck;
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlElement, KeyboardEvent};

use super::basics::{Icon, text};
use crate::browser;

const GAP_PX: i32 = 6;

/// A button that opens a panel. The children exist only while it is open.
#[component]
pub fn Popover(
    /// The accessible name of the button and of the panel.
    #[prop(into)]
    label: TextProp,
    /// What the button shows.
    #[prop(into)]
    button: ViewFn,
    /// The button's classes.
    #[prop(default = "icon-button")]
    class: &'static str,
    /// More classes for the panel.
    #[prop(optional)]
    panel: &'static str,
    #[prop(default = "dialog")] role: &'static str,
    children: ChildrenFn,
) -> impl IntoView {
    let (trigger, popover) = (NodeRef::<html::Button>::new(), NodeRef::<html::Div>::new());
    let open = RwSignal::new(false);
    let before_toggle = move |_: Event| {
        let (Some(Some(trigger)), Some(Some(popover))) = (trigger.try_get_untracked(), popover.try_get_untracked())
        else {
            return;
        };
        let opening = !open.get_untracked();
        if opening {
            position_popover(&popover, &trigger);
            request_animation_frame(move || focus_first(&popover));
        } else if has_focus(&popover) {
            // The browser would do this too late, when the focused child has gone.
            _ = trigger.focus();
        }
        open.set(opening);
    };
    let id = browser::unique_id();
    view! {
        <button
            node_ref=trigger
            type="button"
            class=class
            popovertarget=id.clone()
            aria-label=text(label.clone())
            title=text(label.clone())
            aria-haspopup=role
            aria-expanded=move || if open.get() { "true" } else { "false" }
        >
            {button.run()}
        </button>
        <div
            node_ref=popover
            id=id
            popover="auto"
            class=format!("popover {panel}")
            role=role
            tabindex="-1"
            aria-label=text(label)
            on:beforetoggle=before_toggle
            on:keydown=move_focus
        >
            {move || open.get().then(|| untrack(|| children()))}
        </div>
    }
}

/// A [`Popover`] of [`MenuItem`]s, with `<hr />` between groups.
#[component]
pub fn Menu(
    #[prop(into)] label: TextProp,
    #[prop(into)] button: ViewFn,
    #[prop(default = "icon-button")] class: &'static str,
    children: ChildrenFn,
) -> impl IntoView {
    view! { <Popover label button class role="menu" children /> }
}

/// Closes its popover, then runs `on_select`.
#[component]
pub fn MenuItem(
    #[prop(into)] label: TextProp,
    #[prop(optional, into)] hint: Option<TextProp>,
    #[prop(optional)] icon: Option<icondata_core::Icon>,
    /// Makes it one of a set of choices.
    #[prop(optional)]
    checked: Option<bool>,
    #[prop(optional)] danger: bool,
    #[prop(into)] on_select: Callback<()>,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class="menu-item"
            class:danger=danger
            role=if checked.is_some() { "menuitemradio" } else { "menuitem" }
            aria-checked=checked.map(|checked| checked.to_string())
            on:click=move |event| {
                close_popover(&event);
                on_select.run(());
            }
        >
            {icon.map(|icon| view! { <Icon icon /> })}
            <span class="menu-item-text">
                {text(label)} {hint.map(|hint| view! { <span class="hint">{text(hint)}</span> })}
            </span>
            {(checked == Some(true)).then(|| view! { <Icon icon=LuCheck /> })}
        </button>
    }
}

/// Closes the popover in which `event` happened, once the event has been handled.
fn close_popover(event: &Event) {
    if let Some(popover) = browser::closest(event, "[popover]") {
        queue_microtask(move || _ = popover.hide_popover());
    }
}

/// Opens towards the middle of the window, so that the panel's size need not be known.
fn position_popover(popover: &HtmlElement, trigger: &HtmlElement) {
    let Some(root) = document().document_element() else { return };
    let (width, height) = (root.client_width(), root.client_height());
    let rect = trigger.get_bounding_client_rect();
    let (above, below) = (rect.top() as i32, height - rect.bottom() as i32);
    let (before, after) = (rect.left() as i32, width - rect.right() as i32);
    let style = HtmlElement::style(popover);
    style.set_css_text("");
    let vertical =
        if below >= above { ("--top", height - below + GAP_PX) } else { ("--bottom", height - above + GAP_PX) };
    let horizontal = if after >= before { ("--left", before) } else { ("--right", after) };
    for (property, pixels) in [vertical, horizontal, ("--room", above.max(below) - 3 * GAP_PX)] {
        _ = style.set_property(property, &format!("{pixels}px"));
    }
}

fn has_focus(popover: &HtmlElement) -> bool {
    popover.contains(document().active_element().as_deref())
}

fn focus_first(popover: &HtmlElement) {
    if has_focus(popover) {
        return;
    }
    let selectors = ["[autofocus]", "[aria-checked=true]", ".menu-item"];
    let first = selectors.into_iter().find_map(|selector| browser::find_all(popover, selector).into_iter().next());
    _ = first.as_ref().unwrap_or(popover).focus();
}

fn move_focus(event: KeyboardEvent) {
    let Some(popover) = event.current_target() else { return };
    let items = browser::find_all(popover.unchecked_ref(), ".menu-item");
    if items.is_empty() || browser::closest(&event, "[type=radio]").is_some() {
        return;
    }
    let (current, last) = (browser::closest(&event, ".menu-item"), items.len() - 1);
    let at = items.iter().position(|item| Some(item) == current.as_ref());
    let next = match (event.key().as_str(), at) {
        ("ArrowDown", Some(at)) if at < last => at + 1,
        ("ArrowUp", Some(at)) if at > 0 => at - 1,
        ("ArrowDown", _) | ("Home", Some(_)) => 0,
        ("ArrowUp", _) | ("End", Some(_)) => last,
        _ => return,
    };
    event.prevent_default();
    _ = items[next].focus();
}
