//! Where DeepSeek Harness keeps things, and reading its logs.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use protocol::messages::{self, Message};

use super::row::Row;
use crate::error::{Error, Result};
use crate::transfer::lines::{self, MAX_FILE_BYTES, MAX_FIRST_LINE_BYTES, at_line};

const MAX_LINE_BYTES: usize = 64 << 20;

/// An upgrade leaves the older formats of a session behind in its folder.
pub fn newest_log(files: &[PathBuf]) -> Option<&PathBuf> {
    let format = |path: &Path| {
        let name = path.file_name()?.to_str()?;
        match name.strip_suffix(".zstd").unwrap_or(name).strip_prefix("session")?.strip_suffix(".jsonl")? {
            "" => Some(0),
            version => version.strip_prefix(".v")?.parse::<u32>().ok(),
        }
    };
    files.iter().filter_map(|path| Some((format(path)?, path))).max().map(|(_, path)| path)
}

/// The folder of images, for a log at `HOME/sessions/PROJECT/SESSION/FILE`.
pub(super) fn attachments(log: &Path) -> Option<PathBuf> {
    Some(log.canonicalize().ok()?.ancestors().nth(4)?.join("attachments/v1/objects"))
}

/// Damage further on is for [`rows`] to report.
pub(super) fn start(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match open(path)?.take(MAX_FIRST_LINE_BYTES as u64).read_to_end(&mut bytes) {
        Err(error) if bytes.is_empty() => Err(at_line(1, messages::dsh_unreadable(error))),
        _ => Ok(bytes),
    }
}

/// Unpacking alone is quick and takes no memory, so this comes before any parsing. Damage is for [`rows`] to report.
pub(super) fn check_size(path: &Path) -> Result<()> {
    match io::copy(&mut open(path)?.take(MAX_FILE_BYTES as u64 + 1), &mut io::sink()) {
        Ok(size) if size > MAX_FILE_BYTES as u64 => Err(Error::TooLarge(messages::dsh_too_large(MAX_FILE_BYTES >> 30))),
        _ => Ok(()),
    }
}

/// Hands over the rows one at a time, since most are not kept. Returns whether a crash tore the log's end off.
pub(super) fn rows(path: &Path, mut take: impl FnMut(&Row) -> Result<(), Message>) -> Result<bool> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(open(path)?);
    let (mut reader, mut line) = (BufReader::new(text), Vec::new());
    let (mut number, mut is_past_opening) = (0, false);
    loop {
        number += 1;
        line.clear();
        let is_torn = match reader.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line) {
            Ok(size) if size > MAX_LINE_BYTES => {
                return Err(at_line(number, messages::dsh_line_too_long(MAX_LINE_BYTES >> 20)));
            }
            Ok(_) => false,
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => true,
            Err(error) => return Err(at_line(number, messages::dsh_corrupt(error))),
        };
        let is_last = !line.ends_with(b"\n");
        if !line.trim_ascii().is_empty() && std::mem::replace(&mut is_past_opening, true) {
            match str::from_utf8(line.trim_ascii_end()).map_err(|_| messages::import_not_utf8()).and_then(lines::parse)
            {
                Err(_) if is_last => return Ok(true),
                row => row.and_then(|row| take(&row)).map_err(|problem| at_line(number, problem))?,
            }
        }
        if is_last {
            return Ok(is_torn);
        }
    }
}

fn open(path: &Path) -> Result<Box<dyn Read>> {
    let file = File::open(path)?;
    let is_compressed = path.extension().is_some_and(|extension| extension == "zstd" || extension == "zst");
    Ok(if is_compressed { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) })
}
