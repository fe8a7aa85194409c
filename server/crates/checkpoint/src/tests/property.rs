//! Random trees, agent edits, user edits, restores and undos, checked against snapshots of the directory.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;

use fastrand::Rng;

use super::*;

/// Few names and few contents, so that edits collide and files and directories replace each other.
fn edit(rng: &mut Rng, root: &Path) {
    let remove = |path: &Path| drop(fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)));
    let name = |rng: &mut Rng| rng.choice(["a", "b", "c d", "文"]).unwrap();
    let mut path = root.join(name(rng));
    for _ in 0..rng.usize(..3) {
        if !path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            remove(&path);
            fs::create_dir(&path).unwrap();
        }
        path.push(name(rng));
    }
    let bytes = [b"" as &[u8], b"x\r\n", b"y\r\n", b"\0\x99\xff"][rng.usize(..4)];
    let is_file = path.symlink_metadata().is_ok_and(|it| it.is_file());
    match rng.u8(..8) {
        0..3 if is_file => return fs::write(path, bytes).unwrap(),
        3 if is_file => return fs::set_permissions(path, PermissionsExt::from_mode(0o600 | rng.u32(..0o200))).unwrap(),
        _ => remove(&path),
    }
    match rng.u8(..8) {
        0 => symlink(name(rng), path).unwrap(),
        1 => fs::create_dir(path).unwrap(),
        2 | 3 => {}
        _ => fs::write(path, bytes).unwrap(),
    }
}

fn files(workspace: &TestWorkspace) -> TreeSnapshot {
    workspace.read_tree().into_iter().filter(|(_, (mode, _))| mode & 0o170000 != 0o040000).collect()
}

/// A recorded call, and the files as they were around it.
struct Step {
    changes: Vec<FileChange>,
    before: TreeSnapshot,
    after: TreeSnapshot,
}

fn agent_step(rng: &mut Rng, workspace: &mut TestWorkspace) -> Step {
    let (before, snapshot) = (files(workspace), workspace.begin_unobserved());
    (0..rng.usize(1..5)).for_each(|_| edit(rng, &workspace.root));
    let record = workspace.finish(snapshot);
    assert_eq!(record.omissions, []);
    Step { changes: record.changes, before, after: files(workspace) }
}

fn plan(steps: &[Step]) -> Plan {
    Plan::new(&steps.iter().flat_map(|step| step.changes.clone()).collect::<Vec<_>>(), &[])
}

fn seeded(case: impl Fn(u64, &mut Rng, &mut TestWorkspace)) {
    for seed in 0..100 {
        let (mut rng, mut workspace) = (Rng::with_seed(seed), TestWorkspace::new(""));
        (0..15).for_each(|_| edit(&mut rng, &workspace.root));
        case(seed, &mut rng, &mut workspace);
    }
}

#[test]
fn without_a_user_any_point_comes_back_exactly_directories_included() {
    seeded(|seed, rng, workspace| {
        let (pictures, steps): (Vec<_>, Vec<_>) =
            (0..5).map(|_| (workspace.read_tree(), agent_step(rng, workspace))).unzip();
        let (end, cut) = (workspace.read_tree(), rng.usize(..5));
        let journal = workspace.restore(&plan(&steps[cut..]), &HashMap::new()).unwrap();
        assert_eq!(workspace.read_tree(), pictures[cut], "seed {seed}");
        workspace.undo(&journal.changes);
        assert_eq!(workspace.read_tree(), end, "seed {seed}");
    });
}

#[test]
fn a_users_work_changes_only_by_their_choice_and_undo_brings_it_back() {
    seeded(|seed, rng, workspace| {
        let mut steps = Vec::new();
        for _ in 0..3 {
            for _ in 0..3 {
                steps.push(agent_step(rng, workspace));
                (0..rng.usize(..3)).for_each(|_| edit(rng, &workspace.root));
            }
            let cut = steps.split_off(rng.usize(..steps.len()));
            let (start, whole) = (files(workspace), workspace.read_tree());
            let (choices, journal) = restore_with_random_choices(rng, workspace, &plan(&cut));
            let end = files(workspace);

            let everywhere = cut.iter().flat_map(|step| [&step.before, &step.after]).chain([&start, &end]);
            for path in everywhere.flat_map(TreeSnapshot::keys).collect::<BTreeSet<_>>() {
                let touching: Vec<_> = cut.iter().filter(|it| it.before.get(path) != it.after.get(path)).collect();
                let target = touching.first().map(|first| first.before.get(path));
                let left_by_agent = touching.last().map(|last| last.after.get(path));
                let choice = choices.get(path.to_str().unwrap());
                let is_contiguous = touching.windows(2).all(|it| it[0].after.get(path) == it[1].before.get(path));
                if choice.is_none()
                    && !touching.is_empty()
                    && (!is_contiguous || left_by_agent != Some(start.get(path)))
                {
                    // A clean merge. Content that the user wrote after the agent is preserved.
                    let get_content = |file: Option<&(u32, Vec<u8>)>| file.map(|(_, bytes)| bytes.clone());
                    let written = get_content(start.get(path));
                    if let Some(written) = written.filter(|it| Some(it) != get_content(left_by_agent.unwrap()).as_ref())
                        && is_contiguous
                    {
                        let merged = get_content(end.get(path)).unwrap();
                        assert!(merged.starts_with(&written) || merged.ends_with(&written), "seed {seed}, {path:?}");
                    }
                    continue;
                }
                let stays = target == left_by_agent || choice == Some(&Resolution::Keep);
                let expected = if stays { start.get(path) } else { target.unwrap() };
                assert_eq!(end.get(path), expected, "seed {seed}, {path:?}");
            }
            if rng.bool() {
                workspace.undo(&journal.changes);
                assert_eq!(workspace.read_tree(), whole, "seed {seed}");
                steps.extend(cut);
            }
        }
    });
}

fn restore_with_random_choices(
    rng: &mut Rng,
    workspace: &mut TestWorkspace,
    plan: &Plan,
) -> (HashMap<String, Resolution>, Journal) {
    let untouched = workspace.read_tree();
    let mut choices = HashMap::new();
    for file in workspace.inspect(plan).unwrap() {
        choices.extend(file.conflict.map(|conflict| match conflict.can_overwrite() && rng.bool() {
            true => overwrite(&file),
            false => (file.path.clone(), Resolution::Keep),
        }));
    }
    loop {
        match workspace.restore(plan, &choices) {
            Ok(journal) => return (choices, journal),
            // Keeping one file can leave no room for another. The preview must have offered a choice for that one.
            Err(Error::Conflicts(paths)) => {
                assert_eq!(workspace.read_tree(), untouched);
                for path in paths {
                    assert!(matches!(choices.insert(path, Resolution::Keep), Some(Resolution::Overwrite { .. })));
                }
            }
            Err(error) => panic!("{error}"),
        }
    }
}
