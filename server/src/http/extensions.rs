//! MCP servers, skills and prompt files.

use axum::Json;
use axum::http::StatusCode;
use ids::WorkspaceId;
use protocol::extensions::{McpAdded, McpConsent, McpOverview, McpPaste, McpSwitch, SlashCommands};

use super::extract::{Admin, Body, Caller, InWorkspace, Path, SignedIn};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![
        list_own_commands,
        list_commands,
        list_common_mcp_servers,
        list_mcp_servers,
        consent_to_mcp_file,
        add_mcp_servers,
        switch_mcp_server,
        delete_mcp_server,
        restart_mcp_server
    ]
}

/// The caller's own skills and prompt files.
#[utoipa::path(get, path = "/api/commands", responses((status = OK, body = SlashCommands)))]
async fn list_own_commands(app: State, Caller(user): Caller) -> Result<Json<SlashCommands>> {
    Ok(Json(app.extensions.list_slash_commands(&user.id, None).await?))
}

/// The skills and prompt files that `/name` runs in a workspace.
#[utoipa::path(get, path = "/api/workspaces/{id}/commands", responses((status = OK, body = SlashCommands)))]
async fn list_commands(app: State, InWorkspace { user, id }: InWorkspace) -> Result<Json<SlashCommands>> {
    Ok(Json(app.extensions.list_slash_commands(&user.id, Some(&id)).await?))
}

/// The MCP servers of Settings, with their tools. Those that are not running yet are started.
#[utoipa::path(get, path = "/api/mcp", responses((status = OK, body = McpOverview)))]
async fn list_common_mcp_servers(app: State, SignedIn { account, .. }: SignedIn) -> Result<Json<McpOverview>> {
    Ok(Json(app.extensions.list_mcp_servers(&account, None).await?))
}

/// The MCP servers of a workspace, with their tools. Those that are not running yet are started.
#[utoipa::path(get, path = "/api/workspaces/{id}/mcp", responses((status = OK, body = McpOverview)))]
async fn list_mcp_servers(
    app: State,
    SignedIn { account, .. }: SignedIn,
    Path(id): Path<WorkspaceId>,
) -> Result<Json<McpOverview>> {
    Ok(Json(app.extensions.list_mcp_servers(&account, Some(&id)).await?))
}

/// Lets one exact content of the workspace's `.mcp.json` start its servers.
#[utoipa::path(put, path = "/api/workspaces/{id}/mcp/consent", request_body = McpConsent, responses((status = NO_CONTENT)))]
async fn consent_to_mcp_file(
    app: State,
    _: Admin,
    Path(id): Path<WorkspaceId>,
    Body(consent): Body<McpConsent>,
) -> Result<StatusCode> {
    app.extensions.set_mcp_consent(&id, consent.digest.as_deref()).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Adds the servers that `mcpServers` JSON defines, for every workspace.
#[utoipa::path(post, path = "/api/mcp/servers", request_body = McpPaste, responses((status = OK, body = McpAdded)))]
async fn add_mcp_servers(app: State, _: Admin, Body(paste): Body<McpPaste>) -> Result<Json<McpAdded>> {
    Ok(Json(McpAdded { names: app.extensions.add_mcp_servers(&paste.text).await? }))
}

/// Turns a server on or off.
#[utoipa::path(patch, path = "/api/mcp/servers/{name}", request_body = McpSwitch, responses((status = NO_CONTENT)))]
async fn switch_mcp_server(
    app: State,
    _: Admin,
    Path(name): Path<String>,
    Body(switch): Body<McpSwitch>,
) -> Result<StatusCode> {
    app.extensions.set_mcp_server_enabled(&name, switch.enabled).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Removes a server and its secrets.
#[utoipa::path(delete, path = "/api/mcp/servers/{name}", responses((status = NO_CONTENT)))]
async fn delete_mcp_server(app: State, _: Admin, Path(name): Path<String>) -> Result<StatusCode> {
    app.extensions.delete_mcp_server(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Ends a server, so that it starts afresh when it is next listed or needed.
#[utoipa::path(post, path = "/api/mcp/servers/{name}/restart", responses((status = NO_CONTENT)))]
async fn restart_mcp_server(app: State, _: Admin, Path(name): Path<String>) -> StatusCode {
    app.extensions.restart_mcp_server(&name);
    StatusCode::NO_CONTENT
}
