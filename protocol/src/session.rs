//! Sessions, and the commands that make and change them.

use ids::{SessionId, WorkspaceId};

use crate::apply;
use crate::model::{ModelChoice, Usage};
use crate::team::Sharing;

#[apply(wire)]
#[derive(Copy, Eq, Default)]
pub enum Permission {
    #[serde(rename = "read-only")]
    ReadOnly,
    #[default]
    Workspace,
    Full,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Activity {
    Idle,
    Running,
    /// A survey or an approval needs the user.
    Waiting,
}

/// How the agent runs in a session. A change applies from its next step.
#[apply(wire)]
#[derive(Default)]
#[serde(default)]
pub struct SessionOptions {
    /// Left out, the user's default.
    pub model: Option<ModelChoice>,
    pub permission: Permission,
    pub plan_mode: bool,
}

#[apply(wire)]
pub struct Session {
    pub id: SessionId,
    pub workspace_id: WorkspaceId,
    /// Empty until the first prompt.
    pub title: String,
    /// The session that this one was forked from.
    pub parent_id: Option<SessionId>,
    /// The id of the first session of its family of forks.
    pub family_id: SessionId,
    /// For a subagent's session, the session that started it. Such a session is in no list.
    pub delegator_id: Option<SessionId>,
    /// How many of its turns it shares with its parent.
    pub inherited_turns: u32,
    pub turns: u32,
    pub activity: Activity,
    pub archived: bool,
    pub options: SessionOptions,
    /// None while only its owner can see it.
    pub sharing: Option<Sharing>,
    pub updated_at: i64,
}

/// Most recently active first.
#[apply(wire)]
pub struct SessionList {
    pub sessions: Vec<Session>,
    /// Pass as `cursor` for the next page.
    pub next_cursor: Option<String>,
}

#[apply(wire)]
#[derive(Default)]
#[serde(default)]
pub struct NewSession {
    /// Left out, the folder that the server was started in.
    pub workspace_id: Option<WorkspaceId>,
    pub permission: Permission,
    pub model: Option<ModelChoice>,
    pub plan_mode: bool,
}

/// Fields that are left out stay as they are.
#[apply(wire)]
#[derive(Default)]
#[serde(default)]
pub struct SessionPatch {
    pub title: Option<String>,
    pub archived: Option<bool>,
    pub model: Option<ModelChoice>,
    pub permission: Option<Permission>,
    pub plan_mode: Option<bool>,
}

impl SessionPatch {
    pub fn apply(&self, session: &mut Session) {
        if let Some(title) = &self.title {
            session.title.clone_from(title);
        }
        session.archived = self.archived.unwrap_or(session.archived);
        self.apply_options(&mut session.options);
    }

    pub fn apply_options(&self, options: &mut SessionOptions) {
        options.model = self.model.clone().or(options.model.take());
        options.permission = self.permission.unwrap_or(options.permission);
        options.plan_mode = self.plan_mode.unwrap_or(options.plan_mode);
    }
}

/// What a session's own requests cost, by purpose. Inherited turns count in the session that ran them.
#[apply(wire)]
pub struct SessionUsage {
    pub rows: Vec<UsageRow>,
}

#[apply(wire)]
pub struct UsageRow {
    pub purpose: Purpose,
    pub model: String,
    pub requests: u64,
    /// None when the provider never reported any.
    pub usage: Option<Usage>,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Purpose {
    Turn,
    Compaction,
    Title,
    Optimize,
    Predict,
}

#[apply(wire)]
pub struct NewTour {
    #[serde(default)]
    pub language: TourLanguage,
}

#[apply(wire)]
#[derive(Copy, Eq, Default)]
pub enum TourLanguage {
    #[default]
    En,
    Zh,
}
