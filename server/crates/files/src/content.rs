//! Loads, hashes and formats file content.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;

/// Longer lines are truncated when read.
pub const MAX_LINE_CHARS: usize = 2000;
/// Larger files are streamed when read, and cannot be edited.
pub const MAX_EDIT_BYTES: usize = 16 << 20;

/// A hash of a file's content, used to detect a change between a read and a write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContentHash(pub String);

impl ContentHash {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).to_hex()[..32].into())
    }
}

/// Reads all of `file`, or returns `None` if it exceeds `MAX_EDIT_BYTES`.
pub fn load_file(file: &File) -> io::Result<Option<Vec<u8>>> {
    let size = file.metadata()?.size();
    if size > MAX_EDIT_BYTES as u64 {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(MAX_EDIT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Some(bytes).filter(|bytes| bytes.len() <= MAX_EDIT_BYTES))
}

/// Formats `line` for the model, with its line number.
pub fn format_numbered_line(number: usize, line: &str) -> String {
    format!("{number}\t{}\n", truncate_line(line, MAX_LINE_CHARS))
}

pub fn truncate_line(line: &str, max_chars: usize) -> String {
    match line.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}… [line cut]", &line[..end]),
        None => line.into(),
    }
}
