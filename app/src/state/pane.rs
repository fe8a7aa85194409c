//! The context of one session pane. A pane outlives the sessions that it shows one after another.

use ids::SessionId;
use leptos::prelude::*;
use protocol::family::Tree;
use web_sys::Event;

use super::version_action::VersionAction;
use crate::browser;

#[derive(Clone, Copy)]
pub struct PaneState {
    /// The value of `data-pane` on the pane's root element.
    pub id: u32,
    /// `None` on the new-session screen.
    pub session_id: RwSignal<Option<SessionId>>,
    pub timeline_open: RwSignal<bool>,
    /// The action that the restore dialog previews, while that is open.
    pub proposed_action: RwSignal<Option<VersionAction>>,
    /// Kept across sessions, so that the version switcher does not flicker when switching.
    pub fork_tree: RwSignal<Tree>,
    /// Notified after each restore that was started in this pane.
    pub restored: Trigger,
    /// A session id and a turn number, until that session's transcript has taken the request.
    pub pending_jump: RwSignal<Option<(SessionId, u32)>>,
    on_fill_composer: StoredValue<Option<Callback<String>>>,
    navigate: Callback<Option<SessionId>>,
    panes: Panes,
}

/// Call it while a component is created, not in an event handler.
pub fn use_pane() -> PaneState {
    expect_context()
}

impl PaneState {
    pub fn open_session(self, session_id: &SessionId) {
        self.navigate.try_run(Some(session_id.clone()));
    }

    pub fn open_home(self) {
        self.navigate.try_run(None);
    }

    /// Opens `session_id`, scrolls to `turn` and highlights it.
    pub fn jump_to_turn(self, session_id: SessionId, turn: u32) {
        if !untrack(|| self.shows_session(&session_id)) {
            self.open_session(&session_id);
        }
        self.pending_jump.set(Some((session_id, turn)));
    }

    /// Reactive.
    pub fn shows_session(self, session_id: &SessionId) -> bool {
        self.session_id.read().as_ref() == Some(session_id)
    }

    /// Opens the dialog that previews `action`.
    pub fn propose_action(self, action: VersionAction) {
        self.proposed_action.try_set(Some(action));
    }

    pub fn close_restore_dialog(self) {
        self.proposed_action.try_set(None);
    }

    /// Routes [`PaneState::fill_composer`] to `on_fill`, until that is disposed.
    pub fn register_composer(self, on_fill: Callback<String>) {
        self.on_fill_composer.set_value(Some(on_fill));
    }

    /// Replaces the text in the pane's composer, if it has one. The user can restore the replaced draft.
    pub fn fill_composer(self, text: String) {
        if let Some(on_fill) = self.on_fill_composer.try_get_value().flatten() {
            on_fill.try_run(text);
        }
    }

    /// Only the active pane may take the focus unasked. Not reactive.
    pub fn is_active(self) -> bool {
        untrack(|| self.panes.active().id) == self.id
    }

    pub fn activate(self) {
        if !self.is_active() {
            self.panes.remove(self);
            self.panes.0.write().insert(0, self);
        }
    }

    /// Whether this pane should handle a document-level `event`: its target is inside this pane, or it is outside all
    /// panes and this one is active.
    pub fn owns_event(self, event: &Event) -> bool {
        match browser::closest(event, "[data-pane]") {
            Some(root) => root.get_attribute("data-pane") == Some(self.id.to_string()),
            None => self.is_active(),
        }
    }
}

/// The panes on screen, most recently active first. The main pane is always among them.
#[derive(Clone, Copy, Default)]
pub struct Panes(RwSignal<Vec<PaneState>>);

impl Panes {
    /// Adds a pane until the calling component is disposed. `navigate` receives the id of the session to open, or
    /// `None` for the new-session screen, and decides where it opens.
    pub fn add(self, session_id: RwSignal<Option<SessionId>>, navigate: Callback<Option<SessionId>>) -> PaneState {
        let pane = PaneState {
            id: browser::unique_number(),
            session_id,
            timeline_open: RwSignal::default(),
            proposed_action: RwSignal::default(),
            fork_tree: RwSignal::default(),
            restored: Trigger::new(),
            pending_jump: RwSignal::default(),
            on_fill_composer: StoredValue::default(),
            navigate,
            panes: self,
        };
        self.0.write().push(pane);
        on_cleanup(move || self.remove(pane));
        pane
    }

    fn remove(self, pane: PaneState) {
        self.0.update(|panes| panes.retain(|other| other.id != pane.id));
    }

    /// The pane that was last clicked or focused. Reactive.
    pub fn active(self) -> PaneState {
        self.0.read()[0]
    }

    /// Reactive.
    pub fn find_by_session(self, session_id: &SessionId) -> Vec<PaneState> {
        self.0.read().iter().copied().filter(|pane| pane.shows_session(session_id)).collect()
    }

    /// Reactive.
    pub fn visible_session_ids(self) -> Vec<SessionId> {
        self.0.read().iter().filter_map(|pane| pane.session_id.get()).collect()
    }
}
