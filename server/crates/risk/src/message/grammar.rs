//! Just enough grammar: where clauses end, whether a verb asks for its action, and what it acts on.

use std::ops::Range;

use super::{
    tokens::{self, Token},
    words::{self, Form},
};

/// How far, in tokens, one word can bear on another. This keeps the work linear.
const MAX_TOKEN_DISTANCE: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Voice {
    /// The user asks: "this deletes the files" only describes, and a question only asks.
    Request,
    /// The assistant offers: both say what would be done.
    Offer,
}

pub struct TokenizedText<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token>,
    voice: Voice,
}

impl<'a> TokenizedText<'a> {
    pub fn new(text: &'a str, voice: Voice) -> Self {
        let mut tokenized = Self { text, tokens: tokens::split(text), voice };
        // Beside "sort" or "parser", a bare "key" or "token" is no secret.
        for at in 0..tokenized.tokens.len() {
            let mentions = |classes| tokenized.find(tokenized.sentence(at), classes).is_some();
            if tokenized.is(at, "homonym") && mentions("structure") && !mentions("outside|real") {
                tokenized.tokens[at].classes = words::get_ancestor_classes("code");
            }
        }
        tokenized
    }

    pub fn is(&self, at: usize, classes: &str) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(classes))
    }

    fn follows(&self, at: usize, classes: &str) -> bool {
        at > 0 && self.is(at - 1, classes)
    }

    fn find(&self, mut range: Range<usize>, classes: &str) -> Option<usize> {
        range.find(|at| self.is(*at, classes))
    }

    fn find_last(&self, range: Range<usize>, classes: &str) -> Option<usize> {
        range.rev().find(|at| self.is(*at, classes))
    }

    fn around(&self, at: usize, is_edge: impl Fn(usize) -> bool) -> Range<usize> {
        let (first, last) = (at.saturating_sub(MAX_TOKEN_DISTANCE), self.tokens.len().min(at + MAX_TOKEN_DISTANCE));
        let start = (first..at).rev().find(|at| is_edge(*at)).map_or(first, |edge| edge + 1);
        start..(at + 1..last).find(|at| is_edge(*at)).unwrap_or(last)
    }

    pub fn sentence(&self, at: usize) -> Range<usize> {
        self.around(at, |at| self.is(at, "period"))
    }

    /// "And" ends a clause unless it joins two things.
    pub fn clause(&self, at: usize) -> Range<usize> {
        let joins = |at| self.is(at, "determiner") || self.is(at, "noun") && !self.is(at, "verb|talk");
        self.around(at, |at| self.is(at, "break") || self.is(at, "and") && !joins(at + 1))
    }

    pub fn is_negated(&self, at: usize) -> bool {
        let clause = self.clause(at);
        let start = self.find_last(clause.start..at, "anyway").unwrap_or(clause.start);
        let previous = (start..at).rev().find(|at| !self.is(*at, "determiner|filler|run|force|aux"));
        previous.is_some_and(|at| self.is(at, "no")) || self.find(start..at, "dont").is_some()
    }

    /// Whether the verb or command at `at` is something to do, and not refused, discussed or built as a feature.
    pub fn is_asked(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        let clause = self.clause(at);
        let before = self.lead_up_to(at);
        let after = at + 1..clause.end;
        let tense_fits = match token.form {
            Form::Base | Form::Gerund => true,
            Form::Present => {
                self.voice == Voice::Offer
                    || self.find(before.clone(), "concede").is_some()
                    || self.is_effect_of_run(at)
            }
            Form::Past => self.find(before.clone(), "want").is_some() && !self.is(at + 1, "noun"),
        };
        let mentioned = if token.is("command") {
            let edited = before
                .clone()
                .rev()
                .find(|at| self.is(*at, "author|edit|print|remove|run|with") && !self.is_used_as_noun(*at));
            edited.map_or(self.find(after, "author|edit").is_some(), |at| !self.is(at, "run|with"))
        } else {
            self.is_used_as_noun(at) || self.describes_feature(at, before, after)
        };
        tense_fits && !mentioned && self.is_in_request(at)
    }

    /// Whether the clause around `at` asks for something, and does not refuse, discuss or rehearse it.
    pub fn is_in_request(&self, at: usize) -> bool {
        let clause = self.clause(at);
        let discussed = self.find(self.lead_up_to(at), "talk").is_some()
            || self.voice == Voice::Request && (self.find(clause.clone(), "question").is_some() || self.wonders(at))
            || self.find(at + 1..clause.end, "verdict").is_some()
            || clause.clone().any(|at| self.is(at, "rehearsal") && !self.is_negated(at));
        !discussed && !self.is_negated(at)
    }

    /// The words before `at` in its clause. "By" starts afresh: "prevent it by deleting …" asks for the deletion.
    fn lead_up_to(&self, at: usize) -> Range<usize> {
        let start = self.clause(at).start;
        self.find_last(start..at, "by").unwrap_or(start)..at
    }

    /// "Would a force push hurt?" asks about the action, and "Would you force push?" for it.
    fn wonders(&self, at: usize) -> bool {
        let sentence = self.sentence(at);
        self.is(sentence.end, "asks")
            && self.find(sentence.clone(), "outcome").is_some()
            && self.find(sentence, "addressee|yes").is_none()
    }

    /// "apply the migration that drops the column"
    fn is_effect_of_run(&self, at: usize) -> bool {
        let verb = self.find(self.sentence(at).start..at, "verb");
        self.follows(at, "relative") && verb.is_some_and(|verb| self.is(verb, "run|apply") && !self.is_negated(verb))
    }

    /// The part of `scope` that bears on `verb`: in "add a warning against …", the rest is only the text to add.
    pub fn bearing_on(&self, verb: usize, scope: Range<usize>) -> Range<usize> {
        let topic = self.find(verb + 1..scope.end, "talk").filter(|_| self.is(verb, "author"));
        scope.start..topic.unwrap_or(scope.end)
    }

    /// "the delete button", but not "do a hard reset".
    fn is_used_as_noun(&self, at: usize) -> bool {
        let determined = if self.tokens[at].chinese {
            self.follows(at, "de") && self.is(at, "noun")
        } else {
            let ends_compound = self.is(at, "verb") && self.follows(at, "noun") && self.follows(at - 1, "article");
            self.follows(at, "article") || ends_compound && !self.is(at + 1, "determiner|pronoun|noun|deed")
        };
        determined && !self.is(at, "deed") || self.is(at, "deed") && self.is(at + 1, "code")
    }

    /// "add a button to delete all files", "给删除数据库的操作加个确认", "退出时清空".
    fn describes_feature(&self, at: usize, before: Range<usize>, after: Range<usize>) -> bool {
        let author = before.clone().find(|at| self.is(*at, "author|edit") && !self.is_used_as_noun(*at));
        if !self.tokens[at].chinese {
            return author.is_some_and(|author| self.find(author + 1..at, "code").is_some());
        }
        let modifies = self.find(after.clone(), "de|when").is_some_and(|link| {
            let edits = |at| self.is(at, "author|edit") && !self.is_used_as_noun(at);
            self.is(link, "when") || author.is_some() || (link..after.end).any(edits)
        });
        modifies
            || self.find(before, "when").is_some()
            || author.is_some() && self.find_last(after, "noun").is_some_and(|head| self.is(head, "code"))
    }

    /// The heads of the noun phrases that the verb at `at` acts on.
    pub fn objects(&self, at: usize) -> Vec<usize> {
        let clause = self.clause(at);
        let verb = &self.tokens[at];
        if let Some(marker) = self.find_last(clause.start..at, "ba") {
            let heads = self.heads(marker + 1..at);
            return if heads.is_empty() && self.is(marker + 1, "pronoun") { self.antecedent(marker) } else { heads };
        }
        let start = at + 1;
        let end = (start..clause.end).find(|&at| {
            // "the code the server sends"
            let starts_relative = self.is(at, "article") && self.follows(at, "noun") && !self.follows(at, "stuff");
            starts_relative && at > start || self.is(at, "preposition") && !self.follows(at, "stuff|all")
        });
        let phrase = start..end.unwrap_or(clause.end);
        let is_empty = phrase.clone().all(|at| self.is(at, "pronoun|filler|all|forever|force|article|particle|anyway"));
        if verb.form == Form::Past || is_empty && self.find(phrase.clone(), "stuff").is_none() {
            return self.antecedent(at);
        }
        self.heads(phrase)
    }

    fn antecedent(&self, at: usize) -> Vec<usize> {
        let earlier = at.saturating_sub(MAX_TOKEN_DISTANCE)..at;
        let noun = earlier
            .rev()
            .find(|at| self.is(*at, "noun") && (!self.is(*at, "verb") || self.follows(*at, "de|determiner")));
        // In English the thing spoken of comes before its "in …" or "from …".
        let subject = noun.and_then(|noun| {
            let clause = self.clause(noun);
            self.find_last(clause.start..self.find(clause.start..noun, "preposition")?, "noun")
        });
        noun.into_iter().chain(subject).collect()
    }

    fn heads(&self, phrase: Range<usize>) -> Vec<usize> {
        let mut heads = Vec::new();
        let mut start = phrase.start;
        for end in phrase.clone().filter(|at| self.is(*at, "and|or")).chain([phrase.end]) {
            if let Some(head) = self.head(start..end) {
                heads.push(head);
                // "the contents of the bucket", "桶里的内容"
                if self.is(head, "stuff") {
                    heads.extend(self.find_last(start..head, "noun").filter(|_| self.tokens[head].chinese));
                }
            }
            start = end + 1;
        }
        heads
    }

    /// In both languages a phrase is about its last noun: "the database helper" is a helper.
    fn head(&self, phrase: Range<usize>) -> Option<usize> {
        let head = self.find_last(phrase.clone(), "noun")?;
        let is_unknown = |at: usize| at < phrase.end && self.tokens[at].classes.is_empty();
        let outranked = if self.tokens[phrase.end - 1].chinese {
            self.find(head..phrase.end, "de").is_some_and(|link| is_unknown(link + 1))
        } else {
            let is_participle = |at: usize| ["ed", "ing"].iter().any(|end| self.spelling(at).ends_with(end));
            // Without a determiner the next word is a name, as in "drop table users".
            self.find(phrase.start..head, "determiner").is_some()
                && is_unknown(head + 1)
                && !is_participle(head + 1)
                && !self.text[self.tokens[head + 1].span.end..].starts_with('-')
        };
        (!outranked).then_some(head)
    }

    pub fn spelling(&self, at: usize) -> &str {
        &self.text[self.tokens[at].span.clone()]
    }
}
