//! Splits English or Chinese text into tokens: phrases of the word table, paths, quotations and commands.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::words::{self, Form, MAX_PHRASE};
use crate::{
    Finding,
    command::{self, Caches, paths},
    table::fits,
};

/// How far a command without backticks can reach.
const MAX_BARE_COMMAND_BYTES: usize = 400;
/// Programs that are also English words, and so start a command only when shell syntax follows.
const AMBIGUOUS_PROGRAMS: &str = "find|format|kill|halt|reboot|shutdown|shred|truncate|erase|service|time|watch|env|\
    command|source|fetch|http|https|mail|more|less|head|tail|init|timeout|parallel|bundle|security|strings|nice|eval|\
    exec|echo|zip|node|python*|fish|dash|ssh|ip|fly|mix|vault";
const WORDS_AFTER_A_COMMAND: &str = "and|then|to|so|but|or|on|in|into|for|from|with|without|before|after|first|now|\
    because|if|when|instead|does|do|is|would|will|the|against|as|at|that|which|over|run|use|execute";

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    // No part may run far and then fail, since the search would do so again from each character.
    let quoted = r#"(?s:```.*?```)|`[^`]+`|"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」|(?-u:\B)'[^'\n]+'(?-u:\B)"#;
    let word = r"[~.$/*]{0,12}[A-Za-z0-9_]+(?:(?:[./\\_*@]+|['’]|:[/\\]+)[A-Za-z0-9_]+)*[/*]*";
    Regex::new(&format!(r"{quoted}|{word}|(?-u:\B)--?[a-z]+|[^ \t\r-]| -+ ")).expect("a valid pattern")
});

#[derive(Default)]
pub struct Token {
    pub span: Range<usize>,
    pub classes: &'static [&'static str],
    pub form: Form,
    pub chinese: bool,
    /// What is wrong with it, if it is a command.
    pub finding: Option<Finding>,
}

impl Token {
    /// Whether it is in any of the `|`-separated classes.
    pub fn is(&self, classes: &str) -> bool {
        !self.classes.is_empty() && classes.split('|').any(|class| self.classes.contains(&class))
    }

    fn of_class(span: Range<usize>, class: &str) -> Self {
        Self { span, classes: words::get_ancestor_classes(class), ..Self::default() }
    }

    fn command(span: Range<usize>, finding: Option<Finding>) -> Self {
        Self { finding, ..Self::of_class(span, "command") }
    }
}

pub fn split(text: &str) -> Vec<Token> {
    let pieces: Vec<_> = PIECE.find_iter(text).map(|piece| piece.range()).collect();
    let mut statements = statements(text).into_iter().peekable();
    let mut tokens = Vec::<Token>::new();
    for (index, piece) in pieces.iter().enumerate() {
        if tokens.last().is_some_and(|token| token.span.end > piece.start) {
            continue;
        }
        while statements.next_if(|(span, _)| span.start < piece.start).is_some() {}
        let token = quotation(text, piece.clone())
            .or_else(|| {
                let (span, finding) = statements.next_if(|(span, _)| span.start < piece.end)?;
                Some(Token::command(span, Some(finding)))
            })
            .or_else(|| bare_command(text, piece.clone()))
            .or_else(|| phrase(text, &pieces[index..]))
            .unwrap_or_else(|| by_shape(piece.clone(), &text[piece.clone()]));
        tokens.push(token);
    }
    tokens
}

/// SQL and library calls written into the prose. A statement ends where its sentence goes on in words.
fn statements(text: &str) -> Vec<(Range<usize>, Finding)> {
    static SQL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:DELETE FROM|UPDATE) [ -~]{1,200}").expect("a valid pattern"));
    let unfiltered = SQL.find_iter(text).filter_map(|found| {
        let statement = &found.as_str()[..command_length(found.as_str())];
        Some((found.start()..found.start() + statement.len(), command::in_code(statement).next()?.1))
    });
    let mut found: Vec<_> = command::in_code(text).filter(|(_, finding)| is_code(finding)).chain(unfiltered).collect();
    found.sort_by_key(|(span, _)| span.start);
    found
}

/// "Truncate long titles" is English.
fn is_code(finding: &Finding) -> bool {
    !finding.evidence.get(1..).is_some_and(|rest| rest.starts_with("runcate") && !rest.contains(" table "))
}

fn quotation(text: &str, span: Range<usize>) -> Option<Token> {
    const QUOTES: [char; 7] = ['`', '"', '\'', '“', '”', '「', '」'];
    let whole = &text[span.clone()];
    let quote = whole.chars().next().filter(|quote| QUOTES.contains(quote) && whole.len() > quote.len_utf8())?;
    let inner = whole.trim_start_matches(quote);
    let inner = inner.strip_suffix(QUOTES).unwrap_or(inner).trim_end_matches('`');
    let finding = command::classify(inner, Caches::Kept)
        .or_else(|| command::in_code(inner).map(|(_, finding)| finding).find(is_code));
    Some(if finding.is_some() || inner.contains(' ') {
        Token::command(span, finding)
    } else {
        match words::look_up(inner).filter(|word| word.classes.contains(&"place")) {
            Some(word) => Token { span, classes: &word.classes, ..Token::default() },
            None => Token::of_class(span, shape(inner).unwrap_or("name")),
        }
    })
}

fn bare_command(text: &str, first: Range<usize>) -> Option<Token> {
    let rest = &text[first.start..text.floor_char_boundary(first.start + MAX_BARE_COMMAND_BYTES)];
    let program = rest.split(|c: char| !c.is_ascii_graphic() || c == ',').next()?.rsplit('/').next()?;
    let program = program.trim_end_matches('.').to_lowercase();
    if !command::is_program(&program) {
        return None;
    }
    let line = &rest[..command_length(rest)];
    let has_syntax = line.contains(" -") || line.contains(['|', '"', '\'', '/', '>', '=', '$']);
    if line.is_empty() || !has_syntax && fits(AMBIGUOUS_PROGRAMS, &program) {
        return None;
    }
    let finding = command::classify(line, Caches::Kept);
    let is_command = finding.is_some() || line.contains(" -") || line.contains('"');
    is_command.then(|| Token::command(first.start..first.start + line.len(), finding))
}

/// Where the command at the start of `text` gives way to prose.
fn command_length(text: &str) -> usize {
    let mut quote = None;
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let ends_word = !rest.starts_with(|next: char| next.is_ascii_graphic());
        let next_word = || rest.split([' ', ',']).next().unwrap_or_default().trim_end_matches(['.', '?']);
        match (quote, c) {
            (Some(open), _) => quote = quote.filter(|_| c != open),
            (None, '"' | '\'') if !previous.is_alphanumeric() => quote = Some(c),
            (None, ' ') if !fits(WORDS_AFTER_A_COMMAND, next_word()) || previous == '|' => {}
            (None, '.' | ',' | '?' | '!') if ends_word && !(c == '.' && " .".contains(previous)) => return at,
            (None, _) if !c.is_ascii_graphic() || c == '`' => return at,
            _ => {}
        }
        previous = c;
    }
    text.len()
}

/// The longest phrase of the word table that starts here.
fn phrase(text: &str, pieces: &[Range<usize>]) -> Option<Token> {
    let mut key = String::new();
    let mut longest = None;
    for piece in pieces.iter().take(MAX_PHRASE) {
        let word = text[piece.clone()].to_lowercase().replace('’', "'");
        // A possessive is its noun, unless the table spells it out, as it does "let's".
        let word = word.strip_suffix("'s").filter(|_| words::look_up(&word).is_none()).unwrap_or(&word);
        if word.is_ascii() && key.ends_with(|c: char| c.is_ascii()) {
            key.push(' ');
        }
        key += if word == "\n" || word.starts_with(" -") { ";" } else { word };
        if let Some(word) = words::look_up(&key) {
            let (span, chinese) = (pieces[0].start..piece.end, !key.is_ascii());
            longest = Some(Token { span, classes: &word.classes, form: word.form, chinese, finding: None });
        }
    }
    longest
}

fn by_shape(span: Range<usize>, word: &str) -> Token {
    match shape(word) {
        Some(class) => Token::of_class(span, class),
        None => Token { span, chinese: !word.is_ascii(), ..Token::default() },
    }
}

fn shape(word: &str) -> Option<&'static str> {
    Some(match () {
        _ if word.contains("://") => "internet",
        _ if fits("*.sh|*.ps1|*.exe|*.bat", word) => "program",
        _ if word.trim_end_matches('/') == ".git" => "history",
        _ if fits("NEXT_PUBLIC_*|VITE_*|REACT_APP_*|EXPO_PUBLIC_*", word) => "exposed",
        _ if paths::is("secret", word) || fits("*_KEY|*_TOKEN|*_SECRET|*_PASSWORD", word) => "secret",
        _ if paths::is("device", word) => "device",
        _ if paths::is("database", word) => "database",
        _ if paths::is("cache", word) => "cache",
        _ if fits("/etc/*|/boot*", word) => "system",
        _ if fits("origin/*|upstream/*", word) => "mainline",
        _ if fits("~*|$HOME*|/var*|/home*|/srv*|/mnt*|/data*|/opt*|/usr*|/etc|/Users*|C:*|D:*", word) => "valuables",
        _ if word.len() > 1 && word.ends_with(['/', '*']) || word.starts_with("./") && !word[1..].contains('.') => {
            "folder"
        }
        _ if word.len() > 1 && word.contains(['.', '/', '_']) || word.contains(|c: char| c.is_ascii_digit()) => "name",
        _ if word.ends_with("ly") => "filler",
        _ => return None,
    })
}
