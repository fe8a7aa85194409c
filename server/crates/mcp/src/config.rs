//! Reading server definitions from the JSON that other programs and READMEs use for them.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use events::{McpDefinition, McpTransport};
use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use protocol::messages::{self, Message};

pub const MAX_SERVERS: usize = 50;
const MAX_BYTES: usize = 1 << 20;
const MAX_NAME_CHARS: usize = 100;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_TIMEOUT: Duration = Duration::from_secs(3_600);
/// What Claude, VS Code, opencode and Zed call the map of servers.
const WRAPPERS: [&str; 5] = ["mcpServers", "mcp_servers", "servers", "mcp", "context_servers"];
const URL_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub enabled: bool,
    pub definition: McpDefinition,
}

/// An error names the line. It never quotes a value, which may be a secret.
pub fn parse(text: &str) -> Result<Vec<Entry>, Message> {
    if text.len() > MAX_BYTES {
        return Err(messages::mcp_config_too_large());
    }
    let text = as_document(text);
    read(&text)
        .map_err(|ConfigError(at, message)| messages::mcp_config_line(text[..at].matches('\n').count() + 1, message))
}

/// A byte offset, and what is wrong there.
struct ConfigError(usize, Message);

fn error_at<T>(node: &impl Ranged, message: Message) -> Result<T, ConfigError> {
    Err(ConfigError(node.start(), message))
}

/// Drops the fence of a copied code block, and closes a fragment such as `"name": {…}`. Lines keep their numbers.
fn as_document(text: &str) -> String {
    let lines = text.trim_start_matches('\u{feff}').lines();
    let lines: Vec<&str> = lines.map(|line| if line.trim_start().starts_with("```") { "" } else { line }).collect();
    let text = lines.join("\n");
    if text.trim_start().starts_with('"') { format!("{{{text}\n}}") } else { text }
}

fn read(text: &str) -> Result<Vec<Entry>, ConfigError> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default()).map_err(|error| {
        let at = error.range().start;
        let is_curly = text[at..].starts_with(['“', '”', '‘', '’']);
        let describe = if is_curly { messages::mcp_json_curly_quotes } else { messages::mcp_json_invalid };
        ConfigError(at, describe(error.kind()))
    })?;
    let Some(Value::Object(root)) = &parsed.value else {
        return Err(ConfigError(0, messages::mcp_expected_config()));
    };
    if looks_like_server(root) {
        return error_at(root, messages::mcp_name_required());
    }
    let mut servers = root;
    while let Some(inner) = WRAPPERS.iter().find_map(|key| servers.get_object(key).filter(|it| !looks_like_server(it)))
    {
        servers = inner;
    }
    if servers.properties.is_empty() {
        return error_at(servers, messages::mcp_no_servers());
    }
    if let Some(extra) = servers.properties.get(MAX_SERVERS) {
        return error_at(extra, messages::mcp_too_many_servers(MAX_SERVERS));
    }
    let mut entries: Vec<Entry> = Vec::new();
    let mut names = std::collections::HashSet::new();
    for property in &servers.properties {
        let entry = entry(property)?;
        if !names.insert(entry.name.clone()) {
            return error_at(&property.name, messages::mcp_duplicate_name(entry.name));
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn looks_like_server(object: &Object) -> bool {
    first(object, &["command"]).or(first(object, &URL_KEYS)).is_some_and(|value| value.as_object().is_none())
}

fn entry(property: &ObjectProp) -> Result<Entry, ConfigError> {
    let name = property.name.as_str().trim().to_owned();
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count())
        || name.contains(char::is_control)
        || name == ".."
        || name == "."
    {
        return error_at(&property.name, messages::mcp_name_invalid(MAX_NAME_CHARS));
    }
    let Value::Object(server) = &property.value else {
        return error_at(&property.name, messages::mcp_expected_server_object(name));
    };
    let transport = match (first(server, &["command"]), first(server, &URL_KEYS)) {
        (Some(command), None) => stdio(server, command)?,
        (None, Some(url)) => http(server, url)?,
        _ => return error_at(&property.name, messages::mcp_transport_required(name)),
    };
    let flag = |key| match first(server, &[key]) {
        None => Ok(None),
        Some(value) => text(value)?
            .to_lowercase()
            .parse::<bool>()
            .map(Some)
            .or_else(|_| error_at(value, messages::mcp_expected_boolean())),
    };
    let enabled = flag("disabled")? != Some(true) && flag("enabled")? != Some(false);
    Ok(Entry { name, enabled, definition: McpDefinition { transport, timeout: timeout(server)? } })
}

fn stdio(server: &Object, command: &Value) -> Result<McpTransport, ConfigError> {
    let args = first(server, &["args"]).map(words).transpose()?.unwrap_or_default();
    // A path may have spaces. Without "args", anything else is a whole command line.
    let mut line = match command.as_string_lit().map(|path| path.value.trim()) {
        Some(path) if !args.is_empty() || Path::new(path).is_file() => vec![path.to_owned()],
        _ => words(command)?,
    };
    if line.first().is_none_or(String::is_empty) {
        return error_at(command, messages::mcp_command_empty());
    }
    let command = line.remove(0);
    line.extend(args);
    let cwd = first(server, &["cwd"]).map(text).transpose()?;
    Ok(McpTransport::Stdio { command, args: line, env: pairs(first(server, &["env", "environment"]))?, cwd })
}

fn http(server: &Object, address: &Value) -> Result<McpTransport, ConfigError> {
    if let Some(kind) = first(server, &["type", "transport"])
        && kind.as_string_lit().is_some_and(|kind| kind.value.eq_ignore_ascii_case("sse"))
    {
        return error_at(kind, messages::mcp_sse_unsupported());
    }
    let url = text(address)?.trim().to_owned();
    if !["http://", "https://", "${", "{env:"].iter().any(|start| url.to_lowercase().starts_with(start)) {
        return error_at(address, messages::url_scheme());
    }
    Ok(McpTransport::Http { url, headers: pairs(first(server, &["headers"]))? })
}

/// Some programs count it in seconds and some in milliseconds. Nobody means less than a second.
fn timeout(server: &Object) -> Result<Duration, ConfigError> {
    let Some(value) = first(server, &["timeout"]) else { return Ok(DEFAULT_TIMEOUT) };
    match text(value)?.trim().parse::<f64>() {
        Ok(seconds @ 1.0..1_000.0) => Ok(Duration::from_secs(seconds as u64)),
        Ok(millis @ 1_000.0..) => Ok(Duration::from_millis(millis as u64).min(MAX_TIMEOUT)),
        _ => error_at(value, messages::mcp_timeout_invalid()),
    }
}

/// A null counts as left out.
fn first<'a>(object: &'a Object, keys: &[&str]) -> Option<&'a Value<'a>> {
    keys.iter().filter_map(|key| Some(&object.get(key)?.value)).find(|value| value.as_null_keyword().is_none())
}

fn text(value: &Value) -> Result<String, ConfigError> {
    match value {
        Value::StringLit(string) => Ok(string.value.to_string()),
        Value::NumberLit(number) => Ok(number.value.to_owned()),
        Value::BooleanLit(flag) => Ok(flag.value.to_string()),
        _ => error_at(value, messages::mcp_expected_string()),
    }
}

fn words(value: &Value) -> Result<Vec<String>, ConfigError> {
    match value {
        Value::Array(array) => array.elements.iter().map(text).collect(),
        _ => shlex::split(&text(value)?).map_or_else(|| error_at(value, messages::mcp_quote_unclosed()), Ok),
    }
}

fn pairs(value: Option<&Value>) -> Result<BTreeMap<String, String>, ConfigError> {
    match value {
        None => Ok(BTreeMap::new()),
        Some(Value::Object(object)) => {
            let given = object.properties.iter().filter(|pair| pair.value.as_null_keyword().is_none());
            given.map(|pair| Ok((pair.name.as_str().to_owned(), text(&pair.value)?))).collect()
        }
        Some(other) => error_at(other, messages::mcp_expected_string_map()),
    }
}

/// Its command line, or its address without the parts that usually hold a secret.
pub fn describe_target(definition: &McpDefinition) -> String {
    match &definition.transport {
        McpTransport::Stdio { command, args, .. } => format!("{command} {}", args.join(" ")).trim_end().to_owned(),
        McpTransport::Http { url, .. } => match reqwest::Url::parse(url) {
            Ok(url) => url.origin().ascii_serialization() + url.path(),
            Err(_) => url.split('?').next().unwrap_or_default().to_owned(),
        },
    }
}
