//! Streaming clients for three model APIs: chat completions, Anthropic Messages and OpenAI Responses.
//!
//! `history` normalizes a request's messages, a format's `body` serializes them, `http` sends them, and the format's
//! `stream` decodes the response into a `ReplyBuilder`. `complete` repeats that if the error is retryable or
//! `workarounds` can adapt the request.

mod budget;
mod chat;
mod complete;
mod effort;
mod error;
mod history;
mod http;
mod messages;
mod models;
mod reply_builder;
mod responses;
#[cfg(test)]
mod tests;
mod types;
mod workarounds;

use protocol::model::Preset;
use secrecy::SecretString;

pub use types::{Completion, Image, Message, Progress, Request};

/// A model service and the key to it.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub preset: Preset,
    pub base_url: String,
    pub api_key: Option<SecretString>,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Chat,
    Messages,
    Responses,
}

impl Format {
    fn of(preset: Preset) -> Self {
        match preset {
            Preset::Anthropic => Self::Messages,
            Preset::Openai => Self::Responses,
            Preset::Deepseek
            | Preset::Openrouter
            | Preset::Ollama
            | Preset::LlamaCpp
            | Preset::Compatible
            | Preset::Scripted => Self::Chat,
        }
    }

    fn path(self) -> &'static str {
        match self {
            Self::Chat => "chat/completions",
            Self::Messages => "messages",
            Self::Responses => "responses",
        }
    }
}
