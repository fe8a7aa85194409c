//! Runs one query text on either database, through sqlx.
//!
//! Write SQL that both accept: `$1` placeholders, and only `TEXT`, `BIGINT` and bytes as values. Bind a flag as an
//! `i64`, because Postgres does not convert a `bool` to `BIGINT`.

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Database, Encode, FromRow, Postgres, Sqlite, Type};

use super::{Pools, Store};
use crate::error::Result;

pub(super) fn sql<'a>(text: &'static str) -> Query<'a> {
    Query { text, parameters: Vec::new() }
}

pub(super) struct Query<'a> {
    text: &'static str,
    /// Encoded when the executor, and so the driver, is known.
    parameters: Vec<Box<dyn Parameter + 'a>>,
}

type DriverQuery<DB> = sqlx::query::Query<'static, DB, <DB as Database>::Arguments>;

/// A value that sqlx can encode for both databases.
pub(super) trait Parameter: Send {
    fn bind_sqlite(self: Box<Self>, query: DriverQuery<Sqlite>) -> DriverQuery<Sqlite>;
    fn bind_postgres(self: Box<Self>, query: DriverQuery<Postgres>) -> DriverQuery<Postgres>;
}

impl<'q, T> Parameter for T
where
    T: Encode<'q, Sqlite> + Type<Sqlite> + Encode<'q, Postgres> + Type<Postgres> + Send,
{
    fn bind_sqlite(self: Box<Self>, query: DriverQuery<Sqlite>) -> DriverQuery<Sqlite> {
        query.bind(*self)
    }

    fn bind_postgres(self: Box<Self>, query: DriverQuery<Postgres>) -> DriverQuery<Postgres> {
        query.bind(*self)
    }
}

/// A row that sqlx can decode from both databases, such as a tuple of columns.
pub(super) trait Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send {}

impl<T> Row for T where T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send {}

enum DriverRow {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl DriverRow {
    fn decode<T: Row>(self) -> sqlx::Result<T> {
        match &self {
            Self::Sqlite(row) => T::from_row(row),
            Self::Postgres(row) => T::from_row(row),
        }
    }
}

/// Dropping it rolls it back.
pub(super) enum Transaction {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

impl Store {
    /// SQLite has one write connection, so drop or commit a transaction before beginning another.
    pub(super) fn begin(&self) -> BoxFuture<'_, Result<Transaction>> {
        Box::pin(async move {
            Ok(match &self.pools {
                Pools::Sqlite(pools) => Transaction::Sqlite(pools.writer.begin_with("BEGIN IMMEDIATE").await?),
                Pools::Postgres(pool) => Transaction::Postgres(pool.begin().await?),
            })
        })
    }
}

impl Transaction {
    pub(super) fn commit(self) -> BoxFuture<'static, Result<()>> {
        match self {
            Self::Sqlite(transaction) => transaction.commit().err_into().boxed(),
            Self::Postgres(transaction) => transaction.commit().err_into().boxed(),
        }
    }
}

/// Where a query runs: on a pooled connection of the store, or inside a transaction.
pub(super) enum Executor<'a> {
    Store(&'a Store),
    Transaction(&'a mut Transaction),
}

impl<'a> From<&'a Store> for Executor<'a> {
    fn from(store: &'a Store) -> Self {
        Self::Store(store)
    }
}

impl<'a> From<&'a mut Transaction> for Executor<'a> {
    fn from(transaction: &'a mut Transaction) -> Self {
        Self::Transaction(transaction)
    }
}

/// Expands `$body` for each driver, in a pool and in a transaction. `$sqlite_pool` names a field of `SqlitePools`.
macro_rules! dispatch {
    ($self:ident, $executor:ident, $sqlite_pool:ident, |$query:ident, $target:ident, $wrap_row:pat_param| $body:expr) => {
        match $executor {
            Executor::Store(Store { pools: Pools::Sqlite(pools), .. }) => {
                let ($query, $target, $wrap_row) = ($self.into_sqlite(), &pools.$sqlite_pool, DriverRow::Sqlite);
                $body
            }
            Executor::Transaction(Transaction::Sqlite(transaction)) => {
                let ($query, $target, $wrap_row) = ($self.into_sqlite(), &mut **transaction, DriverRow::Sqlite);
                $body
            }
            Executor::Store(Store { pools: Pools::Postgres(pool), .. }) => {
                let ($query, $target, $wrap_row) = ($self.into_postgres(), pool, DriverRow::Postgres);
                $body
            }
            Executor::Transaction(Transaction::Postgres(transaction)) => {
                let ($query, $target, $wrap_row) = ($self.into_postgres(), &mut **transaction, DriverRow::Postgres);
                $body
            }
        }
    };
}

/// Outside a transaction, only `execute` may write: on SQLite the other methods use a read-only connection.
impl<'a> Query<'a> {
    pub(super) fn bind(mut self, value: impl Parameter + 'a) -> Self {
        self.parameters.push(Box::new(value));
        self
    }

    /// Returns the number of affected rows.
    pub(super) async fn execute(self, executor: impl Into<Executor<'a>>) -> Result<u64> {
        Ok(self.execute_statement(executor.into()).await?)
    }

    pub(super) async fn fetch_all<T: Row>(self, executor: impl Into<Executor<'a>>) -> Result<Vec<T>> {
        let (mut rows, mut decoded) = (self.stream_rows(executor.into()), Vec::new());
        while let Some(row) = rows.try_next().await? {
            decoded.push(row.decode()?);
        }
        Ok(decoded)
    }

    /// Returns the first row, without loading the others.
    pub(super) async fn fetch_optional<T: Row>(self, executor: impl Into<Executor<'a>>) -> Result<Option<T>> {
        Ok(self.fetch_first_row(executor.into()).await?.map(DriverRow::decode).transpose()?)
    }

    /// Returns the first column of each row, which must be text.
    pub(super) async fn fetch_strings(self, executor: impl Into<Executor<'a>>) -> Result<Vec<String>> {
        Ok(self.fetch_all(executor).await?.into_iter().map(|(text,)| text).collect())
    }

    pub(super) async fn exists(self, executor: impl Into<Executor<'a>>) -> Result<bool> {
        Ok(self.fetch_first_row(executor.into()).await?.is_some())
    }

    // The next three are neither generic nor `async`, so the drivers are compiled once and callers' futures stay small.
    fn execute_statement(self, executor: Executor<'a>) -> BoxFuture<'a, sqlx::Result<u64>> {
        dispatch!(self, executor, writer, |query, target, _| {
            query.execute(target).map_ok(|result| result.rows_affected()).boxed()
        })
    }

    fn stream_rows(self, executor: Executor<'a>) -> BoxStream<'a, sqlx::Result<DriverRow>> {
        dispatch!(self, executor, readers, |query, target, wrap_row| query.fetch(target).map_ok(wrap_row).boxed())
    }

    fn fetch_first_row(self, executor: Executor<'a>) -> BoxFuture<'a, sqlx::Result<Option<DriverRow>>> {
        dispatch!(self, executor, readers, |query, target, wrap_row| {
            query.fetch_optional(target).map_ok(move |row| row.map(wrap_row)).boxed()
        })
    }

    fn into_sqlite(self) -> DriverQuery<Sqlite> {
        self.parameters.into_iter().fold(sqlx::query(self.text), |query, parameter| parameter.bind_sqlite(query))
    }

    fn into_postgres(self) -> DriverQuery<Postgres> {
        self.parameters.into_iter().fold(sqlx::query(self.text), |query, parameter| parameter.bind_postgres(query))
    }
}

/// Returns the serde name of a unit variant, for storing it in a column.
pub(super) fn serialize_variant(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

pub(super) fn parse_variant<T: DeserializeOwned>(name: String) -> Result<T> {
    Ok(serde_json::from_value(name.into())?)
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;
    use std::task::Poll;

    use super::*;
    use crate::secret::MasterKey;
    use crate::store::Database;

    async fn insert_pair(store: &Store, id: &str) -> Result<()> {
        let mut transaction = store.begin().await?;
        for suffix in ["first", "second"] {
            let insert = sql("INSERT INTO purges (family_id) VALUES ($1)").bind(format!("{id} {suffix}"));
            insert.execute(&mut transaction).await?;
        }
        transaction.commit().await
    }

    /// Drops `future` when it is woken after `poll_limit` polls. Returns whether it completed before that.
    async fn poll_then_drop(future: impl Future<Output = Result<()>>, poll_limit: usize) -> bool {
        let (mut future, mut poll_count) = (Box::pin(future), 0);
        poll_fn(|context| {
            poll_count += 1;
            if poll_count > poll_limit {
                return Poll::Ready(false);
            }
            future.as_mut().poll(context).map(|result| result.map(|()| true).unwrap())
        })
        .await
    }

    #[tokio::test]
    async fn a_cancelled_sqlite_transaction_is_atomic_and_releases_the_writer() {
        let directory = tempfile::tempdir().unwrap();
        let store =
            Store::open(&Database::Sqlite(directory.path().join("test.db")), &MasterKey::generate()).await.unwrap();
        for poll_limit in 1.. {
            let is_complete = poll_then_drop(insert_pair(&store, &format!("cancelled {poll_limit}")), poll_limit).await;
            // A transaction that was left open would fail this one, or be committed with it.
            insert_pair(&store, &format!("next {poll_limit}")).await.unwrap();
            let ids = sql("SELECT family_id FROM purges").fetch_strings(&store).await.unwrap();
            assert!(ids.len() % 2 == 0 && ids.contains(&format!("next {poll_limit} second")), "{ids:?}");
            if is_complete {
                break;
            }
        }
        store.close().await;
    }
}
