//! A leased session as the agent's log: events go to the store, and the user's commands come from the inbox.

use std::time::Duration;

use async_trait::async_trait;
use events::{
    ApprovalTarget, Blob, Command, Decision, Delta, Entry, Event, EventKind, Partial, SessionOptions, SurveyOutcome,
    UserInputRequest, UserInputResponse,
};
use metrics::counter;
use protocol::session::SessionPatch;
use tokio_util::sync::CancellationToken;

use super::dependencies::RunnerDependencies;
use super::prompts::resolve_prompt;
use super::version_files;
use crate::agent::{self, Contents, EventLog, FileNotices, History, TurnOutcome};
use crate::error::Result;
use crate::runtime::notifications::ChangeNotification;
use crate::runtime::runners::RunnerHandle;
use crate::runtime::titles::get_initial_title;
use crate::store::{ALL_TURNS, Append, PendingCommand, SessionRecord};
use crate::{clock, id};

pub(super) struct SessionLog<'a> {
    dependencies: &'a RunnerDependencies,
    /// The row at the time that the runner started.
    session: &'a SessionRecord,
    handle: &'a RunnerHandle,
    head_seq: i64,
    history: History,
    file_notices: Option<FileNotices>,
}

impl<'a> SessionLog<'a> {
    /// Also loads the output that had streamed after the last event.
    pub async fn open(
        dependencies: &'a RunnerDependencies,
        session: &'a SessionRecord,
        handle: &'a RunnerHandle,
    ) -> Result<Self> {
        let (store, head_seq) = (&dependencies.store, session.head_seq);
        let mut log = Self { dependencies, session, handle, head_seq, history: History::default(), file_notices: None };
        match dependencies.histories.take(&session.id, head_seq) {
            Some(history) => log.history = history,
            None => {
                let first_turn = store.get_first_kept_turn(&session.id, ALL_TURNS).await?;
                log.fold_entries(store.list_entries(&session.id, first_turn..=session.turns).await?).await?;
            }
        }
        // After an error in this same process, memory has more output than was saved.
        if handle.partial.lock().after_seq != head_seq {
            let mut partial = Partial::after(head_seq);
            if log.history.open_turn.is_some() {
                let saved = store.list_partials_since(&session.id, head_seq, &mut 0).await?;
                saved.into_iter().for_each(|delta| partial.apply(delta));
            }
            *handle.partial.lock() = partial;
        }
        Ok(log)
    }

    /// Caches the history for the session's next runner.
    pub fn close(self) {
        self.dependencies.histories.insert(self.session.id.clone(), self.head_seq, self.history);
    }

    /// Does nothing if the prompt was edited or removed meanwhile, or while files are being restored.
    pub async fn start_turn(
        &mut self,
        pending: PendingCommand,
        options: Option<SessionOptions>,
        can_read_references: bool,
    ) -> Result<()> {
        let Command::Prompt { prompt, author } = pending.command.clone() else { return Ok(()) };
        self.dependencies.environments.store_job_changes(&self.session.id).await?;
        let title = Some(get_initial_title(&prompt.text, &prompt.attachments));
        let (mut prompt, mut blobs) = resolve_prompt(self.dependencies, self.session, prompt, author).await?;
        prompt.options = options;
        if !can_read_references {
            // They were read from another version's files. The model can read the right ones itself.
            (prompt.references, blobs) = (Vec::new(), Vec::new());
        }
        self.commit(Append { events: vec![Event::TurnStarted(prompt)], blobs, commands: vec![pending], title }).await
    }

    pub async fn end_turn(&mut self, outcome: TurnOutcome) -> Result<()> {
        self.file_notices = None;
        let owner_id = self.session.delegator_id.as_ref().unwrap_or(&self.session.id);
        let environment = self.dependencies.environments.open_with_journal(owner_id).await?;
        let partial = self.handle.partial.lock().clone();
        agent::close_turn(self, environment.as_deref(), outcome, partial).await
    }

    /// Brings back the version's files if the checkout has others. It may ask the user and wait.
    pub async fn prepare_files(&mut self, stop: &CancellationToken) -> Result<()> {
        self.file_notices = version_files::prepare_files(self.dependencies, self.session, self, stop).await?;
        Ok(())
    }

    /// Appends the response to `request`. Returns without one when `stop` is cancelled.
    pub async fn wait_for_answer(&mut self, request: &UserInputRequest, stop: &CancellationToken) -> Result<()> {
        let mut woken = self.handle.wake.subscribe();
        // The inbox is read once more after a stop, so that an acknowledged answer is never lost.
        while !self.append_response(request).await? && !stop.is_cancelled() {
            let timeout = match request {
                UserInputRequest::Survey(survey) => {
                    Duration::from_millis((survey.expires_at - clock::now()).max(0) as u64)
                }
                UserInputRequest::Approval(_) => Duration::MAX,
            };
            if let Some(Err(_elapsed)) = stop.run_until_cancelled(tokio::time::timeout(timeout, woken.changed())).await
            {
                // Through the inbox like any answer, so that only the first of the two counts.
                let response = UserInputResponse::Survey(SurveyOutcome::TimedOut);
                let command = Command::Answer { request_id: request.id().clone(), response };
                self.dependencies.store.enqueue_command(&self.session.id, &id::generate(), &command).await?;
            }
        }
        Ok(())
    }

    async fn commit(&mut self, append: Append) -> Result<()> {
        let RunnerDependencies { store, notifier, garbage_collector, .. } = self.dependencies;
        let session_id = &self.session.id;
        garbage_collector.count_stored_blobs(&append.blobs);
        let Some(entries) = store.append_events(session_id, self.head_seq, append).await? else { return Ok(()) };
        record_metrics(&entries);
        self.head_seq += entries.len() as i64;
        *self.handle.partial.lock() = Partial::after(self.head_seq);
        if entries.iter().any(|entry| entry.event.activity().is_some()) {
            notifier.notify(ChangeNotification::Session(session_id.clone()));
        }
        notifier.notify(ChangeNotification::Log(session_id.clone()));
        // A parent is woken only for the events that it copies or waits for.
        let concerns_parent = |entry: &Entry| {
            matches!(entry.event.kind(), EventKind::UserInputRequested | EventKind::FilesChanged | EventKind::TurnEnded)
        };
        if let Some(parent_id) = self.session.delegator_id.as_ref().filter(|_| entries.iter().any(concerns_parent)) {
            notifier.notify(ChangeNotification::Inbox(parent_id.clone()));
        }
        self.fold_entries(entries).await
    }

    async fn fold_entries(&mut self, entries: Vec<Entry>) -> Result<()> {
        for entry in entries {
            let mut contents = Contents::new();
            for hash in entry.event.attachment_hashes() {
                contents.extend(self.find_blob(hash).await?.map(|bytes| (hash.to_owned(), bytes.into())));
            }
            self.history.apply(entry, &contents);
        }
        Ok(())
    }

    /// Returns whether the inbox had the response to `request`.
    async fn append_response(&mut self, request: &UserInputRequest) -> Result<bool> {
        let store = &self.dependencies.store;
        for pending in store.list_pending_commands(&self.session.id).await? {
            let Command::Answer { request_id, response } = pending.command.clone() else { continue };
            if request_id != *request.id() {
                continue;
            }
            if let (UserInputRequest::Approval(approval), UserInputResponse::Approval(response)) = (request, &response)
                && matches!(approval.target, ApprovalTarget::Plan { .. })
                && response.decision != Decision::Deny
            {
                let leave_plan_mode = SessionPatch { plan_mode: Some(false), ..SessionPatch::default() };
                store.patch_session(&self.session.id, leave_plan_mode).await?;
            }
            let events = vec![Event::UserInputReceived { request_id, response }];
            let head_seq = self.head_seq;
            self.commit(Append { events, commands: vec![pending], ..Append::default() }).await?;
            if self.head_seq == head_seq {
                // Files are being restored. The wake-up makes the caller read the inbox again.
                tokio::time::sleep(super::START_RETRY_DELAY).await;
                self.handle.wake.send_replace(());
                return Ok(false);
            }
            return Ok(true);
        }
        Ok(false)
    }
}

#[async_trait]
impl EventLog for SessionLog<'_> {
    fn get_history(&self) -> &History {
        &self.history
    }

    async fn append(&mut self, events: Vec<Event>, blobs: Vec<Blob>) -> Result<()> {
        if events.iter().any(|event| matches!(event, Event::CallFinished { .. })) {
            // A client that learns of a job must find it through any server.
            self.dependencies.jobs.publish_session_jobs(&self.session.job_owner_id).await;
        }
        self.commit(Append { events, blobs, ..Append::default() }).await
    }

    fn stream_delta(&self, delta: Delta) {
        self.dependencies.partials.push_delta(&self.session.id, self.handle, delta);
    }

    async fn find_blob(&self, hash: &str) -> Result<Option<Vec<u8>>> {
        self.dependencies.store.find_blob(hash).await
    }

    async fn append_steering_prompts(&mut self) -> Result<()> {
        for pending in self.dependencies.store.list_pending_commands(&self.session.id).await? {
            if let Command::Prompt { prompt, author } = pending.command.clone()
                && prompt.steer
            {
                let (prompt, blobs) = resolve_prompt(self.dependencies, self.session, prompt, author).await?;
                let events = vec![Event::Steered(prompt)];
                self.commit(Append { events, blobs, commands: vec![pending], title: None }).await?;
            }
        }
        Ok(())
    }

    async fn wait_for_response(&mut self, request: &UserInputRequest, stop: &CancellationToken) -> Result<()> {
        self.wait_for_answer(request, stop).await?;
        if self.session.delegator_id.is_some() || stop.is_cancelled() {
            return Ok(());
        }
        // A restore may have run while the turn waited.
        let ledger = self.dependencies.store.load_turn_ledger(&self.session.id).await?;
        if version_files::needs_file_check(&ledger, &self.history) {
            self.prepare_files(stop).await?;
        }
        Ok(())
    }

    fn take_file_notices(&mut self) -> Option<FileNotices> {
        self.file_notices.take()
    }
}

fn record_metrics(entries: &[Entry]) {
    for Entry { event, .. } in entries {
        counter!("switchback_events_total", "kind" => <&str>::from(event.kind())).increment(1);
        if let Event::TurnEnded { status, .. } = event {
            counter!("switchback_turns_total", "status" => format!("{status:?}").to_lowercase()).increment(1);
        }
        if let Some(usage) = event.metrics().and_then(|(_, metrics)| metrics.usage) {
            for (kind, token_count) in [("input", usage.input), ("cached", usage.cached), ("output", usage.output)] {
                counter!("switchback_tokens_total", "kind" => kind).increment(token_count);
            }
        }
    }
}
