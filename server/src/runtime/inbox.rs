//! Sends commands to a session's runner, on whichever server it is.

use std::sync::Arc;

use events::Command;
use ids::{CommandId, SessionId};

use super::notifications::{ChangeNotification, Notifier};
use super::runners::SessionRunners;
use crate::error::Result;
use crate::store::{EnqueueOutcome, PendingCommand, Store};

#[derive(Clone)]
pub struct Inbox {
    pub(super) store: Store,
    pub(super) runners: Arc<SessionRunners>,
    pub(super) notifier: Arc<Notifier>,
}

impl Inbox {
    /// The command is durable when this returns. Repeating a `command_id` has no effect.
    pub async fn enqueue(
        &self,
        session_id: &SessionId,
        command_id: &CommandId,
        command: &Command,
    ) -> Result<EnqueueOutcome> {
        let outcome = self.store.enqueue_command(session_id, command_id, command).await;
        // Also after an error: a commit can succeed and its acknowledgement be lost.
        self.runners.ensure_runner(session_id);
        self.notifier.notify(ChangeNotification::Inbox(session_id.clone()));
        outcome
    }

    /// Replaces `pending`, or removes it if `replacement` is `None`. Returns false if it was taken or changed first.
    pub async fn replace(
        &self,
        session_id: &SessionId,
        pending: &PendingCommand,
        replacement: Option<&Command>,
    ) -> Result<bool> {
        let is_replaced = self.store.update_pending_command(pending, replacement).await?;
        self.notifier.notify(ChangeNotification::Inbox(session_id.clone()));
        Ok(is_replaced)
    }
}
