//! Users, their settings and their credentials.

use ids::UserId;

use crate::{ModelChoice, apply};

/// A user, with the name that they had when the value was stored.
#[apply(stored)]
#[derive(Default)]
pub struct User {
    pub id: UserId,
    pub name: String,
}

/// Stored in `users.settings`. A field that is `None` has the server's default.
#[apply(stored)]
pub struct Settings {
    pub default_model: Option<ModelChoice>,
    pub model_chips: Option<bool>,
    pub fallback_chips: Option<bool>,
    pub chips_end_turn: Option<bool>,
    pub max_chips: Option<u32>,
    pub history: Option<bool>,
    pub references: Option<bool>,
    pub commands: Option<bool>,
    pub optimize: Option<bool>,
    pub optimize_model: Option<ModelChoice>,
    pub prediction: Option<PredictionSource>,
    pub predict_model: Option<ModelChoice>,
    pub predict_timeout_secs: Option<u32>,
    pub predict_max_tokens: Option<u32>,
    pub checkpoints: Option<bool>,
    pub survey_timeout_secs: Option<u32>,
    pub step_limit: Option<u32>,
}

#[apply(stored_enum)]
pub enum PredictionSource {
    Off,
    Chip,
    Model,
}

/// Stored in `invites.kind`.
#[apply(stored_enum)]
pub enum InviteKind {
    Setup,
    Member,
    Admin,
    Reset,
}

/// Stored in `credentials.kind`.
#[apply(stored_enum)]
pub enum CredentialKind {
    Login,
    Token,
}
