//! Finds the part of the assistant's reply that an answer accepts, and classifies it.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use super::{
    grammar::{TokenizedText, Voice},
    rules,
};
use crate::Finding;

/// An offer closes a reply, so only this many of its last blocks are read.
const MAX_BLOCKS: usize = 16;

#[derive(PartialEq)]
enum Kind {
    Prose,
    Code,
    /// The position in its list, from 1.
    Item(usize),
}

/// A top-level block or list item as plain text, with code still in backticks.
struct Block {
    kind: Kind,
    text: String,
}

pub struct Reply(Vec<Block>);

impl Reply {
    pub fn parse(markdown: &str) -> Self {
        let mut blocks = Vec::<Block>::new();
        let (mut lists, mut position) = (0, 0);
        for event in Parser::new(markdown) {
            let kind = match &event {
                Event::Start(Tag::List(_)) => {
                    position = if lists == 0 { 0 } else { position };
                    lists += 1;
                    None
                }
                Event::End(TagEnd::List(_)) => {
                    lists -= 1;
                    None
                }
                Event::Start(Tag::Item) if lists == 1 => {
                    position += 1;
                    Some(Kind::Item(position))
                }
                Event::Start(Tag::CodeBlock(_)) if lists == 0 => Some(Kind::Code),
                Event::Start(Tag::Paragraph | Tag::Heading { .. }) if lists == 0 => Some(Kind::Prose),
                _ => None,
            };
            blocks.extend(kind.map(|kind| Block { kind, text: String::new() }));
            let Some(Block { text, .. }) = blocks.last_mut() else { continue };
            match event {
                Event::Text(words) => *text += &words,
                Event::Code(code) => *text += &format!("`{code}`"),
                Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => *text += "```",
                Event::SoftBreak => text.push(' '),
                Event::HardBreak | Event::Start(Tag::Item) | Event::End(TagEnd::Paragraph) => text.push('\n'),
                _ => {}
            }
        }
        blocks.drain(..blocks.len().saturating_sub(MAX_BLOCKS));
        Self(blocks)
    }

    /// Classifies what a "yes" agrees to: the closing offer and what follows it. "Shall I proceed?" names nothing, so it
    /// stands for the plan before it.
    pub fn classify_offer(&self) -> Option<Finding> {
        let mut text = String::new();
        let mut starts = Vec::new();
        for block in &self.0 {
            starts.push(text.len());
            text += block.text.trim();
            text += ".\n";
        }
        let tokenized = TokenizedText::new(&text, Voice::Offer);
        let offset = |at: usize| tokenized.tokens[at].span.start;
        let block_of = |at: usize| starts.partition_point(|start| *start <= offset(at)) - 1;
        let cues = || (0..tokenized.tokens.len()).filter(|at| tokenized.is(*at, "offer"));
        let Some(last) = cues().next_back() else {
            return rules::classify(&tokenized, *starts.last()?);
        };
        let block = block_of(last);
        let first = cues().find(|at| block_of(*at) == block).unwrap_or(last);
        let offer = tokenized.sentence(first);
        let names_nothing =
            !offer.clone().any(|at| tokenized.is(at, "verb|noun|command") && !tokenized.is(at, "run|plan"));
        if !names_nothing {
            return rules::classify(&tokenized, offset(offer.start));
        }
        let opens_block = offset(offer.start) == starts[block];
        let mut plan = if opens_block { block.saturating_sub(1) } else { block };
        while plan > 0 && (self.0[plan].kind != Kind::Prose || plan == block && self.0[plan - 1].kind != Kind::Prose) {
            plan -= 1;
        }
        rules::classify(&tokenized, starts[plan])
    }

    /// Classifies the option at `position`, from 1: under a label, in the last list, or in an either/or question.
    pub fn classify_option(&self, position: usize) -> Option<Finding> {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:[Oo]ption|[Pp]lan|[Aa]pproach|方案|选项) ?([1-9A-E一二三四五])|(?m:^|[ (])([1-9A-Ea-e])\) ")
                .expect("a valid pattern")
        });
        let classify = |text: &str| rules::classify(&TokenizedText::new(text, Voice::Offer), 0);
        let text = self.0.iter().map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n");
        let mut labels = LABEL.captures_iter(&text).filter_map(|label| {
            Some((super::position(label.get(1).or(label.get(2))?.as_str())?, label.get(0)?.range()))
        });
        let item = self.0.iter().rfind(|block| block.kind == Kind::Item(position));
        if let Some((_, label)) = labels.find(|(labelled, _)| *labelled == position) {
            let end = labels.next().map_or(text.len(), |(_, next)| next.start);
            return classify(&text[label.end..end]).or_else(|| classify(&item.filter(|_| end == text.len())?.text));
        }
        if let Some(item) = item {
            return classify(&item.text);
        }
        let question = TokenizedText::new(&self.0.last()?.text, Voice::Offer);
        let or = (0..question.tokens.len()).rfind(|at| question.is(*at, "or"))?;
        let (start, or) = (question.tokens[question.sentence(or).start].span.start, question.tokens[or].span.start);
        match position {
            1 => rules::classify(&TokenizedText::new(&question.text[..or], Voice::Offer), start),
            _ => rules::classify(&question, or),
        }
    }
}
