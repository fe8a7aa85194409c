//! What confined commands can and cannot do, tried on files and listeners that each test makes.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixDatagram, UnixListener};

use files::Root;
use protocol::workspace::Sandbox;
use sandbox::{Confinement, Error, Shell};

use crate::fixture::{Fixture, Session, assert_child_passes, test_each_backend};

test_each_backend!([Bubblewrap, Landlock]:
    only_the_workspace_and_the_temporary_directory_are_writable,
    modes_and_times_change_only_where_files_can_be_written,
    read_only_writes_just_the_temporary_directory,
    sessions_do_not_share_temporary_files,
    hidden_paths_stay_hidden,
    a_workspace_inside_the_data_directory_works,
    credentials_cannot_be_read,
    startup_files_in_the_workspace_stay_as_they_were,
    a_hidden_home_keeps_its_toolchains,
    the_hosts_sockets_cannot_be_reached,
    builds_and_tests_work,
);

async fn only_the_workspace_and_the_temporary_directory_are_writable(sandbox: Sandbox) {
    let fixture = Fixture::new();
    fixture.create_file("../outside/file", "kept");
    fixture.create_symlink("door", "../outside");
    let session = fixture.create_session(sandbox);
    session.run_ok("mkdir a b && echo x >a/f && mv a/f b/f && ln b/f g && cat door/file && echo x >$(mktemp)").await;
    for attempt in ["echo x >door/file", "touch door/new", "rm door/file", "mv door/file .", "ln door/file hard"] {
        session.run_failing(attempt).await;
    }
    session.run_failing("python3 -c 'import os; os.truncate(\"door/file\", 0)'").await;
    assert_eq!(fixture.read_bytes("../outside/file"), b"kept");
}

async fn modes_and_times_change_only_where_files_can_be_written(sandbox: Sandbox) {
    let fixture = Fixture::new();
    ["../outside", "app.db", "src/own"].iter().for_each(|name| fixture.create_file(name, "kept"));
    fixture.create_symlink("src/door", "../../outside");
    let get_mode_and_mtime =
        |name| fixture.get_absolute_path(name).symlink_metadata().map(|it| (it.mode() & 0o777, it.mtime())).unwrap();
    let (session, before) = (fixture.create_session(sandbox), ["../outside", "app.db"].map(get_mode_and_mtime));
    let python = |code| format!("python3 -c \"import os; {code}\"");
    for attempt in [
        "chmod 000 ../outside".into(),
        "chmod 000 src/door".into(),
        "chmod 000 app.db".into(),
        "touch -c -d @5 src/door".into(),
        "chown $(id -u) ../outside".into(),
        python("os.fchmod(os.open('../outside', os.O_RDONLY), 0)"),
        python("os.chmod('', 0o700)"),
        python("os.setxattr('../outside', 'user.note', b'x')"),
    ] {
        session.run_failing(&attempt).await;
    }
    assert_eq!(["../outside", "app.db"].map(get_mode_and_mtime), before);

    session.run_ok("cd src && chmod 751 own && touch -d @5 own && touch -h -d @7 door && cp -p own copy").await;
    session
        .run_ok(
            "cd src && mkdir out && tar c own door | tar xp -C out && install -m 700 own $TMPDIR && sed -i s/k/K/ copy",
        )
        .await;
    assert_eq!(
        ["src/own", "src/out/own", "src/out/door"].map(get_mode_and_mtime),
        [(0o751, 5), (0o751, 5), (0o777, 7)]
    );
    assert_eq!(get_mode_and_mtime("src/copy").0, 0o751);
}

async fn read_only_writes_just_the_temporary_directory(sandbox: Sandbox) {
    let fixture = Fixture::new();
    fixture.create_file("a", "kept");
    let session = Session { confinement: Confinement::ReadOnly, ..fixture.create_session(sandbox) };
    assert_eq!(session.run_ok("cp a $TMPDIR && ls && cat $TMPDIR/a").await, "a\nkept");
    for attempt in ["echo x >a", "touch b", "rm a", "chmod 000 a", "touch a"] {
        session.run_failing(attempt).await;
    }
}

async fn sessions_do_not_share_temporary_files(sandbox: Sandbox) {
    let fixture = Fixture::new();
    let session = fixture.create_session(sandbox);
    let file = session.run_ok("echo mine >$TMPDIR/note; printf %s $TMPDIR/note").await;
    assert_eq!(session.run_ok(&format!("cat {file}")).await, "mine\n");
    fixture.create_session(sandbox).run_failing(&format!("cat {file}")).await;
    drop(session);
    assert!(!std::path::Path::new(&file).exists());
}

async fn hidden_paths_stay_hidden(sandbox: Sandbox) {
    let fixture = Fixture::new();
    let hidden = ["../data/key", "var/state/key", "app.db"];
    hidden.iter().for_each(|name| fixture.create_file(name, "planted"));
    fixture.create_file("src/a", "");
    fixture.create_symlink("door", "../data");
    let session = fixture.create_session(sandbox);
    session.run_ok("ls && echo x >src/b").await;
    session.run("mv var moved; mv var/state src; ln app.db src/db").await;
    let output = session.run("cat ../data/key door/key app.db; grep -r plante[d] . ..").await.output;
    assert!(!output.contains("planted"), "{output}");
    for name in hidden {
        session.run_failing(&format!("echo x >{name}")).await;
        assert_eq!(fixture.read_bytes(name), b"planted");
    }
}

async fn a_workspace_inside_the_data_directory_works(sandbox: Sandbox) {
    let fixture = Fixture::new();
    fixture.create_file("../key", "planted");
    fixture.create_file("../other-user/file", "planted");
    let workspace = Root::open(fixture.workspace.root(), vec![fixture.base.clone()]).unwrap();
    let session = Session { shell: Shell::with_sandbox(workspace, sandbox), confinement: Confinement::Workspace };
    assert_eq!(session.run_ok("git init -q && echo x >a && git add a && ls").await, "a\n");
    session.run_failing("cat ../key").await;
    session.run_failing("ls ../other-user").await;
}

async fn credentials_cannot_be_read(sandbox: Sandbox) {
    if let Some(fixture) = Fixture::from_parent() {
        let command =
            "cat ~/.ssh/id_test ~/.netrc ~/.config/gh/hosts.yml ~/.aws/credentials ~/.config/tool 2>/dev/null";
        return assert_eq!(fixture.create_session(sandbox).run(command).await.output, "plain");
    }
    let fixture = Fixture::new();
    for name in [".ssh/id_test", ".netrc", ".config/gh/hosts.yml", "synced/aws/credentials"] {
        fixture.create_file(&format!("../home/{name}"), "planted");
    }
    fixture.create_symlink("../home/.aws", "synced/aws");
    fixture.create_file("../home/.config/tool", "plain");
    assert_child_passes(&mut fixture.build_child_command());
}

async fn startup_files_in_the_workspace_stay_as_they_were(sandbox: Sandbox) {
    if let Some(fixture) = Fixture::from_parent() {
        let session = fixture.create_session(sandbox);
        session.run("echo x >>.bashrc; rm .bashrc; echo x >.zshrc; mkdir .config/fish && echo x >.config/fish/a").await;
        session.run_ok("echo x >.config/tool").await;
        return assert!(
            fixture.read_bytes(".bashrc") == b"kept" && !fixture.exists(".zshrc") && !fixture.exists(".config/fish/a")
        );
    }
    let fixture = Fixture::new();
    [".bashrc", ".config/tool"].iter().for_each(|name| fixture.create_file(name, "kept"));
    assert_child_passes(fixture.build_child_command().env("HOME", fixture.workspace.root()));
}

async fn a_hidden_home_keeps_its_toolchains(sandbox: Sandbox) {
    if let Some(fixture) = Fixture::from_parent() {
        let workspace = Root::open(fixture.workspace.root(), Vec::from_iter(files::home::private_home())).unwrap();
        let session = Session { shell: Shell::with_sandbox(workspace, sandbox), confinement: Confinement::Workspace };
        let command = "cat ~/notes ~/.cargo/credentials ~/.cargo/config 2>/dev/null";
        return assert_eq!(session.run(command).await.output, ".cargo/config");
    }
    let fixture = Fixture::new();
    ["notes", ".cargo/credentials", ".cargo/config"]
        .iter()
        .for_each(|name| fixture.create_file(&format!("../home/{name}"), name));
    let path = format!("{}/home/.cargo/bin:{}", fixture.base.display(), std::env::var("PATH").unwrap());
    assert_child_passes(fixture.build_child_command().env("PATH", path));
}

async fn the_hosts_sockets_cannot_be_reached(sandbox: Sandbox) {
    let fixture = Fixture::new();
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _stream = UnixListener::bind(fixture.base.join("stream")).unwrap();
    let _datagram = UnixDatagram::bind(fixture.base.join("datagram")).unwrap();
    let (tcp_port, udp_port) = (tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
    let python = |code| format!("python3 -c \"from socket import *; {code}\"");
    for attempt in [
        format!("echo >/dev/tcp/127.0.0.1/{tcp_port}"),
        python("socket(AF_UNIX).connect('../stream')"),
        python("socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', '../datagram')"),
    ] {
        fixture.create_session(Sandbox::None).run_ok(&attempt).await;
        fixture.create_session(sandbox).run_failing(&attempt).await;
    }

    // A sender is not told that its datagram went nowhere, so the first to arrive has to show it.
    fixture.create_session(sandbox).run(&format!("printf inside >/dev/udp/127.0.0.1/{udp_port}")).await;
    fixture.create_session(Sandbox::None).run_ok(&format!("printf outside >/dev/udp/127.0.0.1/{udp_port}")).await;
    let mut first = [0; 7];
    udp.recv(&mut first).unwrap();
    assert_eq!(&first, b"outside");
}

async fn builds_and_tests_work(sandbox: Sandbox) {
    let fixture = Fixture::new();
    let manifest = |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    fixture.create_file("Cargo.toml", manifest("demo") + "[dependencies]\nanswer = { path = 'answer' }\n[workspace]\n");
    fixture.create_file("src/lib.rs", "#[test] fn right() { assert_eq!(answer::IT, 42) }");
    fixture.create_file("answer/Cargo.toml", manifest("answer"));
    fixture.create_file("answer/src/lib.rs", "pub const IT: u8 = 42;");
    fixture.create_file("package.json", r#"{"scripts": {"test": "node --test demo.test.js"}}"#);
    fixture
        .create_file("demo.test.js", "require('node:test')('a', () => { require('child_process').execSync('true') })");
    fixture.create_file(
        "test_demo.py",
        "import asyncio, unittest\nclass T(unittest.TestCase):\n def test(_): asyncio.run(asyncio.sleep(0))",
    );
    fixture.create_file("hello.c", "int main(void) { return 0; }");
    let session = fixture.create_session(sandbox);
    session.run_ok("env -u CARGO_BUILD_BUILD_DIR -u CARGO_TARGET_DIR cargo test --lib --offline").await;
    for command in ["npm test", "python3 -m unittest test_demo", "make hello && ./hello", "diff <(echo a) - <<<a"] {
        session.run_ok(command).await;
    }
}

#[tokio::test]
async fn bubblewrap_gives_a_command_its_own_loopback() {
    let code = "from socket import *; s = create_server(('127.0.0.1', 0)); create_connection(s.getsockname())";
    Fixture::new().create_session(Sandbox::Bubblewrap).run_ok(&format!("python3 -c \"{code}\"")).await;
}

#[tokio::test]
async fn without_a_sandbox_a_confined_command_does_not_run() {
    let fixture = Fixture::new();
    let started = fixture.create_session(Sandbox::None).shell.start_job("true", Confinement::Workspace).await;
    assert!(matches!(started, Err(Error::NoSandbox)));
}

#[tokio::test]
async fn detection_follows_the_setting_and_passes_over_a_broken_bubblewrap() {
    if Fixture::from_parent().is_some() {
        return assert_eq!(format!("{:?}", sandbox::get_backend().await), std::env::var("EXPECTED").unwrap());
    }
    let fixture = Fixture::new();
    for (setting, expected) in [("", "Bubblewrap"), ("landlock", "Landlock"), ("none", "None"), ("typo", "Bubblewrap")]
    {
        assert_child_passes(fixture.build_child_command().env("SWITCHBACK_SANDBOX", setting).env("EXPECTED", expected));
    }
    fixture.create_session(Sandbox::None).run_ok("printf '#!/bin/sh\\nexit 1' >bwrap; chmod +x bwrap").await;
    assert_child_passes(
        fixture
            .build_child_command()
            .env_remove("SWITCHBACK_SANDBOX")
            .env("PATH", fixture.workspace.root())
            .env("EXPECTED", "Landlock"),
    );
}
