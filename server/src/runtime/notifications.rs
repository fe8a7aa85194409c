//! Notifications that something in the database changed. They carry no data, so a lost one only delays a reader.

use std::sync::Arc;

use ids::{SessionId, UserId};
use protocol::socket::ServerMessage;
use serde::{Deserialize, Serialize};

use super::environments::EnvironmentRegistry;
use super::history_cache::HistoryCache;
use super::pending_set::PendingSet;
use super::publisher::{InvalidationKind, PublisherRegistry};
use super::runners::SessionRunners;
use super::subscriptions::UserSubscriptions;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ChangeNotification {
    /// The session has new events.
    Log(SessionId),
    /// More of the session's partial output was saved.
    Partial(SessionId),
    Inbox(SessionId),
    /// The session's row changed.
    Session(SessionId),
    SessionDeleted {
        session_id: SessionId,
        user_id: UserId,
    },
    /// The last session that used the shell and jobs with this `job_owner_id` was deleted.
    EnvironmentUnused(SessionId),
    /// The user lost some access. Their sockets close, and are authorized again when they reconnect.
    AccessRevoked(UserId),
    /// The bootstrap changed for one user, or for all if `None`.
    Bootstrap(Option<UserId>),
}

pub struct Notifier {
    pub(super) runners: Arc<SessionRunners>,
    pub(super) publishers: Arc<PublisherRegistry>,
    pub(super) subscriptions: Arc<UserSubscriptions>,
    pub(super) environments: Arc<EnvironmentRegistry>,
    pub(super) histories: Arc<HistoryCache>,
    /// Notifications that other servers have yet to receive. `None` unless the database is shared.
    pub(super) outbox: Option<PendingSet<ChangeNotification>>,
}

impl Notifier {
    /// Applies `notification` on this server at once, and on the others asynchronously.
    pub fn notify(&self, notification: ChangeNotification) {
        self.notify_other_servers(notification.clone());
        self.handle_notification(notification);
    }

    pub(super) fn notify_other_servers(&self, notification: ChangeNotification) {
        if let Some(outbox) = &self.outbox {
            outbox.insert(notification);
        }
    }

    pub(super) fn handle_notification(&self, notification: ChangeNotification) {
        match notification {
            ChangeNotification::Log(id) => self.publishers.invalidate(&id, InvalidationKind::Log),
            ChangeNotification::Partial(id) => self.publishers.invalidate(&id, InvalidationKind::Partial),
            ChangeNotification::Inbox(id) => {
                // Another server assigns the lease to this one when the jobs of any of the session's versions run here.
                if self.outbox.is_some() && !self.environments.list_sessions_with_jobs().is_empty() {
                    self.runners.ensure_runner(&id);
                }
                self.runners.wake_runner(&id);
                self.publishers.invalidate(&id, InvalidationKind::Queue);
            }
            ChangeNotification::Session(id) => self.subscriptions.publish_session_update(id),
            ChangeNotification::SessionDeleted { session_id, user_id } => {
                self.runners.wake_runner(&session_id);
                self.histories.remove(&session_id);
                self.subscriptions.send_to_user(Some(&user_id), &ServerMessage::Removed { session_id });
            }
            ChangeNotification::EnvironmentUnused(id) => self.environments.close_environment(&id),
            ChangeNotification::AccessRevoked(user_id) => self.subscriptions.disconnect_user(&user_id),
            ChangeNotification::Bootstrap(user_id) => {
                self.subscriptions.send_to_user(user_id.as_ref(), &ServerMessage::Refresh);
            }
        }
    }
}
