//! Matches the words of a text against `rules/sentences.txt`.

use std::sync::LazyLock;

use protocol::chip::Risk;

use super::{grammar::TokenizedText, words};
use crate::{Finding, table};

struct Rule {
    risk: Risk,
    /// The class of the verb, or of a thing that is at risk whatever the verb.
    subject: &'static str,
    terms: Vec<&'static str>,
}

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rule = |(risk, row): (Risk, &'static str)| {
        let mut classes = row.split([' ', '|', '+', '~', '!']).filter(|class| !class.is_empty());
        debug_assert!(classes.all(|class| !words::get_ancestor_classes(class).is_empty()));
        let mut terms = row.split_whitespace();
        Some(Rule { risk, subject: terms.next()?, terms: terms.collect() })
    };
    table::rules(include_str!("../../rules/sentences.txt")).filter_map(rule).collect()
});

/// The first risky thing asked for from byte `start` on. Earlier text only tells what "it" and "them" are.
pub fn classify(tokenized: &TokenizedText, start: usize) -> Option<Finding> {
    tokenized.tokens.iter().enumerate().filter(|(_, token)| token.span.start >= start).find_map(|(at, token)| {
        let by_rule = |objects: &[usize]| {
            RULES.iter().filter(|rule| token.is(rule.subject)).find_map(|rule| rule.apply(tokenized, at, objects))
        };
        if token.is("verb") || token.finding.is_some() {
            tokenized.is_asked(at).then(|| token.finding.clone().or_else(|| by_rule(&tokenized.objects(at))))?
        } else {
            token.is("noun").then(|| by_rule(&[]))?.filter(|_| tokenized.is_in_request(at))
        }
    })
}

impl Rule {
    fn apply(&self, tokenized: &TokenizedText, verb: usize, objects: &[usize]) -> Option<Finding> {
        let (mut first, mut last) = (verb, verb);
        let find = |mut scope: std::ops::Range<usize>, classes| {
            scope.find(|at| *at != verb && tokenized.is(*at, classes) && !tokenized.is_negated(*at))
        };
        for term in &self.terms {
            let at = match term.split_at(1) {
                ("+", classes) => find(tokenized.bearing_on(verb, tokenized.clause(verb)), classes)?,
                ("~", classes) => find(tokenized.bearing_on(verb, tokenized.sentence(verb)), classes)?,
                ("!", "code") if objects.iter().any(|at| tokenized.is(*at, "code|cache")) => return None,
                ("!", classes) if classes != "code" && find(tokenized.clause(verb), classes).is_some() => return None,
                ("!", _) => continue,
                _ => objects.iter().copied().find(|at| tokenized.is(*at, term))?,
            };
            (first, last) = (first.min(at), last.max(at));
        }
        let words = &tokenized.text[tokenized.tokens[first].span.start..tokenized.tokens[last].span.end];
        Some(Finding::new(self.risk, words))
    }
}
