//! Adding, testing and removing providers.

use std::sync::Arc;

use ids::ProviderId;
use protocol::model::{ModelList, Provider, ProviderForm};
use protocol::team::Account;

use crate::error::Result;
use crate::models::Models;
use crate::runtime::{ChangeNotification, Notifier};

#[derive(Clone)]
pub struct ProviderService {
    pub(super) models: Arc<Models>,
    pub(super) notifier: Arc<Notifier>,
}

impl ProviderService {
    /// `new_id` is used unless `form` edits an existing provider.
    pub async fn save_provider(&self, caller: &Account, new_id: ProviderId, form: ProviderForm) -> Result<Provider> {
        let provider = self.models.save_provider(caller, new_id, form).await?;
        self.notifier.notify(ChangeNotification::Bootstrap(None));
        Ok(provider)
    }

    pub async fn test_provider(&self, caller: &Account, form: &ProviderForm) -> Result<ModelList> {
        Ok(ModelList { models: self.models.fetch_models(caller, form).await? })
    }

    pub async fn delete_provider(&self, caller: &Account, id: &ProviderId) -> Result<()> {
        self.models.delete_provider(caller, id).await?;
        self.notifier.notify(ChangeNotification::Bootstrap(None));
        Ok(())
    }

    /// Returns once every provider that an environment variable configures has listed its models.
    pub(super) async fn list_environment_models(self) {
        self.models.list_environment_models(|| self.notifier.notify(ChangeNotification::Bootstrap(None))).await;
    }
}
