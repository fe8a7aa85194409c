//! Workspaces and their main checkouts.

mod cloning;
mod directory_listing;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use files::Root;
use ids::{UserId, WorkspaceId};
use protocol::messages;
use protocol::team::Account;
use protocol::workspace::{FolderListing, NewWorkspace, Workspace};

use self::directory_listing::resolve_directory;
use crate::directories::ServerDirectories;
use crate::error::{ConflictCode, Error, Resource, Result};
use crate::runtime::{ChangeNotification, EnvironmentRegistry, Notifier};
use crate::store::Store;
use crate::text;

const MAX_NAME_BYTES: usize = 100;
const MAX_FILE_MATCHES: usize = 30;
const MAX_QUERY_BYTES: usize = 300;

#[derive(Clone)]
pub struct WorkspaceService {
    pub(super) store: Store,
    pub(super) directories: Arc<ServerDirectories>,
    pub(super) environments: Arc<EnvironmentRegistry>,
    pub(super) notifier: Arc<Notifier>,
    /// The directory that the server was started in. A team instance need not have one.
    pub(super) default_workspace_id: Arc<OnceLock<WorkspaceId>>,
}

impl WorkspaceService {
    /// The default workspace comes first.
    pub(super) async fn list_workspaces(&self, user_id: &UserId) -> Result<Vec<Workspace>> {
        let mut workspaces = self.store.list_workspaces(user_id).await?;
        workspaces.sort_by_key(|workspace| Some(&workspace.id) != self.default_workspace_id.get());
        Ok(workspaces)
    }

    pub(super) async fn get_workspace_or_default(
        &self,
        user_id: &UserId,
        id: Option<&WorkspaceId>,
    ) -> Result<Workspace> {
        match id {
            // Postgres fails on a NUL.
            Some(id) if id.contains('\0') => Err(Error::NotFound(Resource::Workspace)),
            Some(id) => self.store.get_user_workspace(user_id, id).await,
            None => {
                let first = self.list_workspaces(user_id).await?.into_iter().next();
                first.ok_or_else(|| Error::Invalid(messages::workspace_required()))
            }
        }
    }

    pub async fn add_default_workspace(&self, user_id: &UserId, path: &Path) -> Result<Workspace> {
        let workspace = register_directory(&self.store, &self.directories, user_id, path).await?;
        self.default_workspace_id.get_or_init(|| workspace.id.clone());
        self.notifier.notify(ChangeNotification::Bootstrap(Some(user_id.clone())));
        Ok(workspace)
    }

    pub async fn add_workspace(&self, caller: &Account, new: NewWorkspace) -> Result<Workspace> {
        let workspace = match new.path {
            Some(_) if !caller.admin => return Err(Error::Forbidden(messages::admin_required_for_directory())),
            Some(path) => register_directory(&self.store, &self.directories, &caller.user.id, path.as_ref()).await?,
            None => self.create_workspace(caller, new.name, new.git_url).await?,
        };
        self.notifier.notify(ChangeNotification::Bootstrap(Some(caller.user.id.clone())));
        Ok(workspace)
    }

    /// Creates a directory under the user's root: an empty one, or a clone of `git_url`.
    async fn create_workspace(
        &self,
        caller: &Account,
        name: Option<String>,
        git_url: Option<String>,
    ) -> Result<Workspace> {
        let origin = git_url.filter(|url| !url.trim().is_empty()).as_deref().map(cloning::parse_url).transpose()?;
        let name =
            name.filter(|name| !name.trim().is_empty()).or_else(|| origin.as_ref().map(cloning::get_repository_name));
        let name = name.as_deref().unwrap_or_default().trim();
        if !(1..=MAX_NAME_BYTES).contains(&name.len())
            || name.starts_with('.')
            || name.contains(|c: char| c == '/' || c.is_control())
        {
            return Err(Error::Invalid(messages::workspace_name_invalid(MAX_NAME_BYTES)));
        }
        let directory = self.directories.get_user_root(&caller.user.id).join(name);
        match origin {
            Some(_) if tokio::fs::try_exists(&directory).await? => {
                return Err(Error::Conflict(ConflictCode::NameTaken, messages::workspace_name_taken(name)));
            }
            Some(origin) => cloning::clone_repository(origin, &directory, caller.admin).await?,
            // An existing directory belongs to a workspace that was removed earlier, which this adds again.
            None => tokio::fs::create_dir_all(&directory).await?,
        }
        self.store.add_workspace(&caller.user.id, name, to_utf8(&directory)?).await
    }

    /// Adds the workspace `directory_name` under the user's root, and writes `contents`, pairs of a path and a text.
    pub(super) async fn reset_scratch_workspace(
        &self,
        user_id: &UserId,
        directory_name: &str,
        name: &str,
        contents: &'static [(&str, &str)],
    ) -> Result<Workspace> {
        let directory = self.directories.get_user_root(user_id).join(directory_name);
        tokio::fs::create_dir_all(&directory).await?;
        let workspace = self.store.add_workspace(user_id, name, to_utf8(&directory)?).await?;
        self.notifier.notify(ChangeNotification::Bootstrap(Some(user_id.clone())));
        // Through the confined file access: earlier commands may have left links in the directory.
        let write_all = |root: &Root| {
            contents.iter().try_for_each(|(path, text)| root.write(&root.resolve(path)?, text, None).map(drop))
        };
        let checkout = self.environments.open_main_checkout(&workspace.id).await?;
        checkout.with_files(write_all).await?.map_err(anyhow::Error::from)?;
        Ok(workspace)
    }

    /// Does not touch the directory.
    pub async fn remove_workspace(&self, user_id: &UserId, id: &WorkspaceId) -> Result<()> {
        self.store.get_user_workspace(user_id, id).await?;
        if !self.store.remove_workspace(id).await? {
            return Err(Error::Conflict(ConflictCode::HasSessions, messages::workspace_has_sessions()));
        }
        self.notifier.notify(ChangeNotification::Bootstrap(Some(user_id.clone())));
        Ok(())
    }

    pub async fn list_directories(&self, path: PathBuf) -> Result<FolderListing> {
        let directories = self.directories.clone();
        tokio::task::spawn_blocking(move || directory_listing::list_directories(&directories, &path)).await?
    }

    /// The paths in the main checkout that best match `query`.
    pub async fn find_files(&self, id: &WorkspaceId, query: String) -> Result<Vec<String>> {
        let checkout = self.environments.open_main_checkout(id).await?;
        Ok(checkout
            .with_files(move |root| root.find(text::get_prefix(&query, MAX_QUERY_BYTES), MAX_FILE_MATCHES))
            .await?)
    }
}

/// Adds an existing directory as a workspace. It sends no notification, so it also works without a running server.
pub async fn register_directory(
    store: &Store,
    directories: &Arc<ServerDirectories>,
    user_id: &UserId,
    path: &Path,
) -> Result<Workspace> {
    let (directories, path) = (directories.clone(), path.to_owned());
    let directory = tokio::task::spawn_blocking(move || resolve_directory(&directories, &path)).await??;
    let name = directory.file_name().map_or("/".into(), |name| name.to_string_lossy());
    store.add_workspace(user_id, &name, to_utf8(&directory)?).await
}

fn to_utf8(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| Error::Invalid(messages::path_not_unicode()))
}
