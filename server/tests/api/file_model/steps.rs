//! What the user and the agent do in the model test. Each `index` is a version's.

use std::collections::BTreeSet;

use super::workspace::{Markers, generate_command, list_differences, list_markers, take_snapshot};
use super::{Model, Restore, RestoreKind, Version};
use crate::support::*;

const RELEASE_SIGNAL: &str = "node_modules/release";
const DONE_SIGNAL: &str = "node_modules/done";

impl Model {
    pub async fn run_turn(&mut self, index: usize) {
        let command = generate_command(&mut self.random);
        let number = self.start_turn(index, &command, None).await;
        self.finish_turn(index, number, "completed").await;
    }

    /// With nothing in between, a restore returns exactly the earlier files, and its undo exactly the later ones.
    pub async fn run_turn_and_restore_it(&mut self, index: usize) {
        self.switch_to(index).await;
        let is_own_files = self.versions[index].expected.is_some();
        let before = take_snapshot(&self.app);
        self.run_turn(index).await;
        self.record_displaced(&before);
        let after = take_snapshot(&self.app);
        if !is_own_files {
            return;
        }
        let turn = self.versions[index].seen_by_turn.len();
        let body = json!({ "before_turn": turn, "restore_files": true });
        let forked = self.versions[index].session.post("/forks", body).await.ok();
        assert_eq!(list_differences(&take_snapshot(&self.app), &before), BTreeSet::new(), "after the restore");
        self.app.post(&format!("/api/restores/{}/undo", forked["restore_id"].as_str().unwrap()), json!({})).await.ok();
        assert_eq!(list_differences(&take_snapshot(&self.app), &after), BTreeSet::new(), "after the undo");
    }

    /// The job makes its change after its turn has ended.
    pub async fn run_job(&mut self, index: usize) {
        let change = generate_command(&mut self.random);
        let job = format!("until [ -e {RELEASE_SIGNAL} ]; do sleep 0.01; done; {change}; touch {DONE_SIGNAL}");
        let number = self.start_turn(index, "true", Some(job)).await;
        self.finish_turn(index, number, "completed").await;
        let before = take_snapshot(&self.app);
        self.app.write(RELEASE_SIGNAL, "");
        wait_until("the job's change", async || self.app.read(DONE_SIGNAL)).await;
        self.record_displaced(&before);
        // The next call's checkpoint is the latest moment at which the job's change is recorded.
        self.run_turn(index).await;
    }

    pub async fn crash_during_turn(&mut self, index: usize) {
        let command = format!("{}; touch {DONE_SIGNAL}; sleep 600", generate_command(&mut self.random));
        let number = self.start_turn(index, &command, None).await;
        wait_until("the command's change", async || self.app.read(DONE_SIGNAL)).await;
        eprintln!("  kill -9");
        self.app.crash_and_restart().await;
        self.finish_turn(index, number, "interrupted").await;
    }

    pub async fn fork(&mut self, index: usize) {
        let Version { conversation, expected, seen_by_turn, .. } = &self.versions[index];
        let turn = self.random.usize(1..=seen_by_turn.len() + 1);
        let (conversation, inherited) = (*conversation, seen_by_turn[..turn - 1].to_vec());
        let markers_before = list_markers(&self.app, conversation);
        let restore_files = self.random.choice([Some(true), Some(true), Some(false), None]).unwrap();
        let expected = match restore_files {
            Some(false) => Some(markers_before.clone()),
            _ => seen_by_turn.get(turn - 1).or(expected.as_ref()).cloned(),
        };
        let mut body = json!({ "before_turn": turn, "restore_files": restore_files });
        if restore_files == Some(true) {
            body["choices"] = self.choose_resolutions(index, &format!("before_turn={turn}")).await;
        }
        eprintln!("  fork {index} as {}: {body}", self.versions.len());
        let forked = self.versions[index].session.post("/forks", body).await.ok();
        if let Some(id) = forked["restore_id"].as_str() {
            self.assert_markers(conversation, &expected);
            let kind = RestoreKind::BetweenVersions { markers_before };
            self.restores.push(Restore { id: id.into(), version: index, kind });
        }
        self.current[conversation] = self.versions.len();
        let session = self.app.open(forked["id"].as_str().unwrap());
        self.versions.push(Version { session, conversation, expected, seen_by_turn: inherited });
    }

    pub async fn restore_files_only(&mut self, index: usize) {
        let version = &mut self.versions[index];
        let Some((turn_index, seen)) = self.random.choice(version.seen_by_turn.iter().enumerate()) else { return };
        version.expected = Some(seen.clone());
        self.restore(index, "before_turn", json!(turn_index + 1)).await;
        self.assert_markers(self.versions[index].conversation, &self.versions[index].expected);
    }

    pub async fn switch_to(&mut self, index: usize) {
        let conversation = self.versions[index].conversation;
        let origin = std::mem::replace(&mut self.current[conversation], index);
        self.restore(origin, "version", json!(self.versions[index].session.id)).await;
        self.assert_markers(conversation, &self.versions[index].expected);
    }

    pub async fn undo_any_restore(&mut self) {
        let Some(position) = self.random.choice(0..self.restores.len()) else { return };
        let undone = self.restores.swap_remove(position);
        self.restore(undone.version, "undo", json!(undone.id)).await;
        let version = &mut self.versions[undone.version];
        match undone.kind {
            RestoreKind::BetweenVersions { markers_before } => {
                assert_eq!(list_markers(&self.app, version.conversation), markers_before);
            }
            RestoreKind::FilesOnly => {
                version.expected = None;
                self.restores.last_mut().unwrap().kind = RestoreKind::FilesOnly;
            }
            RestoreKind::Other => {}
        }
    }

    /// Restores files without a fork. `goal` and `value` are the key and value of the request's goal.
    async fn restore(&mut self, index: usize, goal: &str, value: Value) {
        let Version { session, conversation, .. } = &self.versions[index];
        let kind = match goal {
            "before_turn" => RestoreKind::FilesOnly,
            "version" if value != session.id => {
                RestoreKind::BetweenVersions { markers_before: list_markers(&self.app, *conversation) }
            }
            _ => RestoreKind::Other,
        };
        let choices = self.choose_resolutions(index, &format!("{goal}={}", value.to_string().trim_matches('"'))).await;
        let body = json!({ "goal": { goal: value }, "choices": choices });
        eprintln!("  restore in {index}: {body}");
        let restored = self.versions[index].session.post("/restores", body).await.ok();
        self.restores.push(Restore { id: restored["restore_id"].as_str().unwrap().into(), version: index, kind });
    }

    /// Keeps, overwrites or merges each conflicting file at random.
    async fn choose_resolutions(&mut self, index: usize, query: &str) -> Value {
        let preview = self.versions[index].session.get(&format!("/restores/preview?{query}")).await.ok();
        let conflicts = preview["files"].as_array().unwrap().iter().filter(|file| !file["conflict"].is_null());
        let choose = |file: &Value| {
            let (path, hunks) = (&file["change"]["path"], file["hunks"].as_array().unwrap());
            assert!(file["conflict"] != "expired" && file["conflict"] != "unsavable", "{file}");
            // Only their own turns touch markers, so a conflict there is a false one.
            assert!(!path.as_str().unwrap().starts_with("turns/"), "{file}");
            match self.random.u8(..3) {
                0 if !hunks.is_empty() => {
                    let choose_hunk = |hunk: &Value| json!({ "id": hunk["id"], "overwrite": self.random.bool() });
                    json!({ "path": path, "hunks": Value::from_iter(hunks.iter().map(choose_hunk)) })
                }
                0 | 1 if file["conflict"] != "blocked" => json!({ "path": path, "overwrite": file["seen"] }),
                _ => json!({ "path": path }),
            }
        };
        conflicts.map(choose).collect()
    }

    /// Sends a prompt whose command lists the markers, adds its own and runs `command`. Returns the turn's number.
    async fn start_turn(&mut self, index: usize, command: &str, job: Option<String>) -> u64 {
        eprintln!("  turn in {index}: {command:?} {job:?}");
        let Self { app, versions, marker_count, .. } = self;
        let Version { session, conversation, seen_by_turn, .. } = &versions[index];
        for signal in [RELEASE_SIGNAL, DONE_SIGNAL, "node_modules/seen"] {
            std::fs::remove_file(app.path("project").join(signal)).ok();
        }
        *marker_count += 1;
        let directory = format!("turns/{conversation}");
        app.mock.push(bash(&format!(
            "mkdir -p {directory}; ls {directory} > node_modules/seen; echo {marker_count} > {directory}/{marker_count}; {command}"
        )));
        if let Some(job) = job {
            app.mock.push(Scripted::calling("bash", json!({ "command": job, "background": true })));
        }
        session.send("Go").await;
        let number = seen_by_turn.len() as u64 + 1;
        allow_until(session, number, |_| app.read("node_modules/seen").is_some()).await;
        number
    }

    async fn finish_turn(&mut self, index: usize, number: u64, expected_status: &str) {
        let version = &mut self.versions[index];
        let turn = allow_until(&version.session, number, |turn| !turn["ended_at"].is_null()).await;
        assert_eq!(turn["status"], expected_status);
        let mut markers = Markers::from_iter(self.app.read("node_modules/seen").unwrap().lines().map(str::to_owned));
        if let Some(expected) = &version.expected {
            assert_eq!(&markers, expected, "turn {number} of version {index} ran on other files");
        }
        version.seen_by_turn.push(markers.clone());
        markers.insert(self.marker_count.to_string());
        version.expected = Some(markers);
        self.current[version.conversation] = index;
    }

    #[track_caller]
    fn assert_markers(&self, conversation: usize, expected: &Option<Markers>) {
        if let Some(expected) = expected {
            assert_eq!(&list_markers(&self.app, conversation), expected);
        }
    }
}

/// Allows each risky command, and each restore of the version's files, until `is_ready` accepts turn `number`.
async fn allow_until(session: &Session, number: u64, is_ready: impl Fn(&Value) -> bool) -> Value {
    loop {
        let turn = session.turn_when(number, |turn| turn["status"] == "waiting" || is_ready(turn)).await;
        if is_ready(&turn) {
            return turn;
        }
        let approvals = items("approval", &turn);
        let decision = json!({ "approval_id": approvals.last().unwrap()["approval"]["id"], "decision": "allow" });
        session.post("/approvals", decision).await.ok();
        session.turn_when(number, |turn| !items("approval", turn)[approvals.len() - 1]["verdict"].is_null()).await;
    }
}
