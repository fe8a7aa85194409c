//! Three-way merge of one file: its existence, type, mode and content.

use std::io;

use events::{FileChange, FileState};

use super::text::{self, Hunk, Side};
use crate::content;
use crate::error::Error;
use crate::secrets::is_secret_path;

/// A larger file is resolved whole.
const MAX_MERGE_BYTES: usize = 8 << 20;

/// Returns the stored (zstd) bytes for a hash, or `None` if they have expired.
pub type ContentLookup<'a> = &'a mut dyn FnMut(&str) -> io::Result<Option<Vec<u8>>>;

/// A file's state. `bytes` is `None` where they are in the store or on disk under `state.hash`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub state: FileState,
    pub bytes: Option<Vec<u8>>,
}

impl Version {
    fn from_bytes(bytes: Vec<u8>, mode: u32) -> Self {
        Self { state: FileState { hash: content::hash(&bytes), mode, link: false }, bytes: Some(bytes) }
    }
}

pub enum Merge {
    /// `None` deletes the file.
    Clean(Option<Version>),
    Overlapping(Overlaps),
    /// A conflict that is not about lines, such as an edit against a deletion, or two edits of a binary file.
    Unmergeable,
}

/// A merged text whose overlapping edits need a choice each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overlaps {
    pub hunks: Vec<Hunk>,
    /// The content with every hunk kept.
    kept: Vec<u8>,
    mode: u32,
}

impl Overlaps {
    /// Returns `None` unless `should_restore` has an answer for each hunk's id.
    pub(super) fn resolve(&self, should_restore: impl Fn(&str) -> Option<bool>) -> Option<Version> {
        let answers = self.hunks.iter().map(|hunk| should_restore(&hunk.id)).collect::<Option<Vec<_>>>()?;
        let restored = self.hunks.iter().zip(answers).filter_map(|(hunk, is_restored)| is_restored.then_some(hunk));
        Some(Version::from_bytes(text::restore_hunks(&self.kept, restored), self.mode))
    }
}

/// Applies `steps` in order to `current`, the file on disk.
///
/// The steps are applied once for each side of a conflict, and the differences between the two results are the hunks.
/// So conflicts in several steps need only one round of choices.
pub fn merge_file(steps: &[FileChange], current: Option<Version>, contents: ContentLookup) -> Result<Merge, Error> {
    let mut merger = Merger { path: &steps[0].path, contents };
    match merger.merge_steps(steps, current) {
        Ok(merge) => Ok(merge),
        Err(Failure::Unmergeable) => Ok(Merge::Unmergeable),
        Err(Failure::Lookup(source)) => Err(Error::Lookup { path: merger.path.to_owned(), source }),
    }
}

enum Failure {
    Unmergeable,
    Lookup(io::Error),
}

struct Merger<'a> {
    path: &'a str,
    contents: &'a mut dyn FnMut(&str) -> io::Result<Option<Vec<u8>>>,
}

/// Returns `None` if the two sides changed `base` differently.
fn merge_values<T: PartialEq>(base: T, current: T, target: T) -> Option<Side> {
    if current == target || base == target { Some(Side::Current) } else { (current == base).then_some(Side::Target) }
}

impl Merger<'_> {
    fn merge_steps(&mut self, steps: &[FileChange], current: Option<Version>) -> Result<Merge, Failure> {
        let (mut kept, mut restored) = (current.clone(), current);
        for step in steps {
            kept = self.merge_step(step, kept, Side::Current)?;
            restored = self.merge_step(step, restored, Side::Target)?;
        }
        if kept.as_ref().map(|version| &version.state) == restored.as_ref().map(|version| &version.state) {
            return Ok(Merge::Clean(kept));
        }
        let (kept, restored) = kept.zip(restored).ok_or(Failure::Unmergeable)?;
        let mode = kept.state.mode;
        let (kept, restored) = (self.load_text(kept)?, self.load_text(restored)?);
        Ok(Merge::Overlapping(Overlaps { hunks: text::find_hunks(&kept, &restored), kept, mode }))
    }

    fn merge_step(
        &mut self,
        step: &FileChange,
        current: Option<Version>,
        preferred: Side,
    ) -> Result<Option<Version>, Failure> {
        let [base, target] =
            [&step.before, &step.after].map(|state| state.clone().map(|state| Version { state, bytes: None }));
        match merge_values(step.before.as_ref(), current.as_ref().map(|version| &version.state), step.after.as_ref()) {
            Some(Side::Current) => return Ok(current),
            Some(Side::Target) => return Ok(target),
            None => {}
        }
        let (Some(base), Some(current), Some(target)) = (base, current, target) else {
            return Err(Failure::Unmergeable);
        };
        if base.state.link || current.state.link || target.state.link {
            return Err(Failure::Unmergeable);
        }
        let mode = match merge_values(base.state.mode, current.state.mode, target.state.mode) {
            Some(Side::Current) => current.state.mode,
            Some(Side::Target) => target.state.mode,
            None => return Err(Failure::Unmergeable),
        };
        let mut merged = match merge_values(&base.state.hash, &current.state.hash, &target.state.hash) {
            Some(Side::Current) => current,
            Some(Side::Target) => target,
            None => {
                let (current, base, target) =
                    (self.load_text(current)?, self.load_text(base)?, self.load_text(target)?);
                Version::from_bytes(text::merge_lines(&base, &current, &target, preferred), mode)
            }
        };
        merged.state.mode = mode;
        Ok(Some(merged))
    }

    fn load_text(&mut self, version: Version) -> Result<Vec<u8>, Failure> {
        // Hunks would expose the content.
        if is_secret_path(self.path) {
            return Err(Failure::Unmergeable);
        }
        let bytes = version.bytes.map_or_else(|| self.load_content(&version.state.hash), Ok)?;
        let is_text = !version.state.link && bytes.len() <= MAX_MERGE_BYTES && !bytes.contains(&0);
        if is_text { Ok(bytes) } else { Err(Failure::Unmergeable) }
    }

    fn load_content(&mut self, hash: &str) -> Result<Vec<u8>, Failure> {
        let stored = (self.contents)(hash).map_err(Failure::Lookup)?;
        let bytes = stored.and_then(|stored| content::decompress(&stored).ok());
        bytes.filter(|bytes| content::hash(bytes) == hash).ok_or(Failure::Unmergeable)
    }
}
