//! Which links may be followed, and addresses in plain text.

use std::ops::Range;

use crate::escape;

const PROTOCOLS: [&str; 3] = ["http://", "https://", "mailto:"];

/// Writes the opening tag of a link, and returns its closing tag.
pub fn open(html: &mut String, target: &str, title: &str, image: bool) -> &'static str {
    let allowed = |protocol: &&str| target.get(..protocol.len()).is_some_and(|it| it.eq_ignore_ascii_case(protocol));
    if !PROTOCOLS.iter().any(allowed) {
        return open_dead(html, target);
    }
    html.push_str(if image { "<a class=\"image-link\" href=\"" } else { "<a href=\"" });
    pulldown_cmark_escape::escape_href(&mut *html, target).expect("writing to a string cannot fail");
    if !title.is_empty() {
        html.push_str("\" title=\"");
        escape(html, title);
    }
    html.push_str("\" target=\"_blank\" rel=\"noopener noreferrer\">");
    "</a>"
}

/// As [`open`], for a link that goes nowhere.
pub fn open_dead(html: &mut String, target: &str) -> &'static str {
    html.push_str("<span class=\"dead-link\" title=\"");
    escape(html, target);
    html.push_str("\">");
    "</span>"
}

/// The first web address in `text`, without the punctuation of the sentence around it.
pub fn find_address(text: &str) -> Option<Range<usize>> {
    text.match_indices("http").find_map(|(start, _)| {
        let rest = &text[start..];
        let protocol = PROTOCOLS.iter().find(|protocol| rest.starts_with(**protocol))?;
        let mut brackets = 0;
        let length = rest.find(|c: char| {
            brackets += i32::from("([".contains(c)) - i32::from(")]".contains(c));
            brackets < 0 || !c.is_ascii_graphic() || "<>\"`{}".contains(c)
        });
        let address = rest[..length.unwrap_or(rest.len())].trim_end_matches(|c| ".,:;!?'*_~".contains(c));
        (address.len() > protocol.len()).then_some(start..start + address.len())
    })
}
