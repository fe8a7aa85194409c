//! Names the kind of command that a standing approval covers.

use super::{
    Caches,
    call::{Call, INTERPRETERS, SHELLS},
    syntax,
};
use crate::table::fits;

/// The kind is the program alone.
const READERS: &str = "ls|cat|head|tail|wc|grep|stat|du|df|ps|ping|dig|nslookup|echo|pwd|uname";
/// The kind is the program and its subcommand. For any other program it is the whole command.
const TOOLS: &str = "git|npm|pnpm|yarn|bun|cargo|rustup|go|pip|pip3|uv|poetry|bundle|gem|composer|dotnet|mvn|gradle|\
    make|just|apt|apt-get|brew|docker|podman|kubectl|helm|terraform|systemctl|gh|aws";
/// Subcommands that say little without the next word.
const GROUPS: &str = "run|run-script|compose|container|image|volume|remote|stash|submodule|worktree|mod|pip|tool";
const RUNS_ANYTHING: &str = "awk|gawk|sed|find|vi|vim|nvim|emacs|less|script|expect|tmux|screen|at|java|ssh";
const SUBCOMMANDS_THAT_RUN_ANYTHING: &str = "exec|x|dlx|eval|config|foreach|bisect|filter-branch|difftool|api|alias";
const OPTIONS_THAT_RUN_ANYTHING: &str = "--exec*|--upload-pack|--receive-pack|--config|--eval|--script-shell|\
    --node-options|--template|--open-files-in-pager|--post-renderer|-exec|-toolexec";

pub fn kind(source: &str) -> Option<String> {
    let script = syntax::parse(source).filter(|script| script.plain)?;
    let risky = super::classify(source, Caches::Kept).is_some();
    let mut kinds = script.commands.iter().map(|command| of_call(&Call::new(&command.words)?, risky));
    let first = kinds.next()??;
    kinds.all(|kind| kind.as_ref() == Some(&first)).then_some(first)
}

fn of_call(call: &Call, risky: bool) -> Option<String> {
    let words = call.words;
    let subcommand = call.args().next().unwrap_or_default();
    let runs_anything = words[0].contains('/')
        || [SHELLS, INTERPRETERS, RUNS_ANYTHING].iter().any(|programs| call.is(programs))
        || call.wrapped().is_some()
        || call.has(OPTIONS_THAT_RUN_ANYTHING)
        || call.is("git") && fits("rebase|clone|grep", subcommand) && call.has("-x|-c|-u|-O")
        || call.is(TOOLS) && subcommand.starts_with('-')
        || call.is(TOOLS) && call.args().take(2).any(|word| fits(SUBCOMMANDS_THAT_RUN_ANYTHING, word));
    if runs_anything {
        return None;
    }
    let length = match () {
        _ if risky => words.len(),
        _ if call.is(READERS) => 1,
        _ if call.is("gh|aws") || call.is(TOOLS) && fits(GROUPS, subcommand) => 3,
        _ if call.is(TOOLS) => 2,
        _ => words.len(),
    };
    // An option where the last subcommand should be leaves the kind unknown, so it is the whole command.
    let named = words.get(..length).filter(|named| !named.iter().any(|word| word.starts_with('-'))).unwrap_or(words);
    let quoted = |word: &String| if word.contains([' ', '"']) { format!("{word:?}") } else { word.clone() };
    Some(named.iter().map(quoted).collect::<Vec<_>>().join(" "))
}
