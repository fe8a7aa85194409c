//! Unsent prompts, kept in local storage.

use std::collections::BTreeMap;

use ids::SessionId;
use leptos::prelude::*;
use protocol::prompt::Attachment;
use serde::{Deserialize, Serialize};

use crate::browser;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DraftContent {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

impl DraftContent {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.attachments.is_empty()
    }
}

/// One composer's draft. It is never disposed, so it can be written before its page opens and after it closes.
#[derive(Clone, Copy)]
pub struct Draft {
    key: StoredValue<String>,
    content: RwSignal<DraftContent>,
}

/// The drafts that have been opened in this tab. Panes that show the same session share its draft.
#[derive(Clone, Copy, Default)]
pub struct Drafts(StoredValue<BTreeMap<String, Draft>>);

impl Drafts {
    /// The draft of `session_id`, or with `None` of the new-session screen.
    pub fn get(self, session_id: Option<&SessionId>) -> Draft {
        self.load(session_id, "")
    }

    /// The last draft of that composer that was replaced, for example by a chip.
    pub fn get_replaced(self, session_id: Option<&SessionId>) -> Draft {
        self.load(session_id, ".replaced")
    }

    pub(super) fn clear(self, session_id: &SessionId) {
        self.get(Some(session_id)).set(DraftContent::default());
        self.get_replaced(Some(session_id)).set(DraftContent::default());
    }

    fn load(self, session_id: Option<&SessionId>, key_suffix: &str) -> Draft {
        let key = format!("draft.{}{key_suffix}", session_id.map_or("new", SessionId::as_str));
        *self.0.write_value().entry(key.clone()).or_insert_with(|| {
            let content = browser::load(&key).unwrap_or_default();
            browser::with_root_owner(|| Draft { key: StoredValue::new(key), content: RwSignal::new(content) })
        })
    }
}

impl Draft {
    pub fn content(self) -> ReadSignal<DraftContent> {
        self.content.read_only()
    }

    pub fn set(self, content: DraftContent) {
        self.update(|draft| *draft = content);
    }

    pub fn update(self, change: impl FnOnce(&mut DraftContent)) {
        self.content.update(change);
        let (key, content) = (self.key.read_value(), self.content.read_untracked());
        if content.is_empty() { browser::forget(&key) } else { browser::save(&key, &*content) }
    }
}
