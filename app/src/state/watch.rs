//! Subscriptions to sessions. The server keeps one per session, which all watchers of that session share.
//!
//! Each watcher has its own [`SessionState`], because a turn's DOM nodes can be mounted only once.

use ids::SessionId;
use leptos::prelude::*;
use leptos::reactive::owner::WeakOwner;
use protocol::prompt::QueuedPrompt;
use protocol::session::Session;
use protocol::settings::User;
use protocol::socket::ClientMessage;
use protocol::turn::{Change, Turn};

use super::session::SessionState;
use super::socket::Socket;
use crate::signals::set_changed;

#[derive(Clone, Copy, PartialEq)]
pub enum Watched {
    Loading,
    /// Deleted, or never existed.
    Missing,
    Ready(SessionState),
}

#[derive(Clone, Copy)]
struct Watcher {
    session_id: StoredValue<SessionId>,
    state: RwSignal<Watched>,
    /// The sequence number of the last event applied.
    seq: StoredValue<i64>,
    owner: StoredValue<WeakOwner>,
}

impl Watcher {
    fn session(self) -> Option<SessionState> {
        match self.state.get_untracked() {
            Watched::Ready(session) => Some(session),
            Watched::Loading | Watched::Missing => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Watches {
    socket: Socket,
    user: RwSignal<Option<User>>,
    watchers: StoredValue<Vec<Watcher>>,
}

impl Watches {
    pub(super) fn new(socket: Socket, user: RwSignal<Option<User>>) -> Self {
        Self { socket, user, watchers: StoredValue::default() }
    }

    /// Keeps the session current until the calling component is disposed.
    pub fn watch_session(self, session_id: SessionId) -> ReadSignal<Watched> {
        let watcher = Watcher {
            session_id: StoredValue::new(session_id.clone()),
            state: RwSignal::new(Watched::Loading),
            seq: StoredValue::new(0),
            owner: StoredValue::new(Owner::current().expect("components have an owner").downgrade()),
        };
        self.watchers.write_value().push(watcher);
        self.subscribe(session_id.clone());
        on_cleanup(move || {
            self.watchers.write_value().retain(|other| other.state != watcher.state);
            if self.find_watchers(&session_id).is_empty() {
                self.socket.send(&ClientMessage::Unwatch { session_id });
            }
        });
        watcher.state.read_only()
    }

    /// Resumes every subscription on a new connection.
    pub(super) fn resubscribe(self) {
        let watchers = self.watchers.get_value();
        for (index, watcher) in watchers.iter().enumerate() {
            let session_id = watcher.session_id.get_value();
            if watchers[..index].iter().all(|earlier| *earlier.session_id.read_value() != session_id) {
                self.subscribe(session_id);
            }
        }
    }

    /// A `Watch` replaces the previous one, so it must start at the watcher that is furthest behind.
    fn subscribe(self, session_id: SessionId) {
        let after_seq = self.find_watchers(&session_id).iter().map(|watcher| watcher.seq.get_value()).min();
        self.socket.send(&ClientMessage::Watch { session_id, after_seq: after_seq.unwrap_or(0) });
    }

    pub(super) fn apply_sync(self, info: &Session, seq: i64, turns: &[Turn], queue: &[QueuedPrompt]) {
        for watcher in self.find_watchers(&info.id) {
            let Some(owner) = watcher.owner.read_value().upgrade() else { continue };
            let session =
                watcher.session().unwrap_or_else(|| owner.with(|| SessionState::new(info, self.user, watcher.owner)));
            session.apply_sync(turns.to_vec(), queue.to_vec());
            watcher.seq.set_value(seq);
            set_changed(watcher.state, Watched::Ready(session));
        }
    }

    pub(super) fn apply_changes(self, session_id: &SessionId, seq: i64, changes: &[Change]) {
        for watcher in self.find_watchers(session_id) {
            if let Some(session) = watcher.session() {
                session.apply_changes(changes.to_vec());
                watcher.seq.set_value(seq);
            }
        }
    }

    pub(super) fn set_queue(self, session_id: &SessionId, queue: &[QueuedPrompt]) {
        self.find_sessions(session_id).for_each(|session| set_changed(session.queue, queue.to_vec()));
    }

    pub(super) fn set_info(self, info: &Session) {
        self.find_sessions(&info.id).for_each(|session| set_changed(session.info, info.clone()));
    }

    pub(super) fn mark_missing(self, session_id: &SessionId) {
        self.find_watchers(session_id).iter().for_each(|watcher| watcher.state.set(Watched::Missing));
    }

    /// The metadata of every watched session that has loaded. A session with several watchers is repeated.
    pub(super) fn list_infos(self) -> Vec<Session> {
        let watchers = self.watchers.read_value();
        watchers.iter().filter_map(|watcher| watcher.session()).map(|session| session.info.get_untracked()).collect()
    }

    fn find_watchers(self, session_id: &SessionId) -> Vec<Watcher> {
        let watchers = self.watchers.read_value();
        watchers.iter().copied().filter(|watcher| *watcher.session_id.read_value() == *session_id).collect()
    }

    fn find_sessions(self, session_id: &SessionId) -> impl Iterator<Item = SessionState> {
        self.find_watchers(session_id).into_iter().filter_map(Watcher::session)
    }
}
