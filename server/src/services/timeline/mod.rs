//! A session's timeline: its steps in time, and what each sent and received.

mod parts;
mod steps;

use events::{Entry, Event};
use ids::SessionId;
use protocol::session::Session;
use protocol::timeline::{StepDetail, StepKind, Timeline};

use crate::agent::{Contents, History};
use crate::clock;
use crate::error::{Error, Resource, Result};
use crate::store::Store;

pub struct TimelineService {
    pub(super) store: Store,
}

impl TimelineService {
    /// The `limit` newest turns before turn `before`.
    pub async fn get_timeline(&self, session: &Session, before: u32, limit: u32) -> Result<Timeline> {
        let last = session.turns.min(before.saturating_sub(1));
        let entries = self.store.list_entries(&session.id, (last + 1).saturating_sub(limit).max(1)..=last).await?;
        let now = clock::now();
        let fold = move || entries.chunk_by(|a, b| a.turn == b.turn).map(|turn| steps::time_steps(turn, now)).collect();
        Ok(Timeline { turns: tokio::task::spawn_blocking(fold).await? })
    }

    pub async fn get_step_detail(&self, session_id: &SessionId, turn: u32, seq: i64) -> Result<StepDetail> {
        let entries = self.store.list_entries(session_id, turn..=turn).await?;
        let index = entries.iter().position(|entry| entry.seq == seq).ok_or(Error::NotFound(Resource::Step))?;
        let step = steps::time_steps(&entries, 0).steps.into_iter().find(|step| step.seq == seq);
        let request = match (step.ok_or(Error::NotFound(Resource::Step))?.kind, &entries[index].event) {
            (StepKind::Model, _) => parts::format_model_request(self.load_history(session_id, turn, seq).await?),
            (_, Event::Compacted(compaction)) => {
                parts::format_summary_request(&self.load_history(session_id, turn, seq).await?, compaction)
            }
            _ => parts::format_request(&entries[..=index]),
        };
        Ok(StepDetail { request, result: parts::format_result(&entries[index..]) })
    }

    /// The history that the agent had just before event `seq`, with empty images.
    async fn load_history(&self, session_id: &SessionId, turn: u32, seq: i64) -> Result<History> {
        let first_turn = self.store.get_first_kept_turn(session_id, 1..=turn - 1).await?;
        let mut entries = self.store.list_entries(session_id, first_turn..=turn).await?;
        entries.retain(|entry| entry.seq < seq);
        let mut contents = Contents::new();
        for Entry { event, .. } in &entries {
            let attachments = event.prompt().map_or(&[][..], |prompt| &prompt.attachments);
            for hash in event.attachment_hashes() {
                let is_text = attachments.iter().any(|attachment| attachment.id == hash && !attachment.is_image());
                let bytes = if is_text { self.store.find_blob(hash).await? } else { Some(Vec::new()) };
                contents.extend(bytes.map(|bytes| (hash.to_owned(), bytes.into())));
            }
        }
        let fold = move || {
            let mut history = History::default();
            entries.into_iter().for_each(|entry| history.apply(entry, &contents));
            history
        };
        Ok(tokio::task::spawn_blocking(fold).await?)
    }
}
