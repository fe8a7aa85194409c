//! Summarizes a change: its kind, and the counts of added and removed lines.

use std::time::{Duration, Instant};

use events::{ChangeKind, ChangedFile, FileChange};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this long the counts may be higher than those of the shortest diff.
const DIFF_TIMEOUT: Duration = Duration::from_millis(500);
/// The lines of a larger file are not counted, since the diff needs memory for each line.
const MAX_COUNTED_BYTES: usize = 16 << 20;

/// A missing file's content is empty; content that has expired is None.
pub fn summarize_change(change: &FileChange, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> ChangedFile {
    let kind = match (&change.before, &change.after) {
        (None, _) => ChangeKind::Created,
        (_, None) => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    };
    let contents = before.zip(after);
    let binary = contents.as_ref().is_some_and(|(before, after)| before.contains(&0) || after.contains(&0));
    let counted = contents.filter(|(before, after)| !binary && before.len().max(after.len()) <= MAX_COUNTED_BYTES);
    let (added, removed) = counted.map_or((0, 0), |(old, new)| count_changed_lines(&old, &new));
    ChangedFile { path: change.path.clone(), kind, added, removed, binary }
}

/// Lines added and removed.
fn count_changed_lines(before: &[u8], after: &[u8]) -> (u32, u32) {
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.split_inclusive(|byte| *byte == b'\n')));
    let ops = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + DIFF_TIMEOUT));
    let changes = ops.iter().filter(|op| op.tag() != DiffTag::Equal);
    changes.fold((0, 0), |sum, op| (sum.0 + op.new_range().len() as u32, sum.1 + op.old_range().len() as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_counted_by_their_bytes() {
        assert_eq!(count_changed_lines(b"", b"a\nb"), (2, 0));
        assert_eq!(count_changed_lines(b"a\nb\nc\n", b"b\nx\ny\n"), (2, 2));
        assert_eq!(count_changed_lines(b"caf\xe9\n", b"caf\xe8\n"), (1, 1));
    }
}
