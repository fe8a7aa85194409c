//! The process's allowance of open files, of which each socket takes one.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Commands inherit the allowance, and some programs do work for each file that they could open.
const TARGET_FILE_LIMIT: u64 = 65_536;
const MAX_SOCKETS: u64 = 10_000;

/// Raises the allowance from the usual 1,024 where the system permits, and returns how many sockets may be open.
/// They get half at most, so that turns can still reach their providers and their files.
pub(super) fn make_room_for_sockets() -> usize {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let (had, target) = (current.unwrap_or(u64::MAX), maximum.unwrap_or(u64::MAX).min(TARGET_FILE_LIMIT));
    let is_raised = had < target && setrlimit(Resource::Nofile, Rlimit { current: Some(target), maximum }).is_ok();
    let files = if is_raised { target } else { had };
    MAX_SOCKETS.min(files / 2) as usize
}
