//! Providers, models, and the metrics and failures of requests to them.

use std::collections::BTreeMap;

use ids::ProviderId;

use crate::apply;

/// Stored in `providers.config`.
#[apply(stored)]
pub struct ProviderConfig {
    pub name: String,
    pub preset: Preset,
    pub base_url: String,
    pub models: Vec<ModelInfo>,
}

#[apply(stored_enum)]
pub enum Preset {
    Deepseek,
    Anthropic,
    Openai,
    Openrouter,
    Ollama,
    LlamaCpp,
    Compatible,
    Scripted,
}

#[apply(stored)]
pub struct ModelInfo {
    pub id: String,
    pub context_window: Option<u32>,
    pub max_output: Option<u32>,
    pub images: Option<bool>,
}

#[apply(stored)]
pub struct ModelChoice {
    pub provider_id: ProviderId,
    pub model: String,
    pub effort: Option<Effort>,
}

#[apply(stored_enum)]
pub enum Effort {
    Off,
    Low,
    Medium,
    High,
    Max,
}

/// The measurements of one request to a model.
#[apply(stored)]
pub struct RequestMetrics {
    pub model: String,
    pub usage: Option<Usage>,
    /// The time until the first delta, and from that delta to the end.
    pub wait_ms: u64,
    pub output_ms: u64,
    /// The size of the context after the request: as reported, or else estimated.
    pub context_tokens: u64,
    pub context_window: Option<u32>,
    /// Whether the provider appears to have truncated the prompt without reporting it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prompt_cut: bool,
}

/// Token counts. `input` includes `cached`.
#[apply(stored)]
#[derive(Copy, Default)]
pub struct Usage {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

/// Stored in `usage.purpose`.
#[apply(stored_enum)]
pub enum Purpose {
    Turn,
    Compaction,
    Title,
    Optimize,
    Predict,
}

#[apply(stored)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    /// Absent in format 1, and for text that is not the server's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
}

#[apply(stored_enum)]
pub enum FailureKind {
    NoModel,
    Auth,
    Quota,
    Account,
    RateLimit,
    Overloaded,
    Network,
    Overflow,
    Refused,
    Internal,
}

/// The code and parameters by which the page translates a message.
#[apply(stored)]
pub struct Reason {
    pub code: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Box<Reason>>,
}

/// A failed request that will be sent again.
#[apply(stored)]
pub struct Retry {
    pub attempt: u32,
    pub max_attempts: u32,
    pub delay_ms: u64,
    pub failure: Failure,
}
