//! Decodes a file's encoding and line endings, and restores them on write.

use std::time::{Duration, Instant};

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use similar::{Algorithm, capture_diff_slices_deadline};

pub const DETECTION_BYTES: usize = 8192;
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

pub fn is_binary(bytes: &[u8]) -> bool {
    UTF_8.decode(&bytes[..bytes.len().min(DETECTION_BYTES)]).0.contains('\0')
}

/// A text file's content, from which its exact bytes can be rebuilt.
pub struct Text {
    bom: Vec<u8>,
    encoding: &'static Encoding,
    /// Every line ends in a lone CR, as some spreadsheets on the Mac write. The body has LF instead.
    cr_endings: bool,
    /// UTF-8, or the untouched bytes of an encoding that no byte order mark names.
    pub body: Vec<u8>,
}

impl Text {
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        if is_binary(bytes) {
            return None;
        }
        let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (bom, rest) = bytes.split_at(bom_length);
        let body: Vec<u8> = if encoding == UTF_8 {
            rest.into()
        } else {
            encoding.decode_without_bom_handling_and_without_replacement(rest)?.into_owned().into()
        };
        let cr_endings = !body.contains(&b'\n') && body.contains(&b'\r');
        let body = if cr_endings { body.replace("\r", "\n") } else { body };
        Some(Self { bom: bom.into(), encoding, cr_endings, body })
    }

    /// Whether `text` can be written in this file's encoding.
    pub fn can_encode(&self, text: &str) -> bool {
        text.is_ascii() || self.body.is_utf8()
    }

    /// Encodes `body` with this file's byte order mark, encoding and CR endings.
    pub fn encode(&self, body: &[u8]) -> Vec<u8> {
        let body: &[u8] = if self.cr_endings { &body.replace("\n", "\r") } else { body };
        if self.encoding == UTF_8 {
            return [&self.bom, body].concat();
        }
        let to_bytes = if self.encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        self.bom.iter().copied().chain(body.to_str_lossy().encode_utf16().flat_map(to_bytes)).collect()
    }
}

/// The first line ending in `text`.
pub fn find_first_ending(text: &[u8]) -> Option<&'static [u8]> {
    text.find_byte(b'\n').map(|at| if text[..at].ends_with(b"\r") { &b"\r\n"[..] } else { b"\n" })
}

/// Gives each line of `new` the ending of its counterpart in `old`, or `default_ending` if `old` has none.
pub fn apply_line_endings(old: &[u8], new: &[u8], default_ending: &'static [u8]) -> Vec<u8> {
    let endings: Vec<_> = old.lines_with_terminator().filter_map(find_first_ending).collect();
    if endings.iter().all(|ending| *ending == endings[0]) {
        return new.replace("\r\n", "\n").replace("\n", endings.first().unwrap_or(&default_ending));
    }
    let (old_lines, new_lines): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let mut result = Vec::with_capacity(new.len());
    for change in capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline) {
        let counterparts = change.old_range();
        for (step, line) in change.new_range().enumerate() {
            result.extend(new_lines[line]);
            if line + 1 < new_lines.len() || new.ends_with(b"\n") {
                let counterpart = (counterparts.start + step).min(counterparts.end.saturating_sub(1));
                result.extend(endings[counterpart.min(endings.len() - 1)]);
            }
        }
    }
    result
}
