//! `present_plan`: the way out of plan mode.

use async_trait::async_trait;
use events::{Approval, ApprovalTarget, Decision, UserInputRequest, UserInputResponse};
use serde::Deserialize;
use serde_json::json;

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};
use crate::id;

pub(super) fn tool() -> Tool {
    Tool::new::<PresentPlan>(
        "present_plan",
        "Only in plan mode: show the user your finished plan, in Markdown, and wait for approval to carry it out.",
        json!({ "plan": { "type": "string" } }),
        &["plan"],
    )
    .unlisted()
}

#[derive(Deserialize)]
struct PresentPlan {
    plan: String,
}

#[async_trait]
impl Invocation for PresentPlan {
    async fn get_requirement(&self, context: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        if !context.plan_mode && context.response.is_none() {
            return Err("Plan mode is off. Do the work, or write the plan in your reply.".into());
        }
        let target = ApprovalTarget::Plan { markdown: self.plan.clone() };
        Ok(ToolRequirement::UserInput(UserInputRequest::Approval(Approval { id: id::generate(), target, kind: None })))
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let Some(UserInputResponse::Approval(response)) = context.response else {
            return Err("The plan got no answer.".into());
        };
        let text = match response.decision {
            Decision::Deny => "The user did not approve the plan. Revise it, or ask what to change.",
            Decision::Allow | Decision::AllowKind => "The user approved the plan. Carry it out now.",
        };
        Ok(response.note.as_ref().map_or(text.to_owned(), |note| format!("{text} Their note: {note}")).into())
    }
}
