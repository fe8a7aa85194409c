//! Suggestion chips, from a model's call or from the structure of its reply.

mod actions;
mod chinese;
mod cues;
mod english;
mod extract;
mod label;
mod language;
mod menu;
mod outline;
mod rule;
mod text;

pub use actions::{Action, Angle, from_actions};
use protocol::chip::Chip;

/// The longest sentence that the extractor puts in the user's mouth.
const MAX_PROMPT_CHARS: usize = 240;

/// At most `max` chips for what the end of `reply` offers, with no model call. A recommended one comes first.
pub fn from_reply(reply: &str, max: usize) -> Vec<Chip> {
    let (blocks, verbatim) = outline::outline(reply);
    let actions = extract::drafts(&blocks).into_iter().map(|draft| Action {
        label: label::shortened(&verbatim.restore(&draft.label)),
        prompt: verbatim.restore(&draft.prompt),
        recommended: draft.recommended,
        ..Action::default()
    });
    from_actions(actions.filter(|action| action.prompt.chars().count() <= MAX_PROMPT_CHARS).collect(), reply, max)
}

/// Builds the rule tables, so that the first turn does not wait for them.
pub fn warm_up() {
    cues::warm_up();
    english::warm_up();
    chinese::warm_up();
    label::warm_up();
    risk::warm_up();
}

/// A plain chip whose prompt and label have both been through the risk gate.
fn gated(label: String, prompt: String, reply: &str) -> Chip {
    let finding = risk::of_message(&prompt, reply).or_else(|| risk::of_message(&label, reply));
    let (risk, risk_evidence) = finding.map(|finding| (finding.risk, finding.evidence)).unzip();
    Chip { label, prompt, risk, risk_evidence, recommended: false, new_session: false }
}
