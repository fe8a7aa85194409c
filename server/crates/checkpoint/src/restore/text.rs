//! Three-way merge of lines. It works on bytes, so line endings and ASCII-compatible encodings are preserved.
//!
//! Unlike `git merge-file` and `similar::TextMerge`, it does not treat edits of adjacent lines as a conflict.

use std::collections::HashSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this long a diff is still correct but not minimal, which can only enlarge conflicts.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);
const CONTEXT_LINE_COUNT: usize = 2;

/// The input whose lines are taken where edits overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The file on disk.
    Current,
    /// The recorded state that the restore leads to.
    Target,
}

/// A region in which the two resolutions of a file differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    /// Derived from the position and both sides, so a choice does not apply to a hunk that has changed.
    pub id: String,
    /// The 1-based number of the first line, with every hunk kept.
    pub line_number: usize,
    pub context_before: Vec<u8>,
    pub kept: Vec<u8>,
    pub restored: Vec<u8>,
    pub context_after: Vec<u8>,
    /// The position of `kept` in the content with every hunk kept.
    byte_range: Range<usize>,
}

/// Replaces the lines `old` of one text with the lines `new` of another.
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

fn split_lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

/// Edits with only lines that satisfy `is_filler` between them are joined.
fn compute_edits(old: &[&[u8]], new: &[&[u8]], is_filler: fn(&[u8]) -> bool) -> Vec<Edit> {
    let operations = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + DIFF_TIMEOUT));
    let mut edits: Vec<Edit> = Vec::new();
    let (mut old_end, mut new_end) = (0, 0);
    for operation in operations {
        let (old_start, new_start) = (old_end, new_end);
        old_end += operation.old_range().len();
        new_end += operation.new_range().len();
        match edits.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some(last) if old[last.old.end..old_start].iter().all(|line| is_filler(line)) => {
                (last.old.end, last.new.end) = (old_end, new_end);
            }
            _ => edits.push(Edit { old: old_start..old_end, new: new_start..new_end }),
        }
    }
    edits
}

/// An edit of the base, with its new lines.
struct Replacement<'a> {
    range: Range<usize>,
    lines: &'a [&'a [u8]],
}

impl Replacement<'_> {
    fn get_bounds(&self) -> (usize, usize) {
        (self.range.start, self.range.end)
    }

    /// `next` is of the other side, and does not start before this edit.
    fn overlaps(&self, next: &Self) -> bool {
        if next.range.start != self.range.end {
            return next.range.start < self.range.end;
        }
        let has_unknown_order = self.range.is_empty() && next.range.is_empty();
        let joins_lines = !next.lines.is_empty() && self.lines.last().is_some_and(|line| !line.ends_with(b"\n"));
        // Both sides may have made one change that the diffs aligned differently. Merging would duplicate it.
        let added: HashSet<_> = self.lines.iter().filter(|line| !is_punctuation(line)).collect();
        has_unknown_order || joins_lines || next.lines.iter().any(|line| added.contains(line))
    }
}

fn is_punctuation(line: &[u8]) -> bool {
    line.iter().all(|byte| byte.is_ascii_punctuation() || byte.is_ascii_whitespace())
}

/// Applies the edits from `base` to `target` to `current`. Overlapping edits are resolved for `preferred`.
pub fn merge_lines(base: &[u8], current: &[u8], target: &[u8], preferred: Side) -> Vec<u8> {
    let [base, current, target] = [base, current, target].map(split_lines);
    let sides = if preferred == Side::Current { [&current, &target] } else { [&target, &current] };
    let [mut edits, mut other_edits] = sides.map(|lines| {
        let edits = compute_edits(&base, lines, |_| false).into_iter();
        Vec::from_iter(edits.map(|edit| Replacement { range: edit.old, lines: &lines[edit.new] }))
    });
    other_edits.retain(|other| {
        // The edits of one side are disjoint, so it suffices to check the nearest one in each direction.
        let (previous, next) = edits.split_at(edits.partition_point(|edit| edit.get_bounds() < other.get_bounds()));
        !previous.last().is_some_and(|edit| edit.overlaps(other))
            && !next.first().is_some_and(|edit| other.overlaps(edit))
    });
    edits.extend(other_edits);
    edits.sort_by_key(Replacement::get_bounds);

    let (mut merged, mut base_index) = (Vec::<&[u8]>::new(), 0);
    for edit in edits {
        merged.extend(&base[base_index..edit.range.start]);
        merged.extend(edit.lines);
        base_index = edit.range.end;
    }
    merged.extend(&base[base_index..]);
    merged.concat()
}

/// The differences between the two resolutions of a file. A shared blank line or brace does not split a hunk.
pub fn find_hunks(kept: &[u8], restored: &[u8]) -> Vec<Hunk> {
    let (kept, restored) = (split_lines(kept), split_lines(restored));
    let (mut line_index, mut byte_offset) = (0, 0);
    let build_hunk = |Edit { old, new }| {
        byte_offset += kept[line_index..old.start].iter().map(|line| line.len()).sum::<usize>();
        line_index = old.start;
        let (kept_bytes, restored_bytes) = (kept[old.clone()].concat(), restored[new].concat());
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{} {} ", old.start, kept_bytes.len()).as_bytes());
        Hunk {
            id: hasher.update(&kept_bytes).update(&restored_bytes).finalize().to_hex()[..16].to_owned(),
            line_number: old.start + 1,
            context_before: kept[old.start.saturating_sub(CONTEXT_LINE_COUNT)..old.start].concat(),
            context_after: kept[old.end..kept.len().min(old.end + CONTEXT_LINE_COUNT)].concat(),
            byte_range: byte_offset..byte_offset + kept_bytes.len(),
            kept: kept_bytes,
            restored: restored_bytes,
        }
    };
    compute_edits(&kept, &restored, is_punctuation).into_iter().map(build_hunk).collect()
}

/// Replaces `hunks`, which must come from [`find_hunks`] on `kept` and be in order, with their restored lines.
pub fn restore_hunks<'a>(kept: &[u8], hunks: impl Iterator<Item = &'a Hunk>) -> Vec<u8> {
    let (mut content, mut byte_offset) = (Vec::new(), 0);
    for hunk in hunks {
        content.extend(&kept[byte_offset..hunk.byte_range.start]);
        content.extend(&hunk.restored);
        byte_offset = hunk.byte_range.end;
    }
    content.extend(&kept[byte_offset..]);
    content
}
