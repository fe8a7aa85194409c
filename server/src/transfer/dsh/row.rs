//! The parts of a DeepSeek Harness log that matter here, for its formats 0 to 4.

use std::path::PathBuf;

use protocol::messages;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// The first line.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Opening {
    pub version: u32,
    pub id: String,
    pub created_at: i64,
    pub cwd: Option<PathBuf>,
    pub parent_session: Option<String>,
    pub origin: Option<String>,
    pub seed_length: Option<u64>,
}

/// Any later line. Rows of packed chunks have neither `seq` nor `time`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row<'a> {
    #[serde(rename = "type")]
    pub kind: String,
    pub seq: Option<u64>,
    pub time: Option<i64>,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    #[serde(default)]
    surface_op: Value,
}

impl<'a> Row<'a> {
    pub(super) fn data<T: Deserialize<'a>>(&self) -> Result<T, messages::Message> {
        serde_json::from_str(self.data.map_or("null", RawValue::get)).map_err(|error| {
            let problem = error.to_string();
            messages::dsh_row_invalid(&self.kind, problem.split(" at line ").next().unwrap_or_default())
        })
    }

    /// For a message that takes the place of others in the model's view, the first and the last of those.
    pub(super) fn replaces(&self) -> Option<(u64, u64)> {
        let bound = |names: [&str; 2]| names.iter().find_map(|name| self.surface_op[name].as_u64());
        bound(["start", "startSeq"]).zip(bound(["end", "endSeq"]))
    }

    pub(super) fn ends_inherited_seed(&self) -> bool {
        self.kind == "session/end-seed" && self.data::<Value>().is_ok_and(|data| data["inherited"] == true)
    }
}

#[derive(Deserialize)]
pub(super) struct Step {
    pub message: Message,
    pub usage: Option<Usage>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Message {
    pub content: Vec<Block>,
    #[serde(default)]
    pub source: Value,
    /// Only in a tool's result.
    pub tool_call_id: Option<String>,
    #[serde(default)]
    pub is_error: bool,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(super) enum Block {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    ToolCall {
        id: String,
        name: String,
        arguments: String,
    },
    /// Before format 4, the one block of a tool's result.
    ToolResult(Message),
    Image {
        attachment: Image,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Image {
    pub attachment_id: String,
    pub name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Usage {
    /// Without the cached part.
    input_tokens: u32,
    output_tokens: u32,
    cache_read_tokens: u32,
    cache_write_tokens: u32,
}

impl From<Usage> for events::Usage {
    fn from(usage: Usage) -> Self {
        let cached = u64::from(usage.cache_read_tokens);
        let input = u64::from(usage.input_tokens) + cached + u64::from(usage.cache_write_tokens);
        Self { input, cached, output: usage.output_tokens.into() }
    }
}

pub(super) fn text_of(blocks: &[Block]) -> String {
    let texts =
        blocks.iter().filter_map(|block| if let Block::Text { text } = block { Some(text.as_str()) } else { None });
    texts.collect::<Vec<_>>().join("\n\n")
}
