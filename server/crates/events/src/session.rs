//! The columns of a session, its inbox and its jobs.

use ids::InputRequestId;

use crate::{ModelChoice, PendingPrompt, User, UserInputResponse, apply};

/// Stored in `sessions.options`.
#[apply(stored)]
#[derive(Default)]
#[serde(default)]
pub struct SessionOptions {
    pub model: Option<ModelChoice>,
    pub permission: Permission,
    pub plan_mode: bool,
}

#[apply(stored_enum)]
#[derive(Default)]
pub enum Permission {
    #[serde(rename = "read-only")]
    ReadOnly,
    #[default]
    Workspace,
    Full,
}

/// Stored in `sessions.activity`.
#[apply(stored_enum)]
pub enum Activity {
    Idle,
    Running,
    Waiting,
}

/// Stored in `sessions.sharing`.
#[apply(stored)]
pub struct Sharing {
    pub owner: User,
    pub shares: Vec<Share>,
}

#[apply(stored)]
pub struct Share {
    pub user: User,
    pub role: Role,
}

/// Also stored in `shares.role`.
#[apply(stored_enum)]
pub enum Role {
    Viewer,
    Participant,
    Owner,
}

/// A command for a session's runner. Stored in `inbox.body`.
#[apply(stored)]
pub enum Command {
    Prompt {
        prompt: PendingPrompt,
        author: User,
    },
    Answer {
        #[serde(rename = "ask_id")]
        request_id: InputRequestId,
        response: UserInputResponse,
    },
    Stop {
        turn: u32,
    },
}

/// Stored in `jobs.job`.
#[apply(stored)]
pub struct Job {
    pub id: u32,
    pub command: String,
    pub running: bool,
    pub exit_code: Option<i32>,
}
