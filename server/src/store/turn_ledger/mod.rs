//! Which turns' changes are in a checkout, and which ones each version of a conversation expects there.
//!
//! A turn is applied unless a restore reverted it. A version expects the turns of its own history, except where the
//! user chose other files: a baseline then replaces everything before its turn.

mod queries;

use std::collections::{BTreeMap, BTreeSet};

use events::{SessionOptions, TurnSet};
use ids::{CheckoutId, SessionId};

pub use self::queries::LedgerUpdate;
pub(super) use self::queries::{load_ledger, record_restore, revert_restore};

/// A family in one checkout, loaded for one of its sessions.
pub struct TurnLedger {
    /// The current options of that session.
    pub options: SessionOptions,
    /// When the checkout's latest restore began, in any family.
    pub last_restore_at: Option<i64>,
    family_id: SessionId,
    checkout_id: CheckoutId,
    versions: BTreeMap<SessionId, Version>,
    reverted_turns: TurnSet,
}

struct Version {
    parent_id: Option<SessionId>,
    inherited_turns: u32,
    /// Excludes an open turn that has not started a call that can write.
    turns: u32,
    untracked_turns: u32,
    estimated_turns: u32,
    /// Whether it works in the ledger's checkout.
    is_local: bool,
    is_deleted: bool,
    /// Whether the last of `turns` has not ended.
    has_open_turn: bool,
    /// Whether that turn is also running, so that it may have changes that are not in the log yet.
    is_writing: bool,
    is_paused: bool,
    updated_at: i64,
    baselines: BTreeMap<u32, TurnSet>,
}

impl TurnLedger {
    /// Whether the files can differ from the history of any session in the family.
    pub fn can_diverge(&self) -> bool {
        let local_versions = Vec::from_iter(self.iter_local_versions());
        !self.reverted_turns.is_empty()
            || local_versions.len() > 1
            || local_versions.iter().any(|(_, version)| !version.baselines.is_empty())
    }

    pub fn is_paused(&self, session_id: &SessionId) -> bool {
        self.versions.get(session_id).is_some_and(|version| version.is_paused)
    }

    pub fn get_applied_turns(&self) -> TurnSet {
        self.get_all_turns().difference(&self.reverted_turns)
    }

    /// The turns whose changes the next turn of `session_id` expects.
    pub fn get_expected_turns(&self, session_id: &SessionId) -> TurnSet {
        self.get_expected_turns_before(session_id, u32::MAX)
    }

    pub fn get_expected_turns_before(&self, session_id: &SessionId, turn: u32) -> TurnSet {
        self.collect_turns(session_id, turn, turn)
    }

    /// The turns in the conversation of `session_id`, inherited ones included.
    pub fn get_history_turns(&self, session_id: &SessionId) -> TurnSet {
        self.collect_turns(session_id, u32::MAX, 0)
    }

    /// The numbers of the turns in the history of `session_id` whose changes it does not expect.
    pub fn get_discarded_turns(&self, session_id: &SessionId) -> BTreeSet<u32> {
        let discarded = self.get_history_turns(session_id).difference(&self.get_expected_turns(session_id));
        discarded.iter().flat_map(|(_, turns)| turns).copied().collect()
    }

    /// The turns whose changes never move unasked, such as imported ones and those inherited from another checkout.
    pub fn get_untracked_turns(&self) -> TurnSet {
        let mut turns = TurnSet::default();
        for (id, version) in &self.versions {
            let last_turn = if version.is_local { version.untracked_turns } else { version.turns };
            turns.insert(id, version.inherited_turns + 1..=last_turn);
        }
        turns
    }

    /// The turns from format 1, which did not record whose changes are on disk.
    pub fn get_estimated_turns(&self) -> TurnSet {
        let mut turns = TurnSet::default();
        for (id, version) in &self.versions {
            turns.insert(id, version.inherited_turns + 1..=version.estimated_turns);
        }
        turns
    }

    pub fn get_writing_turns(&self) -> TurnSet {
        let mut turns = TurnSet::default();
        for (id, version) in self.iter_local_versions().filter(|(_, version)| version.is_writing) {
            turns.insert(id, [version.turns]);
        }
        turns
    }

    /// The open turn of `session_id`, once it has started a call that can write.
    pub fn find_open_turn(&self, session_id: &SessionId) -> Option<u32> {
        self.versions.get(session_id).filter(|version| version.has_open_turn).map(|version| version.turns)
    }

    /// The most recently used version that expects all of `present` and none of `absent`.
    pub fn find_version_expecting(&self, present: &TurnSet, absent: &TurnSet) -> Option<SessionId> {
        let mut candidates = Vec::from_iter(self.iter_local_versions().filter(|(_, version)| !version.is_deleted));
        candidates.sort_by_key(|(_, version)| std::cmp::Reverse(version.updated_at));
        let is_match = |id: &&SessionId| {
            let expected = self.get_expected_turns(id);
            present.difference(&expected).is_empty() && absent.intersection(&expected).is_empty()
        };
        candidates.into_iter().map(|(id, _)| id).find(is_match).cloned()
    }

    /// The `file_baselines` of a new fork. `None` if it inherits the turns that it should expect.
    pub(super) fn build_fork_baselines(
        &self,
        parent_id: &SessionId,
        before_turn: u32,
        keeps_files: bool,
    ) -> Option<BTreeMap<u32, TurnSet>> {
        let expected =
            if keeps_files { self.get_applied_turns() } else { self.get_expected_turns_before(parent_id, before_turn) };
        let inherited = self.collect_turns(parent_id, before_turn, before_turn - 1);
        (expected != inherited).then(|| BTreeMap::from([(before_turn, expected)]))
    }

    fn iter_local_versions(&self) -> impl Iterator<Item = (&SessionId, &Version)> {
        self.versions.iter().filter(|(_, version)| version.is_local)
    }

    /// Every turn that a local version can expect.
    fn get_all_turns(&self) -> TurnSet {
        let mut turns = TurnSet::default();
        for (id, version) in self.iter_local_versions() {
            turns.insert(id, version.inherited_turns + 1..=version.turns);
            version.baselines.values().for_each(|baseline| turns.extend(baseline));
            if version.parent_id.as_ref().and_then(|id| self.versions.get(id)).is_some_and(|parent| !parent.is_local) {
                turns.extend(&self.get_history_turns(id));
            }
        }
        turns
    }

    /// The turns before `end_turn`, back to the latest baseline whose turn is at most `max_baseline_turn`.
    fn collect_turns(&self, session_id: &SessionId, mut end_turn: u32, mut max_baseline_turn: u32) -> TurnSet {
        let (mut turns, mut next_id) = (TurnSet::default(), Some(session_id));
        while let Some((id, version)) = next_id.and_then(|id| self.versions.get_key_value(id)) {
            end_turn = end_turn.min(version.turns + 1);
            // A baseline from another checkout names turns that this one must not receive.
            let baseline = version.baselines.range(..=max_baseline_turn).next_back().filter(|_| version.is_local);
            if let Some((&first_turn, baseline)) = baseline {
                turns.insert(id, first_turn..end_turn);
                turns.extend(baseline);
                break;
            }
            turns.insert(id, version.inherited_turns + 1..end_turn);
            end_turn = end_turn.min(version.inherited_turns + 1);
            max_baseline_turn = max_baseline_turn.min(version.inherited_turns);
            next_id = version.parent_id.as_ref();
        }
        turns
    }
}
