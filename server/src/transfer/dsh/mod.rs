//! DeepSeek Harness logs, turned into exports.

mod file;
mod row;
mod turns;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use self::file::newest_log;
use protocol::messages;

use self::row::Opening;
use self::turns::Turns;
use super::format::{Header, Line, VERSION};
use super::lines::{self, at_line};
use crate::error::{Error, Result};

const NEWEST_FORMAT: u32 = 4;

/// A log whose first line has been read.
pub struct Source {
    pub path: PathBuf,
    opening: Opening,
}

pub struct Converted {
    pub export: Vec<u8>,
    /// What the user should know was left out.
    pub notes: Vec<String>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let start = file::start(path)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&start);
        let (number, line) = lines::numbered(&text).next().ok_or_else(|| Error::Invalid(messages::import_empty()))?;
        let opening =
            lines::parse::<Opening>(line).map_err(|problem| at_line(number, messages::dsh_not_a_log(problem)))?;
        if opening.version > NEWEST_FORMAT {
            let problem = messages::dsh_version_unsupported(opening.version, NEWEST_FORMAT);
            return Err(at_line(number, problem));
        }
        Ok(Self { path: path.to_owned(), opening })
    }

    pub fn id(&self) -> &str {
        &self.opening.id
    }

    pub fn created_at(&self) -> i64 {
        self.opening.created_at
    }

    /// The folder that the session worked in.
    pub fn directory(&self) -> Option<&Path> {
        self.opening.cwd.as_deref()
    }

    /// For a subagent's log, the session that started it.
    pub fn delegator_id(&self) -> Option<&str> {
        self.opening.parent_session.as_deref().filter(|_| self.opening.origin.as_deref() == Some("subagent"))
    }

    /// Blocking. Its subagents are those of `others` that it started. None when it has no turns.
    pub fn convert(&self, others: &[Source]) -> Result<Option<Converted>> {
        let mut converted = Converted { export: Vec::new(), notes: Vec::new() };
        Line::Export { version: VERSION }.write(&mut converted.export);
        let (mut waiting, mut seen) = (vec![(self, None)], HashSet::from([self.id()]));
        while let Some((source, delegator)) = waiting.pop() {
            let is_first = delegator.is_none();
            let turns = source.turns(&mut converted.notes).map_err(|error| match is_first {
                true => error,
                false => Error::Invalid(messages::dsh_subagent_log(source.path.display(), error.to_message())),
            })?;
            if turns.entries.is_empty() && is_first {
                return Ok(None);
            }
            for child in others.iter().filter(|other| other.delegator_id() == Some(source.id())) {
                if let Some(turn) = turns.turn_at(child.created_at()).filter(|_| seen.insert(child.id())) {
                    waiting.push((child, Some((source.id().to_owned(), turn))));
                }
            }
            let header = Header {
                id: source.id().to_owned(),
                title: turns.title(),
                created_at: source.created_at(),
                parent_id: source.opening.parent_session.clone().filter(|_| source.delegator_id().is_none()),
                delegator,
                read_only: turns.read_only,
                plan_mode: false,
            };
            let blobs = turns.images.into_iter().map(|(hash, bytes)| Line::blob(hash, &bytes));
            let entries = turns.entries.into_iter().map(Box::new).map(Line::Entry);
            [Line::Session(header)]
                .into_iter()
                .chain(blobs)
                .chain(entries)
                .for_each(|line| line.write(&mut converted.export));
        }
        Line::End {}.write(&mut converted.export);
        Ok(Some(converted))
    }

    fn turns(&self, notes: &mut Vec<String>) -> Result<Turns> {
        file::check_size(&self.path)?;
        let first_seq = self.first_own_seq()?;
        let mut turns = Turns::new(file::attachments(&self.path));
        let is_torn = file::rows(&self.path, |row| match row.seq {
            Some(seq) if seq < first_seq => Ok(()),
            _ => turns.add(row),
        })?;
        notes.extend(is_torn.then(|| "its end is torn, so the complete lines were read".to_owned()));
        notes.extend(turns.skipped.iter().map(|(what, count)| format!("left out: {what} ({count})")));
        Ok(turns)
    }

    /// A subagent can start with a copy of its delegator's log, which is imported there.
    fn first_own_seq(&self) -> Result<u64> {
        if self.delegator_id().is_none() {
            return Ok(0);
        }
        let mut seed_end = self.opening.seed_length;
        if seed_end.is_none() {
            file::rows(&self.path, |row| {
                seed_end = row.seq.filter(|_| row.ends_inherited_seed()).or(seed_end);
                Ok(())
            })?;
        }
        Ok(seed_end.unwrap_or(0))
    }
}
