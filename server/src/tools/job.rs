//! `job`: the commands that run in the background.

use async_trait::async_trait;
use protocol::workspace::Job;
use serde::Deserialize;
use serde_json::json;

use super::bash::terminal_result;
use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};

pub(super) fn tool() -> Tool {
    Tool::new::<JobCall>(
        "job",
        "List the background jobs, read one's output, or kill one.",
        json!({ "action": { "type": "string", "enum": ["list", "read", "kill"] }, "id": { "type": "integer" } }),
        &["action"],
    )
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum JobCall {
    List,
    Read { id: u32 },
    Kill { id: u32 },
}

#[async_trait]
impl Invocation for JobCall {
    async fn get_requirement(&self, _: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        Ok(ToolRequirement::Sequential)
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let shell = context.shell;
        Ok(match *self {
            Self::List => {
                let lines: Vec<String> =
                    shell.jobs().iter().map(|job| format!("{} {}", state(job), job.command)).collect();
                if lines.is_empty() { "There are no jobs.".to_owned() } else { lines.join("\n") }.into()
            }
            Self::Read { id } => {
                let (job, output) = shell.job_output(id)?;
                terminal_result(&output, &state(&job)).into()
            }
            Self::Kill { id } => {
                shell.kill_job(id).await?;
                format!("Job {id} has ended.").into()
            }
        })
    }
}

fn state(job: &Job) -> String {
    match (job.running, job.exit_code) {
        (true, _) => format!("[job {} is running]", job.id),
        (_, Some(code)) => format!("[job {} exited with code {code}]", job.id),
        (_, None) => format!("[job {} was killed]", job.id),
    }
}
