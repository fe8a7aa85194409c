//! File errors. The model reads their messages, so each says what to do next.

use std::fmt::Display;
use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} is outside the workspace. Use a path inside it.")]
    Outside(String),
    #[error("{0} holds the server's data or credentials and is off limits.")]
    Hidden(String),
    #[error("{0} does not exist. Use glob to find the right path.")]
    NotFound(String),
    #[error("{0} is not a regular file.")]
    NotAFile(String),
    #[error("{0} is not a folder.")]
    NotADirectory(String),
    #[error("{0} has changed since you read it. Read it again, then redo the change.")]
    Stale(String),
    #[error("{path} would exceed the limit of {limit_mib} MiB for edits. Change it with a shell command.")]
    TooLarge { path: String, limit_mib: usize },
    #[error("{0} is binary or damaged text, so it cannot be edited.")]
    NotText(String),
    #[error(
        "{0} is not UTF-8, so only ASCII text can be matched or written. Convert it first, for example with iconv."
    )]
    UnknownEncoding(String),
    #[error("old_text was not found in {path}. {hint}")]
    NoMatch { path: String, hint: String },
    #[error("old_text occurs {count} times in {path}, at lines {lines}. Include more context, or set replace_all.")]
    Ambiguous { path: String, count: usize, lines: String },
    #[error("old_text is empty. Use write to create or replace a whole file.")]
    EmptyOldText,
    #[error("old_text and new_text are the same, so nothing would change.")]
    IdenticalText,
    #[error("The glob {pattern} is not valid: {}.", source.kind())]
    InvalidGlob { pattern: String, source: globset::Error },
    #[error("The pattern is not a valid one-line regular expression. Escape literals.\n{0}")]
    InvalidRegex(#[source] grep_regex::Error),
    #[error("{path}: {source}")]
    Io { path: String, source: io::Error },
}

impl Error {
    /// Returns a `map_err` closure that adds `path` to an I/O error.
    pub(crate) fn at<E: Into<io::Error>>(path: impl Display) -> impl Fn(E) -> Self {
        move |source| match source.into() {
            source if source.kind() == io::ErrorKind::NotFound => Self::NotFound(path.to_string()),
            source => Self::Io { path: path.to_string(), source },
        }
    }
}
