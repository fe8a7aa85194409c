//! Logs of the paths that commands wrote, which distinguish their changes from the user's concurrent ones.
//!
//! The sandbox's supervisor appends each relative path and a NUL. A trailing slash includes all descendants.
//! It deletes a log that it cannot keep complete, and then any change may be the command's.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tempfile::TempPath;

/// `None` for a command whose writes are not intercepted.
pub type WriteLog = Option<TempPath>;

/// The logs of the commands that are running.
#[derive(Default)]
pub struct RunningLogs(Mutex<Vec<Weak<WriteLog>>>);

impl RunningLogs {
    pub fn add(&self, log: &Arc<WriteLog>) {
        let mut logs = self.0.lock();
        logs.retain(|log| log.strong_count() > 0);
        logs.push(Arc::downgrade(log));
    }

    pub fn writes(&self) -> Writes {
        Writes(self.0.lock().iter().filter_map(Weak::upgrade).collect())
    }
}

/// The logs of the commands that were running at one moment.
#[derive(Debug, Default)]
pub struct Writes(Vec<Arc<WriteLog>>);

impl Writes {
    /// Blocks. Returns a predicate for whether the commands may have written a relative path: true if a log is missing.
    pub fn read(&self) -> impl Fn(&str) -> bool + use<> {
        let logs = self.0.iter().map(|log| std::fs::read(log.as_deref()?).ok()).collect::<Option<Vec<_>>>();
        let written: Option<HashSet<Vec<u8>>> = logs
            .filter(|logs| !logs.is_empty())
            .map(|logs| logs.iter().flat_map(|log| log.split(|byte| *byte == 0)).map(Vec::from).collect());
        move |path| {
            let path = format!("{}/", path.trim_end_matches('/'));
            let mut names = path.match_indices('/').map(|(end, _)| &path[..=end]).chain([&path[..path.len() - 1]]);
            written.as_ref().is_none_or(|written| names.any(|name| written.contains(name.as_bytes())))
        }
    }
}
