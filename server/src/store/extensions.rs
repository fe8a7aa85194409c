//! The MCP servers that were added in Settings, and consents to workspaces' own.

use ids::WorkspaceId;

use super::Store;
use super::sql::sql;
use crate::error::Result;

pub struct McpServerRecord {
    pub name: String,
    pub enabled: bool,
    pub sealed_definition: Vec<u8>,
}

impl Store {
    pub async fn list_mcp_servers(&self) -> Result<Vec<McpServerRecord>> {
        let query = sql("SELECT name, enabled, sealed_definition FROM mcp_servers ORDER BY name");
        let rows: Vec<(String, i64, Vec<u8>)> = query.fetch_all(self).await?;
        let server =
            |(name, enabled, sealed_definition)| McpServerRecord { name, enabled: enabled != 0, sealed_definition };
        Ok(rows.into_iter().map(server).collect())
    }

    /// All or none.
    pub async fn save_mcp_servers(&self, servers: &[McpServerRecord]) -> Result<()> {
        let mut tx = self.begin().await?;
        for server in servers {
            sql("INSERT INTO mcp_servers (name, enabled, sealed_definition) VALUES ($1, $2, $3)
                 ON CONFLICT (name) DO UPDATE SET enabled = $2, sealed_definition = $3")
            .bind(&server.name)
            .bind(i64::from(server.enabled))
            .bind(server.sealed_definition.as_slice())
            .execute(&mut tx)
            .await?;
        }
        tx.commit().await
    }

    pub async fn set_mcp_server_enabled(&self, name: &str, enabled: bool) -> Result<bool> {
        Ok(sql("UPDATE mcp_servers SET enabled = $2 WHERE name = $1")
            .bind(name)
            .bind(i64::from(enabled))
            .execute(self)
            .await?
            > 0)
    }

    pub async fn delete_mcp_server(&self, name: &str) -> Result<()> {
        sql("DELETE FROM mcp_servers WHERE name = $1").bind(name).execute(self).await.map(drop)
    }

    pub async fn has_mcp_consent(&self, workspace_id: &WorkspaceId, digest: &str) -> Result<bool> {
        let query = sql("SELECT 1 FROM mcp_consents WHERE workspace_id = $1 AND digest = $2");
        query.bind(workspace_id).bind(digest).exists(self).await
    }

    pub async fn set_mcp_consent(&self, workspace_id: &WorkspaceId, digest: Option<&str>) -> Result<()> {
        match digest {
            Some(digest) => sql("INSERT INTO mcp_consents (workspace_id, digest) VALUES ($1, $2)
                 ON CONFLICT (workspace_id) DO UPDATE SET digest = $2")
            .bind(workspace_id)
            .bind(digest),
            None => sql("DELETE FROM mcp_consents WHERE workspace_id = $1").bind(workspace_id),
        }
        .execute(self)
        .await
        .map(drop)
    }
}
