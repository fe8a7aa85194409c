//! Turns sessions into rows: one for each conversation, with all its versions.

use std::collections::BTreeMap;
use std::ops::Range;

use ids::SessionId;
use protocol::session::{Activity, Session};

use crate::features::activity_indicator::ActivityIndicator;

#[derive(Clone, PartialEq)]
pub struct Row {
    /// The version that the row opens, with the title of the conversation.
    pub session: Session,
    pub version_ids: Vec<SessionId>,
    /// The most urgent among the versions.
    pub indicator: Option<ActivityIndicator>,
}

/// A stretch of a list.
#[derive(PartialEq)]
pub struct Rows {
    pub above: usize,
    pub drawn: Vec<Row>,
    pub below: usize,
}

impl Row {
    /// Opens the version that waits for the user, or else the one that was last used.
    fn new(versions: &[&Session], unseen: &[SessionId]) -> Option<Self> {
        let is_waiting = |version: &Session| version.activity == Activity::Waiting;
        let mut session = (*versions.iter().max_by_key(|version| (is_waiting(version), version.updated_at))?).clone();
        if let Some(original) =
            versions.iter().find(|version| version.id == version.family_id && !version.title.is_empty())
        {
            session.title.clone_from(&original.title);
        }
        Some(Self {
            session,
            version_ids: versions.iter().map(|version| version.id.clone()).collect(),
            indicator: versions.iter().filter_map(|version| ActivityIndicator::from_session(version, unseen)).max(),
        })
    }
}

impl Rows {
    pub fn new(sessions: Vec<&Session>, unseen: &[SessionId], drawn_range: Range<usize>) -> Self {
        let families = group_by_family(sessions);
        let above = drawn_range.start.min(families.len());
        let visible = families.iter().skip(above).take(drawn_range.len());
        let drawn = Vec::from_iter(visible.filter_map(|versions| Row::new(versions, unseen)));
        Self { above, below: families.len() - above - drawn.len(), drawn }
    }

    pub fn total(&self) -> usize {
        self.above + self.drawn.len() + self.below
    }
}

/// Keeps the order of `sessions`.
fn group_by_family(sessions: Vec<&Session>) -> Vec<Vec<&Session>> {
    let (mut families, mut family_indexes) = (Vec::<Vec<&Session>>::new(), BTreeMap::new());
    for session in sessions {
        let index = *family_indexes.entry(&session.family_id).or_insert(families.len());
        families.resize_with(families.len().max(index + 1), Vec::new);
        families[index].push(session);
    }
    families
}
