//! How a logged call shows among a turn's steps.

use std::sync::LazyLock;

use events::ToolCall;
use protocol::settings::Settings;

use super::ToolRegistry;

/// For the tools of MCP servers and of imported logs, which declare no target.
const LIKELY_TARGETS: [&str; 8] = ["command", "pattern", "path", "action", "query", "url", "name", "description"];

static BUILT_IN: LazyLock<ToolRegistry> =
    LazyLock::new(|| ToolRegistry::new(&Settings { model_chips: true, ..Settings::default() }, false, &[]));

pub fn is_step(tool: &str) -> bool {
    BUILT_IN.find_tool(tool).is_none_or(|tool| tool.is_step)
}

/// What the call acts on, such as a path or a command.
pub fn get_target(call: &ToolCall) -> Option<String> {
    let arguments = call.parse_arguments().ok()?;
    let tool = BUILT_IN.find_tool(&call.name).filter(|tool| tool.is_step);
    let declared = tool.and_then(|tool| tool.spec.parameters["required"][0].as_str());
    declared.into_iter().chain(LIKELY_TARGETS).find_map(|name| arguments.get(name)?.as_str()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_names_its_target_and_a_foreign_one_gets_a_guess() {
        let target_of = |name: &str| {
            let arguments = r#"{"command": "ls", "path": "a.txt"}"#.into();
            get_target(&ToolCall { name: name.into(), arguments, ..ToolCall::default() }).unwrap()
        };
        assert_eq!(["read", "bash", "mcp__x__y"].map(target_of), ["a.txt", "ls", "ls"]);
        assert_eq!(["read", "mcp__x__y", "suggest_actions"].map(is_step), [true, true, false]);
    }
}
