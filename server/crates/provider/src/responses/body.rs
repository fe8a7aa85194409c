//! Writes a Responses request.

use events::{ExtraFields, ToolSpec};
use protocol::model::Effort;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Request;
use crate::effort::openai_names;
use crate::history::{Content, Encoded, Entry, Piece, TextOr};
use crate::workarounds::Workarounds;

/// The service refuses a smaller cap.
const MIN_OUTPUT: u32 = 16;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    instructions: &'a str,
    input: Vec<Item<'a>>,
    stream: bool,
    store: bool,
    #[serde(flatten)]
    options: Value,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    #[serde(flatten)]
    spec: &'a ToolSpec,
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: TextOr<'a, ReplayPart<'a>>,
        #[serde(flatten)]
        extra: Option<&'a ExtraFields>,
    },
    FunctionCall {
        call_id: &'a str,
        name: &'a str,
        arguments: &'a str,
        #[serde(flatten)]
        extra: Option<&'a ExtraFields>,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: TextOr<'a, ReplayPart<'a>>,
    },
    #[serde(untagged)]
    Sealed(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ReplayPart<'a> {
    InputText { text: &'a str },
    InputImage { image_url: Encoded<'a> },
    OutputText { text: &'a str, annotations: [(); 0] },
}

pub(crate) fn effort_forms(effort: Option<Effort>) -> Vec<Value> {
    let form = |reasoning| json!({"reasoning": reasoning, "include": ["reasoning.encrypted_content"]});
    match effort {
        Some(effort) => {
            openai_names(effort).iter().map(|name| form(json!({"effort": name, "summary": "auto"}))).collect()
        }
        None => vec![form(json!({"summary": "auto"}))],
    }
}

pub(crate) fn body(
    request: &Request<'_>,
    entries: &[Entry<'_>],
    mut options: Value,
    workarounds: &Workarounds,
) -> serde_json::Result<Vec<u8>> {
    if let Some(Value::Object(reasoning)) = options.get_mut("reasoning").filter(|_| workarounds.no_summary) {
        reasoning.remove("summary");
    }
    if let Some(requested) = request.max_output {
        options["max_output_tokens"] = request.fit_output(requested).max(MIN_OUTPUT).into();
    }
    let mut input = Vec::with_capacity(entries.len() * 3);
    for entry in entries {
        match entry {
            Entry::User(user) => input.push(Item::Message { role: "user", content: content(user), extra: None }),
            Entry::Assistant(answer) => {
                input.extend(answer.pieces().into_iter().filter_map(item));
                input.extend(
                    answer
                        .calls
                        .iter()
                        .map(|call| Item::FunctionCallOutput { call_id: &call.id, output: content(&call.result) }),
                );
            }
        }
    }
    serde_json::to_vec(&Body {
        model: &request.model.id,
        tools: request.tools.iter().map(|spec| Tool { spec, strict: false }).collect(),
        instructions: request.system,
        input,
        stream: true,
        store: false,
        options,
    })
}

fn content<'a>(content: &'a Content<'_>) -> TextOr<'a, ReplayPart<'a>> {
    TextOr::new(
        content,
        |text| ReplayPart::InputText { text },
        |image| ReplayPart::InputImage { image_url: Encoded::DataUrl(image) },
    )
}

fn item(piece: Piece<'_>) -> Option<Item<'_>> {
    Some(match piece {
        Piece::Sealed(item) => Item::Sealed(item),
        Piece::Text(text, extra) => Item::Message {
            role: "assistant",
            content: TextOr::Parts(vec![ReplayPart::OutputText { text, annotations: [] }]),
            extra,
        },
        Piece::Call(call, extra) => {
            Item::FunctionCall { call_id: &call.id, name: call.name, arguments: call.arguments.get(), extra }
        }
        Piece::Thinking { .. } => return None,
    })
}
