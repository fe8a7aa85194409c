//! The schema migrations, which the build script embeds from `migrations/`. Their count is the schema version.

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, SqlSafeStr};

include!(concat!(env!("OUT_DIR"), "/migrations.rs"));

const SUPPORTED_VERSION: i64 = SQLITE_SOURCES.len() as i64;

/// Each migration sets `user_version` in its own transaction, so a crash cannot leave newer tables under a version
/// that an older binary accepts. The appended statement is part of the checksum: never change it.
pub(super) fn build_sqlite_migrator() -> Migrator {
    build_migrator(SQLITE_SOURCES, |sql, version| format!("{sql}\n;PRAGMA user_version = {version};"))
}

pub(super) fn build_postgres_migrator() -> Migrator {
    build_migrator(POSTGRES_SOURCES, |sql, _| sql.to_owned())
}

fn build_migrator(sources: &[(&'static str, &str)], build_sql: fn(&str, i64) -> String) -> Migrator {
    let migrations = (1..).zip(sources).map(|(version, &(name, sql))| {
        let sql = AssertSqlSafe(build_sql(sql, version)).into_sql_str();
        Migration::new(version, name.into(), MigrationType::Simple, sql, false)
    });
    Migrator::with_migrations(migrations.collect())
}

pub(super) fn check_schema_version(found: i64) -> anyhow::Result<()> {
    anyhow::ensure!(
        found <= SUPPORTED_VERSION,
        "database schema version {found} exceeds supported version {SUPPORTED_VERSION}; upgrade Switchback"
    );
    Ok(())
}
