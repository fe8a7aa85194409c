//! What requests to models cost.

use events::{Purpose, Usage};
use ids::{SessionId, UserId};
use protocol::session::UsageRow;
use protocol::team::DailyUsage;

use super::Store;
use super::sql::{Executor, parse_variant, serialize_variant, sql};
use crate::clock;
use crate::convert::IntoApi;
use crate::error::Result;

impl Store {
    /// For requests that are no part of a turn. The others are counted as their events are appended.
    pub async fn record_usage(
        &self,
        user_id: &UserId,
        session_id: &SessionId,
        purpose: Purpose,
        model: &str,
        usage: Option<Usage>,
    ) -> Result<()> {
        insert(self, user_id, session_id, purpose, model, usage).await
    }

    /// Input and output together, in this calendar month (UTC).
    pub async fn get_month_tokens(&self, user_id: &UserId) -> Result<u64> {
        let today = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC);
        let month_began = today.first_of_month().and_then(|day| day.start_of_day()).map_err(anyhow::Error::from)?;
        let query =
            sql("SELECT CAST(coalesce(sum(input + output), 0) AS BIGINT) FROM usage WHERE user_id = $1 AND at >= $2");
        let sum: Option<(i64,)> =
            query.bind(user_id).bind(month_began.timestamp().as_millisecond()).fetch_optional(self).await?;
        Ok(sum.map_or(0, |(sum,)| sum as u64))
    }

    /// Of one user, or of all.
    pub async fn list_daily_usage(&self, user_id: Option<&UserId>, since: i64) -> Result<Vec<DailyUsage>> {
        let query = sql("SELECT at / 86400000 AS day, u.name, model, count(*),
                    CAST(coalesce(sum(input), 0) AS BIGINT), CAST(coalesce(sum(output), 0) AS BIGINT)
             FROM users u JOIN usage ON usage.user_id = u.id WHERE at >= $2 AND u.id = coalesce($1, u.id)
             GROUP BY day, u.name, model ORDER BY day");
        let row = |(day, user, model, requests, input, output): (i64, String, String, i64, i64, i64)| DailyUsage {
            day: day as u32,
            user,
            model,
            requests: requests as u64,
            input: input as u64,
            output: output as u64,
        };
        Ok(query.bind(user_id).bind(since).fetch_all(self).await?.into_iter().map(row).collect())
    }

    /// With that of its subagents.
    pub async fn list_session_usage(&self, session_id: &SessionId) -> Result<Vec<UsageRow>> {
        type Columns = (String, String, i64, Option<i64>, Option<i64>, Option<i64>);
        let rows: Vec<Columns> = sql("SELECT purpose, model, count(*), CAST(sum(input) AS BIGINT),
                    CAST(sum(cached) AS BIGINT), CAST(sum(output) AS BIGINT)
             FROM usage
             WHERE session_id IN (SELECT CAST($1 AS TEXT) UNION ALL SELECT id FROM sessions WHERE delegator_id = $1)
             GROUP BY purpose, model ORDER BY min(at)")
        .bind(session_id)
        .fetch_all(self)
        .await?;
        let count = |sum: Option<i64>| sum.unwrap_or(0) as u64;
        rows.into_iter()
            .map(|(purpose, model, requests, input, cached, output)| {
                let usage = input.map(|_| Usage { input: count(input), cached: count(cached), output: count(output) });
                Ok(UsageRow {
                    purpose: parse_variant::<Purpose>(purpose)?.into_api(),
                    model,
                    requests: requests as u64,
                    usage: usage.into_api(),
                })
            })
            .collect()
    }
}

pub(super) async fn insert<'a>(
    executor: impl Into<Executor<'a>>,
    user_id: &UserId,
    session_id: &SessionId,
    purpose: Purpose,
    model: &str,
    usage: Option<Usage>,
) -> Result<()> {
    let count = |pick: fn(Usage) -> u64| usage.map(|usage| pick(usage).min(u32::MAX.into()) as i64);
    sql("INSERT INTO usage (user_id, session_id, purpose, model, input, cached, output, at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)")
    .bind(user_id)
    .bind(session_id)
    .bind(serialize_variant(purpose))
    .bind(model)
    .bind(count(|usage| usage.input))
    .bind(count(|usage| usage.cached))
    .bind(count(|usage| usage.output))
    .bind(clock::now())
    .execute(executor.into())
    .await?;
    Ok(())
}
