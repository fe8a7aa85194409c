//! Chips from the model's `suggest_actions` call.

use std::collections::HashSet;

use protocol::chip::Chip;
use protocol::prompt::MAX_PROMPT_BYTES;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use crate::gated;

const MAX_LABEL_CHARS: usize = 200;

/// One entry of the call. A bare string is a prompt. A field that is missing, null or of the wrong type takes its default.
#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default, remote = "Self")]
pub struct Action {
    #[serde(deserialize_with = "or_default")]
    pub angle: Option<Angle>,
    #[serde(deserialize_with = "or_default")]
    pub label: String,
    /// Empty means the same as the label.
    #[serde(deserialize_with = "or_default")]
    pub prompt: String,
    #[serde(deserialize_with = "or_default")]
    pub recommended: bool,
    #[serde(deserialize_with = "or_default")]
    pub new_session: bool,
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Entry {
            Prompt(String),
            // The derived reader, which `remote = "Self"` makes an inherent function.
            Fields(#[serde(with = "Action")] Action),
        }
        Ok(match or_default(input)? {
            Some(Entry::Prompt(prompt)) => Self { prompt, ..Self::default() },
            Some(Entry::Fields(action)) => action,
            None => Self::default(),
        })
    }
}

/// The stance of an action. It makes the model offer different moves, and is never drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Angle {
    Cautious,
    Standard,
    Bold,
    Alternative,
    Stop,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(input: D) -> Result<T, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Field<T> {
        Valid(T),
        Invalid(IgnoredAny),
    }
    Ok(match Field::deserialize(input)? {
        Field::Valid(value) => value,
        Field::Invalid(_) => T::default(),
    })
}

/// At most `max` chips: the recommended pick, then the others in the model's order, then the stop.
///
/// Empty entries, repeated labels and repeated stances are dropped. The pick is the first entry marked so; it wins
/// over an earlier entry that it repeats, and the cap never drops it.
pub fn from_actions(actions: Vec<Action>, reply: &str, max: usize) -> Vec<Chip> {
    let mut actions: Vec<Action> = actions.into_iter().filter_map(Action::filled).collect();
    if let Some(pick) = actions.iter().position(|action| action.recommended) {
        actions[..=pick].rotate_right(1);
    }
    let (mut labels, mut angles) = (HashSet::new(), HashSet::new());
    actions.retain(|action| {
        let label = action.label.to_lowercase();
        !labels.contains(&label) && action.angle.is_none_or(|angle| angles.insert(angle)) && labels.insert(label)
    });
    for later in actions.iter_mut().skip(1) {
        later.recommended = false;
    }
    actions.sort_by_key(|action| action.angle == Some(Angle::Stop) && !action.recommended);
    actions
        .into_iter()
        .take(max)
        .map(|Action { label, prompt, recommended, new_session, .. }| Chip {
            recommended,
            new_session,
            ..gated(label, prompt, reply)
        })
        .collect()
}

impl Action {
    /// The action with a one-line label and a prompt, each standing in for the other. `None` if both are blank, or
    /// if the prompt is too long to send.
    fn filled(self) -> Option<Self> {
        let (label, prompt) = (self.label.trim(), self.prompt.trim());
        let label = match label {
            "" => crate::label::shortened(prompt),
            _ => label.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        let prompt = if prompt.is_empty() { label.clone() } else { prompt.to_owned() };
        let label = match label.char_indices().nth(MAX_LABEL_CHARS) {
            Some((cut, _)) => format!("{}…", &label[..cut]),
            None => label,
        };
        (1..=MAX_PROMPT_BYTES).contains(&prompt.len()).then_some(Self { label, prompt, ..self })
    }
}
