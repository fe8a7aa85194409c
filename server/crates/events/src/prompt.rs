//! Prompts, and the chips that suggest them.

use crate::{CallResult, SessionOptions, User, apply};

#[apply(stored)]
pub struct Prompt {
    pub text: String,
    pub author: User,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// The path and content of each `@` reference at the time that the prompt was taken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<(String, CallResult)>,
    /// What the model sees in place of `text`, when `text` names a skill or a prompt file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expansion: Option<String>,
    /// The session's options when the prompt started its turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub options: Option<SessionOptions>,
}

/// A prompt in the inbox, before its references are read.
#[apply(stored)]
#[derive(Default)]
pub struct PendingPrompt {
    pub text: String,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    /// Whether it joins the running turn.
    #[serde(default)]
    pub steer: bool,
}

#[apply(stored)]
pub struct Attachment {
    /// The hash of its blob.
    pub id: String,
    pub name: String,
    pub media_type: String,
    pub size: u64,
}

impl Attachment {
    pub fn is_image(&self) -> bool {
        self.media_type.starts_with("image/")
    }
}

#[apply(stored)]
pub struct Chip {
    pub label: String,
    pub prompt: String,
    pub risk: Option<Risk>,
    pub risk_evidence: Option<String>,
    pub recommended: bool,
    pub new_session: bool,
}

#[apply(stored_enum)]
pub enum Risk {
    Files,
    Git,
    Database,
    #[serde(rename = "remote-code")]
    RemoteCode,
    System,
    Secrets,
    Infrastructure,
}
