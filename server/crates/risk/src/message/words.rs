//! The word classes of `rules/words.txt`, with the forms that English words take.

use std::{collections::HashMap, sync::LazyLock};

use crate::table;

/// The longest phrase, in English words or Chinese characters.
pub const MAX_PHRASE: usize = 7;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Form {
    #[default]
    Base,
    /// "deletes"
    Present,
    /// "deleting"
    Gerund,
    /// "deleted"
    Past,
}

#[derive(Default)]
pub struct Word {
    pub classes: Vec<&'static str>,
    pub form: Form,
}

#[derive(Default)]
struct Lexicon {
    words: HashMap<String, Word>,
    /// Every class that each class is part of, itself included.
    ancestor_classes: HashMap<&'static str, Vec<&'static str>>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon::default();
    for (heading, row) in table::rows(include_str!("../../rules/words.txt")) {
        let classes: Vec<_> = heading.split([':', ' ']).filter(|class| !class.is_empty()).collect();
        for phrase in row.split(", ") {
            for (spelling, form) in inflect(phrase, &classes) {
                let word = lexicon.words.entry(spelling).or_default();
                word.classes.extend(&classes);
                if form != Form::Base {
                    word.form = form;
                }
            }
        }
        lexicon.ancestor_classes.insert(classes[0], classes);
    }
    lexicon
});

/// `phrase` is in lower case, with one space between English words and none beside a Chinese character.
pub fn look_up(phrase: &str) -> Option<&'static Word> {
    LEXICON.words.get(phrase)
}

pub fn get_ancestor_classes(class: &str) -> &'static [&'static str] {
    LEXICON.ancestor_classes.get(class).expect("the class is a heading of the word table")
}

/// Spellings that do not exist do no harm, so this makes every regular one.
fn inflect(phrase: &str, classes: &[&str]) -> Vec<(String, Form)> {
    let mut forms = vec![(phrase.to_owned(), Form::Base)];
    if !phrase.is_ascii() {
        return forms;
    }
    let with_s = |word: &str| {
        let consonant_y = word.strip_suffix('y').map(|stem| format!("{stem}ies"));
        [format!("{word}s"), format!("{word}es")].into_iter().chain(consonant_y)
    };
    if classes.contains(&"noun") {
        forms.extend(with_s(phrase).map(|plural| (plural, Form::Base)));
    }
    if classes.contains(&"verb") {
        let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
        forms.extend(with_s(verb).map(|verb| (verb + rest, Form::Present)));
        for stem in [verb.trim_end_matches('e').to_owned(), format!("{verb}{}", &verb[verb.len() - 1..])] {
            forms.extend([(format!("{stem}ing{rest}"), Form::Gerund), (format!("{stem}ed{rest}"), Form::Past)]);
        }
    }
    forms
}
