//! The single-page app. `features` import `state`, which imports `ui`; the other modules are helpers for all three.

#[macro_use]
mod i18n;

mod address;
mod api;
mod browser;
mod features;
mod format;
mod router;
mod signals;
mod state;
mod theme;
mod ui;

fn main() {
    console_error_panic_hook::set_once();
    browser::init();
    leptos::mount::mount_to_body(router::App);
}
