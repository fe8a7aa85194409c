//! Starts and stops the MCP servers of Settings and of a checkout's own file.

mod workspace_file;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use events::McpDefinition;
use mcp::{Launch, Server, Status};
use protocol::extensions::{McpFile, Origin};
use protocol::messages::{self, Message};
use secrecy::ExposeSecret;

pub use self::workspace_file::{FILE_NAME, WorkspaceFile};
use crate::error::Result;
use crate::secret::MasterKey;
use crate::store::{McpServerRecord, Store};
use crate::tools::Checkout;

pub struct McpLauncher {
    store: Store,
    key: MasterKey,
    /// The working directory of the servers of Settings. In a checkout, `npx` or `python -m` would run whatever a
    /// repository or the agent had put there.
    neutral_directory: PathBuf,
    pool: mcp::Pool,
    /// Together these avoid a query for each request while Settings has no server.
    found_none: AtomicBool,
    has_saved: AtomicBool,
}

pub struct StartedServers {
    pub servers: Vec<ConfiguredServer>,
    pub workspace_file: Option<McpFile>,
}

pub struct ConfiguredServer {
    pub name: String,
    pub origin: Origin,
    /// Its command line or URL.
    pub target: String,
    /// The error is the status of a server that was not started.
    pub server: Result<Arc<Server>, Status>,
}

struct ServerConfig {
    name: String,
    origin: Origin,
    enabled: bool,
    definition: Result<McpDefinition, Message>,
}

impl McpLauncher {
    pub(super) fn new(store: Store, key: MasterKey, neutral_directory: PathBuf) -> Self {
        let (found_none, has_saved) = Default::default();
        Self { store, key, neutral_directory, pool: mcp::Pool::default(), found_none, has_saved }
    }

    /// Adds `entries` to Settings, replacing servers of the same name.
    pub async fn save_servers(&self, entries: &[mcp::Entry]) -> Result<()> {
        let mut records = Vec::new();
        for mcp::Entry { name, enabled, definition } in entries {
            let sealed_definition = self.key.seal(&get_row_id(name), &serde_json::to_string(definition)?.into());
            records.push(McpServerRecord { name: name.clone(), enabled: *enabled, sealed_definition });
        }
        self.has_saved.store(true, Ordering::SeqCst);
        self.store.save_mcp_servers(&records).await?;
        entries.iter().for_each(|entry| self.stop_server(&entry.name));
        Ok(())
    }

    /// If the server is still configured, it starts again when it is next needed.
    pub fn stop_server(&self, name: &str) {
        self.pool.close(name);
    }

    /// Makes the running servers match Settings and the checkout's file, without waiting for any to start.
    pub async fn start_servers(&self, checkout: Option<&Checkout>) -> Result<StartedServers> {
        let mut configs = self.load_settings_servers().await?;
        let mut is_members_checkout = false;
        if !configs.is_empty() {
            tokio::fs::create_dir_all(&self.neutral_directory).await?;
            if let Some(checkout) = checkout {
                is_members_checkout = self.store.get_checkout(&checkout.id).await?.member_id.is_some();
            }
        }
        let workspace_file = match checkout {
            Some(checkout) => self.add_workspace_servers(checkout, &mut configs).await?,
            None => None,
        };

        let root = checkout.map(|checkout| checkout.root.root());
        let (mut launches, mut outcomes) = (Vec::new(), Vec::new());
        for ServerConfig { name, origin, enabled, definition } in &configs {
            let directory = root.filter(|_| *origin == Origin::Workspace).unwrap_or(&self.neutral_directory);
            let launch = match definition {
                _ if !enabled => Err(Status::Off),
                Ok(definition) => Launch::new(definition, root, directory),
                Err(message) => Err(Status::Failed(message.clone())),
            };
            // A local server could run a member's code outside the sandbox, without any approval.
            let launch = launch.and_then(|launch| {
                if is_members_checkout && *origin == Origin::User && launch.is_local() {
                    Err(Status::Off)
                } else {
                    Ok(launch)
                }
            });
            outcomes.push(launch.map(|launch| launches.push((name.as_str(), launch))));
        }
        let mut started = self.pool.sync(root, launches).into_iter();
        let servers = configs.into_iter().zip(outcomes).map(|(config, outcome)| ConfiguredServer {
            name: config.name,
            origin: config.origin,
            target: config.definition.as_ref().map(mcp::describe_target).unwrap_or_default(),
            server: outcome.map(|()| started.next().expect("the pool returns one server for each launch")),
        });
        Ok(StartedServers { servers: servers.collect(), workspace_file })
    }

    async fn load_settings_servers(&self) -> Result<Vec<ServerConfig>> {
        if self.found_none.load(Ordering::SeqCst) && !self.has_saved.load(Ordering::SeqCst) {
            return Ok(Vec::new());
        }
        let records = self.store.list_mcp_servers().await?;
        // On a shared database another server can add one.
        self.found_none.store(records.is_empty() && !self.store.is_shared(), Ordering::SeqCst);
        let decrypt = |McpServerRecord { name, enabled, sealed_definition }| {
            let json = self.key.open(&get_row_id(&name), &sealed_definition);
            let definition = json.and_then(|json| serde_json::from_str(json.expose_secret()).ok());
            let definition = definition.ok_or_else(messages::mcp_definition_unreadable);
            ServerConfig { name, origin: Origin::User, enabled, definition }
        };
        Ok(records.into_iter().map(decrypt).collect())
    }

    /// Adds the servers of the checkout's file to `configs`, if an admin has consented to that file.
    async fn add_workspace_servers(
        &self,
        checkout: &Checkout,
        configs: &mut Vec<ServerConfig>,
    ) -> Result<Option<McpFile>> {
        let Some(WorkspaceFile { content, entries, digest }) = WorkspaceFile::load(checkout).await? else {
            return Ok(None);
        };
        let consented = self.store.has_mcp_consent(&checkout.workspace_id, &digest).await?;
        let (problem, reason) = entries.as_ref().err().cloned().map(|error| (error.text, error.reason)).unzip();
        for mcp::Entry { name, enabled, definition } in entries.into_iter().flatten().filter(|_| consented) {
            let is_shadowed = configs.iter().any(|other| other.enabled && other.name == name);
            let definition = if is_shadowed { Err(messages::mcp_name_shadowed()) } else { Ok(definition) };
            configs.push(ServerConfig { name, origin: Origin::Workspace, enabled, definition });
        }
        Ok(Some(McpFile { content, digest, consented, problem, reason: reason.flatten() }))
    }
}

fn get_row_id(name: &str) -> String {
    format!("mcp {name}")
}
