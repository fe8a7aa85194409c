//! Finds the repositories below a root, and their protected paths: settings, hooks and pointers to git directories.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use files::{RelativePath, Root, home, load_file, real_path};

use crate::config;

/// The breadth-first search for nested repositories runs before and after every command, so it is bounded.
const MAX_NAMES_SEARCHED: usize = 10_000;
const PROTECTED_NAMES: [&str; 4] = ["config", "config.worktree", "commondir", "hooks"];

/// Whether content written to `path` could later run outside the sandbox.
pub fn is_protected(workspace: &Root, path: &RelativePath) -> bool {
    let absolute = workspace.root().join(path);
    let lowercase = |path: &Path| PathBuf::from(path.as_os_str().to_ascii_lowercase());
    absolute.iter().any(|name| name.eq_ignore_ascii_case(".git"))
        || (Repositories::find_all(workspace)
            .protected_paths_and_targets(workspace)
            .into_iter()
            .chain(home::startup_files()))
        .any(|protected| lowercase(&absolute).starts_with(lowercase(&protected)))
}

/// The existing protected paths of the root's own repository and its submodules, for a sandbox to make read-only.
/// Other repositories and work trees are left to the [`crate::Guard`], so that commands can still move and delete them.
pub fn find_lockable_paths(workspace: &Root) -> Vec<PathBuf> {
    let mut paths = Repositories::from_dot_gits(workspace, vec![workspace.root().join(".git")])
        .protected_paths_and_targets(workspace);
    let worktrees = workspace.root().join(".git/worktrees");
    paths.retain(|path| {
        !path.starts_with(&worktrees) && path.exists() && real_path(path).is_ok_and(|real| real == *path)
    });
    paths
}

pub struct Repositories {
    /// Each entry named `.git`: a directory, or a file or symlink that points to one. Also each bare repository.
    dot_gits: Vec<PathBuf>,
    pub git_dirs: BTreeSet<PathBuf>,
}

impl Repositories {
    pub fn find_all(workspace: &Root) -> Self {
        let mut dot_gits = Vec::new();
        let mut directories = VecDeque::from([workspace.root().to_owned()]);
        let hidden: Vec<_> = workspace.hidden_inside().collect();
        let mut remaining_names = MAX_NAMES_SEARCHED;
        while let Some(directory) = directories.pop_front() {
            dot_gits.extend(Some(directory.join(".git")).filter(|path| path.symlink_metadata().is_ok()));
            if remaining_names == 0 {
                continue;
            }
            for entry in directory.read_dir().into_iter().flatten().flatten().take(remaining_names) {
                remaining_names -= 1;
                if entry.file_name() == "HEAD"
                    && ["objects", "commondir"].iter().any(|name| directory.join(name).exists())
                {
                    dot_gits.push(directory.clone());
                }
                let is_directory = entry.file_type().is_ok_and(|kind| kind.is_dir());
                if is_directory && entry.file_name() != ".git" && !hidden.contains(&&entry.path()) {
                    directories.push_back(entry.path());
                }
            }
        }
        Self::from_dot_gits(workspace, dot_gits)
    }

    fn from_dot_gits(workspace: &Root, dot_gits: Vec<PathBuf>) -> Self {
        let mut git_dirs = BTreeSet::new();
        let mut pending: Vec<_> = dot_gits.iter().filter_map(|path| resolve_git_dir(workspace, path)).collect();
        while let Some(git_dir) = pending.pop() {
            if git_dirs.insert(git_dir.clone()) {
                pending.extend(resolve_git_dir(workspace, &git_dir.join("commondir")));
                collect_git_dirs(&git_dir.join("modules"), &mut pending);
                collect_git_dirs(&git_dir.join("worktrees"), &mut pending);
            }
        }
        Self { dot_gits, git_dirs }
    }

    pub fn protected_paths(&self) -> impl Iterator<Item = PathBuf> {
        let pointers = self.dot_gits.iter().filter(|path| !self.git_dirs.contains(*path)).cloned();
        pointers.chain(self.git_dirs.iter().flat_map(|git_dir| PROTECTED_NAMES.map(|name| git_dir.join(name))))
    }

    /// Adds the paths that these refer to: included config files, `core.hooksPath` and symlink targets.
    pub fn protected_paths_and_targets(&self, workspace: &Root) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.protected_paths().collect();
        for git_dir in &self.git_dirs {
            for (key, value) in config::parse_settings(&read_text(workspace, &git_dir.join("config"))) {
                let base = if key == "core.hookspath" {
                    git_dir.parent()
                } else {
                    (key.starts_with("include") && key.ends_with(".path")).then_some(git_dir.as_path())
                };
                paths.extend(base.and_then(|base| resolve_inside(workspace, &base.join(value))));
            }
        }
        let named = paths.iter().filter(|path| !path.ends_with(".git"));
        let links = named.flat_map(|path| list_children(path).chain([path.clone()])).filter(|path| path.is_symlink());
        let targets: Vec<_> = links.filter_map(|link| resolve_inside(workspace, &link)).collect();
        paths.extend(targets);
        paths
    }
}

/// Resolves a `.git` or `commondir` entry to a git directory inside `workspace`.
pub fn resolve_git_dir(workspace: &Root, path: &Path) -> Option<PathBuf> {
    if path.symlink_metadata().ok()?.is_dir() {
        return Some(path.into());
    }
    let text = read_text(workspace, path);
    let target =
        if path.is_dir() { path.into() } else { path.parent()?.join(text.trim_start_matches("gitdir: ").trim_end()) };
    resolve_inside(workspace, &target).filter(|target| is_git_dir(target))
}

fn is_git_dir(directory: &Path) -> bool {
    directory.join("HEAD").symlink_metadata().is_ok()
}

/// A submodule's name may hold slashes, so its git directory can lie at any depth.
fn collect_git_dirs(directory: &Path, found: &mut Vec<PathBuf>) {
    if directory.is_symlink() {
        return;
    }
    for child in list_children(directory) {
        if !child.is_symlink() && is_git_dir(&child) { found.push(child) } else { collect_git_dirs(&child, found) }
    }
}

pub fn list_children(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn resolve_inside(workspace: &Root, path: &Path) -> Option<PathBuf> {
    let real = workspace.root().join(workspace.resolve(path.to_str()?).ok()?);
    (real != workspace.root()).then_some(real)
}

fn read_text(workspace: &Root, path: &Path) -> String {
    let bytes = || load_file(&workspace.open_entry(&workspace.resolve(path.to_str()?).ok()?).ok()?).ok()?;
    String::from_utf8_lossy(&bytes().unwrap_or_default()).into()
}
