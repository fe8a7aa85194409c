//! The guided tour: a scripted model that drives the real agent loop, and the project that it works on.

mod script;

use std::sync::Arc;

use protocol::model::{ModelChoice, ModelInfo, Preset, Provider};

use self::script::Player;
pub use self::script::Script;
use crate::models::Source;

const PROVIDER_ID: &str = "tour";
const MODEL_ID: &str = "scripted";

/// Paths and contents. Each start of the tour resets these files.
pub const PROJECT_FILES: &[(&str, &str)] = &[
    ("README.md", include_str!("project/README.md")),
    ("greet.sh", include_str!("project/greet.sh")),
    ("test.sh", include_str!("project/test.sh")),
];

pub fn build_source() -> Source {
    let provider = Provider {
        id: PROVIDER_ID.into(),
        name: Preset::Scripted.name().into(),
        preset: Preset::Scripted,
        base_url: String::new(),
        has_key: false,
        fixed: true,
        shared: true,
        models: vec![ModelInfo { id: MODEL_ID.into(), ..ModelInfo::default() }],
    };
    Source { provider, responder: Some(Arc::new(Player)) }
}

pub fn get_model() -> ModelChoice {
    ModelChoice { provider_id: PROVIDER_ID.into(), model: MODEL_ID.into(), effort: None }
}
