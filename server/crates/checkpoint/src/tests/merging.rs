//! Restores of files that another writer has also edited.

use fastrand::Rng;
use protocol::restore::Conflict;

use super::*;
use crate::restore::text::{Side, find_hunks, merge_lines, restore_hunks};

/// Expects the result for each preferred side. They are equal for a clean merge.
#[track_caller]
fn assert_merge(base: &[u8], current: &[u8], target: &[u8], expected: [&[u8]; 2]) {
    let merged = [Side::Current, Side::Target].map(|side| merge_lines(base, current, target, side));
    assert_eq!(merged.map(|it| it.escape_ascii().to_string()), expected.map(|it| it.escape_ascii().to_string()));
}

#[test]
fn edits_of_other_lines_merge_byte_for_byte() {
    assert_merge(b"a\nb\n", b"A\nb\n", b"a\nB\n", [b"A\nB\n"; 2]);
    assert_merge(b"a\nagent\n", b"a\nagent\nuser\n", b"a\n", [b"a\nuser\n"; 2]);
    assert_merge(b"a\r\nb\nc", b"caf\xe9\r\nb\nc", b"a\r\nb\n\xd6\xd0", [b"caf\xe9\r\nb\n\xd6\xd0"; 2]);
    assert_merge(b"a\nb\nc\n", b"X\nb\nc\n", b"X\nb\nC\n", [b"X\nb\nC\n"; 2]);
}

#[test]
fn overlapping_and_ambiguous_edits_conflict() {
    assert_merge(b"a\nb\nc\n", b"x\nb\nC\n", b"y\nb\nc\n", [b"x\nb\nC\n", b"y\nb\nC\n"]);
    assert_merge(b"a\n", b"a\nx\n", b"a\ny\n", [b"a\nx\n", b"a\ny\n"]);
    assert_merge(b"a\nb\n", b"a\nx\nb\n", b"", [b"a\nx\nb\n", b""]);
    // Merging would join two lines, or duplicate one.
    assert_merge(b"a\n", b"a\nx\n", b"b", [b"a\nx\n", b"b"]);
    assert_merge(b"a\n", b"b\na\n", b"b\n", [b"b\na\n", b"b\n"]);
}

#[test]
fn random_edits_lose_no_line_of_the_preferred_side() {
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let base = Vec::from_iter((0..rng.usize(..12)).map(|index| format!("base {index}\n")));
        let [current, target] = ["current", "target"].map(|name| {
            let mut lines = base.clone();
            for index in 0..rng.usize(..4) {
                let start = rng.usize(..=lines.len());
                let end = lines.len().min(start + rng.usize(..3));
                lines.splice(start..end, rng.bool().then(|| format!("{name} {index}\n")));
            }
            lines
        });
        let [kept, restored] = [(Side::Current, &current), (Side::Target, &target)].map(|(side, preferred)| {
            let merged =
                merge_lines(base.concat().as_bytes(), current.concat().as_bytes(), target.concat().as_bytes(), side);
            let text = String::from_utf8(merged.clone()).unwrap();
            for line in base.iter().chain(preferred) {
                let expected_count = match (base.contains(line), preferred.contains(line)) {
                    (_, false) => 0,
                    (true, true) if !(current.contains(line) && target.contains(line)) => continue,
                    (_, true) => 1,
                };
                assert_eq!(text.matches(line).count(), expected_count, "seed {seed}, {line:?}");
            }
            merged
        });
        assert_eq!(restore_hunks(&kept, find_hunks(&kept, &restored).iter()), restored, "seed {seed}");
    }
}

#[test]
fn edits_between_and_after_the_agents_survive_a_restore_and_its_undo() {
    let mut workspace = TestWorkspace::new("seq 6 > f");
    let mut changes = workspace.run_as_agent("sed -i s/1/agent/ f").changes;
    workspace.run_as_user("sed -i s/2/between/ f");
    changes.extend(workspace.run_as_agent("sed -i s/3/agent/ f").changes);
    workspace.run_as_user("sed -i s/4/after/ f; chmod 700 f");

    let journal = workspace.undo(&changes);
    assert_eq!(workspace.read_tree()[Path::new("f")], (0o100700, b"1\nbetween\n3\nafter\n5\n6\n".to_vec()));
    assert!(journal.overwritten_paths.is_empty());

    workspace.run_as_user("sed -i s/6/later/ f");
    workspace.undo(&journal.changes);
    assert_eq!(workspace.read_text("f"), "agent\nbetween\nagent\nafter\n5\nlater\n");
}

#[test]
fn an_edit_that_the_agent_discarded_comes_back() {
    let mut workspace = TestWorkspace::new("seq 3 > f");
    let mut changes = workspace.run_as_agent("sed -i s/1/agent/ f").changes;
    workspace.run_as_user("sed -i s/3/user/ f");
    changes.extend(workspace.run_as_agent("seq 3 > f").changes);
    workspace.undo(&changes);
    assert_eq!(workspace.read_text("f"), "1\n2\nuser\n");
}

#[test]
fn conflicts_of_several_steps_are_resolved_per_hunk_at_once() {
    let mut workspace = TestWorkspace::new("seq 7 > f");
    let mut changes = workspace.run_as_agent("sed -i 's/1/agent/; s/7/agent/' f").changes;
    workspace.run_as_user("sed -i 1s/agent/between/ f");
    changes.extend(workspace.run_as_agent("sed -i s/3/agent/ f").changes);
    workspace.run_as_user("sed -i '3s/agent/after/; s/5/user/' f");
    let plan = Plan::new(&changes, &[]);
    let hunks = workspace.inspect(&plan).unwrap().remove(0).overlaps.unwrap().hunks;
    let sides = Vec::from_iter(hunks.iter().map(|hunk| (hunk.line_number, &*hunk.kept, &*hunk.restored)));
    assert_eq!(sides, [(1, &b"between\n"[..], &b"1\n"[..]), (3, b"after\n", b"3\n")]);
    let choose = |answers: &[bool]| {
        let choices = hunks.iter().map(|hunk| hunk.id.clone()).zip(answers.iter().copied()).collect();
        HashMap::from([("f".to_owned(), Resolution::Hunks(choices))])
    };

    assert!(matches!(workspace.restore(&plan, &choose(&[true])), Err(Error::Conflicts(_))));
    workspace.run_as_user("sed -i s/after/newer/ f");
    assert!(matches!(workspace.restore(&plan, &choose(&[false, true])), Err(Error::Conflicts(_))));
    workspace.run_as_user("sed -i s/newer/after/ f");
    let journal = workspace.restore(&plan, &choose(&[false, true])).unwrap();

    assert_eq!(workspace.read_text("f"), "between\n2\n3\n4\nuser\n6\n7\n");
    assert_eq!(journal.overwritten_paths, ["f"]);
}

#[test]
fn binary_files_links_deletions_modes_and_expired_bases_conflict_whole() {
    let mut workspace =
        TestWorkspace::new(r"printf '1\n\000\n3\n' > binary; ln -s a link; seq 3 > expired; touch mode");
    let changes = workspace
        .run_as_agent("sed -i s/1/expired/ expired; sed -i s/1/a/ binary; ln -sfn b link; seq 4 > new; chmod 700 mode")
        .changes;
    workspace.run_as_user("sed -i s/3/user/ binary expired new; ln -sfn c link; chmod 400 mode");
    workspace.store.remove(&changes[1].after.as_ref().unwrap().hash);
    let files = workspace.inspect(&Plan::new(&changes, &[])).unwrap();
    let conflicts = Vec::from_iter(files.into_iter().map(|file| (file.conflict, file.overlaps)));
    assert_eq!(conflicts, vec![(Some(Conflict::Since), None); 5]);
}

#[test]
fn an_unattributed_change_needs_a_choice_and_is_then_merged() {
    let mut workspace = TestWorkspace::new("seq 3 > f");
    let mut changes = workspace.run_as_agent("sed -i s/1/unknown/ f").changes;
    changes[0].is_unattributed = true;
    workspace.run_as_user("sed -i s/3/user/ f");
    let plan = Plan::new(&changes, &[]);
    let file = workspace.inspect(&plan).unwrap().remove(0);
    assert_eq!(file.conflict, Some(Conflict::Unattributed));
    assert!(matches!(workspace.restore(&plan, &HashMap::new()), Err(Error::Conflicts(_))));

    let journal = workspace.restore(&plan, &[overwrite(&file)].into()).unwrap();
    assert_eq!(workspace.read_text("f"), "1\n2\nuser\n");
    workspace.undo(&journal.changes);
    assert_eq!(workspace.read_text("f"), "unknown\n2\nuser\n");
}
