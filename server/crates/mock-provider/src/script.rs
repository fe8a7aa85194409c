//! What the mock should answer, in no particular wire format.

use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Scripted {
    pub(crate) text: String,
    pub(crate) reasoning: String,
    /// Names and raw arguments.
    pub(crate) calls: Vec<(String, String)>,
    pub(crate) cut_off: bool,
    pub(crate) usage: Option<Tokens>,
    pub(crate) pause: Option<Pause>,
    pub(crate) error: Option<(u16, String)>,
    pub(crate) raw: Option<(u16, Vec<u8>)>,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) chunk_sizes: Vec<usize>,
    pub(crate) garble_seed: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tokens {
    /// Cached ones included.
    pub input: usize,
    pub cached: usize,
    pub output: usize,
}

/// What happens after the reasoning and the text, before any calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pause {
    Hold,
    Disconnect,
    Repeat,
}

impl Scripted {
    /// Streamed a word at a time.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A reply with one call and no text.
    pub fn calling(name: &str, arguments: Value) -> Self {
        Self::default().call(name, arguments)
    }

    /// An HTTP error, in the dialect's own shape.
    pub fn error(status: u16, message: impl Into<String>) -> Self {
        Self { error: Some((status, message.into())), ..Self::default() }
    }

    /// Exactly these bytes, with status 200.
    pub fn raw(bytes: impl Into<Vec<u8>>) -> Self {
        Self::raw_with_status(200, bytes)
    }

    pub fn raw_with_status(status: u16, bytes: impl Into<Vec<u8>>) -> Self {
        Self { raw: Some((status, bytes.into())), ..Self::default() }
    }

    pub fn reasoning(self, reasoning: impl Into<String>) -> Self {
        Self { reasoning: reasoning.into(), ..self }
    }

    pub fn call(self, name: &str, arguments: Value) -> Self {
        self.raw_call(name, &arguments.to_string())
    }

    /// A call whose arguments need not be JSON.
    pub fn raw_call(mut self, name: &str, arguments: &str) -> Self {
        self.calls.push((name.into(), arguments.into()));
        self
    }

    /// Ends at the output limit.
    pub fn cut_off(self) -> Self {
        Self { cut_off: true, ..self }
    }

    /// In place of counts worked out from sizes. `input` includes `cached`.
    pub fn usage(self, input: usize, cached: usize, output: usize) -> Self {
        Self { usage: Some(Tokens { input, cached, output }), ..self }
    }

    /// Sends the reasoning and the text, then waits for [`crate::Mock::release`] or for the client to hang up.
    pub fn hold(self) -> Self {
        Self { pause: Some(Pause::Hold), ..self }
    }

    /// Sends the reasoning and the text, then ends with no finish marker.
    pub fn disconnect(self) -> Self {
        Self { pause: Some(Pause::Disconnect), ..self }
    }

    /// Sends the reasoning and the text over and over, until the client hangs up.
    pub fn endless(self) -> Self {
        Self { pause: Some(Pause::Repeat), ..self }
    }

    /// Its events go through [`crate::garble`].
    pub fn garbled(self, seed: u64) -> Self {
        Self { garble_seed: Some(seed), ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Cuts the bytes into chunks of these sizes, over and over.
    pub fn chunked(self, sizes: Vec<usize>) -> Self {
        Self { chunk_sizes: sizes, ..self }
    }
}

/// A scripted reply to one request.
pub(crate) struct Turn<'a> {
    pub script: &'a Scripted,
    pub request: &'a Value,
    /// Counts the mock's replies, for ids.
    pub number: usize,
    pub tokens: Tokens,
}

impl Turn<'_> {
    /// Ids, names and arguments.
    pub fn calls(&self) -> impl Iterator<Item = (String, &str, &str)> {
        let calls = self.script.calls.iter().enumerate();
        calls.map(|(index, (name, arguments))| {
            (format!("call_{}_{index}", self.number), name.as_str(), arguments.as_str())
        })
    }
}

/// An event stream, and the byte offset of its pause.
#[derive(Default)]
pub(crate) struct Events {
    pub bytes: Vec<u8>,
    pub pause_at: usize,
}

impl Events {
    pub fn send(&mut self, data: Value) {
        let name = data["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
        self.bytes.extend(format!("{name}data: {data}\n\n").bytes());
    }

    pub fn mark_pause(&mut self) {
        self.pause_at = self.bytes.len();
    }
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive([' ', '\n'])
}

pub(crate) fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}
