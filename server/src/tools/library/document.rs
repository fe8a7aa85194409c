//! One `SKILL.md` or prompt file: its front matter, and its text with arguments filled in.

use std::collections::HashMap;
use std::path::PathBuf;

use protocol::extensions::{Origin, SlashCommand};

use crate::text;

const MAX_DESCRIPTION_CHARS: usize = 1_024;
const MAX_HINT_CHARS: usize = 100;

pub struct Document {
    pub command: SlashCommand,
    pub directory: PathBuf,
    pub is_for_user: bool,
    hidden_from_model: bool,
    body: String,
}

impl Document {
    pub(super) fn new(name: String, text: &str, directory: PathBuf, is_skill: bool, origin: Origin) -> Self {
        let lines: Vec<&str> = text.trim_start().lines().collect();
        let is_rule = |line: &&str| line.trim_end() == "---";
        let end = lines.first().filter(|line| is_rule(line)).and_then(|_| lines[1..].iter().position(is_rule));
        let (head, body) = end.map_or((&[][..], &lines[..]), |end| (&lines[1..=end], &lines[end + 2..]));
        let body = body.join("\n").trim().to_owned();
        let first_line = body.lines().next().unwrap_or_default().trim_start_matches('#').to_owned();
        let is = |key, word: &str| field(head, key).is_some_and(|value| value.eq_ignore_ascii_case(word));
        let command = SlashCommand {
            name,
            description: text::excerpt(&field(head, "description").unwrap_or(first_line), MAX_DESCRIPTION_CHARS),
            argument_hint: text::excerpt(&field(head, "argument-hint").unwrap_or_default(), MAX_HINT_CHARS),
            is_skill,
            origin,
        };
        let (is_for_user, hidden_from_model) = (!is("user-invocable", "false"), is("disable-model-invocation", "true"));
        Self { command, directory, is_for_user, hidden_from_model, body }
    }

    pub fn is_for_model(&self) -> bool {
        self.command.is_skill && !self.hidden_from_model
    }

    pub fn instructions(&self) -> String {
        self.as_skill(&self.body)
    }

    /// Arguments that the text has no place for follow it.
    pub(super) fn expand(&self, arguments: &str) -> String {
        let words = shlex::split(arguments).unwrap_or_else(|| arguments.split_whitespace().map(Into::into).collect());
        let mut pieces = self.body.split('$');
        let (mut filled, mut has_place) = (pieces.next().unwrap_or_default().to_owned(), false);
        for piece in pieces {
            // A skill is full of shell scripts, whose `$1` is their own.
            let position = piece.bytes().take_while(u8::is_ascii_digit).count() == 1 && !self.command.is_skill;
            let word = position.then(|| words.get(usize::from(piece.as_bytes()[0].checked_sub(b'1')?))).flatten();
            let (value, rest) = match (piece.strip_prefix("ARGUMENTS"), word) {
                (Some(rest), _) => (arguments, rest),
                (None, Some(word)) => (word.as_str(), &piece[1..]),
                (None, None) => ("$", piece),
            };
            has_place |= rest.len() < piece.len();
            filled.extend([value, rest]);
        }
        let filled = if self.command.is_skill { self.as_skill(&filled) } else { filled };
        match if has_place { filled } else { format!("{filled}\n\n{arguments}") }.trim() {
            "" => format!("/{}", self.command.name),
            text => text.to_owned(),
        }
    }

    fn as_skill(&self, body: &str) -> String {
        format!("<skill name={:?} folder={:?}>\n{body}\n</skill>", self.command.name, self.directory)
    }
}

/// Each field is parsed alone, and taken as written if it is no YAML string: `argument-hint: [a] [b]` and
/// `description: Use when: …` are common, and other agents take them.
fn field(head: &[&str], key: &str) -> Option<String> {
    let (start, written) =
        head.iter().enumerate().find_map(|(at, line)| Some((at, line.strip_prefix(key)?.strip_prefix(':')?)))?;
    let continued = head[start + 1..].iter().take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
    let written = continued.fold(written.to_owned(), |written, line| written + "\n" + line);
    let parsed = serde_saphyr::from_str::<HashMap<String, String>>(&format!("{key}:{written}")).ok();
    Some(parsed.and_then(|mut parsed| parsed.remove(key)).unwrap_or(written).trim().to_owned())
        .filter(|value| !value.is_empty())
}
