//! `task`: hands work to a subagent. The loop starts it and follows it.

use async_trait::async_trait;
use serde_json::json;

use super::{Invocation, Task, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};

pub(super) fn tool() -> Tool {
    Tool::new::<Task>(
        "task",
        "Hand a large, self-contained job, such as a wide search, to a subagent with your tools and a fresh context. \
         It sees only the prompt and cannot ask the user. You get its final report, which the user does not.",
        json!({
            "description": { "type": "string", "description": "A title of a few words" },
            "prompt": { "type": "string", "description": "All that it needs to know, and what to report" },
        }),
        &["description", "prompt"],
    )
}

#[async_trait]
impl Invocation for Task {
    async fn get_requirement(&self, _: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        if self.prompt.trim().is_empty() {
            return Err("The prompt is empty.".into());
        }
        Ok(ToolRequirement::Subagent(self.clone()))
    }

    async fn run(self: Box<Self>, _: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        unreachable!("the subagent's report is this call's result")
    }
}
