//! The commands that steer a turn. Each is validated here, and is durable before it is acknowledged.

use events::{Command, Entry, Event, EventKind, SurveyOutcome, UserInputRequest, UserInputResponse};
use ids::{CommandId, InputRequestId, SessionId};
use protocol::approval::{Decision, Verdict};
use protocol::messages;
use protocol::prompt::{MAX_PROMPT_BYTES, NewPrompt};
use protocol::session::{Activity, Session};
use protocol::settings::User;
use protocol::survey::Submission;
use protocol::team::Account;

use super::attachments::AttachmentService;
use crate::convert::{IntoApi, IntoStored};
use crate::error::{ConflictCode, Error, Resource, Result};
use crate::runtime::Inbox;
use crate::store::{ALL_TURNS, EnqueueOutcome, PendingCommand, SessionRecord, Store};

const MAX_NOTE_BYTES: usize = 20_000;
const MAX_QUEUED_PROMPTS: i64 = 1_000;
/// Watchers receive the whole queue at each change.
const MAX_QUEUED_BYTES: i64 = 4 << 20;

#[derive(Clone)]
pub struct SteeringService {
    pub(super) store: Store,
    pub(super) inbox: Inbox,
    pub(super) attachments: AttachmentService,
}

impl SteeringService {
    pub async fn send_prompt(
        &self,
        session: &SessionRecord,
        author: User,
        command_id: &CommandId,
        prompt: NewPrompt,
    ) -> Result<()> {
        let command = self.build_prompt_command(session, author, prompt).await?;
        if self.is_queue_full(&session.id, None).await? && !self.store.has_command(&session.id, command_id).await? {
            return Err(queue_full());
        }
        self.inbox.enqueue(&session.id, command_id, &command).await.map(drop)
    }

    /// Replaces the queued prompt `prompt_id`, or removes it if `prompt` is `None`.
    pub async fn replace_queued_prompt(
        &self,
        session: &SessionRecord,
        user: User,
        prompt_id: i64,
        prompt: Option<NewPrompt>,
    ) -> Result<()> {
        let queued = self.list_queued_prompts(&session.id).await?.into_iter().find(|pending| pending.id == prompt_id);
        if let Some(PendingCommand { command: Command::Prompt { author, .. }, .. }) = &queued
            && ![&author.id, &session.user_id].contains(&&user.id)
        {
            return Err(Error::Forbidden(messages::prompt_not_owned()));
        }
        let replacement = match prompt {
            Some(_) if self.is_queue_full(&session.id, Some(prompt_id)).await? => return Err(queue_full()),
            Some(prompt) => Some(self.build_prompt_command(session, user, prompt).await?),
            None => None,
        };
        match queued {
            Some(queued) if self.inbox.replace(&session.id, &queued, replacement.as_ref()).await? => Ok(()),
            _ => Err(Error::Conflict(ConflictCode::NotQueued, messages::prompt_not_queued())),
        }
    }

    /// Stops the running turn, or the one that is about to start.
    pub async fn stop_turn(&self, session_id: &SessionId, command_id: &CommandId) -> Result<()> {
        // In this order, a prompt that becomes a turn between the two reads is seen by one of them.
        let has_prompt = !self.list_queued_prompts(session_id).await?.is_empty();
        let session = self.store.get_session(session_id).await?;
        let turn = match session.activity {
            Activity::Idle if has_prompt => session.turns + 1,
            Activity::Idle => return Ok(()),
            Activity::Running | Activity::Waiting => session.turns,
        };
        self.inbox.enqueue(session_id, command_id, &Command::Stop { turn }).await.map(drop)
    }

    pub async fn answer_survey(&self, session: &Session, command_id: &CommandId, submission: Submission) -> Result<()> {
        let Submission { survey_id, answers, cancel } = submission;
        self.send_response(session, command_id, survey_id, |request| match request {
            UserInputRequest::Survey(_) if cancel => Ok(UserInputResponse::Survey(SurveyOutcome::Cancelled)),
            UserInputRequest::Survey(survey) => {
                let answers = survey.into_api().check(answers).map_err(Error::Invalid)?;
                Ok(UserInputResponse::Survey(SurveyOutcome::Answered(answers.into_stored())))
            }
            UserInputRequest::Approval(_) => Err(Error::NotFound(Resource::Survey)),
        })
        .await
    }

    pub async fn decide_approval(
        &self,
        session: &Session,
        caller: &Account,
        command_id: &CommandId,
        mut verdict: Verdict,
    ) -> Result<()> {
        verdict.note = verdict.note.filter(|note| !note.trim().is_empty());
        if verdict.note.as_ref().is_some_and(|note| note.len() > MAX_NOTE_BYTES) {
            return Err(Error::TooLarge(messages::note_too_long(MAX_NOTE_BYTES)));
        }
        self.send_response(session, command_id, verdict.approval_id.clone(), |request| {
            let UserInputRequest::Approval(approval) = request else { return Err(Error::NotFound(Resource::Approval)) };
            let approval = approval.into_api();
            if verdict.decision != Decision::Deny && approval.subject.needs_admin() && !caller.admin {
                return Err(Error::Forbidden(messages::admin_required_outside_sandbox()));
            }
            if verdict.decision == Decision::AllowKind && approval.kind.is_none() {
                return Err(Error::Invalid(messages::approval_once_only()));
            }
            Ok(UserInputResponse::Approval(verdict.into_stored()))
        })
        .await
    }

    /// Only the first response to a request takes effect.
    async fn send_response(
        &self,
        session: &Session,
        command_id: &CommandId,
        request_id: InputRequestId,
        build_response: impl FnOnce(UserInputRequest) -> Result<UserInputResponse>,
    ) -> Result<()> {
        let not_waiting = || Error::Conflict(ConflictCode::NotWaiting, messages::question_not_pending());
        let request = match self.store.find_last_of_kind(&session.id, ALL_TURNS, EventKind::UserInputRequested).await? {
            Some(Entry { event: Event::UserInputRequested { request, .. }, .. })
                if *request.id() == request_id && session.activity == Activity::Waiting =>
            {
                request
            }
            _ if self.store.has_command(&session.id, command_id).await? => return Ok(()),
            _ => return Err(not_waiting()),
        };
        let command = Command::Answer { request_id, response: build_response(request)? };
        match self.inbox.enqueue(&session.id, command_id, &command).await? {
            EnqueueOutcome::Accepted => Ok(()),
            EnqueueOutcome::AlreadyAnswered => Err(not_waiting()),
        }
    }

    async fn list_queued_prompts(&self, session_id: &SessionId) -> Result<Vec<PendingCommand>> {
        let mut commands = self.store.list_pending_commands(session_id).await?;
        commands.retain(|pending| matches!(pending.command, Command::Prompt { .. }));
        Ok(commands)
    }

    /// The prompt `replaced_id` does not count.
    async fn is_queue_full(&self, session_id: &SessionId, replaced_id: Option<i64>) -> Result<bool> {
        let (count, byte_count) = self.store.get_pending_size(session_id, replaced_id.unwrap_or(0)).await?;
        Ok(count >= MAX_QUEUED_PROMPTS || byte_count >= MAX_QUEUED_BYTES)
    }

    async fn build_prompt_command(
        &self,
        session: &SessionRecord,
        author: User,
        mut prompt: NewPrompt,
    ) -> Result<Command> {
        if prompt.text.trim().is_empty() && prompt.attachments.is_empty() {
            return Err(Error::Invalid(messages::prompt_empty()));
        }
        if prompt.text.len() > MAX_PROMPT_BYTES {
            return Err(Error::TooLarge(messages::prompt_too_large()));
        }
        prompt.attachments = self.attachments.validate_attachments(session, &author.id, prompt.attachments).await?;
        Ok(Command::Prompt { prompt: prompt.into_stored(), author: author.into_stored() })
    }
}

fn queue_full() -> Error {
    Error::Conflict(ConflictCode::QueueFull, messages::queue_full(MAX_QUEUED_PROMPTS, MAX_QUEUED_BYTES >> 20))
}
