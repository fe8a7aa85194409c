//! Forks. Branch, edit, rerun, retry and restore all create one.

use std::sync::Arc;

use events::{ApprovalTarget, Command, Event, EventKind, PendingPrompt, UserInputRequest};
use ids::{CommandId, RestoreId, SessionId, UserId};
use protocol::family::Family;
use protocol::messages;
use protocol::restore::{Forked, Goal, NewFork};
use protocol::session::{Permission, Session, SessionOptions};
use protocol::settings::User;

use super::restores::RestoreService;
use super::workspaces::WorkspaceService;
use crate::convert::{IntoApi, IntoStored};
use crate::error::{Error, Result};
use crate::models::Models;
use crate::runtime::{ChangeNotification, Notifier, SessionRunners};
use crate::store::{self, Fork, SessionRecord, Store};

pub struct ForkService {
    pub(super) store: Store,
    pub(super) models: Arc<Models>,
    pub(super) runners: Arc<SessionRunners>,
    pub(super) notifier: Arc<Notifier>,
    pub(super) restores: RestoreService,
    pub(super) workspaces: WorkspaceService,
}

impl ForkService {
    /// The fork and its restore, if it has one, both take their id from `command_id`.
    pub async fn create_fork(
        &self,
        parent: &SessionRecord,
        user: User,
        command_id: &CommandId,
        new: NewFork,
    ) -> Result<Forked> {
        let is_owner = user.id == parent.user_id;
        let workspace_id = match &new.workspace_id {
            Some(id) => self.workspaces.get_workspace_or_default(&user.id, Some(id)).await?.id,
            None if is_owner => parent.workspace_id.clone(),
            None => return Err(Error::Forbidden(messages::fork_workspace_required())),
        };
        if parent.delegator_id.is_some() {
            return Err(Error::Invalid(messages::fork_of_subagent()));
        }
        let is_same_workspace = workspace_id == parent.workspace_id;
        let restores_now = new.restore_files == Some(true);
        if restores_now && !is_same_workspace {
            return Err(Error::Invalid(messages::restore_in_other_workspace()));
        }
        let mut options = if is_owner {
            self.get_turn_options(parent, new.before_turn).await?
        } else {
            // The fork inherits neither the owner's provider nor their full access.
            let model = self.models.get_default_model(&user.id, &self.store.get_settings(&user.id).await?).await?;
            SessionOptions { model, ..SessionOptions::default() }
        };
        if let Some(model) = new.model {
            options.model = Some(self.models.check_choice(&user.id, model).await?);
        }
        let fork = Fork {
            id: command_id.as_str().into(),
            user_id: user.id.clone(),
            checkout_id: match is_same_workspace {
                true => parent.checkout_id.clone(),
                false => store::get_main_checkout_id(&workspace_id),
            },
            workspace_id,
            parent_id: parent.id.clone(),
            before_turn: new.before_turn,
            keeps_files: new.restore_files == Some(false),
            options,
            first_command: match new.rerun {
                true => Some(self.build_rerun_command(&parent.id, new.before_turn, user).await?),
                false => None,
            },
        };
        fork.check_turn(parent)?;
        let restore_id = restores_now.then(|| RestoreId::from(command_id.as_str()));
        if let Some(restore_id) = &restore_id {
            let target = Goal::BeforeTurn(fork.before_turn);
            self.restores.restore_files(parent, restore_id, target, new.choices, Some(&fork)).await?;
        } else {
            self.store.create_fork(&fork).await?;
        }
        self.runners.ensure_runner(&fork.id);
        // The server that has the jobs of the other versions may have received the lease.
        self.notifier.notify(ChangeNotification::Inbox(fork.id.clone()));
        self.notifier.notify(ChangeNotification::Session(fork.id.clone()));
        Ok(Forked { id: fork.id, restore_id })
    }

    pub async fn get_fork_tree(&self, session: &Session, user_id: &UserId) -> Result<Family> {
        self.store.get_fork_tree(session, user_id).await
    }

    /// The options with which `turn` started, but never more access than `session` has now.
    async fn get_turn_options(&self, session: &SessionRecord, turn: u32) -> Result<SessionOptions> {
        let mut options = session.options.clone();
        let Some(prompt) = self.store.find_opening_prompt(&session.id, turn).await? else { return Ok(options) };
        let Some(recorded) = prompt.options.into_api() else {
            // Format 1 recorded no options, but only plan mode presents a plan.
            let requests = self.store.list_entries_of_kind(&session.id, turn..=turn, EventKind::UserInputRequested);
            options.plan_mode |= requests.await?.iter().any(|entry| is_plan_request(&entry.event));
            return Ok(options);
        };
        options.plan_mode = recorded.plan_mode;
        options.permission = match (recorded.permission, options.permission) {
            (Permission::ReadOnly, _) | (_, Permission::ReadOnly) => Permission::ReadOnly,
            (Permission::Workspace, _) | (_, Permission::Workspace) => Permission::Workspace,
            (Permission::Full, Permission::Full) => Permission::Full,
        };
        // After a failure, the user may have chosen another model in order to retry.
        let ending = self.store.find_last_of_kind(&session.id, turn..=turn, EventKind::TurnEnded).await?;
        let has_failed = ending.is_some_and(|entry| matches!(entry.event, Event::TurnEnded { failure: Some(_), .. }));
        if let Some(model) = recorded.model.filter(|_| !has_failed) {
            match self.models.check_choice(&session.user_id, model).await {
                // Its provider has been removed.
                Err(Error::Invalid(_)) => {}
                checked => options.model = Some(checked?),
            }
        }
        Ok(options)
    }

    async fn build_rerun_command(&self, session_id: &SessionId, turn: u32, author: User) -> Result<Command> {
        let prompt = self.store.find_opening_prompt(session_id, turn).await?;
        let prompt = prompt.ok_or_else(|| Error::Invalid(messages::rerun_turn_missing(turn)))?;
        let prompt = PendingPrompt { text: prompt.text, attachments: prompt.attachments, steer: false };
        Ok(Command::Prompt { prompt, author: author.into_stored() })
    }
}

fn is_plan_request(event: &Event) -> bool {
    let Event::UserInputRequested { request: UserInputRequest::Approval(approval), .. } = event else { return false };
    matches!(approval.target, ApprovalTarget::Plan { .. })
}
