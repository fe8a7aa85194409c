//! The files that running commands hold open. A write through an open descriptor is not intercepted.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// The paths that `process_ids` and their descendants have open for writing. Empty where there is no `/proc`.
pub fn list_open_files(process_ids: impl IntoIterator<Item = u32>) -> HashSet<PathBuf> {
    let list = |directory: String| fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let (mut queue, mut paths) = (Vec::from_iter(process_ids), HashSet::new());
    while let Some(process_id) = queue.pop() {
        for thread in list(format!("/proc/{process_id}/task")) {
            let children = fs::read_to_string(thread.join("children")).unwrap_or_default();
            queue.extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
        }
        // The mode of a descriptor's link is the descriptor's access mode.
        let is_writable = |link: &PathBuf| link.symlink_metadata().is_ok_and(|metadata| metadata.mode() & 0o200 != 0);
        paths.extend(list(format!("/proc/{process_id}/fd")).filter(is_writable).flat_map(fs::read_link));
    }
    paths
}
