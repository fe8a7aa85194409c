//! The fork tree of a pane's session.

use ids::SessionId;
use leptos::prelude::*;
use protocol::family::{Family, Member, Tree};

use crate::signals::{depend_on, set_changed};
use crate::state::{PaneState, SessionState, use_app, use_pane};
use crate::ui::Loaded;

#[derive(Clone, PartialEq)]
pub struct Origin {
    pub id: SessionId,
    pub title: String,
    pub deleted: bool,
    /// Where the new version parts from it.
    pub first_own_turn: u32,
}

/// The version that `session` was made from. Reactive.
pub fn find_origin(pane: PaneState, session: SessionState) -> Option<Origin> {
    let tree = pane.fork_tree.read();
    let own = tree.find(&session.id())?;
    let Member { id, title, deleted, .. } = tree.members[tree.parent(own)?].clone();
    Some(Origin { id, title, deleted, first_own_turn: tree.members[own].inherited_turns + 1 })
}

/// Loads `fork_tree` of the current pane now, and again whenever a member is added, removed or renamed, or gets a turn.
pub fn sync_fork_tree(session: SessionState) {
    let (app, pane) = (use_app(), use_pane());
    if pane.fork_tree.read_untracked().find(&session.id()).is_none() {
        pane.fork_tree.set(Tree::default());
    }
    let family_id = session.info.read_untracked().family_id.clone();
    let shape = Memo::new(move |_| {
        let sessions = app.sessions.loaded.read();
        let members = sessions.iter().filter(|other| other.family_id == family_id);
        members.map(|member| (member.id.clone(), member.title.clone(), member.turns)).collect::<Vec<_>>()
    });
    let loaded = Loaded::<Family>::new(move || {
        depend_on(shape);
        session.path("family")
    });
    Effect::new(move || {
        if let Some(loaded) = loaded.get() {
            set_changed(pane.fork_tree, loaded.into());
        }
    });
}
