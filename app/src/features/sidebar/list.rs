//! A list of sessions. Only the rows near the view are drawn, and padding stands in for the rest.

use std::time::Duration;

use leptos::html::Ul;
use leptos::prelude::*;
use protocol::session::Session;

use super::rows::{Row, Rows};
use crate::address::session_href;
use crate::features::session::{SessionMenu, get_title};
use crate::signals::{clock, set_changed};
use crate::state::{AppState, use_app};
use crate::{browser, format};

const DRAWN_ROWS: usize = 120;
/// Rows come and go this many at a time.
const STEP: usize = 20;

#[derive(Clone, Copy)]
pub struct Listing {
    rows: Memo<Rows>,
    first_drawn: RwSignal<usize>,
}

impl Listing {
    pub fn new(app: AppState, includes: impl Fn(&Session) -> bool + Send + Sync + 'static) -> Self {
        let first_drawn = RwSignal::new(0);
        let rows = Memo::new(move |_| {
            let (sessions, first) = (app.sessions.loaded.read(), first_drawn.get());
            let listed = sessions.iter().filter(|session| !session.archived && includes(session)).collect();
            Rows::new(listed, &app.unseen_session_ids.read(), first..first + DRAWN_ROWS)
        });
        Self { rows, first_drawn }
    }

    /// Reactive.
    pub fn is_empty(self) -> bool {
        self.rows.read().total() == 0
    }

    fn scrolled(self, list: &web_sys::Element) {
        let (rect, total) = (list.get_bounding_client_rect(), self.rows.read_untracked().total());
        let out_of_sight = (-rect.top() / rect.height() * total as f64) as usize;
        set_changed(self.first_drawn, (out_of_sight.min(total) / STEP).saturating_sub(1) * STEP);
    }
}

#[component]
pub fn SessionList(listing: Listing) -> impl IntoView {
    let (list, rows) = (NodeRef::<Ul>::new(), listing.rows);
    let now = clock(Duration::from_secs(60));
    Effect::new(move || {
        if let Some(list) = list.get()
            && let Ok(Some(scroller)) = list.closest(".sidebar-list")
        {
            browser::listen(&scroller, "scroll", move |_| listing.scrolled(&list));
        }
    });
    let row = move |first: Row| {
        // A row outlives its session by a moment, and keeps the last that it saw.
        let row = Memo::new(move |last: Option<&Row>| {
            let rows = rows.read();
            rows.drawn
                .iter()
                .find(|row| row.session.family_id == first.session.family_id)
                .or(last)
                .unwrap_or(&first)
                .clone()
        });
        view! { <SessionRow row now /> }
    };
    view! {
        <ul
            node_ref=list
            class="plain-list session-list"
            style=("--above", move || rows.read().above.to_string())
            style=("--below", move || rows.read().below.to_string())
        >
            <For each=move || rows.read().drawn.clone() key=|row| row.session.family_id.clone() children=row />
        </ul>
    }
}

#[component]
fn SessionRow(row: Memo<Row>, now: ReadSignal<i64>) -> impl IntoView {
    let app = use_app();
    let is_open = Memo::new(move |_| {
        app.main_pane.session_id.read().as_ref().is_some_and(|id| row.read().version_ids.contains(id))
    });
    let indicator = Memo::new(move |_| row.read().indicator);
    let age = Memo::new(move |_| format::age(now.get() - row.read().session.updated_at));
    let indicator_or_age = move || match indicator.get() {
        Some(indicator) => indicator.view().into_any(),
        None => view! { <span class="session-age">{age}</span> }.into_any(),
    };
    view! {
        <li class="side-item session-row" class:current=is_open>
            <a
                class="side-row"
                href=move || session_href(&row.read().session.id)
                aria-current=move || is_open.get().then_some("page")
            >
                <span class="truncate">{move || get_title(&row.read().session)}</span>
            </a>
            {indicator_or_age}
            <SessionMenu session=Signal::derive(move || row.get().session) class="icon-button small row-action" />
        </li>
    }
}
