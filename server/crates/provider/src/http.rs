//! Sends requests and reads their answers, within limits of time and size.

use std::net::IpAddr;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use protocol::messages::{self, Message};
use protocol::model::{Failure, FailureKind};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use reqwest::{Client, Response, Url, redirect};
use secrecy::ExposeSecret;
use sse_stream::{Sse, SseByteStream};
use tokio::sync::OnceCell;
use tokio::time::{Instant, sleep, timeout};

use crate::error::ProviderError;
use crate::{Endpoint, Format};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_MESSAGE_CHARS: usize = 600;
/// Anything shorter is a placeholder for a server that wants no key, and would match ordinary words.
const MIN_SECRET_BYTES: usize = 4;

/// Task wake-ups dominate the cost of a fast stream, so its reader sleeps this long to batch chunks.
const BATCH_DELAY: Duration = Duration::from_millis(24);
const CHUNKS_PER_DELAY: u64 = 30;
/// After a shorter wait for a chunk, more chunks are already buffered.
const FAST_STREAM_WAIT: Range<Duration> = Duration::from_micros(100)..Duration::from_millis(5);

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// With no bytes at all.
    pub idle: Duration,
    /// With keep-alives but no event. DeepSeek may queue a request for ten minutes.
    pub between_events: Duration,
    pub whole_reply: Duration,
    pub event_bytes: usize,
    pub stream_bytes: usize,
    pub first_backoff: Duration,
}

pub(crate) const LIMITS: Limits = Limits {
    idle: Duration::from_secs(300),
    between_events: Duration::from_secs(11 * 60),
    whole_reply: Duration::from_secs(2 * 60 * 60),
    event_bytes: 16 << 20,
    stream_bytes: 256 << 20,
    first_backoff: Duration::from_millis(400),
};

pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// Each kind of client is built on first use, so plain HTTP never waits for certificates to load.
async fn client(url: &Url) -> Result<&'static Client, ProviderError> {
    static CLIENTS: [[OnceCell<Client>; 2]; 2] = [const { [const { OnceCell::const_new() }; 2] }; 2];
    let (secure, local) = (url.scheme() == "https", is_loopback(url));
    let build = move || {
        let builder = Client::builder()
            .user_agent(concat!("switchback/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        let builder = if secure { builder } else { builder.tls_certs_only([]) };
        if local { builder.no_proxy() } else { builder }.build()
    };
    let failed = |error: &dyn std::fmt::Debug| {
        ProviderError::new(FailureKind::Internal, messages::http_client_failed(format_args!("{error:?}")))
    };
    let init = || async {
        tokio::task::spawn_blocking(build).await.map_err(|error| failed(&error))?.map_err(|error| failed(&error))
    };
    CLIENTS[usize::from(secure)][usize::from(local)].get_or_try_init(init).await
}

impl Endpoint {
    /// `path` below the base address, whose query is kept.
    pub(crate) fn url(&self, path: &str) -> Result<Url, ProviderError> {
        let mut url = Url::parse(self.base_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| ProviderError::new(FailureKind::Refused, messages::provider_url_scheme()))?;
        url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
        Ok(url)
    }

    fn key(&self) -> Option<&str> {
        self.api_key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty())
    }

    /// Redacts the API key, which some services quote in their errors. Every error leaves this crate through here.
    pub(crate) fn to_failure(&self, error: &ProviderError) -> Failure {
        let key = self.key().filter(|key| key.len() >= MIN_SECRET_BYTES);
        let redact = |text: &str| key.map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"));
        if let Some(source) = &error.source {
            tracing::debug!(source = redact(&format!("{source:?}")), "provider request failed");
        }
        let message = error.message.clone().map_strings(|value| {
            let mut value = redact(value);
            if let Some((end, _)) = value.char_indices().nth(MAX_MESSAGE_CHARS) {
                value.replace_range(end.., "…");
            }
            value
        });
        Failure::new(error.kind, message)
    }

    /// Posts `body`, or else gets. Any status but success is an error.
    pub(crate) async fn send(&self, url: Url, body: Option<Vec<u8>>) -> Result<Response, ProviderError> {
        let client = client(&url).await?;
        let mut request = match body {
            Some(body) => client.post(url).header(CONTENT_TYPE, "application/json").body(body),
            None => client.get(url),
        };
        let anthropic = Format::of(self.preset) == Format::Messages;
        if anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        if let Some(key) = self.key() {
            let (name, value) =
                if anthropic { ("x-api-key", key.into()) } else { (AUTHORIZATION.as_str(), format!("Bearer {key}")) };
            let mut value = HeaderValue::try_from(value)
                .map_err(|_| ProviderError::new(FailureKind::Auth, messages::key_header_invalid()))?;
            value.set_sensitive(true);
            request = request.header(name, value);
        }
        let mut response = request.send().await?;
        let status = response.status();
        if status.is_redirection() {
            return Err(ProviderError::new(FailureKind::Refused, messages::provider_redirects()));
        }
        if !status.is_success() {
            let body = read_up_to(&mut response, MAX_ERROR_BYTES).await.unwrap_or_default();
            return Err(ProviderError::from_response(
                status.as_u16(),
                response.headers(),
                &String::from_utf8_lossy(&body),
            ));
        }
        Ok(response)
    }
}

pub(crate) async fn read_up_to(response: &mut Response, limit: usize) -> Result<Vec<u8>, ProviderError> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

pub(crate) async fn run_with_timeout<T>(limit: Duration, work: impl Future<Output = T>) -> Result<T, ProviderError> {
    timeout(limit, work).await.map_err(|_| ProviderError::network(messages::provider_idle_timeout(limit.as_secs())))
}

/// The server-sent events of a response.
pub(crate) struct Events {
    events: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    /// Bytes received, counted beneath the parser, which has no limits of its own.
    since_event: Arc<AtomicUsize>,
    between_events: Duration,
}

impl Events {
    pub async fn open(mut response: Response, limits: Limits) -> Result<Self, ProviderError> {
        let first = run_with_timeout(limits.idle, response.chunk()).await??.unwrap_or_default();
        // Older llama.cpp builds put an error in a field of its own, which the parser would skip.
        let start = first.strip_prefix(b"error:").unwrap_or(&first).trim_ascii_start();
        if matches!(start.first(), Some(b'{' | b'[' | b'<')) {
            let rest = run_with_timeout(limits.idle, read_up_to(&mut response, MAX_ERROR_BYTES)).await??;
            return Err(not_a_stream(&[start, &rest].concat()));
        }
        let rest = stream::try_unfold((response, 1), move |(mut response, count)| async move {
            let asked = Instant::now();
            let chunk = run_with_timeout(limits.idle, response.chunk()).await??;
            if count % CHUNKS_PER_DELAY == 0 && FAST_STREAM_WAIT.contains(&asked.elapsed()) {
                sleep(BATCH_DELAY).await;
            }
            Ok(chunk.map(|chunk| (chunk, (response, count + 1))))
        });
        let since_event = Arc::new(AtomicUsize::new(0));
        let (pending, mut total) = (since_event.clone(), 0);
        // The blank line completes a last event that came without one.
        let bytes = stream::iter([Ok(first)]).chain(rest).chain(stream::iter([Ok("\n\n".into())])).map(
            move |chunk: Result<_, ProviderError>| {
                let chunk = chunk?;
                total += chunk.len();
                if pending.fetch_add(chunk.len(), Relaxed) > limits.event_bytes || total > limits.stream_bytes {
                    return Err(ProviderError::too_large());
                }
                Ok(chunk)
            },
        );
        Ok(Self { events: SseByteStream::new(bytes).boxed(), since_event, between_events: limits.between_events })
    }

    /// The data of the next event that has any.
    pub async fn next(&mut self) -> Result<Option<String>, ProviderError> {
        let next = async {
            while let Some(event) = self.events.try_next().await? {
                if let Some(data) = event.data.filter(|data| !data.trim().is_empty()) {
                    self.since_event.store(0, Relaxed);
                    return Ok(Some(data));
                }
            }
            Ok(None)
        };
        run_with_timeout(self.between_events, next).await?.map_err(|error| match error {
            sse_stream::Error::Body(error) => error
                .downcast()
                .map_or_else(|error| ProviderError::network(Message::untranslated(error)), |error| *error),
            error => ProviderError::network(messages::provider_stream_invalid(&error)).with_source(error),
        })
    }

    /// Reads what follows the end marker in the background, so that the connection can be used again.
    pub fn drain(self) {
        tokio::spawn(timeout(Duration::from_secs(1), self.events.count()));
    }
}

fn not_a_stream(body: &[u8]) -> ProviderError {
    match serde_json::from_slice::<serde_json::Value>(body) {
        Ok(json) if json.is_array() || json.get("error").or(json.get("message")).is_some() => {
            ProviderError::in_stream(&json)
        }
        _ => ProviderError::new(FailureKind::Refused, messages::response_not_a_stream()),
    }
}
