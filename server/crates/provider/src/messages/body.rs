//! Writes a Messages request.

use events::ToolSpec;
use protocol::model::Effort;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::history::{Answer, Content, Encoded, Entry, Piece};
use crate::workarounds::Workarounds;
use crate::{Image, Request};

/// The service requires an output cap. These are for a model whose own is known, and unknown.
const USUAL_OUTPUT: u32 = 64_000;
const CAUTIOUS_OUTPUT: u32 = 16_384;
const MIN_THINKING_BUDGET: u32 = 1024;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[System<'a>; 1]>,
    messages: Vec<Message<'a>>,
    max_tokens: u32,
    stream: bool,
    #[serde(flatten)]
    options: Value,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: Map<String, Value>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct System<'a> {
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Value>,
}

#[derive(Serialize)]
#[serde(tag = "role", content = "content", rename_all = "snake_case")]
enum Message<'a> {
    User(Vec<Block<'a>>),
    Assistant(Vec<Block<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    Image {
        source: Source<'a>,
    },
    Thinking {
        thinking: &'a str,
        signature: &'a str,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: &'a RawValue,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: Vec<Block<'a>>,
        is_error: bool,
    },
    #[serde(untagged)]
    Sealed(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: Encoded<'a>,
}

fn max_tokens(request: &Request<'_>) -> u32 {
    let default = if request.model.max_output.is_some() { USUAL_OUTPUT } else { CAUTIOUS_OUTPUT };
    request.fit_output(request.max_output.unwrap_or(default))
}

pub(crate) fn effort_forms(request: &Request<'_>) -> Vec<Value> {
    let (names, budget): (&[&str], u32) = match request.effort {
        None => return Vec::new(),
        Some(Effort::Off) => return vec![json!({"thinking": {"type": "disabled"}})],
        Some(Effort::Low) => (&["low"], 2048),
        Some(Effort::Medium) => (&["medium"], 8192),
        Some(Effort::High) => (&["high"], 16_384),
        Some(Effort::Max) => (&["max", "high"], 32_000),
    };
    let adaptive =
        |name| json!({"thinking": {"type": "adaptive", "display": "summarized"}, "output_config": {"effort": name}});
    // Older models take a budget, which must leave room for the answer.
    let older = match budget.min(max_tokens(request) / 2) {
        ..MIN_THINKING_BUDGET => json!({}),
        budget => json!({"thinking": {"type": "enabled", "budget_tokens": budget}}),
    };
    names.iter().map(adaptive).chain([older]).collect()
}

pub(crate) fn body(
    request: &Request<'_>,
    entries: &[Entry<'_>],
    effort: Value,
    workarounds: &Workarounds,
) -> serde_json::Result<Vec<u8>> {
    let mut options = if workarounds.no_thinking { json!({}) } else { effort };
    // A request without tools is a one-off, and writing to the cache costs extra.
    let cache = (!request.tools.is_empty()).then(|| json!({"type": "ephemeral"}));
    if let Some(cache) = cache.as_ref().filter(|_| !workarounds.no_automatic_cache) {
        options["cache_control"] = cache.clone();
    }
    let thinks = request.effort != Some(Effort::Off) && !workarounds.no_thinking;
    let mut messages = Vec::with_capacity(entries.len() * 2);
    for entry in entries {
        match entry {
            Entry::User(content) => messages.push(Message::User(blocks(content))),
            Entry::Assistant(answer) => {
                messages.push(Message::Assistant(assistant(answer, thinks)));
                if !answer.calls.is_empty() {
                    messages.push(Message::User(results(answer)));
                }
            }
        }
    }
    serde_json::to_vec(&Body {
        model: &request.model.id,
        tools: request.tools.iter().map(tool).collect(),
        // Its own mark lets sessions share the cached tools and system prompt.
        system: (!request.system.trim().is_empty()).then_some([System { text: request.system, cache_control: cache }]),
        messages,
        max_tokens: max_tokens(request),
        stream: true,
        options,
    })
}

fn tool(spec: &ToolSpec) -> Tool<'_> {
    let mut input_schema = spec.parameters.as_object().cloned().unwrap_or_default();
    input_schema.retain(|key, _| !matches!(key.as_str(), "anyOf" | "oneOf" | "allOf"));
    input_schema.insert("type".into(), "object".into());
    Tool { name: &spec.name, description: &spec.description, input_schema }
}

fn image(image: &Image) -> Block<'_> {
    Block::Image { source: Source { media_type: &image.media_type, data: Encoded::Base64(image) } }
}

fn blocks<'a>(content: &'a Content<'_>) -> Vec<Block<'a>> {
    content.parts(|text| Block::Text { text }, image)
}

fn assistant<'a>(answer: &'a Answer<'_>, thinks: bool) -> Vec<Block<'a>> {
    let block = |piece| match piece {
        Piece::Thinking { text, signature } => thinks.then_some(Block::Thinking { thinking: text, signature }),
        Piece::Sealed(block) => thinks.then_some(Block::Sealed(block)),
        Piece::Text(text, _) => (!text.trim().is_empty()).then_some(Block::Text { text }),
        Piece::Call(call, _) => Some(Block::ToolUse { id: &call.id, name: call.name, input: call.arguments }),
    };
    let mut blocks: Vec<_> = answer.pieces().into_iter().filter_map(block).collect();
    // A message may not end in thinking, as one that was cut off can.
    while blocks.pop_if(|block| matches!(block, Block::Thinking { .. } | Block::Sealed(_))).is_some() {}
    blocks
}

fn results<'a>(answer: &'a Answer<'_>) -> Vec<Block<'a>> {
    let (mut results, mut after) = (Vec::new(), Vec::new());
    for call in &answer.calls {
        let mut content = blocks(&call.result);
        // An error result holds only text, which comes first.
        if call.is_error {
            after.extend(content.drain(1..));
        }
        results.push(Block::ToolResult { tool_use_id: &call.id, content, is_error: call.is_error });
    }
    results.append(&mut after);
    results
}
