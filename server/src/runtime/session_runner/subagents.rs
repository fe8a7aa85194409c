//! A subagent is a session with its own runner. Its parent sends it commands through the inbox, as a user would.

use async_trait::async_trait;
use events::{Command, Entry, PendingPrompt};
use ids::SessionId;
use tokio_util::sync::CancellationToken;

use crate::agent::{SubagentCommand, SubagentRunner};
use crate::error::{Error, Resource, Result};
use crate::runtime::inbox::Inbox;
use crate::runtime::runners::RunnerHandle;
use crate::store::Store;
use crate::{id, text};

const MAX_TITLE_CHARS: usize = 100;

/// The subagents of turn `turn` of session `parent_id`.
pub(super) struct Subagents<'a> {
    pub store: &'a Store,
    pub inbox: &'a Inbox,
    pub shutdown: &'a CancellationToken,
    pub handle: &'a RunnerHandle,
    pub parent_id: &'a SessionId,
    pub turn: u32,
}

#[async_trait]
impl SubagentRunner for Subagents<'_> {
    async fn create_subagent(&self, title: &str) -> Result<SessionId> {
        self.store.create_subagent(self.parent_id, &text::excerpt(title, MAX_TITLE_CHARS)).await
    }

    async fn send_subagent_command(&self, subagent_id: &SessionId, command: SubagentCommand) -> Result<()> {
        if self.shutdown.is_cancelled() {
            return Ok(());
        }
        // If both sessions were just deleted, this is how the subagent's runner finds out.
        self.inbox.runners.wake_runner(subagent_id);
        if !self.store.get_session(self.parent_id).await?.is_leased_here {
            return Err(Error::LeaseLost);
        }
        // An imported event can name any session.
        if self.store.get_session(subagent_id).await?.delegator_id.as_ref() != Some(self.parent_id) {
            return Err(Error::NotFound(Resource::Session));
        }
        let (key, command) = match command {
            SubagentCommand::Start(text) => {
                let opening = self.store.find_opening_prompt(self.parent_id, self.turn).await?;
                let author = opening.ok_or(Error::NotFound(Resource::Turn))?.author;
                ("start", Command::Prompt { prompt: PendingPrompt { text, ..PendingPrompt::default() }, author })
            }
            SubagentCommand::Answer { request_id, response } => ("answer", Command::Answer { request_id, response }),
            SubagentCommand::Stop => ("stop", Command::Stop { turn: 1 }),
        };
        self.inbox.enqueue(subagent_id, &id::derive(&[subagent_id, key]), &command).await.map(drop)
    }

    async fn wait_for_events(
        &self,
        subagent_id: &SessionId,
        after_seq: i64,
        stop: Option<&CancellationToken>,
    ) -> Result<Option<Vec<Entry>>> {
        let mut woken = self.handle.wake.subscribe();
        while !self.shutdown.is_cancelled() {
            let entries = self.store.list_entries_after(subagent_id, after_seq).await?;
            if !entries.is_empty() || stop.is_some_and(CancellationToken::is_cancelled) {
                return Ok(Some(entries));
            }
            if stop.is_none() {
                // Fails if the subagent was deleted while it was being stopped.
                self.store.get_session(subagent_id).await?;
            }
            stop.unwrap_or(self.shutdown).run_until_cancelled(woken.changed()).await;
        }
        Ok(None)
    }
}
