//! The last list of a reply, however it is laid out, and the chips for its items.

use crate::cues::*;
use crate::extract::Draft;
use crate::language::{Cue, Language};
use crate::outline::{Block, Line};
use crate::text::{Sentence, sentences};

/// How many blocks may describe one option that is laid out as a section.
const MAX_SECTION_BLOCKS: usize = 6;

pub struct Menu {
    items: Vec<Line>,
    /// The blocks that the items span.
    pub span: std::ops::Range<usize>,
    /// The items call themselves options.
    is_named: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Options,
    Steps,
}

impl Menu {
    pub fn last_in(blocks: &[Block]) -> Option<Self> {
        let marked = Self::sections(blocks, |block| line_of(block).filter(|line| MARKER.matches(&line.text)));
        let listed = blocks.iter().enumerate().rev().find_map(|(at, block)| match block {
            Block::List(items) => Some(Self::new(items.clone(), at..at + 1)),
            Block::Table(rows) => Some(Self::table(rows, at)),
            _ => None,
        });
        match (marked, listed) {
            (Some(marked), Some(listed)) => {
                // A list right under "Option B" gives its pros and cons.
                let describes = listed.span.start <= marked.span.end + 2 && !listed.has_own_heading(blocks);
                Some(if describes || listed.span.start < marked.span.end { marked } else { listed })
            }
            (marked, listed) => marked.or(listed),
        }
    }

    /// Options that only headings or bold words set apart.
    pub fn unmarked_in(blocks: &[Block]) -> Option<Self> {
        let is_framing = |line: &Line| {
            let title = REMARK.remove(title_of(line).0);
            [&OPTIONS, &PICK, &RECOMMENDS, &STEPS].iter().any(|rule| rule.matches(&title))
        };
        Self::sections(blocks, |block| {
            line_of(block).filter(|line| (line.lead > 0 || matches!(block, Block::Heading(_))) && !is_framing(line))
        })
    }

    fn new(items: Vec<Line>, span: std::ops::Range<usize>) -> Self {
        let is_named = items.iter().all(|item| NAMES_AN_OPTION.matches(&item.text) && MARKER.matches(&item.text));
        Self { items, span, is_named }
    }

    fn sections<'a>(blocks: &'a [Block], opener: impl Fn(&'a Block) -> Option<&'a Line>) -> Option<Self> {
        let mut found: Vec<(usize, &Line)> = Vec::new();
        for (at, line) in blocks.iter().enumerate().filter_map(|(at, block)| Some((at, opener(block)?))) {
            let is_far = found.last().is_some_and(|(last, _)| at - last > MAX_SECTION_BLOCKS);
            let marker = MARKER.regex().find(&line.text).map(|marker| marker.as_str().trim_end());
            let restarts = marker.and_then(place) == Some(0);
            // "Option A is simpler" speaks of an option and opens none.
            let runs_on =
                marker.is_some_and(|marker| marker.ends_with(|c: char| c.is_alphabetic() || c.is_ascii_digit()));
            if runs_on && line.lead == 0 && matches!(blocks[at], Block::Paragraph(_)) {
                continue;
            }
            if is_far || restarts {
                found.clear();
            }
            found.push((at, line));
        }
        let span = found.first()?.0..found.last()?.0 + 1;
        let items = found.iter().map(|&(at, line)| match blocks.get(at + 1) {
            // A bare "Option A" is explained by the paragraph under it.
            Some(Block::Paragraph(next)) if REMARK.remove(MARKER.after(&line.text)).is_empty() => {
                Line { text: format!("{} {}", line.text, next.text), ..Line::default() }
            }
            _ => line.clone(),
        });
        (found.len() > 1).then(|| Self::new(items.collect(), span))
    }

    fn table(rows: &[Vec<String>], at: usize) -> Self {
        let corner = rows.first().and_then(|header| header.first()).map_or("", String::as_str);
        let is_numbered = rows.iter().skip(1).all(|row| row.first().is_some_and(|cell| ROW_NUMBER.matches(cell)));
        let texts: Vec<String> = if CRITERIA.matches(corner) && !is_numbered {
            rows.iter().take(1).flatten().skip(1).cloned().collect()
        } else {
            rows.iter().skip(1).map(|row| row[usize::from(is_numbered).min(row.len())..].join(" — ")).collect()
        };
        let items = texts.into_iter().map(|text| Line { text, ..Line::default() }).collect();
        Self::new(items, at..at + 1)
    }

    fn has_own_heading(&self, blocks: &[Block]) -> bool {
        self.introduction(blocks)
            .last()
            .is_some_and(|sentence| STEPS.matches(sentence.text) && !MARKER.matches(sentence.text))
    }

    /// The sentences of the line just above the items.
    pub fn introduction<'a>(&self, blocks: &'a [Block]) -> Vec<Sentence<'a>> {
        blocks[..self.span.start].last().and_then(line_of).map(|line| sentences(&line.text)).unwrap_or_default()
    }

    /// What the reply says the items are, if they are there to be picked from.
    pub fn purpose(&self, blocks: &[Block]) -> Option<Purpose> {
        let heading = blocks[..self.span.start].iter().rev().take(2).find(|block| matches!(block, Block::Heading(_)));
        let introduction = self.introduction(blocks);
        let nearest_first = introduction.iter().rev().take(2).map(|sentence| sentence.text);
        for text in nearest_first.chain(heading.and_then(line_of).map(|line| line.text.as_str())) {
            if RECORD.matches(text) {
                return None;
            } else if STEPS.matches(text) && !OPTIONS.matches(text) {
                return Some(if self.is_named { Purpose::Options } else { Purpose::Steps });
            } else if OPTIONS.matches(text) || PICK.matches(text) && text.len() < 80 {
                return Some(Purpose::Options);
            } else if text.ends_with([':', '：']) && DONE.matches(text) {
                return None;
            }
        }
        self.is_named.then_some(Purpose::Options)
    }

    pub fn open_items(&self) -> impl Iterator<Item = &Line> {
        self.items.iter().filter(|item| !item.done)
    }

    /// One chip for each open item. `prose` is what the reply says around them.
    pub fn drafts(&self, purpose: Purpose, prose: &[Sentence], language: Language) -> Vec<Draft> {
        let mut drafts: Vec<Draft> = self.open_items().filter_map(|item| draft(item, purpose, language)).collect();
        if !drafts.iter().any(|draft| draft.recommended) {
            recommend(&mut drafts, prose);
        }
        drafts
    }
}

pub fn line_of(block: &Block) -> Option<&Line> {
    match block {
        Block::Paragraph(line) | Block::Heading(line) => Some(line),
        _ => None,
    }
}

/// An item's title, and what it says after that.
fn title_of(item: &Line) -> (&str, &str) {
    let text = MARKER.after(&item.text);
    let lead = item.lead.saturating_sub(item.text.trim_end().len() - text.len());
    let starts_anew = |rest: &str| {
        rest.starts_with([',', '，']) || rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    match text.split_at_checked(lead) {
        // Bold words are the whole title unless the sentence runs on through them.
        Some((lead, rest)) if !lead.is_empty() && starts_anew(rest) => {
            (TITLE_END.before(lead), rest.trim_start_matches([',', '，', ' ']))
        }
        _ => TITLE_END.around(text).unwrap_or((text, "")),
    }
}

fn draft(item: &Line, purpose: Purpose, language: Language) -> Option<Draft> {
    let recommended = RECOMMENDS.matches(&item.text) && !DISCOURAGES.matches(&item.text) && purpose == Purpose::Options;
    let plain = Line { text: REMARK.remove(&item.text), ..item.clone() };
    let plain =
        if plain.text.get(..item.lead) == item.text.get(..item.lead) { plain } else { Line { lead: 0, ..plain } };
    let (title, detail) = title_of(&plain);
    let (title, detail) =
        if title.is_empty() { TITLE_END.around(detail).unwrap_or((detail, "")) } else { (title, detail) };
    let title = ALTERNATIVE_END.before(title);
    if title.is_empty() {
        return None;
    }
    let as_order = |text: &str| {
        language
            .order(text)
            .or_else(|| match language.read(Sentence { text, is_question: false })? {
                Cue::Offer(action) | Cue::Intent(action) | Cue::Advice { action, .. } => Some(action),
                _ => None,
            })
            .or_else(|| language.order(SPEAKER.after(text)))
    };
    let is_trade_off = purpose == Purpose::Options && TRADE_OFF.matches(detail);
    let detail = as_order(TITLE_END.before(detail)).filter(|_| !is_trade_off);
    let (label, phrase) = match as_order(title) {
        Some(order) => (order.clone(), order),
        None => {
            let title = language.turn_round(title);
            let name = DESCRIPTION.before(&title);
            match purpose {
                Purpose::Options => (name.to_owned(), language.go_with(name)),
                Purpose::Steps if detail.is_some() => (title.clone(), title),
                Purpose::Steps => (title.clone(), language.work_on(&title)),
            }
        }
    };
    let phrase = detail.map_or_else(|| phrase.clone(), |detail| language.with_detail(&phrase, &detail));
    Some(Draft { label, prompt: language.sentence(&phrase), recommended })
}

/// Marks the draft that `prose` recommends, by its number or by its own words.
pub fn recommend(drafts: &mut [Draft], prose: &[Sentence]) {
    let praise = prose.iter().filter(|sentence| !DISCOURAGES.matches(sentence.text)).find_map(|sentence| {
        let found = RECOMMENDS.regex().find(sentence.text)?;
        let is_subject = found.as_str().ends_with("ed") || found.as_str().starts_with("my ") && found.start() > 0;
        let praise = REASON.before(if is_subject { sentence.text } else { &sentence.text[found.start()..] });
        referred_to(praise, drafts.len()).or_else(|| named_in(praise, drafts))
    });
    if let Some(at) = praise {
        drafts[at].recommended = true;
    }
}

/// The place, in a list of `count`, of the item that `text` points at.
fn referred_to(text: &str, count: usize) -> Option<usize> {
    let reference = REFERENCE.regex().find(text)?.as_str();
    let is_last = reference.ends_with("latter") || reference == "后者";
    if is_last { count.checked_sub(1) } else { place(reference).filter(|at| *at < count) }
}

/// "option B" and "第二" give 1.
fn place(reference: &str) -> Option<usize> {
    const PLACES: [&str; 6] = [
        "1 a first former one 一 前 ①",
        "2 b second two 二",
        "3 c third three 三",
        "4 d fourth four 四",
        "5 e 五",
        "6 f 六",
    ];
    let reference = reference.trim_end_matches('者');
    let word = reference.split(|c: char| !c.is_ascii_alphanumeric()).rfind(|word| !word.is_empty());
    let word = word.or(reference.matches(char::is_alphanumeric).next_back())?;
    PLACES.iter().position(|names| crate::rule::among(names, word))
}

/// The one draft that has more words of its own in `text` than any other.
fn named_in(text: &str, drafts: &[Draft]) -> Option<usize> {
    let text = text.to_lowercase();
    let labels: Vec<String> = drafts.iter().map(|draft| draft.label.to_lowercase()).collect();
    let is_distinct = |term: &&str| labels.iter().filter(|label| label.contains(term)).count() == 1;
    let score = |label: &String| {
        TERM.regex()
            .find_iter(label)
            .map(|term| term.as_str())
            .filter(is_distinct)
            .filter(|term| text.contains(term) && *term != "the")
            .count()
    };
    let scores: Vec<usize> = labels.iter().map(score).collect();
    let best = *scores.iter().max().filter(|best| **best > 0)?;
    scores
        .iter()
        .position(|score| *score == best)
        .filter(|_| scores.iter().filter(|score| **score == best).count() == 1)
}
