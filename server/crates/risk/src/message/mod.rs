//! Classifies a message in English or Chinese: what it asks for itself, then what it agrees to.

mod grammar;
mod offer;
mod rules;
mod tokens;
mod words;

use grammar::{TokenizedText, Voice};
use offer::Reply;

use crate::Finding;

const MAX_MESSAGE_BYTES: usize = 64 << 10;
/// An offer closes a reply, so only the end of a longer one is read.
const MAX_REPLY_BYTES: usize = 32 << 10;
/// The ways to name the first option, the second and so on.
const POSITIONS: [&str; 5] = [
    "1|a|one|first|former|一|前者",
    "2|b|two|second|latter|二|后者",
    "3|c|three|third|三",
    "4|d|four|fourth|四",
    "5|e|five|fifth|五",
];

pub fn classify(text: &str, reply: &str) -> Option<Finding> {
    if text.len() > MAX_MESSAGE_BYTES {
        return Some(Finding::unchecked());
    }
    let message = TokenizedText::new(text, Voice::Request);
    rules::classify(&message, 0).or_else(|| {
        let reply = || Reply::parse(&reply[reply.ceil_char_boundary(reply.len().saturating_sub(MAX_REPLY_BYTES))..]);
        match chosen(&message).as_slice() {
            [] => accepts(&message).then(|| reply().classify_offer())?,
            positions => {
                let reply = reply();
                positions.iter().find_map(|position| reply.classify_option(*position))
            }
        }
    })
}

fn position(word: &str) -> Option<usize> {
    POSITIONS.iter().position(|names| crate::table::fits(names, &word.to_lowercase())).map(|index| index + 1)
}

/// The options that the message picks: "2", "go with the second one", "option B, and add a test".
fn chosen(message: &TokenizedText) -> Vec<usize> {
    let all = 0..message.tokens.len();
    let position = |at| position(message.spelling(at));
    let is_bare = all.clone().all(|at| position(at).is_some() || is_empty_word(message, at));
    let mut positions: Vec<_> = all
        .filter(|&at| {
            let labelled = at > 0 && message.is(at - 1, "option") || message.is(at + 1, "option");
            let is_number = !message.is(at, "article") && message.spelling(at) != "one";
            let follows_label = at > 0 && message.is(at - 1, "option") && position(at - 1).is_none();
            (follows_label || is_number && (is_bare || labelled) || message.tokens.len() == 1)
                && !message.is_negated(at)
        })
        .filter_map(position)
        .collect();
    positions.sort_unstable();
    positions.dedup();
    positions
}

/// Whether the message agrees without saying to what: "yes", "run it", "OK, delete them, but keep a list".
fn accepts(message: &TokenizedText) -> bool {
    let all = 0..message.tokens.len();
    let agrees = |at| message.is(at, "yes|run|remove|overwrite") && message.is_asked(at);
    let opening = 0..all.clone().find(|at| message.is(*at, "but|and")).unwrap_or(all.end);
    let is_bare = opening.clone().all(|at| is_empty_word(message, at) || message.is(at, "verb") && agrees(at));
    let goes_ahead = |at| message.is(at, "proceed") && message.clause(at).all(|at| is_empty_word(message, at));
    let confirms_removal = |at| {
        message.is(0, "yes")
            && message.is(at, "remove")
            && !message.objects(at).iter().any(|at| message.is(*at, "code"))
    };
    let refuses = message.is(0, "no|dont");
    !refuses && opening.clone().any(|at| agrees(at) && (is_bare || goes_ahead(at) || confirms_removal(at)))
}

fn is_empty_word(message: &TokenizedText, at: usize) -> bool {
    message.is(at, "yes|run|filler|pronoun|determiner|break|and|option|plan|with|particle|ba|de|anyway|aux")
}
