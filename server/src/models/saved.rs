//! Providers that are added in Settings. Their keys are sealed before they reach the database.

use std::sync::Arc;

use events::ProviderConfig;
use ids::{ProviderId, UserId};
use protocol::messages;
use protocol::model::{ModelInfo, Preset, Provider, ProviderForm};
use protocol::team::Account;
use provider::Endpoint;

use super::{Models, Source, check_base_url, check_model_id};
use crate::agent::Responder;
use crate::convert::{IntoApi, IntoStored};
use crate::error::{Error, Resource, Result};
use crate::store::ProviderRecord;
use crate::text;

const MAX_NAME_CHARS: usize = 80;
const MAX_MODELS: usize = 5_000;
/// All of a user's are read before each request to a model.
const MAX_PROVIDERS: usize = 100;
const MAX_KEY_BYTES: usize = 16_000;

impl Models {
    /// The connection test.
    pub async fn fetch_models(&self, account: &Account, form: &ProviderForm) -> Result<Vec<ModelInfo>> {
        self.build_endpoint(account, form).await?.models().await.map_err(Error::Provider)
    }

    /// `new_id` is for a form that edits no provider.
    pub async fn save_provider(&self, account: &Account, new_id: ProviderId, form: ProviderForm) -> Result<Provider> {
        let Endpoint { preset, base_url, api_key } = self.build_endpoint(account, &form).await?;
        if form.models.len() > MAX_MODELS {
            return Err(Error::TooLarge(messages::too_many_models(MAX_MODELS)));
        }
        form.models.iter().try_for_each(|model| check_model_id(&model.id))?;
        let id = form.id.unwrap_or(new_id);
        let saved = self.store.list_providers(&account.user.id).await?;
        if saved.len() >= MAX_PROVIDERS && saved.iter().all(|saved| saved.id != id) {
            return Err(Error::TooLarge(messages::too_many_providers(MAX_PROVIDERS)));
        }
        let name = text::excerpt(if form.name.trim().is_empty() { preset.name() } else { &form.name }, MAX_NAME_CHARS);
        let sealed_key = api_key.map(|key| self.key.seal(&id, &key));
        let stored = ProviderRecord {
            id,
            shared: form.shared,
            sealed_key,
            config: ProviderConfig { name, preset: preset.into_stored(), base_url, models: form.models.into_stored() },
        };
        self.store.save_provider(&account.user.id, &stored).await?;
        Ok(self.saved_source(stored).provider)
    }

    pub(super) fn saved_source(&self, stored: ProviderRecord) -> Source {
        let ProviderRecord { id, shared, config: ProviderConfig { name, preset, base_url, models }, sealed_key } =
            stored;
        let (preset, models) = (preset.into_api(), models.into_api());
        let has_key = sealed_key.is_some();
        let api_key = sealed_key.and_then(|sealed| self.key.open(&id, &sealed));
        let is_usable = api_key.is_some() == has_key;
        let endpoint: Arc<dyn Responder> = Arc::new(Endpoint { preset, base_url: base_url.clone(), api_key });
        Source {
            provider: Provider { id, name, preset, base_url, has_key, fixed: false, shared, models },
            responder: is_usable.then_some(endpoint),
        }
    }

    pub async fn delete_provider(&self, account: &Account, id: &ProviderId) -> Result<()> {
        self.store.delete_provider(&self.get_editable_provider(account, id).await?.id).await
    }

    async fn get_editable_provider(&self, account: &Account, id: &ProviderId) -> Result<ProviderRecord> {
        let saved = self.store.list_providers(&account.user.id).await?.into_iter().find(|saved| saved.id == *id);
        match saved.ok_or(Error::NotFound(Resource::Provider))? {
            saved if saved.shared && !account.admin => {
                Err(Error::Forbidden(messages::admin_required_for_shared_provider()))
            }
            saved => Ok(saved),
        }
    }

    /// A member may bring a key for a hosted service, or for an address that an admin has set.
    async fn is_approved(&self, user_id: &UserId, preset: Preset, base_url: &str) -> Result<bool> {
        let is_hosted = preset.needs_key() && preset.base_url() == Some(base_url);
        Ok(is_hosted
            || self
                .list_available_providers(user_id)
                .await?
                .iter()
                .any(|provider| provider.shared && provider.base_url == base_url))
    }

    async fn build_endpoint(&self, account: &Account, form: &ProviderForm) -> Result<Endpoint> {
        if form.preset == Preset::Scripted {
            return Err(Error::Invalid(messages::scripted_provider_built_in()));
        }
        let base_url = check_base_url(&form.base_url).map_err(Error::Invalid)?;
        if !account.admin && (form.shared || !self.is_approved(&account.user.id, form.preset, &base_url).await?) {
            return Err(Error::Forbidden(messages::admin_required_for_provider_url()));
        }
        let saved = match &form.id {
            Some(id) => Some(self.get_editable_provider(account, id).await?),
            None => None,
        };
        let api_key = match (form.api_key.as_deref().map(str::trim), saved) {
            (Some(key), _) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                return Err(Error::Invalid(messages::key_invalid()));
            }
            (Some(key), _) if key.len() > MAX_KEY_BYTES => {
                return Err(Error::Invalid(messages::key_too_long(MAX_KEY_BYTES)));
            }
            (Some(key), _) => (!key.is_empty()).then(|| key.into()),
            // Otherwise anyone at the page could have a stored key sent to a server of their own.
            (None, Some(saved)) if saved.sealed_key.is_some() && saved.config.base_url != base_url => {
                return Err(Error::Invalid(messages::key_required_for_new_url()));
            }
            (None, Some(ProviderRecord { id, sealed_key: Some(sealed), .. })) => {
                Some(self.key.open(&id, &sealed).ok_or_else(|| Error::Invalid(messages::stored_key_unreadable()))?)
            }
            (None, _) => None,
        };
        Ok(Endpoint { preset: form.preset, base_url, api_key })
    }
}
