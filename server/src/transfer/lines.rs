//! Reading JSON Lines, with errors that name the line.

use protocol::messages::{self, Message};
use serde::Deserialize;

use crate::error::{Error, Result};

/// For a file that `switchback import` reads, also once it is decompressed.
pub const MAX_FILE_BYTES: usize = 2 << 30;
/// An export leaves out a larger content, and an import refuses one.
pub const MAX_BLOB_BYTES: u64 = 16 << 20;
/// A first line that is longer belongs to some other kind of file, such as one large JSON value.
pub(super) const MAX_FIRST_LINE_BYTES: usize = 64 << 10;

/// The lines that are not blank, numbered from 1.
pub(super) fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
}

/// A byte order mark is obeyed.
pub(super) fn decode(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let number = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
        return Err(at_line(number, messages::import_not_utf8()));
    }
    Ok(text)
}

pub(super) fn parse<'a, T: Deserialize<'a>>(line: &'a str) -> Result<T, Message> {
    serde_json::from_str(line).map_err(|error| match error.is_eof() {
        true => messages::import_json_incomplete(),
        false => Message::untranslated(error.to_string().replace(" at line 1 column ", " at column ")),
    })
}

pub(super) fn at_line(number: usize, problem: Message) -> Error {
    /// A parser's message can quote a value of any size.
    const MAX_PROBLEM_CHARS: usize = 300;
    let cause = problem.map_strings(|value| crate::text::excerpt(value, MAX_PROBLEM_CHARS));
    Error::Invalid(messages::import_line(number, cause))
}
