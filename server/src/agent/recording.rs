//! Turns what the recorder collected into a checkpoint.

use std::collections::{HashMap, HashSet};

use checkpoint::Record;
use events::{Blob, ChangedFile, Checkpoint, FileChange, FileState};
use ids::CallId;

use super::EventLog;
use crate::error::Result;

pub(super) async fn build_checkpoint(
    log: &dyn EventLog,
    call_id: CallId,
    record: Record,
) -> Result<(Checkpoint, Vec<Blob>)> {
    let Record { changes, omissions, contents } = record;
    let blobs = Blob::from_compressed(contents);
    let totals = compute_totals(log, &changes, &blobs).await?;
    Ok((Checkpoint { call_id, changes, omissions, totals }, blobs))
}

/// For the paths in `changes`, the net change over the turn. `blobs` are the contents that are not stored yet.
pub(super) async fn compute_totals(
    log: &dyn EventLog,
    changes: &[FileChange],
    blobs: &[Blob],
) -> Result<Vec<ChangedFile>> {
    let paths: HashSet<&str> = changes.iter().map(|change| change.path.as_str()).collect();
    let earlier = log.get_history().open_turn.as_ref().map_or(&[][..], |turn| &turn.file_changes);
    let net_changes =
        checkpoint::net(earlier.iter().filter(|change| paths.contains(change.path.as_str())).chain(changes));

    let new_blobs: HashMap<&str, &Blob> = blobs.iter().map(|blob| (blob.hash.as_str(), blob)).collect();
    let find_content = async |state: &Option<FileState>| match state {
        None => Ok(Some(Vec::new())),
        Some(state) => match new_blobs.get(state.hash.as_str()) {
            Some(blob) => Ok(Some(blob.decompress()?)),
            None => log.find_blob(&state.hash).await,
        },
    };
    let mut totals = Vec::new();
    for change in net_changes {
        let (before, after) = (find_content(&change.before).await?, find_content(&change.after).await?);
        totals.push(tokio::task::spawn_blocking(move || checkpoint::summarize_change(&change, before, after)).await?);
    }
    Ok(totals)
}
