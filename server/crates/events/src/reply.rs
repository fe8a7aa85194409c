//! A model's reply, and the tools that it can call.

use ids::CallId;
use serde_json::{Map, Value};

use crate::apply;

#[apply(stored)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

/// The output of one request.
#[apply(stored)]
#[derive(Default)]
#[serde(default)]
pub struct Reply {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
}

impl Reply {
    /// Removes the data that is bound to the preceding messages, the system prompt and the tools.
    pub fn remove_signatures(&mut self) {
        if let Some(replay) = &mut self.replay {
            ReplayPart::remove_signatures(&mut replay.parts);
        }
    }

    /// Whether it has neither text nor calls. Reasoning does not count.
    pub fn is_blank(&self) -> bool {
        self.calls.is_empty() && self.text.trim().is_empty()
    }
}

#[apply(stored)]
#[derive(Default)]
pub struct ToolCall {
    pub id: CallId,
    pub name: String,
    /// As the model wrote them, so not always valid JSON.
    pub arguments: String,
}

impl ToolCall {
    /// The error is a message for the model.
    pub fn parse_arguments(&self) -> Result<Map<String, Value>, String> {
        if self.arguments.trim().is_empty() {
            return Ok(Map::new());
        }
        match serde_json::from_str(&self.arguments) {
            Ok(Value::Object(arguments)) => Ok(arguments),
            Ok(_) => Err("The arguments must be a JSON object.".into()),
            Err(error) if error.is_eof() => {
                Err("The arguments were cut off before the JSON ended. Call again, in smaller parts if long.".into())
            }
            Err(error) => Err(format!("The arguments are not valid JSON: {error}.")),
        }
    }
}

/// Signed or encrypted reasoning, and the order of the reply's parts. Only the model that made it receives it again.
#[apply(stored)]
#[derive(Hash)]
pub struct Replay {
    /// The wire format, host and model.
    pub origin: String,
    /// The chat-completions field that held the reasoning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<ReasoningField>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<ReplayPart>,
}

#[apply(stored_enum)]
pub enum ReasoningField {
    ReasoningContent,
    Reasoning,
}

/// Provider-specific fields, which are sent back unchanged.
pub type ExtraFields = Map<String, Value>;

/// A span is a byte range of the reply's reasoning or text, so that the text is stored once.
#[apply(stored)]
#[derive(Hash)]
pub enum ReplayPart {
    Thinking {
        span: (usize, usize),
        signature: String,
    },
    /// A whole redacted block, encrypted item or reasoning detail.
    Sealed(Value),
    Text {
        span: (usize, usize),
        extra: ExtraFields,
    },
    /// The reply's next call.
    Call(ExtraFields),
}

impl ReplayPart {
    pub fn remove_signatures(parts: &mut Vec<Self>) {
        parts.retain_mut(|part| match part {
            Self::Thinking { .. } | Self::Sealed(_) => false,
            Self::Text { extra, .. } | Self::Call(extra) => {
                // An item's id binds it to the reasoning before it.
                extra.retain(|key, _| key != "id" && key != "extra_content");
                true
            }
        });
    }
}
