//! A server's tools and their results, in a form that every provider takes.

use base64::prelude::{BASE64_STANDARD, Engine};
use protocol::extensions::MCP_TOOL_PREFIX;
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::{Value, json};

const MAX_NAME_BYTES: usize = 64;
const MAX_DESCRIPTION_BYTES: usize = 4 << 10;
/// Providers refuse these at the top of a schema. The server still checks its own arguments.
const REFUSED_KEYWORDS: [&str; 6] = ["$schema", "anyOf", "oneOf", "allOf", "enum", "not"];

pub struct Tool {
    /// As its server knows it.
    pub name: String,
    /// As the model knows it.
    pub full_name: String,
    pub description: String,
    pub parameters: Value,
    pub read_only: bool,
}

pub struct Output {
    pub text: String,
    /// A result can show the model one.
    pub image: Option<Vec<u8>>,
    pub failed: bool,
}

impl Tool {
    pub(crate) fn new(server: &str, tool: rmcp::model::Tool) -> Self {
        let mut schema = (*tool.input_schema).clone();
        schema.retain(|keyword, _| !REFUSED_KEYWORDS.contains(&keyword.as_str()));
        schema.insert("type".into(), "object".into());
        schema.entry("properties").or_insert(json!({}));
        let description = tool.description.as_deref().or(tool.title.as_deref()).unwrap_or(&tool.name);
        Self {
            full_name: full_name(server, &tool.name),
            description: description[..description.floor_char_boundary(MAX_DESCRIPTION_BYTES)].to_owned(),
            parameters: schema.into(),
            read_only: tool.annotations.is_some_and(|hints| hints.read_only_hint == Some(true)),
            name: tool.name.into_owned(),
        }
    }
}

/// `mcp__server__tool`. A name that had to be changed, or could be read in two ways, ends in a hash of the original.
pub(crate) fn full_name(server: &str, tool: &str) -> String {
    let plain = format!("{MCP_TOOL_PREFIX}{server}__{tool}");
    let mut safe = plain.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if safe == plain && safe.len() <= MAX_NAME_BYTES && !server.contains("__") && !server.ends_with('_') {
        return safe;
    }
    let hash = blake3::hash(format!("{server}\0{tool}").as_bytes()).to_hex();
    safe.truncate(MAX_NAME_BYTES - 9);
    format!("{safe}_{}", &hash[..8])
}

impl From<CallToolResult> for Output {
    fn from(result: CallToolResult) -> Self {
        let (mut parts, mut image) = (Vec::new(), None);
        for block in result.content {
            match block {
                ContentBlock::Text(text) => parts.push(text.text),
                ContentBlock::Image(content) if image.is_none() => {
                    image = Some(BASE64_STANDARD.decode(content.data).unwrap_or_default());
                }
                ContentBlock::Resource(embedded) => parts.push(match embedded.resource {
                    ResourceContents::TextResourceContents { uri, text, .. } => format!("[{uri}]\n{text}"),
                    _ => "[A binary resource was left out.]".into(),
                }),
                ContentBlock::ResourceLink(link) => parts.push(format!("[{}: {}]", link.name, link.uri)),
                _ => parts.push("[A further image or a recording was left out.]".into()),
            }
        }
        if parts.is_empty() {
            parts.extend(result.structured_content.map(|content| content.to_string()));
        }
        Self { text: parts.join("\n"), image, failed: result.is_error == Some(true) }
    }
}
