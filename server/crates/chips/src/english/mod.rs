//! Reads one English sentence for what it offers, asks or advises.

mod alternatives;
mod phrases;
mod voice;
mod words;

pub use phrases::warm_up;
use phrases::*;
pub use voice::turn_round;
use voice::{affirmed, imperative, need_as_order, trimmed};
use words::is_common_word;
pub use words::is_plain_word;

use crate::cues::REMARK;
use crate::language::Cue;
use crate::rule::among;
use crate::text::{Sentence, first_word, uncapitalized};

/// The most words in one side of a bare "tabs or spaces?".
const MAX_BARE_WORDS: usize = 6;

pub fn read(sentence: Sentence) -> Option<Cue> {
    let text = &*REMARK.remove(sentence.text);
    if sentence.is_question {
        return question(text).or_else(|| offer(text));
    }
    INDIRECT.around(text).and_then(|(_, asked)| indirect(asked)).or_else(|| offer(text)).or_else(|| advice(text))
}

pub fn order(text: &str) -> Option<String> {
    imperative(&trimmed(text)).map(|order| turn_round(&order))
}

/// After "I didn't run the slow tests", "run them now" gives "run the slow tests now".
pub fn spelled_out(action: &str, earlier: &str) -> Option<String> {
    let (verb, rest) = first_word(action);
    let (pronoun, rest) = first_word(rest);
    let (undone, object) = first_word(UNDONE.around(earlier)?.1);
    let object = turn_round(&trimmed(CIRCUMSTANCE.before(object)));
    let is_same = undone == verb || words::base_of_participle(undone).is_some_and(|base| base == verb);
    (is_same && among("it them those", pronoun) && !object.is_empty())
        .then(|| format!("{verb} {object} {rest}").trim_end().to_owned())
}

fn question(text: &str) -> Option<Cue> {
    let text = &*FILLER.remove(text);
    let last_clause = CLAUSE.split(text).pop().unwrap_or_default();
    if SEEKS_APPROVAL.matches(last_clause) && !OPEN.matches(text) {
        return Some(Cue::Proceed("go ahead".into()));
    }
    let opener = [&ASKS_TO_DO, &ASKS_WISH, &ASKS_FOR_THING]
        .iter()
        .filter_map(|rule| rule.regex().find(text))
        .map(|found| found.start())
        .min();
    let first_side = OR.before(text);
    let preamble = &text[..opener.unwrap_or(usize::MAX).min(first_side.len())];
    if OPEN.matches(preamble) && !NOT_OPEN.matches(preamble) {
        let asked = OPEN.after(text);
        let (_, things) = asked.split_once([':', '—', '–']).or(asked.split_once(" - ")).or(asked.split_once(','))?;
        return bare_choice(things.trim());
    }
    if let Some(start) = opener.filter(|start| *start < first_side.len()) {
        let condition = preamble.trim_end_matches([',', ' ']);
        let binds = CONDITION.matches(condition) && !WISH.matches(condition);
        let phrases = alternatives(&text[start..], request)?.into_iter();
        return cue(phrases.map(|phrase| if binds { format!("{phrase} {}", uncapitalized(condition)) } else { phrase }));
    }
    // "Postgres or MySQL: which do you prefer?"
    if let Some(choice) = OPEN.around(text).and_then(|(things, _)| bare_choice(things)) {
        return Some(choice);
    }
    let asked = text.rsplit([':', '—', ';']).next().unwrap_or(text).trim();
    let asked = asked.split_once(", should ").map_or(asked, |(before, _)| &asked[before.len() + 2..]);
    match first_word(asked).0.to_ascii_lowercase().as_str() {
        "should" => cue(alternatives(asked, affirmed)?),
        // Only the user knows the answer to "Is it on?", but "Is it on or off?" names both answers.
        "is" | "are" | "was" | "do" | "does" | "will" => {
            cue(alternatives(asked, affirmed).filter(|sides| sides.len() > 1)?)
        }
        "can" | "could" | "would" | "did" | "have" | "has" | "any" => None,
        _ => alternatives(asked, imperative).and_then(cue).or_else(|| bare_choice(asked)),
    }
}

/// What follows "let me know if".
fn indirect(asked: &str) -> Option<Cue> {
    let (wish, promise) = PROMISES.around(asked).unwrap_or((asked, ""));
    let wish = wish.trim_end_matches(" and").trim_end_matches(',');
    let phrases = alternatives(wish, |side| {
        request(side)
            .or_else(|| imperative(side.strip_prefix("we ")?))
            .or_else(|| side.contains(" should ").then(|| side.to_owned()))
    })?;
    let names_a_thing = phrases.len() == 1 && phrases[0].starts_with("you'd like");
    match cue(phrases)? {
        Cue::Offer(wish) if names_a_thing && !promise.is_empty() => {
            Some(Cue::Offer(format!("{wish}, so {}", order(promise)?)))
        }
        cue => Some(cue),
    }
}

/// The phrase that grants a request such as "shall I commit" or "would you like a diagram".
fn request(text: &str) -> Option<String> {
    let opening = |rule: &crate::rule::Rule| {
        rule.around(text).filter(|(before, _)| before.is_empty()).map(|(_, rest)| trimmed(rest))
    };
    if let Some(action) = opening(&ASKS_TO_DO) {
        let (verb, rest) = first_word(&action);
        let past = words::base_of_participle(verb).map(|base| format!("{base} {rest}"));
        let is_thing = among(words::ARTICLES, verb);
        return imperative(&action).or(past).or(Some(if is_thing { format!("go with {action}") } else { action }));
    }
    if let Some(action) = opening(&ASKS_WISH) {
        return Some(match first_word(&action) {
            ("see", thing) => format!("show you {thing}"),
            ("know" | "hear", thing) => format!("tell you {thing}"),
            ("have", thing) => format!("you'd like {thing}"),
            _ if IN_PERSON.matches(&action) => format!("you'll {action}"),
            _ => imperative(&action).unwrap_or_else(|| format!("go with {action}")),
        });
    }
    let thing = opening(&ASKS_FOR_THING)?;
    imperative(&thing).filter(|_| first_word(&thing).0.ends_with("ing")).or(Some(format!("you'd like {thing}")))
}

/// One phrase for each side of "A, B, or C", where `open` reads the first side.
fn alternatives(text: &str, open: impl Fn(&str) -> Option<String>) -> Option<Vec<String>> {
    let mut sides = OR.split(text).into_iter();
    let first = sides.next()?;
    let mut rest: Vec<&str> = sides.collect();
    let mut listed: Vec<&str> = first.split(", ").collect();
    let is_side =
        |part: &&str| !part.starts_with("then ") && (imperative(part).is_some() || part.split(' ').count() < 4);
    let first = if rest.len() == 1 && listed[1..].iter().all(is_side) {
        rest.splice(..0, listed.split_off(1));
        listed[0]
    } else {
        first
    };
    let mut phrases = vec![open(first).filter(|phrase| !phrase.is_empty())?];
    for side in rest {
        let whole = request(&FILLER.remove(side))
            .or_else(|| OFFERS.around(side).and_then(|(_, action)| imperative(&trimmed(action))));
        let fragment = trimmed(side);
        let is_statement = phrases[0].contains(" should ");
        let last = phrases.len() - 1;
        if let Some(whole) = whole.or_else(|| affirmed(&fragment)) {
            phrases.push(whole);
        } else if let Some(order) = imperative(&fragment) {
            phrases[0] = alternatives::share_object(&phrases[0], &order).unwrap_or_else(|| phrases[0].clone());
            let subject = phrases[0].split_once(" should ").filter(|_| is_statement);
            phrases.push(subject.map_or_else(|| order.clone(), |(subject, _)| format!("{subject} should {order}")));
        } else if among("not no", &fragment) || fragment.is_empty() || fragment.starts_with("not ") {
            continue;
        } else if among("two so more", first_word(&fragment).0)
            || BINDS_OR.matches(&phrases[last]) && !text.contains(", or ")
        {
            phrases[last] = format!("{} or {fragment}", phrases[last]);
        } else {
            let fragment = if side.starts_with("just ") { format!("just {fragment}") } else { fragment };
            let (first, other) = alternatives::complete(&phrases[0], &fragment);
            phrases[0] = first;
            phrases.push(other);
        }
    }
    Some(phrases)
}

/// "Postgres, MySQL or SQLite".
fn bare_choice(text: &str) -> Option<Cue> {
    let sides = OR.split(text);
    let things: Vec<&str> = sides.iter().flat_map(|side| side.split(", ")).collect();
    if sides.len() < 2 || things.iter().any(|thing| thing.is_empty() || thing.starts_with("e.g")) {
        return None;
    }
    let phrase = |thing: &str| {
        let named = (thing.split(' ').count() <= MAX_BARE_WORDS).then(|| format!("go with {}", uncapitalized(thing)));
        request(thing).or(imperative(thing).filter(|_| thing.contains(' '))).or(named)
    };
    cue(things.into_iter().map(phrase).collect::<Option<Vec<_>>>()?)
}

fn cue(phrases: impl IntoIterator<Item = String>) -> Option<Cue> {
    let mut phrases = phrases.into_iter().peekable();
    // "Any questions, or shall we stop?" is courtesy from its first word.
    phrases.peek().filter(|first| !VAGUE.matches(first))?;
    let mut phrases: Vec<String> =
        phrases.filter(|phrase| !VAGUE.matches(phrase)).map(|phrase| turn_round(&phrase)).collect();
    if phrases.len() > 1 {
        return Some(Cue::Choice(phrases));
    }
    let action = phrases.pop()?;
    Some(if POINTS_BACK.matches(&action) { Cue::Proceed(action) } else { Cue::Offer(action) })
}

/// An offer or a promise made in a statement.
fn offer(text: &str) -> Option<Cue> {
    let offered = OFFERS.around(text);
    let (preamble, action) = offered.or_else(|| PROMISES.around(text))?;
    let is_wished = WISH.matches(text);
    let depends = |clause: &&str| CONDITION.matches(clause) && !WISH.matches(clause);
    let needs_input = action.contains(" if you ") || action.contains(" once you ") || preamble.ends_with(" and");
    if OBSERVES.matches(action)
        || CLAUSE.split(preamble).iter().any(depends)
        || needs_input && !is_wished
        || OPEN.matches(preamble)
    {
        return None;
    }
    let action = WISH.remove(action);
    match cue(alternatives(&action, |side| imperative(&trimmed(side)))?)? {
        Cue::Offer(action) if offered.is_none() && !is_wished => Some(Cue::Intent(action)),
        cue => (offered.is_some() || is_wished).then_some(cue),
    }
}

fn advice(text: &str) -> Option<Cue> {
    let stated = |rule: &crate::rule::Rule| {
        let (preamble, action) = rule.around(text)?;
        alternatives(action, |side| imperative(&trimmed(side)))
            .filter(|_| !CONDITION.matches(preamble) || WISH.matches(preamble) || preamble.contains("this"))
    };
    let recommendation = stated(&RECOMMENDS);
    let recommended = recommendation.is_some();
    let mut actions =
        recommendation.or_else(|| stated(&IMPLIES)).or_else(|| Some(vec![remedy(text).or_else(|| need(text))?]))?;
    actions.retain(|action| !USERS_OWN.matches(action) && action.contains(' '));
    match cue(actions)? {
        Cue::Offer(action) => Some(Cue::Advice { action, recommended }),
        Cue::Proceed(_) => None,
        cue => Some(cue),
    }
}

/// "Raising the limit should fix it."
fn remedy(text: &str) -> Option<String> {
    let (before, _) = WOULD_HELP.around(text)?;
    let starts = std::iter::once(0).chain(CLAUSE.regex().find_iter(before).map(|found| found.end()));
    starts.map(|start| &before[start..]).filter(|clause| first_word(clause).0.ends_with("ing")).find_map(imperative)
}

/// "The lockfile needs to be regenerated."
fn need(text: &str) -> Option<String> {
    let (before, needed) = IS_NEEDED.around(text).filter(|_| !EXPECTATION.matches(text) && !CONDITION.matches(text))?;
    let subject = CLAUSE.split(before).pop()?;
    let subject = FILLER.remove(subject);
    let subject = match subject.to_ascii_lowercase().as_str() {
        "" | "i" | "you" | "we" => return None,
        "it" | "which" => antecedent(before).unwrap_or("it"),
        "they" => antecedent(before).unwrap_or("them"),
        _ if among("no nothing none neither", first_word(&subject).0)
            || subject.ends_with("n't")
            || subject.ends_with(" not") =>
        {
            return None;
        }
        _ => &subject,
    };
    need_as_order(subject, &trimmed(needed))
}

/// What a following "it" stands for: the last subject in `text`.
fn antecedent(text: &str) -> Option<&str> {
    let clause = SUBJECT.regex().find_iter(text).last()?.as_str();
    clause.rsplit_once(' ').map(|(subject, _)| subject)
}
