//! Suggestion chips, and the risk categories that chips and approvals share.

use crate::apply;

#[apply(wire)]
#[derive(Copy, Eq, Hash)]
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

#[apply(wire)]
pub struct Chip {
    pub label: String,
    /// The sentence that a click sends.
    pub prompt: String,
    /// A risky chip can only fill the composer.
    pub risk: Option<Risk>,
    /// The words that made it risky.
    pub risk_evidence: Option<String>,
    pub recommended: bool,
    /// `prompt` is a hand-off brief, to become the draft of an empty session.
    pub new_session: bool,
}

impl Chip {
    /// Whether `sent`, the prompt that followed this chip's turn, is this chip's sentence.
    pub fn adopted_by(&self, sent: &str) -> bool {
        self.prompt.split_whitespace().eq(sent.split_whitespace())
    }
}
