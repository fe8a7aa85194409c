//! Conversions between stored types and API types. Each is exhaustive, so a change to either side fails to compile here.

use std::collections::BTreeMap;

use protocol::{
    approval, chip, files, messages, model, prompt, restore, session, settings, survey, team, turn, workspace,
};

pub trait IntoApi {
    type Api;
    fn into_api(self) -> Self::Api;
}

pub trait IntoStored {
    type Stored;
    fn into_stored(self) -> Self::Stored;
}

/// Implements both traits from two expressions.
macro_rules! pair {
    ($stored:ty, $api:ty, |$from_stored:pat_param| $to_api:expr, |$from_api:pat_param| $to_stored:expr) => {
        impl IntoApi for $stored {
            type Api = $api;
            fn into_api(self) -> $api {
                let $from_stored = self;
                $to_api
            }
        }

        impl IntoStored for $api {
            type Stored = $stored;
            fn into_stored(self) -> $stored {
                let $from_api = self;
                $to_stored
            }
        }
    };
}

macro_rules! identical {
    ($($type:ty),*) => { $(pair!($type, $type, |value| value, |value| value);)* };
}

/// Fields after `;` exist only in the API, and get their default.
macro_rules! structs {
    ($($stored:ident = $module:ident::$api:ident { $($field:ident),* $(; $($api_only:ident),*)? })*) => {$(
        pair!(
            events::$stored,
            $module::$api,
            |stored| $module::$api { $($field: stored.$field.into_api(),)* $($($api_only: Default::default(),)*)? },
            |api| events::$stored { $($field: api.$field.into_stored()),* }
        );
    )*};
}

macro_rules! enums {
    ($($stored:ident = $module:ident::$api:ident { $($variant:ident),* })*) => {$(
        pair!(
            events::$stored,
            $module::$api,
            |stored| match stored { $(events::$stored::$variant => $module::$api::$variant),* },
            |api| match api { $($module::$api::$variant => events::$stored::$variant),* }
        );
    )*};
}

macro_rules! containers {
    ($($container:ident: |$value:ident, $convert:ident| $converted:expr;)*) => {$(
        impl<T: IntoApi> IntoApi for $container<T> {
            type Api = $container<T::Api>;
            fn into_api(self) -> Self::Api {
                let ($value, $convert) = (self, T::into_api);
                $converted
            }
        }

        impl<T: IntoStored> IntoStored for $container<T> {
            type Stored = $container<T::Stored>;
            fn into_stored(self) -> Self::Stored {
                let ($value, $convert) = (self, T::into_stored);
                $converted
            }
        }
    )*};
}

containers! {
    Option: |value, convert| value.map(convert);
    Vec: |value, convert| value.into_iter().map(convert).collect();
    Box: |value, convert| Box::new(convert(*value));
}

identical!(bool, i32, i64, u32, u64, String, BTreeMap<String, String>, ids::InputRequestId, ids::ProviderId, ids::UserId);

structs! {
    Answer = survey::Answer { id, selected, custom, skipped }
    ApprovalResponse = approval::Verdict { approval_id, decision, note }
    Attachment = prompt::Attachment { id, name, media_type, size }
    ChangedFile = files::ChangedFile { path, kind, added, removed, binary }
    CheckpointOmission = files::Gap { reason, path }
    Chip = chip::Chip { label, prompt, risk, risk_evidence, recommended, new_session }
    Choice = survey::Choice { label, title, description, recommended; title_html, description_html }
    Failure = model::Failure { kind, message, reason }
    FileSwitch = approval::FileSwitch { paths, conflicts, busy, untracked, job_count, failure }
    Job = workspace::Job { id, command, running, exit_code }
    ModelChoice = model::ModelChoice { provider_id, model, effort }
    ModelInfo = model::ModelInfo { id, context_window, max_output, images }
    PendingPrompt = prompt::NewPrompt { text, attachments, steer }
    Question = survey::Question { id, kind, question, header, options; question_html, header_html }
    Reason = messages::Reason { code, params, cause }
    Retry = turn::Retry { attempt, max_attempts, delay_ms, failure }
    SessionOptions = session::SessionOptions { model, permission, plan_mode }
    Share = team::Share { user, role }
    Sharing = team::Sharing { owner, shares }
    Survey = survey::Survey { id, mode, questions, expires_at }
    Todo = turn::Todo { text, status }
    Usage = model::Usage { input, cached, output }
    User = settings::User { id, name }
}

enums! {
    Activity = session::Activity { Idle, Running, Waiting }
    ChangeKind = files::ChangeKind { Created, Modified, Deleted }
    CredentialKind = team::CredentialKind { Login, Token }
    Decision = approval::Decision { Allow, AllowKind, Deny }
    Effort = model::Effort { Off, Low, Medium, High, Max }
    FailureKind = model::FailureKind { NoModel, Auth, Quota, Account, RateLimit, Overloaded, Network, Overflow, Refused, Internal }
    InviteKind = team::InviteKind { Setup, Member, Admin, Reset }
    OmissionReason = files::GapReason { Excluded, TooLarge, Unreadable, OverLimit, Failed, Off }
    Permission = session::Permission { ReadOnly, Workspace, Full }
    PredictionSource = settings::PredictionSource { Off, Chip, Model }
    Preset = model::Preset { Deepseek, Anthropic, Openai, Openrouter, Ollama, LlamaCpp, Compatible, Scripted }
    Purpose = session::Purpose { Turn, Compaction, Title, Optimize, Predict }
    QuestionKind = survey::QuestionKind { Single, Multi, Boolean, Compare, Open }
    Risk = chip::Risk { Files, Git, Database, RemoteCode, System, Secrets, Infrastructure }
    Role = team::Role { Viewer, Participant, Owner }
    SurveyMode = survey::SurveyMode { Compact, Inline, Overlay, Grid }
    TodoStatus = turn::TodoStatus { Pending, InProgress, Done }
}

impl IntoApi for events::TurnStatus {
    type Api = turn::TurnStatus;

    fn into_api(self) -> Self::Api {
        match self {
            Self::Completed => Self::Api::Completed,
            Self::Stopped => Self::Api::Stopped,
            Self::Interrupted => Self::Api::Interrupted,
            Self::Failed => Self::Api::Failed,
        }
    }
}

impl IntoApi for events::SurveyOutcome {
    type Api = survey::SurveyOutcome;

    fn into_api(self) -> Self::Api {
        match self {
            Self::Answered(answers) => Self::Api::Answered(answers.into_api()),
            Self::Cancelled => Self::Api::Cancelled,
            Self::TimedOut => Self::Api::TimedOut,
            Self::Released => Self::Api::Released,
        }
    }
}

impl IntoApi for events::ApprovalTarget {
    type Api = approval::Subject;

    fn into_api(self) -> Self::Api {
        match self {
            Self::Command { command, unsandboxed, justification, risk, risk_evidence } => {
                Self::Api::Command { command, unsandboxed, justification, risk: risk.into_api(), risk_evidence }
            }
            Self::ProtectedWrite { path, content } => Self::Api::ProtectedWrite { path, content },
            Self::McpTool { server, tool, arguments } => Self::Api::McpTool { server, tool, arguments },
            Self::Plan { markdown } => Self::Api::Plan { markdown, html: Default::default() },
            Self::Repeating { tool, times } => Self::Api::Repeating { tool, times },
            Self::StepLimit { steps } => Self::Api::StepLimit { steps },
            Self::VersionFiles(switch) => Self::Api::VersionFiles(switch.into_api()),
        }
    }
}

impl IntoApi for events::Approval {
    type Api = approval::Approval;

    fn into_api(self) -> Self::Api {
        Self::Api { id: self.id, subject: self.target.into_api(), kind: self.kind }
    }
}

pair!(
    events::RestoreTarget,
    restore::Goal,
    |stored| match stored {
        events::RestoreTarget::BeforeTurn(turn) => restore::Goal::BeforeTurn(turn),
        events::RestoreTarget::Version(session_id) => restore::Goal::Version(session_id),
        events::RestoreTarget::Undo(restore_id) => restore::Goal::Undo(restore_id),
    },
    |api| match api {
        restore::Goal::BeforeTurn(turn) => events::RestoreTarget::BeforeTurn(turn),
        restore::Goal::Version(session_id) => events::RestoreTarget::Version(session_id),
        restore::Goal::Undo(restore_id) => events::RestoreTarget::Undo(restore_id),
    }
);

/// A stored setting that is `None` takes the API's default. The `$model` fields are optional on both sides.
macro_rules! settings {
    ($($model:ident),*; $($field:ident),*) => {
        pair!(
            events::Settings,
            settings::Settings,
            |stored| {
                let defaults = settings::Settings::default();
                settings::Settings {
                    $($model: stored.$model.into_api(),)*
                    $($field: stored.$field.into_api().unwrap_or(defaults.$field),)*
                }
            },
            |api| events::Settings {
                $($model: api.$model.into_stored(),)*
                $($field: Some(api.$field.into_stored()),)*
            }
        );
    };
}

settings!(
    default_model, optimize_model, predict_model;
    model_chips, fallback_chips, chips_end_turn, max_chips, history, references, commands, optimize, prediction,
    predict_timeout_secs, predict_max_tokens, checkpoints, survey_timeout_secs, step_limit
);
