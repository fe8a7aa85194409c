//! The agent's tools, one per file. A tool declares its requirement; the loop handles approval, sandbox and checkpoint.

mod bash;
mod edit;
mod environment;
mod external;
mod glob;
mod grep;
mod invocation;
mod job;
mod library;
mod plan;
mod read;
mod recording;
mod skill;
mod step;
mod suggest;
mod survey;
mod task;
mod todo;
mod write;

use std::sync::Arc;

use events::{ToolCall, ToolSpec};
use protocol::settings::Settings;

pub use self::environment::{Checkout, ExecutionEnvironment};
pub use self::external::MAX_MCP_TOOLS;
use self::invocation::Tool;
pub use self::invocation::{Invocation, MAX_RESULT_BYTES, Task, ToolContext, ToolError, ToolOutput, ToolRequirement};
pub use self::library::{Library, LibraryLocator};
pub use self::read::read_file;
pub use self::recording::WriteScope;
pub use self::step::{get_target, is_step};

/// The tools on offer. Their order is part of the request prefix.
pub struct ToolRegistry(Vec<Tool>);

impl ToolRegistry {
    /// A subagent only works and reports: it cannot reach the user or start subagents.
    pub fn new(settings: &Settings, is_subagent: bool, servers: &[Arc<mcp::Server>]) -> Self {
        let mut tools = vec![
            read::tool(),
            write::tool(),
            edit::tool(),
            grep::tool(),
            glob::tool(),
            bash::tool(),
            job::tool(),
            skill::tool(),
        ];
        if !is_subagent {
            tools.extend([task::tool(), todo::tool(), survey::tool(), plan::tool()]);
            tools.extend(settings.model_chips.then(suggest::tool));
        }
        tools.extend(external::tools(servers));
        Self(tools)
    }

    pub fn list_specs(&self) -> Vec<ToolSpec> {
        self.0.iter().map(|tool| tool.spec.clone()).collect()
    }

    /// The error tells the model what to change.
    pub fn parse_call(&self, call: &ToolCall) -> Result<Box<dyn Invocation>, String> {
        let Some(tool) = self.find_tool(&call.name) else {
            let names: Vec<&str> = self.0.iter().map(|tool| tool.spec.name.as_str()).collect();
            return Err(format!("There is no tool {:?}. The tools are: {}.", call.name, names.join(", ")));
        };
        (tool.parse)(call.parse_arguments()?)
    }

    fn find_tool(&self, name: &str) -> Option<&Tool> {
        self.0.iter().find(|tool| tool.spec.name == name)
    }
}
