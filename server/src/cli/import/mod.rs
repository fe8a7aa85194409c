//! `switchback import`.

mod sources;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use indicatif::{ProgressBar, ProgressStyle};
use protocol::settings::User;
use protocol::transfer::{Imported, MAX_IMPORT_BYTES};
use reqwest::Method;

use self::sources::Sources;
use super::client::Client;
use super::data::DataOptions;
use super::discovery;
use crate::directories::ServerDirectories;
use crate::services::register_directory;
use crate::store::Store;
use crate::transfer::{Importer, MAX_FILE_BYTES, dsh};

#[derive(clap::Args)]
pub(super) struct Options {
    /// An export, a DeepSeek Harness log, or a folder of them such as ~/.dsh
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder that the sessions work in [default: a log's own if it exists, else the current one]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    #[command(flatten)]
    data: DataOptions,
}

pub(super) async fn run(options: Options) -> anyhow::Result<()> {
    let Sources { exports, logs, subagents, unreadable } = Sources::find(&options.paths);
    let directory = options.workspace.as_deref().unwrap_or(Path::new("."));
    ensure!(directory.is_dir(), "{} is not a folder", directory.display());
    let mut tally = Tally::new(exports.len() + logs.len() + unreadable.len());
    for (path, error) in unreadable {
        tally.count(&path, Err(error));
    }
    if !(exports.is_empty() && logs.is_empty()) {
        let target = Target::open(options.data).await?;
        for (_, path) in &exports {
            tally.count(path, target.import_export(path, directory).await.map(Some));
        }
        for log in &logs {
            let own_directory =
                log.directory().filter(|own| options.workspace.is_none() && own.is_absolute() && own.is_dir());
            let outcome = target.import_log(log, &subagents, own_directory.unwrap_or(directory), &tally).await;
            tally.count(&log.path, outcome);
        }
        if let Target::Database { store, .. } = target {
            store.close().await;
        }
    }
    tally.finish()
}

/// SQLite admits one process, and a server's pages should hear of the import anyway.
enum Target {
    Server(Client),
    Database { store: Store, directories: Arc<ServerDirectories>, owner: User },
}

impl Target {
    async fn open(data: DataOptions) -> anyhow::Result<Self> {
        if let Some(server) = discovery::find_server(&data.dir()?) {
            return Client::local(server, &data).map(Self::Server);
        }
        let data = data.prepare()?;
        let store = Store::open(&data.database, &data.key).await?;
        Ok(Self::Database { owner: store.ensure_owner().await?, store, directories: data.get_directories() })
    }

    async fn import_export(&self, path: &Path, directory: &Path) -> anyhow::Result<Imported> {
        self.check_size(path.metadata()?.len())?;
        self.import(std::fs::read(path)?, directory).await
    }

    async fn import_log(
        &self,
        log: &dsh::Source,
        subagents: &[dsh::Source],
        directory: &Path,
        tally: &Tally,
    ) -> anyhow::Result<Option<Imported>> {
        let Some(dsh::Converted { export, notes }) = log.convert(subagents)? else { return Ok(None) };
        self.check_size(export.len() as u64)?;
        let imported = self.import(export, directory).await?;
        notes.iter().filter(|_| imported.added).for_each(|note| tally.tell(&log.path, note));
        Ok(Some(imported))
    }

    fn check_size(&self, bytes: u64) -> anyhow::Result<()> {
        let (limit, advice) = match self {
            Self::Server(_) => (MAX_IMPORT_BYTES, " while a server is running. Stop it and try again"),
            Self::Database { .. } => (MAX_FILE_BYTES, ""),
        };
        ensure!(bytes <= limit as u64, "An import has at most {} MiB{advice}.", limit >> 20);
        Ok(())
    }

    async fn import(&self, export: Vec<u8>, directory: &Path) -> anyhow::Result<Imported> {
        match self {
            Self::Server(client) => {
                let path = format!("imports?workspace_id={}", client.workspace(directory).await?.id);
                client.send(client.request(Method::POST, &path).body(export)).await
            }
            Self::Database { store, directories, owner } => {
                let workspace = register_directory(store, directories, &owner.id, directory).await?;
                Ok(Importer { store, directories, user: owner, workspace: &workspace }.import(export).await?)
            }
        }
    }
}

struct Tally {
    /// It shows only on a terminal.
    bar: ProgressBar,
    added: usize,
    known: usize,
    empty: usize,
    failed: usize,
}

impl Tally {
    fn new(files: usize) -> Self {
        let style = ProgressStyle::with_template("Importing {wide_bar} {pos}/{len}").expect("the template is valid");
        let bar = ProgressBar::new(files as u64).with_style(style);
        bar.tick();
        Self { bar, added: 0, known: 0, empty: 0, failed: 0 }
    }

    fn count(&mut self, path: &Path, outcome: anyhow::Result<Option<Imported>>) {
        match outcome {
            Ok(Some(Imported { added: true, .. })) => self.added += 1,
            Ok(Some(_)) => self.known += 1,
            Ok(None) => self.empty += 1,
            Err(error) => {
                self.failed += 1;
                self.tell(path, &format!("{error:#}"));
            }
        }
        self.bar.inc(1);
    }

    fn tell(&self, path: &Path, message: &str) {
        let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{}: {message}", path.display()));
    }

    fn finish(self) -> anyhow::Result<()> {
        self.bar.finish_and_clear();
        let Self { added, known, empty, failed, .. } = self;
        let rest = [(known, "already here"), (empty, "empty"), (failed, "failed")];
        let rest: String =
            rest.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}")).collect();
        let _ = writeln!(std::io::stdout(), "Sessions: {added} imported{rest}.");
        ensure!(failed == 0, "not everything was imported");
        Ok(())
    }
}
