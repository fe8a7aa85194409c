//! `write`: a whole file.

use async_trait::async_trait;
use files::{ContentHash, Root};
use serde::Deserialize;
use serde_json::json;

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};

pub(super) fn tool() -> Tool {
    Tool::new::<Write>(
        "write",
        "Create a file, with any missing folders, or replace all of one. For a change to part of a file, use edit.",
        json!({ "path": { "type": "string" }, "content": { "type": "string" } }),
        &["path", "content"],
    )
}

#[derive(Deserialize)]
struct Write {
    path: String,
    content: String,
}

#[async_trait]
impl Invocation for Write {
    async fn get_requirement(&self, context: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        context.get_write_requirement(&self.path, self.content.clone()).await
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let target = context.resolve_path(&self.path).await?;
        let path = target.to_string();
        let observed_hash = context.get_observed_hash(&path);
        let write = move |root: &Root| -> Result<ContentHash, ToolError> {
            let has_content = root.root().join(&target).metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
            if observed_hash.is_none() && has_content {
                let advice = "Read it first. If it is not text, ask the user.";
                if checkpoint::is_secret_path(&target.to_string()) {
                    return Err(format!("{target} exists, and may hold secrets that are in use. {advice}").into());
                } else if checkpoint::is_excluded(root.root(), &target.to_string()) {
                    return Err(format!("{target} exists, and no checkpoint could bring it back. {advice}").into());
                }
            }
            Ok(root.write(&target, &self.content, observed_hash.as_ref())?)
        };
        let hash = context.checkout.with_files(write).await??;
        Ok(ToolOutput::from(format!("Wrote {path}.")).with_observed_file(path, hash))
    }
}
