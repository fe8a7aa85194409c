//! Sets of turns, which describe a state of the files by the turns whose changes it contains.

use std::collections::{BTreeMap, BTreeSet};

use ids::SessionId;

use crate::apply;

/// Turn numbers, by the session that ran them. No entry is empty, so equal sets compare equal.
#[apply(stored)]
#[derive(Default)]
pub struct TurnSet(BTreeMap<SessionId, BTreeSet<u32>>);

/// What a restore did to the turns of its family. Stored in `restores.effect`.
#[apply(stored)]
#[derive(Default)]
pub struct RestoreEffect {
    /// The turns whose changes were on disk before the restore.
    pub before: TurnSet,
    pub after: TurnSet,
    /// What the resulting session expected before the restore, if the restore changed that.
    pub previous_baseline: Option<TurnSet>,
    /// The files that the user excluded from the restore, wholly or in part.
    pub kept_paths: Vec<String>,
    pub stopped_job_count: u32,
}

impl TurnSet {
    pub fn insert(&mut self, session_id: &SessionId, turns: impl IntoIterator<Item = u32>) {
        let mut turns = turns.into_iter().peekable();
        if turns.peek().is_some() {
            self.0.entry(session_id.clone()).or_default().extend(turns);
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.iter().for_each(|(session_id, turns)| self.insert(session_id, turns.iter().copied()));
    }

    pub fn contains(&self, session_id: &SessionId, turn: u32) -> bool {
        self.0.get(session_id).is_some_and(|turns| turns.contains(&turn))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&SessionId, &BTreeSet<u32>)> {
        self.0.iter()
    }

    pub fn difference(&self, other: &Self) -> Self {
        self.filter(|session_id, turn| !other.contains(session_id, turn))
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.filter(|session_id, turn| other.contains(session_id, turn))
    }

    fn filter(&self, predicate: impl Fn(&SessionId, u32) -> bool) -> Self {
        let mut filtered = Self::default();
        for (session_id, turns) in self.iter() {
            filtered.insert(session_id, turns.iter().copied().filter(|&turn| predicate(session_id, turn)));
        }
        filtered
    }
}
