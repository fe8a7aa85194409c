//! Providers and models. No type here can carry a stored key to the page.

use ids::ProviderId;

use crate::apply;
use crate::messages::{Message, Reason};

/// Which service a provider is. It decides the wire format and its dialect.
#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Preset {
    Deepseek,
    Anthropic,
    /// OpenAI's Responses API.
    Openai,
    Openrouter,
    Ollama,
    LlamaCpp,
    /// Any chat-completions server.
    Compatible,
    /// The guided tour's scripted model. Users cannot add one.
    Scripted,
}

impl Preset {
    pub const OFFERED: [Preset; 7] = [
        Self::Deepseek,
        Self::Anthropic,
        Self::Openai,
        Self::Openrouter,
        Self::Ollama,
        Self::LlamaCpp,
        Self::Compatible,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Deepseek => "DeepSeek",
            Self::Anthropic => "Anthropic",
            Self::Openai => "OpenAI",
            Self::Openrouter => "OpenRouter",
            Self::Ollama => "Ollama",
            Self::LlamaCpp => "llama.cpp",
            Self::Compatible => "OpenAI-compatible",
            Self::Scripted => "Guided tour",
        }
    }

    pub fn base_url(self) -> Option<&'static str> {
        match self {
            Self::Deepseek => Some("https://api.deepseek.com"),
            Self::Anthropic => Some("https://api.anthropic.com/v1"),
            Self::Openai => Some("https://api.openai.com/v1"),
            Self::Openrouter => Some("https://openrouter.ai/api/v1"),
            Self::Ollama => Some("http://127.0.0.1:11434/v1"),
            Self::LlamaCpp => Some("http://127.0.0.1:8080/v1"),
            Self::Compatible | Self::Scripted => None,
        }
    }

    pub fn needs_key(self) -> bool {
        matches!(self, Self::Deepseek | Self::Anthropic | Self::Openai | Self::Openrouter)
    }
}

#[apply(wire)]
#[derive(Default)]
pub struct ModelInfo {
    pub id: String,
    /// In tokens, where the provider or the user has told.
    #[serde(default)]
    pub context_window: Option<u32>,
    #[serde(default)]
    pub max_output: Option<u32>,
    /// Whether it takes images. Unknown counts as yes.
    #[serde(default)]
    pub images: Option<bool>,
}

#[apply(wire)]
pub struct Provider {
    pub id: ProviderId,
    pub name: String,
    pub preset: Preset,
    pub base_url: String,
    pub has_key: bool,
    /// Not this user's to edit: built in, set by environment variables, or shared by an admin.
    pub fixed: bool,
    /// Every user of the instance can use it.
    pub shared: bool,
    pub models: Vec<ModelInfo>,
}

/// A provider to save, or to test.
#[apply(wire)]
pub struct ProviderForm {
    /// The saved provider that this form edits.
    #[serde(default)]
    pub id: Option<ProviderId>,
    #[serde(default)]
    pub name: String,
    pub preset: Preset,
    pub base_url: String,
    /// Left out, the saved key stays, as long as the address does.
    #[serde(default)]
    pub api_key: Option<String>,
    /// For every user of the instance. Only an admin can set this.
    #[serde(default)]
    pub shared: bool,
    #[serde(default)]
    pub models: Vec<ModelInfo>,
}

#[apply(wire)]
pub struct ModelList {
    pub models: Vec<ModelInfo>,
}

/// How hard the model thinks.
#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Effort {
    Off,
    Low,
    Medium,
    High,
    Max,
}

#[apply(wire)]
pub struct ModelChoice {
    pub provider_id: ProviderId,
    pub model: String,
    /// Left out, the provider's own default applies.
    #[serde(default)]
    pub effort: Option<Effort>,
}

/// Token counts as a provider reported them.
#[apply(wire)]
#[derive(Copy, Default)]
pub struct Usage {
    /// The whole prompt, cached part included.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cached += other.cached;
        self.output += other.output;
    }
}

/// Why a request to a model, or a turn, failed.
#[apply(wire)]
pub struct Failure {
    pub kind: FailureKind,
    /// The provider's own words, or the server's.
    pub message: String,
    /// Identifies `message` for translation. Absent if the text is the provider's, or an older version stored it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
}

impl Failure {
    pub fn new(kind: FailureKind, message: Message) -> Self {
        Self { kind, message: message.text, reason: message.reason }
    }

    pub fn to_message(&self) -> Message {
        Message { text: self.message.clone(), reason: self.reason.clone() }
    }
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum FailureKind {
    NoModel,
    Auth,
    Quota,
    /// An admin has disabled the owner, or capped their tokens.
    Account,
    RateLimit,
    Overloaded,
    /// Unreachable, stalled, or cut off.
    Network,
    Overflow,
    /// The provider would not take the request.
    Refused,
    Internal,
}
