//! Stopping a checkout's background jobs, so that none writes during a restore.

use std::collections::HashMap;

use checkpoint::Resolution;
use protocol::restore::Goal;

use super::Restorer;
use crate::error::{Optional, Result};
use crate::store::SessionRecord;

impl Restorer {
    /// Returns how many it stopped. Leaves the jobs running if the restore would change no file, or would be refused for a missing choice.
    ///
    /// Outdated choices do not prevent the stop: a job that keeps writing to a file would outdate every one.
    pub(super) async fn stop_jobs(
        &self,
        session: &SessionRecord,
        target: &Goal,
        resolutions: &HashMap<String, Resolution>,
    ) -> Result<u32> {
        let jobs = self.jobs.list_running_jobs(&session.checkout_id).await?;
        if jobs.is_empty() {
            return Ok(0);
        }
        let mut files = self.inspect_files(&self.plan_restore(session, target).await?).await?;
        files.retain(|file| resolutions.get(&file.path) != Some(&Resolution::Keep));
        let is_undecided = files.iter().any(|file| file.conflict.is_some() && !resolutions.contains_key(&file.path));
        if files.is_empty() || is_undecided {
            return Ok(0);
        }
        if let Some(turn) = self.store.find_running_turn(&session.checkout_id, &session.id).await? {
            return Err(turn.into());
        }
        for job in &jobs {
            self.jobs.kill_job(&job.session_id, job.id).await.optional()?;
        }
        Ok(jobs.len() as u32)
    }
}
