//! What a confined command may read and write, stated once for every sandbox.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use files::{Root, home, real_path};
use tempfile::{NamedTempFile, TempDir, TempPath};

/// What a command may write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confinement {
    /// Only the session's temporary directory.
    ReadOnly,
    /// The temporary directory and the workspace.
    Workspace,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Deny,
    Read,
    Write,
}

/// Sorted with ancestors first. The deepest rule for a path applies, and the default is `Access::Read`.
pub type Rules = BTreeMap<PathBuf, Access>;

pub fn get_access(rules: &Rules, path: &Path) -> Access {
    path.ancestors().find_map(|path| rules.get(path)).copied().unwrap_or(Access::Read)
}

pub struct Policy<'a> {
    pub root: &'a Path,
    pub session_directory: &'a SessionDirectory,
    pub rules: Rules,
}

impl<'a> Policy<'a> {
    /// `locked` are paths in the workspace that stay read-only.
    pub fn new(
        workspace: &'a Root,
        session_directory: &'a SessionDirectory,
        confinement: Confinement,
        locked: &[PathBuf],
    ) -> Self {
        // These hold other sessions' temporary directories, other programs' files and the user's keyring.
        let shared = [env::temp_dir(), "/tmp".into(), "/run/user".into(), "/run/secrets".into()];
        let denied = shared.iter().filter_map(|path| real_path(path).ok()).chain(workspace.hidden().iter().cloned());
        let mut rules: Rules = locked.iter().map(|path| (path.clone(), Access::Read)).collect();
        rules.extend(home::toolchains(workspace.hidden()).into_iter().map(|path| (path, Access::Read)));
        rules.extend(denied.map(|path| (path, Access::Deny)));
        let access = if confinement == Confinement::Workspace { Access::Write } else { Access::Read };
        rules.insert(workspace.root().into(), access);
        rules.insert(session_directory.temp(), Access::Write);
        Self { root: workspace.root(), session_directory, rules }
    }

    /// The access to `path` without its own rule.
    pub fn get_inherited_access(&self, path: &Path) -> Access {
        path.parent().map_or(Access::Read, |directory| get_access(&self.rules, directory))
    }

    /// The writable ancestors of a restricted `path`. Renaming one would move `path` out of its rule.
    pub fn list_pinned_ancestors(&self, path: &'a Path) -> Vec<&'a Path> {
        let between = path.ancestors().skip(1).take_while(|directory| !self.rules.contains_key(*directory));
        if self.get_inherited_access(path) == Access::Write { between.collect() } else { Vec::new() }
    }
}

/// A session's private directory, removed on drop.
pub struct SessionDirectory(TempDir);

impl SessionDirectory {
    pub fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("switchback-").permissions(Permissions::from_mode(0o700));
        let session_directory = Self(builder.tempdir_in(env::temp_dir().canonicalize()?)?);
        fs::create_dir(session_directory.temp())?;
        fs::write(session_directory.empty_file(), "")?;
        Ok(session_directory)
    }

    pub fn temp(&self) -> PathBuf {
        self.0.path().join("tmp")
    }

    /// An empty file that commands cannot reach.
    pub fn create_private_file(&self) -> io::Result<TempPath> {
        Ok(NamedTempFile::new_in(&self.0)?.into_temp_path())
    }

    /// Mounted over a hidden file.
    pub fn empty_file(&self) -> PathBuf {
        self.0.path().join("empty")
    }

    /// False after a temporary file cleaner has removed any of its entries.
    pub fn is_intact(&self) -> bool {
        self.temp().is_dir() && self.empty_file().exists()
    }
}
