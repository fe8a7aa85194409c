//! The loaded sessions: the first page, any older pages, and the updates received since.

use ids::SessionId;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::session::{Session, SessionList, SessionPatch};

use super::watch::Watches;
use crate::api;
use crate::signals::set_changed;
use crate::ui::toast;

#[derive(Clone, Copy)]
pub struct SessionCache {
    /// Most recently active first. Some may be archived.
    pub loaded: RwSignal<Vec<Session>>,
    /// The cursor of the next page of sessions that are not archived.
    pub next_cursor: RwSignal<Option<String>>,
    /// Notified when all but the first page has been dropped, archived sessions included.
    pub invalidated: Trigger,
    refresh: StoredValue<RefreshState>,
    watches: Watches,
}

#[derive(Default)]
struct RefreshState {
    in_flight_count: u32,
    /// Updates received while a refresh was in flight. They may be newer than its response.
    buffered_updates: Vec<Session>,
    /// Whether the socket has delivered every update since the sessions were listed.
    is_list_current: bool,
}

impl SessionCache {
    pub(super) fn new(watches: Watches) -> Self {
        Self {
            loaded: RwSignal::default(),
            next_cursor: RwSignal::default(),
            invalidated: Trigger::new(),
            refresh: StoredValue::default(),
            watches,
        }
    }

    /// Reactive.
    pub fn find(self, session_id: &SessionId) -> Option<Session> {
        self.loaded.read().iter().find(|session| session.id == *session_id).cloned()
    }

    /// Makes the next [`SessionCache::apply_first_page`] drop the other pages.
    pub(super) fn mark_stale(self) {
        self.refresh.write_value().is_list_current = false;
    }

    pub(super) fn begin_refresh(self) {
        self.refresh.write_value().in_flight_count += 1;
    }

    pub(super) fn end_refresh(self) {
        let mut refresh = self.refresh.write_value();
        refresh.in_flight_count -= 1;
        if refresh.in_flight_count == 0 {
            refresh.buffered_updates.clear();
        }
    }

    pub(super) fn apply_first_page(self, SessionList { mut sessions, mut next_cursor }: SessionList) {
        let is_list_current = std::mem::replace(&mut self.refresh.write_value().is_list_current, true);
        let mut retained = Vec::new();
        if is_list_current {
            let page_end = sessions.last().filter(|_| next_cursor.is_some()).map(|last| last.updated_at);
            let is_older = |cached: &Session| page_end.is_some_and(|end| cached.updated_at <= end);
            let loaded = self.loaded.read_untracked();
            retained.extend(loaded.iter().filter(|cached| cached.archived || is_older(cached)).cloned());
            next_cursor = next_cursor.and(self.next_cursor.get_untracked());
        } else {
            self.invalidated.notify();
        }
        add_missing(&mut sessions, retained);
        // A session on screen keeps its row even when it is too old for the first page.
        add_missing(&mut sessions, self.watches.list_infos());
        self.refresh.read_value().buffered_updates.iter().for_each(|session| upsert(&mut sessions, session.clone()));
        set_changed(self.loaded, sessions);
        set_changed(self.next_cursor, next_cursor);
    }

    /// Adds the sessions of `page` that are not loaded yet. The loaded ones are at least as fresh.
    pub fn add_page(self, page: Vec<Session>) {
        self.loaded.update(|loaded| add_missing(loaded, page));
    }

    /// Applies `patch` optimistically. If the server rejects it, it is rolled back and a toast says why.
    pub fn patch(self, session_id: SessionId, patch: SessionPatch) {
        let original = untrack(|| self.find(&session_id))
            .or_else(|| self.watches.list_infos().into_iter().find(|session| session.id == session_id));
        if let Some(mut session) = original.clone() {
            patch.apply(&mut session);
            self.apply_update(session);
        }
        spawn_local(async move {
            if toast::report(api::patch(&format!("sessions/{session_id}"), &patch).await).is_none()
                && let Some(original) = original
            {
                self.apply_update(original);
            }
        });
    }

    pub(super) fn apply_update(self, session: Session) {
        self.watches.set_info(&session);
        if self.refresh.read_value().in_flight_count > 0 {
            self.refresh.write_value().buffered_updates.push(session.clone());
        }
        if !self.loaded.read_untracked().contains(&session) {
            self.loaded.update(|loaded| upsert(loaded, session));
        }
    }

    pub(super) fn remove(self, session_id: &SessionId) {
        self.loaded.update(|loaded| loaded.retain(|session| session.id != *session_id));
        self.refresh.write_value().buffered_updates.retain(|session| session.id != *session_id);
    }
}

fn add_missing(sessions: &mut Vec<Session>, candidates: Vec<Session>) {
    for candidate in candidates {
        if sessions.iter().all(|session| session.id != candidate.id) {
            insert_in_order(sessions, candidate);
        }
    }
}

fn upsert(sessions: &mut Vec<Session>, session: Session) {
    match sessions.iter().position(|cached| cached.id == session.id) {
        Some(index) if sessions[index].updated_at == session.updated_at => sessions[index] = session,
        Some(index) => {
            sessions.remove(index);
            insert_in_order(sessions, session);
        }
        None => insert_in_order(sessions, session),
    }
}

/// Skips a subagent's session, which is never listed.
fn insert_in_order(sessions: &mut Vec<Session>, session: Session) {
    if session.delegator_id.is_none() {
        sessions.insert(sessions.partition_point(|cached| cached.updated_at >= session.updated_at), session);
    }
}
