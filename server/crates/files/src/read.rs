//! Reads a page of a text file, an image or a directory listing.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::unix::fs::{FileExt, MetadataExt};

use bstr::ByteSlice;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::content::{MAX_LINE_CHARS, format_numbered_line, load_file};
use crate::text::{self, Text};
use crate::{ContentHash, Error, RelativePath, Result, Root};

const MAX_LINES: usize = 2000;
const MAX_PAGE_BYTES: usize = 50_000;
/// The largest size that is within every provider's limit after base64 encoding.
pub const MAX_IMAGE_BYTES: usize = 3_750_000;

#[derive(Debug, PartialEq)]
pub enum Content {
    Text {
        text: String,
        hash: ContentHash,
    },
    Directory {
        listing: String,
    },
    Image {
        media_type: &'static str,
        bytes: Vec<u8>,
    },
    /// Also an image that is too large to send.
    Binary {
        size: u64,
    },
}

impl Root {
    /// `offset` is the first line to show, counted from 1, and `limit` the number of lines.
    pub fn read(&self, path: &RelativePath, offset: Option<usize>, limit: Option<usize>) -> Result<Content> {
        let page = Page { first: offset.unwrap_or(1).max(1), lines: limit.unwrap_or(MAX_LINES).clamp(1, MAX_LINES) };
        let file = self.open_entry(path)?;
        let is_directory = file.metadata().map_err(Error::at(path))?.is_dir();
        if is_directory { self.list_directory(path, page) } else { read_file(file, page) }.map_err(Error::at(path))
    }

    /// Returns the decoded text of `path`, truncated to `max_bytes`.
    pub fn read_plain(&self, path: &RelativePath, max_bytes: usize) -> Result<String> {
        let mut bytes = Vec::new();
        // Three extra bytes complete a UTF-8 character that crosses `max_bytes`.
        let mut source = create_decoder(self.open_entry(path)?).take(max_bytes.saturating_add(3) as u64);
        source.read_to_end(&mut bytes).map_err(Error::at(path))?;
        let text = bytes.to_str_lossy();
        Ok(text[..text.floor_char_boundary(max_bytes)].into())
    }

    fn list_directory(&self, path: &RelativePath, page: Page) -> io::Result<Content> {
        let mut names = Vec::new();
        for entry in self.root().join(path).read_dir()? {
            let entry = entry?;
            if !self.hidden.contains(&entry.path()) {
                let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
                names.push(format!("{}{slash}\n", entry.file_name().display()));
            }
        }
        names.sort();
        Ok(Content::Directory { listing: page.render(names.concat().as_bytes(), |_, name| format!("{name}\n"))? })
    }
}

fn read_file(mut file: File, page: Page) -> io::Result<Content> {
    let metadata = file.metadata()?;
    let mut head = [0; text::DETECTION_BYTES];
    let length = file.read_at(&mut head, 0)?;
    let head = &head[..length];
    let binary = Content::Binary { size: metadata.size() };
    if let Some(media_type) = image_type(head) {
        let bytes = load_file(&file)?.filter(|bytes| bytes.len() <= MAX_IMAGE_BYTES);
        return Ok(bytes.map_or(binary, |bytes| Content::Image { media_type, bytes }));
    }
    if text::is_binary(head) {
        return Ok(binary);
    }
    let (hash, source): (_, Box<dyn Read>) = match load_file(&file)? {
        Some(bytes) => {
            (ContentHash::of(&bytes), Box::new(io::Cursor::new(Text::decode(&bytes).map_or(bytes, |text| text.body))))
        }
        None => {
            // No edit will accept a file of this size, so hashing all of it would be wasted.
            file.rewind()?;
            (ContentHash::of(format!("{} {}", metadata.size(), metadata.mtime()).as_bytes()), Box::new(file))
        }
    };
    Ok(Content::Text {
        text: page.render(BufReader::with_capacity(1 << 16, create_decoder(source)), format_numbered_line)?,
        hash,
    })
}

fn create_decoder(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// Detects the media type from `head`, the file's first bytes, if it is an image format that models accept.
pub fn image_type(head: &[u8]) -> Option<&'static str> {
    match infer::get(head)?.mime_type() {
        known @ ("image/png" | "image/jpeg" | "image/webp") => Some(known),
        // The GIF signature is ASCII, so a text file can start with it too.
        gif @ "image/gif" if head.contains(&0) => Some(gif),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Page {
    first: usize,
    lines: usize,
}

impl Page {
    fn render(self, mut source: impl BufRead, show: impl Fn(usize, &str) -> String) -> io::Result<String> {
        let mut number = 0;
        while number + 1 < self.first && source.skip_until(b'\n')? > 0 {
            number += 1;
        }
        let mut page = String::new();
        let mut undecodable = false;
        while !source.fill_buf()?.is_empty() {
            number += 1;
            if number - self.first == self.lines || page.len() >= MAX_PAGE_BYTES {
                page += &format!("[More follows. Read on with offset {number}.]\n");
                break;
            }
            let mut line = Vec::new();
            // Enough to tell that a line is too long, even at four bytes a character.
            source.by_ref().take(4 * (MAX_LINE_CHARS as u64 + 2)).read_until(b'\n', &mut line)?;
            if !line.ends_with(b"\n") {
                source.skip_until(b'\n')?;
            }
            let line = ByteSlice::lines(&line[..]).next().unwrap_or_default();
            let shown = show(number, &line.to_str_lossy());
            undecodable |= shown.contains(char::REPLACEMENT_CHARACTER) && !line.contains_str("\u{fffd}");
            page += &shown;
        }
        if undecodable {
            page += "[This file is not UTF-8. \u{fffd} stands for bytes in another encoding, which edits keep.]\n";
        }
        Ok(match number {
            0 => "[Empty.]\n".into(),
            _ if page.is_empty() => format!("[Offset {} is past the end: the last line is {number}.]\n", self.first),
            _ => page,
        })
    }
}
