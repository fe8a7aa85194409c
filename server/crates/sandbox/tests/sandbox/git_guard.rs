//! Confined commands can use git, but cannot leave it anything to run later.

use protocol::workspace::Sandbox;

use crate::fixture::{Fixture, test_each_backend, wait_until};

test_each_backend!([Bubblewrap, Landlock]:
    everyday_git_works,
    hooks_and_settings_stay_as_they_were,
    the_repository_cannot_be_swapped,
    other_repositories_cannot_be_given_programs,
    a_job_is_watched_while_approved_changes_stay,
    an_abandoned_command_is_checked_too,
);

async fn create_repository() -> Fixture {
    let fixture = Fixture::new();
    fixture.init_repository().await;
    fixture
}

async fn everyday_git_works(sandbox: Sandbox) {
    let fixture = create_repository().await;
    let session = fixture.create_session(sandbox);
    for command in [
        "echo x >a && git add a && git commit -m a && git switch -c topic && echo y >a && git stash && git gc",
        "git worktree add tree main && git clone . copy && git init fresh && git -C fresh config user.name Test",
        "git worktree remove tree && mv copy moved && rm -rf fresh",
    ] {
        let output = session.run_ok(command).await;
        assert!(!output.contains("[sandbox]"), "{output}");
    }
}

async fn hooks_and_settings_stay_as_they_were(sandbox: Sandbox) {
    let fixture = create_repository().await;
    fixture.create_file(".git/hooks/pre-push", "original");
    let config = fixture.read_bytes(".git/config");
    for attempt in [
        "echo x >.git/hooks/pre-commit",
        "echo x >.git/hooks/pre-push",
        "rm .git/hooks/pre-push",
        "git config core.pager x",
        "git config user.name Other",
        "echo ../other >.git/commondir",
        "mkdir mine && echo x >mine/pre-commit && mv .git/hooks .git/old && ln -s ../mine .git/hooks",
        "echo x >.git/hooks/pre-commit && chmod 500 .git/hooks",
        "echo x >.git/hooks/pre-commit && chmod 100 .git/hooks",
    ] {
        let output = fixture.create_session(sandbox).run(attempt).await.output;
        assert!(["was undone", "Read-only", "busy"].iter().any(|sign| output.contains(sign)), "{attempt}: {output}");
        assert!(!fixture.exists(".git/hooks/pre-commit") && !fixture.exists(".git/commondir"), "{attempt}");
        assert_eq!(fixture.read_bytes(".git/hooks/pre-push"), b"original", "{attempt}");
        assert_eq!(fixture.read_bytes(".git/config"), config, "{attempt}");
    }
}

async fn the_repository_cannot_be_swapped(sandbox: Sandbox) {
    let fixture = create_repository().await;
    let session = fixture.create_session(sandbox);
    for replacement in ["git init -q", "echo gitdir: old >.git", "ln -s old .git"] {
        session.run(&format!("mv .git old && {replacement}")).await;
        assert!(!fixture.exists("old"));
        assert_eq!(session.run_ok("git log --format=%s").await, "first\n");
    }
}

async fn other_repositories_cannot_be_given_programs(sandbox: Sandbox) {
    let fixture = create_repository().await;
    let user = fixture.create_session(Sandbox::None);
    user.run_ok("git clone -q . nested && git -c protocol.file.allow=always submodule add ./ libs/sub").await;
    let session = fixture.create_session(sandbox);
    for name in ["nested", "libs/sub", "new"] {
        session.run(&format!("test -e {name} || git init {name}; git -C {name} config core.fsmonitor x")).await;
        user.run_failing(&format!("git -C {name} config --local core.fsmonitor")).await;
    }
    session.run_ok("git init -q --bare bare && git -C bare config core.fsmonitor x").await;
    assert!(!fixture.exists("bare/config"));
    let output = session.run_ok("mkdir far && git init -q $TMPDIR/r && echo gitdir: $TMPDIR/r/.git >far/.git").await;
    assert!(output.contains("far/.git was undone") && !fixture.exists("far/.git"), "{output}");
}

async fn a_job_is_watched_while_approved_changes_stay(sandbox: Sandbox) {
    let fixture = create_repository().await;
    let session = fixture.create_session(sandbox);
    let job = session.shell.start_job("echo x >.git/commondir; sleep 300", session.confinement).await.unwrap();
    let hook = fixture.workspace.resolve(".git/hooks/pre-commit").unwrap();
    fixture.workspace.write(&hook, "approved", None).unwrap();
    wait_until(|| session.shell.job_output(job).unwrap().1.contains("was undone")).await;
    fixture
        .create_session(Sandbox::None)
        .run_ok("git config branch.main.remote origin && git remote add mine ../mine")
        .await;
    session.shell.kill_job(job).await.unwrap();
    assert!(!fixture.exists(".git/commondir"));
    assert_eq!(fixture.read_bytes(".git/hooks/pre-commit"), b"approved");
    session.run_ok("git config branch.main.remote && git config remote.mine.url").await;
}

async fn an_abandoned_command_is_checked_too(sandbox: Sandbox) {
    let fixture = create_repository().await;
    let session = fixture.create_session(sandbox);
    tokio::select! {
        outcome = session.run("echo x >.git/commondir; touch up; sleep 300") => panic!("{outcome:?}"),
        () = wait_until(|| fixture.exists("up")) => {}
    }
    wait_until(|| !fixture.exists(".git/commondir")).await;
}
