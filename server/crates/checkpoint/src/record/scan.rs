//! One pass over the workspace, reading only what differs from the last pass.

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use events::{FileState, OmissionReason};
use rustix::fs::Stat;
use rustix::io::Errno;
use tempfile::TempPath;

use super::Limits;
use super::entry::get_omission_reason;
use super::pack::{ContentLocation, Pack};
use super::targets::MIN_VOLATILE_BYTES;
use super::tree::{Directory, File, Fingerprint, Node, Version};
use crate::rules::{self, ContainsName, RuleCache, Rules};
use crate::secrets::is_secret_path;
use crate::tracked::TrackedFiles;
use crate::{content, disk};

/// Each level holds a directory open and a frame on the stack.
const MAX_DEPTH: usize = 64;

/// What stays the same for every scan of a workspace. Paths are absolute and free of links.
pub struct ScanConfig {
    pub root: PathBuf,
    /// Those below the root.
    pub hidden: Vec<PathBuf>,
    pub limits: Limits,
    pub tracked_files: Arc<TrackedFiles>,
}

impl ScanConfig {
    /// Returns `None` for the root itself, and for a path that is hidden or outside it.
    pub fn to_relative<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let is_hidden = self.hidden.iter().any(|hidden| path.starts_with(hidden));
        path.strip_prefix(&self.root).ok().filter(|relative| !is_hidden && !relative.as_os_str().is_empty())
    }
}

#[derive(Clone)]
pub struct Snapshot {
    /// `None` if the root itself is gone.
    pub root: Option<Node>,
    /// The pack with the contents, or the error that kept it from being written.
    pub pack_path: Result<Arc<TempPath>, io::ErrorKind>,
    pub covered_bytes: u64,
    pub over_limit: bool,
}

impl Snapshot {
    /// The covered entries, with a `/` after a directory's path, and the uncovered paths.
    pub fn flatten(&self) -> (Vec<(String, Version)>, Vec<String>) {
        let (mut versions, mut uncovered_paths) = (Vec::new(), Vec::new());
        let mut queue = Vec::from_iter(self.root.iter().map(|root| (String::new(), root)));
        while let Some((mut path, node)) = queue.pop() {
            match node {
                Node::File(file) => versions.push((path, file.version.clone())),
                Node::Uncovered(_) => uncovered_paths.push(path),
                Node::Directory(directory) => {
                    if !path.is_empty() {
                        path.push('/');
                        let state = FileState::directory(directory.fingerprint.mode & 0o7777);
                        versions.push((path.clone(), Version { state, location: None }));
                    }
                    queue.extend(directory.entries().map(|(name, node)| (format!("{path}{}", name.display()), node)));
                }
            }
        }
        (versions, uncovered_paths)
    }
}

pub fn scan(config: &ScanConfig, pack: &mut Pack, rule_cache: &mut RuleCache, last: Option<&Node>) -> Snapshot {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let rules = rule_cache.start(&config.root);
    let mut scan = Scan {
        config,
        pack_path: Ok(pack.path.clone()),
        pack,
        rule_cache,
        stable_before: now.saturating_sub(config.limits.clock_tick).as_nanos() as i128,
        path: config.root.clone(),
        budgets: [1, 4].map(|divisor| Budget {
            names_left: config.limits.files / divisor,
            bytes_left: config.limits.total_bytes / divisor as u64,
        }),
        covered_bytes: 0,
        over_limit: false,
    };
    let root = match disk::open_root(&config.root).and_then(|root| Ok((rustix::fs::fstat(&root)?, root))) {
        Ok(_) if config.hidden.contains(&config.root) => {
            Some(Node::uncovered(OmissionReason::Excluded, Fingerprint::default()))
        }
        Ok((stat, root)) => Some(scan.scan_directory(&root, Fingerprint::of(&stat), &rules, last, 0)),
        Err(Errno::NOENT) => None,
        Err(_) => Some(Node::uncovered(OmissionReason::Unreadable, Fingerprint::default())),
    };
    Snapshot { root, pack_path: scan.pack_path, covered_bytes: scan.covered_bytes, over_limit: scan.over_limit }
}

struct Budget {
    names_left: usize,
    bytes_left: u64,
}

struct Scan<'a> {
    config: &'a ScanConfig,
    pack: &'a mut Pack,
    pack_path: Result<Arc<TempPath>, io::ErrorKind>,
    rule_cache: &'a mut RuleCache,
    stable_before: i128,
    /// The path of the current entry.
    path: PathBuf,
    /// Indexed by whether an entry is ignored, so that ignored data does not displace source files.
    budgets: [Budget; 2],
    covered_bytes: u64,
    over_limit: bool,
}

/// The directory whose entries are being scanned.
struct DirectoryContext<'a> {
    fd: &'a OwnedFd,
    rules: &'a Rules,
    has: ContainsName<'a>,
    depth: usize,
}

impl Scan<'_> {
    fn scan_directory(
        &mut self,
        fd: &OwnedFd,
        fingerprint: Fingerprint,
        outer: &Rules,
        last: Option<&Node>,
        depth: usize,
    ) -> Node {
        let last = last.and_then(Node::as_directory);
        let unchanged = last.filter(|last| last.is_stable && last.fingerprint == fingerprint);
        let names_left = self.budgets[usize::from(outer.is_ignored)].names_left;
        let list_names = || disk::list(fd, names_left.saturating_add(1)).map(Arc::from);
        let Ok(names) = unchanged.map_or_else(list_names, |last| Ok(last.names.clone())) else {
            return Node::uncovered(OmissionReason::Unreadable, fingerprint);
        };
        let has = |name: &str| names.binary_search_by(|other| other.as_os_str().cmp(name.as_ref())).is_ok();
        let mut rules = self.rule_cache.enter(outer, &self.path, fd, &has);
        rules.is_generated |= depth > 0 && rules::is_marked_generated(&has);
        if rules.excludes(&self.path, &self.config.tracked_files) {
            return Node::uncovered(OmissionReason::Excluded, fingerprint);
        }
        self.budgets[usize::from(outer.is_ignored)].names_left = names_left.saturating_sub(names.len());
        if names.len() > names_left {
            return self.mark_over_limit(fingerprint);
        }
        let same_rules = last.is_some_and(|last| last.rules.same_as(&rules));
        let context = DirectoryContext { fd, rules: &rules, has: &has, depth };
        let mut nodes = Vec::with_capacity(names.len());
        for (index, name) in names.iter().enumerate() {
            let last = unchanged.map_or_else(|| last?.get(name), |last| last.nodes[index].as_ref());
            nodes.push(self.scan_entry(&context, name, last));
        }
        if let Some(last) = unchanged.filter(|last| same_rules && last.nodes.iter().zip(&nodes).all(is_same_node)) {
            return Node::Directory(last.clone());
        }
        Node::Directory(Arc::new(Directory {
            fingerprint,
            is_stable: self.is_older_than_tick(fingerprint),
            rules,
            names,
            nodes,
        }))
    }

    fn scan_entry(&mut self, context: &DirectoryContext, name: &OsStr, last: Option<&Node>) -> Option<Node> {
        let Ok(stat) = disk::stat(context.fd, name) else {
            return Some(Node::uncovered(OmissionReason::Unreadable, Fingerprint::default()));
        };
        let stat = stat?;
        let fingerprint = Fingerprint::of(&stat);
        self.path.push(name);
        let node = match name.to_str() {
            None => Node::uncovered(OmissionReason::Unreadable, fingerprint),
            // These change constantly, so only their creation or deletion is an omission.
            Some(name) if name.eq_ignore_ascii_case(".git") || self.config.hidden.contains(&self.path) => {
                Node::uncovered(OmissionReason::Excluded, Fingerprint::default())
            }
            Some(name) if disk::get_file_type(&stat).is_dir() => {
                self.scan_subdirectory(context, name, fingerprint, last)
            }
            Some(_) if context.rules.excludes(&self.path, &self.config.tracked_files) => {
                Node::uncovered(OmissionReason::Excluded, fingerprint)
            }
            Some(_) if fingerprint.size > self.config.limits.file_bytes => {
                Node::uncovered(OmissionReason::TooLarge, fingerprint)
            }
            Some(_) => {
                // Matching every small file against the patterns would slow the scan down, and change little.
                let is_ignored = context.rules.is_ignored
                    || (fingerprint.size > MIN_VOLATILE_BYTES && context.rules.ignores(&self.path, false));
                self.within_budget(fingerprint, is_ignored, |scan| {
                    let file = scan.scan_file(context.fd, name, &stat, last);
                    file.map_or_else(|reason| Node::uncovered(reason, fingerprint), Node::File)
                })
            }
        };
        self.path.pop();
        Some(node)
    }

    fn scan_subdirectory(
        &mut self,
        context: &DirectoryContext,
        name: &str,
        fingerprint: Fingerprint,
        last: Option<&Node>,
    ) -> Node {
        let rules = context.rules.derive_for_subdirectory(&self.path, name, context.has);
        if rules.excludes(&self.path, &self.config.tracked_files) {
            return Node::uncovered(OmissionReason::Excluded, fingerprint);
        }
        if context.depth == MAX_DEPTH
            || (self.over_limit && self.budgets[usize::from(rules.is_ignored)].names_left == 0)
        {
            return self.mark_over_limit(fingerprint);
        }
        match disk::open_directory(context.fd, name) {
            Ok(fd) => self.scan_directory(&fd, fingerprint, &rules, last, context.depth + 1),
            Err(_) => Node::uncovered(OmissionReason::Unreadable, fingerprint),
        }
    }

    fn scan_file(
        &mut self,
        fd: &OwnedFd,
        name: &OsStr,
        stat: &Stat,
        last: Option<&Node>,
    ) -> Result<Arc<File>, OmissionReason> {
        let fingerprint = Fingerprint::of(stat);
        let last = last.and_then(Node::as_file);
        if let Some(last) = last.filter(|last| last.is_stable && last.fingerprint == fingerprint) {
            return Ok(last.clone());
        }
        let (state, bytes) =
            disk::load(fd, name, stat, self.config.limits.file_bytes).map_err(|error| get_omission_reason(&error))?;
        let location = match last.filter(|last| last.version.state.hash == state.hash) {
            Some(last) => last.version.location.clone(),
            None => Some(Arc::new(self.store_content(name, &bytes).map_err(|_| OmissionReason::Failed)?)),
        };
        Ok(Arc::new(File {
            fingerprint,
            is_stable: self.is_older_than_tick(fingerprint),
            version: Version { state, location },
        }))
    }

    /// The pack is not encrypted, so a secret stays in memory.
    fn store_content(&mut self, name: &OsStr, bytes: &[u8]) -> io::Result<ContentLocation> {
        let stored = content::compress(bytes)?;
        if is_secret_path(&name.to_string_lossy()) {
            return Ok(ContentLocation::Memory(stored));
        }
        self.pack.append(&stored).inspect_err(|error| self.pack_path = Err(error.kind()))
    }

    fn within_budget(
        &mut self,
        fingerprint: Fingerprint,
        is_ignored: bool,
        cover: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        let budget = &mut self.budgets[usize::from(is_ignored)];
        let Some(bytes_left) = budget.bytes_left.checked_sub(fingerprint.size) else {
            return self.mark_over_limit(fingerprint);
        };
        budget.bytes_left = bytes_left;
        self.covered_bytes += fingerprint.size;
        cover(self)
    }

    fn mark_over_limit(&mut self, fingerprint: Fingerprint) -> Node {
        self.over_limit = true;
        Node::uncovered(OmissionReason::OverLimit, fingerprint)
    }

    fn is_older_than_tick(&self, fingerprint: Fingerprint) -> bool {
        fingerprint.changed < self.stable_before
    }
}

fn is_same_node(pair: (&Option<Node>, &Option<Node>)) -> bool {
    match pair {
        (Some(Node::File(a)), Some(Node::File(b))) => Arc::ptr_eq(a, b),
        (Some(Node::Directory(a)), Some(Node::Directory(b))) => Arc::ptr_eq(a, b),
        (Some(Node::Uncovered(a)), Some(Node::Uncovered(b))) => a == b,
        _ => false,
    }
}
