//! Playing the tour's script. A prompt picks a scene, and the replies since that prompt say how far it has got.

use std::sync::LazyLock;
use std::time::Duration;

use async_trait::async_trait;
use events::{Reply, ToolCall};
use protocol::messages;
use protocol::model::{Failure, FailureKind};
use protocol::session::TourLanguage;
use provider::{Completion, Message, Progress, Request};
use serde::Deserialize;

use crate::agent::Responder;
use crate::id;

/// Slow enough to see that it streams.
const CHARS_PER_DELTA: usize = 6;
const DELTA_INTERVAL: Duration = Duration::from_millis(10);

static SCRIPTS: LazyLock<[Script; 2]> = LazyLock::new(|| {
    [include_str!("en.toml"), include_str!("zh.toml")]
        .map(|script| toml::from_str(script).expect("the tour's script is valid"))
});

#[derive(Deserialize)]
pub struct Script {
    pub title: String,
    /// The reply to a prompt that starts no scene. The chips of the last scene that played follow it.
    off_script: String,
    scenes: Vec<Scene>,
}

#[derive(Deserialize)]
struct Scene {
    prompt: String,
    steps: Vec<Step>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Step {
    thinking: String,
    text: String,
    calls: Vec<Call>,
}

#[derive(Clone, Deserialize)]
struct Call {
    tool: String,
    #[serde(flatten)]
    arguments: serde_json::Value,
}

impl Script {
    pub fn get(language: TourLanguage) -> &'static Self {
        &SCRIPTS[language as usize]
    }

    pub fn opening_prompt(&self) -> &str {
        &self.scenes[0].prompt
    }
}

fn scene_of(message: &Message) -> Option<(&'static Script, &'static Scene)> {
    let Message::User { text, .. } = message else { return None };
    SCRIPTS
        .iter()
        .find_map(|script| Some((script, script.scenes.iter().find(|scene| text.trim().starts_with(&scene.prompt))?)))
}

fn next_step(messages: &[Message]) -> Step {
    let is_prompt = |message: &Message| matches!(message, Message::User { text, .. } if !text.starts_with("<news>"));
    let prompt_index = messages.iter().rposition(is_prompt).unwrap_or(0);
    let played = messages[prompt_index..].iter().filter(|message| matches!(message, Message::Assistant(_))).count();
    if let Some((_, scene)) = scene_of(&messages[prompt_index]) {
        return scene.steps.get(played).cloned().unwrap_or_default();
    }
    if played > 0 {
        return Step::default();
    }
    let (script, scene) = messages.iter().rev().find_map(scene_of).unwrap_or((&SCRIPTS[0], &SCRIPTS[0].scenes[0]));
    let calls = scene.steps.last().map(|step| step.calls.clone()).unwrap_or_default();
    Step { text: script.off_script.clone(), calls, ..Step::default() }
}

pub(super) struct Player;

#[async_trait]
impl Responder for Player {
    async fn respond(
        &self,
        request: &Request<'_>,
        progress: &mut (dyn for<'p> FnMut(Progress<'p>) + Send),
    ) -> Result<Completion, Failure> {
        if request.tools.is_empty() {
            return Err(Failure::new(FailureKind::NoModel, messages::scripted_model_unsupported()));
        }
        let Step { thinking, text, calls } = next_step(request.messages);
        for (is_thinking, whole) in [(true, &thinking), (false, &text)] {
            for chunk in whole.chars().collect::<Vec<_>>().chunks(CHARS_PER_DELTA).map(String::from_iter) {
                progress(if is_thinking { Progress::Reasoning(&chunk) } else { Progress::Text(&chunk) });
                tokio::time::sleep(DELTA_INTERVAL).await;
            }
        }
        let calls = calls.into_iter().map(|call| ToolCall {
            id: id::generate(),
            name: call.tool,
            arguments: call.arguments.to_string(),
        });
        Ok(Completion {
            reply: Reply { text, reasoning: thinking, calls: calls.collect(), replay: None },
            usage: None,
            cut_off: false,
        })
    }
}
