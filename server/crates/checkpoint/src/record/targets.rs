//! Expands a write intent into the covered paths that it changes.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use events::OmissionReason;
use files::WriteKind;

use super::Tracker;
use super::diff::Diff;
use super::entry::get_identity;
use super::tree::Fingerprint;
use crate::rules::Exclusions;
use crate::secrets::is_secret_path;

/// An ignored file above this size is treated as a log or a database: see [`Targets::is_volatile`].
pub const MIN_VOLATILE_BYTES: u64 = 64 << 10;

/// A write to a path relative to the root.
pub type Target = (WriteKind, String);

/// Classifies paths for the duration of one call, so that removing a manifest does not uncover its build directory.
pub struct Targets {
    tracker: Arc<Tracker>,
    exclusions: Exclusions,
    /// The covered paths of each inode that has several.
    hard_links: Option<HashMap<u64, Vec<PathBuf>>>,
    /// The uncovered paths that may have been written, each with its identity before that.
    uncovered: BTreeMap<String, (OmissionReason, Option<Fingerprint>)>,
}

impl Targets {
    pub fn new(tracker: Arc<Tracker>) -> Self {
        let exclusions = Exclusions::with_tracked_files(&tracker.config.root, tracker.config.tracked_files.clone());
        Self { tracker, exclusions, hard_links: None, uncovered: BTreeMap::new() }
    }

    /// Reports the uncovered paths that have changed, and discards the cached classification.
    pub fn reset(&mut self, diff: &mut Diff) {
        for (path, (reason, identity)) in std::mem::replace(self, Self::new(self.tracker.clone())).uncovered {
            if get_identity(&self.tracker.config.root, &path) != identity {
                diff.add_omission(reason, Some(&path));
            }
        }
    }

    pub fn mark_uncovered(&mut self, path: &str, reason: OmissionReason) {
        let root = &self.tracker.config.root;
        self.uncovered.entry(path.into()).or_insert_with(|| (reason, get_identity(root, path)));
    }

    /// Whether `path` is probably a log or a development database, of which a turn stores only the first old content.
    pub fn is_volatile(&mut self, path: &str, size: u64) -> bool {
        size > MIN_VOLATILE_BYTES && !is_secret_path(path) && self.exclusions.is_ignored(path)
    }

    /// Whether the entry at `path` is in a repository's own directory, or is generated and untracked.
    pub fn is_exempt(&mut self, path: &str) -> bool {
        let is_directory = || self.tracker.config.root.join(path).symlink_metadata().is_ok_and(|it| it.is_dir());
        path.split('/').any(|name| name.eq_ignore_ascii_case(".git"))
            || self.exclusions.excludes(path)
            || (is_directory() && self.exclusions.excludes_directory(path))
    }

    /// Whether `path` is exempt and its parent is not. Only such a path is reported as an omission.
    pub fn is_outermost_exempt(&mut self, path: &str) -> bool {
        self.is_exempt(path) && !path.rsplit_once('/').is_some_and(|(parent, _)| self.is_exempt(parent))
    }

    pub fn expand_write(&mut self, kind: WriteKind, path: &Path) -> Result<Vec<Target>, String> {
        let mut targets = Vec::new();
        self.add_target(&mut targets, kind, path)?;
        let is_in_place = matches!(kind, WriteKind::Append | WriteKind::Overwrite | WriteKind::SetMode);
        if is_in_place
            && !targets.is_empty()
            && let Some(file) = path.symlink_metadata().ok().filter(|file| file.is_file() && file.nlink() > 1)
        {
            for link in self.list_hard_links(file.ino()).iter().filter(|link| *link != path) {
                self.add_target(&mut targets, kind, link)?;
            }
        }
        Ok(targets)
    }

    pub fn expand_move(&mut self, from: &Path, to: &Path) -> Result<Vec<Target>, String> {
        let mut targets = Vec::new();
        self.add_target(&mut targets, WriteKind::Replace, from)?;
        let is_source_covered = !targets.is_empty();
        self.add_target(&mut targets, WriteKind::Replace, to)?;
        if targets.is_empty() {
            return Ok(targets);
        }
        for source in self.list_descendants(from, is_source_covered) {
            self.add_target(&mut targets, WriteKind::Replace, &source)?;
            let relative = source.strip_prefix(from).expect("a walk stays below its start");
            self.add_target(&mut targets, WriteKind::Create, &to.join(relative))?;
        }
        Ok(targets)
    }

    fn add_target(&mut self, targets: &mut Vec<Target>, kind: WriteKind, path: &Path) -> Result<(), String> {
        let Some(relative) = self.tracker.config.to_relative(path) else { return Ok(()) };
        let name = relative.to_string_lossy();
        if self.is_exempt(&name) {
            if self.is_outermost_exempt(&name) {
                self.mark_uncovered(&name, OmissionReason::Excluded);
            }
        } else if relative.to_str().is_some() {
            targets.push((kind, name.into()));
        } else if kind.is_destructive() && path.symlink_metadata().is_ok_and(|entry| !entry.is_dir()) {
            return Err(format_refusal(&name, "its name is not valid UTF-8"));
        } else {
            // No identity is the default one, so this is always reported.
            self.uncovered.insert(name.into(), (OmissionReason::Unreadable, Some(Fingerprint::default())));
        }
        Ok(())
    }

    /// Lists an exempt directory itself but, if `skips_exempt`, not its entries.
    fn list_descendants(&mut self, start: &Path, skips_exempt: bool) -> Vec<PathBuf> {
        let is_directory = start.symlink_metadata().is_ok_and(|entry| entry.is_dir());
        let (mut queue, mut paths) = (Vec::from_iter(is_directory.then(|| start.to_owned())), Vec::new());
        while let Some(directory) = queue.pop().filter(|_| paths.len() < self.tracker.config.limits.files) {
            for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
                let path = entry.path();
                let mut is_covered = || {
                    let relative = self.tracker.config.to_relative(&path);
                    relative.is_some_and(|relative| !self.is_exempt(&relative.to_string_lossy()))
                };
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) && (!skips_exempt || is_covered()) {
                    queue.push(path.clone());
                }
                paths.push(path);
            }
        }
        paths
    }

    fn list_hard_links(&mut self, inode: u64) -> Vec<PathBuf> {
        if self.hard_links.is_none() {
            let mut hard_links = HashMap::<_, Vec<_>>::new();
            for path in self.list_descendants(&self.tracker.config.root.clone(), true) {
                if let Some(file) = path.symlink_metadata().ok().filter(|file| file.is_file() && file.nlink() > 1) {
                    hard_links.entry(file.ino()).or_default().push(path);
                }
            }
            self.hard_links = Some(hard_links);
        }
        self.hard_links.as_ref().and_then(|hard_links| hard_links.get(&inode)).cloned().unwrap_or_default()
    }
}

/// The message that the model receives.
pub fn format_refusal(path: &str, cause: &str) -> String {
    format!(
        "Switchback refused to change {path}, because no checkpoint could restore it: {cause}. Do not work around \
         this. Ask the user to make the change, or to switch checkpoints off in Settings."
    )
}
