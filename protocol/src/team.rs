//! Accounts, invitations, sharing and usage on a team instance.

use ids::UserId;

use crate::apply;
use crate::approval::Subject;
use crate::settings::User;

pub const MIN_PASSWORD_CHARS: usize = 10;

/// How to sign in here. Anyone may ask.
#[apply(wire)]
pub struct SignInOptions {
    pub team: bool,
    pub oidc: bool,
}

#[apply(wire)]
pub struct SignIn {
    pub name: String,
    pub password: String,
}

/// Accepts an invitation. For a password reset, `name` is ignored.
#[apply(wire)]
pub struct Join {
    pub code: String,
    #[serde(default)]
    pub name: String,
    pub password: String,
}

#[apply(wire)]
pub struct PasswordChange {
    pub current: String,
    pub new: String,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum InviteKind {
    /// Makes the first admin, who owns whatever the folder held before it was a team's.
    Setup,
    Member,
    Admin,
    Reset,
}

#[apply(wire)]
pub struct Invite {
    pub id: String,
    pub kind: InviteKind,
    /// Whose password it resets.
    pub user: Option<User>,
    pub expires_at: i64,
}

#[apply(wire)]
#[derive(Default)]
#[serde(default)]
pub struct NewInvite {
    pub admin: bool,
    /// Makes it a password reset for this user, whose password, logins and tokens end at once.
    pub reset_user_id: Option<UserId>,
}

/// Shown once. The server keeps only its hash.
#[apply(wire)]
pub struct Secret {
    pub id: String,
    pub secret: String,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum CredentialKind {
    Login,
    Token,
}

#[apply(wire)]
pub struct Credential {
    pub id: String,
    pub kind: CredentialKind,
    /// A token's name, or a login's browser.
    pub label: String,
    pub created_at: i64,
    /// It is the one that asked.
    pub current: bool,
}

#[apply(wire)]
pub struct NewToken {
    pub label: String,
}

#[apply(wire)]
pub struct Account {
    pub user: User,
    pub admin: bool,
    pub disabled: bool,
    /// Input and output tokens per calendar month (UTC). Only admins see those of others.
    pub monthly_tokens: Option<u64>,
}

/// Fields that are left out stay as they are.
#[apply(wire)]
#[derive(Default)]
#[serde(default)]
pub struct AccountPatch {
    pub admin: Option<bool>,
    pub disabled: Option<bool>,
    /// 0 removes the limit.
    pub monthly_tokens: Option<u64>,
}

#[apply(wire)]
#[derive(Copy, Eq, PartialOrd, Ord)]
pub enum Role {
    Viewer,
    /// May also send prompts, stop turns, and answer surveys and approvals.
    Participant,
    Owner,
}

#[apply(wire)]
pub struct Sharing {
    pub owner: User,
    pub shares: Vec<Share>,
}

#[apply(wire)]
pub struct Share {
    pub user: User,
    pub role: Role,
}

impl Sharing {
    pub fn role_of(&self, user_id: &UserId) -> Option<Role> {
        let shared = || self.shares.iter().find(|share| share.user.id == *user_id).map(|share| share.role);
        (self.owner.id == *user_id).then_some(Role::Owner).or_else(shared)
    }
}

/// Shares a session with one teammate, or with no role stops doing so.
#[apply(wire)]
pub struct NewShare {
    pub user_id: UserId,
    #[serde(default)]
    pub role: Option<Role>,
}

/// Who can steer a session, which decides what may run outside the sandbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Admins,
    /// Full access does not apply, and an admin has to allow each time.
    Mixed,
    /// Nothing leaves the sandbox.
    Members,
}

#[apply(wire)]
pub struct UsageReport {
    pub rows: Vec<DailyUsage>,
    /// The caller's, this calendar month.
    pub month_tokens: u64,
}

#[apply(wire)]
pub struct DailyUsage {
    /// Days since the Unix epoch (UTC).
    pub day: u32,
    pub user: String,
    pub model: String,
    pub requests: u64,
    pub input: u64,
    pub output: u64,
}

impl Subject {
    /// Whether allowing it lets something run outside the sandbox, now or later.
    pub fn needs_admin(&self) -> bool {
        !matches!(
            self,
            Self::Command { unsandboxed: false, .. }
                | Self::Plan { .. }
                | Self::Repeating { .. }
                | Self::StepLimit { .. }
                | Self::VersionFiles(_)
        )
    }
}
