//! Plans, conflicts and their resolutions.

use super::*;

fn conflicts(workspace: &TestWorkspace, plan: &Plan) -> Vec<String> {
    let files = workspace.inspect(plan).unwrap();
    files.iter().filter_map(|file| Some(format!("{} {:?}", file.path, file.conflict?))).collect()
}

fn overwrite_all(workspace: &TestWorkspace, plan: &Plan) -> HashMap<String, Resolution> {
    workspace.inspect(plan).unwrap().iter().map(overwrite).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, expected: &[&str]) {
    assert!(matches!(&outcome, Err(Error::Conflicts(paths)) if paths == expected), "{outcome:?}");
}

#[test]
fn every_kind_of_change_is_undone_and_redone_exactly() {
    let mut workspace = TestWorkspace::new(MIXED.0);
    let before = workspace.read_tree();
    let record = workspace.run_as_agent(MIXED.1);
    let after = workspace.read_tree();
    let journal = workspace.undo(&record.changes);
    assert_eq!(workspace.read_tree(), before);
    workspace.undo(&journal.changes);
    assert_eq!(workspace.read_tree(), after);
}

#[test]
fn conflicts_refuse_the_whole_restore_until_each_is_resolved() {
    let mut workspace = TestWorkspace::new("for f in since between calm back; do echo 0 > $f; done");
    let mut changes = workspace.run_as_agent("for f in *; do echo 1 > $f; done").changes;
    workspace.run_as_user("echo mine > between");
    changes.extend(workspace.run_as_agent("echo 2 > between").changes);
    workspace.run_as_user("echo mine > since; echo 0 > back");
    let (plan, untouched) = (Plan::new(&changes, &[]), workspace.read_tree());
    assert_eq!(conflicts(&workspace, &plan), ["between InBetween", "since Since"]);
    assert_eq!(current_content(&workspace.root, "since").unwrap().unwrap(), b"mine\n");
    assert_refused(workspace.restore(&plan, &HashMap::new()), &["between", "since"]);
    assert_eq!(workspace.read_tree(), untouched);

    let stale = overwrite_all(&workspace, &plan);
    workspace.run_as_user("echo newer > since");
    assert_refused(workspace.restore(&plan, &stale), &["since"]);

    let mut choices = overwrite_all(&workspace, &plan);
    choices.insert("between".into(), Resolution::Keep);
    let journal = workspace.restore(&plan, &choices).unwrap();
    assert_eq!(["between", "calm", "since"].map(|path| workspace.read_text(path)), ["2\n", "0\n", "0\n"]);
    workspace.undo(&journal.changes);
    assert_eq!(workspace.read_text("since"), "newer\n");
}

#[test]
fn files_are_checked_again_when_applying() {
    let mut workspace = TestWorkspace::new("echo 0 > a; echo 0 > b");
    let plan = Plan::new(&workspace.run_as_agent("echo 1 > a; echo 1 > b").changes, &[]);
    let journal = workspace.prepare(&plan, &HashMap::new()).unwrap();
    workspace.run_as_user("echo mine > b");
    let untouched = workspace.read_tree();
    assert_refused(workspace.apply(&journal), &["b"]);
    assert_eq!(workspace.read_tree(), untouched);
}

#[test]
fn damaged_content_changes_nothing() {
    let mut workspace = TestWorkspace::new("echo a > a; echo b > b");
    let record = workspace.run_as_agent("echo 1 > a; rm b");
    let hash = record.changes[1].hashes().next().unwrap();
    workspace.store.insert(hash.to_owned(), content::compress(b"other").unwrap());
    let untouched = workspace.read_tree();
    let outcome = workspace.restore(&Plan::new(&record.changes, &[]), &HashMap::new());
    assert!(matches!(outcome, Err(Error::MissingContent(path)) if path == "b"));
    assert_eq!(workspace.read_tree(), untouched);
}

#[test]
fn what_stands_in_the_way_or_cannot_be_saved_can_only_be_kept() {
    let mut workspace = TestWorkspace::new("mkdir d ../away; echo 0 > d/a; echo 0 > f; echo 0 > big; echo 0 > plain");
    let plan = Plan::new(&workspace.run_as_agent("rm d/a f big plain").changes, &[]);
    workspace.run_as_user("rmdir d; ln -s ../away d; mkdir f; echo mine > f/work");
    fs::File::create(workspace.root.join("big")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_eq!(conflicts(&workspace, &plan), ["big Unsavable", "d/a Blocked", "f Blocked"]);
    assert_refused(workspace.restore(&plan, &overwrite_all(&workspace, &plan)), &["big", "d/a", "f"]);
    workspace.restore(&plan, &["big", "d/a", "f"].map(|path| (path.to_owned(), Resolution::Keep)).into()).unwrap();
    assert_eq!([workspace.read_text("f/work"), workspace.read_text("plain")], ["mine\n", "0\n"]);
    assert_eq!(fs::read_dir(workspace.outer.path().join("away")).unwrap().count(), 0);
}

#[test]
fn keeping_a_file_keeps_its_directory() {
    let mut workspace = TestWorkspace::new("echo 0 > f");
    let plan = Plan::new(&workspace.run_as_agent("rm f; mkdir f; echo 1 > f/a").changes, &[]);
    workspace.run_as_user("echo mine > f/a");
    assert_eq!(conflicts(&workspace, &plan), ["f Since", "f/a Since"]);
    let mut choices = overwrite_all(&workspace, &plan);
    choices.insert("f/a".into(), Resolution::Keep);
    assert_refused(workspace.restore(&plan, &choices), &["f"]);
}

#[test]
fn only_directories_that_the_calls_made_and_left_empty_go() {
    let mut workspace = TestWorkspace::new("mkdir old");
    let changes = ["mkdir -p new/used new/idle", "touch old/a new/used/a new/idle/a"]
        .map(|it| workspace.run_as_agent(it).changes);
    workspace.run_as_user("touch new/used/.env");
    workspace.undo(&changes.concat());
    assert_eq!(
        Vec::from_iter(workspace.read_tree().into_keys()),
        ["new", "new/used", "new/used/.env", "old"].map(PathBuf::from)
    );
}

#[test]
fn switching_versions_undoes_one_and_makes_the_other() {
    let mut workspace = TestWorkspace::new("echo 0 > a; echo 0 > b");
    let first = workspace.run_as_agent("echo 1 > a; mkdir one; touch one/x").changes;
    let at_first = workspace.read_tree();
    workspace.undo(&first);
    let second = workspace.run_as_agent("echo 2 > a; rm b; mkdir two").changes;
    workspace.restore(&Plan::new(&second, &first), &HashMap::new()).unwrap();
    assert_eq!(workspace.read_tree(), at_first);
}

#[test]
fn paths_that_leave_the_root_or_enter_a_repository_are_refused() {
    let mut workspace = TestWorkspace::new("touch a");
    let change = workspace.run_as_agent("rm a").changes.remove(0);
    for path in ["../a", "x/../../a", ".git/config", "x/.GIT", "x//a", ""] {
        let plan = Plan::new(&[FileChange { path: path.to_owned(), ..change.clone() }], &[]);
        assert!(matches!(workspace.inspect(&plan), Err(Error::BadPath(_))), "{path}");
    }
}

#[test]
fn what_has_come_to_be_exempt_is_not_deleted_but_still_comes_back() {
    let mut workspace = TestWorkspace::new("echo 0 > lost.log");
    let made = workspace
        .run_as_agent("rm lost.log; mkdir -p out/deep sub env; touch a.log out/deep/a sub/own sub/other env/a");
    workspace.run_as_user("printf '*.log\\nout/' > .gitignore; echo own > sub/.gitignore; touch env/pyvenv.cfg");
    let mut plan = Plan::new(&made.changes, &[]);
    let spared = Vec::from_iter(plan.spare_excluded(&workspace.root).into_iter().filter_map(|omission| omission.path));
    assert_eq!(spared, ["env/a"]);
    workspace.restore(&plan, &HashMap::new()).unwrap();
    assert!(spared.iter().all(|path| workspace.root.join(path).exists()) && !workspace.root.join("sub/other").exists());
    assert_eq!(workspace.read_text("lost.log"), "0\n");
}
