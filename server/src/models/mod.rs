//! The providers that a user can reach, and the model behind a choice.

mod environment;
mod saved;
mod side_request;

use std::sync::Arc;

use async_trait::async_trait;
use ids::UserId;
use protocol::messages::{self, Message};
use protocol::model::{Failure, FailureKind, ModelChoice, ModelInfo, Preset, Provider};
use protocol::settings::Settings;
use protocol::team::Account;

use self::environment::Environment;
pub use self::environment::list_environment_endpoints;
pub use self::side_request::SideRequest;
use crate::agent::{Model, ModelResolver, Responder};
use crate::error::{Error, Result};
use crate::secret::MasterKey;
use crate::store::Store;

const MAX_MODEL_ID_BYTES: usize = 500;
const MAX_ADDRESS_BYTES: usize = 2_000;

pub struct Models {
    store: Store,
    key: MasterKey,
    environment: Environment,
    /// The guided tour's.
    scripted: Source,
}

/// A provider, and what answers for it. That is missing when its stored key cannot be decrypted.
#[derive(Clone)]
pub struct Source {
    pub provider: Provider,
    pub responder: Option<Arc<dyn Responder>>,
}

impl Models {
    pub fn new(store: Store, key: MasterKey, scripted: Source) -> anyhow::Result<Self> {
        Ok(Self { store, key, scripted, environment: Environment::read()? })
    }

    pub async fn list_providers(&self, account: &Account) -> Result<Vec<Provider>> {
        let shown =
            |provider: Provider| Provider { fixed: provider.fixed || (provider.shared && !account.admin), ..provider };
        Ok(self.list_available_providers(&account.user.id).await?.into_iter().map(shown).collect())
    }

    async fn list_available_providers(&self, user_id: &UserId) -> Result<Vec<Provider>> {
        Ok(self.list_sources(user_id).await?.into_iter().map(|source| source.provider).collect())
    }

    /// The user's choice while its provider exists, else `SWITCHBACK_MODEL`, else the first real model on offer.
    pub async fn get_default_model(&self, user_id: &UserId, settings: &Settings) -> Result<Option<ModelChoice>> {
        let mut providers = self.list_available_providers(user_id).await?;
        let exists = |choice: &&ModelChoice| providers.iter().any(|provider| provider.id == choice.provider_id);
        if let Some(choice) =
            settings.default_model.as_ref().filter(exists).cloned().or_else(|| self.environment.named_model())
        {
            return Ok(Some(choice));
        }
        if self.environment.wait_for_first_listing().await {
            providers = self.list_available_providers(user_id).await?;
        }
        Ok(providers.into_iter().filter(|provider| provider.preset != Preset::Scripted).find_map(|provider| {
            let model = provider.models.into_iter().next()?.id;
            Some(ModelChoice { provider_id: provider.id, model, effort: None })
        }))
    }

    /// Any model id passes, since a provider need not list all that it serves.
    pub async fn check_choice(&self, user_id: &UserId, choice: ModelChoice) -> Result<ModelChoice> {
        check_model_id(&choice.model)?;
        if !self.list_available_providers(user_id).await?.iter().any(|provider| provider.id == choice.provider_id) {
            return Err(Error::Invalid(messages::provider_unknown(choice.provider_id)));
        }
        Ok(choice)
    }

    /// Asks the environment's providers for their models, until each has answered.
    pub async fn list_environment_models(&self, on_listed: impl Fn()) {
        self.environment.list_models(on_listed).await;
    }

    async fn list_sources(&self, user_id: &UserId) -> Result<Vec<Source>> {
        let mut sources = self.environment.list_sources();
        sources.extend(self.store.list_providers(user_id).await?.into_iter().map(|stored| self.saved_source(stored)));
        sources.push(self.scripted.clone());
        Ok(sources)
    }
}

#[async_trait]
impl ModelResolver for Models {
    async fn resolve_model(
        &self,
        user_id: &UserId,
        choice: Option<&ModelChoice>,
        settings: &Settings,
    ) -> Result<Result<Model, Failure>> {
        let failure = |kind, message| Ok(Err(Failure::new(kind, message)));
        let choice = match choice {
            Some(choice) => Some(choice.clone()),
            None => self.get_default_model(user_id, settings).await?,
        };
        let Some(choice) = choice else {
            return failure(FailureKind::NoModel, messages::model_not_configured());
        };
        let source =
            self.list_sources(user_id).await?.into_iter().find(|source| source.provider.id == choice.provider_id);
        let Some(Source { provider, responder }) = source else {
            return failure(FailureKind::NoModel, messages::provider_removed());
        };
        let Some(responder) = responder else {
            return failure(FailureKind::Auth, messages::stored_key_unreadable());
        };
        let account = self.store.get_account(user_id).await?;
        if account.disabled {
            return failure(FailureKind::Account, messages::owner_disabled());
        }
        if let Some(limit) = account.monthly_tokens.filter(|_| provider.preset != Preset::Scripted)
            && self.store.get_month_tokens(user_id).await? >= limit
        {
            return failure(FailureKind::Account, messages::monthly_limit_reached(limit));
        }
        let listed = provider.models.into_iter().find(|model| model.id == choice.model);
        let info = listed.unwrap_or(ModelInfo { id: choice.model, ..ModelInfo::default() });
        Ok(Ok(Model { info, effort: choice.effort, responder }))
    }
}

/// A choice may outlive its provider, so only its form is checked.
pub fn check_settings(settings: &Settings) -> Result<()> {
    let choices = [&settings.default_model, &settings.optimize_model, &settings.predict_model].into_iter().flatten();
    choices.flat_map(|choice| [choice.provider_id.as_str(), &choice.model]).try_for_each(check_model_id)
}

fn check_model_id(id: &str) -> Result<()> {
    if id.trim().is_empty() || id.len() > MAX_MODEL_ID_BYTES || id.contains(char::is_control) {
        return Err(Error::Invalid(messages::model_id_invalid(MAX_MODEL_ID_BYTES)));
    }
    Ok(())
}

/// Without its trailing slash, or the `/chat/completions` that people paste with it.
fn check_base_url(address: &str) -> Result<String, Message> {
    let address = address.trim().trim_end_matches('/').trim_end_matches("/chat/completions");
    match url::Url::parse(address) {
        _ if address.len() > MAX_ADDRESS_BYTES => Err(messages::url_too_long(MAX_ADDRESS_BYTES)),
        Ok(url) if !url.username().is_empty() || url.password().is_some() => Err(messages::url_contains_credentials()),
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(address.to_owned()),
        _ => Err(messages::url_scheme()),
    }
}
