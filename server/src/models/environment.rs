//! Providers that environment variables name.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use ids::ProviderId;
use protocol::model::{ModelChoice, ModelInfo, Preset, Provider};
use provider::Endpoint;
use tokio::sync::watch;

use super::{Source, check_base_url};
use crate::environment::variable;

const KEY_VARIABLES: [(&str, Preset); 4] = [
    ("DEEPSEEK_API_KEY", Preset::Deepseek),
    ("OPENAI_API_KEY", Preset::Openai),
    ("ANTHROPIC_API_KEY", Preset::Anthropic),
    ("OPENROUTER_API_KEY", Preset::Openrouter),
];
/// How long a page that has no model yet waits for the first lists.
const FIRST_LISTING_TIMEOUT: Duration = Duration::from_secs(3);
const FIRST_RETRY_DELAY: Duration = Duration::from_secs(5);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(10 * 60);

pub(super) struct Environment {
    providers: Vec<EnvironmentProvider>,
    /// `SWITCHBACK_MODEL`.
    model: Option<String>,
}

struct EnvironmentProvider {
    id: ProviderId,
    endpoint: Endpoint,
    /// None until the provider was asked once.
    models: watch::Sender<Option<Vec<ModelInfo>>>,
}

impl Environment {
    pub(super) fn read() -> anyhow::Result<Self> {
        let fixed = |name: &str, preset, base_url, key: Option<String>| EnvironmentProvider {
            id: name.to_lowercase().into(),
            endpoint: Endpoint { preset, base_url, api_key: key.map(Into::into) },
            models: watch::Sender::new(None),
        };
        let mut providers = Vec::new();
        let address = variable("OPENAI_BASE_URL");
        if let Some(address) = &address {
            let address = check_base_url(address)
                .map_err(|problem| anyhow::anyhow!("OPENAI_BASE_URL is not valid. {problem}"))?;
            providers.push(fixed("OPENAI_BASE_URL", Preset::Compatible, address, variable("OPENAI_API_KEY")));
        }
        for (name, preset) in KEY_VARIABLES {
            // With an address, OPENAI_API_KEY is that server's key and goes nowhere else.
            if let Some(key) = variable(name).filter(|_| preset != Preset::Openai || address.is_none()) {
                providers.push(fixed(name, preset, preset.base_url().unwrap_or_default().to_owned(), Some(key)));
            }
        }
        Ok(Self { providers, model: variable("SWITCHBACK_MODEL") })
    }

    pub(super) fn list_sources(&self) -> Vec<Source> {
        let named = self.named_model();
        let source = |fixed: &EnvironmentProvider| {
            let Endpoint { preset, base_url, api_key } = fixed.endpoint.clone();
            let mut models = fixed.models.borrow().clone().unwrap_or_default();
            if let Some(named) =
                named.as_ref().filter(|named| named.provider_id == fixed.id && !fixed.lists(&named.model))
            {
                models.insert(0, ModelInfo { id: named.model.clone(), ..ModelInfo::default() });
            }
            let (id, name, has_key) = (fixed.id.clone(), preset.name().to_owned(), api_key.is_some());
            let provider = Provider { id, name, preset, base_url, has_key, fixed: true, shared: true, models };
            Source { provider, responder: Some(Arc::new(fixed.endpoint.clone())) }
        };
        self.providers.iter().map(source).collect()
    }

    /// `SWITCHBACK_MODEL`, at the provider that lists it or else at the first.
    pub(super) fn named_model(&self) -> Option<ModelChoice> {
        let model = self.model.clone()?;
        let provider = self.providers.iter().find(|fixed| fixed.lists(&model)).or(self.providers.first())?;
        Some(ModelChoice { provider_id: provider.id.clone(), model, effort: None })
    }

    /// Waits a little for providers that have not been asked yet. False when there were none.
    pub(super) async fn wait_for_first_listing(&self) -> bool {
        let unasked: Vec<_> = self.providers.iter().filter(|fixed| fixed.models.borrow().is_none()).collect();
        let asked = unasked.iter().map(async |fixed| drop(fixed.models.subscribe().wait_for(Option::is_some).await));
        let _ = tokio::time::timeout(FIRST_LISTING_TIMEOUT, join_all(asked)).await;
        !unasked.is_empty()
    }

    pub(super) async fn list_models(&self, on_listed: impl Fn()) {
        let list = async |fixed: &EnvironmentProvider| {
            let mut delay = FIRST_RETRY_DELAY;
            loop {
                let listed = fixed.endpoint.models().await;
                fixed.models.send_replace(Some(listed.clone().unwrap_or_default()));
                match listed {
                    Ok(_) => return on_listed(),
                    Err(failure) if delay == FIRST_RETRY_DELAY && self.model.is_none() => {
                        tracing::warn!("{} did not list its models: {}", fixed.endpoint.preset.name(), failure.message);
                    }
                    Err(_) => {}
                }
                tokio::time::sleep(delay).await;
                delay = (delay * 2).min(MAX_RETRY_DELAY);
            }
        };
        join_all(self.providers.iter().map(list)).await;
    }
}

/// What this process's environment names.
pub fn list_environment_endpoints() -> anyhow::Result<Vec<Endpoint>> {
    Ok(Environment::read()?.providers.into_iter().map(|fixed| fixed.endpoint).collect())
}

impl EnvironmentProvider {
    fn lists(&self, model: &str) -> bool {
        self.models.borrow().iter().flatten().any(|listed| listed.id == model)
    }
}
