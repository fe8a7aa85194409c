//! A seeded model test of going back, through the real server and sandbox.
//!
//! After each step, every content that the agent or a restore displaced is on disk or in the store, and each turn has
//! seen its own version's files. `SWITCHBACK_MODEL_STEPS` and `SWITCHBACK_MODEL_SEED` change the run.

mod steps;
mod workspace;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use self::workspace::{Markers, Snapshot, create_workspace, edit_as_user, take_snapshot};
use crate::support::*;

on_both_databases!(no_content_is_lost_and_each_turn_sees_its_own_files);

/// Each episode has a new server and workspace, and the next seed, so that a failure can be replayed alone.
const STEPS_PER_EPISODE: u64 = 80;
/// One conversation for each.
const PERMISSIONS: [&str; 2] = ["workspace", "full"];
const CONVERSATION_COUNT: usize = PERMISSIONS.len();

struct Model {
    app: TestApp,
    random: Rng,
    versions: Vec<Version>,
    /// The version that each conversation used last.
    current: [usize; CONVERSATION_COUNT],
    /// The restores that have not been undone.
    restores: Vec<Restore>,
    /// The hash of each displaced content, and the path that it had.
    displaced: BTreeMap<String, String>,
    marker_count: u32,
}

struct Version {
    session: Session,
    conversation: usize,
    /// What the next turn must see. `None` after a files-only restore was undone, until a turn has seen them.
    expected: Option<Markers>,
    /// What each turn saw when it started.
    seen_by_turn: Vec<Markers>,
}

struct Restore {
    id: String,
    /// The version in which it began.
    version: usize,
    kind: RestoreKind,
}

enum RestoreKind {
    /// Its undo returns the markers, whatever turns ran since.
    BetweenVersions {
        markers_before: Markers,
    },
    /// Its undo changes what the version expects.
    FilesOnly,
    Other,
}

impl Model {
    async fn start(db: Db, seed: u64) -> Self {
        let (app, mut random) = (TestApp::answering(db).await, Rng::with_seed(seed));
        create_workspace(&app, &mut random).await;
        let mut versions = Vec::new();
        for (conversation, permission) in PERMISSIONS.into_iter().enumerate() {
            let session = app.new_session(json!({ "permission": permission })).await;
            versions.push(Version { session, conversation, expected: Some(Markers::new()), seen_by_turn: Vec::new() });
        }
        let current = std::array::from_fn(|conversation| conversation);
        Self { app, random, versions, current, restores: Vec::new(), displaced: BTreeMap::new(), marker_count: 0 }
    }

    async fn run_step(&mut self) {
        let before = take_snapshot(&self.app);
        let current = self.current[self.random.usize(..CONVERSATION_COUNT)];
        let any = self.random.usize(..self.versions.len());
        match self.random.u8(..100) {
            0..15 => return edit_as_user(&self.app, &mut self.random),
            15..40 => self.run_turn(current).await,
            40..50 => self.run_turn(any).await,
            50..58 => self.run_turn_and_restore_it(current).await,
            58..63 => self.run_job(current).await,
            63..66 => self.crash_during_turn(current).await,
            66..80 => self.fork(current).await,
            80..85 => self.restore_files_only(current).await,
            85..92 => self.switch_to(any).await,
            _ => self.undo_any_restore().await,
        }
        self.record_displaced(&before);
        self.assert_displaced_contents_are_stored().await;
    }

    fn record_displaced(&mut self, before: &Snapshot) {
        let after = take_snapshot(&self.app);
        for (path, file) in before.iter().filter(|(_, file)| !after.values().any(|other| other == *file)) {
            self.displaced.insert(blake3::hash(&file.1).to_string(), path.clone());
        }
    }

    async fn assert_displaced_contents_are_stored(&self) {
        let database = &self.app.database;
        let key = std::fs::read_to_string(self.app.path("data/secret.key")).unwrap();
        let checkout_id = database.fetch_column::<String>("SELECT id FROM checkouts").await.remove(0);
        let derive_sealed_id = |hash: &str| {
            let id = blake3::derive_key(&format!("switchback saved file {checkout_id} {hash}"), key.trim().as_bytes());
            format!("sealed:{}", blake3::Hash::from_bytes(id))
        };
        let stored = BTreeSet::from_iter(database.fetch_column::<String>("SELECT DISTINCT hash FROM blob_holds").await);
        for (hash, path) in &self.displaced {
            assert!(stored.contains(hash) || stored.contains(&derive_sealed_id(hash)), "{path} ({hash}) is lost");
        }
    }
}

async fn no_content_is_lost_and_each_turn_sees_its_own_files(db: Db) {
    let first_seed = read_setting("SWITCHBACK_MODEL_SEED", 1 + u64::from(db != Db::Sqlite));
    let episode_count = read_setting("SWITCHBACK_MODEL_STEPS", STEPS_PER_EPISODE).div_ceil(STEPS_PER_EPISODE);
    for seed in first_seed..first_seed + episode_count {
        let mut model = Model::start(db.clone(), seed).await;
        for step in 0..STEPS_PER_EPISODE {
            eprintln!("seed {seed}, step {step}");
            model.run_step().await;
        }
    }
}
