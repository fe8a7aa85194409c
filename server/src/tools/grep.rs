//! `grep`: search inside files.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};

pub(super) fn tool() -> Tool {
    Tool::new::<Grep>(
        "grep",
        "Search file contents with a regular expression. Skips ignored and binary files.",
        json!({
            "pattern": { "type": "string" },
            "path": { "type": "string", "description": "File or folder to search" },
            "glob": { "type": "string", "description": "Only matching files, such as *.rs" },
            "ignore_case": { "type": "boolean" },
        }),
        &["pattern"],
    )
}

#[derive(Deserialize)]
struct Grep {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
    ignore_case: Option<bool>,
}

#[async_trait]
impl Invocation for Grep {
    async fn get_requirement(&self, _: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        Ok(ToolRequirement::ReadOnly)
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let Self { pattern, path, glob, ignore_case } = *self;
        let search =
            move |root: &files::Root| root.grep(&pattern, path.as_deref(), glob.as_deref(), ignore_case == Some(true));
        Ok(context.checkout.with_files(search).await??.into())
    }
}
