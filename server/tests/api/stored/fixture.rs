//! Fixture archives. Each holds a database as a release left it, its secret key and its workspace's files.

use std::path::{Path, PathBuf};

use tokio::process::Command;

use crate::support::*;

const SQLITE_FILE: &str = "data/switchback.db";
const POSTGRES_DUMP_FILE: &str = "postgres.dump";

/// Archives the data of `app`, whose server has exited, as the fixture of its schema version.
pub async fn save_fixture(app: &TestApp) {
    let database = &app.database;
    let (database_file, version_query) = if database.is_postgres() {
        let arguments = ["--format=custom", "--compress=0", "--file", POSTGRES_DUMP_FILE, "--dbname", &database.url];
        run_program(app, "pg_dump", &arguments).await;
        (POSTGRES_DUMP_FILE, "SELECT max(version) FROM _sqlx_migrations")
    } else {
        (SQLITE_FILE, "PRAGMA user_version")
    };
    // On SQLite, closing this connection also checkpoints the write-ahead log into the database file.
    let archive = get_archive_path(database, database.fetch_column(version_query).await[0]);
    assert!(!archive.exists(), "{} exists, and a released fixture is never rewritten", archive.display());
    let content = std::fs::read(app.path(database_file)).unwrap();
    let has_local_path = String::from_utf8_lossy(&content).contains(env!("CARGO_TARGET_TMPDIR"));
    assert!(!has_local_path, "{database_file} contains a path of this machine");

    std::fs::create_dir_all(archive.parent().unwrap()).unwrap();
    let options = ["--dereference", "--owner=0", "--group=0", "--numeric-owner", "-czf", archive.to_str().unwrap()];
    run_program(app, "tar", &[&options[..], &[database_file, "data/secret.key", "project"]].concat()).await;
}

/// Extracts the fixture of schema `version` into the unstarted `app`. The server migrates it when it starts.
pub async fn load_fixture(app: &TestApp, version: i64) {
    let database = &app.database;
    let archive = get_archive_path(database, version);
    run_program(app, "tar", &["--no-same-owner", "-xpzf", archive.to_str().unwrap()]).await;
    if database.is_postgres() {
        let arguments = ["--single-transaction", "--no-owner", "--dbname", &database.url, POSTGRES_DUMP_FILE];
        run_program(app, "pg_restore", &arguments).await;
    }

    // The workspace path and the model's port differ in each run, and checkpoints expire by age.
    let workspace_path = app.path("project").canonicalize().unwrap().to_str().unwrap().replace('\'', "''");
    let stored_url: String = database.fetch_column("SELECT json(config) ->> 'base_url' FROM providers").await.remove(0);
    let mock_url = app.mock.base_url(Dialect::Chat);
    let updates = format!(
        "UPDATE workspaces SET path = '{workspace_path}';
         UPDATE providers SET config = replace(config, '{stored_url}', '{mock_url}');
         UPDATE blob_holds SET created_at = (SELECT now FROM clock)"
    );
    database.execute(&updates).await.unwrap();
}

fn get_archive_path(database: &Database, version: i64) -> PathBuf {
    let backend = if database.is_postgres() { "postgres" } else { "sqlite" };
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/api/fixtures/format-{version}/{backend}.tar.gz"))
}

/// Runs `program` in the root directory of `app`.
async fn run_program(app: &TestApp, program: &str, arguments: &[&str]) {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(app.path(""));
    run_command(command).await.ok();
}
