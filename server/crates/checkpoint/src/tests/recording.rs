//! What is recorded, and what is an omission.

use std::time::Duration;

use OmissionReason::{Excluded, OverLimit, TooLarge, Unreadable};

use files::WriteKind;

use super::*;

#[test]
fn only_what_changes_during_a_call_is_recorded() {
    let mut workspace = TestWorkspace::new("echo 1 > a; echo 2 > b; echo 3 > c");
    workspace.tracker.warm();
    workspace.run_as_user("echo mine > a; echo mine > d");
    let record = workspace.run_as_agent("echo 4 > a; rm b; touch c; echo 4 > e");
    assert_eq!(workspace.describe(&record), ["a: mine > 4", "b: 2 > -", "e: - > 4"]);
    assert_eq!(record.contents.len(), 3);
    assert_eq!(workspace.run_as_agent("true"), Record::default());
}

#[test]
fn an_edit_that_keeps_size_and_time_is_caught() {
    let mut workspace = TestWorkspace::new("echo 0 > a; touch -t 202001010000 a");
    for round in 1..10 {
        let record = workspace.run_as_agent(&format!("echo {round} > a; touch -t 202001010000 a"));
        assert_eq!(workspace.describe(&record), [format!("a: {} > {round}", round - 1)]);
    }
}

#[test]
fn changes_are_detected_once_fingerprints_are_stable() {
    let clock_tick = Duration::from_millis(20);
    let setup = "mkdir -p d/e; echo 0 > d/e/a; echo 0 > d/e/b; touch -t 202001010000 d/e/a; touch .gitignore";
    let mut workspace = TestWorkspace::limited(setup, Limits { clock_tick, ..Limits::default() });
    let written = fs::metadata(workspace.root.join(".gitignore")).unwrap().modified().unwrap();
    while written.elapsed().unwrap_or_default() < clock_tick * 2 {
        workspace.tracker.warm();
    }
    let record = workspace.run_as_agent("echo 1 > d/e/a; touch -t 202001010000 d/e/a; echo 2 > d/new");
    assert_eq!(workspace.describe(&record), ["d/e/a: 0 > 1", "d/new: - > 2"]);
    workspace.run_as_user("touch d/e/CACHEDIR.TAG");
    assert_eq!(omissions(&workspace.run_as_agent("rm d/e/b")), [(Excluded, "d/e")]);
}

#[test]
fn a_file_that_enters_or_leaves_cover_is_neither_created_nor_deleted() {
    let mut workspace = TestWorkspace::new("echo old > .gitignore; mkdir old new; echo 1 > old/a; echo 2 > new/b");
    let before = workspace.read_tree();
    let record = workspace.run_as_agent("echo new > .gitignore");
    assert_eq!(workspace.describe(&record), [".gitignore: old > new"]);
    workspace.undo(&record.changes);
    assert_eq!(workspace.read_tree(), before);
}

#[test]
fn what_is_moved_into_cover_was_not_created() {
    let mut workspace = TestWorkspace::new("mkdir node_modules; echo 1 > node_modules/a");
    let record = workspace.run_as_agent("mv node_modules kept");
    assert_eq!(record.changes, []);
    assert_eq!(omissions(&record), [(Excluded, "kept"), (Excluded, "node_modules")]);
}

#[test]
fn uncovered_changes_are_gaps() {
    let limits = Limits { file_bytes: 10, ..Limits::default() };
    let mut workspace = TestWorkspace::limited("echo 1 > grows; seq 20 > shrinks; seq 20 > still; mkdir data", limits);
    let record =
        workspace.run_as_agent("seq 20 > grows; echo 1 > shrinks; touch data/db; mkdir node_modules; mkfifo pipe");
    assert_eq!(record.changes, []);
    assert_eq!(
        omissions(&record),
        [(TooLarge, "grows"), (Excluded, "node_modules"), (Unreadable, "pipe"), (TooLarge, "shrinks")]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_a_gap() {
    let record = TestWorkspace::new("").run_as_agent(r#"touch "$(printf 'a\377')""#);
    assert_eq!((omissions(&record), record.changes.len()), (vec![(Unreadable, "a\u{fffd}")], 0));
}

#[test]
fn a_directory_named_like_output_is_covered_unless_it_is_output() {
    let mut workspace = TestWorkspace::new(
        "mkdir -p src/build loose/target repo/build repo/.git env
         touch loose/Cargo.toml repo/package.json env/pyvenv.cfg",
    );
    let record = workspace.run_as_agent("for d in src/build loose/target repo/build env; do echo 1 > $d/a; done");
    assert_eq!(workspace.describe(&record), ["repo/build/a: - > 1", "src/build/a: - > 1"]);
}

#[test]
fn repositories_are_never_written_to() {
    let mut workspace = TestWorkspace::new(
        "git init -q . ; git init -q nested; echo '*.txt' > .gitignore; echo 1 > nested/a.txt
         mkdir module; echo 'gitdir: x' > module/.git",
    );
    let before = workspace.read_tree();
    let record = workspace.run_as_agent("echo 2 > nested/a.txt; echo 3 > module/b");
    assert_eq!(workspace.describe(&record), ["module/b: - > 3", "nested/a.txt: 1 > 2"]);
    workspace.undo(&record.changes);
    assert_eq!(workspace.read_tree(), before);
    let record = workspace.run_as_agent("rm -rf .git module/.git");
    assert_eq!(omissions(&record), [(Excluded, ".git"), (Excluded, "module/.git")]);
}

#[test]
fn a_repository_around_the_root_sets_rules_unless_it_ignores_the_root() {
    let mut workspace = TestWorkspace::new("mkdir ../.git; echo coverage > ../.gitignore; touch package.json");
    assert_eq!(omissions(&workspace.run_as_agent("mkdir coverage")), [(Excluded, "coverage")]);
    workspace.run_as_user("echo '*' > ../.gitignore");
    assert_eq!(workspace.run_as_agent("touch coverage/a").changes.len(), 1);
}

#[test]
fn past_the_limits_commands_say_so_and_file_calls_still_work() {
    let setup = "echo 1 > a; mkdir big; for n in $(seq 30); do echo 1234 > big/$n; done";
    for limits in [Limits { files: 20, ..Limits::default() }, Limits { total_bytes: 22, ..Limits::default() }] {
        let mut workspace = TestWorkspace::limited(setup, limits);
        let record = workspace.run_as_agent("echo 2 > a; echo 4321 > big/9");
        assert_eq!(workspace.describe(&record), ["a: 1 > 2"]);
        assert!(omissions(&record).contains(&(OverLimit, "")));
        let record = workspace.run_file_call("big/9", "echo 5 > big/9");
        assert_eq!((workspace.describe(&record), omissions(&record)), (vec!["big/9: 4321 > 5".to_owned()], vec![]));
    }
}

#[test]
fn a_full_record_keeps_what_was_lost_first() {
    let mut workspace = TestWorkspace::limited("echo precious > z", Limits { record_bytes: 25, ..Limits::default() });
    let record = workspace.run_as_agent("echo disposable and too long > a; rm z");
    assert_eq!(
        (workspace.describe(&record), omissions(&record)),
        (vec!["z: precious > -".to_owned()], vec![(OverLimit, "a")])
    );
}

#[test]
fn the_local_copy_stays_bounded() {
    let mut workspace = TestWorkspace::limited("echo 0 > a", Limits { spare_cache_bytes: 50, ..Limits::default() });
    for round in 1..30 {
        let record = workspace.run_as_agent(&format!("echo {round} > a"));
        assert_eq!(workspace.describe(&record), [format!("a: {} > {round}", round - 1)]);
        assert!(workspace.tracker.cache_bytes() < 100);
    }
    assert_eq!(fs::read_dir(workspace.outer.path().join("cache")).unwrap().count(), 1);
    assert_eq!(fs::read_dir(workspace.outer.path().join("journals")).unwrap().count(), 0);
}

#[test]
fn an_unobserved_call_is_refused_if_the_cache_cannot_be_written() {
    let workspace = TestWorkspace::new("touch a ../cache");
    let refusal = workspace.recorder.create_writer().prepare_write(WriteIntent::Unobserved).unwrap_err();
    assert!(refusal.contains("saving the workspace failed"), "{refusal}");
}

#[test]
fn a_file_call_records_its_file_and_nothing_else() {
    let mut workspace = TestWorkspace::new("mkdir -p old node_modules/x");
    let record = workspace.run_file_call("old/new/a", "mkdir old/new; echo 1 > old/new/a; echo 2 > other");
    assert_eq!(workspace.describe(&record), ["old/new/: - > folder", "old/new/a: - > 1"]);
    let path = "node_modules/x/a";
    assert_eq!(workspace.run_file_call(path, "true"), Record::default());
    let record = workspace.run_file_call(path, &format!("echo 4 > {path}"));
    assert_eq!((omissions(&record), record.changes.len()), (vec![(Excluded, path)], 0));
}

#[test]
fn a_write_past_the_record_limit_is_refused() {
    let workspace = TestWorkspace::limited("echo 1 > a; echo 2 > b", Limits { record_bytes: 25, ..Limits::default() });
    let mut writer = workspace.recorder.create_writer();
    writer.prepare_file_write("a").unwrap();
    assert!(writer.prepare_file_write("b").unwrap_err().contains("reached its limit"));
}

#[test]
fn a_foreign_write_between_two_observed_ones_is_saved_and_unattributed() {
    let mut workspace = TestWorkspace::new("echo 0 > a");
    for script in ["echo agent > a", "echo last > a"] {
        let mut writer = workspace.recorder.create_writer();
        writer.prepare_write(WriteIntent::Write(WriteKind::Overwrite, workspace.root.join("a"))).unwrap();
        workspace.run_as_user(script);
        drop(writer);
        workspace.run_as_user("grep -q last a || echo user > a");
    }
    let record = workspace.collect_changes(workspace.recorder.create_writer());
    assert_eq!(workspace.describe(&record), ["a: 0 > user", "a: user > last"]);
    assert_eq!([record.changes[0].is_unattributed, record.changes[1].is_unattributed], [true, false]);
}

#[test]
fn a_journal_with_a_torn_end_is_recovered_once() {
    let mut workspace = TestWorkspace::new("echo 0 > a; echo key > .env");
    let mut writer = workspace.recorder.create_writer();
    ["a", ".env"].iter().for_each(|path| writer.prepare_file_write(path).unwrap());
    workspace.run_as_user(r#"echo 1 > a; rm .env; for f in ../journals/*; do printf '{"Cont' >> $f; done"#);
    drop(writer);
    workspace.recorder = create_recorder(&workspace.tracker, &workspace.outer);

    let record = workspace.collect_changes(workspace.recorder.create_writer());
    assert_eq!(workspace.describe(&record), [".env: key > -", "a: 0 > 1"]);
    assert_eq!(workspace.collect_changes(workspace.recorder.create_writer()), Record::default());
}

#[test]
fn net_joins_changes_and_drops_those_that_cancel() {
    let mut workspace = TestWorkspace::new("echo 1 > a");
    let changes = ["echo 2 > a; mkdir d; touch b", "echo 3 > a; rm b"]
        .map(|script| workspace.run_as_agent(script).changes)
        .concat();
    assert_eq!(workspace.describe(&Record { changes: net(&changes), ..Record::default() }), ["a: 1 > 3"]);
}
