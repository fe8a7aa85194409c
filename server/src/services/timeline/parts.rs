//! A step's request and result as plain text, part by part.

use std::sync::Arc;

use events::{Compaction, Entry, Event, Reply};
use ids::CallId;
use protocol::timeline::{PartRole, StepPart};
use provider::Message;
use serde::Serialize;

use crate::agent::History;

/// Empty where the turn failed before there was a request.
pub fn format_model_request(history: History) -> Vec<StepPart> {
    let Some(prefix) = history.prefix else { return Vec::new() };
    let mut parts = vec![part(PartRole::System, "", prefix.system)];
    parts.extend(prefix.tools.iter().map(|tool| part(PartRole::Definition, &tool.name, json(tool))));
    let mut calls = Vec::new();
    for message in Arc::unwrap_or_clone(history.messages) {
        let (text_part, images) = match message {
            Message::User { text, images } => (part(PartRole::User, "", text), images),
            Message::Tool { call_id, text, is_error, images } => {
                let call = calls.iter().find(|(id, _)| *id == call_id);
                (part(outcome(is_error), call.map_or("", |(_, name): &(CallId, String)| name), text), images)
            }
            Message::Assistant(reply) => {
                calls = reply.calls.iter().map(|call| (call.id.clone(), call.name.clone())).collect();
                parts.extend(format_reply(&reply));
                continue;
            }
        };
        parts.push(text_part);
        parts.extend(images.iter().map(|image| part(PartRole::Image, &image.media_type, "")));
    }
    parts
}

pub fn format_summary_request(history: &History, compaction: &Compaction) -> Vec<StepPart> {
    let (system, transcript) = history.rebuild_summary_request(compaction);
    vec![part(PartRole::System, "", system), part(PartRole::User, "", transcript)]
}

/// What the call or the question request_part. `entries` are a turn's, and end with the step's own.
pub fn format_request(entries: &[Entry]) -> Vec<StepPart> {
    let mut events = entries.iter().rev().map(|entry| &entry.event);
    let request_part = match events.next() {
        Some(Event::UserInputRequested { request, .. }) => Some(part(PartRole::Question, "", json(request))),
        Some(Event::CallFinished { call_id, .. }) => events
            .filter_map(|event| if let Event::Replied { reply, .. } = event { Some(&reply.calls) } else { None })
            .flatten()
            .find(|call| call.id == *call_id)
            .map(|call| part(PartRole::Call, &call.name, &call.arguments)),
        _ => None,
    };
    request_part.into_iter().collect()
}

/// `entries` are a turn's, and begin with the step's own.
pub fn format_result(entries: &[Entry]) -> Vec<StepPart> {
    let failure = |entry: &Entry| match &entry.event {
        Event::TurnEnded { failure, .. } => failure.as_ref().map(|failure| part(PartRole::Error, "", &failure.message)),
        _ => None,
    };
    match &entries[0].event {
        Event::Replied { reply, metrics, .. } => {
            format_reply(reply).chain(entries.get(1).filter(|_| metrics.is_none()).and_then(failure)).collect()
        }
        Event::Compacted(compaction) => vec![part(PartRole::Assistant, "", &compaction.summary)],
        Event::CallFinished { result, .. } => {
            let image = result.image.iter().map(|image| part(PartRole::Image, &image.media_type, ""));
            [part(outcome(result.failed), "", &result.text)].into_iter().chain(image).collect()
        }
        Event::UserInputRequested { request, .. } => {
            Vec::from_iter(entries.iter().find_map(|entry| match &entry.event {
                Event::UserInputReceived { request_id, response } if request_id == request.id() => {
                    Some(part(PartRole::Answer, "", json(response)))
                }
                _ => None,
            }))
        }
        _ => Vec::from_iter(failure(&entries[0])),
    }
}

fn format_reply(reply: &Reply) -> impl Iterator<Item = StepPart> {
    let text_part = [part(PartRole::Reasoning, "", &reply.reasoning), part(PartRole::Assistant, "", &reply.text)];
    let calls = reply.calls.iter().map(|call| part(PartRole::Call, &call.name, &call.arguments));
    text_part.into_iter().filter(|part| !part.text.is_empty()).chain(calls)
}

fn outcome(failed: bool) -> PartRole {
    if failed { PartRole::Error } else { PartRole::Result }
}

fn part(role: PartRole, name: &str, text: impl Into<String>) -> StepPart {
    StepPart { role, name: name.to_owned(), text: text.into() }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("what the log holds serializes")
}
