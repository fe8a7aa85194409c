//! `edit`: one exact replacement in a file.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};

pub(super) fn tool() -> Tool {
    Tool::new::<Edit>(
        "edit",
        "Replace old_text with new_text in a file. old_text must match exactly one place, whitespace included, \
         without the line numbers that read shows.",
        json!({
            "path": { "type": "string" },
            "old_text": { "type": "string" },
            "new_text": { "type": "string" },
            "replace_all": { "type": "boolean" },
        }),
        &["path", "old_text", "new_text"],
    )
}

#[derive(Deserialize)]
struct Edit {
    path: String,
    old_text: String,
    new_text: String,
    replace_all: Option<bool>,
}

#[async_trait]
impl Invocation for Edit {
    async fn get_requirement(&self, context: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        let marked = |mark: char, text: &str| text.lines().map(|line| format!("{mark} {line}\n")).collect::<String>();
        context.get_write_requirement(&self.path, marked('-', &self.old_text) + &marked('+', &self.new_text)).await
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let target = context.resolve_path(&self.path).await?;
        let path = target.to_string();
        let (observed_hash, all) = (context.get_observed_hash(&path), self.replace_all == Some(true));
        let edit =
            move |root: &files::Root| root.edit(&target, &self.old_text, &self.new_text, all, observed_hash.as_ref());
        let hash = context.checkout.with_files(edit).await??;
        Ok(ToolOutput::from(format!("Edited {path}.")).with_observed_file(path, hash))
    }
}
