//! Help in the composer: prompt history, Optimize and prediction.

use ids::SessionId;

use crate::apply;
use crate::model::ModelChoice;

/// A longer text would not fit in the rewrite's token cap.
pub const MAX_OPTIMIZE_BYTES: usize = 4 << 10;
pub const MAX_PREDICTION_CHARS: usize = 120;

/// Newest first, without repeats.
#[apply(wire)]
pub struct PromptHistory {
    pub prompts: Vec<String>,
}

#[apply(wire)]
pub struct RewriteRequest {
    /// A draft, or the selected part of one.
    pub text: String,
    /// The session whose latest turn the text follows.
    #[serde(default)]
    pub session_id: Option<SessionId>,
    /// With no session, the model that the new one would have.
    #[serde(default)]
    pub model: Option<ModelChoice>,
}

#[apply(wire)]
pub struct Rewrite {
    pub text: String,
}

/// What the user is likely to send next.
#[apply(wire)]
#[derive(Default)]
pub struct Prediction {
    pub text: Option<String>,
    /// How much longer it may be shown.
    pub lifetime_ms: u32,
}
