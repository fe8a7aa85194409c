//! Checks that more than one service makes.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

/// The error is the refusal's wording.
pub(crate) type Verdict = Result<(), String>;

pub(crate) fn require(holds: bool, wording: &str) -> Verdict {
    if holds { Ok(()) } else { Err(wording.into()) }
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn sign(what: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

pub(crate) fn check_arguments(arguments: &Value) -> Verdict {
    let parsed = serde_json::from_str::<Value>(text(arguments));
    require(parsed.is_ok_and(|parsed| parsed.is_object()), "Tool call arguments must be a JSON object")
}

/// Tracks which calls still lack a result.
#[derive(Default)]
pub(crate) struct Pairs<'a> {
    seen: HashSet<&'a str>,
    open: HashSet<&'a str>,
}

impl<'a> Pairs<'a> {
    pub fn call(&mut self, id: &'a Value, name: &Value) -> Verdict {
        let plain = |word: &str, limit| {
            (1..=limit).contains(&word.len()) && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
        };
        require(plain(text(id), 40), "Tool call ids must match ^[a-zA-Z0-9_-]{1,40}$")?;
        require(plain(text(name), 64), "Tool names must match ^[a-zA-Z0-9_-]{1,64}$")?;
        self.open.insert(text(id));
        require(self.seen.insert(text(id)), "Tool call ids must be unique")
    }

    /// False if no call is waiting for it.
    pub fn result(&mut self, id: &Value) -> bool {
        self.open.remove(text(id))
    }

    pub fn all_answered(&self) -> bool {
        self.open.is_empty()
    }
}
