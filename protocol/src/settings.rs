//! A user's settings, and what the page loads first.

use ids::UserId;

use crate::apply;
use crate::model::{ModelChoice, Provider};
use crate::session::SessionList;
use crate::team::Account;
use crate::workspace::{Sandbox, Workspace};

#[apply(wire)]
#[serde(default)]
pub struct Settings {
    /// For new sessions. Left out, the first model on offer.
    pub default_model: Option<ModelChoice>,
    /// Offer the model `suggest_actions`.
    pub model_chips: bool,
    /// Derive chips from the reply when the model makes no call.
    pub fallback_chips: bool,
    pub chips_end_turn: bool,
    pub max_chips: u32,
    pub history: bool,
    pub references: bool,
    pub commands: bool,
    pub optimize: bool,
    /// Left out, the session's model with thinking off.
    pub optimize_model: Option<ModelChoice>,
    pub prediction: PredictionSource,
    /// Left out, the session's model with thinking off.
    pub predict_model: Option<ModelChoice>,
    pub predict_timeout_secs: u32,
    pub predict_max_tokens: u32,
    /// Record what tools change, so that it can be restored.
    pub checkpoints: bool,
    pub survey_timeout_secs: u32,
    /// Requests in one turn before it pauses and asks.
    pub step_limit: u32,
}

impl Settings {
    pub const MAX_CHIPS: u32 = 12;
    pub const MAX_SURVEY_TIMEOUT_SECS: u32 = 30 * 24 * 60 * 60;
    pub const MAX_STEP_LIMIT: u32 = 100_000;
    pub const MAX_PREDICT_TIMEOUT_SECS: u32 = 60;
    pub const MAX_PREDICT_TOKENS: u32 = 4_096;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            default_model: None,
            model_chips: true,
            fallback_chips: true,
            chips_end_turn: true,
            max_chips: 5,
            history: true,
            references: true,
            commands: true,
            optimize: true,
            optimize_model: None,
            prediction: PredictionSource::Chip,
            predict_model: None,
            predict_timeout_secs: 4,
            predict_max_tokens: 128,
            checkpoints: true,
            survey_timeout_secs: 30 * 60,
            step_limit: 200,
        }
    }
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum PredictionSource {
    Off,
    /// The recommended safe chip.
    Chip,
    Model,
}

#[apply(wire)]
pub struct User {
    pub id: UserId,
    pub name: String,
}

#[apply(wire)]
pub struct Bootstrap {
    pub account: Account,
    pub team: bool,
    pub settings: Settings,
    pub providers: Vec<Provider>,
    /// What a new session would use. None until a provider is set.
    pub default_model: Option<ModelChoice>,
    /// The folder that the server was started in comes first.
    pub workspaces: Vec<Workspace>,
    pub sessions: SessionList,
    pub sandbox: Sandbox,
}
