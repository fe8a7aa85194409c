//! The background jobs of each server, for the others that share its database.

use ids::{CheckoutId, SessionId};
use protocol::workspace::Job;

use super::Store;
use super::sql::sql;
use crate::convert::{IntoApi, IntoStored};
use crate::error::Result;

impl Store {
    pub async fn publish_job(&self, session_id: &SessionId, job: Job, output: &str) -> Result<()> {
        sql("INSERT INTO jobs (session_id, id, server_id, job, output) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (session_id, id) DO UPDATE SET server_id = $3, job = $4, output = $5")
        .bind(session_id)
        .bind(i64::from(job.id))
        .bind(&*self.server_id)
        .bind(serde_json::to_string(&job.into_stored())?)
        .bind(serde_json::to_string(output)?)
        .execute(self)
        .await
        .map(drop)
    }

    pub async fn unpublish_job(&self, session_id: &SessionId, id: u32) -> Result<()> {
        let removal = sql("DELETE FROM jobs WHERE session_id = $1 AND id = $2 AND server_id = $3");
        removal.bind(session_id).bind(i64::from(id)).bind(&*self.server_id).execute(self).await.map(drop)
    }

    /// Oldest first.
    pub async fn list_published_jobs(&self, session_id: &SessionId) -> Result<Vec<Job>> {
        let jobs =
            sql("SELECT job FROM jobs WHERE session_id = $1 ORDER BY id").bind(session_id).fetch_strings(self).await?;
        Ok(jobs.iter().map(|job| serde_json::from_str(job).map(events::Job::into_api)).collect::<Result<_, _>>()?)
    }

    /// For each session of the checkout, oldest first.
    pub async fn count_published_jobs(&self, checkout_id: &CheckoutId) -> Result<Vec<(SessionId, i64)>> {
        let query = sql("SELECT s.id, (SELECT count(*) FROM jobs WHERE session_id = s.id) FROM sessions s
             WHERE s.checkout_id = $1 ORDER BY s.created_at");
        query.bind(checkout_id).fetch_all(self).await
    }

    pub async fn find_published_output(&self, session_id: &SessionId, id: u32) -> Result<Option<String>> {
        let query =
            sql("SELECT output FROM jobs WHERE session_id = $1 AND id = $2").bind(session_id).bind(i64::from(id));
        Ok(query.fetch_strings(self).await?.first().map(|output| serde_json::from_str(output)).transpose()?)
    }

    /// False when there is no such job.
    pub async fn request_job_kill(&self, session_id: &SessionId, id: u32) -> Result<bool> {
        let order = sql("UPDATE jobs SET must_end = 1 WHERE session_id = $1 AND id = $2");
        Ok(order.bind(session_id).bind(i64::from(id)).execute(self).await? > 0)
    }

    /// Those of this server, by session and id.
    pub async fn list_jobs_to_kill(&self) -> Result<Vec<(SessionId, i64)>> {
        sql("SELECT session_id, id FROM jobs WHERE server_id = $1 AND must_end = 1")
            .bind(&*self.server_id)
            .fetch_all(self)
            .await
    }
}
