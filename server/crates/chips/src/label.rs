//! The few words on a chip's button.

use crate::text::{capitalized, is_han};

/// In columns: a Chinese character takes two.
const MAX_WIDTH: usize = 44;
/// A label that is cut keeps at least this much.
const MIN_WIDTH: usize = 12;

crate::rule::rules! {
    /// Words that the button can do without.
    PREAMBLE = [r"^(?:go with|I'd like) ", "^就选"];
    /// Opens a purpose or a circumstance. "And" is not here: a label must not seem whole while it hides an action.
    DETAIL = [r" (?:so|to (?:confirm|make|avoid|keep|see|check|prevent|catch|cover|match)|before|because|instead|rather|while|that|for|with|using|as well|in|on)\b"];
}

/// The start of `phrase`, cut between words if it is long.
pub fn shortened(phrase: &str) -> String {
    let line = phrase.lines().next().unwrap_or_default().replace('`', "");
    let is_code = PREAMBLE.after(phrase).starts_with('`');
    let line = PREAMBLE.after(&line);
    let line = if is_code { line.to_owned() } else { capitalized(line) };
    let Some(limit) = end_of_width(&line, MAX_WIDTH) else { return line };
    let hides_nothing = |at: &usize| {
        *at >= MIN_WIDTH && *at <= limit && !line[*at..].contains(" and ") && !line[*at..].contains(" then ")
    };
    if let Some(end) = DETAIL.regex().find_iter(&line).map(|found| found.start()).filter(hides_nothing).last() {
        return line[..end].trim_end_matches(',').to_owned();
    }
    let is_gap = |c: char| c == ' ' || is_han(c);
    // A long identifier is kept whole.
    let end = line[..limit]
        .rfind(is_gap)
        .filter(|end| *end >= MIN_WIDTH)
        .or(line[limit..].find(is_gap).map(|end| limit + end));
    end.map_or_else(|| line.clone(), |end| format!("{}…", line[..end].trim_end_matches([',', '，', '、', ' '])))
}

/// Where `text` grows wider than `columns`, if it does.
fn end_of_width(text: &str, columns: usize) -> Option<usize> {
    let mut width = 0;
    text.find(|c: char| {
        width += if is_han(c) { 2 } else { 1 };
        width > columns
    })
}
