//! What the model receives besides the conversation: a prefix that stays fixed, and updates when something changes.

use events::{ContextKind, Event, Prefix};
use files::Root;
use protocol::session::{Permission, SessionOptions};

use super::{FileNotices, History, TurnConfig};
use crate::error::Result;
use crate::tools::{Checkout, ToolRegistry};

const INSTRUCTIONS_FILE: &str = "AGENTS.md";
const MAX_INSTRUCTIONS_BYTES: usize = 64 << 10;

const ASKING: &str = " When decisions are the user's, ask them all at once with do_a_survey.";
const SUBAGENT_ROLE: &str = "\nYou are a subagent. The message comes from another agent, and you cannot ask anyone. \
Your last reply is all that it gets: make it a complete report.\n";

/// What files have to tell the model.
pub(super) struct FileContext {
    instructions: Option<String>,
    skills: Option<String>,
}

pub(super) async fn read_file_context(checkout: &Checkout, config: &TurnConfig) -> Result<FileContext> {
    let library = config.library.clone();
    let read = move |files: &Root| FileContext {
        instructions: read_project_instructions(files),
        skills: library.listing(files),
    };
    Ok(checkout.with_files(read).await?)
}

/// The events that bring the model up to date before a request. Usually there are none.
pub(super) fn build_updates(
    history: &History,
    checkout: &Checkout,
    tools: &ToolRegistry,
    files: FileContext,
    notices: &mut FileNotices,
    config: &TurnConfig,
) -> Vec<Event> {
    let (asking, role) = if config.is_subagent { ("", SUBAGENT_ROLE) } else { (ASKING, "") };
    let system = include_str!("system_prompt.md")
        .replace("{asking}", asking)
        .replace("{os}", std::env::consts::OS)
        .replace("{root}", &checkout.root.root().to_string_lossy())
        + role;
    let prefix = Prefix { system, tools: tools.list_specs() };
    let mut events = Vec::from_iter((history.prefix.as_ref() != Some(&prefix)).then_some(Event::Prefix(prefix)));

    // Each kind: what holds now, or else what to say if something else held before.
    let kinds = [
        (ContextKind::Date, Some(format!("Today is {}.", jiff::ZonedDateTime::now().date())), ""),
        (ContextKind::Instructions, files.instructions, "AGENTS.md is gone. Its instructions no longer apply."),
        (ContextKind::Skills, files.skills, "There are no skills any more."),
        (ContextKind::Files, notices.difference.clone(), "The files match this conversation again."),
        (
            ContextKind::Mode,
            describe_mode(&config.options).map(str::to_owned),
            "You may change files in the workspace now. Commands run in the sandbox.",
        ),
    ];
    for (kind, current, retraction) in kinds {
        let previous = history.context_updates.get(&kind);
        if let Some(text) = current.or_else(|| previous.map(|_| retraction.to_owned()))
            && previous != Some(&text)
        {
            events.push(Event::ContextUpdate { kind, text });
        }
    }
    events.extend(notices.restores.take().map(|text| Event::ContextUpdate { kind: ContextKind::Restore, text }));
    events
}

fn read_project_instructions(root: &Root) -> Option<String> {
    let text = root.read_plain(&root.resolve(INSTRUCTIONS_FILE).ok()?, MAX_INSTRUCTIONS_BYTES).ok()?;
    Some(format!("The project's {INSTRUCTIONS_FILE} gives you these instructions:\n\n{}", text.trim()))
}

/// None for the mode that the tools' own descriptions assume.
fn describe_mode(options: &SessionOptions) -> Option<&'static str> {
    match (options.plan_mode, options.permission) {
        (true, _) => {
            Some("Plan mode is on: change nothing. Investigate, then call present_plan. Do not call suggest_actions.")
        }
        (_, Permission::ReadOnly) => {
            Some("This session is read-only: files cannot be changed, by tools or by commands.")
        }
        (_, Permission::Full) => {
            Some("This session has full access: you may change files, and commands run outside the sandbox.")
        }
        (_, Permission::Workspace) => None,
    }
}
