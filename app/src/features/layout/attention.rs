//! Tells a user who is elsewhere that a turn has ended or needs an answer.

use ids::SessionId;
use leptos::prelude::*;
use protocol::session::Activity;

use crate::browser;
use crate::i18n::tr;
use crate::signals::set_changed;
use crate::state::AppState;

pub fn sync_document_title(app: AppState) {
    let visible = RwSignal::new(!document().hidden());
    browser::listen(&document(), "visibilitychange", move |_| visible.set(!document().hidden()));

    Effect::new(move |was_busy: Option<Vec<SessionId>>| {
        let (was_busy, unseen) = (was_busy.unwrap_or_default(), app.unseen_session_ids.get_untracked());
        let visible_ids = if visible.get() { app.panes.visible_session_ids() } else { Vec::new() };
        let (mut busy, mut ended) = (Vec::new(), Vec::new());
        for session in app.sessions.loaded.read().iter() {
            let id = &session.id;
            if session.activity != Activity::Idle {
                busy.push(id.clone());
            } else if (was_busy.contains(id) || unseen.contains(id)) && !visible_ids.contains(id) {
                ended.push(id.clone());
            }
        }
        set_changed(app.unseen_session_ids, ended);
        busy
    });

    Effect::new(move || {
        let (sessions, active_session) = (app.sessions.loaded.read(), app.active_session());
        let status = if sessions.iter().any(|session| session.activity == Activity::Waiting && !session.archived) {
            tr("● Needs you", "● 等你处理")
        } else if app.unseen_session_ids.read().is_empty() {
            ""
        } else {
            tr("✓ Turn ended", "✓ 本轮已结束")
        };

        let parts = [status, active_session.as_ref().map_or("", |session| &session.title), "Switchback"];
        document().set_title(&parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · "));
    });
}
