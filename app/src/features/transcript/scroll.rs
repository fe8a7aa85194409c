//! Keeps the scroll position: at the bottom while a reply streams, and still while older turns come in above.
//!
//! Geometry is read in scroll and resize callbacks only, so a patch never forces a layout.

use std::time::Duration;

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, ResizeObserver};

use crate::browser;
use crate::signals::set_changed;
use crate::state::{ItemKind, ItemState, SessionState, TurnState};

/// Scrolling down to this near the bottom counts as reaching it.
const NEAR_BOTTOM_PX: i32 = 40;
const LOAD_OLDER_WITHIN_PX: i32 = 800;
const READING_STEP_TURNS: u32 = 10;
const AFTER_FIRST_PAINT: Duration = Duration::from_millis(250);
/// Growth this soon after a fold was clicked is that fold opening.
const FOLD_OPENS_WITHIN: Duration = Duration::from_millis(150);

#[derive(Clone, Copy, PartialEq)]
pub enum Older {
    Idle,
    Loading,
    Failed,
}

#[derive(Clone, Copy)]
pub struct Scroll {
    pub viewport: NodeRef<Div>,
    pub content: NodeRef<Div>,
    pub following: RwSignal<bool>,
    pub older: RwSignal<Older>,
    /// Roughly which turn is on screen.
    pub reading: RwSignal<Option<u32>>,
    session: SessionState,
    last_top: StoredValue<i32>,
    unfolding: StoredValue<bool>,
    /// An element, and where on screen it must still be after the next layout.
    anchor: StoredValue<Option<(Element, f64)>, LocalStorage>,
}

impl Scroll {
    pub fn new(session: SessionState) -> Self {
        let scroll = Self {
            viewport: NodeRef::new(),
            content: NodeRef::new(),
            following: RwSignal::new(true),
            older: RwSignal::new(Older::Idle),
            reading: RwSignal::new(None),
            session,
            last_top: StoredValue::new(0),
            unfolding: StoredValue::new(false),
            anchor: StoredValue::new_local(None),
        };
        Effect::new(move || {
            if let (Some(viewport), Some(content)) = (scroll.viewport.get(), scroll.content.get()) {
                StoredValue::new_local(SizeWatch::new([&viewport, &content], move || scroll.resized()));
            }
        });
        Effect::watch(move || session.prompted.track(), move |_, _, _| scroll.jump_to_latest(), false);
        set_timeout(move || scroll.measure_new_turns(), AFTER_FIRST_PAINT);
        scroll
    }

    /// Turns that are out of sight skip layout. Laying each out once tells the browser its true height, so that
    /// nothing shifts when the reader comes to it.
    fn measure_new_turns(self) {
        request_animation_frame(move || {
            let Some(viewport) = self.element() else { return };
            let all =
                std::iter::successors(viewport.query_selector(".turn").ok().flatten(), Element::next_element_sibling);
            let turns: Vec<_> = all.take_while(|turn| !turn.class_list().contains("measured")).collect();
            turns.iter().for_each(|turn| _ = turn.class_list().add_2("measured", "measuring"));
            request_animation_frame(move || turns.iter().for_each(|turn| _ = turn.class_list().remove_1("measuring")));
        });
    }

    fn element(self) -> Option<web_sys::HtmlDivElement> {
        self.viewport.try_get_untracked().flatten()
    }

    pub fn jump_to_latest(self) {
        let Some(viewport) = self.element() else { return };
        set_changed(self.following, true);
        viewport.set_scroll_top(viewport.scroll_height());
        self.last_top.set_value(viewport.scroll_top());
    }

    pub fn scrolled(self) {
        let Some(viewport) = self.element() else { return };
        let (top, below) = (viewport.scroll_top(), hidden_below(&viewport));
        // Content that shrinks also moves the view up, but leaves it at the bottom.
        if top < self.last_top.get_value() && below > 1 {
            set_changed(self.following, false);
        } else if below <= NEAR_BOTTOM_PX {
            set_changed(self.following, true);
        }
        self.last_top.set_value(top);
        self.load_older_if_near(top);
        if let Some(seen) = self.turn_at(viewport.get_bounding_client_rect().top())
            && self.reading.get_untracked().is_none_or(|reading| reading.abs_diff(seen) >= READING_STEP_TURNS)
        {
            self.reading.set(Some(seen));
        }
    }

    /// The first turn that reaches below `y` on screen.
    fn turn_at(self, y: f64) -> Option<u32> {
        let (rows, turns) = (self.content.get_untracked()?.children(), self.session.turns.read_untracked());
        let first = turns.first()?.number;
        // The first row is the one for older turns.
        let row = |turn: &TurnState| rows.item(turn.number - first + 1);
        let above =
            turns.partition_point(|turn| row(turn).is_some_and(|row| row.get_bounding_client_rect().bottom() < y));
        Some(first + above as u32)
    }

    /// What the reader opens should stay under their finger, not be scrolled away.
    pub fn clicked(self, event: &Event) {
        if browser::closest(event, "summary, [aria-expanded]:not([popovertarget])").is_some() {
            self.unfolding.set_value(true);
            set_timeout(move || _ = self.unfolding.try_set_value(false), FOLD_OPENS_WITHIN);
        }
    }

    fn resized(self) {
        let Some(viewport) = self.element() else { return };
        let anchor = self.anchor.write_value().take();
        if self.following.get_untracked() && !self.unfolding.get_value() {
            self.jump_to_latest();
            self.stop_at_new_survey(&viewport);
        } else {
            if let Some((element, top)) = anchor {
                viewport.scroll_by_with_x_and_y(0.0, element.get_bounding_client_rect().top() - top);
            }
            let slack = if self.following.get_untracked() { NEAR_BOTTOM_PX } else { 1 };
            set_changed(self.following, hidden_below(&viewport) <= slack);
        }
        self.load_older_if_near(viewport.scroll_top());
    }

    /// The reader starts a tall survey at its first question, and is then left alone until it is sent.
    fn stop_at_new_survey(self, viewport: &Element) {
        let is_survey = |item: &ItemState| matches!(item.kind, ItemKind::Survey { .. });
        if untrack(|| self.session.last_turn().is_some_and(|turn| turn.items.read().last().is_some_and(is_survey)))
            && let Ok(Some(card)) = viewport.query_selector(".survey.card:not([data-reached])")
        {
            _ = card.set_attribute("data-reached", "");
            if card.get_bounding_client_rect().top() < viewport.get_bounding_client_rect().top() {
                card.scroll_into_view();
                self.last_top.set_value(viewport.scroll_top());
                self.following.set(false);
            }
        }
    }

    fn load_older_if_near(self, top: i32) {
        let settled = self.older.get_untracked() == Older::Idle && self.anchor.read_value().is_none();
        if top < LOAD_OLDER_WITHIN_PX && settled && untrack(|| self.session.has_older()) {
            self.load_older();
        }
    }

    pub fn load_older(self) {
        self.older.set(Older::Loading);
        spawn_local(async move {
            let result = self.session.fetch_older().await;
            let Some(viewport) = self.element() else { return };
            let Ok(turns) = result else { return self.older.set(Older::Failed) };
            let first = viewport.query_selector(".turn").ok().flatten();
            self.anchor.set_value(first.map(|turn| (turn.clone(), turn.get_bounding_client_rect().top())));
            self.session.prepend(turns);
            self.measure_new_turns();
            self.older.set(Older::Idle);
        });
    }
}

fn hidden_below(viewport: &Element) -> i32 {
    viewport.scroll_height() - viewport.scroll_top() - viewport.client_height()
}

/// Calls back after layout and before paint, until it is dropped.
struct SizeWatch {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn()>,
}

impl SizeWatch {
    fn new(elements: [&Element; 2], callback: impl Fn() + 'static) -> Self {
        let callback = Closure::<dyn Fn()>::new(callback);
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).expect("browsers have ResizeObserver");
        elements.into_iter().for_each(|element| observer.observe(element));
        Self { observer, _callback: callback }
    }
}

impl Drop for SizeWatch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
