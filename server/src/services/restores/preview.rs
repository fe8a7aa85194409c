//! What a restore would do. Nothing here changes a file.

use std::path::Path;

use checkpoint::{Hunk, Inspected};
use events::FileChange;
use protocol::files::FileDiff;
use protocol::restore::{Conflict, ConflictHunk, Goal, Preview, PreviewFile};

use super::RestoreService;
use crate::convert::IntoApi;
use crate::error::{Error, Resource, Result};
use crate::runtime::restores::convert_error;
use crate::services::reviews::checkpoint_expired;
use crate::store::SessionRecord;
use crate::view;

/// A file whose conflicts exceed either limit is resolved whole.
const MAX_HUNK_COUNT: usize = 100;
const MAX_HUNK_BYTES: usize = 256 << 10;

impl RestoreService {
    pub async fn preview_restore(&self, session: &SessionRecord, target: &Goal) -> Result<Preview> {
        let plan = self.restorer.plan_restore(session, target).await?;
        let mut files = Vec::new();
        for mut file in self.restorer.inspect_files(&plan).await? {
            let content = self.take_target_content(session, &mut file).await?;
            let conflict = if content.is_none() { Some(Conflict::Expired) } else { file.conflict };
            let has_hunks = file.overlaps.is_some()
                && content.is_some()
                && !self.store.is_secret_change(&session.checkout_id, &build_change(&file)).await?;
            let hunks = if has_hunks { list_hunks(&file) } else { Vec::new() };
            let seen = serde_json::to_string(&file.current)?;
            let Inspected { is_merged, is_unattributed, .. } = file;
            let summarize = |change: &FileChange, current| checkpoint::summarize_change(change, Some(current), content);
            let change = with_current_content(&plan.root, file, summarize).await?.into_api();
            files.push(PreviewFile { change, conflict, seen, is_merged, is_unattributed, hunks });
        }
        let running_turn = self.store.find_running_turn(&session.checkout_id, &session.id).await?;
        let jobs = match files.is_empty() {
            true => Vec::new(),
            false => self.jobs.list_running_jobs(&session.checkout_id).await?,
        };
        Ok(Preview {
            files,
            gaps: plan.omissions,
            busy: running_turn.is_some(),
            busy_session: running_turn.and_then(|turn| turn.visible_session),
            jobs,
        })
    }

    /// The diff from the current file to the restored one.
    pub async fn preview_file(&self, session: &SessionRecord, target: &Goal, path: &str) -> Result<FileDiff> {
        let plan = self.restorer.plan_restore(session, target).await?;
        let file = self.restorer.inspect_files(&plan).await?.into_iter().find(|file| file.path == path);
        let mut file = file.ok_or(Error::NotFound(Resource::Change))?;
        let content = self.take_target_content(session, &mut file).await?.ok_or_else(checkpoint_expired)?;
        let change = build_change(&file);
        if self.store.is_secret_change(&session.checkout_id, &change).await? {
            return Ok(view::render_secret_diff(&change));
        }
        with_current_content(&plan.root, file, move |change, current| {
            view::render_file_diff(change, &current, &content)
        })
        .await
    }

    /// Returns `None` if the content has expired.
    async fn take_target_content(&self, session: &SessionRecord, file: &mut Inspected) -> Result<Option<Vec<u8>>> {
        match file.merged_content.take() {
            Some(content) => Ok(Some(content)),
            None => self.reviews.find_content(&session.checkout_id, &file.target).await,
        }
    }
}

fn build_change(file: &Inspected) -> FileChange {
    FileChange::new(file.path.clone(), file.current.clone(), file.target.clone())
}

fn list_hunks(file: &Inspected) -> Vec<ConflictHunk> {
    let Some(overlaps) = &file.overlaps else { return Vec::new() };
    let count_bytes =
        |hunk: &Hunk| hunk.context_before.len() + hunk.kept.len() + hunk.restored.len() + hunk.context_after.len();
    if overlaps.hunks.len() > MAX_HUNK_COUNT || overlaps.hunks.iter().map(count_bytes).sum::<usize>() > MAX_HUNK_BYTES {
        return Vec::new();
    }
    let decode = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let convert_hunk = |hunk: &Hunk| ConflictHunk {
        id: hunk.id.clone(),
        line_number: hunk.line_number as u32,
        context_before: decode(&hunk.context_before),
        kept: decode(&hunk.kept),
        restored: decode(&hunk.restored),
        context_after: decode(&hunk.context_after),
    };
    overlaps.hunks.iter().map(convert_hunk).collect()
}

async fn with_current_content<T: Send + 'static>(
    root: &Path,
    file: Inspected,
    operation: impl FnOnce(&FileChange, Vec<u8>) -> T + Send + 'static,
) -> Result<T> {
    let root = root.to_owned();
    tokio::task::spawn_blocking(move || {
        let current = checkpoint::current_content(&root, &file.path).map_err(convert_error)?.unwrap_or_default();
        Ok(operation(&build_change(&file), current))
    })
    .await?
}
