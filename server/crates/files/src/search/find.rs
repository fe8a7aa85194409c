//! Fuzzy search over file and directory names, for `@` references.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::is_directory;
use crate::Root;

const MAX_LISTED_PATHS: usize = 300_000;
/// Bounds staleness from changes that directory mtimes do not show, such as an edited ignore file.
const LISTING_TTL: Duration = Duration::from_secs(30);
/// Timestamps are coarse: a directory modified this recently could change again and keep its mtime.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// The cached paths from the last walk. Checking the directories' mtimes is far cheaper than walking again.
#[derive(Default)]
pub struct Listing {
    paths: Vec<String>,
    directories: Vec<(PathBuf, Option<SystemTime>)>,
    expires: Option<Instant>,
}

impl Listing {
    fn build(workspace: &Root) -> Self {
        let stable_before = SystemTime::now() - CLOCK_TICK;
        let mut listing = Self { expires: Some(Instant::now() + LISTING_TTL), ..Self::default() };
        for entry in workspace.walk(workspace.root()).take(MAX_LISTED_PATHS) {
            if entry.depth() > 0 {
                let slash = if is_directory(&entry) { "/" } else { "" };
                listing.paths.push(format!("{}{slash}", workspace.relative(entry.path())));
            }
            if is_directory(&entry) {
                let time = get_mtime(entry.path()).filter(|time| *time < stable_before || *time > SystemTime::now());
                listing.directories.push((entry.into_path(), time));
            }
        }
        listing
    }

    fn is_current(&self) -> bool {
        self.expires.is_some_and(|expires| Instant::now() < expires)
            && self.directories.iter().all(|(directory, time)| get_mtime(directory) == *time)
    }
}

fn get_mtime(directory: &Path) -> Option<SystemTime> {
    directory.metadata().and_then(|metadata| metadata.modified()).ok()
}

impl Root {
    /// The best matches first. Directories end in a slash.
    pub fn find(&self, query: &str, limit: usize) -> Vec<String> {
        let mut listing = self.listing.lock();
        if !listing.is_current() {
            *listing = Listing::build(self);
        }
        let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let mut matcher = Matcher::new(Config::DEFAULT.match_paths());
        let mut buffer = Vec::new();
        let mut score = |text: &str| pattern.score(Utf32Str::new(text, &mut buffer), &mut matcher);
        let mut ranked: Vec<_> = (listing.paths.iter())
            .filter_map(|path| {
                let (directory, name) = path.trim_end_matches('/').rsplit_once('/').unwrap_or(("", path));
                // A match within the name counts twice.
                Some((Reverse(score(path)? + score(name).unwrap_or(0)), directory.len(), name.len(), path))
            })
            .collect();
        if ranked.len() > limit {
            ranked.select_nth_unstable(limit);
            ranked.truncate(limit);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., path)| path.clone()).collect()
    }
}
