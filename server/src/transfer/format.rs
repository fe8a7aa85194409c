//! The export format, one JSON object a line: `export`, then each `session` with its `blob`s and `entry`s, then `end`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use events::Entry;
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Line {
    Export {
        version: u32,
    },
    /// The first is the exported session. The others are its subagents'.
    Session(Header),
    /// It comes before the first entry that names it.
    Blob {
        hash: String,
        base64: String,
    },
    Entry(Box<Entry>),
    /// Tells a whole file from one that was cut at the end of a line.
    End {},
}

/// Ids are those of the place that it came from.
#[derive(Default, Serialize, Deserialize)]
pub struct Header {
    pub id: String,
    pub title: String,
    pub created_at: i64,
    /// The session that it was forked from. Its inherited turns are in the file all the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_id: Option<String>,
    /// For a subagent, the session and the turn that started it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delegator: Option<(String, u32)>,
    #[serde(default)]
    pub read_only: bool,
    #[serde(default)]
    pub plan_mode: bool,
}

impl Line {
    pub(super) fn blob(hash: String, bytes: &[u8]) -> Self {
        Self::Blob { hash, base64: BASE64_STANDARD.encode(bytes) }
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(&mut *out, self).expect("a line is plain data");
        out.push(b'\n');
    }
}
