//! What a sentence can ask of the user, and the words that chips are made of, in either language.

use crate::text::{Sentence, capitalized, is_han, is_stand_in, uncapitalized};
use crate::{chinese, english};

/// What a sentence puts to the user. Every phrase is already in the user's voice.
pub enum Cue {
    /// "Should I use Vitest or Jest?"
    Choice(Vec<String>),
    /// "Shall I commit?", "I can add tests if you like."
    Offer(String),
    /// An offer that leans on what came before: "Shall I go ahead?"
    Proceed(String),
    /// "I recommend pinning the version."
    Advice { action: String, recommended: bool },
    /// "I'll rename the column." It counts only if a [`Cue::Proceed`] follows.
    Intent(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    English,
    Chinese,
}

impl Language {
    /// Chinese prose is full of English terms, and one character says as much as several letters.
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let weight = |c: char| if is_han(c) { 6 } else { -i32::from(c.is_ascii_alphabetic()) };
        if texts.flat_map(str::chars).map(weight).sum::<i32>() > 0 { Self::Chinese } else { Self::English }
    }

    pub fn read(self, sentence: Sentence) -> Option<Cue> {
        self.either(english::read as fn(Sentence) -> _, chinese::read)(sentence)
    }

    /// `text` as an order in the user's voice, if it opens with a verb.
    pub fn order(self, text: &str) -> Option<String> {
        self.either(english::order as fn(&str) -> _, chinese::order)(text)
    }

    pub fn turn_round(self, text: &str) -> String {
        self.either(english::turn_round as fn(&str) -> _, chinese::turn_round)(text)
    }

    pub fn sentence(self, phrase: &str) -> String {
        capitalized(phrase) + self.either(".", "。")
    }

    pub fn yes(self, action: &str) -> String {
        self.sentence(&format!("{}{}", self.either("Yes, ", "好的，"), uncapitalized(action)))
    }

    pub fn go_ahead(self) -> &'static str {
        self.either("go ahead", "继续")
    }

    /// The label and the prompt that turn an offer down.
    pub fn no(self) -> (&'static str, &'static str) {
        self.either(("No, thanks", "No, thanks."), ("不用了", "不用了，谢谢。"))
    }

    pub fn go_with(self, option: &str) -> String {
        spaced(self.either("go with ", "就选"), &uncapitalized(option))
    }

    pub fn work_on(self, step: &str) -> String {
        spaced(self.either("take on this next: ", "接下来处理："), &uncapitalized(step))
    }

    pub fn with_detail(self, phrase: &str, detail: &str) -> String {
        format!("{phrase}{}{}", self.either(": ", "："), uncapitalized(detail))
    }

    fn either<T>(self, english: T, chinese: T) -> T {
        if self == Self::English { english } else { chinese }
    }
}

/// Joins two phrases, with the customary space between Chinese and Latin text.
pub fn spaced(left: &str, right: &str) -> String {
    let is_latin = |c: char| c.is_ascii_alphanumeric() || is_stand_in(c);
    let meets =
        left.ends_with(is_han) && right.starts_with(is_latin) || left.ends_with(is_latin) && right.starts_with(is_han);
    format!("{left}{}{right}", if meets { " " } else { "" })
}
