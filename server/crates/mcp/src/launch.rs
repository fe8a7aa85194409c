//! A definition with its variables filled in, ready to be started.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use events::{McpDefinition, McpTransport};
use protocol::messages;
use regex::{Captures, Regex};

use crate::Status;

/// `${NAME}`, `${NAME:-default}`, `${env:NAME}` and `{env:NAME}`, and `${input:name}`, which nothing can fill.
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\$?\{env:|\$\{)(input:[^}]*|\w+)(?::-([^}]*))?\}").expect("the pattern is valid"));
/// Hiding shorter values, such as `1` or `true`, would garble messages.
const MIN_SECRET_BYTES: usize = 6;
/// Other arguments may name data, which the server itself changes.
const SCRIPT_ENDINGS: [&str; 13] =
    [".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".sh", ".rb", ".pl", ".php", ".go", ".jar", ".dll"];

#[derive(Clone, PartialEq)]
pub struct Launch {
    pub(crate) transport: McpTransport,
    pub(crate) timeout: Duration,
    pub(crate) working_directory: PathBuf,
    /// What was filled in or may be a key, longest first.
    secrets: Vec<String>,
    /// It would differ in another workspace.
    pub(crate) is_local: bool,
}

impl Launch {
    /// A command runs in `working_directory` unless the definition names another. An error is why it cannot start.
    pub fn new(definition: &McpDefinition, workspace: Option<&Path>, working_directory: &Path) -> Result<Self, Status> {
        let mut expander = VariableExpander {
            workspace,
            is_local: Some(working_directory) == workspace,
            secrets: Vec::new(),
            missing: None,
        };
        let mut working_directory = working_directory.to_owned();
        let transport = match &definition.transport {
            McpTransport::Stdio { command, args, env, cwd } => {
                working_directory.extend(cwd.as_ref().map(|cwd| expander.path(cwd)));
                let args = args.iter().map(|argument| expander.path(argument)).collect();
                McpTransport::Stdio { command: expander.path(command), args, env: expander.secrets(env), cwd: None }
            }
            McpTransport::Http { url, headers } => {
                let url = expander.text(url);
                expander.secrets.extend(url.split_once('?').map(|(_, query)| query.to_owned()));
                McpTransport::Http { url, headers: expander.secrets(headers) }
            }
        };
        if expander.is_local && workspace.is_none() {
            return Err(Status::NeedsWorkspace);
        }
        if let Some(name) = expander.missing {
            return Err(Status::Failed(messages::mcp_variable_unset(name)));
        }
        let VariableExpander { mut secrets, is_local, .. } = expander;
        secrets.retain(|secret| secret.len() >= MIN_SECRET_BYTES);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Ok(Self { transport, timeout: definition.timeout, working_directory, secrets, is_local })
    }

    /// Whether it works in the workspace, or is told where that is.
    pub fn is_local(&self) -> bool {
        self.is_local
    }

    /// Where its command and its scripts would be, if they are given as paths.
    pub fn programs(&self) -> Vec<PathBuf> {
        let McpTransport::Stdio { command, args, .. } = &self.transport else { return Vec::new() };
        let scripts = args.iter().filter(|word| SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending)));
        scripts.chain([command]).map(|word| self.working_directory.join(word)).collect()
    }

    /// Servers tend to quote the key that they reject.
    pub(crate) fn redact(&self, message: &str) -> String {
        self.secrets.iter().fold(message.to_owned(), |message, secret| message.replace(secret, "[hidden]"))
    }
}

struct VariableExpander<'a> {
    workspace: Option<&'a Path>,
    is_local: bool,
    secrets: Vec<String>,
    missing: Option<String>,
}

impl VariableExpander<'_> {
    fn text(&mut self, text: &str) -> String {
        let filled = VARIABLE.replace_all(text, |found: &Captures| {
            let value = self.value(&found[1]).or(found.get(2).map(|default| default.as_str().to_owned()));
            value.unwrap_or_else(|| {
                self.missing.get_or_insert(found[1].to_owned());
                String::new()
            })
        });
        filled.into_owned()
    }

    fn value(&mut self, name: &str) -> Option<String> {
        match name {
            "workspaceFolder" | "CLAUDE_PROJECT_DIR" => {
                self.is_local = true;
                Some(self.workspace?.to_string_lossy().into_owned())
            }
            "userHome" | "HOME" => std::env::var("HOME").ok(),
            _ if name.starts_with("SWITCHBACK_") || name.starts_with("input:") => None,
            _ => std::env::var(name).ok().inspect(|value| self.secrets.push(value.clone())),
        }
    }

    fn path(&mut self, text: &str) -> String {
        match text.strip_prefix("~/") {
            Some(rest) => self.text(&format!("${{HOME}}/{rest}")),
            None => self.text(text),
        }
    }

    fn secrets(&mut self, pairs: &BTreeMap<String, String>) -> BTreeMap<String, String> {
        let filled: BTreeMap<_, _> = pairs.iter().map(|(name, value)| (name.clone(), self.text(value))).collect();
        for value in filled.values() {
            self.secrets.push(value.clone());
            self.secrets.extend(value.strip_prefix("Bearer ").map(str::to_owned));
        }
        filled
    }
}
