//! Each user's open sockets, and the messages for them that do not depend on a watch.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ids::{SessionId, UserId};
use parking_lot::Mutex;
use protocol::socket::ServerMessage;
use protocol::team::Role;
use tokio::sync::broadcast;
use tokio_util::bytes::Bytes;

use super::pending_set::PendingSet;
use crate::error::Optional;
use crate::store::Store;

const CHANNEL_CAPACITY: usize = 256;
const RETRY_DELAY: Duration = Duration::from_millis(500);

/// A [`ServerMessage`] as JSON, serialized once for all its receivers.
#[derive(Clone)]
pub struct Frame(pub Bytes);

impl From<&ServerMessage> for Frame {
    fn from(message: &ServerMessage) -> Self {
        Self(serde_json::to_vec(message).expect("API types always serialize").into())
    }
}

pub struct UserSubscriptions {
    store: Store,
    senders: Mutex<HashMap<UserId, broadcast::Sender<Frame>>>,
    changed_sessions: PendingSet<SessionId>,
}

impl UserSubscriptions {
    pub(super) fn new(store: Store) -> Self {
        Self { store, senders: Mutex::default(), changed_sessions: PendingSet::default() }
    }

    pub fn subscribe(&self, user_id: &UserId) -> broadcast::Receiver<Frame> {
        self.senders
            .lock()
            .entry(user_id.clone())
            .or_insert_with(|| broadcast::Sender::new(CHANNEL_CAPACITY))
            .subscribe()
    }

    /// Sends `message` to the sockets of `user_id`, or to all sockets if it is `None`.
    pub(super) fn send_to_user(&self, user_id: Option<&UserId>, message: &ServerMessage) {
        let frame = Frame::from(message);
        let senders = self.senders.lock();
        match user_id {
            Some(user_id) => drop(senders.get(user_id).map(|sender| sender.send(frame))),
            None => senders.values().for_each(|sender| drop(sender.send(frame.clone()))),
        }
    }

    pub(super) fn disconnect_user(&self, user_id: &UserId) {
        self.senders.lock().remove(user_id);
    }

    pub(super) fn disconnect_all(&self) {
        self.senders.lock().clear();
    }

    /// Schedules the session's current row to be sent to everyone who can see it.
    pub fn publish_session_update(&self, session_id: SessionId) {
        if !self.senders.lock().is_empty() {
            self.changed_sessions.insert(session_id);
        }
    }

    /// One task reads and sends every session row, so that an older state never overtakes a newer one.
    pub(super) async fn send_session_updates(self: Arc<Self>) {
        loop {
            let mut last_error = None;
            for session_id in self.changed_sessions.take_all().await {
                match self.store.get_session(&session_id).await.optional() {
                    Ok(Some(record)) => {
                        let message = ServerMessage::Session(record.session.clone());
                        record.list_users(Role::Viewer).for_each(|user_id| self.send_to_user(Some(user_id), &message));
                    }
                    Ok(None) => {}
                    Err(error) => {
                        last_error = Some(error);
                        self.changed_sessions.insert(session_id);
                    }
                }
            }
            if let Some(error) = last_error {
                tracing::warn!(error = error.format_chain(), "failed to read a changed session; retrying");
                tokio::time::sleep(RETRY_DELAY).await;
            }
        }
    }
}
