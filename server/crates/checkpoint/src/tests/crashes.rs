//! A failure, a death or a user's save at every step of a restore and of its rolling back.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::*;
use crate::restore::transaction::Transaction;

fn prepare_restore() -> (TestWorkspace, Journal) {
    let mut workspace = TestWorkspace::new(MIXED.0);
    let plan = Plan::new(&workspace.run_as_agent(MIXED.1).changes, &[]);
    let journal = workspace.prepare(&plan, &HashMap::new()).unwrap();
    (workspace, journal)
}

/// Runs `work` with `event` happening at its step number `at`. `None` if it died.
fn run_interrupted<T>(
    (workspace, journal): &(TestWorkspace, Journal),
    at: usize,
    event: impl Fn() -> io::Result<()>,
    work: impl FnOnce(&mut Transaction) -> T,
) -> Option<T> {
    let mut steps = 0..;
    let step = &mut || if steps.next() == Some(at) { event() } else { Ok(()) };
    let contents = &mut |hash: &str| Ok(workspace.store.get(hash).cloned());
    catch_unwind(AssertUnwindSafe(|| work(&mut Transaction::new(&workspace.root, journal, contents, step).unwrap())))
        .ok()
}

/// A transaction cleans nothing up when dropped, so this leaves the disk as `kill -9` would.
fn simulate_crash() -> io::Result<()> {
    resume_unwind(Box::new(()))
}

fn recover((workspace, journal): &(TestWorkspace, Journal)) -> Vec<String> {
    roll_back(&workspace.root, journal, |hash| Ok(workspace.store.get(hash).cloned())).unwrap()
}

#[test]
fn a_failure_at_any_step_puts_everything_back() {
    let case = prepare_restore();
    let before = case.0.read_tree();
    let full = || Err(io::ErrorKind::StorageFull.into());
    let steps = (0..)
        .take_while(|at| run_interrupted(&case, *at, full, |it| it.apply()).unwrap().is_err())
        .inspect(|at| assert_eq!(case.0.read_tree(), before, "step {at}"));
    assert!(steps.count() > 25);
}

#[test]
fn death_at_any_step_of_applying_and_then_of_rolling_back_leaves_the_files_as_before() {
    let case = prepare_restore();
    let before = case.0.read_tree();
    for first in 0.. {
        let mut applied = false;
        for second in 0.. {
            applied = run_interrupted(&case, first, simulate_crash, |it| it.apply().unwrap()).is_some();
            let rolled_back = run_interrupted(&case, second, simulate_crash, |it| it.roll_back().unwrap()).is_some();
            assert_eq!((recover(&case), &case.0.read_tree()), (vec![], &before), "steps {first} and {second}");
            if rolled_back {
                break;
            }
        }
        if applied {
            return assert!(first > 25);
        }
    }
}

#[test]
fn what_the_user_saves_after_a_crash_stays() {
    for at in 0.. {
        let case = prepare_restore();
        let mut expected = case.0.read_tree();
        let applied = run_interrupted(&case, at, simulate_crash, |it| it.apply().unwrap()).is_some();
        case.0.run_as_user("echo mine > edited");
        expected.get_mut(Path::new("edited")).unwrap().1 = b"mine\n".to_vec();
        assert_eq!((recover(&case), case.0.read_tree()), (vec!["edited".to_owned()], expected), "step {at}");
        if applied {
            break;
        }
    }
}

#[test]
fn what_the_user_saves_during_a_restore_stays() {
    for at in 0.. {
        let case = prepare_restore();
        let saved = std::cell::Cell::new(false);
        let save = || fs::write(case.0.root.join("mode"), "mine").map(|()| saved.set(true));
        let outcome = run_interrupted(&case, at, save, |it| it.apply()).unwrap();
        if !saved.get() {
            return assert!(at > 25);
        }
        let expected = if outcome.is_ok() { "run\n" } else { "new\n" };
        assert_eq!([case.0.read_text("mode"), case.0.read_text("script")], ["mine", expected], "step {at}");
    }
}
