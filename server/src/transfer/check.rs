//! Anyone can write an export. Each event must fit the log so far, and loses whatever would give it power here.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use events::{
    Approval, ApprovalTarget, Blob, CallResult, Decision, Entry, Event, EventKind, FileChange, Partial, Permission,
    Prompt, QuestionKind, RequestMetrics, Survey, SurveyOutcome, Usage, User, UserInputRequest, UserInputResponse,
};
use protocol::messages::{self, Message};

use super::format::Header;
use crate::agent::{self, History, TurnOutcome};
use crate::convert::{IntoApi, IntoStored};

/// The end of the year 9998, which every calendar here can show.
const MAX_TIME: i64 = 253_370_764_800_000;
/// Sums of these cannot overflow.
const MAX_COUNT: u64 = u32::MAX as u64;

pub(super) struct Content {
    pub blob: Blob,
    /// None unless its bytes are an image that models take.
    pub image_type: Option<&'static str>,
}

/// By hash. Events may name nothing else: a hash is all it takes to read a blob of another user's.
pub(super) type Contents = HashMap<String, Content>;

pub(super) struct Destination {
    pub user: User,
    pub root: PathBuf,
    /// The server's own files that lie inside the workspace.
    pub hidden: Vec<PathBuf>,
}

pub(super) struct Log {
    pub header: Header,
    pub entries: Vec<Entry>,
    unanswered: Option<UserInputRequest>,
}

impl Log {
    pub(super) fn new(header: Header) -> Self {
        Self { header, entries: Vec::new(), unanswered: None }
    }

    pub(super) fn turns(&self) -> u32 {
        self.entries.last().map_or(0, |entry| entry.turn)
    }

    pub(super) fn push(&mut self, mut entry: Entry, contents: &Contents, to: &Destination) -> Result<(), Message> {
        self.check_position(&entry)?;
        match &mut entry.event {
            Event::TurnStarted(prompt) | Event::Steered(prompt) => check_prompt(prompt, contents, to)?,
            Event::Replied { reply, metrics, .. } => {
                // It would go into requests as it is, and its signatures are another account's.
                reply.replay = None;
                metrics.iter().try_for_each(check_metrics)?;
            }
            Event::UserInputRequested { request, .. } => {
                if let UserInputRequest::Survey(survey) = request {
                    check_survey(survey)?;
                }
                if let UserInputRequest::Approval(Approval { target: ApprovalTarget::VersionFiles(switch), .. }) =
                    request
                {
                    switch.failure = None;
                }
                self.unanswered = Some(request.clone());
            }
            Event::UserInputReceived { request_id, response } => {
                check_response(self.unanswered.take().filter(|request| request.id() == request_id), response)?;
            }
            Event::CallFinished { result, .. } => check_result(result, contents)?,
            Event::FilesChanged(checkpoint) => {
                checkpoint.changes.iter_mut().try_for_each(|change| check_change(change, contents, to))?;
            }
            Event::Suggested(chips) => {
                for chip in chips.iter_mut().filter(|chip| chip.risk.is_none()) {
                    (chip.risk, chip.risk_evidence) =
                        risk::of_message(&chip.prompt, "").map(|it| (it.risk.into_stored(), it.evidence)).unzip();
                }
            }
            Event::Compacted(compaction) => {
                ensure((1..=entry.turn).contains(&compaction.kept_turn), messages::import_kept_turn_missing)?;
                compaction.approvals.clear();
                check_metrics(&compaction.metrics)?;
            }
            Event::TurnEnded { failure, .. } => {
                if let Some(failure) = failure {
                    // Deep nesting could exceed a client's JSON recursion limit, and no turn fails with a nested cause.
                    failure.reason.take_if(|reason| reason.cause.is_some());
                }
                self.unanswered = None;
            }
            Event::Prefix(_)
            | Event::ContextUpdate { .. }
            | Event::CallStarted { .. }
            | Event::SubagentStarted(_)
            | Event::TodosSet(_) => {}
        }
        let mut attached = entry.event.attachment_hashes().into_iter();
        ensure(attached.all(|hash| contents.contains_key(hash)), messages::import_attachment_missing)?;
        self.entries.push(entry);
        Ok(())
    }

    /// Ends a turn that was still running, as a crash would have.
    pub(super) fn close(&mut self) {
        let Some(&Entry { seq, turn, at, .. }) = self.entries.last() else { return };
        let mut history = History::default();
        for entry in self.entries.iter().filter(|entry| entry.turn == turn) {
            history.apply(entry.clone(), &agent::Contents::new());
        }
        let events = history
            .open_turn
            .iter()
            .flat_map(|open| agent::build_closing_events(open, TurnOutcome::Interrupted, Partial::default(), None));
        self.entries.extend((seq + 1..).zip(events).map(|(seq, event)| Entry { seq, turn, at, event }));
    }

    fn check_position(&self, entry: &Entry) -> Result<(), Message> {
        let seq = self.entries.len() as i64 + 1;
        if entry.seq != seq {
            return Err(messages::import_event_out_of_order(seq, entry.seq));
        }
        let starts = entry.event.kind() == EventKind::TurnStarted;
        let is_between = self.entries.last().is_none_or(|last| last.event.kind() == EventKind::TurnEnded);
        ensure(!starts || is_between, messages::import_turns_overlap)?;
        ensure(starts || !is_between, messages::import_event_outside_turn)?;
        ensure(entry.turn == self.turns() + u32::from(starts), messages::import_turn_out_of_order)?;
        check_time(entry.at)
    }
}

fn ensure(holds: bool, problem: fn() -> Message) -> Result<(), Message> {
    if holds { Ok(()) } else { Err(problem()) }
}

fn check_time(at: i64) -> Result<(), Message> {
    ensure((0..MAX_TIME).contains(&at), messages::import_time_out_of_range)
}

fn check_metrics(metrics: &RequestMetrics) -> Result<(), Message> {
    check_counts(metrics.usage, &[metrics.wait_ms, metrics.output_ms, metrics.context_tokens])
}

fn check_counts(usage: Option<Usage>, others: &[u64]) -> Result<(), Message> {
    let Usage { input, cached, output } = usage.unwrap_or_default();
    let fits = [input, cached, output].iter().chain(others).all(|count| *count <= MAX_COUNT);
    ensure(fits, messages::import_count_out_of_range)
}

fn check_prompt(prompt: &mut Prompt, contents: &Contents, to: &Destination) -> Result<(), Message> {
    prompt.author = to.user.clone();
    if let Some(options) = prompt.options.as_mut().filter(|options| options.permission == Permission::Full) {
        options.permission = Permission::Workspace;
    }
    for attachment in prompt.attachments.iter().filter(|attachment| attachment.media_type != "text/plain") {
        check_image(&attachment.id, &attachment.media_type, contents)?;
    }
    prompt.references.iter_mut().try_for_each(|(_, result)| check_result(result, contents))
}

fn check_result(result: &mut CallResult, contents: &Contents) -> Result<(), Message> {
    // The files here may be others, so the model must read one before it writes.
    result.observed_file = None;
    result
        .subagent_usage
        .iter()
        .try_for_each(|spent| check_counts(spent.usage, &[spent.output_ms, spent.requests.into()]))?;
    result.image.iter().try_for_each(|image| check_image(&image.hash, &image.media_type, contents))
}

/// A provider refuses every later request of a session with a mislabelled image.
fn check_image(hash: &str, media_type: &str, contents: &Contents) -> Result<(), Message> {
    let fits = |content: &Content| content.image_type == Some(media_type);
    ensure(contents.get(hash).is_none_or(fits), messages::import_image_type_mismatch)
}

fn check_survey(survey: &Survey) -> Result<(), Message> {
    let mut pairs =
        survey.questions.iter().filter(|it| matches!(it.kind, QuestionKind::Boolean | QuestionKind::Compare));
    let is_whole = !survey.questions.is_empty() && pairs.all(|question| question.options.len() == 2);
    ensure(is_whole, messages::import_survey_incomplete)?;
    check_time(survey.expires_at)
}

fn check_response(request: Option<UserInputRequest>, response: &mut UserInputResponse) -> Result<(), Message> {
    match (request, response) {
        (Some(UserInputRequest::Survey(survey)), UserInputResponse::Survey(SurveyOutcome::Answered(answers))) => {
            let checked = survey.into_api().check(std::mem::take(answers).into_api()).map(IntoStored::into_stored);
            *answers = checked
                .map_err(|problem| Message { text: problem.text.trim_end_matches('.').to_owned(), ..problem })?;
        }
        (Some(UserInputRequest::Survey(_)), UserInputResponse::Survey(_)) => {}
        (Some(UserInputRequest::Approval(_)), UserInputResponse::Approval(response)) => {
            if response.decision == Decision::AllowKind {
                response.decision = Decision::Allow;
            }
        }
        _ => return Err(messages::import_answer_unexpected()),
    }
    Ok(())
}

fn check_change(change: &mut FileChange, contents: &Contents, to: &Destination) -> Result<(), Message> {
    let mut names = change.path.strip_suffix('/').unwrap_or(&change.path).split('/');
    let is_plain = |name: &str| !matches!(name, "" | "." | "..") && !name.eq_ignore_ascii_case(".git");
    // Some file systems ignore case.
    let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let path = folded(&to.root.join(&change.path));
    if !names.all(is_plain) || change.path.contains('\0') || to.hidden.iter().any(|it| path.starts_with(folded(it))) {
        return Err(messages::import_path_forbidden(&change.path));
    }
    for state in change.before.iter_mut().chain(&mut change.after) {
        state.mode &= 0o777;
        if !state.hash.is_empty() && !contents.contains_key(&state.hash) {
            // It had expired, and stays so: no bytes have a hash of this other kind.
            state.hash =
                blake3::Hash::from(blake3::derive_key("switchback expired", state.hash.as_bytes())).to_string();
        }
    }
    Ok(())
}
