//! The files of the model test, and random changes to them.
//!
//! `work/` receives the random changes. `turns/CONVERSATION/` has one marker per turn, so its listing names the turns
//! whose changes are on disk. `node_modules/` is never saved, so commands use it to signal the test.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use fastrand::Rng;

use crate::support::*;

const PATHS: [&str; 8] =
    ["a.txt", "b.txt", ".env", "dump.sql", "data/raw.csv", "api/main.py", "api/.env", "backend/dev.db"];
const DIRECTORIES: [&str; 3] = ["data", "api", "backend"];
const IGNORE_PATTERNS: [&str; 5] = ["data/", "*.sql", "*.txt", ".env", "*"];
const LINE_COUNT: usize = 12;
const GIT: &str = "git -c user.name=Test -c user.email=test@example.com";

pub type Markers = BTreeSet<String>;

/// By path under `work/`: whether it is a symbolic link, and its content or target.
pub type Snapshot = BTreeMap<String, (bool, Vec<u8>)>;

pub async fn create_workspace(app: &TestApp, random: &mut Rng) {
    for path in PATHS {
        app.write(&format!("work/{path}"), generate_content(random));
    }
    app.write("work/.gitignore", "data/\n.env\n");
    app.write("node_modules/.keep", "");
    let script = format!("git init -q && git add work && {GIT} commit -qm Initial");
    assert!(app.program("sh", &["-c", &script]).status().await.unwrap().success());
}

/// Each one is unique.
fn generate_content(random: &mut Rng) -> String {
    let id = random.u64(..);
    (1..=LINE_COUNT).map(|line| format!("{id} {line}\n")).collect()
}

/// A shell command that changes `work/`. It fails if its source is missing, which is also a case to test.
pub fn generate_command(random: &mut Rng) -> String {
    let [from, to] = [(); 2].map(|()| random.choice(PATHS).unwrap());
    let [from_directory, to_directory] = [(); 2].map(|()| random.choice(DIRECTORIES).unwrap());
    let command = match random.u8(..17) {
        0..=2 => format!("printf '{}' > {to}", generate_content(random)),
        3 | 4 => format!("sed -i '{}s/.*/{}/' {to}", random.usize(1..=LINE_COUNT), random.u64(..)),
        5 => format!("rm {from}"),
        6 => format!("mv {from} {to}"),
        7 => format!("cp {from} {to}"),
        8 => format!("rm -r {from_directory}"),
        9 => format!("rmdir {to_directory}; mv -T {from_directory} {to_directory}"),
        10 => format!("ln -f {from} {to}"),
        11 => format!("ln -sfr {from} {to}"),
        12 => format!("gzip -fn {from}"),
        13 => format!("echo '{}' > .gitignore", random.choice(IGNORE_PATTERNS).unwrap()),
        14 => format!("git add -A . && {GIT} commit -qm Change"),
        15 => random.choice(["git checkout -q -- .", "git clean -qfdx ."]).unwrap().into(),
        _ => format!("git mv -k {from} {to}"),
    };
    format!("(mkdir -p work/$(dirname {to}) && cd work && {{ {command}; }})")
}

/// Replaces one line or the whole file, as an editor does that saves through a temporary file.
pub fn edit_as_user(app: &TestApp, random: &mut Rng) {
    let path = format!("work/{}", random.choice(PATHS).unwrap());
    let content = match app.read(&path).filter(|content| content.lines().count() == LINE_COUNT && random.bool()) {
        Some(content) => {
            let line = content.split_inclusive('\n').nth(random.usize(..LINE_COUNT)).unwrap();
            content.replace(line, &format!("{}\n", random.u64(..)))
        }
        None => generate_content(random),
    };
    app.write(&format!("{path}.swap"), content);
    fs::rename(app.path(&format!("project/{path}.swap")), app.path(&format!("project/{path}"))).unwrap();
}

pub fn take_snapshot(app: &TestApp) -> Snapshot {
    fn visit(directory: &Path, prefix: &str, snapshot: &mut Snapshot) {
        for entry in fs::read_dir(directory).into_iter().flatten().map(Result::unwrap) {
            let (name, kind) = (format!("{prefix}{}", entry.file_name().display()), entry.file_type().unwrap());
            if kind.is_dir() {
                visit(&entry.path(), &format!("{name}/"), snapshot);
            } else if kind.is_symlink() {
                let target = fs::read_link(entry.path()).unwrap();
                snapshot.insert(name, (true, target.into_os_string().into_encoded_bytes()));
            } else {
                snapshot.insert(name, (false, fs::read(entry.path()).unwrap()));
            }
        }
    }
    let mut snapshot = Snapshot::new();
    visit(&app.path("project/work"), "", &mut snapshot);
    snapshot
}

pub fn list_markers(app: &TestApp, conversation: usize) -> Markers {
    let entries = fs::read_dir(app.path(&format!("project/turns/{conversation}"))).into_iter().flatten();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// The paths at which two snapshots differ.
pub fn list_differences<'a>(left: &'a Snapshot, right: &'a Snapshot) -> BTreeSet<&'a String> {
    left.keys().chain(right.keys()).filter(|path| left.get(*path) != right.get(*path)).collect()
}
