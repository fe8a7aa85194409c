//! A session's current options, settings and MCP servers, for the agent.

use std::sync::Arc;

use async_trait::async_trait;
use protocol::session::Permission;
use protocol::team::{Role, Trust};

use super::dependencies::RunnerDependencies;
use crate::agent::{ConfigSource, TurnConfig};
use crate::error::Result;
use crate::runtime::mcp::McpLauncher;
use crate::store::{OWNER_ID, SessionRecord, Store};
use crate::tools::{Checkout, LibraryLocator};

pub(super) struct SessionConfig<'a> {
    store: &'a Store,
    mcp: &'a McpLauncher,
    libraries: &'a LibraryLocator,
    is_team: bool,
    session: &'a SessionRecord,
}

impl<'a> SessionConfig<'a> {
    pub fn new(dependencies: &'a RunnerDependencies, session: &'a SessionRecord) -> Self {
        let RunnerDependencies { store, mcp, libraries, is_team, .. } = dependencies;
        Self { store, mcp, libraries, is_team: *is_team, session }
    }

    /// Anyone who can send a prompt can make the agent do everything that the session may.
    async fn get_trust(&self, session: &SessionRecord) -> Result<Trust> {
        let (mut has_admins, mut has_members) = (false, false);
        for user_id in session.list_users(Role::Participant) {
            let is_admin =
                (!self.is_team && user_id.as_str() == OWNER_ID) || self.store.get_account(user_id).await?.admin;
            *if is_admin { &mut has_admins } else { &mut has_members } = true;
        }
        Ok(match (has_admins, has_members) {
            (_, false) => Trust::Admins,
            (true, true) => Trust::Mixed,
            (false, true) => Trust::Members,
        })
    }
}

#[async_trait]
impl ConfigSource for SessionConfig<'_> {
    async fn load_config(&self) -> Result<TurnConfig> {
        let (owner_id, parent_id) = (&self.session.user_id, self.session.delegator_id.as_ref());
        // A subagent runs under its parent's current options.
        let (session, settings) = tokio::try_join!(
            self.store.get_session(parent_id.unwrap_or(&self.session.id)),
            self.store.get_settings(owner_id)
        )?;
        let trust = self.get_trust(&session).await?;
        let (mut options, is_subagent) = (session.session.options, parent_id.is_some());
        if is_subagent && std::mem::take(&mut options.plan_mode) {
            options.permission = Permission::ReadOnly;
        }
        let library = self.libraries.get_library(owner_id);
        Ok(TurnConfig { owner_id: owner_id.clone(), options, settings, trust, library, is_subagent })
    }

    async fn start_mcp_servers(&self, checkout: &Checkout) -> Result<Vec<Arc<mcp::Server>>> {
        let started = self.mcp.start_servers(Some(checkout)).await?;
        Ok(started.servers.into_iter().filter_map(|configured| configured.server.ok()).collect())
    }
}
