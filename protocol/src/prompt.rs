//! What a user sends: text, the `@` references in it, and attachments.

use std::ops::Range;

use crate::apply;

pub const MAX_PROMPT_BYTES: usize = 1 << 20;
pub const MAX_ATTACHMENT_BYTES: usize = 10 << 20;
pub const MAX_ATTACHMENTS: usize = 20;

/// The prompt that summarises the conversation so far instead of going to the agent.
pub const COMPACT_COMMAND: &str = "/compact";

#[apply(wire)]
#[derive(Default)]
pub struct NewPrompt {
    pub text: String,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    /// Join the running turn before its next request, instead of waiting for a turn of its own.
    #[serde(default)]
    pub steer: bool,
}

/// An uploaded image or text file.
#[apply(wire)]
pub struct Attachment {
    pub id: String,
    pub name: String,
    /// `image/png`, `image/jpeg`, `image/gif`, `image/webp` or `text/plain`.
    pub media_type: String,
    pub size: u64,
}

impl Attachment {
    pub fn is_image(&self) -> bool {
        self.media_type.starts_with("image/")
    }
}

/// A prompt that no turn has taken yet.
#[apply(wire)]
pub struct QueuedPrompt {
    pub id: i64,
    pub prompt: NewPrompt,
}

/// `@src/main.rs`, or `@"a name with spaces.md"`.
#[derive(Debug, Clone, PartialEq)]
pub struct Reference<'a> {
    /// Where it stands in the text, `@` and quotes included.
    pub span: Range<usize>,
    pub path: &'a str,
}

/// The references in `text`, in order. An `@` inside a word, as in a mail address, is none.
pub fn references(text: &str) -> Vec<Reference<'_>> {
    let mut found: Vec<Reference> = Vec::new();
    for (at, _) in text.match_indices('@') {
        let inside_last = found.last().is_some_and(|last| at < last.span.end);
        if inside_last || text[..at].ends_with(|c: char| c.is_ascii_alphanumeric()) {
            continue;
        }
        let rest = &text[at + 1..];
        let (path, quotes) = match rest.strip_prefix('"') {
            Some(quoted) => (quoted.split_once('"').map_or("", |(path, _)| path), 2),
            None => (bare_path(rest), 0),
        };
        if !path.is_empty() && !path.contains('\n') {
            found.push(Reference { span: at..at + 1 + path.len() + quotes, path });
        }
    }
    found
}

/// For a prompt that is [`COMPACT_COMMAND`], the words after it, which say what the summary should dwell on.
pub fn summary_focus(prompt: &str) -> Option<&str> {
    let rest = prompt.trim().strip_prefix(COMPACT_COMMAND)?;
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.trim())
}

/// How to write `path` so that [`references`] finds it.
pub fn reference_to(path: &str) -> String {
    if bare_path(path) == path { format!("@{path}") } else { format!("@\"{path}\"") }
}

fn bare_path(text: &str) -> &str {
    let end = text.find(|c: char| c.is_whitespace() || "\"`，。；：！？、（）".contains(c)).unwrap_or(text.len());
    text[..end].trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '\''])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(text: &str) -> Vec<&str> {
        references(text).into_iter().map(|reference| reference.path).collect()
    }

    #[test]
    fn finds_references_and_leaves_punctuation_and_mail_alone() {
        assert_eq!(paths("Compare @a.rs, @src/b.rs (and @c). Mail me@example.org @"), ["a.rs", "src/b.rs", "c"]);
        assert_eq!(paths("看看@src/主要.rs，然后 @\"my notes.md\"。"), ["src/主要.rs", "my notes.md"]);
        assert_eq!(paths("@node_modules/@scope/a.js"), ["node_modules/@scope/a.js"]);
    }

    #[test]
    fn a_written_reference_is_found_again() {
        for path in ["a.rs", "a b.md", "what?", "文档（新）.md"] {
            assert_eq!(paths(&format!("see {} now", reference_to(path))), [path]);
        }
    }
}
