//! Turns a policy into bubblewrap's mounts and namespaces.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, io};

use crate::policy::{Access, Policy};

const ISOLATION: &str = "--unshare-all --cap-drop ALL --ro-bind / / --dev /dev --proc /proc";

pub fn build_wrapper(policy: &Policy) -> io::Result<Vec<OsString>> {
    let mut arguments = vec![find_bwrap(policy.root)?.into()];
    arguments.extend(ISOLATION.split(' ').map(OsString::from));
    let mut add = |flag: &str, paths: &[&Path]| {
        arguments.push(flag.into());
        arguments.extend(paths.iter().map(OsString::from));
    };
    let (mut pinned, mut masks) = (BTreeSet::new(), Vec::new());
    for (path, &access) in policy.rules.iter().filter(|(path, _)| path.exists()) {
        // A mount point cannot be renamed or removed.
        for directory in
            policy.list_pinned_ancestors(path).into_iter().rev().filter(|directory| pinned.insert(*directory))
        {
            add("--bind", &[directory, directory]);
        }
        match access {
            Access::Write => add("--bind", &[path, path]),
            Access::Read => add("--ro-bind", &[path, path]),
            Access::Deny if policy.get_inherited_access(path) == Access::Deny => {}
            // Many programs write to /tmp whatever TMPDIR says.
            Access::Deny if path == Path::new("/tmp") => add("--tmpfs", &[path]),
            Access::Deny if path.is_dir() => {
                add("--tmpfs", &[path]);
                masks.push(path);
            }
            Access::Deny => add("--ro-bind", &[&policy.session_directory.empty_file(), path]),
        }
    }
    // Last, because the workspace may have to be mounted inside a mask.
    for mask in masks {
        add("--remount-ro", &[mask]);
    }
    add("--chdir", &[policy.root]);
    add("--", &[]);
    Ok(arguments)
}

/// Searches `PATH`, skipping `root`, where a command could have created a `bwrap`.
fn find_bwrap(root: &Path) -> io::Result<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(|directory| directory.is_absolute())
        .filter_map(|directory| directory.join("bwrap").canonicalize().ok())
        .find(|program| !program.starts_with(root))
        .ok_or_else(|| io::Error::other("bwrap is not installed"))
}
