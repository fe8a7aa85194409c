//! Sentences, and the code and quotations inside them that rules must neither read nor change.

/// Plane 16 of Unicode is for private use: each of its characters can stand for one hidden span.
const FIRST_STAND_IN: u32 = 0x10_0000;

/// The spans hidden from the rules, each behind one stand-in character.
#[derive(Default)]
pub struct Verbatim(Vec<String>);

impl Verbatim {
    pub fn hide(&mut self, span: &str) -> char {
        let stand_in = char::from_u32(FIRST_STAND_IN + self.0.len() as u32);
        self.0.push(self.restore(span));
        stand_in.expect("the part of a reply that is read has fewer spans than the plane has characters")
    }

    pub fn restore(&self, text: &str) -> String {
        let mut restored = String::with_capacity(text.len());
        for c in text.chars() {
            match (c as u32).checked_sub(FIRST_STAND_IN).and_then(|index| self.0.get(index as usize)) {
                Some(span) => restored.push_str(span),
                None => restored.push(c),
            }
        }
        restored
    }
}

pub fn is_stand_in(c: char) -> bool {
    c as u32 >= FIRST_STAND_IN
}

pub fn is_han(c: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&c)
}

#[derive(Clone, Copy)]
pub struct Sentence<'a> {
    /// Without its closing punctuation.
    pub text: &'a str,
    pub is_question: bool,
}

pub fn sentences(text: &str) -> Vec<Sentence<'_>> {
    const ABBREVIATIONS: &str = "e.g i.e vs etc approx cf";
    let mut found = Vec::new();
    let mut start = 0;
    for (at, mark) in text.match_indices(['.', '?', '!', '。', '？', '！']) {
        let (body, rest) = (&text[start..at], &text[at + mark.len()..]);
        let last_word = body.rsplit([' ', '(']).next().unwrap_or_default();
        let ends = !mark.is_ascii()
            || rest.is_empty()
            || (mark != "." && rest.starts_with(is_han))
            || (rest.starts_with([' ', ')']) && !last_word.is_empty() && !crate::rule::among(ABBREVIATIONS, last_word));
        if ends {
            found.push(Sentence { text: body, is_question: matches!(mark, "?" | "？") });
            start = at + mark.len();
        }
    }
    found.push(Sentence { text: &text[start..], is_question: false });
    for sentence in &mut found {
        sentence.text = sentence.text.trim_start_matches([' ', '(', ')', '（', '）']).trim_end();
    }
    found.retain(|sentence| sentence.text.contains(|c: char| c.is_alphanumeric() || is_stand_in(c)));
    found
}

/// The first word, and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

/// `text` with a capital, unless it opens with what may be an identifier or a command.
pub fn capitalized(text: &str) -> String {
    let word = first_word(text).0.trim_end_matches([',', ':']);
    let is_plain = crate::english::is_plain_word(word);
    if is_plain { text[..1].to_ascii_uppercase() + &text[1..] } else { text.to_owned() }
}

/// `text` without its capital, unless it opens with what may be a name.
pub fn uncapitalized(text: &str) -> String {
    let word = first_word(text).0.trim_end_matches([',', ':']);
    let is_plain =
        crate::english::is_plain_word(word) && !word[1..].contains(char::is_uppercase) && word != "I" && text != "A";
    if is_plain && !word.starts_with("I'") { text[..1].to_ascii_lowercase() + &text[1..] } else { text.to_owned() }
}
