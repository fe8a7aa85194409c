//! What the page needs of the browser: storage, listeners, the clock, and state that lasts as long as the tab.

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, EventTarget, HtmlElement, KeyboardEvent, Storage};

thread_local! {
    static ROOT_OWNER: Owner = Owner::new();
}

/// Must run before any component does, so that the root owner has no parent.
pub fn init() {
    with_root_owner(|| ());
}

/// Runs `create` so that the signals it makes are never disposed.
pub fn with_root_owner<T>(create: impl FnOnce() -> T) -> T {
    ROOT_OWNER.with(|owner| owner.with(create))
}

/// Milliseconds since the Unix epoch.
pub fn now() -> i64 {
    js_sys::Date::now() as i64
}

/// Unique within the tab.
pub fn unique_number() -> u32 {
    thread_local! {
        static LAST: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
    }
    LAST.set(LAST.get() + 1);
    LAST.get()
}

/// For `id` and `name` attributes.
pub fn unique_id() -> String {
    format!("sb-{}", unique_number())
}

/// The address of the app, ending in a slash. Behind a proxy it has a path.
pub fn base_url() -> String {
    document().base_uri().ok().flatten().unwrap_or_default()
}

pub fn media_matches(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}

pub fn is_touch_screen() -> bool {
    media_matches("(pointer: coarse)")
}

/// The nearest element at or above the event's target that matches `selector`.
pub fn closest(event: &Event, selector: &str) -> Option<HtmlElement> {
    let target: Element = event.target()?.dyn_into().ok()?;
    target.closest(selector).ok().flatten().map(JsCast::unchecked_into)
}

pub fn find_all(root: &Element, selector: &str) -> Vec<HtmlElement> {
    let Ok(found) = root.query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|index| found.item(index)).map(JsCast::unchecked_into).collect()
}

/// Listens until the current component goes away.
pub fn listen(target: &EventTarget, event: &'static str, handler: impl FnMut(Event) + 'static) {
    StoredValue::new_local(Listener::new(target, event, handler));
}

/// Listens until it is dropped.
pub struct Listener {
    target: EventTarget,
    event: &'static str,
    handler: Closure<dyn FnMut(Event)>,
}

impl Listener {
    pub fn new(target: &EventTarget, event: &'static str, handler: impl FnMut(Event) + 'static) -> Self {
        let handler = Closure::wrap(Box::new(handler) as Box<dyn FnMut(Event)>);
        _ = target.add_event_listener_with_callback(event, handler.as_ref().unchecked_ref());
        Self { target: target.clone(), event, handler }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        _ = self.target.remove_event_listener_with_callback(self.event, self.handler.as_ref().unchecked_ref());
    }
}

pub async fn sleep(millis: i32) {
    let timer = js_sys::Promise::new(&mut |wake, _| {
        _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&wake, millis);
    });
    _ = wasm_bindgen_futures::JsFuture::from(timer).await;
}

fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

/// Reads JSON from local storage.
pub fn load<T: DeserializeOwned>(key: &str) -> Option<T> {
    serde_json::from_str(&storage()?.get_item(&format!("switchback.{key}")).ok()??).ok()
}

/// Writes JSON to local storage. Where that is full or switched off, the page works on without it.
pub fn save<T: Serialize + ?Sized>(key: &str, value: &T) {
    if let (Some(storage), Ok(json)) = (storage(), serde_json::to_string(value)) {
        _ = storage.set_item(&format!("switchback.{key}"), &json);
    }
}

pub fn forget(key: &str) {
    if let Some(storage) = storage() {
        _ = storage.remove_item(&format!("switchback.{key}"));
    }
}

/// Forgets every key that starts with one of `prefixes`.
pub fn forget_all(prefixes: &[&str]) {
    let Some(storage) = storage() else { return };
    for key in js_sys::Object::keys(&storage).iter().filter_map(|key| key.as_string()) {
        if key.strip_prefix("switchback.").is_some_and(|key| prefixes.iter().any(|prefix| key.starts_with(prefix))) {
            _ = storage.remove_item(&key);
        }
    }
}

/// Safari ends a composition before the key that confirms it, and marks that key only by its code.
pub fn is_ime_event(event: &KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == 229
}
