//! `glob`: find files by name.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};

pub(super) fn tool() -> Tool {
    Tool::new::<Glob>(
        "glob",
        "List the files that match a pattern such as src/**/*.ts. Skips ignored files.",
        json!({ "pattern": { "type": "string" } }),
        &["pattern"],
    )
}

#[derive(Deserialize)]
struct Glob {
    pattern: String,
}

#[async_trait]
impl Invocation for Glob {
    async fn get_requirement(&self, _: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        Ok(ToolRequirement::ReadOnly)
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        Ok(context.checkout.with_files(move |root| root.glob(&self.pattern)).await??.into())
    }
}
