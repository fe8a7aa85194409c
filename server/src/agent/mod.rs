//! The agent loop. It works through the traits in `interfaces`, and knows nothing of HTTP, SQL or HTML.
//!
//! The loop keeps no state of its own: each iteration reads the next action from the history, so another run of the
//! server can resume a turn that waits for the user.

mod authorization;
mod calls;
mod closing;
mod compaction;
mod file_notices;
mod history;
mod instructions;
mod interfaces;
mod model;
mod open_turn;
mod recording;
mod step;
mod subagents;

use std::sync::Arc;

use events::{Approval, ApprovalTarget, Event, UserInputRequest};
use futures_util::future::join_all;
use protocol::model::Failure;
use tokio_util::sync::CancellationToken;

pub use self::closing::{TurnOutcome, build_closing_events, close_turn};
pub use self::file_notices::FileNotices;
pub use self::history::{Contents, History};
pub use self::interfaces::{ConfigSource, EventLog, ModelResolver, SubagentCommand, SubagentRunner, TurnConfig};
pub use self::model::{Model, Responder};
pub use self::open_turn::OpenTurn;
use crate::convert::IntoStored;
use crate::error::Result;
use crate::id;
use crate::tools::{ExecutionEnvironment, ToolRegistry};

pub struct Agent<'a> {
    log: &'a mut dyn EventLog,
    config_source: &'a dyn ConfigSource,
    models: &'a dyn ModelResolver,
    subagents: &'a dyn SubagentRunner,
    environment: Arc<ExecutionEnvironment>,
    stop: CancellationToken,
    file_notices: FileNotices,
}

impl<'a> Agent<'a> {
    pub fn new(
        log: &'a mut dyn EventLog,
        config_source: &'a dyn ConfigSource,
        models: &'a dyn ModelResolver,
        subagents: &'a dyn SubagentRunner,
        environment: Arc<ExecutionEnvironment>,
        stop: CancellationToken,
    ) -> Self {
        Self { log, config_source, models, subagents, environment, stop, file_notices: FileNotices::default() }
    }

    /// Runs the open turn until it is ready for [`close_turn`].
    pub async fn run(&mut self) -> Result<TurnOutcome> {
        loop {
            while let Some(subagent) = self.turn().find_running_subagent().cloned() {
                if let Some(outcome) = self.follow_subagent(subagent).await? {
                    return Ok(outcome);
                }
            }
            if let Some(request) = self.turn().find_unanswered_request().cloned() {
                self.log.wait_for_response(&request, &self.stop).await?;
            }
            if self.stop.is_cancelled() || self.turn().is_halted {
                return Ok(TurnOutcome::Stopped);
            }
            let config = self.config_source.load_config().await?;
            if self.turn().only_compacts {
                return self.compact_on_request(&config).await;
            }
            if !self.turn().open_calls.is_empty() {
                self.run_next_calls(&config).await?;
                continue;
            }
            self.log.append_steering_prompts().await?;
            if self.turn().has_final_reply(&config.settings) {
                self.suggest_from_reply(&config).await?;
                return Ok(TurnOutcome::Completed);
            }
            if let Some(target) = self.turn().check_loop_limits(&config.settings) {
                let request = build_approval_request(target, None);
                self.append_event(Event::UserInputRequested { call_id: None, request }).await?;
            } else if let Some(outcome) = self.run_model_step(&config).await? {
                return Ok(outcome);
            }
        }
    }

    async fn suggest_from_reply(&mut self, config: &TurnConfig) -> Result<()> {
        if !config.settings.fallback_chips
            || config.is_subagent
            || config.options.plan_mode
            || self.turn().has_suggested
        {
            return Ok(());
        }
        let (reply, max_chips) = (self.turn().latest_text.clone(), config.settings.max_chips as usize);
        let chips = tokio::task::spawn_blocking(move || chips::from_reply(&reply, max_chips)).await?;
        if chips.is_empty() { Ok(()) } else { self.append_event(Event::Suggested(chips.into_stored())).await }
    }

    /// Includes the tools of MCP servers, and waits briefly for servers that have just been started.
    async fn load_tools(&self, config: &TurnConfig) -> Result<ToolRegistry> {
        let servers = self.config_source.start_mcp_servers(&self.environment.checkout).await?;
        self.stop.run_until_cancelled(join_all(servers.iter().map(mcp::Server::wait_until_ready))).await;
        Ok(ToolRegistry::new(&config.settings, config.is_subagent, &servers))
    }

    async fn resolve_model(&self, config: &TurnConfig) -> Result<Result<Model, Failure>> {
        self.models.resolve_model(&config.owner_id, config.options.model.as_ref(), &config.settings).await
    }

    fn turn(&self) -> &OpenTurn {
        self.log.get_history().open_turn.as_ref().expect("the agent runs only inside a turn")
    }

    async fn append_event(&mut self, event: Event) -> Result<()> {
        self.log.append(vec![event], Vec::new()).await
    }
}

fn build_approval_request(target: ApprovalTarget, kind: Option<String>) -> UserInputRequest {
    UserInputRequest::Approval(Approval { id: id::generate(), target, kind })
}
