//! The durable inbox, through which commands reach whichever server runs a session.

use events::Command;
use ids::{CommandId, SessionId};

use super::Store;
use super::sql::{Transaction, sql};
use crate::error::{Error, Resource, Result};

/// A command that the runner has yet to take.
#[derive(Clone)]
pub struct PendingCommand {
    pub id: i64,
    pub command: Command,
    /// As stored, to notice an edit that comes between reading and taking.
    body: String,
}

#[derive(PartialEq)]
pub enum EnqueueOutcome {
    /// Now, or by an earlier try of the same command.
    Accepted,
    /// Another answer to the same question came first.
    AlreadyAnswered,
}

impl Store {
    /// Also takes the lease if it is free, which saves the runner a write before the model is asked.
    pub async fn enqueue_command(
        &self,
        session_id: &SessionId,
        command_id: &CommandId,
        command: &Command,
    ) -> Result<EnqueueOutcome> {
        let mut tx = self.begin().await?;
        let delivery = self.enqueue_command_in(&mut tx, session_id, command_id, command).await?;
        tx.commit().await?;
        Ok(delivery)
    }

    pub(super) async fn enqueue_command_in(
        &self,
        tx: &mut Transaction,
        session_id: &SessionId,
        command_id: &CommandId,
        command: &Command,
    ) -> Result<EnqueueOutcome> {
        let claim = sql("UPDATE sessions SET lease = coalesce(
                 lease, (SELECT min(server_id) FROM jobs WHERE session_id = coalesce(sessions.job_owner_id, $1)), $2
             )
             WHERE id = $1 AND deleted = 0");
        if claim.bind(session_id).bind(&*self.server_id).execute(&mut *tx).await? == 0 {
            return Err(Error::NotFound(Resource::Session));
        }
        let winner = sql("INSERT INTO inbox (session_id, slot, command_id, body) VALUES ($1, $2, $3, $4)
             ON CONFLICT (session_id, slot) DO UPDATE SET slot = $2 RETURNING command_id")
        .bind(session_id)
        .bind(match command {
            Command::Answer { request_id, .. } => request_id.as_str(),
            Command::Prompt { .. } | Command::Stop { .. } => command_id.as_str(),
        })
        .bind(command_id)
        .bind(serde_json::to_string(command)?)
        .fetch_strings(tx)
        .await?;
        Ok(if winner == [command_id.as_str()] { EnqueueOutcome::Accepted } else { EnqueueOutcome::AlreadyAnswered })
    }

    pub async fn has_command(&self, session_id: &SessionId, command_id: &CommandId) -> Result<bool> {
        let query = sql("SELECT 1 FROM inbox WHERE session_id = $1 AND command_id = $2");
        query.bind(session_id).bind(command_id).exists(self).await
    }

    /// Oldest first.
    pub async fn list_pending_commands(&self, session_id: &SessionId) -> Result<Vec<PendingCommand>> {
        let query = sql("SELECT id, body FROM inbox WHERE session_id = $1 AND body IS NOT NULL ORDER BY id");
        let rows: Vec<(i64, String)> = query.bind(session_id).fetch_all(self).await?;
        rows.into_iter()
            .map(|(id, body)| Ok(PendingCommand { id, command: serde_json::from_str(&body)?, body }))
            .collect()
    }

    /// How many commands are pending, and their bytes, leaving out the one with the id `except`.
    pub async fn get_pending_size(&self, session_id: &SessionId, except: i64) -> Result<(i64, i64)> {
        let query = sql("SELECT count(*), coalesce(sum(octet_length(body)), 0) FROM inbox
             WHERE session_id = $1 AND body IS NOT NULL AND id <> $2");
        Ok(query.bind(session_id).bind(except).fetch_optional(self).await?.unwrap_or_default())
    }

    /// Replaces a pending command, or withdraws it. False when it was taken or changed first.
    pub async fn update_pending_command(
        &self,
        pending: &PendingCommand,
        replacement: Option<&Command>,
    ) -> Result<bool> {
        let replacement = replacement.map(serde_json::to_string).transpose()?;
        let mut tx = self.begin().await?;
        let revised = set_body(&mut tx, pending, replacement.as_deref()).await?;
        tx.commit().await?;
        Ok(revised)
    }
}

pub(super) async fn take(tx: &mut Transaction, pending: &PendingCommand) -> Result<bool> {
    set_body(tx, pending, None).await
}

async fn set_body(tx: &mut Transaction, pending: &PendingCommand, body: Option<&str>) -> Result<bool> {
    let update = sql("UPDATE inbox SET body = $3 WHERE id = $1 AND body = $2");
    Ok(update.bind(pending.id).bind(&pending.body).bind(body).execute(tx).await? > 0)
}
