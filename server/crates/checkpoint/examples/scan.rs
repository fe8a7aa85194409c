//! Times an unobserved call against `git status` in 20,000 files: `cargo run --release -p checkpoint --example scan`.

use std::error::Error;
use std::fs;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use checkpoint::{Boundary, Cipher, JournalConfig, Limits, Recorder, Tracker};
use files::{WriteIntent, WriteObserver};

const FILES: usize = 20_000;
const ROUNDS: usize = 31;
const CHANGES: usize = 3;

struct NoSecrets;

impl Cipher for NoSecrets {
    fn encrypt(&self, _: &str, _: &[u8]) -> Vec<u8> {
        unreachable!("the benchmark has no secret files")
    }

    fn decrypt(&self, _: &str, _: &[u8]) -> Option<Vec<u8>> {
        None
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn main() -> Result<(), Box<dyn Error>> {
    let (root, cache) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let path = |n: usize| root.path().join(format!("package{}/module{}/file{n}.rs", n / 500, n / 10));
    let git = |args: &str| -> Result<(), Box<dyn Error>> {
        let output = Command::new("git").args(args.split(' ')).current_dir(&root).output()?;
        if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
    };
    for n in 0..FILES {
        fs::create_dir_all(path(n).with_file_name(""))?;
        fs::write(path(n), (0..60).map(|line| format!("fn item_{n}_{line}() {{}}\n")).collect::<String>())?;
    }
    fs::write(root.path().join(".gitignore"), "*.log\n/target\n**/generated/\n*.py[co]\n")?;
    // Both sides read a file again for as long as its timestamp is too fresh to trust.
    std::thread::sleep(Limits::default().clock_tick);
    git("init -q")?;
    git("add .")?;
    git(
        "-c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0 -c maintenance.auto=false commit -qm files",
    )?;

    let tracker = Arc::new(Tracker::open(root.path(), &cache.path().join("packs"), Vec::new(), Limits::default())?);
    let config = JournalConfig { directory: cache.path().into(), owner: "bench".into(), cipher: Arc::new(NoSecrets) };
    let recorder = Recorder::new(tracker.clone(), config);
    println!("first scan: {:.0?}", timed(|| tracker.warm()).1);
    let (mut scans, mut pairs, mut statuses) = (Vec::new(), Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        let (saved, begin) = timed(|| recorder.create_writer().prepare_write(WriteIntent::Unobserved));
        saved?;
        for n in 0..CHANGES {
            fs::write(path(n * FILES / CHANGES), round.to_string())?;
        }
        let ((record, receipt), finish) = timed(|| recorder.collect_changes(Boundary::Turn));
        recorder.acknowledge_changes(receipt);
        assert_eq!(record.changes.len(), CHANGES);
        let (outcome, status) = timed(|| git("status --porcelain"));
        outcome?;
        scans.push(finish);
        pairs.push(begin + finish);
        statuses.push(status);
    }
    let status = median(statuses);
    for (name, time) in
        [("git status", status), ("one scan", median(scans)), ("before and after a call", median(pairs))]
    {
        println!("{name}: {time:.1?} ({:.2} x git status)", time.div_duration_f64(status));
    }
    Ok(())
}
