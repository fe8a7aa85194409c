//! The open checkouts, each with its tracker and its shells. A shell outlives its runner, since jobs outlive a turn.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use checkpoint::{Cipher, JournalConfig, Limits, Tracker};
use files::Root;
use ids::{CheckoutId, SessionId, WorkspaceId};
use parking_lot::Mutex;
use sandbox::Shell;

use crate::directories::ServerDirectories;
use crate::error::{Error, Result};
use crate::id;
use crate::secret::MasterKey;
use crate::store::{self, CheckoutRecord, SessionRecord, Store};
use crate::tools::{Checkout, ExecutionEnvironment};

/// After this long without a turn or a running job, a session's shell and temporary directory are removed.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4 * 60 * 60);

pub struct EnvironmentRegistry {
    pub(super) store: Store,
    directories: Arc<ServerDirectories>,
    key: Arc<MasterKey>,
    checkouts: Mutex<HashMap<CheckoutId, OpenCheckout>>,
}

struct OpenCheckout {
    checkout: Arc<Checkout>,
    /// The root and the hidden paths with which `checkout` was opened.
    opened_with: (String, Vec<PathBuf>),
    /// By session, each with the time of its last use. Those with the same `job_owner_id` share their jobs.
    environments: HashMap<SessionId, (Arc<ExecutionEnvironment>, Instant)>,
}

impl Cipher for MasterKey {
    fn encrypt(&self, hash: &str, plaintext: &[u8]) -> Vec<u8> {
        self.seal_bytes(&format!("journal {hash}"), plaintext)
    }

    fn decrypt(&self, hash: &str, ciphertext: &[u8]) -> Option<Vec<u8>> {
        self.open_bytes(&format!("journal {hash}"), ciphertext)
    }
}

impl EnvironmentRegistry {
    pub(super) fn new(store: Store, directories: Arc<ServerDirectories>, key: MasterKey) -> Self {
        Self { store, directories, key: Arc::new(key), checkouts: Mutex::default() }
    }

    pub(super) fn get_journal_directory(&self) -> PathBuf {
        self.directories.data.join("journals")
    }

    pub async fn open_main_checkout(&self, workspace_id: &WorkspaceId) -> Result<Arc<Checkout>> {
        self.open_checkout(&store::get_main_checkout_id(workspace_id)).await
    }

    pub async fn open_checkout(&self, id: &CheckoutId) -> Result<Arc<Checkout>> {
        let record = self.store.get_checkout(id).await?;
        let opened_with = (record.path.clone(), self.list_hidden_paths(&record).await?);
        // Two users can add one directory. They share its tracker, which must know of all calls that overlap there.
        let find_tracker = |checkouts: &HashMap<CheckoutId, OpenCheckout>| {
            let open = checkouts.values().find(|open| open.opened_with == opened_with)?;
            Some(open.checkout.tracker.clone())
        };
        let existing_tracker = find_tracker(&self.checkouts.lock());
        let cache_directory = self.directories.data.join("cache").join(id::derive::<String>(&[&record.path]));
        let (path, hidden_paths) = opened_with.clone();
        // The root is opened every time, since its directory may have been removed.
        let open = move || {
            let root = Root::open(&path, hidden_paths)?;
            let tracker = match existing_tracker {
                Some(tracker) => tracker,
                None => {
                    Arc::new(Tracker::open(root.root(), &cache_directory, root.hidden().to_vec(), Limits::default())?)
                }
            };
            Ok((root, tracker))
        };
        let (root, tracker) = tokio::task::spawn_blocking(open)
            .await?
            .map_err(|source| Error::CheckoutUnavailable { path: record.path.clone(), source })?;

        let mut checkouts = self.checkouts.lock();
        if let Some(open) = checkouts.get(id).filter(|open| open.opened_with == opened_with) {
            return Ok(open.checkout.clone());
        }
        let tracker = find_tracker(&checkouts).unwrap_or(tracker);
        let checkout = Arc::new(Checkout::new(id.clone(), record.workspace_id, root, tracker));
        let environments = checkouts.remove(id).map(|open| open.environments).unwrap_or_default();
        checkouts.insert(id.clone(), OpenCheckout { checkout: checkout.clone(), opened_with, environments });
        Ok(checkout)
    }

    /// The server's own paths; for a member, also the account's home and the directories that admins have added.
    async fn list_hidden_paths(&self, checkout: &CheckoutRecord) -> Result<Vec<PathBuf>> {
        let mut hidden_paths = Vec::from_iter(self.directories.list_paths().cloned());
        if let Some(member_id) = &checkout.member_id {
            let others = self.store.list_other_workspace_paths(member_id).await?.into_iter().map(PathBuf::from);
            hidden_paths.extend(tokio::task::spawn_blocking(files::home::private_home).await?);
            hidden_paths.extend(others.filter(|path| !path.starts_with(&self.directories.workspaces)));
        }
        Ok(hidden_paths)
    }

    pub(super) async fn open_environment(&self, session: &SessionRecord) -> Result<Arc<ExecutionEnvironment>> {
        let _prevents_closing = self.open_checkout(&session.checkout_id).await?;
        let mut checkouts = self.checkouts.lock();
        let Some(open) = checkouts.get_mut(&session.checkout_id) else {
            return Err(anyhow::anyhow!("checkout {} was closed while it was being opened", session.checkout_id).into());
        };
        // A shell that was opened with other hidden paths is not reused.
        let is_stale = |environment: &ExecutionEnvironment| {
            environment.job_owner_id == session.job_owner_id && !Arc::ptr_eq(&environment.checkout, &open.checkout)
        };
        open.environments.retain(|_, (environment, _)| !is_stale(environment));
        let existing = open.environments.remove(&session.id).map(|(environment, _)| environment);
        let environment = existing.unwrap_or_else(|| {
            let (directory, owner) = (self.get_journal_directory(), session.id.to_string());
            let journal_config = JournalConfig { directory, owner, cipher: self.key.clone() };
            let mut others = open.environments.values().map(|(environment, _)| environment);
            let shell = others
                .find(|other| other.job_owner_id == session.job_owner_id)
                .map_or_else(|| Shell::new(open.checkout.root.clone()), |other| other.shell.clone());
            let job_owner_id = session.job_owner_id.clone();
            Arc::new(ExecutionEnvironment::new(open.checkout.clone(), job_owner_id, shell, journal_config))
        });
        open.environments.insert(session.id.clone(), (environment.clone(), Instant::now()));
        Ok(environment)
    }

    pub(super) fn find_environment(&self, session_id: &SessionId) -> Option<Arc<ExecutionEnvironment>> {
        self.checkouts.lock().values().find_map(|open| Some(open.environments.get(session_id)?.0.clone()))
    }

    /// Returns `None` unless `job_owner_id` has jobs, running or ended, on this server.
    pub(super) fn find_with_jobs(&self, job_owner_id: &SessionId) -> Option<Arc<ExecutionEnvironment>> {
        self.list_environments_with_jobs().into_iter().find(|environment| environment.job_owner_id == *job_owner_id)
    }

    /// Returns `job_owner_id`s.
    pub(super) fn list_sessions_with_jobs(&self) -> HashSet<SessionId> {
        self.list_environments_with_jobs().iter().map(|environment| environment.job_owner_id.clone()).collect()
    }

    fn list_environments_with_jobs(&self) -> Vec<Arc<ExecutionEnvironment>> {
        let checkouts = self.checkouts.lock();
        let environments = checkouts.values().flat_map(|open| open.environments.values());
        environments.map(|(environment, _)| environment).filter(|it| !it.shell.jobs().is_empty()).cloned().collect()
    }

    pub(super) fn close_environment(&self, job_owner_id: &SessionId) {
        for open in self.checkouts.lock().values_mut() {
            open.environments.retain(|_, (environment, _)| environment.job_owner_id != *job_owner_id);
        }
    }

    pub(super) fn close_idle(&self) {
        self.checkouts.lock().retain(|_, open| {
            open.environments.retain(|_, (environment, last_used)| {
                last_used.elapsed() < IDLE_TIMEOUT
                    || Arc::strong_count(environment) > 1
                    || environment.shell.jobs().iter().any(|job| job.running)
            });
            !open.environments.is_empty() || Arc::strong_count(&open.checkout) > 1
        });
    }
}
