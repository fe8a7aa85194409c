//! Decides what the end of a reply puts to the user: a list, a question or a conclusion.

use crate::cues::{ANSWER, PICK, REFERENCE, SETTLED};
use crate::english;
use crate::language::{Cue, Language};
use crate::menu::{Menu, Purpose, line_of, recommend};
use crate::outline::Block;
use crate::text::{Sentence, sentences};

/// How many blocks at the end of a reply can hold its question.
const CLOSING_BLOCKS: usize = 3;
/// How many blocks may follow a list that is still on offer.
const MAX_BLOCKS_AFTER_MENU: usize = 6;
/// How many sentences at the end of a reply can hold its conclusion.
const CONCLUDING_SENTENCES: usize = 4;
/// A longer sentence is not read: no chip could be made of it.
const MAX_SENTENCE_BYTES: usize = 600;

/// A chip whose code spans and quotations are still hidden.
pub struct Draft {
    pub label: String,
    pub prompt: String,
    pub recommended: bool,
}

pub fn drafts(blocks: &[Block]) -> Vec<Draft> {
    let language = Language::of(blocks.iter().flat_map(texts));
    let menu = Menu::last_in(blocks).filter(|menu| blocks.len() - menu.span.end <= MAX_BLOCKS_AFTER_MENU);
    let after_menu = menu.as_ref().map_or(0, |menu| menu.span.end);
    let closing = Closing::read(&blocks[after_menu.max(blocks.len().saturating_sub(CLOSING_BLOCKS))..], language);
    let is_picking = closing.is_picking();
    let menu = menu.or_else(|| Menu::unmarked_in(blocks).filter(|menu| is_picking || menu.purpose(blocks).is_some()));
    let Some(menu) = menu else { return closing.drafts() };

    let said_after = prose(&blocks[menu.span.end..]);
    let is_settled = said_after.iter().any(|sentence| SETTLED.matches(sentence.text));
    let stated = menu.purpose(blocks).filter(|_| !is_settled || is_picking);
    let purpose = match closing.last_ask() {
        _ if is_picking && !closing.stands_alone() => stated.or(Some(Purpose::Options)),
        None => stated,
        Some(Cue::Choice(sides)) if sides.iter().all(|side| REFERENCE.matches(side)) => Some(Purpose::Options),
        Some(Cue::Choice(_) | Cue::Proceed(_)) => stated.filter(|purpose| *purpose == Purpose::Options),
        Some(Cue::Offer(action)) => {
            stated.filter(|purpose| REFERENCE.matches(action) || *purpose == Purpose::Options && closing.recommends())
        }
        Some(_) => None,
    };
    let questions = menu.open_items().filter(|item| item.text.ends_with(['?', '？'])).count();
    if questions > 1 && !menu.introduction(blocks).last().is_some_and(|last| last.text.ends_with(" to:")) {
        let asked = menu.open_items().flat_map(|item| sentences(&item.text)).collect();
        let offers = Closing::of(asked, language).offers();
        if closing.last_ask().is_none() && (purpose.is_none() || !offers.is_empty()) {
            return offers;
        }
    }
    if let Some(purpose) = purpose {
        return menu.drafts(purpose, &[menu.introduction(blocks), said_after].concat(), language);
    }
    if said_after.is_empty() {
        // "Shall I apply these changes?", and then the changes.
        let introduction = menu.introduction(blocks).pop().filter(|sentence| sentence.is_question);
        return Closing::of(introduction.into_iter().collect(), language).drafts();
    }
    closing.drafts()
}

fn texts(block: &Block) -> Vec<&str> {
    match block {
        Block::List(items) => items.iter().map(|item| item.text.as_str()).collect(),
        _ => line_of(block).map(|line| line.text.as_str()).into_iter().collect(),
    }
}

fn prose(blocks: &[Block]) -> Vec<Sentence<'_>> {
    let mut prose = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        let Some(line) = line_of(block) else { continue };
        let mut found = sentences(&line.text);
        // A question in a heading or in bold, with its answer after it, is the title of that answer.
        let is_title =
            matches!(block, Block::Heading(_)) && at + 1 < blocks.len() || line.lead > 0 && line.lead < line.text.len();
        if is_title && found.first().is_some_and(|first| first.is_question && !crate::cues::ASIDE.matches(first.text)) {
            found.remove(0);
        }
        prose.append(&mut found);
    }
    prose.retain(|sentence| sentence.text.len() <= MAX_SENTENCE_BYTES);
    prose
}

/// The last sentences of a reply, with what each puts to the user.
struct Closing<'a> {
    sentences: Vec<Sentence<'a>>,
    /// Each with the place of its sentence.
    cues: Vec<(usize, Cue)>,
    language: Language,
}

impl<'a> Closing<'a> {
    fn read(blocks: &'a [Block], language: Language) -> Self {
        Self::of(prose(blocks), language)
    }

    fn of(mut sentences: Vec<Sentence<'a>>, language: Language) -> Self {
        const MAX_SENTENCES: usize = 10;
        sentences.drain(..sentences.len().saturating_sub(MAX_SENTENCES));
        // What was asked and then answered, or advised and then done, is no longer open.
        let is_answer = |at: usize| at > 0 && sentences[at - 1].is_question && ANSWER.matches(sentences[at].text);
        let closed =
            (0..sentences.len()).rfind(|&at| is_answer(at) || SETTLED.matches(sentences[at].text)).unwrap_or(0);
        let cues = (closed..sentences.len()).filter_map(|at| Some((at, language.read(sentences[at])?))).collect();
        Self { sentences, cues, language }
    }

    fn last_ask(&self) -> Option<&Cue> {
        self.cues.iter().rev().map(|(_, cue)| cue).find(|cue| !matches!(cue, Cue::Advice { .. } | Cue::Intent(_)))
    }

    fn is_picking(&self) -> bool {
        let asks = |sentence: &Sentence| sentence.is_question || !sentence.text.contains(", which");
        self.sentences.iter().rev().take(3).any(|sentence| asks(sentence) && PICK.matches(sentence.text))
    }

    /// Whether the closing names its own alternatives, and so needs no list.
    fn stands_alone(&self) -> bool {
        matches!(self.last_ask(), Some(Cue::Choice(sides)) if !sides.iter().any(|side| REFERENCE.matches(side)))
    }

    fn recommends(&self) -> bool {
        self.sentences.iter().any(|sentence| crate::cues::RECOMMENDS.matches(sentence.text))
    }

    fn drafts(&self) -> Vec<Draft> {
        let mut drafts = match self.last_ask() {
            Some(Cue::Choice(sides)) => sides.iter().map(|side| self.order(side, false)).collect(),
            Some(Cue::Proceed(action)) => return self.yes_or_no(self.proceeding(action)),
            Some(_) => self.offers(),
            None => return self.conclusions(),
        };
        if drafts.len() == 1 {
            return self.yes_or_no(drafts.remove(0));
        }
        recommend(&mut drafts, &self.sentences);
        drafts
    }

    fn order(&self, action: &str, recommended: bool) -> Draft {
        Draft { label: action.to_owned(), prompt: self.language.sentence(action), recommended }
    }

    fn yes(&self, label: &str, action: &str) -> Draft {
        Draft { label: label.to_owned(), prompt: self.language.yes(action), recommended: false }
    }

    fn offers(&self) -> Vec<Draft> {
        let drafts = self.cues.iter().flat_map(|(at, cue)| match cue {
            Cue::Offer(action) => {
                let spelled_out =
                    at.checked_sub(1).and_then(|at| english::spelled_out(action, self.sentences[at].text));
                let action = spelled_out.as_ref().unwrap_or(action);
                vec![self.yes(action, action)]
            }
            Cue::Choice(sides) => sides.iter().map(|side| self.order(side, false)).collect(),
            _ => Vec::new(),
        });
        drafts.collect()
    }

    /// The yes to "Shall I go ahead?", which names what was proposed just before.
    fn proceeding(&self, action: &str) -> Draft {
        match &self.cues[..] {
            [
                ..,
                (proposed, Cue::Offer(proposal) | Cue::Intent(proposal) | Cue::Advice { action: proposal, .. }),
                (asked, Cue::Proceed(_)),
            ] if asked - proposed <= 2 => self.yes(proposal, &self.language.with_detail(action, proposal)),
            _ => self.yes(action, action),
        }
    }

    fn yes_or_no(&self, yes: Draft) -> Vec<Draft> {
        let go_ahead = self.language.go_ahead();
        let yes = if yes.prompt.chars().count() > crate::MAX_PROMPT_CHARS { self.yes(go_ahead, go_ahead) } else { yes };
        let recommended = !self.sentences.iter().any(|sentence| crate::cues::DISCOURAGES.matches(sentence.text));
        let (label, prompt) = self.language.no();
        vec![Draft { recommended, ..yes }, Draft { label: label.into(), prompt: prompt.into(), recommended: false }]
    }

    fn conclusions(&self) -> Vec<Draft> {
        // An open question waits for its answer before any advice can be followed.
        if self.sentences.last().is_some_and(|last| last.is_question) && !self.is_picking() {
            return Vec::new();
        }
        let recent = self.cues.iter().filter(|(at, _)| at + CONCLUDING_SENTENCES >= self.sentences.len());
        let drafts = recent.filter_map(|(_, cue)| match cue {
            Cue::Advice { action, recommended } => Some(self.order(action, *recommended)),
            _ => None,
        });
        drafts.collect()
    }
}
