//! A database of its own for each test.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, Connection, Decode, PgConnection, Postgres, Sqlite, SqliteConnection, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Db {
    Sqlite,
    /// With a superuser's URL.
    Postgres(String),
}

impl Db {
    pub fn postgres() -> Self {
        Self::Postgres(
            std::env::var("SWITCHBACK_TEST_POSTGRES").expect(
                "SWITCHBACK_TEST_POSTGRES is not set: use `scripts/test rust`, or `cargo test -- --skip postgres`",
            ),
        )
    }
}

/// For what the API cannot show, such as whether deleted text is really gone.
#[derive(Clone)]
pub struct Database {
    pub url: String,
}

impl Database {
    pub async fn create(db: &Db, data_dir: &Path) -> Self {
        let Db::Postgres(admin_url) = db else {
            return Self { url: format!("sqlite:{}", data_dir.join("switchback.db").display()) };
        };
        let name = format!("test_{}", fastrand::u64(..));
        Self { url: admin_url.clone() }.execute(&format!("CREATE DATABASE {name}")).await.unwrap();
        Self { url: format!("{}/{name}", admin_url.rsplit_once('/').unwrap().0) }
    }

    pub fn is_postgres(&self) -> bool {
        self.url.starts_with("postgres")
    }

    /// Runs one or more statements.
    pub async fn execute(&self, statements: &str) -> anyhow::Result<()> {
        let statements = sqlx::raw_sql(AssertSqlSafe(statements));
        if self.is_postgres() {
            statements.execute(&mut PgConnection::connect(&self.url).await?).await?;
        } else {
            let mut connection = self.connect_sqlite().await?;
            let result = statements.execute(&mut connection).await;
            connection.close().await?;
            result?;
        }
        Ok(())
    }

    /// `rows` is what follows `FROM`.
    pub async fn count(&self, rows: &str) -> i64 {
        self.fetch_column(&format!("SELECT count(*) FROM {rows}")).await[0]
    }

    /// Returns the first column of each row of `query`.
    pub async fn fetch_column<T>(&self, query: &str) -> Vec<T>
    where
        T: for<'r> Decode<'r, Sqlite> + Type<Sqlite> + for<'r> Decode<'r, Postgres> + Type<Postgres> + Send + Unpin,
    {
        let query = AssertSqlSafe(query);
        if self.is_postgres() {
            let mut connection = PgConnection::connect(&self.url).await.unwrap();
            return sqlx::query_scalar(query).fetch_all(&mut connection).await.unwrap();
        }
        let mut connection = self.connect_sqlite().await.unwrap();
        let values = sqlx::query_scalar(query).fetch_all(&mut connection).await.unwrap();
        connection.close().await.unwrap();
        values
    }

    /// Close the connection explicitly: a dropped one closes later, and may then checkpoint while a test reads the file.
    async fn connect_sqlite(&self) -> sqlx::Result<SqliteConnection> {
        let path = self.url.strip_prefix("sqlite:").unwrap();
        SqliteConnection::connect_with(&SqliteConnectOptions::new().filename(path).create_if_missing(true)).await
    }
}
