//! The interface between a tool and the agent loop.

use std::collections::HashMap;

use async_trait::async_trait;
use events::{Blob, CallResult, Event, ObservedFile, StoredImage, ToolSpec, UserInputRequest, UserInputResponse};
use files::{ContentHash, Root};
use protocol::settings::Settings;
use sandbox::{Confinement, Shell};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::environment::Checkout;
use super::library::Library;
use super::recording::WriteScope;

/// The most that the model receives of the result of an MCP tool or a subagent.
pub const MAX_RESULT_BYTES: usize = 50_000;

type ParseArguments = dyn Fn(Map<String, Value>) -> Result<Box<dyn Invocation>, String> + Send + Sync;

pub(super) struct Tool {
    pub spec: ToolSpec,
    pub parse: Box<ParseArguments>,
    pub is_step: bool,
}

impl Tool {
    /// `A` holds the arguments of one call. `properties` and `required` make up its JSON Schema.
    /// The first required argument is shown as the call's target.
    pub fn new<A: Invocation + DeserializeOwned + 'static>(
        name: &str,
        description: &str,
        properties: Value,
        required: &[&str],
    ) -> Self {
        let parameters = serde_json::json!({ "type": "object", "properties": properties, "required": required });
        Self {
            spec: ToolSpec { name: name.into(), description: description.into(), parameters },
            parse: Box::new(|arguments| match serde_path_to_error::deserialize::<_, A>(Value::Object(arguments)) {
                Ok(arguments) => Ok(Box::new(arguments)),
                Err(error) => Err(format!("Invalid arguments: {error}.")),
            }),
            is_step: true,
        }
    }

    /// For a tool whose effect the page renders by itself, so that its calls are not listed as steps.
    pub fn unlisted(self) -> Self {
        Self { is_step: false, ..self }
    }
}

/// One call of a tool, with its arguments.
#[async_trait]
pub trait Invocation: Send + Sync {
    /// Has no default, so that a new tool cannot skip approval and checkpoints by omission.
    async fn get_requirement(&self, context: &ToolContext<'_>) -> Result<ToolRequirement, ToolError>;

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError>;
}

pub enum ToolRequirement {
    /// It changes nothing, so it may run concurrently with adjacent read-only calls.
    ReadOnly,
    /// It changes no file, but must run in order.
    Sequential,
    /// `protected`: other programs would run what it writes, outside any sandbox.
    Write { path: String, protected: bool, content: String },
    /// `leave_sandbox` holds the model's justification, if it asks to run unconfined.
    Command { command: String, leave_sandbox: Option<String> },
    /// A tool of an MCP server, which no sandbox confines. `only_reads` is that server's own claim.
    McpTool { server: String, tool: String, arguments: String, only_reads: bool },
    /// A child session, whose report replaces `run`.
    Subagent(Task),
    /// The user's response, which `run` finds in its context.
    UserInput(UserInputRequest),
}

#[derive(Clone, Deserialize)]
pub struct Task {
    #[serde(default)]
    pub description: String,
    pub prompt: String,
}

impl ToolRequirement {
    /// The paths that a checkpoint has to cover.
    pub fn get_write_scope(&self) -> Option<WriteScope> {
        match self {
            Self::Write { path, .. } => Some(WriteScope::File(path.into())),
            Self::Command { .. } => Some(WriteScope::Command),
            Self::McpTool { .. } => Some(WriteScope::Unobserved),
            Self::ReadOnly | Self::Sequential | Self::Subagent(_) | Self::UserInput(_) => None,
        }
    }
}

pub struct ToolContext<'a> {
    pub checkout: &'a Checkout,
    pub shell: &'a Shell,
    pub settings: &'a Settings,
    pub library: &'a Library,
    pub plan_mode: bool,
    /// By path, the hash of each file as the model last saw it.
    pub observed_files: &'a HashMap<String, String>,
    /// The latest text that the model wrote in this turn.
    pub reply: &'a str,
    pub response: Option<&'a UserInputResponse>,
    pub confinement: Confinement,
    pub stop: &'a CancellationToken,
    /// Shows the end of a running command's output.
    pub on_output: &'a (dyn Fn(String) + Sync),
}

impl ToolContext<'_> {
    pub(super) fn get_observed_hash(&self, path: &str) -> Option<ContentHash> {
        self.observed_files.get(path).cloned().map(ContentHash)
    }

    pub(super) async fn resolve_path(&self, path: &str) -> Result<files::RelativePath, ToolError> {
        let path = path.to_owned();
        Ok(self.checkout.with_files(move |root| root.resolve(&path)).await??)
    }

    pub(super) async fn get_write_requirement(
        &self,
        path: &str,
        content: String,
    ) -> Result<ToolRequirement, ToolError> {
        let path = path.to_owned();
        let inspect = move |root: &Root| {
            let path = root.resolve(&path)?;
            Ok(ToolRequirement::Write { protected: git::is_protected(root, &path), path: path.to_string(), content })
        };
        self.checkout.with_files(inspect).await?
    }
}

#[derive(Default)]
pub struct ToolOutput {
    pub result: CallResult,
    /// Logged together with the result.
    pub events: Vec<Event>,
    pub blobs: Vec<Blob>,
}

impl ToolOutput {
    pub(super) fn with_observed_file(mut self, path: String, hash: ContentHash) -> Self {
        self.result.observed_file = Some(ObservedFile { path, content_hash: hash.0 });
        self
    }

    pub(super) fn with_image(mut self, media_type: &str, bytes: &[u8]) -> std::io::Result<Self> {
        let blob = Blob::new(bytes)?;
        self.result.image = Some(StoredImage { hash: blob.hash.clone(), media_type: media_type.into() });
        self.blobs.push(blob);
        Ok(self)
    }
}

impl From<CallResult> for ToolOutput {
    fn from(result: CallResult) -> Self {
        Self { result, ..Self::default() }
    }
}

impl From<String> for ToolOutput {
    fn from(text: String) -> Self {
        CallResult { text, ..CallResult::default() }.into()
    }
}

/// The message that the model receives when a call fails.
#[derive(Debug)]
pub struct ToolError(pub String);

impl<E: std::fmt::Display> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}
