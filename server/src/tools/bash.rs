//! `bash`: a shell command, in the foreground or as a job.

use std::time::Duration;

use async_trait::async_trait;
use events::CallResult;
use sandbox::{Confinement, Ending};
use serde::Deserialize;
use serde_json::json;

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};
use crate::text;

const DEFAULT_TIMEOUT_SECS: u64 = 120;
const MAX_TIMEOUT_SECS: u64 = 3_600;
const LIVE_OUTPUT_BYTES: usize = 4 << 10;

pub(super) fn tool() -> Tool {
    Tool::new::<Bash>(
        "bash",
        "Run a command in a fresh shell at the workspace root, with no input or terminal. It is sandboxed: it can write \
         only the workspace and $TMPDIR, and has no network but a loopback of its own, so run a server and its client in \
         one command. Long output is cut in the middle.",
        json!({
            "command": { "type": "string" },
            "timeout_secs": { "type": "integer", "description": format!("Default {DEFAULT_TIMEOUT_SECS}, at most {MAX_TIMEOUT_SECS}") },
            "background": { "type": "boolean", "description": "Keep it running as a job, such as a server" },
            "outside_sandbox": { "type": "boolean", "description": "Ask the user to run it unconfined, such as to install packages" },
            "justification": { "type": "string", "description": "Why it must leave the sandbox" },
        }),
        &["command"],
    )
}

#[derive(Deserialize)]
struct Bash {
    command: String,
    timeout_secs: Option<u64>,
    background: Option<bool>,
    outside_sandbox: Option<bool>,
    justification: Option<String>,
}

#[async_trait]
impl Invocation for Bash {
    async fn get_requirement(&self, _: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        let leave_sandbox =
            (self.outside_sandbox == Some(true)).then(|| self.justification.clone().unwrap_or_default());
        Ok(ToolRequirement::Command { command: self.command.clone(), leave_sandbox })
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let shell = context.shell;
        if self.background == Some(true) {
            let id = shell.start_job(&self.command, context.confinement).await?;
            return Ok(format!("Started as job {id}.").into());
        }
        let seconds =
            self.timeout_secs.filter(|&seconds| seconds > 0).unwrap_or(DEFAULT_TIMEOUT_SECS).min(MAX_TIMEOUT_SECS);
        let mut tail = String::new();
        let on_output = |chunk: &str| {
            tail.push_str(text::get_suffix(chunk, LIVE_OUTPUT_BYTES));
            tail = text::get_suffix(&tail, LIVE_OUTPUT_BYTES).to_owned();
            (context.on_output)(tail.clone());
        };
        let ran = shell
            .run(&self.command, context.confinement, Duration::from_secs(seconds), context.stop, on_output)
            .await?;
        let problem = match ran.ending {
            Ending::Exited(0) => None,
            Ending::Exited(code) => Some(format!("[exit code {code}]")),
            Ending::Signalled => Some("[killed by a signal]".into()),
            Ending::TimedOut => {
                Some(format!("[timed out after {seconds} s; raise timeout_secs, or run it in the background]"))
            }
            Ending::Cancelled => Some("[stopped by the user]".into()),
        };
        let failed = problem.is_some();
        let mut closing_line = problem.unwrap_or_default();
        if failed && context.confinement == Confinement::None && ran.output.contains("\"no new privileges\"") {
            closing_line += "\n[sudo works only if the command line itself names it, as in `sudo -n true && …`]";
        }
        Ok(CallResult { failed, ..terminal_result(&ran.output, &closing_line) }.into())
    }
}

/// The model gets the output without its colours.
pub(super) fn terminal_result(output: &str, closing_line: &str) -> CallResult {
    let colored = format!("{}\n{closing_line}", output.trim_end()).trim_matches('\n').to_owned();
    let text = sandbox::strip_ansi(&colored);
    CallResult { colored: (text != colored).then_some(colored), text, ..CallResult::default() }
}
