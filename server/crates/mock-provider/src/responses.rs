//! OpenAI Responses, with nothing stored between requests.

use serde_json::{Value, json};

use crate::rules::{Pairs, Verdict, check_arguments, list, require, sign, text};
use crate::script::{Events, Turn, halves, words};

const UNANSWERED: &str = "No tool output found for function call";

/// Items that followed a reasoning item have this, and that item's id, at the end of their own.
const AFTER: &str = "_after_";

pub(crate) fn check(request: &Value) -> Verdict {
    require(request["store"] == false && request["previous_response_id"].is_null(), "This mock stores nothing")?;
    require(
        list(&request["tools"]).iter().all(|tool| tool["name"].is_string()),
        "Missing required parameter: 'tools[0].name'",
    )?;
    let input = list(&request["input"]);
    require(!input.is_empty(), "Missing required parameter: 'input'")?;
    let (mut pairs, mut reasoning) = (Pairs::default(), "");
    for (index, item) in input.iter().enumerate() {
        let id = text(&item["id"]);
        if let Some((_, needed)) = id.split_once(AFTER) {
            require(
                needed == reasoning,
                &format!("Item '{id}' was provided without its required 'reasoning' item: '{needed}'"),
            )?;
        }
        match text(&item["type"]) {
            "reasoning" => {
                reasoning = id;
                require(item["encrypted_content"].is_string(), &format!("Item with id '{id}' not found"))?;
                require(
                    item["encrypted_content"] == sign((&request["model"], id)),
                    "The encrypted content could not be verified",
                )?;
                let followed = input.get(index + 1).is_some_and(|next| text(&next["id"]).ends_with(id));
                require(
                    followed,
                    &format!("Item '{id}' of type 'reasoning' was provided without its required following item"),
                )?;
            }
            "function_call" => {
                pairs.call(&item["call_id"], &item["name"])?;
                check_arguments(&item["arguments"])?;
            }
            "function_call_output" => {
                require(pairs.result(&item["call_id"]), "No tool call found for function call output")?
            }
            _ => {
                let from_model = item["role"] == "assistant";
                require(from_model || pairs.all_answered(), UNANSWERED)?;
                let fits =
                    |part: &Value| text(&part["type"]).starts_with(if from_model { "output_" } else { "input_" });
                require(list(&item["content"]).iter().all(fits), "Invalid content type for this role")?;
            }
        }
    }
    require(pairs.all_answered(), UNANSWERED)
}

pub(crate) fn reply(turn: &Turn<'_>) -> Events {
    let (script, tokens) = (turn.script, turn.tokens);
    let mut events = Events::default();
    events.send(json!({"type": "response.created", "response": {"status": "in_progress"}}));
    let item = |events: &mut Events, item: Value, kind: &str, deltas: Vec<&str>| {
        events.send(json!({"type": "response.output_item.added", "item": {"type": item["type"], "id": item["id"]}}));
        for delta in deltas {
            events.send(json!({"type": format!("response.{kind}.delta"), "item_id": item["id"], "delta": delta}));
        }
        events.send(json!({"type": "response.output_item.done", "item": item}));
    };
    let mut suffix = String::new();
    if !script.reasoning.is_empty() {
        let id = format!("rs_{}", turn.number);
        suffix = format!("{AFTER}{id}");
        let mut reasoning =
            json!({"type": "reasoning", "id": id, "summary": [{"type": "summary_text", "text": script.reasoning}]});
        if turn.request["include"] == json!(["reasoning.encrypted_content"]) {
            reasoning["encrypted_content"] = sign((&turn.request["model"], &id)).into();
        }
        item(&mut events, reasoning, "reasoning_summary_text", words(&script.reasoning).collect());
    }
    if !script.text.is_empty() {
        let message = json!({
            "type": "message", "id": format!("msg_{}{suffix}", turn.number), "role": "assistant", "status": "completed",
            "phase": if script.calls.is_empty() { "final_answer" } else { "commentary" },
            "content": [{"type": "output_text", "text": script.text, "annotations": []}],
        });
        item(&mut events, message, "output_text", words(&script.text).collect());
    }
    events.mark_pause();
    for (id, name, arguments) in turn.calls() {
        let call = json!({
            "type": "function_call", "id": format!("fc_{id}{suffix}"), "status": "completed",
            "call_id": id, "name": name, "arguments": arguments,
        });
        item(&mut events, call, "function_call_arguments", halves(arguments).into());
    }
    let usage = json!({"input_tokens": tokens.input, "input_tokens_details": {"cached_tokens": tokens.cached}, "output_tokens": tokens.output});
    events.send(match script.cut_off {
        true => json!({"type": "response.incomplete", "response": {"usage": usage, "incomplete_details": {"reason": "max_output_tokens"}}}),
        false => json!({"type": "response.completed", "response": {"usage": usage}}),
    });
    events
}
