//! The tools of MCP servers.

use std::sync::Arc;

use async_trait::async_trait;
use events::{CallResult, ToolSpec};
use serde_json::{Map, Value};

use super::{Invocation, MAX_RESULT_BYTES, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};
use crate::text;

/// With the built-in ones, this stays under the 128 tools that the strictest provider takes.
pub const MAX_MCP_TOOLS: usize = 110;

pub(super) fn tools(servers: &[Arc<mcp::Server>]) -> impl Iterator<Item = Tool> {
    let all = servers.iter().flat_map(|server| server.tools().into_iter().map(|tool| (server.clone(), tool)));
    all.take(MAX_MCP_TOOLS).map(|(server, tool)| Tool {
        spec: ToolSpec {
            name: tool.full_name.clone(),
            description: tool.description.clone(),
            parameters: tool.parameters.clone(),
        },
        parse: Box::new(move |arguments| Ok(Box::new(Call { server: server.clone(), tool: tool.clone(), arguments }))),
        is_step: true,
    })
}

struct Call {
    server: Arc<mcp::Server>,
    tool: Arc<mcp::Tool>,
    arguments: Map<String, Value>,
}

#[async_trait]
impl Invocation for Call {
    async fn get_requirement(&self, _: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        Ok(ToolRequirement::McpTool {
            server: self.server.name.clone(),
            tool: self.tool.name.clone(),
            arguments: serde_json::to_string_pretty(&self.arguments)?,
            only_reads: self.tool.read_only,
        })
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let called = context.stop.run_until_cancelled(self.server.call(&self.tool, self.arguments)).await;
        let mcp::Output { text, image, failed } = called.ok_or("[stopped by the user; the outcome is unknown]")??;
        let mut outcome = ToolOutput::from(CallResult {
            text: text::truncate_middle(&text, MAX_RESULT_BYTES),
            failed,
            ..CallResult::default()
        });
        if let Some(bytes) = image {
            // One image that a provider refuses would fail every later request.
            match files::image_type(&bytes).filter(|_| bytes.len() <= files::MAX_IMAGE_BYTES) {
                Some(media_type) => outcome = outcome.with_image(media_type, &bytes)?,
                None => outcome.result.text += "\n[An image was left out: it is too large, or of an unknown type.]",
            }
        }
        Ok(outcome)
    }
}
