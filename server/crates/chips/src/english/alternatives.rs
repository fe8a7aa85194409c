//! Completes the halves of an either/or question that share their words.

use super::words::{ADVERBS, ARTICLES, OBJECTS, PREPOSITIONS};
use crate::rule::among;

/// After these, the thing to be chosen starts.
const LINKS: &str = "be is are am like use using";
/// Verbs that are complete with no object.
const INTRANSITIVE: &str = "continue proceed stop wait commit push";

/// "use tabs" and "spaces for indentation" give "use tabs for indentation" and "use spaces for indentation".
pub fn complete(first: &str, fragment: &str) -> (String, String) {
    let (words, other): (Vec<&str>, Vec<&str>) = (first.split(' ').collect(), fragment.split(' ').collect());
    let start = start_of_choice(&words, &other);
    let is_number = |word: &str| word.parse::<f64>().is_ok();
    let shared = if is_number(words[words.len() - 1]) && is_number(other[0]) {
        Some(1)
    } else {
        let is_plain = |word: &&str| !among(PREPOSITIONS, word) && !among(ADVERBS, word);
        let opens_tail = |at: &usize| among("for in on when by as", other[*at]);
        (1..other.len()).find(opens_tail).filter(|_| words[start..].iter().all(is_plain) && is_plain(&other[0]))
    };
    let tail = &other[shared.unwrap_or(other.len())..];
    ([&words, tail].concat().join(" "), [&words[..start], &other].concat().join(" "))
}

/// Where, in `words`, the part starts that `other` would replace.
fn start_of_choice(words: &[&str], other: &[&str]) -> usize {
    let last = |test: &dyn Fn(&str) -> bool| (1..words.len()).rev().find(|&at| test(words[at]));
    let final_word = words.len() - 1;
    let by_likeness = if among(PREPOSITIONS, other[0]) || among(ADVERBS, other[0]) && other.len() == 1 {
        last(&|word| word == other[0])
            .or(among(ADVERBS, words[final_word]).then_some(final_word))
            .or(last(&|word| among(PREPOSITIONS, word)))
            .or(Some(words.len()))
    } else if among(ADVERBS, other[0]) {
        last(&|word| word == other[1]).or(last(&|word| among(ARTICLES, word) || word == "all"))
    } else {
        other[0]
            .starts_with(|c: char| c.is_ascii_digit())
            .then(|| last(&|word| word.starts_with(|c: char| c.is_ascii_digit())))
            .flatten()
    };
    by_likeness.unwrap_or_else(|| {
        let link = (1..final_word).rev().find(|&at| among(PREPOSITIONS, words[at]) || among(LINKS, words[at]));
        let start = link.map_or(if words.len() > 2 && among(OBJECTS, words[1]) { 2 } else { 1 }, |at| at + 1);
        // In "make the field optional or required", one word stands against one word.
        if other.len() == 1 && words.len() > start + 2 { final_word } else { start.min(words.len()) }
    })
}

/// "keep" and "remove the flag" give "keep the flag".
pub fn share_object(first: &str, second: &str) -> Option<String> {
    let (_, object) = second.split_once(' ')?;
    let word = crate::text::first_word(object).0;
    let is_object = among(ARTICLES, word) || among(OBJECTS, word) || word.starts_with(crate::text::is_stand_in);
    (is_object && !first.contains(' ') && !among(INTRANSITIVE, first)).then(|| format!("{first} {object}"))
}
