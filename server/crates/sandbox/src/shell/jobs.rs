//! A session's background jobs.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use protocol::workspace::Job;
use tokio_util::sync::CancellationToken;

use super::Ending;
use super::output::Output;
use super::process::Process;
use crate::{Error, Result};

const MAX_RUNNING: usize = 16;
const MAX_FINISHED: usize = 32;

#[derive(Default)]
pub struct Jobs(Mutex<BTreeMap<u32, Arc<Entry>>>);

struct Entry {
    state: Mutex<(Job, Output)>,
    kill: CancellationToken,
    finished: CancellationToken,
}

impl Jobs {
    pub fn check_capacity(&self) -> Result<()> {
        let running = self.list().iter().filter(|job| job.running).count();
        if running < MAX_RUNNING { Ok(()) } else { Err(Error::TooManyJobs(MAX_RUNNING)) }
    }

    /// Tracks `process` as a job until it exits or `kill` is cancelled. Returns the job id.
    pub fn register(&self, command: &str, process: Process, kill: CancellationToken) -> u32 {
        let mut jobs = self.0.lock();
        let id = jobs.last_key_value().map_or(1, |(last, _)| last + 1);
        let job = Job { id, command: command.into(), running: true, exit_code: None };
        let entry =
            Arc::new(Entry { state: Mutex::new((job, Output::default())), kill, finished: CancellationToken::new() });
        jobs.insert(id, entry.clone());
        let finished = jobs.iter().rev().filter(|(_, entry)| entry.finished.is_cancelled());
        for id in finished.skip(MAX_FINISHED).map(|(id, _)| *id).collect::<Vec<_>>() {
            jobs.remove(&id);
        }
        tokio::spawn(entry.stream_output(process));
        id
    }

    pub fn list(&self) -> Vec<Job> {
        self.0.lock().values().map(|entry| entry.state.lock().0.clone()).collect()
    }

    pub fn output(&self, id: u32) -> Result<(Job, String)> {
        let entry = self.get(id)?;
        let (job, output) = &*entry.state.lock();
        Ok((job.clone(), output.text()))
    }

    pub async fn kill(&self, id: u32) -> Result<()> {
        let entry = self.get(id)?;
        entry.kill.cancel();
        entry.finished.cancelled().await;
        Ok(())
    }

    fn get(&self, id: u32) -> Result<Arc<Entry>> {
        self.0.lock().get(&id).cloned().ok_or(Error::NoSuchJob(id))
    }
}

impl Entry {
    async fn stream_output(self: Arc<Self>, mut process: Process) {
        let _finished = self.finished.clone().drop_guard();
        let mut emit = |text: &str| self.state.lock().1.push(text);
        let killed = process.stream_output(|_| false, self.kill.cancelled(), &mut emit).await.is_some();
        process.kill(&mut emit).await;
        process.drain_output(&mut emit).await;
        let job = &mut self.state.lock().0;
        job.running = false;
        if let (Some(Ending::Exited(code)), false) = (process.ending, killed) {
            job.exit_code = Some(code);
        }
    }
}
