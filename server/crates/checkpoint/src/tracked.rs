//! The files that git tracks, which checkpoints cover even inside a dependency or build directory.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::ops::Bound;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use parking_lot::Mutex;

/// Caches each repository's file list until its index changes.
#[derive(Default)]
pub struct TrackedFiles(Mutex<HashMap<PathBuf, Listing>>);

struct Listing {
    /// The mtime and the size of the index.
    index_version: (SystemTime, u64),
    paths: BTreeSet<PathBuf>,
}

impl TrackedFiles {
    /// Whether `repository` tracks `path` or a file below it. Both are absolute.
    pub fn contains(&self, repository: &Path, path: &Path) -> bool {
        let Some((index_version, relative)) = get_index_version(repository).zip(path.strip_prefix(repository).ok())
        else {
            return false;
        };
        let mut listings = self.0.lock();
        if listings.get(repository).is_none_or(|listing| listing.index_version != index_version) {
            listings.insert(repository.into(), Listing { index_version, paths: list_tracked_paths(repository) });
        }
        let mut following = listings[repository].paths.range::<Path, _>((Bound::Included(relative), Bound::Unbounded));
        following.next().is_some_and(|tracked| tracked.starts_with(relative))
    }
}

fn get_index_version(repository: &Path) -> Option<(SystemTime, u64)> {
    let mut git_directory = repository.join(".git");
    // In a linked worktree or a submodule, `.git` is a file that names the directory.
    if git_directory.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() < 1 << 16) {
        git_directory = repository.join(std::fs::read_to_string(&git_directory).ok()?.strip_prefix("gitdir:")?.trim());
    }
    let index = git_directory.join("index").metadata().ok().filter(|index| index.is_file())?;
    Some((index.modified().ok()?, index.len()))
}

/// Empty if git is not installed or cannot read the repository.
fn list_tracked_paths(repository: &Path) -> BTreeSet<PathBuf> {
    // This runs outside the sandbox, so the repository must not make git start a program: no monitor, no lazy fetch.
    let output = Command::new("git")
        .args(["-c", "core.fsmonitor=false", "-c", "safe.directory=*", "-C"])
        .arg(repository)
        .args(["ls-files", "-z", "--sparse"])
        .current_dir("/")
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .envs([("GIT_ALLOW_PROTOCOL", ""), ("GIT_NO_LAZY_FETCH", "1")])
        .stdin(Stdio::null())
        .output();
    let names = output.map(|output| output.stdout).unwrap_or_default();
    names.split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(|name| OsStr::from_bytes(name).into()).collect()
}
