//! `todo`: a checklist that shows the user how far the work is.

use async_trait::async_trait;
use events::Event;
use protocol::turn::{Todo, TodoStatus};
use serde::Deserialize;
use serde_json::json;

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};
use crate::convert::IntoStored;

const MAX_ITEMS: usize = 200;

pub(super) fn tool() -> Tool {
    let item = json!({
        "type": "object",
        "properties": { "text": { "type": "string" }, "status": { "type": "string", "enum": ["pending", "in_progress", "done"] } },
        "required": ["text", "status"],
    });
    Tool::new::<SetTodos>(
        "todo",
        "Show the user a checklist for work of three or more steps. Send the whole list again as each step starts or ends.",
        json!({ "items": { "type": "array", "items": item } }),
        &["items"],
    )
    .unlisted()
}

#[derive(Deserialize)]
struct SetTodos {
    items: Vec<Todo>,
}

#[async_trait]
impl Invocation for SetTodos {
    async fn get_requirement(&self, _: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        Ok(ToolRequirement::ReadOnly)
    }

    async fn run(self: Box<Self>, _: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        if self.items.len() > MAX_ITEMS {
            return Err(format!("A checklist has at most {MAX_ITEMS} items.").into());
        }
        let done = self.items.iter().filter(|item| item.status == TodoStatus::Done).count();
        let text = format!("{done} of {} done.", self.items.len());
        Ok(ToolOutput { events: vec![Event::TodosSet(self.items.into_stored())], ..text.into() })
    }
}
