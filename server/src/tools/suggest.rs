//! `suggest_actions`: the chips under a reply.

use async_trait::async_trait;
use events::Event;
use serde::Deserialize;
use serde_json::json;

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};
use crate::convert::IntoStored;

pub(super) fn tool() -> Tool {
    let action = json!({
        "type": "object",
        "properties": {
            "angle": { "type": "string", "enum": ["cautious", "standard", "bold", "alternative", "stop"], "description": "Its stance; use each once" },
            "label": { "type": "string", "description": "A few words, in the user's language" },
            "prompt": { "type": "string", "description": "What is sent as the user; defaults to label" },
            "recommended": { "type": "boolean", "description": "The one you would pick" },
            "new_session": { "type": "boolean", "description": "prompt is a full brief for a fresh session" },
        },
        "required": ["angle", "label"],
    });
    Tool::new::<Suggest>(
        "suggest_actions",
        "Offer 2-5 one-click next steps. It ends your turn, so write your reply first. Call it only when the task is done \
         or blocked on the user's choice. Do not call it while you can still do a step yourself, in plan mode, or when \
         nothing useful follows.",
        json!({ "actions": { "type": "array", "items": action } }),
        &["actions"],
    )
    .unlisted()
}

#[derive(Deserialize)]
struct Suggest {
    actions: Vec<chips::Action>,
}

#[async_trait]
impl Invocation for Suggest {
    async fn get_requirement(&self, _: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        Ok(ToolRequirement::ReadOnly)
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        if context.plan_mode {
            return Err("Suggestions are not shown in plan mode. Call present_plan when your plan is ready.".into());
        }
        let (reply, max) = (context.reply.to_owned(), context.settings.max_chips as usize);
        let chips = tokio::task::spawn_blocking(move || chips::from_actions(self.actions, &reply, max)).await?;
        Ok(ToolOutput {
            events: vec![Event::Suggested(chips.into_stored())],
            .."The suggestions are shown to the user.".to_owned().into()
        })
    }
}
