//! MCP servers, skills and prompt files.

use std::sync::Arc;

use ids::{UserId, WorkspaceId};
use mcp::{MAX_SERVERS, Status};
use protocol::extensions::{McpOverview, McpServer, McpStatus, McpTool, SlashCommands};
use protocol::messages;
use protocol::team::Account;

use crate::error::{ConflictCode, Error, Resource, Result};
use crate::runtime::EnvironmentRegistry;
use crate::runtime::mcp::{ConfiguredServer, FILE_NAME, McpLauncher, StartedServers, WorkspaceFile};
use crate::store::Store;
use crate::text;
use crate::tools::{LibraryLocator, MAX_MCP_TOOLS};

const MAX_DESCRIPTION_CHARS: usize = 300;

pub struct ExtensionService {
    pub(super) store: Store,
    pub(super) environments: Arc<EnvironmentRegistry>,
    pub(super) mcp: Arc<McpLauncher>,
    pub(super) libraries: LibraryLocator,
}

impl ExtensionService {
    /// Without a workspace, only the user's own.
    pub async fn list_slash_commands(
        &self,
        user_id: &UserId,
        workspace_id: Option<&WorkspaceId>,
    ) -> Result<SlashCommands> {
        let library = self.libraries.get_library(user_id);
        let own_folder = library.own_directory().map(|directory| directory.display().to_string()).unwrap_or_default();
        let root = match workspace_id {
            Some(id) => Some(self.environments.open_main_checkout(id).await?.root.clone()),
            None => None,
        };
        let documents = tokio::task::spawn_blocking(move || library.read(root.as_ref())).await?;
        let commands = documents.into_iter().filter(|document| document.is_for_user).map(|document| document.command);
        Ok(SlashCommands { commands: commands.collect(), own_folder })
    }

    /// Starts the servers that are not running. Without a workspace, lists only those of Settings.
    pub async fn list_mcp_servers(&self, caller: &Account, workspace_id: Option<&WorkspaceId>) -> Result<McpOverview> {
        let checkout = match workspace_id {
            Some(id) => {
                self.store.get_user_workspace(&caller.user.id, id).await?;
                Some(self.environments.open_main_checkout(id).await?)
            }
            None => None,
        };
        let StartedServers { servers, workspace_file } = self.mcp.start_servers(checkout.as_deref()).await?;
        let mut tool_count = 0;
        let describe_server = |ConfiguredServer { name, origin, target, server }| {
            let (status, reason) = match server.as_ref().map_or_else(Status::clone, |server| server.status()) {
                Status::Failed(_) if !caller.admin => (McpStatus::Failed(String::new()), None),
                status => status.into_wire(),
            };
            let tools = server.iter().flat_map(|server| server.tools()).map(|tool| {
                tool_count += 1;
                McpTool {
                    name: tool.name.clone(),
                    description: text::excerpt(&tool.description, MAX_DESCRIPTION_CHARS),
                    read_only: tool.read_only,
                    offered: tool_count <= MAX_MCP_TOOLS,
                }
            });
            let target = if caller.admin { target } else { String::new() };
            McpServer { name, origin, target, status, reason, tools: tools.collect() }
        };
        Ok(McpOverview { servers: servers.into_iter().map(describe_server).collect(), workspace_file })
    }

    /// Returns the names of the servers that `json` defines.
    pub async fn add_mcp_servers(&self, json: &str) -> Result<Vec<String>> {
        let entries = mcp::parse(json).map_err(Error::Invalid)?;
        let names = Vec::from_iter(entries.iter().map(|entry| entry.name.clone()));
        let other_count =
            self.store.list_mcp_servers().await?.iter().filter(|other| !names.contains(&other.name)).count();
        if other_count + names.len() > MAX_SERVERS {
            return Err(Error::Invalid(messages::mcp_settings_full(MAX_SERVERS)));
        }
        self.mcp.save_servers(&entries).await?;
        Ok(names)
    }

    pub async fn set_mcp_server_enabled(&self, name: &str, enabled: bool) -> Result<()> {
        if !self.store.set_mcp_server_enabled(name, enabled).await? {
            return Err(Error::NotFound(Resource::McpServer));
        }
        self.mcp.stop_server(name);
        Ok(())
    }

    pub async fn delete_mcp_server(&self, name: &str) -> Result<()> {
        self.store.delete_mcp_server(name).await?;
        self.mcp.stop_server(name);
        Ok(())
    }

    pub fn restart_mcp_server(&self, name: &str) {
        self.mcp.stop_server(name);
    }

    /// A `digest` of `None` withdraws the consent.
    pub async fn set_mcp_consent(&self, workspace_id: &WorkspaceId, digest: Option<&str>) -> Result<()> {
        let checkout = self.environments.open_main_checkout(workspace_id).await?;
        if digest.is_some() && digest != WorkspaceFile::load(&checkout).await?.map(|file| file.digest).as_deref() {
            return Err(Error::Conflict(ConflictCode::Changed, messages::mcp_file_changed(FILE_NAME)));
        }
        self.store.set_mcp_consent(workspace_id, digest).await?;
        self.mcp.start_servers(Some(&checkout)).await.map(drop)
    }
}
