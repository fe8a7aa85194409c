//! Reads a Messages stream.

use events::{ExtraFields, ReplayPart, ToolCall};
use serde::Deserialize;
use serde_json::Value;

use crate::error::ProviderError;
use crate::reply_builder::{Decoder, ReplyBuilder};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    r#type: String,
    index: u64,
    delta: Delta,
    content_block: Value,
    message: Value,
    usage: Value,
    error: Value,
}

#[derive(Default, Deserialize)]
struct Delta {
    text: Option<String>,
    thinking: Option<String>,
    signature: Option<String>,
    partial_json: Option<String>,
    stop_reason: Option<String>,
}

#[derive(Default)]
pub(crate) struct Stream {
    /// Runs parallel to the builder's parts: each block's index, and how many calls came before it.
    blocks: Vec<(u64, usize)>,
    /// Fresh input, input written to the cache, input read from it, and output.
    counts: [Option<u64>; 4],
}

impl Stream {
    fn start(&mut self, index: u64, block: Value, builder: &mut ReplyBuilder<'_>) {
        let field = |name: &str| block[name].as_str().map(String::from);
        let calls = builder.reply.calls.len();
        let part = match block["type"].as_str() {
            Some("text") => ReplayPart::Text {
                span: (builder.reply.text.len(), builder.reply.text.len()),
                extra: ExtraFields::new(),
            },
            Some("thinking") => {
                builder.reasoning_break();
                ReplayPart::Thinking {
                    span: (builder.reply.reasoning.len(), builder.reply.reasoning.len()),
                    signature: String::new(),
                }
            }
            Some("redacted_thinking") => ReplayPart::Sealed(block.clone()),
            Some("tool_use") => {
                // Some gateways send the whole input here.
                let input =
                    Some(&block["input"]).filter(|input| input.as_object().is_some_and(|input| !input.is_empty()));
                builder.reply.calls.push(ToolCall {
                    id: field("id").unwrap_or_default().into(),
                    name: field("name").unwrap_or_default(),
                    arguments: input.map(Value::to_string).unwrap_or_default(),
                });
                ReplayPart::Call(ExtraFields::new())
            }
            _ => return,
        };
        builder.parts.push(part);
        self.blocks.push((index, calls));
        let opening = Delta {
            text: field("text"),
            thinking: field("thinking"),
            signature: field("signature"),
            ..Delta::default()
        };
        self.grow(index, opening, builder);
    }

    fn grow(&self, index: u64, delta: Delta, builder: &mut ReplyBuilder<'_>) {
        let Some(at) = self.blocks.iter().rposition(|block| block.0 == index) else { return };
        builder.text(delta.text.as_deref().unwrap_or_default());
        builder.reasoning(delta.thinking.as_deref().unwrap_or_default());
        let more = delta.signature.or(delta.partial_json).unwrap_or_default();
        builder.other_bytes += more.len();
        match &mut builder.parts[at] {
            ReplayPart::Text { span, .. } => span.1 = builder.reply.text.len(),
            ReplayPart::Thinking { span, signature } => {
                if delta.thinking.is_some() {
                    span.1 = builder.reply.reasoning.len();
                }
                signature.push_str(&more);
            }
            ReplayPart::Call(_) => builder.reply.calls[self.blocks[at].1].arguments.push_str(&more),
            ReplayPart::Sealed(_) => {}
        }
    }

    /// Counts are running totals, and each event may hold only some of them.
    fn count(&mut self, usage: &Value) {
        let names = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
        for (count, name) in self.counts.iter_mut().zip(names) {
            *count = usage[name].as_u64().or(*count);
        }
    }
}

impl Decoder for Stream {
    fn event(&mut self, data: &str, builder: &mut ReplyBuilder<'_>) -> Result<bool, ProviderError> {
        let event: Event = serde_json::from_str(data)?;
        match event.r#type.as_str() {
            "content_block_delta" => self.grow(event.index, event.delta, builder),
            "content_block_start" => {
                builder.other_bytes += data.len();
                self.start(event.index, event.content_block, builder);
            }
            "message_start" => self.count(&event.message["usage"]),
            "message_delta" => {
                self.count(&event.usage);
                match event.delta.stop_reason.as_deref() {
                    Some("refusal") => return Err(ProviderError::filtered()),
                    Some("max_tokens" | "model_context_window_exceeded") => builder.cut_off = true,
                    _ => {}
                }
            }
            "message_stop" => builder.finished = true,
            _ if !event.error.is_null() => return Err(ProviderError::in_stream(&event.error)),
            _ => {}
        }
        Ok(builder.finished)
    }

    fn close(&mut self, builder: &mut ReplyBuilder<'_>) {
        builder.parts.retain(|part| !matches!(part, ReplayPart::Thinking { signature, .. } if signature.is_empty()));
        let [fresh, written, cached, output] = self.counts.map(Option::unwrap_or_default);
        let input = fresh.saturating_add(written).saturating_add(cached);
        builder.usage = self.counts[0].map(|_| protocol::model::Usage { input, cached, output });
    }
}
