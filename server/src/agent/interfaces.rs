//! What the agent loop needs from the session that it runs in.

use std::sync::Arc;

use async_trait::async_trait;
use events::{Blob, Delta, Entry, Event, UserInputRequest, UserInputResponse};
use ids::{InputRequestId, SessionId, UserId};
use protocol::model::{Failure, ModelChoice};
use protocol::session::SessionOptions;
use protocol::settings::Settings;
use protocol::team::Trust;
use tokio_util::sync::CancellationToken;

use super::file_notices::FileNotices;
use super::history::History;
use super::model::Model;
use crate::error::Result;
use crate::tools::{Checkout, Library};

#[async_trait]
pub trait EventLog: Send + Sync {
    fn get_history(&self) -> &History;
    /// When it returns, the events are durable and part of the history.
    async fn append(&mut self, events: Vec<Event>, blobs: Vec<Blob>) -> Result<()>;
    fn stream_delta(&self, delta: Delta);
    /// Returns `None` if the blob has expired.
    async fn find_blob(&self, hash: &str) -> Result<Option<Vec<u8>>>;
    /// Appends the prompts that wait to join the running turn.
    async fn append_steering_prompts(&mut self) -> Result<()>;
    /// Waits for the response to `request` and appends it. Returns without one when `stop` is cancelled.
    async fn wait_for_response(&mut self, request: &UserInputRequest, stop: &CancellationToken) -> Result<()>;
    /// Returns `None` unless the files were checked since the last call.
    fn take_file_notices(&mut self) -> Option<FileNotices>;
}

/// The user can change all of this during a turn, so the loop loads it before each step.
#[async_trait]
pub trait ConfigSource: Send + Sync {
    async fn load_config(&self) -> Result<TurnConfig>;
    /// Starts the servers that are not running, and waits for none.
    async fn start_mcp_servers(&self, checkout: &Checkout) -> Result<Vec<Arc<mcp::Server>>>;
}

pub struct TurnConfig {
    pub owner_id: UserId,
    pub options: SessionOptions,
    pub settings: Settings,
    pub trust: Trust,
    pub library: Library,
    pub is_subagent: bool,
}

#[async_trait]
pub trait ModelResolver: Send + Sync {
    /// A `choice` of `None` is the user's default. The inner error is one that the user can correct.
    async fn resolve_model(
        &self,
        user_id: &UserId,
        choice: Option<&ModelChoice>,
        settings: &Settings,
    ) -> Result<Result<Model, Failure>>;
}

#[async_trait]
pub trait SubagentRunner: Send + Sync {
    async fn create_subagent(&self, title: &str) -> Result<SessionId>;
    /// A repeated command takes effect once.
    async fn send_subagent_command(&self, subagent_id: &SessionId, command: SubagentCommand) -> Result<()>;
    /// Waits for events after `after_seq`, or for `stop`. Returns `None` when the server is shutting down.
    async fn wait_for_events(
        &self,
        subagent_id: &SessionId,
        after_seq: i64,
        stop: Option<&CancellationToken>,
    ) -> Result<Option<Vec<Entry>>>;
}

pub enum SubagentCommand {
    Start(String),
    Answer { request_id: InputRequestId, response: UserInputResponse },
    Stop,
}
