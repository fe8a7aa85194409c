//! Writes a chat-completions request.

use std::sync::LazyLock;

use events::{ReasoningField, ToolSpec};
use protocol::model::{Effort, Preset};
use serde::Serialize;
use serde_json::{Value, json};

use crate::effort::openai_names;
use crate::history::{Answer, Encoded, Entry, Piece, TextOr};
use crate::workarounds::Workarounds;
use crate::{Image, Request};

/// DeepSeek's own default is far below what its models can write.
const DEEPSEEK_OUTPUT: u32 = 256_000;

/// What Gemini takes in place of a signature on a call that another model made.
static UNSIGNED: LazyLock<Value> =
    LazyLock::new(|| json!({"google": {"thought_signature": "skip_thought_signature_validator"}}));

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Message<'a>>,
    stream: bool,
    #[serde(flatten)]
    options: Value,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: &'a ToolSpec,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Message<'a> {
    System { content: &'a str },
    User { content: TextOr<'a, ReplayPart<'a>> },
    Assistant(Assistant<'a>),
    Tool { tool_call_id: &'a str, content: &'a str },
}

#[derive(Default, Serialize)]
struct Assistant<'a> {
    /// Never null, which DeepSeek refuses.
    content: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reasoning_details: Vec<&'a Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ReplayPart<'a> {
    Text { text: &'a str },
    ImageUrl { image_url: ImageUrl<'a> },
}

#[derive(Serialize)]
struct ImageUrl<'a> {
    url: Encoded<'a>,
}

fn image(image: &Image) -> ReplayPart<'_> {
    ReplayPart::ImageUrl { image_url: ImageUrl { url: Encoded::DataUrl(image) } }
}

pub(crate) fn effort_forms(preset: Preset, effort: Effort) -> Vec<Value> {
    let names = openai_names(effort).iter();
    let template_switch = json!({"chat_template_kwargs": {"enable_thinking": effort != Effort::Off}});
    match (preset, effort) {
        (Preset::Deepseek, Effort::Off) => vec![json!({"thinking": {"type": "disabled"}})],
        (Preset::Deepseek, _) => {
            let name = match effort {
                Effort::Low => "low",
                Effort::Max => "max",
                _ => "high",
            };
            vec![json!({"thinking": {"type": "enabled"}, "reasoning_effort": name})]
        }
        (Preset::Openrouter, _) => names.map(|name| json!({"reasoning": {"effort": name}})).collect(),
        (Preset::LlamaCpp, _) => vec![template_switch],
        (Preset::Compatible, Effort::Off) => vec![json!({"reasoning_effort": "none"}), template_switch],
        _ => names.map(|name| json!({"reasoning_effort": name})).collect(),
    }
}

pub(crate) fn body(
    preset: Preset,
    request: &Request<'_>,
    entries: &[Entry<'_>],
    mut options: Value,
    workarounds: &Workarounds,
) -> serde_json::Result<Vec<u8>> {
    let model = &request.model.id;
    let has_tools = !request.tools.is_empty();
    if workarounds.no_reasoning_with_tools && has_tools {
        options = json!({"reasoning_effort": "none"});
    }
    if !workarounds.no_stream_options {
        options["stream_options"] = json!({"include_usage": true});
    }
    let default_output = (preset == Preset::Deepseek && request.model.max_output.is_some()).then_some(DEEPSEEK_OUTPUT);
    if let Some(requested) = request.max_output.or(default_output) {
        let field = if workarounds.max_completion_tokens { "max_completion_tokens" } else { "max_tokens" };
        options[field] = request.fit_output(requested).into();
    }
    if preset == Preset::Openrouter && model.starts_with("anthropic/") && has_tools && !workarounds.no_automatic_cache {
        options["cache_control"] = json!({"type": "ephemeral"});
    }

    let gemini = preset == Preset::Compatible && model.contains("gemini");
    let mut messages = Vec::with_capacity(entries.len() * 2);
    if !request.system.trim().is_empty() {
        messages.push(Message::System { content: request.system });
    }
    for entry in entries {
        match entry {
            Entry::User(content) => {
                messages.push(Message::User { content: TextOr::new(content, |text| ReplayPart::Text { text }, image) })
            }
            Entry::Assistant(answer) => {
                messages.push(Message::Assistant(assistant(answer, gemini, workarounds)));
                messages.extend(
                    answer
                        .calls
                        .iter()
                        .map(|call| Message::Tool { tool_call_id: &call.id, content: &call.result.text }),
                );
                // A tool message holds only text.
                let mut parts: Vec<_> =
                    answer.calls.iter().flat_map(|call| &call.result.images).copied().map(image).collect();
                if !parts.is_empty() {
                    parts.insert(0, ReplayPart::Text { text: "Images from the tool results above:" });
                    messages.push(Message::User { content: TextOr::Parts(parts) });
                }
            }
        }
    }
    let tools = request.tools.iter().map(|function| Tool { function }).collect();
    serde_json::to_vec(&Body { model, tools, messages, stream: true, options })
}

fn assistant<'a>(answer: &'a Answer<'_>, gemini: bool, workarounds: &Workarounds) -> Assistant<'a> {
    let mut message = Assistant { content: &answer.reply.text, ..Assistant::default() };
    for piece in answer.pieces() {
        match piece {
            Piece::Sealed(detail) => message.reasoning_details.push(detail),
            Piece::Call(call, extra) => {
                // Of parallel calls, Gemini signs only the first.
                let stand_in = (gemini && message.tool_calls.is_empty()).then(|| &*UNSIGNED);
                message.tool_calls.push(Call {
                    id: &call.id,
                    function: Function { name: call.name, arguments: call.arguments.get() },
                    extra_content: extra.and_then(|extra| extra.get("extra_content")).or(stand_in),
                });
            }
            Piece::Thinking { .. } | Piece::Text(..) => {}
        }
    }
    let reasoning = answer.reply.reasoning.as_str();
    match (workarounds.passback, answer.field) {
        (Some(stand_in), _) => {
            message.reasoning_content = Some(if reasoning.is_empty() { stand_in } else { reasoning })
        }
        _ if workarounds.no_reasoning_field || !message.reasoning_details.is_empty() => {}
        (None, Some(ReasoningField::ReasoningContent)) => message.reasoning_content = Some(reasoning),
        (None, Some(ReasoningField::Reasoning)) => message.reasoning = Some(reasoning),
        (None, None) => {}
    }
    message
}
