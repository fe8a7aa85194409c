//! The sidebar's visibility. On a phone it is a drawer, elsewhere a column that can be hidden.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::browser;
use crate::signals::set_changed;

const PHONE_MEDIA_QUERY: &str = "(max-width: 760px)";

#[derive(Clone, Copy)]
pub struct SidebarState {
    pub drawer_open: RwSignal<bool>,
    pub column_hidden: RwSignal<bool>,
}

impl SidebarState {
    pub(super) fn new() -> Self {
        let sidebar = Self {
            drawer_open: RwSignal::new(false),
            column_hidden: RwSignal::new(browser::load("sidebar-hidden").unwrap_or(false)),
        };
        if let Ok(Some(phone)) = window().match_media(PHONE_MEDIA_QUERY) {
            browser::listen(&phone, "change", move |_| sidebar.close_drawer());
        }
        sidebar
    }

    pub fn set_visible(self, visible: bool) {
        if browser::media_matches(PHONE_MEDIA_QUERY) {
            self.drawer_open.set(visible);
        } else {
            browser::save("sidebar-hidden", &!visible);
            self.column_hidden.set(!visible);
        }
        // The button that was pressed is about to be hidden, so its counterpart takes the focus.
        request_animation_frame(move || {
            if let Ok(Some(button)) = document().query_selector(if visible { ".hide-sidebar" } else { ".show-sidebar" })
            {
                _ = button.unchecked_into::<HtmlElement>().focus();
            }
        });
    }

    pub fn close_drawer(self) {
        set_changed(self.drawer_open, false);
    }
}
