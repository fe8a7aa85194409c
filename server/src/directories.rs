//! The server's own paths. No tool can access them, except for a checkout that lies inside one.

use std::path::{Path, PathBuf};

use ids::UserId;

pub struct ServerDirectories {
    pub data: PathBuf,
    /// Contains each user's root.
    pub workspaces: PathBuf,
    pub database_files: Vec<PathBuf>,
}

impl ServerDirectories {
    pub fn list_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.data, &self.workspaces].into_iter().chain(&self.database_files)
    }

    pub fn contains_path(&self, path: &Path) -> bool {
        self.list_paths().any(|own| path.starts_with(own))
    }

    /// Contains the workspaces that the user has created. Names that start with a dot are the server's.
    pub fn get_user_root(&self, user_id: &UserId) -> PathBuf {
        self.workspaces.join(user_id.as_str())
    }
}
