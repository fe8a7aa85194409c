//! Parsing an export. Nothing is stored until all of it has passed.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use events::Blob;
use protocol::messages::{self, Message};
use serde_json::Value;

use super::check::{Content, Contents, Destination, Log};
use super::format::{Header, Line, VERSION};
use super::lines::MAX_BLOB_BYTES;
use super::lines::{self, MAX_FIRST_LINE_BYTES, at_line};
use crate::error::{Error, Result};
use crate::text;

const MAX_ID_BYTES: usize = 200;
const MAX_SESSIONS: usize = 10_000;

#[derive(Default)]
pub(super) struct Bundle {
    /// The exported session, then subagents, each after its delegator.
    pub logs: Vec<Log>,
    pub contents: Contents,
    /// Into `logs`, by id.
    indexes: HashMap<String, usize>,
}

/// What the exported session is, from the first lines of a file. None when they are not an export's.
pub fn header(start: &[u8]) -> Option<Header> {
    let (text, ..) = encoding_rs::UTF_8.decode(start);
    let mut lines = lines::numbered(&text).map(|(_, line)| lines::parse(line).ok());
    let Line::Export { .. } = lines.next()?? else { return None };
    Some(if let Some(Some(Line::Session(header))) = lines.next() { header } else { Header::default() })
}

/// Blocking.
pub(super) fn read(bytes: &[u8], destination: &Destination) -> Result<Bundle> {
    let text = lines::decode(bytes)?;
    let mut lines = lines::numbered(&text);
    let (mut last, first) = lines.next().ok_or_else(|| Error::Invalid(messages::import_empty()))?;
    check_version(first).map_err(|problem| at_line(last, problem))?;
    let mut bundle = Bundle::default();
    while let Some((number, line)) = lines.next() {
        last = number;
        let is_end = lines::parse(line).and_then(|line| bundle.add(line, destination));
        if is_end.map_err(|problem| at_line(number, problem))? {
            bundle.logs.iter_mut().for_each(Log::close);
            return match lines.next() {
                Some((number, _)) => Err(at_line(number, messages::import_trailing_data())),
                None => Ok(bundle),
            };
        }
    }
    Err(at_line(last, messages::import_truncated()))
}

fn check_version(line: &str) -> Result<(), Message> {
    let first: Value = lines::parse(text::get_prefix(line, MAX_FIRST_LINE_BYTES)).unwrap_or_default();
    match first["export"]["version"].as_u64() {
        Some(version) if version == u64::from(VERSION) => Ok(()),
        Some(version) => Err(messages::import_version_unsupported(version, VERSION)),
        None if first["type"] == "session" => Err(messages::import_is_dsh_log()),
        None => Err(messages::import_not_an_export()),
    }
}

impl Bundle {
    /// True at the end.
    fn add(&mut self, line: Line, destination: &Destination) -> Result<bool, Message> {
        match (line, self.logs.last_mut()) {
            (Line::Session(header), _) => self.begin(header)?,
            (_, None) | (Line::Export { .. }, _) => return Err(messages::import_header_expected()),
            (Line::Blob { hash, base64 }, _) => self.add_blob(hash, &base64)?,
            (Line::Entry(entry), Some(log)) => log.push(*entry, &self.contents, destination)?,
            (Line::End {}, _) => return Ok(true),
        }
        Ok(false)
    }

    fn begin(&mut self, header: Header) -> Result<(), Message> {
        let is_id = |id: &String| (1..=MAX_ID_BYTES).contains(&id.len()) && !id.contains(char::is_control);
        if !is_id(&header.id) || !header.parent_id.iter().all(is_id) {
            return Err(messages::import_session_id_length(MAX_ID_BYTES));
        }
        if self.logs.len() == MAX_SESSIONS {
            return Err(messages::import_too_many_sessions(MAX_SESSIONS));
        }
        let has_turn = |(id, turn): &(String, u32)| {
            self.indexes.get(id).is_some_and(|&index| (1..=self.logs[index].turns()).contains(turn))
        };
        if !header.delegator.as_ref().map_or(self.logs.is_empty(), has_turn) {
            return Err(messages::import_subagent_orphaned());
        }
        if self.indexes.insert(header.id.clone(), self.logs.len()).is_some() {
            return Err(messages::import_session_duplicated());
        }
        self.logs.push(Log::new(header));
        Ok(())
    }

    fn add_blob(&mut self, hash: String, base64: &str) -> Result<(), Message> {
        let bytes = BASE64_STANDARD.decode(base64).map_err(|_| messages::import_base64_invalid())?;
        if bytes.len() as u64 > MAX_BLOB_BYTES {
            return Err(messages::import_blob_too_large(MAX_BLOB_BYTES >> 20));
        }
        let blob = Blob::new(&bytes).map_err(Message::untranslated)?;
        if blob.hash != hash {
            return Err(messages::import_hash_mismatch());
        }
        self.contents.insert(hash, Content { blob, image_type: files::image_type(&bytes) });
        Ok(())
    }
}
