//! Turns the assistant's English into the user's.

use super::phrases::{COMMENTARY, FILLER, WISH};
use super::words::{ADVERBS, ARTICLES, OBJECTS, base_of_gerund, base_of_participle, is_verb};
use crate::rule::among;
use crate::text::{first_word, is_stand_in, uncapitalized};

const PRONOUNS: [(&str, &str); 17] = [
    ("I", "you"),
    ("I'm", "you're"),
    ("I've", "you've"),
    ("I'll", "you'll"),
    ("I'd", "you'd"),
    ("me", "you"),
    ("my", "your"),
    ("mine", "yours"),
    ("myself", "yourself"),
    ("you're", "I'm"),
    ("you've", "I've"),
    ("you'll", "I'll"),
    ("you'd", "I'd"),
    ("your", "my"),
    ("Your", "my"),
    ("yours", "mine"),
    ("yourself", "myself"),
];
/// After these, "you" is the subject of a clause.
const BEFORE_SUBJECT: &str =
    "so that if when once before after what while until as unless which where how whatever and";
/// Before these too.
const AFTER_SUBJECT: &str = "can could will would should are were have had want need said sent gave wrote use prefer";

/// Swaps "I" and "you" in all their forms.
pub fn turn_round(text: &str) -> String {
    let words: Vec<&str> = text.split(' ').collect();
    let turned = words.iter().enumerate().map(|(at, token)| {
        let word = token.trim_end_matches([',', ':', ';', ')']);
        let previous = at.checked_sub(1).map_or("", |at| words[at]);
        let next = words.get(at + 1).copied().unwrap_or_default();
        let is_subject =
            at == 0 || among(BEFORE_SUBJECT, previous) || among(AFTER_SUBJECT, next) || next.ends_with("ed");
        let turned = match (previous, word) {
            (_, "you" | "You") if is_subject => "I",
            (_, "you") => "me",
            ("you", "are") => "am",
            ("you", "were") => "was",
            ("I", "am") => "are",
            ("I", "was") => "were",
            _ => PRONOUNS.iter().find(|(from, _)| *from == word).map_or(word, |(_, to)| to),
        };
        format!("{turned}{}", &token[word.len()..])
    });
    turned.collect::<Vec<_>>().join(" ")
}

/// An action without the courtesy and the commentary around it.
pub fn trimmed(action: &str) -> String {
    let action = COMMENTARY.before(action);
    let action = WISH.around(action).filter(|(before, _)| !before.is_empty()).map_or(action, |(before, _)| before);
    FILLER.remove(&FILLER.remove(action.trim_start_matches([',', ' '])))
}

/// `text` as an imperative, if it opens with a verb or a gerund, perhaps after an adverb.
pub fn imperative(text: &str) -> Option<String> {
    let (word, rest) = first_word(text);
    if among(ADVERBS, word.trim_end_matches(',')) {
        return Some(format!("{} {}", word.to_ascii_lowercase(), imperative(rest)?));
    }
    if let Some(base) = base_of_gerund(word).filter(|_| !is_verb(word) && !rest.is_empty()) {
        return Some(format!("{base} {}", further_gerunds(rest)).trim_end().to_owned());
    }
    // Any word before an article is a verb, if it is not one of the small words of grammar.
    let next = first_word(rest).0;
    let takes_object = (among("a an the it them", next) || next.starts_with(is_stand_in) && word.ends_with("ize"))
        && word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
        && !super::is_common_word(word)
        && !word.ends_with(['s', 'd', 'g'])
        && !among(NEVER_VERBS, word);
    (is_verb(word) && !among(AFTER_NOUN, next) || takes_object).then(|| uncapitalized(text))
}

const NEVER_VERBS: &str = "if when while where what how why whether since because although though but or so about like
    both half have will can may might must were are want need such quite rather than given see say think expect unless until";
/// After a word such as "cache" or "test", these show that it is a noun.
const AFTER_NOUN: &str = "is are was were has have of needs should will can";

/// "pinning it and adding a test" has a second verb to put in the imperative.
fn further_gerunds(text: &str) -> String {
    let mut previous = "";
    let words = text.split(' ').map(|word| {
        let base = base_of_gerund(word).filter(|_| among("and then or", previous) && !text.ends_with(word));
        previous = word;
        base.unwrap_or_else(|| word.to_owned())
    });
    words.collect::<Vec<_>>().join(" ")
}

/// What `subject` needs, as an order: "regenerated", "updating" or "an index".
pub fn need_as_order(subject: &str, need: &str) -> Option<String> {
    let subject = uncapitalized(subject);
    let (word, rest) = first_word(need);
    if let Some(verb) = base_of_participle(word).or_else(|| base_of_gerund(word)) {
        let rest = if rest.starts_with("and ") { further_participle(rest) } else { rest.to_owned() };
        return Some(format!("{verb} {subject} {rest}").trim_end().to_owned());
    }
    let is_thing = among("a an", word) && (among(ARTICLES, first_word(&subject).0) || subject.starts_with(is_stand_in));
    (is_thing || among("a an", word) && among(OBJECTS, &subject)).then(|| format!("make sure {subject} gets {need}"))
}

/// "and redeployed" gives "and redeploy it".
fn further_participle(text: &str) -> String {
    let (word, rest) = first_word(first_word(text).1);
    base_of_participle(word).map_or_else(|| text.to_owned(), |verb| format!("and {verb} it {rest}"))
}

/// In "the current speed good enough", the noun ends before the last word and its "enough".
fn end_of_noun(words: &[&str]) -> usize {
    if words.ends_with(&["good", "enough"]) { words.len() - 2 } else { words.len().saturating_sub(1).clamp(1, 2) }
}

/// A question as the statement that affirms it: "should the cache expire" gives "the cache should expire".
pub fn affirmed(question: &str) -> Option<String> {
    let (auxiliary, rest) = first_word(question);
    let auxiliary = auxiliary.to_ascii_lowercase();
    if !among("should is are was do does will would can", &auxiliary) {
        return None;
    }
    let words: Vec<&str> = rest.split(' ').collect();
    let is_pronoun = |word| among("you it we they there", word);
    let subject = if is_pronoun(words[0]) {
        1
    } else if among("is are was", &auxiliary) {
        let is_bare = among(OBJECTS, words[0]) || words.get(1).is_some_and(|word| super::is_common_word(word));
        if is_bare || !among(ARTICLES, words[0]) { 1 } else { end_of_noun(&words) }
    } else {
        let first = if among("a an the each every your our", words[0]) { 2 } else { 1 };
        let verbs: Vec<usize> =
            (first..words.len()).filter(|&at| is_verb(words[at]) || among(ADVERBS, words[at])).collect();
        // In "should the retry limit be 3", the verb is "be".
        verbs.iter().copied().find(|&at| words.get(at + 1) != Some(&"be") || among(ADVERBS, words[at]))?
    };
    let (subject, predicate) = (words[..subject].join(" "), words[subject..].join(" "));
    Some(if auxiliary == "do" {
        format!("{subject} {predicate}")
    } else {
        format!("{subject} {auxiliary} {predicate}")
    })
}
