//! How changes add up.

use std::collections::BTreeMap;

use events::FileChange;

/// The composition of all changes to one path.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    pub whole: FileChange,
    /// The changes, composed where each starts from the previous one's result. Another writer came between any two.
    pub steps: Vec<FileChange>,
}

/// Sorted by path.
pub(crate) fn build_chains(changes: impl Iterator<Item = FileChange>) -> impl Iterator<Item = Chain> {
    let mut by_path = BTreeMap::<String, Chain>::new();
    for change in changes {
        if let Some(chain) = by_path.get_mut(&change.path) {
            chain.whole.after = change.after.clone();
            chain.whole.is_unattributed |= change.is_unattributed;
            match chain.steps.last_mut() {
                Some(last) if last.after == change.before => last.after = change.after,
                _ => chain.steps.push(change),
            }
        } else {
            by_path.insert(change.path.clone(), Chain { whole: change.clone(), steps: vec![change] });
        }
    }
    by_path.into_values()
}

/// What to show for changes in order: each file's first state and its last, sorted by path.
/// A [`crate::Plan`] takes the changes as they were recorded instead.
pub fn net<'a>(changes: impl IntoIterator<Item = &'a FileChange>) -> Vec<FileChange> {
    let files = changes.into_iter().filter(|change| change.directory().is_none()).cloned();
    build_chains(files).map(|chain| chain.whole).filter(|change| change.before != change.after).collect()
}
