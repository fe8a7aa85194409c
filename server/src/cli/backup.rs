//! `switchback backup`: a directory that holds a copy of the database and of the secret key.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use tempfile::NamedTempFile;

use super::data::{DataOptions, KEY_FILE, KEY_VARIABLE, PRIVATE_DIRECTORY_MODE, create_private_directory};
use crate::environment::variable;
use crate::store::Database;
use crate::store::backup::Archivable;

#[derive(clap::Args)]
pub(super) struct Options {
    /// The directory to make, or with --restore the one to read. The server may keep running during a backup
    directory: PathBuf,
    /// Bring the backup back, into a data directory and database that hold no data
    #[arg(long)]
    restore: bool,
    /// Leave the secret key out, so that the saved API keys cannot be read from the backup
    #[arg(long, conflicts_with = "restore")]
    without_key: bool,
    #[command(flatten)]
    data: DataOptions,
}

pub(super) async fn run(options: Options) -> anyhow::Result<()> {
    let data_dir = std::path::absolute(options.data.dir()?)?;
    let database = match options.data.database(&data_dir)? {
        Database::Sqlite(path) => Archivable::Sqlite(path),
        Database::Postgres(_) => Archivable::Postgres(options.data.database_url.unwrap_or_default().parse()?),
    };
    let directory = std::path::absolute(options.directory)?;
    if options.restore {
        restore(&directory, &database, &data_dir).await.context("nothing was restored")
    } else {
        save(&directory, &database, &data_dir, options.without_key).await.context("no backup was made")
    }
}

async fn save(directory: &Path, database: &Archivable, data_dir: &Path, without_key: bool) -> anyhow::Result<()> {
    ensure!(!directory.exists(), "{} already exists; name a new folder", directory.display());
    // Under another name until it is whole, so that a backup that was cut short cannot pass for one.
    let parent = directory.parent().unwrap_or(directory);
    let staged = tempfile::Builder::new()
        .prefix(".switchback-backup-")
        .permissions(fs::Permissions::from_mode(PRIVATE_DIRECTORY_MODE))
        .tempdir_in(parent)
        .with_context(|| format!("cannot write to {}", parent.display()))?;
    database.save(staged.path()).await?;
    let key_file = data_dir.join(KEY_FILE);
    let about_key = if variable(KEY_VARIABLE).is_some() {
        format!("The secret key is not in it: keep the value of {KEY_VARIABLE}, or saved API keys are lost.")
    } else if without_key || !key_file.exists() {
        format!("The secret key is not in it: keep the server's {KEY_FILE}, or saved API keys are lost.")
    } else {
        copy_key(&key_file, staged.path())?;
        "It holds the secret key: whoever has the backup can read the saved API keys, and may be able to sign in."
            .into()
    };
    File::open(staged.path())?.sync_all()?;
    fs::rename(staged.path(), directory)?;
    File::open(parent)?.sync_all()?;
    println!(
        "Saved sessions, checkpoints, attachments, accounts and settings to {}.\n{about_key}",
        directory.display()
    );
    println!("The files in workspaces are not in it: back those folders up separately.");
    Ok(())
}

async fn restore(directory: &Path, database: &Archivable, data_dir: &Path) -> anyhow::Result<()> {
    let (saved_key, present_key) = (directory.join(KEY_FILE), data_dir.join(KEY_FILE));
    database.check_restorable(directory).await?;
    if saved_key.exists() && present_key.exists() && fs::read(&saved_key)? != fs::read(&present_key)? {
        bail!("{} is another key than the backup's; pass a new --data-dir", present_key.display());
    }
    create_private_directory(data_dir)?;
    // The key first: a server that found the data without it would make up another.
    if saved_key.exists() && !present_key.exists() {
        copy_key(&saved_key, data_dir)?;
    }
    database.restore(directory).await?;
    println!("Restored {}.", directory.display());
    if !saved_key.exists() {
        let path = present_key.display();
        println!("It had no secret key. Set {KEY_VARIABLE} or put the key in {path}, or else enter API keys again.");
    } else if variable(KEY_VARIABLE).is_some() {
        println!("{KEY_VARIABLE} takes the place of the restored key. Unset it unless the two are the same.");
    }
    println!("Workspaces were not touched. Sessions expect their folders at the same paths as before.");
    Ok(())
}

fn copy_key(key_file: &Path, directory: &Path) -> anyhow::Result<()> {
    let mut copy = NamedTempFile::new_in(directory)?;
    std::io::copy(&mut File::open(key_file)?, &mut copy)?;
    copy.as_file().sync_all()?;
    copy.persist_noclobber(directory.join(KEY_FILE))?;
    Ok(())
}
