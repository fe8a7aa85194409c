//! Classifies a service's errors, and decides which are retryable.

use std::error::Error;
use std::time::{Duration, SystemTime};

use protocol::messages::{self, Message};
use protocol::model::FailureKind;
use reqwest::header::HeaderMap;
use serde_json::Value;

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceeds the context window",
    "maximum context length",
    "prompt is too long",
    "prompt too long",
    "request_too_large",
    "exceed context limit",
    "exceeds the maximum number of tokens",
    "input token count",
    "exceed_context_size_error",
    "exceeds the available context size",
    "greater than the context length",
    "context size has been exceeded",
];
const QUOTA: &[&str] = &["quota", "balance", "insufficient credits"];
const RATE_LIMIT: &[&str] = &["rate limit", "rate_limit", "too many requests"];
const AUTH: &[&str] = &["authentication_error", "permission_error", "invalid_api_key", "api key not valid"];
/// Refusals that come with no status, or from llama.cpp with a 500.
const REFUSAL: &[&str] =
    &["invalid_request_error", "invalid_prompt", "input is not supported", "must alternate", "--jinja"];

/// One failed attempt. Its message may still hold the key.
#[derive(Debug, thiserror::Error)]
#[error("{kind:?}")]
pub(crate) struct ProviderError {
    pub kind: FailureKind,
    /// Boxed to keep `Result<_, ProviderError>` small.
    pub message: Box<Message>,
    pub source: Option<Box<dyn Error + Send + Sync>>,
    /// The whole error in lower case, for pattern matching.
    detail: String,
    pub is_retryable: bool,
    /// How long the service asked us to wait.
    pub retry_after: Option<Duration>,
}

impl ProviderError {
    pub fn new(kind: FailureKind, message: Message) -> Self {
        let is_retryable = matches!(kind, FailureKind::RateLimit | FailureKind::Overloaded | FailureKind::Network);
        Self { kind, message: Box::new(message), source: None, detail: String::new(), is_retryable, retry_after: None }
    }

    pub fn with_source(self, source: impl Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Box::new(source)), ..self }
    }

    pub fn network(message: Message) -> Self {
        Self::new(FailureKind::Network, message)
    }

    pub fn filtered() -> Self {
        Self::new(FailureKind::Refused, messages::content_filtered())
    }

    /// A client-side limit was exceeded. Not retryable: a retry would cost as much and fail the same way.
    pub fn limit_exceeded(message: Message) -> Self {
        Self { is_retryable: false, ..Self::network(message) }
    }

    pub fn too_large() -> Self {
        Self::limit_exceeded(messages::reply_too_large())
    }

    pub fn from_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let mut error = match serde_json::from_str(body) {
            Ok(json) => Self::from_json(Some(status), &json),
            Err(_) => Self::classify(Some(status), if body.trim_start().starts_with('<') { "" } else { body }, body),
        };
        *error.message = match error.message.text.trim() {
            "" => messages::provider_http_status(status),
            words => messages::provider_http_error(words, status),
        };
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        match header("x-should-retry") {
            Some("false") => error.is_retryable = false,
            Some("true") if !matches!(status, 400..=403 | 422) => {
                error.is_retryable |= error.kind == FailureKind::Refused
            }
            _ => {}
        }
        let seconds = |text: &str, unit: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok();
        let until =
            |text| Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
        error.retry_after = header("retry-after-ms")
            .and_then(|text| seconds(text, 0.001))
            .or_else(|| header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text))));
        error
    }

    /// An error that arrived inside a 200.
    pub fn in_stream(json: &Value) -> Self {
        let mut error = Self::from_json(None, json);
        if error.message.text.is_empty() {
            *error.message = messages::provider_stream_error();
        }
        error
    }

    fn from_json(status: Option<u16>, json: &Value) -> Self {
        // Gemini wraps its error in an array.
        let json = json.get(0).unwrap_or(json);
        let error = json.get("error").filter(|error| !error.is_null()).unwrap_or(json);
        let code = error["code"]
            .as_u64()
            .and_then(|code| code.try_into().ok())
            .or_else(|| error["code"].as_str()?.parse().ok());
        // OpenRouter keeps the upstream service's words in `metadata.raw`.
        let words = [error, &error["message"], &error["detail"], &error["metadata"]["raw"]];
        let words: Vec<&str> = words.into_iter().filter_map(Value::as_str).collect();
        Self::classify(status.or(code.filter(|code| (400..600).contains(code))), &words.join(": "), &json.to_string())
    }

    fn classify(status: Option<u16>, words: &str, whole: &str) -> Self {
        let detail = whole.to_lowercase();
        let contains_any = |patterns: &[&str]| patterns.iter().any(|pattern| detail.contains(pattern));
        let kind = match status {
            Some(401) => FailureKind::Auth,
            Some(402) => FailureKind::Quota,
            // Gemini calls its rate limits quotas too.
            Some(429) if contains_any(&["per minute", "perminute"]) => FailureKind::RateLimit,
            Some(429) | None if contains_any(QUOTA) => FailureKind::Quota,
            _ if contains_any(&["credit balance"]) => FailureKind::Quota,
            Some(429) => FailureKind::RateLimit,
            Some(413) | None if contains_any(RATE_LIMIT) => FailureKind::RateLimit,
            Some(413) => FailureKind::Overflow,
            _ if contains_any(OVERFLOW) && !contains_any(RATE_LIMIT) => FailureKind::Overflow,
            _ if contains_any(AUTH) => FailureKind::Auth,
            Some(403) if !contains_any(&["moderation", "flagged"]) => FailureKind::Auth,
            Some(408) => FailureKind::Network,
            Some(500) | None if contains_any(REFUSAL) => FailureKind::Refused,
            Some(409 | 500..) | None => FailureKind::Overloaded,
            Some(_) => FailureKind::Refused,
        };
        Self { detail, ..Self::new(kind, Message::untranslated(words)) }
    }

    pub fn contains_any(&self, patterns: &[&str]) -> bool {
        patterns.iter().any(|pattern| self.detail.contains(pattern))
    }
}

impl From<reqwest::Error> for ProviderError {
    fn from(error: reqwest::Error) -> Self {
        let host = error.url().map_or("the provider".into(), |url| url.origin().ascii_serialization());
        let describe = if error.is_connect() { messages::connection_failed } else { messages::connection_lost };
        // The outer errors say little, and the address may hold a secret.
        let error = error.without_url();
        let mut cause: &dyn Error = &error;
        while let Some(source) = cause.source() {
            cause = source;
        }
        Self::network(describe(host, cause.to_string())).with_source(error)
    }
}

impl From<serde_json::Error> for ProviderError {
    fn from(error: serde_json::Error) -> Self {
        Self::network(messages::provider_json_invalid(&error)).with_source(error)
    }
}
