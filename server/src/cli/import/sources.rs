//! Finding the files to import, and their order.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};

use crate::transfer::{self, dsh};

/// From a DeepSeek Harness home: `sessions`, a project, a session.
const MAX_DEPTH: u32 = 3;
/// Holds the first two lines of an export.
const HEADER_BYTES: u64 = 16 << 10;

#[derive(Default)]
pub(super) struct Sources {
    /// Oldest first, so that a fork finds its parent.
    pub exports: Vec<(i64, PathBuf)>,
    pub logs: Vec<dsh::Source>,
    /// The logs of subagents, which go with the sessions that started them.
    pub subagents: Vec<dsh::Source>,
    pub unreadable: Vec<(PathBuf, anyhow::Error)>,
}

impl Sources {
    pub(super) fn find(paths: &[PathBuf]) -> Self {
        let mut sources = Self::default();
        for path in paths {
            let outcome = if path.is_dir() { sources.add_directory(path) } else { sources.add_file(path) };
            sources.unreadable.extend(outcome.err().map(|error| (path.clone(), error)));
        }
        sources.exports.sort();
        sources.logs.sort_by_key(dsh::Source::created_at);
        let ids: HashSet<String> = sources.logs.iter().map(|log| log.id().to_owned()).collect();
        let has_delegator = |log: &mut dsh::Source| log.delegator_id().is_some_and(|id| ids.contains(id));
        sources.subagents = sources.logs.extract_if(.., has_delegator).collect();
        sources
    }

    fn add_directory(&mut self, directory: &Path) -> anyhow::Result<()> {
        let sessions = directory.join("sessions");
        let mut files = Vec::new();
        match sessions.is_dir() {
            true => list(&sessions, MAX_DEPTH - 1, &mut files)?,
            false => list(directory, MAX_DEPTH, &mut files)?,
        }
        ensure!(!files.is_empty(), "It holds no export and no DeepSeek Harness log.");
        for file in files {
            let outcome = self.add_file(&file);
            self.unreadable.extend(outcome.err().map(|error| (file, error)));
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path) -> anyhow::Result<()> {
        ensure!(path.metadata()?.is_file(), "It is not a regular file.");
        match export_header(path)? {
            Some(header) => self.exports.push((header.created_at, path.to_owned())),
            None => self.logs.push(dsh::Source::open(path).map_err(|error| anyhow!("{error}"))?),
        }
        Ok(())
    }
}

fn export_header(path: &Path) -> std::io::Result<Option<transfer::Header>> {
    let mut start = Vec::new();
    std::fs::File::open(path)?.take(HEADER_BYTES).read_to_end(&mut start)?;
    Ok(transfer::header(&start))
}

/// A session directory gives its log. Any other gives its exports, and what its directories give.
fn list(directory: &Path, depth: u32, found: &mut Vec<PathBuf>) -> anyhow::Result<()> {
    let entries = std::fs::read_dir(directory).with_context(|| format!("cannot list {}", directory.display()))?;
    let (directories, files): (Vec<_>, Vec<_>) =
        entries.flatten().map(|entry| entry.path()).partition(|path| path.is_dir());
    let log = dsh::newest_log(&files);
    let is_export = |path: &&PathBuf| {
        let is_candidate = Some(*path) != log && path.is_file() && path.extension().is_some_and(|it| it == "jsonl");
        is_candidate && !matches!(export_header(path), Ok(None))
    };
    found.extend(files.iter().filter(is_export).chain(log).cloned());
    if depth > 0 {
        directories.iter().try_for_each(|directory| list(directory, depth - 1, found))?;
    }
    Ok(())
}
