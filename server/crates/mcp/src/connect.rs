//! Opening the connection to one server.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use events::McpTransport;
use protocol::messages::{self, Message};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation};
use rmcp::service::{ClientInitializeError, NotificationContext, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{ClientHandler, RoleClient, ServiceExt};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, Command};
use tokio::sync::{Notify, watch};

use crate::Launch;

/// All that a child inherits. Anything else has to be named in its `env`.
const INHERITED: &str =
    "PATH HOME USER LOGNAME SHELL LANG LC_ALL TZ TMPDIR SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS";
pub(crate) const MAX_MESSAGE_BYTES: usize = 16 << 20;
const STDERR_BYTES: usize = 2_000;
/// How long a failed child gets to finish what it was printing.
const STDERR_DRAIN_TIMEOUT: Duration = Duration::from_millis(200);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub(crate) type Connection = RunningService<RoleClient, Handler>;

#[derive(Clone, Default)]
pub(crate) struct Handler {
    pub tools_changed: Arc<Notify>,
}

impl ClientHandler for Handler {
    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tools_changed.notify_one();
    }

    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("switchback", env!("CARGO_PKG_VERSION")))
    }
}

/// The end of what a child has printed to its standard error.
#[derive(Default)]
pub(crate) struct Stderr(Option<watch::Receiver<Vec<u8>>>);

impl Stderr {
    fn follow(mut pipe: ChildStderr) -> Self {
        let (tail, receiver) = watch::channel(Vec::new());
        tokio::spawn(async move {
            let mut chunk = [0; 4_096];
            while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
                tail.send_modify(|tail| {
                    tail.extend(&chunk[..length]);
                    tail.drain(..tail.len().saturating_sub(STDERR_BYTES));
                });
            }
        });
        Self(Some(receiver))
    }

    pub(crate) async fn read_tail(self) -> String {
        let Some(mut tail) = self.0 else { return String::new() };
        let _ = tokio::time::timeout(STDERR_DRAIN_TIMEOUT, tail.wait_for(|_| false)).await;
        String::from_utf8_lossy(&tail.borrow()).trim().to_owned()
    }
}

pub(crate) async fn connect(launch: &Launch, handler: Handler, stderr: &mut Stderr) -> Result<Connection, Message> {
    let connected = match &launch.transport {
        McpTransport::Stdio { command: program, args, env, .. } => {
            let inherited = INHERITED.split(' ').filter_map(|name| Some((name, std::env::var_os(name)?)));
            let mut command = Command::new(program);
            command
                .args(args)
                .env_clear()
                .envs(inherited)
                .envs(env)
                .current_dir(&launch.working_directory)
                .kill_on_drop(true);
            let spawned =
                TokioChildProcess::builder(command).max_line_length(MAX_MESSAGE_BYTES).stderr(Stdio::piped()).spawn();
            let (child, pipe) = spawned.map_err(|error| messages::mcp_spawn_failed(program, error))?;
            *stderr = pipe.map(Stderr::follow).unwrap_or_default();
            handler.serve(child).await
        }
        McpTransport::Http { url, headers } => {
            let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                .custom_headers(parse_headers(headers)?)
                .max_sse_event_size(MAX_MESSAGE_BYTES)
                .max_json_response_size(MAX_MESSAGE_BYTES);
            handler.serve(StreamableHttpClientTransport::with_client(http_client(url).await?, config)).await
        }
    };
    connected.map_err(|error| match error {
        _ if error.is_authorization_required() => messages::mcp_token_required(),
        ClientInitializeError::TransportError { error, .. } if stderr.0.is_none() => {
            messages::mcp_unreachable(root_cause(&*error.error))
        }
        ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. } => {
            messages::mcp_exited_early()
        }
        error => messages::mcp_handshake_failed(error),
    })
}

pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

fn parse_headers(headers: &BTreeMap<String, String>) -> Result<HashMap<HeaderName, HeaderValue>, Message> {
    let header = |name: &str, value: &str| Some((name.parse().ok()?, value.trim().parse().ok()?));
    headers.iter().map(|(name, value)| header(name, value).ok_or_else(|| messages::mcp_header_invalid(name))).collect()
}

/// It follows no redirect, which would take the headers along.
async fn http_client(url: &str) -> Result<reqwest::Client, Message> {
    let url = reqwest::Url::parse(url).map_err(messages::mcp_url_invalid)?;
    let mut builder =
        reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).connect_timeout(CONNECT_TIMEOUT);
    if url.scheme() != "https" {
        builder = builder.tls_certs_only([]);
    }
    if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        builder = builder.no_proxy();
    }
    // Loading the system's certificates reads files.
    let built = tokio::task::spawn_blocking(|| builder.build()).await.map_err(messages::http_client_failed)?;
    built.map_err(|error| messages::http_client_failed(root_cause(&error)))
}
