//! Skills and prompt files, in the directories where this and other agents keep them. They are read afresh each time.

mod document;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use files::Root;
use ids::UserId;
use protocol::extensions::Origin;
use protocol::prompt::COMPACT_COMMAND;

pub use self::document::Document;
use crate::directories::ServerDirectories;

/// Of two with the same name, the one that is found first counts.
const WORKSPACE_DIRECTORIES: [&str; 4] = [".switchback", ".agents", ".claude", ".opencode"];
const HOME_DIRECTORIES: [&str; 4] = [".switchback", ".agents", ".claude", ".config/opencode"];
const SKILL_DIRECTORIES: [&str; 2] = ["skills", "skill"];
const PROMPT_DIRECTORIES: [&str; 3] = ["commands", "command", "prompts"];
const MAX_DOCUMENTS: usize = 500;
const MAX_DOCUMENT_BYTES: usize = 128 << 10;
const MAX_DEPTH: usize = 3;
/// How much of the context the list of skills may take.
const MAX_LISTING_BYTES: usize = 16 << 10;

/// One user's own directories, each of which may hold `skills` and `commands`. The workspace's come first.
#[derive(Clone)]
pub struct Library(Vec<PathBuf>);

/// Where each user's own skills and prompt files are.
#[derive(Clone)]
pub enum LibraryLocator {
    Home,
    /// This directory has a subdirectory for each user. In a team, the server account's home belongs to no user.
    Team(PathBuf),
}

impl LibraryLocator {
    pub fn new(directories: &ServerDirectories, is_team: bool) -> Self {
        if is_team { Self::Team(directories.data.join("users")) } else { Self::Home }
    }

    pub fn get_library(&self, user_id: &UserId) -> Library {
        Library(match self {
            Self::Home => {
                std::env::home_dir().iter().flat_map(|home| HOME_DIRECTORIES.map(|name| home.join(name))).collect()
            }
            Self::Team(users) => vec![users.join(user_id.as_str())],
        })
    }
}

impl Library {
    pub fn own_directory(&self) -> Option<&PathBuf> {
        self.0.first()
    }

    /// In the order of their names. It blocks.
    pub fn read(&self, workspace: Option<&Root>) -> Vec<Document> {
        let mut scan = Scan { workspace, found: BTreeMap::new() };
        if let Some(workspace) = workspace {
            WORKSPACE_DIRECTORIES.iter().for_each(|directory| scan.base(&workspace.root().join(directory)));
        }
        scan.workspace = None;
        self.0.iter().for_each(|directory| scan.base(directory));
        scan.found.into_values().collect()
    }

    /// What the model is told for `/name arguments`. None when `text` is an ordinary prompt.
    pub fn expand(&self, workspace: &Root, text: &str) -> Option<String> {
        let line = text.trim().strip_prefix('/')?;
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let document = self.read(Some(workspace)).into_iter().find(|it| it.is_for_user && it.command.name == name)?;
        Some(document.expand(arguments.trim()))
    }

    /// The names and descriptions that the model chooses from. None without skills.
    pub fn listing(&self, workspace: &Root) -> Option<String> {
        let skills: Vec<Document> = self.read(Some(workspace)).into_iter().filter(Document::is_for_model).collect();
        let share = MAX_LISTING_BYTES.checked_div(skills.len())?;
        let line = |skill: &Document| {
            format!("\n- {}: {}", skill.command.name, crate::text::get_prefix(&skill.command.description, share))
        };
        Some(format!("These skills can be loaded with the skill tool:{}", skills.iter().map(line).collect::<String>()))
    }
}

struct Scan<'a> {
    /// Confines the reading, so that a link in a repository cannot bring in a file from outside it.
    workspace: Option<&'a Root>,
    found: BTreeMap<String, Document>,
}

impl Scan<'_> {
    fn base(&mut self, base: &Path) {
        if !base.is_dir() {
            return;
        }
        for directories in SKILL_DIRECTORIES {
            for (name, directory) in self.children(&base.join(directories)) {
                self.add(name, &directory.join("SKILL.md"), true);
            }
        }
        PROMPT_DIRECTORIES.iter().for_each(|directory| self.prompts(&base.join(directory), "", MAX_DEPTH));
    }

    /// `git/commit.md` is `/git:commit`.
    fn prompts(&mut self, directory: &Path, prefix: &str, depth: usize) {
        for (name, path) in self.children(directory) {
            match name.strip_suffix(".md") {
                Some(stem) => self.add(format!("{prefix}{stem}"), &path, false),
                None if depth > 1 => self.prompts(&path, &format!("{prefix}{name}:"), depth - 1),
                None => {}
            }
        }
    }

    fn add(&mut self, name: String, path: &Path, is_skill: bool) {
        let name = name.replace(char::is_whitespace, "-");
        if self.found.len() >= MAX_DOCUMENTS || self.found.contains_key(&name) || name == COMPACT_COMMAND[1..] {
            return;
        }
        if let Some((text, directory)) = self.text(path).zip(path.parent()) {
            let origin = if self.workspace.is_some() { Origin::Workspace } else { Origin::User };
            self.found.insert(name.clone(), Document::new(name, &text, directory.into(), is_skill, origin));
        }
    }

    fn children(&self, directory: &Path) -> Vec<(String, PathBuf)> {
        let Ok(entries) = directory.read_dir() else { return Vec::new() };
        if self.workspace.is_some_and(|workspace| workspace.resolve(&directory.to_string_lossy()).is_err()) {
            return Vec::new();
        }
        let entries = entries.flatten().take(MAX_DOCUMENTS);
        let named = entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path())));
        let mut children: Vec<_> = named.filter(|(name, _)| !name.starts_with('.')).collect();
        children.sort();
        children
    }

    fn text(&self, path: &Path) -> Option<String> {
        if let Some(workspace) = self.workspace {
            return workspace.read_plain(&workspace.resolve(path.to_str()?).ok()?, MAX_DOCUMENT_BYTES).ok();
        }
        let mut bytes = Vec::new();
        let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
        file.take(MAX_DOCUMENT_BYTES as u64).read_to_end(&mut bytes).ok()?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }
}
