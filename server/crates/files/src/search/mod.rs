//! File search by content, by glob and by fuzzy name match.

mod find;
mod grep;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use find::Listing;
use globset::{GlobBuilder, GlobMatcher};
use ignore::{DirEntry, WalkBuilder};

use crate::{Error, Result, Root};

const MAX_PATHS: usize = 500;
const SEARCH_TIMEOUT: Duration = Duration::from_secs(20);
const TIMEOUT_NOTICE: &str = "[The search ran out of time. Narrow it to a folder.]\n";

impl Root {
    /// The files that match, one to a line in path order. A pattern without a slash matches names at any depth.
    pub fn glob(&self, pattern: &str) -> Result<String> {
        let pattern = self.parse_file_pattern(pattern)?;
        let start = self.resolve(&pattern.directory)?;
        let start_time = Instant::now();
        let (mut found, mut count) = (String::new(), 0);
        for entry in self.walk(&self.root().join(start)).filter(|entry| !is_directory(entry)) {
            if start_time.elapsed() > SEARCH_TIMEOUT {
                return Ok(found + TIMEOUT_NOTICE);
            }
            let path = self.relative(entry.path());
            if pattern.matcher.is_match(&path) {
                if count == MAX_PATHS {
                    return Ok(format!("{found}[Only the first {MAX_PATHS} files are shown. Narrow the pattern.]\n"));
                }
                found += &format!("{path}\n");
                count += 1;
            }
        }
        Ok(if count == 0 { "No files match. Ignored files are left out.\n".into() } else { found })
    }

    /// Walks `start` in path order, skipping ignored and hidden entries. Symlinks are not followed.
    fn walk(&self, start: &Path) -> impl Iterator<Item = DirEntry> + use<> {
        // Walking from the root applies the ancestors' ignore files. If they exclude `start`, walk it directly.
        let mut from_root = self.walk_from(self.root(), start).peekable();
        if from_root.peek().is_some() { from_root } else { self.walk_from(start, start).peekable() }
    }

    fn walk_from(&self, top: &Path, start: &Path) -> impl Iterator<Item = DirEntry> + use<> {
        let hidden: Vec<PathBuf> = self.hidden_inside().cloned().collect();
        let start_depth = start.components().count() - top.components().count();
        let start = start.to_owned();
        // Outside a repository, an ignore file above the root (say `*` in a home directory) is not about this project.
        let in_repository = self.root().ancestors().any(|directory| directory.join(".git").exists());
        WalkBuilder::new(top)
            .hidden(false)
            .require_git(in_repository)
            .parents(in_repository && top == self.root())
            .sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()))
            .filter_entry(move |entry| {
                (entry.depth() > start_depth || start.starts_with(entry.path()))
                    && entry.file_name() != ".git"
                    && !hidden.iter().any(|path| path == entry.path())
            })
            .build()
            .flatten()
            .filter(move |entry| entry.depth() >= start_depth)
    }

    fn parse_file_pattern(&self, pattern: &str) -> Result<FilePattern> {
        let relative = Path::new(pattern).strip_prefix(self.root()).ok().and_then(Path::to_str).unwrap_or(pattern);
        let anchored =
            if pattern.contains('/') { relative.trim_start_matches("./").into() } else { format!("**/{pattern}") };
        let glob = GlobBuilder::new(&anchored).literal_separator(true).build();
        let glob = glob.map_err(|source| Error::InvalidGlob { pattern: pattern.into(), source })?;
        let literal = anchored.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
        let directory = literal[..literal.rfind('/').map_or(0, |slash| slash + 1)].into();
        Ok(FilePattern { matcher: glob.compile_matcher(), directory })
    }
}

struct FilePattern {
    matcher: GlobMatcher,
    /// The directory that holds every match.
    directory: String,
}

fn is_directory(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
