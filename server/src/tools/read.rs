//! `read`: a file, a folder or an image.

use async_trait::async_trait;
use files::{Content, Root};
use serde::Deserialize;
use serde_json::json;

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};

pub(super) fn tool() -> Tool {
    Tool::new::<Read>(
        "read",
        "Read a text file (lines come numbered), view an image, or list a folder. Paths are relative to the workspace.",
        json!({
            "path": { "type": "string" },
            "offset": { "type": "integer", "description": "First line, from 1" },
            "limit": { "type": "integer", "description": "Number of lines" },
        }),
        &["path"],
    )
}

#[derive(Deserialize)]
struct Read {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[async_trait]
impl Invocation for Read {
    async fn get_requirement(&self, _: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        Ok(ToolRequirement::ReadOnly)
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        context
            .checkout
            .with_files(move |root| read_file(root, &self.path, self.offset, self.limit))
            .await?
            .map_err(Into::into)
    }
}

pub fn read_file(root: &Root, path: &str, offset: Option<usize>, limit: Option<usize>) -> files::Result<ToolOutput> {
    let path = root.resolve(path)?;
    Ok(match root.read(&path, offset, limit)? {
        Content::Text { text, hash } => ToolOutput::from(text).with_observed_file(path.to_string(), hash),
        Content::Directory { listing } => listing.into(),
        Content::Binary { size } => format!("{path} is a binary file of {size} bytes.").into(),
        Content::Image { media_type, bytes } => ToolOutput::from(format!("{path} is an image."))
            .with_image(media_type, &bytes)
            .map_err(|source| files::Error::Io { path: path.to_string(), source })?,
    })
}
