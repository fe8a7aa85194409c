//! The parts that need no server. The API tests run the reference server.

use std::path::Path;
use std::time::Duration;

use events::{McpDefinition, McpTransport};
use serde_json::json;

use crate::tool::full_name;
use crate::{Entry, Launch, Tool, parse};

fn files() -> Entry {
    let env = [("PORT".to_owned(), "8080".to_owned())].into();
    let transport =
        McpTransport::Stdio { command: "npx".into(), args: vec!["-y".into(), "my files".into()], env, cwd: None };
    Entry {
        name: "files".into(),
        enabled: true,
        definition: McpDefinition { transport, timeout: Duration::from_secs(120) },
    }
}

fn only(server: serde_json::Value) -> Entry {
    parse(&json!({ "one": server }).to_string()).unwrap().remove(0)
}

#[test]
fn every_usual_spelling_gives_the_same_server() {
    let server = r#"{"command": "npx", "args": ["-y", "my files"], "env": {"PORT": "8080"}}"#;
    for text in [
        format!(r#"{{"theme": "dark", "mcpServers": {{"files": {server}}}}}"#),
        format!(r#"{{"inputs": [], "servers": {{"files": {server}}}}}"#),
        format!(r#"{{"mcp": {{"servers": {{"files": {server}}}}}}}"#),
        format!(r#"{{"files": {server}}}"#),
        format!(r#"  "files": {server},"#),
        format!(r#""mcpServers": {{"files": {server}}} // mine"#),
        format!("\u{feff}```json\r\n{{\r\n// a comment\r\n\"mcpServers\": {{\"files\": {server},}},\r\n}}\r\n```\r\n"),
        r#"{"mcp": {"files": {"type": "local", "command": ["npx", "-y", "my files"], "environment": {"PORT": 8080}}}}"#
            .into(),
        r#"{files: {command: "npx -y 'my files'", args: null, url: null, env: {PORT: '8080', UNSET: null}}}"#.into(),
    ] {
        assert_eq!(parse(&text), Ok(vec![files()]), "{text}");
    }
}

#[test]
fn switches_and_timeouts_are_read_as_each_program_writes_them() {
    assert!(!only(json!({ "command": "x", "disabled": true })).enabled);
    assert!(!only(json!({ "command": "x", "enabled": "False" })).enabled);
    for timeout in [json!(30), json!(30_000), json!("30")] {
        assert_eq!(only(json!({ "command": "x", "timeout": timeout })).definition.timeout, Duration::from_secs(30));
    }
    assert_eq!(parse(r#"{"mcp": {"command": "x"}}"#).unwrap()[0].name, "mcp");
}

#[test]
fn a_bad_paste_names_its_line() {
    for (text, error) in [
        ("", "Line 1: Expected JSON such as"),
        ("{\n\"a\": {\n\"command\": “x”}}", "straight quotes"),
        ("```json\n{\n\"a\": {\"command\": \"x\",\n\"env\": [1]}}\n```", "Line 4: Expected an object"),
        ("{\"mcpServers\": {\n\"a\": {\"comand\": \"x\"}}}", "Line 2: \"a\" needs either"),
        ("{\"a\": {\"command\": \"x\"},\n\"a\": {\"command\": \"y\"}}", "Line 2: There are two servers"),
        ("{\"command\": \"x\"}", "Line 1: This server needs a name"),
        ("{\"a\": {\n\n\"url\": \"localhost:1\"}}", "Line 3: The address must start"),
        ("{\"a\": {\"url\": \"http://localhost/sse\",\n\"type\": \"sse\"}}", "Line 2: The older SSE"),
        ("{\"a\": {\n\"command\": \"x}}", "Line 2: "),
        (&"[".repeat(100_000), "Line 1: "),
    ] {
        let found = parse(text).unwrap_err().text;
        assert!(found.contains(error), "{found}");
    }
}

#[test]
fn variables_are_filled_in_and_secrets_are_hidden() {
    let launch = |server| Launch::new(&only(server).definition, Some(Path::new("/project")), Path::new("/neutral"));
    let filled = launch(
        json!({ "command": "x", "args": ["${workspaceFolder}/a", "${NOT_SET_HERE:-b}", "{env:CARGO_PKG_NAME}"] }),
    )
    .unwrap();
    assert!(filled.is_local);
    assert!(matches!(filled.transport, McpTransport::Stdio { args, .. } if args == ["/project/a", "b", "mcp"]));
    for name in ["NOT_SET_HERE", "input:api-key"] {
        let error = launch(json!({ "command": "x", "env": { "KEY": format!("${{{name}}}") } })).err().unwrap();
        let expected = format!("${{{name}}} has no value");
        assert!(matches!(&error, crate::Status::Failed(message) if message.text.starts_with(&expected)), "{error:?}");
    }

    let remote =
        json!({ "url": "http://me:pass@localhost/mcp?key=abcdef", "headers": { "Authorization": "Bearer sesame" } });
    assert_eq!(crate::describe_target(&only(remote.clone()).definition), "http://localhost/mcp");
    assert_eq!(launch(remote).unwrap().redact("sesame at /mcp?key=abcdef"), "[hidden] at /mcp?[hidden]");
}

#[test]
fn tool_names_and_schemas_suit_every_provider() {
    assert_eq!(full_name("git-hub", "get_issue"), "mcp__git-hub__get_issue");
    let long = "x".repeat(80);
    let pairs = [
        ("a.b", "c"),
        ("a_b", "c"),
        ("a__b", "c"),
        ("a", "b__c"),
        ("文件", "读"),
        ("文件", "写"),
        (&long, "a"),
        (&long, "b"),
    ];
    let names: std::collections::HashSet<String> = pairs.iter().map(|(server, tool)| full_name(server, tool)).collect();
    assert_eq!(names.len(), pairs.len());
    let valid = regex::Regex::new("^[A-Za-z0-9_-]{1,64}$").unwrap();
    assert!(names.iter().all(|name| valid.is_match(name)), "{names:?}");

    let listed = json!({ "name": "t", "inputSchema": { "$schema": "draft-07", "anyOf": [{ "required": ["a"] }] } });
    let tool = Tool::new("s", serde_json::from_value(listed).unwrap());
    assert_eq!(tool.parameters, json!({ "type": "object", "properties": {} }));
}
