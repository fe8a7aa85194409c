//! MCP servers, skills and prompt files.

use crate::apply;
use crate::messages::Reason;

/// The start of the name under which the model knows a tool of an MCP server.
pub const MCP_TOOL_PREFIX: &str = "mcp__";

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Origin {
    Workspace,
    /// Settings for a server, the user's own folder for a skill or a prompt file.
    User,
}

/// A skill or a prompt file, which `/name` runs.
#[apply(wire)]
pub struct SlashCommand {
    pub name: String,
    pub description: String,
    /// What its author says should follow the name.
    pub argument_hint: String,
    pub is_skill: bool,
    pub origin: Origin,
}

#[apply(wire)]
pub struct SlashCommands {
    pub commands: Vec<SlashCommand>,
    /// Where the user's own `skills` and `commands` folders go.
    pub own_folder: String,
}

/// The MCP servers of Settings, and those of one workspace.
#[apply(wire)]
pub struct McpOverview {
    pub servers: Vec<McpServer>,
    pub workspace_file: Option<McpFile>,
}

#[apply(wire)]
pub struct McpServer {
    pub name: String,
    pub origin: Origin,
    /// Its command line or address. Empty unless the caller is an admin.
    pub target: String,
    pub status: McpStatus,
    /// Identifies the text of a `failed` status for translation. Absent unless the caller is an admin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    pub tools: Vec<McpTool>,
}

#[apply(wire)]
pub enum McpStatus {
    Off,
    /// Its definition names the workspace's folder, and the list was asked for without a workspace.
    NeedsWorkspace,
    Starting,
    Ready,
    /// The text is empty unless the caller is an admin.
    Failed(String),
}

#[apply(wire)]
pub struct McpTool {
    pub name: String,
    pub description: String,
    /// By its server's own word.
    pub read_only: bool,
    /// False past the limit on the number of tools.
    pub offered: bool,
}

/// A workspace's `.mcp.json`.
#[apply(wire)]
pub struct McpFile {
    pub content: String,
    /// Names this exact content, and that of the programs that it starts, in a [`McpConsent`].
    pub digest: String,
    pub consented: bool,
    /// Why it cannot be used.
    pub problem: Option<String>,
    /// Identifies `problem` for translation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
}

#[apply(wire)]
pub struct McpPaste {
    /// The usual `mcpServers` JSON. A server that has the name of an existing one replaces it.
    pub text: String,
}

#[apply(wire)]
pub struct McpAdded {
    pub names: Vec<String>,
}

#[apply(wire)]
pub struct McpSwitch {
    pub enabled: bool,
}

#[apply(wire)]
pub struct McpConsent {
    /// Null withdraws the consent.
    pub digest: Option<String>,
}
