//! Workspaces, and what runs in them.

use ids::WorkspaceId;

use crate::apply;

#[apply(wire)]
pub struct Workspace {
    pub id: WorkspaceId,
    pub name: String,
    pub path: String,
}

/// Give either `path`, or `name` and perhaps `git_url`.
#[apply(wire)]
#[derive(Default)]
#[serde(default)]
pub struct NewWorkspace {
    /// A folder of the server's machine. Only an admin can add one.
    pub path: Option<String>,
    /// For a new folder under the user's own root. Left out, the repository's name.
    pub name: Option<String>,
    /// An http(s) address to clone.
    pub git_url: Option<String>,
}

/// One level of the folder picker.
#[apply(wire)]
pub struct FolderListing {
    pub path: String,
    pub parent: Option<String>,
    pub folders: Vec<Folder>,
}

#[apply(wire)]
pub struct Folder {
    pub name: String,
    pub path: String,
}

/// Fuzzy matches for an `@` reference, best first.
#[apply(wire)]
pub struct FileMatches {
    pub paths: Vec<String>,
}

/// What confines commands on this server.
#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Sandbox {
    Bubblewrap,
    Landlock,
    Seatbelt,
    /// Nothing does, so every command asks.
    None,
}

/// A command that runs in the background.
#[apply(wire)]
pub struct Job {
    pub id: u32,
    pub command: String,
    pub running: bool,
    pub exit_code: Option<i32>,
}
