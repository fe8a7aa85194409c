//! The definition of an MCP server.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::apply;

/// As the user wrote it, with variables unexpanded. Stored encrypted in `mcp_servers.sealed_definition`.
#[apply(stored)]
pub struct McpDefinition {
    pub transport: McpTransport,
    /// For one tool call.
    pub timeout: Duration,
}

#[apply(stored)]
pub enum McpTransport {
    Stdio { command: String, args: Vec<String>, env: BTreeMap<String, String>, cwd: Option<String> },
    Http { url: String, headers: BTreeMap<String, String> },
}
