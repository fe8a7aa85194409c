//! Anthropic Messages, with thinking signed over everything before it.

use serde_json::{Value, json};

use crate::rules::{Pairs, Verdict, list, require, sign, text};
use crate::script::{Events, Turn, halves, words};

const UNANSWERED: &str = "`tool_use` ids were found without `tool_result` blocks immediately after";

/// Digests of the model, system prompt and tools, and then with each message added.
fn prefixes(request: &Value) -> Vec<String> {
    let system: Vec<_> = list(&request["system"]).iter().map(|block| &block["text"]).collect();
    let mut digests = vec![sign((&request["model"], system, request["system"].as_str(), &request["tools"]))];
    for message in list(&request["messages"]) {
        digests.push(sign((digests.last(), message)));
    }
    digests
}

pub(crate) fn check(request: &Value) -> Verdict {
    check_options(request)?;
    let messages = list(&request["messages"]);
    require(
        messages.first().is_some_and(|first| first["role"] == "user"),
        "The first message must use the \"user\" role",
    )?;
    require(
        messages.last().is_some_and(|last| last["role"] == "user"),
        "The conversation must end with a user message",
    )?;
    let mut pairs = Pairs::default();
    for (message, prefix) in messages.iter().zip(prefixes(request)) {
        let blocks = list(&message["content"]);
        require(
            !blocks.is_empty() || !text(&message["content"]).is_empty(),
            "All messages must have non-empty content",
        )?;
        let results = blocks.iter().take_while(|block| block["type"] == "tool_result").count();
        for result in &blocks[..results] {
            require(pairs.result(&result["tool_use_id"]), "Unexpected `tool_use_id` found in `tool_result` blocks")?;
            for block in list(&result["content"]) {
                require(
                    result["is_error"] != true || block["type"] == "text",
                    "All content must be type `text` if `is_error` is true",
                )?;
                check_content(block)?;
            }
        }
        require(pairs.all_answered(), UNANSWERED)?;
        for block in &blocks[results..] {
            match text(&block["type"]) {
                "tool_use" => {
                    pairs.call(&block["id"], &block["name"])?;
                    require(block["input"].is_object(), "tool_use.input: Input should be a valid dictionary")?;
                }
                "thinking" => require(
                    block["signature"] == sign((&prefix, text(&block["thinking"]))),
                    "Invalid `signature` in `thinking` block. The block is bound to a different conversation",
                )?,
                "redacted_thinking" => require(block["data"].is_string(), "redacted_thinking.data: Field required")?,
                _ => check_content(block)?,
            }
        }
        require(
            blocks.last().is_none_or(|block| block["type"] != "thinking"),
            "The final block in an assistant message cannot be `thinking`",
        )?;
    }
    require(pairs.all_answered(), UNANSWERED)
}

fn check_options(request: &Value) -> Verdict {
    let max_tokens = request["max_tokens"].as_u64().ok_or("max_tokens: Field required")?;
    if let Some(budget) = request["thinking"]["budget_tokens"].as_u64() {
        require(
            (1024..max_tokens).contains(&budget),
            "thinking.budget_tokens must be at least 1024 and below max_tokens",
        )?;
    }
    require(
        ["temperature", "top_p", "top_k"].iter().all(|name| request[name].is_null()),
        "Sampling parameters are not permitted",
    )?;
    for schema in list(&request["tools"]).iter().map(|tool| &tool["input_schema"]) {
        let plain = schema["type"] == "object" && ["anyOf", "oneOf", "allOf"].iter().all(|name| schema[name].is_null());
        require(plain, "input_schema must be an object, with no oneOf, allOf, or anyOf at the top level")?;
    }
    list(&request["system"]).iter().try_for_each(check_content)
}

fn check_content(block: &Value) -> Verdict {
    match text(&block["type"]) {
        "text" => {
            require(!text(&block["text"]).trim().is_empty(), "Text content blocks must contain non-whitespace text")
        }
        "image" => {
            let known =
                matches!(text(&block["source"]["media_type"]), "image/png" | "image/jpeg" | "image/gif" | "image/webp");
            require(known && !text(&block["source"]["data"]).is_empty(), "Could not process image")
        }
        other => Err(format!("Unexpected block of type `{other}`")),
    }
}

pub(crate) fn reply(turn: &Turn<'_>) -> Events {
    let (script, tokens) = (turn.script, turn.tokens);
    let mut events = Events::default();
    let usage = json!({"input_tokens": tokens.input - tokens.cached, "cache_read_input_tokens": tokens.cached, "output_tokens": 1});
    events.send(json!({"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}}));
    events.send(json!({"type": "ping"}));
    let mut index = 0;
    let mut block = |events: &mut Events, block: Value, deltas: Vec<Value>| {
        events.send(json!({"type": "content_block_start", "index": index, "content_block": block}));
        for delta in deltas {
            events.send(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        }
        events.send(json!({"type": "content_block_stop", "index": index}));
        index += 1;
    };
    if !script.reasoning.is_empty() {
        let signature = sign((prefixes(turn.request).pop().unwrap_or_default(), &script.reasoning));
        let deltas = words(&script.reasoning).map(|word| json!({"type": "thinking_delta", "thinking": word}));
        let deltas = deltas.chain([json!({"type": "signature_delta", "signature": signature})]);
        block(&mut events, json!({"type": "thinking", "thinking": "", "signature": ""}), deltas.collect());
    }
    if !script.text.is_empty() {
        let deltas = words(&script.text).map(|word| json!({"type": "text_delta", "text": word}));
        block(&mut events, json!({"type": "text", "text": ""}), deltas.collect());
    }
    events.mark_pause();
    for (id, name, arguments) in turn.calls() {
        let deltas = halves(arguments).map(|half| json!({"type": "input_json_delta", "partial_json": half}));
        block(&mut events, json!({"type": "tool_use", "id": id, "name": name, "input": {}}), deltas.into());
    }
    let reason = match script.cut_off {
        true => "max_tokens",
        false if script.calls.is_empty() => "end_turn",
        false => "tool_use",
    };
    events.send(
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": tokens.output}}),
    );
    events.send(json!({"type": "message_stop"}));
    events
}
