//! Searches file contents with a regular expression.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::sinks::Lossy;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder};
use ignore::DirEntry;
use parking_lot::Mutex;

use super::{FilePattern, SEARCH_TIMEOUT, TIMEOUT_NOTICE};
use crate::content::truncate_line;
use crate::{Error, RelativePath, Result, Root};

const MAX_THREADS: usize = 8;
const MAX_MATCHES: usize = 200;
const MAX_MATCH_CHARS: usize = 300;
const MAX_LINE_BYTES: usize = 16 << 20;

impl Root {
    /// Matches as `path:line:text`, in path order. `path` is a file or directory, and `glob` narrows the files in it.
    pub fn grep(&self, pattern: &str, path: Option<&str>, glob: Option<&str>, ignore_case: bool) -> Result<String> {
        let matcher =
            RegexMatcherBuilder::new().case_insensitive(ignore_case).multi_line(true).crlf(true).build(pattern);
        let matcher = matcher.map_err(Error::InvalidRegex)?;
        let glob = glob.filter(|glob| !glob.is_empty()).map(|glob| self.parse_file_pattern(glob)).transpose()?;
        let start = self.resolve(path.unwrap_or_default())?;
        self.open_entry(&start)?;
        let start = self.root().join(start);
        let is_included = |entry: &DirEntry| {
            let matches_below =
                |glob: &FilePattern, top| entry.path().strip_prefix(top).is_ok_and(|path| glob.matcher.is_match(path));
            entry.file_type().is_some_and(|kind| kind.is_file())
                && glob.as_ref().is_none_or(|glob| matches_below(glob, self.root()) || matches_below(glob, &start))
        };

        let deadline = Instant::now() + SEARCH_TIMEOUT;
        let entries = self.walk(&start).take_while(|_| Instant::now() < deadline);
        let files = Mutex::new(entries.filter(is_included).map(|entry| self.relative(entry.path())).enumerate());
        let (found, count) = (Mutex::new(BTreeMap::new()), AtomicUsize::new(0));
        // Files are dequeued in order and searched completely, so the first matches are deterministic.
        let work = || {
            let mut searcher = build_searcher();
            while count.load(Ordering::Relaxed) <= MAX_MATCHES {
                let Some((index, path)) = files.lock().next() else { break };
                let lines = self.grep_file(&mut searcher, &matcher, &path);
                if lines.as_ref().is_none_or(|lines| !lines.is_empty()) {
                    count.fetch_add(lines.as_ref().map_or(0, Vec::len), Ordering::Relaxed);
                    found.lock().insert(index, lines.ok_or(path));
                }
            }
        };
        thread::scope(|scope| {
            for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) {
                scope.spawn(work);
            }
        });

        let found = found.into_inner();
        let unreadable: Vec<_> = found.values().filter_map(|lines| lines.as_ref().err()).collect();
        let mut matches: Vec<_> = found.values().flatten().flatten().take(MAX_MATCHES).cloned().collect();
        if count.into_inner() > MAX_MATCHES {
            return Ok(format!(
                "{}[Only the first {MAX_MATCHES} matches are shown. Narrow the search.]\n",
                matches.concat()
            ));
        }
        if Instant::now() >= deadline {
            return Ok(matches.concat() + TIMEOUT_NOTICE);
        }
        if matches.is_empty() {
            matches.push("No matches. Ignored and binary files are left out.\n".into());
        }
        if let Some(first) = unreadable.first() {
            matches.push(format!("[{} could not be searched, starting with {first}.]\n", unreadable.len()));
        }
        Ok(matches.concat())
    }

    /// None if the file cannot be read.
    fn grep_file(&self, searcher: &mut Searcher, matcher: &RegexMatcher, path: &RelativePath) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        let sink = Lossy(|number, line: &str| {
            lines.push(format!("{path}:{number}:{}\n", truncate_line(line.trim_end(), MAX_MATCH_CHARS)));
            Ok(lines.len() <= MAX_MATCHES)
        });
        searcher.search_file(matcher, &self.open_entry(path).ok()?, sink).ok()?;
        Some(lines)
    }
}

fn build_searcher() -> Searcher {
    SearcherBuilder::new()
        .line_terminator(grep_matcher::LineTerminator::crlf())
        .binary_detection(BinaryDetection::quit(0))
        .heap_limit(Some(MAX_LINE_BYTES))
        .build()
}
