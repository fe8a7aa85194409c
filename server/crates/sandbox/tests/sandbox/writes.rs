//! Telling what a command wrote from what anybody else did.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};

use files::{WriteIntent, WriteKind, WriteObserver};
use protocol::workspace::Sandbox;

use crate::fixture::{Fixture, Session, test_each_backend};

test_each_backend!([Bubblewrap, Landlock, None]: every_way_to_write_is_seen_and_reading_is_not, a_refused_write_fails);

/// Forwards each intent, and refuses to remove a file named `protected`.
struct ChannelObserver(Sender<WriteIntent>);

impl WriteObserver for ChannelObserver {
    fn attach_process(&mut self, _: u32) {}

    fn prepare_write(&mut self, intent: WriteIntent) -> Result<(), String> {
        if matches!(&intent, WriteIntent::Write(WriteKind::Replace, path) if path.ends_with("protected")) {
            return Err("the reason".into());
        }
        self.0.send(intent).map_err(|error| error.to_string())
    }

    fn poll_writes(&mut self) {}
}

fn create_observed_session(fixture: &Fixture, sandbox: Sandbox) -> (Session, Receiver<WriteIntent>) {
    let (Session { shell, confinement }, (sender, intents)) = (fixture.create_session(sandbox), mpsc::channel());
    let shell = shell.with_observer(move || Some(Box::new(ChannelObserver(sender.clone()))));
    (Session { shell, confinement }, intents)
}

async fn every_way_to_write_is_seen_and_reading_is_not(sandbox: Sandbox) {
    let fixture = Fixture::new();
    let existing =
        ["read", "sub/read", "edited", "gone", "mode", "held", "cut", "old/deep/a", "tree/deep/a", "sub/far"];
    existing.iter().for_each(|name| fixture.create_file(name, "x"));
    fixture.create_symlink("near", "sub/far");
    fixture.create_symlink("dangling", "sub/born");
    let script = r#"set -e; cat read sub/read; grep -r x . ; mkdir -p sub made/empty
        sed -i s/x/y/ edited; rm gone; chmod 600 mode; mv old new; rm -r tree; echo y >near; echo y >dangling
        (cd sub; echo y >../up; ln -s read link; echo y >"$PWD/with space"); ln -s "$PWD/sub" $TMPDIR/way; echo y >$TMPDIR/way/round
        python3 -c "import os; os.fchmod(os.open('held', os.O_RDONLY), 0o600); os.truncate('cut', 0)""#;

    let (session, intents) = create_observed_session(&fixture, sandbox);
    session.run_ok(script).await;

    let paths = intents.try_iter().flat_map(|intent| match intent {
        WriteIntent::Write(_, path) => vec![path],
        WriteIntent::Move(from, to) => vec![from, to],
        WriteIntent::Unobserved => panic!("a write was not observed"),
    });
    let paths: Vec<PathBuf> = paths.collect();
    let changed = "made made/empty edited gone mode old new tree/deep tree/deep/a sub/far sub/born up sub/link sub/round \
                   held cut";
    for path in changed.split(' ').chain(["sub/with space"]) {
        assert!(paths.contains(&fixture.get_absolute_path(path)), "{path}: {paths:?}");
    }
    for path in ["read", "sub/read"] {
        assert!(!paths.contains(&fixture.get_absolute_path(path)), "{path}");
    }
}

async fn a_refused_write_fails(sandbox: Sandbox) {
    let fixture = Fixture::new();
    fixture.create_file("protected", "x");
    let (session, _intents) = create_observed_session(&fixture, sandbox);
    assert!(session.run_failing("rm protected").await.starts_with("[the reason]\n"));
    assert!(fixture.exists("protected"));
}
