//! Replaces exact text in a file, leaving every other byte as it was.

use bstr::ByteSlice;

use crate::content::MAX_EDIT_BYTES;
use crate::text::{Text, apply_line_endings, find_first_ending};
use crate::write::create_size_error;
use crate::{ContentHash, Error, RelativePath, Result, Root, nearest};

const MAX_REPORTED_MATCHES: usize = 10;

impl Root {
    /// Replaces `old` with `new`. LF and CRLF match each other. Fails if the content differs from `expected_hash`.
    pub fn edit(
        &self,
        path: &RelativePath,
        old: &str,
        new: &str,
        all: bool,
        expected_hash: Option<&ContentHash>,
    ) -> Result<ContentHash> {
        let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
        if old.is_empty() {
            return Err(Error::EmptyOldText);
        }
        if old == new {
            return Err(Error::IdenticalText);
        }
        self.update_file(path, expected_hash, |bytes| {
            let bytes = bytes.ok_or_else(|| Error::NotFound(path.to_string()))?;
            let text = Text::decode(bytes).ok_or_else(|| Error::NotText(path.to_string()))?;
            if !text.can_encode(&old) || !text.can_encode(&new) {
                return Err(Error::UnknownEncoding(path.to_string()));
            }
            let starts = find_matches(path, &text.body.replace("\r\n", "\n"), &old, &new, all)?;
            if starts.len() * new.len() > MAX_EDIT_BYTES {
                return Err(create_size_error(path));
            }
            Ok(text.encode(&replace_matches(&text.body, &starts, old.len(), new.as_bytes())))
        })
    }
}

fn find_matches(path: &RelativePath, text: &[u8], old: &str, new: &str, all: bool) -> Result<Vec<usize>> {
    let mut starts: Vec<_> = text.find_iter(old).collect();
    if let ([only], false) = (&starts[..], all) {
        // A second match that overlaps the first is just as ambiguous.
        starts.extend(text[only + 1..].find(old).map(|at| only + 1 + at));
    }
    match starts.len() {
        0 => Err(Error::NoMatch { path: path.to_string(), hint: nearest::format_hint(&text.to_str_lossy(), old, new) }),
        count if count > 1 && !all => {
            let line_of = |start: &usize| (text[..*start].find_iter("\n").count() + 1).to_string();
            let mut lines: Vec<_> = starts.iter().take(MAX_REPORTED_MATCHES).map(line_of).collect();
            lines.extend((count > MAX_REPORTED_MATCHES).then(|| "…".into()));
            Err(Error::Ambiguous { path: path.to_string(), count, lines: lines.join(", ") })
        }
        _ => Ok(starts),
    }
}

/// Replaces `length` bytes at each of `starts` with `new`. Offsets and `length` count a CRLF as one byte.
fn replace_matches(body: &[u8], starts: &[usize], length: usize, new: &[u8]) -> Vec<u8> {
    let default_ending = find_first_ending(body).unwrap_or(b"\n");
    let mut result = Vec::with_capacity(body.len());
    let (mut rest, mut position) = (body, 0);
    for start in starts {
        result.extend(take_normalized(&mut rest, start - position));
        let replaced = take_normalized(&mut rest, length);
        let ending =
            if new.contains(&b'\n') { find_first_ending(rest).unwrap_or(default_ending) } else { default_ending };
        result.extend(apply_line_endings(replaced, new, ending));
        position = start + length;
    }
    result.extend(rest);
    result
}

fn take_normalized<'a>(rest: &mut &'a [u8], length: usize) -> &'a [u8] {
    let end = (0..length).fold(0, |at, _| at + if rest[at..].starts_with(b"\r\n") { 2 } else { 1 });
    rest.split_off(..end).expect("matches lie within the text")
}
