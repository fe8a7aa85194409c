//! One server, kept running: it starts in the background, and again when it is needed after a failure.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use protocol::messages::{self, Message};
use rmcp::model::{CallToolRequestParams, ClientRequest, PingRequest};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::connect::{Handler, MAX_MESSAGE_BYTES, Stderr, connect, root_cause};
use crate::{Launch, Output, Status, Tool};

/// Long enough for `npx` to download a server.
const START_TIMEOUT: Duration = Duration::from_secs(120);
/// How long after a server's first start a request to the model still waits for its tools.
const STARTUP_WAIT_TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_DELAY: Duration = Duration::from_secs(60);
const PING_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Server {
    pub name: String,
    pub(crate) launch: Launch,
    state: watch::Sender<State>,
    created: Instant,
    closed: CancellationToken,
}

struct State {
    /// They outlive a failure, so that the model's list of tools stays as it is.
    tools: Vec<Arc<Tool>>,
    connection: ConnectionState,
}

#[derive(Clone)]
enum ConnectionState {
    Starting,
    Ready { peer: Peer<RoleClient>, disconnect: CancellationToken },
    Down { reason: Message, since: Instant },
}

impl Server {
    pub(crate) fn start(name: &str, launch: Launch) -> Arc<Self> {
        let state = watch::Sender::new(State { tools: Vec::new(), connection: ConnectionState::Starting });
        let server = Arc::new(Self {
            name: name.into(),
            launch,
            state,
            created: Instant::now(),
            closed: CancellationToken::new(),
        });
        server.spawn();
        server
    }

    pub fn status(&self) -> Status {
        match &self.state.borrow().connection {
            ConnectionState::Starting => Status::Starting,
            ConnectionState::Ready { .. } => Status::Ready,
            ConnectionState::Down { reason, .. } => Status::Failed(reason.clone()),
        }
    }

    /// In the order of their names.
    pub fn tools(&self) -> Vec<Arc<Tool>> {
        self.state.borrow().tools.clone()
    }

    /// Waits a little for a new server. One that failed a while ago is started again, and not waited for.
    pub async fn wait_until_ready(self: &Arc<Self>) {
        let _ = timeout_at(self.created + STARTUP_WAIT_TIMEOUT, self.wait_for_startup()).await;
        self.restart_if_down(RETRY_DELAY);
    }

    /// An error is for the model. Dropping the future tells the server to give up.
    pub async fn call(self: &Arc<Self>, tool: &Tool, arguments: Map<String, Value>) -> Result<Output, String> {
        let (name, limit) = (&self.name, self.launch.timeout);
        self.restart_if_down(Duration::ZERO);
        let Some(ConnectionState::Ready { peer, disconnect }) =
            self.closed.run_until_cancelled(self.wait_for_startup()).await
        else {
            return Err(format!("The MCP server {name} is not running. The user can see why in Settings."));
        };
        let request = CallToolRequestParams::new(tool.name.clone()).with_arguments(arguments);
        let problem = match timeout(limit, peer.call_tool(request)).await {
            Ok(Ok(result)) => return Ok(result.into()),
            Ok(Err(ServiceError::McpError(error))) => return Err(self.launch.redact(&error.message)),
            Ok(Err(ServiceError::ResponseTooLarge { .. })) => {
                format!("sent a message of more than {} MiB", MAX_MESSAGE_BYTES >> 20)
            }
            Ok(Err(ServiceError::TransportClosed)) => "stopped during the call".to_owned(),
            Ok(Err(error)) => format!("failed ({})", self.launch.redact(&root_cause(&error))),
            Err(_) => format!("did not answer within {} s", limit.as_secs()),
        };
        // One slow call is no reason to lose a server's state, but an unresponsive server would delay every later call.
        let ping = timeout(PING_TIMEOUT, peer.send_request(ClientRequest::PingRequest(PingRequest::default()))).await;
        if !matches!(ping, Ok(Ok(_) | Err(ServiceError::McpError(_)))) {
            disconnect.cancel();
            let mut state = self.state.subscribe();
            let is_over = |state: &State| !matches!(&state.connection, ConnectionState::Ready { disconnect, .. } if disconnect.is_cancelled());
            let _ = self.closed.run_until_cancelled(state.wait_for(is_over)).await;
        }
        Err(format!("The MCP server {name} {problem}, so the outcome is unknown."))
    }

    pub(crate) fn close(&self) {
        self.closed.cancel();
    }

    async fn wait_for_startup(&self) -> ConnectionState {
        let mut state = self.state.subscribe();
        let started = state.wait_for(|state| !matches!(state.connection, ConnectionState::Starting)).await;
        started.expect("the server holds the sender").connection.clone()
    }

    fn restart_if_down(self: &Arc<Self>, after: Duration) {
        let is_due = self.state.send_if_modified(|state| {
            let is_due = matches!(state.connection, ConnectionState::Down { since, .. } if since.elapsed() >= after);
            if is_due {
                state.connection = ConnectionState::Starting;
            }
            is_due
        });
        if is_due {
            self.spawn();
        }
    }

    fn spawn(self: &Arc<Self>) {
        let server = self.clone();
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(async move {
            let mut stderr = Stderr::default();
            let Err(reason) = server.run(&mut stderr).await;
            let reason = match stderr.read_tail().await {
                output if output.is_empty() => reason,
                output => messages::mcp_failure_with_stderr(reason, output),
            };
            let reason = reason.map_strings(|value| server.launch.redact(value));
            server
                .state
                .send_modify(|state| state.connection = ConnectionState::Down { reason, since: Instant::now() });
        }));
    }

    /// Returns why the connection ended. Dropping it ends the child.
    async fn run(&self, stderr: &mut Stderr) -> Result<Infallible, Message> {
        let handler = Handler::default();
        let start = async {
            let connection = connect(&self.launch, handler.clone(), stderr).await?;
            let tools = self.list(connection.peer()).await?;
            Ok::<_, Message>((connection, tools))
        };
        let timed_out = |_| messages::mcp_start_timeout(START_TIMEOUT.as_secs());
        let (connection, tools) = timeout(START_TIMEOUT, start).await.map_err(timed_out)??;
        let (peer, disconnect) = (connection.peer().clone(), CancellationToken::new());
        self.state.send_replace(State {
            tools,
            connection: ConnectionState::Ready { peer: peer.clone(), disconnect: disconnect.clone() },
        });

        let follow_changes = async {
            loop {
                handler.tools_changed.notified().await;
                if let Ok(Ok(tools)) = timeout(START_TIMEOUT, self.list(&peer)).await {
                    self.state.send_modify(|state| state.tools = tools);
                }
            }
        };
        tokio::select! {
            biased;
            _ = connection.waiting() => Err(messages::mcp_stopped()),
            () = disconnect.cancelled() => Err(messages::mcp_unresponsive()),
            never = follow_changes => never,
        }
    }

    async fn list(&self, peer: &Peer<RoleClient>) -> Result<Vec<Arc<Tool>>, Message> {
        if peer.peer_info().is_some_and(|info| info.capabilities.tools.is_none()) {
            return Ok(Vec::new());
        }
        let listed = peer.list_all_tools().await.map_err(messages::mcp_tool_list_failed)?;
        let mut tools: Vec<_> = listed.into_iter().map(|tool| Arc::new(Tool::new(&self.name, tool))).collect();
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tools)
    }
}
