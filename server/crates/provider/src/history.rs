//! Normalizes any sequence of messages into one that every service accepts.
//!
//! How a message is normalized never depends on a later reply, so each request starts with the one before it.

use std::borrow::Cow;
use std::collections::HashSet;

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use events::{ExtraFields, ReasoningField, ReplayPart, Reply, ToolCall};
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::workarounds::Workarounds;
use crate::{Image, Message, Request};

const MAX_ID_BYTES: usize = 40;
const MAX_NAME_BYTES: usize = 64;
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

const NO_RESULT: &str = "This call has no result: it was interrupted, and its outcome is unknown.";
const NO_OUTPUT: &str = "(no output)";
const NO_IMAGE: &str = "[An image was left out: this model cannot take it.]";
/// Inserted wherever an assistant message would otherwise be first, last, or follow another.
const CONTINUE_PROMPT: &str = "Continue.";

pub(crate) enum Entry<'a> {
    User(Content<'a>),
    Assistant(Answer<'a>),
}

/// The text is blank only when there are images.
#[derive(Default)]
pub(crate) struct Content<'a> {
    pub text: Cow<'a, str>,
    pub images: Vec<&'a Image>,
}

pub(crate) struct Answer<'a> {
    pub reply: &'a Reply,
    /// Where this same model put its reasoning.
    pub field: Option<ReasoningField>,
    /// Empty unless this same model made the reply and they still describe it.
    parts: &'a [ReplayPart],
    pub calls: Vec<Exchange<'a>>,
}

/// A call and its one result.
pub(crate) struct Exchange<'a> {
    pub id: Cow<'a, str>,
    pub name: &'a str,
    /// Always an object.
    pub arguments: &'a RawValue,
    pub result: Content<'a>,
    pub is_error: bool,
}

/// A part of an answer, ready to write.
pub(crate) enum Piece<'a> {
    Thinking { text: &'a str, signature: &'a str },
    Sealed(&'a Value),
    Text(&'a str, Option<&'a ExtraFields>),
    Call(&'a Exchange<'a>, Option<&'a ExtraFields>),
}

impl Answer<'_> {
    /// In the order that the model made them.
    pub fn pieces(&self) -> Vec<Piece<'_>> {
        let Reply { text, reasoning, .. } = self.reply;
        let mut calls = self.calls.iter();
        if self.parts.is_empty() {
            let text = (!text.trim().is_empty()).then_some(Piece::Text(text, None));
            return text.into_iter().chain(calls.map(|call| Piece::Call(call, None))).collect();
        }
        let pieces = self.parts.iter().filter_map(|part| {
            Some(match part {
                ReplayPart::Thinking { span, signature } => {
                    Piece::Thinking { text: reasoning.get(span.0..span.1)?, signature }
                }
                ReplayPart::Sealed(item) => Piece::Sealed(item),
                ReplayPart::Text { span, extra } => Piece::Text(text.get(span.0..span.1)?, Some(extra)),
                ReplayPart::Call(extra) => Piece::Call(calls.next()?, Some(extra)),
            })
        });
        pieces.collect()
    }
}

pub(crate) fn normalize_messages<'a>(request: &Request<'a>, origin: &str, workarounds: &Workarounds) -> Vec<Entry<'a>> {
    let takes_images = request.model.images != Some(false) && !workarounds.no_images;
    let signed_from = workarounds.signed_from(request.messages);
    let mut entries = Vec::with_capacity(request.messages.len());
    let mut ids = HashSet::new();
    // The latest answer's index, and those of its calls that have no result yet.
    let (mut latest, mut waiting) = (0, Vec::<(usize, &str)>::new());
    for (index, message) in request.messages.iter().enumerate() {
        match message {
            Message::User { text, images } if text.trim().is_empty() && images.is_empty() => {}
            Message::User { text, images } => {
                let content = Content::new(text, images, takes_images);
                match entries.last_mut() {
                    Some(Entry::User(last)) if workarounds.merge_users => {
                        last.add_paragraph(&content.text);
                        last.images.extend(content.images);
                    }
                    _ => entries.push(Entry::User(content)),
                }
            }
            Message::Assistant(reply) if reply.is_blank() => {}
            Message::Assistant(reply) => {
                ensure_user_turn(&mut entries);
                latest = entries.len();
                waiting = reply.calls.iter().map(|call| call.id.as_str()).enumerate().collect();
                let replay = reply.replay.as_ref().filter(|replay| replay.origin == origin);
                let usable = replay.filter(|replay| index >= signed_from && describes(&replay.parts, reply));
                entries.push(Entry::Assistant(Answer {
                    reply,
                    field: replay.and_then(|replay| replay.field),
                    parts: usable.map_or(&[], |replay| &replay.parts),
                    calls: reply.calls.iter().map(|call| Exchange::new(call, &mut ids)).collect(),
                }));
            }
            Message::Tool { call_id, text, is_error, images } => {
                if let Some(position) = waiting.iter().position(|(_, id)| *id == call_id.as_str())
                    && let Entry::Assistant(answer) = &mut entries[latest]
                {
                    let call = &mut answer.calls[waiting.remove(position).0];
                    let text = if text.trim().is_empty() { NO_OUTPUT } else { text };
                    (call.result, call.is_error) = (Content::new(text, images, takes_images), *is_error);
                }
            }
        }
    }
    ensure_user_turn(&mut entries);
    entries
}

fn ensure_user_turn(entries: &mut Vec<Entry<'_>>) {
    if entries.last().is_none_or(|last| matches!(last, Entry::Assistant(answer) if answer.calls.is_empty())) {
        entries.push(Entry::User(Content { text: CONTINUE_PROMPT.into(), images: Vec::new() }));
    }
}

/// False once the reply has been edited.
fn describes(parts: &[ReplayPart], reply: &Reply) -> bool {
    let (mut text_end, mut calls) = (0, 0);
    for part in parts {
        match part {
            ReplayPart::Text { span, .. } => text_end = span.1,
            ReplayPart::Call(_) => calls += 1,
            ReplayPart::Thinking { .. } | ReplayPart::Sealed(_) => {}
        }
    }
    text_end == reply.text.len() && calls == reply.calls.len()
}

impl<'a> Content<'a> {
    fn new(text: &'a str, images: &'a [Image], takes_images: bool) -> Self {
        let mut content = Self { text: if text.trim().is_empty() { "" } else { text }.into(), images: Vec::new() };
        for image in images {
            if takes_images && IMAGE_TYPES.contains(&image.media_type.as_str()) && !image.bytes.is_empty() {
                content.images.push(image);
            } else {
                content.add_paragraph(NO_IMAGE);
            }
        }
        content
    }

    fn add_paragraph(&mut self, paragraph: &str) {
        let gap = if self.text.is_empty() || paragraph.is_empty() { "" } else { "\n\n" };
        self.text.to_mut().extend([gap, paragraph]);
    }

    /// The text, if any, and then the images, as one format writes them.
    pub fn parts<'s, T>(&'s self, text: impl Fn(&'s str) -> T, image: impl Fn(&'s Image) -> T) -> Vec<T> {
        let text = (!self.text.is_empty()).then(|| text(&self.text));
        text.into_iter().chain(self.images.iter().copied().map(image)).collect()
    }
}

impl<'a> Exchange<'a> {
    fn new(call: &'a ToolCall, ids: &mut HashSet<Cow<'a, str>>) -> Self {
        let mut id = Cow::from(call.id.as_str());
        let mut number = ids.len();
        while !is_safe_id(&id) || !ids.insert(id.clone()) {
            id = format!("mended_{number}").into();
            number += 1;
        }
        let arguments = serde_json::from_str::<&RawValue>(&call.arguments).ok().filter(|raw| {
            raw.get().starts_with('{') && (is_raw_validation_sufficient(raw.get()) || call.parse_arguments().is_ok())
        });
        Self {
            id,
            name: if is_plain(&call.name, MAX_NAME_BYTES) { &call.name } else { "invalid_tool_name" },
            arguments: arguments.unwrap_or_else(|| serde_json::from_str("{}").expect("this is JSON")),
            result: Content { text: NO_RESULT.into(), images: Vec::new() },
            is_error: true,
        }
    }
}

/// `RawValue` validation accepts unpaired surrogates and unlimited nesting, which a full parse rejects.
fn is_raw_validation_sufficient(json: &str) -> bool {
    const PARSED_LEVELS: usize = 128;
    !json.contains("\\u") && json.bytes().filter(|byte| matches!(byte, b'{' | b'[')).count() < PARSED_LEVELS
}

pub(crate) fn is_safe_id(id: &str) -> bool {
    is_plain(id, MAX_ID_BYTES)
}

fn is_plain(word: &str, limit: usize) -> bool {
    (1..=limit).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// An image, encoded straight into the request.
pub(crate) enum Encoded<'a> {
    Base64(&'a Image),
    DataUrl(&'a Image),
}

impl Serialize for Encoded<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self::Base64(image) | Self::DataUrl(image)) = self;
        let data = Base64Display::new(&image.bytes, &BASE64_STANDARD);
        match self {
            Self::Base64(_) => serializer.collect_str(&data),
            Self::DataUrl(_) => serializer.collect_str(&format_args!("data:{};base64,{data}", image.media_type)),
        }
    }
}

/// Content in the two OpenAI formats: a plain string unless there are images.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum TextOr<'a, T> {
    Text(&'a str),
    Parts(Vec<T>),
}

impl<'a, T> TextOr<'a, T> {
    pub fn new(content: &'a Content<'_>, text: impl Fn(&'a str) -> T, image: impl Fn(&'a Image) -> T) -> Self {
        if content.images.is_empty() { Self::Text(&content.text) } else { Self::Parts(content.parts(text, image)) }
    }
}
