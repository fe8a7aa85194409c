//! A client of a running server.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use protocol::error::ErrorBody;
use protocol::settings::Bootstrap;
use protocol::workspace::Workspace;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use url::{Host, Url};

use super::data::DataOptions;
use super::discovery::ServerAddresses;
use crate::environment::variable;
use crate::id;
use crate::services::accounts::derive_owner_token;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);
const COMMAND_TRIES: u32 = 3;
const RETRY_DELAY: Duration = Duration::from_millis(250);

pub(super) type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub(super) struct Client {
    server: ServerAddresses,
    token: String,
    http: reqwest::Client,
}

impl Client {
    /// For the server that runs on the data directory.
    pub(super) fn local(server: ServerAddresses, data: &DataOptions) -> anyhow::Result<Self> {
        let token =
            match variable("SWITCHBACK_TOKEN") {
                Some(token) => token,
                None => derive_owner_token(&data.existing_key()?.context(
                    "no server has run on this data folder; start `switchback serve`, or set SWITCHBACK_TOKEN",
                )?),
            };
        let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        let http = if server.api.scheme() == "https" { http } else { http.tls_certs_only([]) };
        Ok(Self { server, token, http: http.connect_timeout(CONNECT_TIMEOUT).build()? })
    }

    /// For an address that the user gave, which may be the link that the server printed.
    pub(super) fn at(mut url: Url, data: &DataOptions) -> anyhow::Result<Self> {
        ensure!(matches!(url.scheme(), "http" | "https"), "--url must start with http:// or https://");
        let is_local = match url.host() {
            Some(Host::Ipv4(ip)) => ip.is_loopback(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            _ => url.domain() == Some("localhost"),
        };
        // The token of this machine's server is for no other machine to see.
        ensure!(is_local || variable("SWITCHBACK_TOKEN").is_some(), "set SWITCHBACK_TOKEN to that server's token");
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        url.set_query(None);
        url.set_fragment(None);
        Self::local(ServerAddresses { api: url.clone(), page: url }, data)
    }

    pub(super) fn link(&self, session_id: &str) -> String {
        format!("{}s/{session_id}", self.server.page)
    }

    /// `path` follows `/api/`.
    pub(super) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}api/{path}", self.server.api)).bearer_auth(&self.token)
    }

    /// Tries again when the connection fails. The command takes effect once all the same.
    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &impl Serialize,
    ) -> anyhow::Result<T> {
        let (key, mut tries) = (id::generate::<String>(), 0);
        loop {
            let request = self.request(method.clone(), path).header("idempotency-key", &key).timeout(COMMAND_TIMEOUT);
            tries += 1;
            match self.send(request.json(body)).await {
                Err(error) if error.is::<Unreachable>() && tries < COMMAND_TRIES => {
                    tokio::time::sleep(RETRY_DELAY).await
                }
                outcome => return outcome,
            }
        }
    }

    pub(super) async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> anyhow::Result<T> {
        let unreachable = |error: reqwest::Error| Unreachable {
            url: self.server.api.clone(),
            cause: anyhow!(error).root_cause().to_string(),
        };
        let response = request.send().await.map_err(unreachable)?;
        let status = response.status();
        let body = response.bytes().await.map_err(unreachable)?;
        if status == StatusCode::UNAUTHORIZED {
            bail!("the server at {} refused the token; set SWITCHBACK_TOKEN to yours", self.server.api);
        }
        let foreign = || format!("{} does not answer as Switchback does (status {status})", self.server.api);
        if !status.is_success() {
            bail!(serde_json::from_slice::<ErrorBody>(&body).map_or_else(|_| foreign(), |body| body.error.message));
        }
        serde_json::from_slice(&body).with_context(foreign)
    }

    pub(super) async fn workspace(&self, directory: &Path) -> anyhow::Result<Workspace> {
        let path = directory.canonicalize()?.to_str().context("the folder's path is not valid Unicode")?.to_owned();
        // In a team only an admin can add a directory, but anyone can use one that they have.
        let Bootstrap { workspaces, .. } = self.call(Method::GET, "bootstrap", &()).await?;
        match workspaces.into_iter().find(|workspace| workspace.path == path) {
            Some(workspace) => Ok(workspace),
            None => self.call(Method::POST, "workspaces", &serde_json::json!({ "path": path })).await,
        }
    }

    pub(super) async fn socket(&self) -> anyhow::Result<Socket> {
        let mut request = format!("{}api/socket", self.server.api).replacen("http", "ws", 1).into_client_request()?;
        request.headers_mut().insert("authorization", format!("Bearer {}", self.token).parse()?);
        // A turn comes whole in one frame, however long it is.
        let config = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
        let connecting = tokio_tungstenite::connect_async_with_config(request, Some(config), true);
        Ok(tokio::time::timeout(CONNECT_TIMEOUT, connecting).await??.0)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("no server answers at {url} ({cause}); start one with `switchback serve`")]
struct Unreachable {
    url: Url,
    cause: String,
}
