//! A session and all its forks.

use ids::SessionId;

use crate::apply;

/// Oldest first, so a parent comes before its forks.
#[apply(wire)]
pub struct Family {
    pub members: Vec<Member>,
}

#[apply(wire)]
pub struct Member {
    pub id: SessionId,
    pub parent_id: Option<SessionId>,
    /// Empty once deleted.
    pub title: String,
    pub inherited_turns: u32,
    pub turns: u32,
    /// It cannot be opened, but its forks still hold some of its turns.
    pub deleted: bool,
    /// The start of its first prompt of its own.
    pub opening: String,
}

/// Whether the files on disk are those that a session expects.
#[apply(wire)]
#[derive(Default)]
pub struct FileStatus {
    /// How many files its next turn would restore first, going by the checkpoints.
    pub differing_files: u32,
    /// The other version whose files are on disk, if there is one and the caller can open it.
    pub version_id: Option<SessionId>,
}

/// A family with its links resolved. Members are named by their index in it.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Tree {
    pub members: Vec<Member>,
    parents: Vec<Option<usize>>,
}

/// The versions of one turn, oldest first.
#[derive(Debug, Clone, PartialEq)]
pub struct Versions {
    /// For each, a living member that holds it.
    pub members: Vec<usize>,
    /// The place among them of the one that was asked about.
    pub current: usize,
}

impl From<Family> for Tree {
    fn from(Family { members }: Family) -> Self {
        let parents =
            members.iter().map(|member| members.iter().position(|other| Some(&other.id) == member.parent_id.as_ref()));
        Self { parents: parents.collect(), members }
    }
}

impl Tree {
    pub fn find(&self, id: &SessionId) -> Option<usize> {
        self.members.iter().position(|member| member.id == *id)
    }

    pub fn parent(&self, member: usize) -> Option<usize> {
        self.parents[member]
    }

    /// Each member with its depth, every fork right after its parent's earlier descendants.
    pub fn depth_first(&self) -> Vec<(usize, usize)> {
        let children =
            |parent: Option<usize>| (0..self.members.len()).rev().filter(move |&member| self.parents[member] == parent);
        let mut stack: Vec<(usize, usize)> = children(None).map(|root| (root, 0)).collect();
        let mut order = Vec::new();
        while let Some((member, depth)) = stack.pop() {
            order.push((member, depth));
            stack.extend(children(Some(member)).map(|child| (child, depth + 1)));
        }
        order
    }

    /// How many turns two members have in common, from the first on.
    pub fn shared_turns(&self, a: usize, b: usize) -> u32 {
        let most = self.members[a].turns.min(self.members[b].turns);
        // Two members can only part where one of the family was forked.
        let cuts = self.members.iter().map(|member| member.inherited_turns).filter(|&cut| cut < most);
        cuts.filter(|&cut| self.owner(a, cut + 1) != self.owner(b, cut + 1)).min().unwrap_or(most)
    }

    /// The turns that follow the same history as this turn of `member`. None when it has only the one.
    pub fn versions(&self, member: usize, turn: u32) -> Option<Versions> {
        let before = |member| (turn > 1).then(|| self.owner(member, turn - 1));
        let (own, history) = (self.owner(member, turn), before(member));
        let is_version = |&other: &usize| {
            let Member { inherited_turns, turns, .. } = self.members[other];
            let ran_it = inherited_turns < turn && (turn <= turns || other == own);
            ran_it && (Some(other) == history || (inherited_turns + 1 == turn && before(other) == history))
        };
        let owners: Vec<usize> = (0..self.members.len()).filter(is_version).collect();
        let holder = |&owner: &usize| {
            let holds_it = |&other: &usize| !self.members[other].deleted && self.owner(other, turn) == owner;
            if owner == own { Some(member) } else { (owner..self.members.len()).find(holds_it) }
        };
        let members: Vec<usize> = owners.iter().filter_map(holder).collect();
        let current = members.iter().position(|&holder| holder == member)?;
        (members.len() > 1).then_some(Versions { members, current })
    }

    /// The member that ran this turn of `member`: itself or an ancestor.
    fn owner(&self, mut member: usize, turn: u32) -> usize {
        while let Some(parent) = self.parents[member].filter(|_| turn <= self.members[member].inherited_turns) {
            member = parent;
        }
        member
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each member is its parent, its inherited turns and its turns.
    fn tree(members: &[(Option<usize>, u32, u32)]) -> Tree {
        let member = |(index, &(parent, inherited_turns, turns)): (usize, &(Option<usize>, u32, u32))| Member {
            id: index.to_string().into(),
            parent_id: parent.map(|parent| parent.to_string().into()),
            title: String::new(),
            inherited_turns,
            turns,
            deleted: false,
            opening: String::new(),
        };
        Family { members: members.iter().enumerate().map(member).collect() }.into()
    }

    fn family() -> Tree {
        tree(&[(None, 0, 3), (Some(0), 1, 3), (Some(1), 1, 2), (Some(1), 2, 3), (Some(2), 0, 1), (Some(0), 1, 1)])
    }

    fn versions(tree: &Tree, member: usize, turn: u32) -> Option<(Vec<usize>, usize)> {
        tree.versions(member, turn).map(|versions| (versions.members, versions.current))
    }

    #[test]
    fn versions_are_the_turns_that_follow_the_same_history() {
        let tree = family();
        assert_eq!(versions(&tree, 0, 2), Some((vec![0, 1, 2], 0)));
        assert_eq!(versions(&tree, 3, 2), Some((vec![0, 3, 2], 1)));
        assert_eq!(versions(&tree, 3, 3), Some((vec![1, 3], 1)));
        assert_eq!(versions(&tree, 0, 3), None);
        assert_eq!(versions(&tree, 4, 1), Some((vec![0, 4], 1)));
    }

    #[test]
    fn a_deleted_members_turn_is_reached_through_its_fork() {
        let mut tree = family();
        tree.members[1] = Member { deleted: true, turns: 2, ..tree.members[1].clone() };
        assert_eq!(versions(&tree, 0, 2), Some((vec![0, 3, 2], 0)));
    }

    #[test]
    fn shared_turns_end_where_two_members_part() {
        let tree = family();
        let shared = [(0, 1), (1, 3), (2, 3), (0, 4), (0, 5), (3, 3)].map(|(a, b)| tree.shared_turns(a, b));
        assert_eq!(shared, [1, 2, 1, 0, 1, 3]);
        assert_eq!(tree.depth_first(), [(0, 0), (1, 1), (2, 2), (4, 3), (3, 2), (5, 1)]);
    }
}
