//! Exchanges change notifications with the other servers on the same database.

use std::sync::Arc;
use std::time::Duration;

use super::notifications::{ChangeNotification, Notifier};
use crate::store::{ListenerEvent, Store};

/// With ids of 24 characters, this many fit in one Postgres notification.
const NOTIFICATIONS_PER_MESSAGE: usize = 64;
const RETRY_DELAY: Duration = Duration::from_millis(500);

pub(super) async fn exchange_notifications(store: Store, notifier: Arc<Notifier>) {
    tokio::join!(send_notifications(&store, &notifier), receive_notifications(&store, &notifier));
}

async fn send_notifications(store: &Store, notifier: &Notifier) {
    let Some(outbox) = &notifier.outbox else { return };
    loop {
        for batch in outbox.take_all().await.chunks(NOTIFICATIONS_PER_MESSAGE) {
            let message = serde_json::to_string(batch).expect("notifications are plain data");
            while let Err(error) = store.notify_other_servers(&message).await {
                tracing::warn!(error = error.format_chain(), "failed to notify other servers; retrying");
                tokio::time::sleep(RETRY_DELAY).await;
            }
        }
    }
}

async fn receive_notifications(store: &Store, notifier: &Notifier) {
    let mut is_reconnection = false;
    let handle_event = |event: ListenerEvent| match event {
        ListenerEvent::Message(message) => match serde_json::from_str::<Vec<ChangeNotification>>(message) {
            Ok(batch) => batch.into_iter().for_each(|notification| notifier.handle_notification(notification)),
            Err(error) => tracing::warn!(%error, "failed to parse a notification; all servers must run one version"),
        },
        ListenerEvent::Connected => {
            notifier.publishers.invalidate_all();
            if std::mem::replace(&mut is_reconnection, true) {
                // A revocation may be among the missed notifications.
                notifier.subscriptions.disconnect_all();
            }
        }
    };
    store.listen_to_other_servers(handle_event).await;
}
