//! The dot that tells what a session is doing.

use ids::SessionId;
use leptos::prelude::*;
use protocol::session::{Activity, Session};

use crate::i18n::tr;

/// The most urgent comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ActivityIndicator {
    Unseen,
    Running,
    NeedsYou,
}

impl ActivityIndicator {
    pub fn from_session(session: &Session, unseen_ids: &[SessionId]) -> Option<Self> {
        match session.activity {
            Activity::Waiting => Some(Self::NeedsYou),
            Activity::Running => Some(Self::Running),
            Activity::Idle => unseen_ids.contains(&session.id).then_some(Self::Unseen),
        }
    }

    pub fn view(self) -> impl IntoView {
        let (class, name) = match self {
            Self::NeedsYou => ("mark needs-you", tr("Needs you", "等你处理")),
            Self::Running => ("mark spinner", tr("Running", "运行中")),
            Self::Unseen => ("mark unseen", tr("Turn ended", "本轮已结束")),
        };
        view! { <span class=class role="img" aria-label=name title=name></span> }
    }
}
