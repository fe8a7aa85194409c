//! One option of the palette.

use icondata_lu::{LuMessageSquare, LuTextSearch};
use ids::SessionId;
use leptos::prelude::*;
use protocol::search::{Hit, Snippet};
use protocol::session::Session;

use super::actions::Action;
use super::command_key::get_command_key_label;
use crate::features::session::get_title;
use crate::i18n::tr;
use crate::state::AppState;
use crate::ui::Icon;

#[derive(Clone, PartialEq)]
pub enum Choice {
    Action(Action),
    Session(SessionId),
    Turn(SessionId, u32),
}

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub choice: Choice,
    pub icon: icondata_core::Icon,
    pub line: Snippet,
    pub detail: String,
}

impl Entry {
    fn plain(choice: Choice, icon: icondata_core::Icon, text: String, detail: String) -> Self {
        Self { choice, icon, line: Snippet { text, marks: Vec::new() }, detail }
    }

    pub fn from_action(action: Action, icon: icondata_core::Icon, name: &str) -> Self {
        let keys = if action == Action::Shortcuts { format!("{} /", get_command_key_label()) } else { String::new() };
        Self::plain(Choice::Action(action), icon, name.to_owned(), keys)
    }

    pub fn from_session(app: AppState, session: &Session) -> Self {
        let workspaces = app.workspaces.read();
        let workspace = workspaces.iter().find(|workspace| workspace.id == session.workspace_id);
        let detail = workspace.map(|workspace| workspace.name.clone()).unwrap_or_default();
        Self::plain(Choice::Session(session.id.clone()), LuMessageSquare, get_title(session), detail)
    }

    pub fn from_hit(hit: Hit) -> Self {
        let Hit { session_id, turn, title, archived, snippet: line } = hit;
        let archived = archived.then(|| tr("Archived", "已归档").to_owned());
        let (choice, icon, mut details) = match turn {
            Some(turn) => {
                (Choice::Turn(session_id, turn), LuTextSearch, vec![title, tf!("Turn {turn}", "第 {turn} 轮")])
            }
            None => (Choice::Session(session_id), LuMessageSquare, Vec::new()),
        };
        details.extend(archived);
        Self { choice, icon, line, detail: details.join(" · ") }
    }

    pub fn heading(&self) -> &'static str {
        match self.choice {
            Choice::Action(_) => tr("Actions", "操作"),
            Choice::Session(_) => tr("Sessions", "会话"),
            Choice::Turn(..) => tr("In conversations", "对话内容"),
        }
    }

    pub fn content(&self) -> impl IntoView + use<> {
        let (mut chars, mut done) = (self.line.text.chars(), 0);
        let mut runs = Vec::new();
        for mark in &self.line.marks {
            let before: String = chars.by_ref().take(mark.start - done).collect();
            let marked: String = chars.by_ref().take(mark.end - mark.start).collect();
            runs.push(view! { <span>{before}<mark>{marked}</mark></span> });
            done = mark.end;
        }
        let (icon, rest, detail) = (self.icon, chars.as_str().to_owned(), self.detail.clone());
        view! {
            <Icon icon />
            <span class="palette-line">{runs} {rest}</span>
            <span class="hint truncate">{detail}</span>
        }
    }
}
