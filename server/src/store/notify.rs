//! Telling the other servers on the same Postgres that something changed.

use std::time::Duration;

use sqlx::postgres::PgListener;

use super::sql::sql;
use super::{Pools, Store};
use crate::error::Result;

const CHANNEL: &str = "switchback";
const RECONNECT_DELAY: Duration = Duration::from_millis(500);

pub enum ListenerEvent<'a> {
    Message(&'a str),
    /// The connection is new, so messages may have been missed.
    Connected,
}

impl Store {
    /// `message` must stay well under 8,000 bytes.
    pub async fn notify_other_servers(&self, message: &str) -> Result<()> {
        sql("SELECT pg_notify($1, $2)")
            .bind(CHANNEL)
            .bind(format!("{} {message}", self.server_id))
            .execute(self)
            .await?;
        Ok(())
    }

    /// Runs until the store is closed. On SQLite there are no others, and it returns at once.
    pub async fn listen_to_other_servers(&self, mut handle_event: impl FnMut(ListenerEvent)) {
        let Pools::Postgres(pool) = &self.pools else { return };
        while !pool.is_closed() {
            if let Err(error) = self.listen_once(pool, &mut handle_event).await {
                tracing::debug!(%error, "the connection for notifications failed; reconnecting");
            }
            tokio::time::sleep(RECONNECT_DELAY).await;
        }
    }

    async fn listen_once(&self, pool: &sqlx::PgPool, handle_event: &mut impl FnMut(ListenerEvent)) -> sqlx::Result<()> {
        let mut listener = PgListener::connect_with(pool).await?;
        listener.eager_reconnect(false);
        listener.listen(CHANNEL).await?;
        handle_event(ListenerEvent::Connected);
        while let Some(notification) = listener.try_recv().await? {
            if let Some((sender, message)) = notification.payload().split_once(' ')
                && sender != self.server_id.as_str()
            {
                handle_event(ListenerEvent::Message(message));
            }
        }
        Ok(())
    }
}
