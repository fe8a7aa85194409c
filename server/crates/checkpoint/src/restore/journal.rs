//! Turning a plan and the user's choices into the exact steps of a restore.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use events::{FileChange, FileState, Journal};
use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::merge::{ContentLookup, Version};
use super::plan::{Inspected, Plan};
use super::root::{DiskState, Root};
use crate::content::{self, Contents};
use crate::error::{Error, PathContext};

/// Compressed.
const MAX_SNAPSHOT_BYTES: usize = 512 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resolution {
    Keep,
    /// Holds only while the file still has the [`Inspected::current`] state that the user saw.
    Overwrite {
        seen: Option<FileState>,
    },
    /// Merges the file. Maps the id of each [`crate::Hunk`] to whether it is restored rather than kept.
    Hunks(HashMap<String, bool>),
}

/// Both must be durable before [`crate::apply`] is called.
#[derive(Debug)]
pub struct Prepared {
    pub journal: Journal,
    /// The safety snapshot: what the restore will overwrite or delete. Also the results of merges.
    pub contents: Contents,
}

/// Changes nothing. Refuses with [`Error::Conflicts`] unless every conflict has a resolution that still holds.
pub fn prepare(
    root: &Path,
    plan: &Plan,
    resolutions: &HashMap<String, Resolution>,
    contents: ContentLookup,
) -> Result<Prepared, Error> {
    let root = Root::open(root)?;
    let mut files = plan.inspect_in(&root, contents)?;
    let mut overwritten_paths = Vec::new();
    files.retain_mut(|file| match resolutions.get(&file.path) {
        Some(Resolution::Keep) => false,
        Some(Resolution::Hunks(choices)) => {
            let resolved = file.overlaps.as_ref().and_then(|overlaps| overlaps.resolve(|id| choices.get(id).copied()));
            let Some(Version { state, bytes }) = resolved else { return true };
            (file.target, file.merged_content, file.conflict) = (Some(state), bytes, None);
            let is_changed = file.target != file.current;
            if is_changed && choices.values().any(|is_restored| *is_restored) {
                overwritten_paths.push(file.path.clone());
            }
            is_changed
        }
        Some(Resolution::Overwrite { .. }) | None => {
            overwritten_paths.extend(file.conflict.map(|_| file.path.clone()));
            true
        }
    });
    let may_overwrite = |file: &Inspected| {
        let agreed = Resolution::Overwrite { seen: file.current.clone() };
        file.conflict.is_none_or(|conflict| conflict.can_overwrite() && resolutions.get(&file.path) == Some(&agreed))
    };
    let layout = Layout::after(&root, files.iter().filter(|file| may_overwrite(file)));
    let mut refused = layout.find_blocked()?;
    refused.extend(files.iter().filter(|file| !may_overwrite(file)).map(|file| file.path.clone()));
    if !refused.is_empty() {
        return Err(Error::Conflicts(refused.into_iter().collect()));
    }

    let contents = take_snapshot(&root, &files)?;
    let mut changes = layout.directory_changes(&plan.directories)?;
    changes.extend(files.into_iter().map(|file| FileChange::new(file.path, file.current, file.target)));
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Prepared {
        journal: Journal { id: format!("{:016x}", fastrand::u64(..)), changes, overwritten_paths },
        contents,
    })
}

fn take_snapshot(root: &Root, files: &[Inspected]) -> Result<Contents, Error> {
    let mut contents = BTreeMap::new();
    let mut total = 0;
    for file in files {
        match root.read_state(&file.path)? {
            found if !found.is(file.current.as_ref()) => return Err(Error::Conflicts(vec![file.path.clone()])),
            DiskState::File(state, bytes) if !contents.contains_key(&state.hash) => {
                let stored = content::compress(&bytes).at(&file.path)?;
                total += stored.len();
                contents.insert(state.hash, stored);
            }
            _ => {}
        }
        if let Some((state, bytes)) = file.target.as_ref().zip(file.merged_content.as_ref()) {
            contents.insert(state.hash.clone(), content::compress(bytes).at(&file.path)?);
        }
        if total > MAX_SNAPSHOT_BYTES {
            return Err(Error::SnapshotTooLarge);
        }
    }
    Ok(contents.into_iter().collect())
}
