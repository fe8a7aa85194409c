//! A user's settings, and the bootstrap that the page loads first.

use std::sync::Arc;

use ids::UserId;
use protocol::messages;
use protocol::settings::{Bootstrap, Settings};
use protocol::team::Account;

use super::workspaces::WorkspaceService;
use crate::error::{Error, Result};
use crate::models::{self, Models};
use crate::runtime::{ChangeNotification, Notifier};
use crate::store::Store;

pub struct SettingsService {
    pub(super) store: Store,
    pub(super) models: Arc<Models>,
    pub(super) notifier: Arc<Notifier>,
    pub(super) workspaces: WorkspaceService,
    pub(super) is_team: bool,
}

impl SettingsService {
    pub async fn get_bootstrap(&self, account: Account) -> Result<Bootstrap> {
        let user_id = &account.user.id;
        let settings = self.store.get_settings(user_id).await?;
        // First, since it may wait for the lists of models.
        let default_model = self.models.get_default_model(user_id, &settings).await?;
        let (providers, workspaces, sessions, sandbox) = tokio::try_join!(
            self.models.list_providers(&account),
            self.workspaces.list_workspaces(user_id),
            self.store.list_sessions(user_id, false, None),
            async { Ok(sandbox::get_backend().await) },
        )?;
        Ok(Bootstrap { account, team: self.is_team, settings, providers, default_model, workspaces, sessions, sandbox })
    }

    pub async fn save_settings(&self, user_id: UserId, settings: &Settings) -> Result<()> {
        let limits = [
            ("max_chips", settings.max_chips, Settings::MAX_CHIPS),
            ("predict_timeout_secs", settings.predict_timeout_secs, Settings::MAX_PREDICT_TIMEOUT_SECS),
            ("predict_max_tokens", settings.predict_max_tokens, Settings::MAX_PREDICT_TOKENS),
            ("survey_timeout_secs", settings.survey_timeout_secs, Settings::MAX_SURVEY_TIMEOUT_SECS),
            ("step_limit", settings.step_limit, Settings::MAX_STEP_LIMIT),
        ];
        if let Some((name, _, max)) = limits.into_iter().find(|(_, value, max)| !(1..=*max).contains(value)) {
            return Err(Error::Invalid(messages::setting_out_of_range(name, max)));
        }
        models::check_settings(settings)?;
        self.store.save_settings(&user_id, settings.clone()).await?;
        self.notifier.notify(ChangeNotification::Bootstrap(Some(user_id)));
        Ok(())
    }
}
