//! The servers that are running. Workspaces share one unless it depends on the workspace.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::{Launch, Server};

const IDLE_TIMEOUT: Duration = Duration::from_secs(4 * 60 * 60);

/// By name and, unless it is shared, workspace.
#[derive(Default)]
pub struct Pool(Mutex<HashMap<(String, Option<PathBuf>), Running>>);

struct Running {
    server: Arc<Server>,
    used: Instant,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.server.close();
    }
}

impl Pool {
    /// Makes `requested` the servers of `workspace`: starts those that are new or changed, and ends the others.
    pub fn sync(&self, workspace: Option<&Path>, requested: Vec<(&str, Launch)>) -> Vec<Arc<Server>> {
        let mut pool = self.0.lock();
        let mut kept = HashMap::new();
        let mut servers = Vec::new();
        for (name, launch) in requested {
            let key = (name.to_owned(), workspace.filter(|_| launch.is_local).map(Path::to_owned));
            let mut running = match pool.remove(&key) {
                Some(running) if running.server.launch == launch => running,
                _ => Running { server: Server::start(name, launch), used: Instant::now() },
            };
            running.used = Instant::now();
            servers.push(running.server.clone());
            kept.insert(key, running);
        }
        pool.retain(|(_, owner), running| {
            owner.is_some() && owner.as_deref() != workspace && running.used.elapsed() < IDLE_TIMEOUT
        });
        pool.extend(kept);
        servers
    }

    /// Ends the servers of this name. The next `sync` that wants one starts it afresh.
    pub fn close(&self, name: &str) {
        self.0.lock().retain(|(running, _), _| running != name);
    }
}
