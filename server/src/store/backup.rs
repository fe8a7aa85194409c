//! Copying a whole database as it is at one moment, by each database's own means, so that no table can be missed.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, bail, ensure};
use percent_encoding::percent_decode_str;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tempfile::NamedTempFile;
use tokio::process::Command;
use url::Url;

use super::connect::flatten_error;
use super::postgres;
use super::sqlite::{build_immutable_options, build_read_only_options, read_schema_version, with_suffix};

const SQLITE_FILE: &str = "switchback.db";
const POSTGRES_FILE: &str = "postgres.dump";

pub enum Archivable {
    Sqlite(PathBuf),
    /// The URL as it was given, since Postgres's own programs read it too.
    Postgres(Url),
}

impl Archivable {
    /// Adds one file to `directory`, which only its owner can read.
    pub async fn save(&self, directory: &Path) -> anyhow::Result<()> {
        ensure!(self.holds_data().await?, "{self} holds no data; check --data-dir and --database-url");
        let copy = self.file_in(directory);
        match self {
            Self::Sqlite(path) => copy_sqlite(build_read_only_options(path)?, &copy).await,
            Self::Postgres(url) => {
                let dump = NamedTempFile::new_in(directory)?;
                run_client("pg_dump", url, &["--format=custom", "--file"], dump.path()).await?;
                persist_file(dump, &copy)
            }
        }
    }

    /// Fails unless `directory` has a backup of this kind of database, and there is no data to overwrite.
    pub async fn check_restorable(&self, directory: &Path) -> anyhow::Result<()> {
        if !self.file_in(directory).is_file() {
            let directory_name = directory.display();
            ensure!(
                !directory.join(SQLITE_FILE).exists(),
                "{directory_name} is a backup of SQLite; leave --database-url out"
            );
            ensure!(
                !directory.join(POSTGRES_FILE).exists(),
                "{directory_name} is a backup of Postgres; pass --database-url"
            );
            bail!("{directory_name} is not a backup");
        }
        ensure!(
            !self.holds_data().await?,
            "{self} already holds data; restore to a new data folder or an empty database"
        );
        Ok(())
    }

    /// All of it or nothing.
    pub async fn restore(&self, directory: &Path) -> anyhow::Result<()> {
        let copy = self.file_in(directory);
        match self {
            // The backup may be on a read-only disk.
            Self::Sqlite(path) => copy_sqlite(build_immutable_options(&copy)?, path).await,
            Self::Postgres(url) => {
                run_client("pg_restore", url, &["--single-transaction", "--no-owner", "--no-privileges"], &copy).await
            }
        }
    }

    fn file_in(&self, directory: &Path) -> PathBuf {
        directory.join(if matches!(self, Self::Sqlite(_)) { SQLITE_FILE } else { POSTGRES_FILE })
    }

    async fn holds_data(&self) -> anyhow::Result<bool> {
        match self {
            // A write-ahead log left behind would be replayed over whatever took the database's place.
            Self::Sqlite(path) => Ok(path.try_exists()? || with_suffix(path, "-wal").try_exists()?),
            Self::Postgres(url) => {
                let mut connection = postgres::connect(&url.as_str().parse().map_err(flatten_error)?).await?;
                let any_table = sqlx::query("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() LIMIT 1");
                Ok(any_table.fetch_optional(&mut connection).await.map_err(flatten_error)?.is_some())
            }
        }
    }
}

/// Never the password.
impl std::fmt::Display for Archivable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(formatter),
            Self::Postgres(url) => write!(formatter, "the Postgres database {}", url.path().trim_start_matches('/')),
        }
    }
}

/// Reads every page in one transaction, so a damaged source fails here.
async fn copy_sqlite(source: SqliteConnectOptions, target: &Path) -> anyhow::Result<()> {
    let copy = NamedTempFile::new_in(target.parent().unwrap_or(target))?;
    let name = copy.path().to_str().context("SQLite needs a path that is valid UTF-8")?;
    let version = vacuum_into(source, name).await.map_err(flatten_error).context("cannot copy the database")?;
    ensure!(version > 0, "cannot copy the database: it is not Switchback's");
    persist_file(copy, target)
}

/// Returns the schema version of `source`.
async fn vacuum_into(source: SqliteConnectOptions, target: &str) -> sqlx::Result<i64> {
    let mut connection = source.connect().await?;
    sqlx::query("VACUUM INTO $1").bind(target).execute(&mut connection).await?;
    let version = read_schema_version(&mut connection).await?;
    connection.close().await?;
    Ok(version)
}

fn persist_file(file: NamedTempFile, target: &Path) -> anyhow::Result<()> {
    file.as_file().sync_all()?;
    file.persist_noclobber(target)?;
    Ok(())
}

async fn run_client(program: &str, url: &Url, arguments: &[&str], file: &Path) -> anyhow::Result<()> {
    let (url, password) = split_password(url);
    let output = Command::new(program)
        .args(["--no-password", "--dbname", url.as_str()])
        .args(arguments)
        .arg(file)
        .envs(password.map(|password| ("PGPASSWORD", password)))
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output()
        .await
        .with_context(|| format!("cannot run {program}; install the PostgreSQL client programs"))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

/// Other users of the machine can read a command line.
fn split_password(url: &Url) -> (Url, Option<String>) {
    let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
    let (secret, others): (Vec<&str>, Vec<&str>) = pairs.partition(|pair| pair.starts_with("password="));
    let password = secret.last().and_then(|pair| pair.strip_prefix("password=")).or(url.password());
    let mut public = url.clone();
    // This fails only for a URL that cannot have a password.
    let _ = public.set_password(None);
    public.set_query((!others.is_empty()).then(|| others.join("&")).as_deref());
    (public, password.map(|password| percent_decode_str(password).decode_utf8_lossy().into_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_password_stays_off_the_command_line() {
        let cases = [
            ("postgres://me:p%40ss@db/work?sslmode=require", "postgres://me@db/work?sslmode=require", Some("p@ss")),
            ("postgres://db/work?password=a%26b&user=me", "postgres://db/work?user=me", Some("a&b")),
            ("postgres:///work?host=/run/postgresql", "postgres:///work?host=/run/postgresql", None),
        ];
        for (given, public, password) in cases {
            let split = split_password(&given.parse().unwrap());
            assert_eq!((split.0.as_str(), split.1.as_deref()), (public, password));
        }
    }
}
