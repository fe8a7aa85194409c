//! Where a server keeps its data.

use std::ffi::OsString;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use crate::directories::ServerDirectories;
use crate::environment::variable;
use crate::secret::MasterKey;
use crate::store::Database;

pub(super) const KEY_FILE: &str = "secret.key";
pub(super) const KEY_VARIABLE: &str = "SWITCHBACK_SECRET_KEY";
pub(super) const PRIVATE_DIRECTORY_MODE: u32 = 0o700;
const DATABASE_VARIABLE: &str = "SWITCHBACK_DATABASE_URL";

#[derive(clap::Args)]
pub(super) struct DataOptions {
    /// Folder for the database, the secret key and caches [default: the platform's data folder]
    #[arg(long, env = "SWITCHBACK_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// postgres://… or sqlite:PATH [default: SQLite in the data folder]
    #[arg(long, env = DATABASE_VARIABLE, value_name = "URL", hide_env_values = true)]
    pub(super) database_url: Option<String>,
    /// Folder for the workspaces that users make, shared by all servers [default: in the data folder]
    #[arg(long, env = "SWITCHBACK_WORKSPACES_DIR", value_name = "DIR")]
    workspaces_dir: Option<PathBuf>,
}

pub(super) struct Data {
    pub dir: PathBuf,
    pub database: Database,
    pub key: MasterKey,
    workspaces_dir: PathBuf,
}

impl Data {
    pub(super) fn get_directories(&self) -> Arc<ServerDirectories> {
        Arc::new(ServerDirectories {
            data: self.dir.clone(),
            workspaces: self.workspaces_dir.clone(),
            database_files: self.database.files(),
        })
    }
}

impl DataOptions {
    /// Makes the data folder and its key file on first use.
    pub(super) fn prepare(&self) -> anyhow::Result<Data> {
        let dir = self.dir()?;
        self.database(&dir)?;
        let unusable = || format!("cannot write to the data folder {}", dir.display());
        create_private_directory(&dir).with_context(unusable)?;
        let key = match self.existing_key()? {
            Some(key) => key,
            None => MasterKey::from_file(&dir.join(KEY_FILE)).with_context(unusable)?,
        };
        let dir = dir.canonicalize().with_context(unusable)?;
        let workspaces_dir = self.workspaces_dir.clone().unwrap_or_else(|| dir.join("workspaces"));
        let workspaces_dir = create_private_directory(&workspaces_dir)
            .and_then(|()| workspaces_dir.canonicalize())
            .with_context(|| format!("cannot write to the folder {}", workspaces_dir.display()))?;
        Ok(Data { database: self.database(&dir)?, dir, key, workspaces_dir })
    }

    pub(super) fn dir(&self) -> anyhow::Result<PathBuf> {
        let dir = self.data_dir.clone().or_else(|| Some(dirs::data_local_dir()?.join("switchback")));
        dir.context("there is no home folder to keep data in; pass --data-dir")
    }

    pub(super) fn database(&self, dir: &Path) -> anyhow::Result<Database> {
        self.database_url.as_deref().map_or_else(|| Ok(Database::Sqlite(dir.join("switchback.db"))), Database::from_url)
    }

    /// None before the first start.
    pub(super) fn existing_key(&self) -> anyhow::Result<Option<MasterKey>> {
        if let Some(material) = variable(KEY_VARIABLE) {
            return MasterKey::new(&material).context("SWITCHBACK_SECRET_KEY is not valid").map(Some);
        }
        let file = self.dir()?.join(KEY_FILE);
        file.exists().then(|| MasterKey::from_file(&file).context("cannot read the secret key")).transpose()
    }
}

/// With any folders above it that are missing.
pub(super) fn create_private_directory(path: &Path) -> std::io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(PRIVATE_DIRECTORY_MODE).create(path)
}

/// A Postgres URL may hold a password, so the program starts over with that flag moved into its environment.
/// It returns when there is no such flag.
pub(super) fn hide_database_url() -> anyhow::Result<()> {
    let mut arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let words = || arguments.iter().map(|word| word.to_str().unwrap_or_default());
    let found = words().take_while(|word| *word != "--").enumerate().find_map(|(at, word)| {
        match word.strip_prefix("--database-url")? {
            "" => Some((at..at + 2, words().nth(at + 1)?.to_owned())),
            joined => Some((at..at + 1, joined.strip_prefix('=')?.to_owned())),
        }
    });
    let Some((flag, url)) = found.filter(|(_, url)| url.starts_with("postgres")) else { return Ok(()) };
    arguments.drain(flag);
    Err(std::process::Command::new(std::env::current_exe()?).args(arguments).env(DATABASE_VARIABLE, url).exec())
        .context("cannot start over without --database-url")
}
