//! Reads one Chinese sentence for what it offers, asks or advises.

mod phrases;

pub use phrases::warm_up;
use phrases::*;

use crate::cues::REMARK;
use crate::language::{Cue, Language, spaced};
use crate::text::Sentence;

const CLAUSE_ENDS: [char; 6] = ['，', ',', '；', '：', ':', '—'];
/// The most characters in a topic that is carried into an order, as 日志 is in "日志要写到文件吗".
const MAX_TOPIC_CHARS: usize = 16;
/// Read in order, so that the words that only look like pronouns stay.
const PRONOUNS: [(&str, &str); 7] =
    [("我们", "我们"), ("自我", "自我"), ("迷你", "迷你"), ("你们", "我们"), ("我", "你"), ("你", "我"), ("您", "我")];

pub fn read(sentence: Sentence) -> Option<Cue> {
    let text = &*REMARK.remove(sentence.text);
    if sentence.is_question || text.ends_with('吗') {
        return choice(text).or_else(|| question(text));
    }
    let indirect = INDIRECT
        .around(text)
        .and_then(|(before, after)| choice(after).or_else(|| choice(before)).or_else(|| question(after)));
    indirect.or_else(|| offer(text)).or_else(|| on_request(text)).or_else(|| advice(text))
}

pub fn order(text: &str) -> Option<String> {
    let action = trimmed(text);
    ORDER.matches(&action).then(|| turn_round(&action))
}

/// Swaps 我 and 你.
pub fn turn_round(text: &str) -> String {
    let mut turned = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let same = &rest[..next.len_utf8()];
        let (from, to) = PRONOUNS.into_iter().find(|(from, _)| rest.starts_with(from)).unwrap_or((same, same));
        turned.push_str(to);
        rest = &rest[from.len()..];
    }
    turned
}

fn trimmed(action: &str) -> String {
    FOR_YOU.remove(&FILLER.remove(COMMENTARY.before(action)))
}

fn last_clause(text: &str) -> &str {
    text.rsplit(CLAUSE_ENDS).next().unwrap_or(text).trim()
}

/// `action` with the topic that stood before its opener, if there was one.
fn with_topic(before: &str, action: &str) -> String {
    let topic = FILLER.remove(last_clause(before));
    let topic = topic.trim_start_matches(['你', '您', '我', '们']).trim_end_matches(['还', '也', '我']);
    if topic.chars().count() > MAX_TOPIC_CHARS || NOT_A_TOPIC.contains(&topic) {
        action.to_owned()
    } else if BARE_VERB.matches(action) && !topic.ends_with(['后', '前', '时']) {
        spaced(action, topic)
    } else {
        spaced(topic, action)
    }
}

const NOT_A_TOPIC: [&str; 12] =
    ["现在", "接下来", "下一步", "目前", "个人", "强烈", "可能", "这里", "的", "看", "觉得", "确认"];

fn cue(mut phrases: Vec<String>) -> Option<Cue> {
    phrases.retain(|phrase| !phrase.is_empty() && !VAGUE.matches(phrase) && !OPEN.matches(phrase));
    let mut phrases: Vec<String> = phrases.iter().map(|phrase| turn_round(phrase)).collect();
    if phrases.len() > 1 {
        return Some(Cue::Choice(phrases));
    }
    let action = phrases.pop()?;
    Some(if POINTS_BACK.matches(&action) { Cue::Proceed(action) } else { Cue::Offer(action) })
}

/// "是现在就修，还是先跳过？"
fn choice(text: &str) -> Option<Cue> {
    let sides = OR.split(text);
    // In "还是报错吗", 还是 means "still".
    if sides.len() < 2 || text.ends_with('吗') && !text.contains("，还是") && !text.contains("，或") {
        return None;
    }
    let first = sides[0].rsplit(['：', ':']).next()?;
    let clauses: Vec<&str> = first.split(['，', ',']).filter(|clause| !OPEN.matches(clause)).collect();
    let start = clauses.iter().position(|clause| SIDE.around(clause).is_some_and(|(before, _)| before.is_empty()));
    let first = clauses[start.unwrap_or(clauses.len().checked_sub(1)?)..].join("，");
    let (topic, first) = SIDE.around(&first).filter(|(_, side)| !side.is_empty()).unwrap_or(("", &first));
    let sides = first.split('、').chain(sides[1..].iter().copied()).map(|side| {
        let is_own = side.contains("自己");
        trimmed(SIDE.around(side).filter(|(before, _)| before.is_empty() && !is_own).map_or(side, |(_, side)| side))
    });
    let sides: Vec<String> = sides.filter(|side| !side.is_empty()).collect();
    let shared = BEFORE_THING.regex().find(sides.first()?).map(|found| found.as_str().trim_end());
    let shared = shared.filter(|shared| shared.len() < sides[0].len());
    let phrases = sides.iter().enumerate().map(|(at, side)| match shared {
        _ if side.contains("自己") => side.clone(),
        _ if ORDER.matches(side) || at == 0 && shared.is_some() => with_topic(topic, side),
        Some(shared) => with_topic(topic, &spaced(shared, side)),
        None if !topic.is_empty() => spaced(topic, side),
        None => with_topic(topic, &Language::Chinese.go_with(side)),
    });
    cue(phrases.collect())
}

fn question(text: &str) -> Option<Cue> {
    if let Some((proposal, _)) = SEEKS_APPROVAL.around(text) {
        let proposed = OFFERS.around(proposal).or(PROMISES.around(proposal)).or(RECOMMENDS.around(proposal));
        let action = order(proposed.map_or(proposal.trim_start_matches('我'), |(_, action)| action));
        return Some(action.map_or_else(|| Cue::Proceed("就这么做".into()), Cue::Offer));
    }
    // The last clause that asks is the question; those before it give the background.
    let starts = std::iter::once(0).chain(text.match_indices(CLAUSE_ENDS).map(|(at, mark)| at + mark.len()));
    let asked = starts.collect::<Vec<_>>().into_iter().rev().find_map(|start| ASKS.around(&text[start..]));
    let Some((topic, action)) = asked else {
        let action = trimmed(last_clause(text));
        let is_proposal = ORDER.matches(&action) && !action.contains(['了', '过', '你', '您']);
        return cue(vec![action]).filter(|_| is_proposal && YES_OR_NO.matches(text));
    };
    let action = trimmed(action);
    let is_request =
        ORDER.matches(&action) || text.contains("要我") || text.contains("要不要") || text.contains("需要");
    if !is_request
        || OPEN.matches(last_clause(text))
        || topic.contains('有')
        || action.ends_with('过') && !action.ends_with("跳过")
    {
        return None;
    }
    cue(vec![with_topic(topic, &action)])
}

/// An offer or a promise made in a statement.
fn offer(text: &str) -> Option<Cue> {
    let offered = OFFERS.around(text);
    let (preamble, action) = offered.or_else(|| PROMISES.around(text))?;
    let is_wished = WISH.matches(text);
    if OBSERVES.matches(action) || CONDITION.matches(preamble) && !is_wished {
        return None;
    }
    match cue(orders(action)?)? {
        Cue::Offer(action) if offered.is_none() && !is_wished => Some(Cue::Intent(action)),
        cue => (offered.is_some() || is_wished).then_some(cue),
    }
}

/// The sides of "A，或者 B", if the first is an order.
fn orders(text: &str) -> Option<Vec<String>> {
    let sides: Vec<String> = OR_ELSE.split(text).into_iter().map(trimmed).collect();
    ORDER.matches(&sides[0]).then_some(sides)
}

/// "如需补上测试，请告诉我。"
fn on_request(text: &str) -> Option<Cue> {
    let (wish, _) = TELL_ME.around(text)?;
    cue(orders(ON_REQUEST.around(wish)?.1)?)
}

fn advice(text: &str) -> Option<Cue> {
    let stated = |rule: &crate::rule::Rule| {
        rule.regex().find_iter(text).find_map(|found| {
            let (before, action) = (&text[..found.start()], &text[found.end()..]);
            let topic = if found.as_str().contains(['是', '，', '：', ':']) { "" } else { before };
            let actions = orders(action).filter(|_| !DENIES.matches(before))?;
            Some(actions.iter().map(|action| with_topic(topic, action)).collect::<Vec<_>>())
        })
    };
    let remedy = || orders(last_clause(WOULD_HELP.around(text).filter(|_| !text.contains("已"))?.0));
    let recommendation = stated(&RECOMMENDS);
    let recommended = recommendation.is_some();
    let mut actions = recommendation.or_else(|| stated(&IMPLIES)).or_else(remedy)?;
    actions.retain(|action| !NOT_FOR_THE_AGENT.matches(action));
    match cue(actions)? {
        Cue::Offer(action) => Some(Cue::Advice { action, recommended }),
        Cue::Proceed(_) => None,
        cue => Some(cue),
    }
}
