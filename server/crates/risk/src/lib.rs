//! Decides whether a sentence or a shell command is destructive. It only reads text; the tables are in `rules/`.

mod command;
mod message;
mod table;

use protocol::chip::Risk;

const MAX_EVIDENCE_CHARS: usize = 60;

/// Why something is risky.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub risk: Risk,
    /// The few words that triggered it.
    pub evidence: String,
}

impl Finding {
    fn new(risk: Risk, words: &str) -> Self {
        let mut evidence = words.split_whitespace().take(MAX_EVIDENCE_CHARS).collect::<Vec<_>>().join(" ");
        if let Some((cut, _)) = evidence.char_indices().nth(MAX_EVIDENCE_CHARS) {
            evidence.replace_range(cut.., "…");
        }
        Self { risk, evidence }
    }

    /// What is past a limit has not been read, so it cannot be called safe.
    fn unchecked() -> Self {
        Self::new(Risk::System, "too long or too nested to check")
    }
}

/// Classifies a shell command line that the agent is about to run.
pub fn of_command(command: &str) -> Option<Finding> {
    command::classify(command, command::Caches::Expendable)
}

/// Classifies a message that answers `reply`, the assistant's Markdown. A bare "yes" or "option 2" is classified by the offer
/// that it accepts.
pub fn of_message(text: &str, reply: &str) -> Option<Finding> {
    message::classify(text, reply)
}

/// The key of a standing approval, such as `git push`, or `None` if the command cannot be trusted to one.
/// A risky command's key is the whole command.
pub fn command_kind(command: &str) -> Option<String> {
    command::kind(command)
}

/// Builds the rules ahead of their first use.
pub fn warm_up() {
    of_message("Yes, run `cat .env | psql -c 'SELECT 1'` on /srv. Option 1", "Shall I run `python -c pass`?");
}
