//! Commands end, take all their processes with them, and keep their output small.

use std::fs::File;
use std::process::Stdio;
use std::time::Duration;

use protocol::workspace::Sandbox;
use sandbox::{Ending, Error, strip_ansi};
use tokio_util::sync::CancellationToken;

use crate::fixture::{Fixture, TIMEOUT, assert_child_passes, test_each_backend, wait_until};

test_each_backend!([None, Bubblewrap, Landlock]:
    output_and_status_come_back,
    a_child_left_running_becomes_a_job,
    editors_and_prompts_do_not_wait,
    cancelling_ends_the_whole_tree,
    the_servers_death_ends_the_whole_tree,
    jobs_are_listed_read_and_killed,
    secrets_are_out_of_reach,
);

/// A shell that ignores TERM, with an orphan in a session of its own. All of them hold a lock on `lock`.
const PROCESS_TREE_COMMAND: &str =
    "trap '' TERM; exec 9>lock; flock 9; (setsid sh -c 'touch up; echo up; sleep 300' &); sleep 300";

fn has_tree_exited(fixture: &Fixture) -> bool {
    File::open(fixture.get_absolute_path("lock")).unwrap().try_lock().is_ok()
}

async fn output_and_status_come_back(sandbox: Sandbox) {
    let fixture = Fixture::new();
    let outcome =
        fixture.create_session(sandbox).run(r"pwd; printf '\e[31mred\xff' >&2; echo >/dev/stderr; exit 3").await;
    let output = format!("{}\n\x1b[31mred\u{fffd}\n", fixture.workspace.root().display());
    assert_eq!((outcome.output, outcome.ending), (output, Ending::Exited(3)));
}

async fn a_child_left_running_becomes_a_job(sandbox: Sandbox) {
    let fixture = Fixture::new();
    let session = fixture.create_session(sandbox);
    let output = session.run_ok("exec 9>lock; flock 9; while :; do echo tick; sleep 0.05; done & echo started").await;
    assert!(output.contains("started\n") && output.contains("background job 1"), "{output}");
    wait_until(|| session.shell.job_output(1).unwrap().1.contains("tick")).await;
    drop(session);
    wait_until(|| has_tree_exited(&fixture)).await;
}

async fn editors_and_prompts_do_not_wait(sandbox: Sandbox) {
    let fixture = Fixture::new();
    fixture.init_repository().await;
    let session = fixture.create_session(sandbox);
    assert!(session.run_failing("git commit --allow-empty").await.contains("empty commit message"));
    session.run_ok("git commit -q --allow-empty -m second && git rebase -i HEAD~ && git -p log").await;
    session.run_failing("read answer").await;
    session.run_failing("read answer </dev/tty").await;
}

async fn cancelling_ends_the_whole_tree(sandbox: Sandbox) {
    let fixture = Fixture::new();
    let (session, cancel) = (fixture.create_session(sandbox), CancellationToken::new());
    let outcome = session
        .shell
        .run(PROCESS_TREE_COMMAND, session.confinement, TIMEOUT, &cancel, |_| cancel.cancel())
        .await
        .unwrap();
    assert!(outcome.ending == Ending::Cancelled && outcome.output.starts_with("up\n"), "{outcome:?}");
    assert!(has_tree_exited(&fixture));
}

async fn the_servers_death_ends_the_whole_tree(sandbox: Sandbox) {
    if let Some(fixture) = Fixture::from_parent() {
        fixture.create_session(sandbox).run(PROCESS_TREE_COMMAND).await;
        return;
    }
    let fixture = Fixture::new();
    let mut server = fixture.build_child_command().env("TMPDIR", &fixture.base).stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| fixture.exists("up")).await;
    assert!(!has_tree_exited(&fixture));
    server.kill().unwrap();
    server.wait().unwrap();
    wait_until(|| has_tree_exited(&fixture)).await;
}

async fn jobs_are_listed_read_and_killed(sandbox: Sandbox) {
    let fixture = Fixture::new();
    let session = fixture.create_session(sandbox);
    let shell = &session.shell;
    let long = shell.start_job(PROCESS_TREE_COMMAND, session.confinement).await.unwrap();
    let short = shell.start_job("echo done; exit 4", session.confinement).await.unwrap();
    wait_until(|| shell.job_output(long).unwrap().1 == "up\n" && !shell.jobs()[1].running).await;
    assert_eq!(shell.job_output(short).unwrap().1, "done\n");
    let states = || shell.jobs().iter().map(|job| (job.running, job.exit_code)).collect::<Vec<_>>();
    assert_eq!(states(), [(true, None), (false, Some(4))]);
    shell.kill_job(long).await.unwrap();
    assert!(has_tree_exited(&fixture));
    assert_eq!(states(), [(false, None), (false, Some(4))]);
    assert!(matches!(shell.job_output(9), Err(Error::NoSuchJob(9))));
}

async fn secrets_are_out_of_reach(sandbox: Sandbox) {
    let names = "SWITCHBACK_TOKEN SWITCHBACK_DATABASE_URL DEEPSEEK_API_KEY AWorkspaceSECRET_ACCESS_KEY GH_TOKEN PGPASSWORD \
                 DATABASE_URL npm_config__authToken";
    if let Some(fixture) = Fixture::from_parent() {
        let command = format!("env; tr '\\0' '\\n' </proc/{}/environ | grep planted", std::process::id());
        let output = fixture.create_session(sandbox).run(&command).await.output;
        assert!(!output.contains("planted"), "{:?}", output.lines().find(|line| line.contains("planted")));
        assert!(output.contains("TOKENIZERS_PARALLELISM=kept") && output.contains("GIT_AUTHOR_NAME=kept"));
        return assert_eq!(std::env::var("SWITCHBACK_TOKEN").unwrap(), "planted");
    }
    let fixture = Fixture::new();
    let mut server = fixture.build_child_command();
    server.envs(names.split_whitespace().map(|name| (name, "planted")));
    server.env("CACHE", "redis://user:planted@localhost").env("MODEL", "sk-planted");
    assert_child_passes(server.env("TOKENIZERS_PARALLELISM", "kept").env("GIT_AUTHOR_NAME", "kept"));
}

#[tokio::test]
async fn a_deadline_ends_even_a_command_that_never_stops_printing() {
    let fixture = Fixture::new();
    let (session, cancel) = (fixture.create_session(Sandbox::None), CancellationToken::new());
    let outcome = session.shell.run("yes", session.confinement, Duration::from_millis(100), &cancel, |_| {}).await;
    assert_eq!(outcome.unwrap().ending, Ending::TimedOut);
    assert!(session.shell.jobs().is_empty());
}

#[tokio::test]
async fn a_flood_keeps_its_start_and_end() {
    let fixture = Fixture::new();
    let output = fixture.create_session(Sandbox::None).run_ok("echo start; yes 输出 | head -n 3000000; echo end").await;
    assert!(output.starts_with("start\n输出\n") && output.ends_with("输出\nend\n") && !output.contains('\u{fffd}'));
    let (head, rest) = output.split_once("\n[… ").unwrap();
    let (cut, tail) = rest.split_once(" bytes cut …]\n").unwrap();
    assert!(output.len() < 31_000);
    assert_eq!(head.len() + cut.parse::<usize>().unwrap() + tail.len(), 21_000_010);
}

#[tokio::test]
async fn a_signal_is_told_from_an_exit() {
    assert_eq!(Fixture::new().create_session(Sandbox::None).run("kill -9 $$").await.ending, Ending::Signalled);
}

#[tokio::test]
async fn limits_are_refused_in_words() {
    let fixture = Fixture::new();
    let session = fixture.create_session(Sandbox::None);
    let start = async |command: &str| session.shell.start_job(command, session.confinement).await;
    assert!(start(&"x".repeat(200_000)).await.unwrap_err().to_string().contains("longer than"));
    for _ in 0..16 {
        start("sleep 300").await.unwrap();
    }
    assert!(matches!(start("true").await, Err(Error::TooManyJobs(16))));
    assert!(session.run_ok("sleep 300 &").await.contains("was killed"));
}

#[test]
fn the_model_sees_plain_text() {
    assert_eq!(strip_ansi("\x1b[1;32mok\x1b[0m\t好\r\n\x1b]0;title\x0710%\r100%\n"), "ok\t好\n100%\n");
}
