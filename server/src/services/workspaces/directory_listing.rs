//! The directories from which an admin can choose a workspace. Everything here blocks.

use std::path::{Path, PathBuf};

use protocol::messages;
use protocol::workspace::{Folder, FolderListing};

use crate::directories::ServerDirectories;
use crate::error::{Error, Result};

const MAX_LISTED_DIRECTORIES: usize = 2_000;

/// Omits hidden directories, whose paths can still be typed.
pub(super) fn list_directories(server_directories: &ServerDirectories, path: &Path) -> Result<FolderListing> {
    let directory = resolve_directory(server_directories, path)?;
    let entries = std::fs::read_dir(&directory).map_err(|error| directory_unreadable(path, error))?;
    let mut folders: Vec<Folder> = entries
        .flatten()
        .filter_map(|entry| {
            Some(Folder { name: entry.file_name().into_string().ok()?, path: entry.path().to_str()?.to_owned() })
        })
        .filter(|entry| !entry.name.starts_with('.') && Path::new(&entry.path).is_dir())
        .take(MAX_LISTED_DIRECTORIES)
        .collect();
    folders.sort_by_cached_key(|entry| entry.name.to_lowercase());
    let display = |path: &Path| path.display().to_string();
    Ok(FolderListing { path: display(&directory), parent: directory.parent().map(display), folders })
}

/// Expands `~`, canonicalizes, and checks that the result can be a workspace.
pub(super) fn resolve_directory(server_directories: &ServerDirectories, path: &Path) -> Result<PathBuf> {
    let expanded =
        path.strip_prefix("~").ok().zip(dirs::home_dir()).map_or(path.to_owned(), |(rest, home)| home.join(rest));
    let directory = expanded.canonicalize().map_err(|error| directory_unreadable(path, error))?;
    if !directory.is_dir() {
        return Err(Error::Invalid(messages::not_a_directory(path.display())));
    }
    if server_directories.contains_path(&directory) {
        return Err(Error::Invalid(messages::inside_data_directory(path.display())));
    }
    Ok(directory)
}

fn directory_unreadable(path: &Path, error: std::io::Error) -> Error {
    Error::Invalid(messages::directory_unreadable(path.display(), error))
}
