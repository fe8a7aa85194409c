//! Classifies a shell script: each command by the rules, and the data that flows from one to the next.

mod call;
mod kind;
pub mod paths;
mod rules;
mod syntax;

use std::collections::{HashMap, HashSet};

use call::{Call, INTERPRETERS, SHELLS, file_name};
pub use kind::kind;
use protocol::chip::Risk;
pub use rules::in_code;
use syntax::{Command, SUBSTITUTION};

use crate::{Finding, table::fits};

const MAX_SCRIPT_BYTES: usize = 4 << 20;
/// Wrappers and scripts within scripts.
const MAX_NESTING: usize = 8;

const DOWNLOADERS: &str = "curl|wget|fetch|http|https|iwr|irm|invoke-webrequest|invoke-restmethod|nc|ncat";
const SENDERS: &str = "curl|wget|http|https|nc|ncat|netcat|socat|mail|mailx|sendmail|mutt|scp|sftp|ftp|rsync|ssh";
/// Options whose value is a key that the program uses or writes, and does not pass on.
const KEY_OPTIONS: &str = "-i|-o|-O|--output|--key|--cert|--cacert|--netrc-file|--exclude|--env-file|--kubeconfig";
const DATABASE_CLIENTS: &str = "psql|pgcli|mysql|mariadb|sqlite3|duckdb|sqlcmd|sqlplus|cqlsh|clickhouse*|mongo|mongosh|\
    redis-cli|valkey-cli|cockroach|bq|snowsql|wrangler|turso";
const PRINTERS: &str = "echo|printf|cat|grep|rg|ag";

/// Whether deleting a directory that a build makes again, such as `node_modules`, passes. It does for the agent, where a
/// finding interrupts the user; on a chip a finding only costs a key press.
#[derive(Clone, Copy, PartialEq)]
pub enum Caches {
    Expendable,
    Kept,
}

pub fn classify(script: &str, caches: Caches) -> Option<Finding> {
    CommandClassifier { caches, downloads: HashSet::new() }.script(script, 0)
}

/// Whether a command that matters to the gate can start with this word.
pub fn is_program(word: &str) -> bool {
    [SHELLS, INTERPRETERS, DOWNLOADERS, SENDERS, DATABASE_CLIENTS, PRINTERS, "find|printenv|tar|zip|base64"]
        .iter()
        .any(|programs| fits(programs, word))
        || call::is_wrapper(word)
        || rules::knows(word)
}

/// What earlier commands have put into a pipe.
#[derive(Default)]
struct Stream {
    /// The command that fetched or decoded it.
    untrusted: Option<String>,
    secret: Option<String>,
    text: String,
    /// It lists only caches.
    caches: bool,
}

struct CommandClassifier {
    caches: Caches,
    /// Names of the files that the script has fetched so far.
    downloads: HashSet<String>,
}

impl CommandClassifier {
    fn script(&mut self, source: &str, depth: usize) -> Option<Finding> {
        let Some(script) = (source.len() <= MAX_SCRIPT_BYTES).then(|| syntax::parse(source)).flatten() else {
            return Some(Finding::unchecked());
        };
        // A fork bomb is a function named `:`, so no single command in it looks wrong.
        if script.commands.iter().any(|command| command.words == [":"])
            && let Some((_, bomb)) = in_code(source).find(|(_, finding)| finding.risk == Risk::System)
        {
            return Some(bomb);
        }
        let mut streams = HashMap::<usize, Stream>::new();
        script.commands.iter().find_map(|command| {
            let stream = streams.entry(command.stream).or_default();
            stream.text += &command.input;
            if let Some(secret) = command.reads.iter().find(|path| paths::is("secret", path)) {
                stream.secret = Some(brief(std::slice::from_ref(secret)));
            }
            let finding = self.call(&command.words, stream, depth).or_else(|| of_redirects(command));
            if !command.overwrites.is_empty() && stream.untrusted.is_some() {
                self.downloads.extend(command.overwrites.iter().map(|path| file_name(path).to_owned()));
            }
            finding
        })
    }

    fn call(&mut self, words: &[String], stream: &mut Stream, depth: usize) -> Option<Finding> {
        let call = Call::new(words)?;
        if depth > MAX_NESTING {
            return Some(Finding::unchecked());
        }
        let found = |risk| Some(Finding::new(risk, &brief(words)));
        if let Some(inner) = call.wrapped().filter(|inner| !inner.is_empty()) {
            return rules::of_call(&call).and_then(found).or_else(|| self.wrapper(&call, inner, stream, depth + 1));
        }
        if rehearses(&call) || self.removes_only_caches(&call) {
            return None;
        }
        if let Some(risk) = rules::of_call(&call) {
            return found(risk);
        }
        if words[0].contains('/') && self.downloads.contains(file_name(&words[0])) {
            return found(Risk::RemoteCode);
        }
        if call.is("find") {
            return self.find(&call, stream, depth + 1);
        }
        if call.is(SHELLS) || call.is(INTERPRETERS) {
            return self.interpreter(&call, stream, depth + 1);
        }
        if call.is("ssh") && stream.secret.is_none() {
            return self.script(&std::mem::take(&mut stream.text), depth + 1);
        }
        if call.is(DATABASE_CLIENTS) {
            let input = std::mem::take(&mut stream.text);
            return call.args().chain([input.as_str()]).find_map(rules::in_query);
        }
        self.transfer(&call, stream)
    }

    fn wrapper(&mut self, call: &Call, inner: &[String], stream: &mut Stream, depth: usize) -> Option<Finding> {
        if call.is("xargs|parallel") && deletes(inner) {
            return (!stream.caches).then(|| Finding::new(Risk::Files, &brief(call.words)));
        }
        if call.is("ssh|watch") && inner[0].contains(' ') {
            return self.script(&inner.join(" "), depth);
        }
        self.call(inner, stream, depth)
    }

    fn removes_only_caches(&self, call: &Call) -> bool {
        self.caches == Caches::Expendable
            && call.is("rm|rimraf")
            && call.operands().iter().all(|path| paths::is("cache", path) || paths::is("output", path))
    }

    fn find(&mut self, call: &Call, stream: &mut Stream, depth: usize) -> Option<Finding> {
        let mut names = call.words.windows(2).filter(|pair| fits("-name|-iname", &pair[0])).peekable();
        stream.caches = self.caches == Caches::Expendable
            && names.peek().is_some()
            && names.all(|pair| paths::is("cache", &pair[1]))
            && !call.args().any(|word| fits("!|-not|-prune", word) || paths::is("outside", word));
        let mut actions = call.words.split(|word| fits("-exec|-execdir|-ok|-okdir", word)).skip(1);
        if call.has("-delete") || actions.clone().any(deletes) {
            return (!stream.caches).then(|| Finding::new(Risk::Files, &brief(call.words)));
        }
        actions.find_map(|action| self.call(action, stream, depth))
    }

    fn interpreter(&mut self, call: &Call, stream: &mut Stream, depth: usize) -> Option<Finding> {
        let inline = call.inline_code();
        let file = call.operands().first().copied().filter(|_| inline.is_none());
        let from_input = inline.is_none() && call.runs_input();
        let substituted = inline.as_deref().or(file).is_some_and(|code| code.trim().starts_with(SUBSTITUTION));
        if let Some(source) = stream.untrusted.as_ref().filter(|_| substituted || from_input) {
            return Some(Finding::new(Risk::RemoteCode, &format!("{source} … {}", call.program)));
        }
        if file.is_some_and(|file| self.downloads.contains(file_name(file))) {
            return Some(Finding::new(Risk::RemoteCode, &brief(call.words)));
        }
        let code = if substituted || from_input { std::mem::take(&mut stream.text) } else { inline? };
        if call.is(SHELLS) {
            self.script(&code, depth)
        } else {
            // A long script is usually editing source files, whose text may say anything; only its calls count.
            in_code(&code).map(|(_, finding)| finding).find(|finding| finding.evidence.contains(['.', '(']))
        }
    }

    /// Notes what an ordinary command adds to its stream, and catches a secret on its way out.
    fn transfer(&mut self, call: &Call, stream: &mut Stream) -> Option<Finding> {
        // A copy's last operand is where it goes.
        let sources = &call.words[..call.words.len() - usize::from(call.is("scp|rsync"))];
        let secret = sources.windows(2).any(|pair| !fits(KEY_OPTIONS, &pair[0]) && is_sent_secret(&pair[1]));
        if secret || call.is("env|printenv") || call.is("echo|printf") && call.args().any(names_secret_variable) {
            stream.secret = Some(brief(call.words));
        }
        let copies_locally = call.is("rsync|scp") && !call.args().last().is_some_and(|target| target.contains(':'));
        if let Some(source) = stream.secret.as_ref().filter(|_| call.is(SENDERS) && !copies_locally) {
            let evidence = if secret { source.clone() } else { format!("{source} … {}", call.program) };
            return Some(Finding::new(Risk::Secrets, &evidence));
        }
        if call.is(DOWNLOADERS) || call.is("base64") && call.has("-d|-D|--decode") {
            stream.untrusted = Some(call.program.clone());
            self.downloads.extend(call.operands().into_iter().map(|path| file_name(path).to_owned()));
        } else if call.is("echo|printf") {
            stream.text += &(call.args().skip_while(|word| word.starts_with('-')).collect::<Vec<_>>().join(" ") + "\n");
        }
        None
    }
}

fn of_redirects(command: &Command) -> Option<Finding> {
    let mut written = command.overwrites.iter().chain(&command.appends);
    let system =
        written.find(|path| paths::is("device", path) || paths::is("system", path) || fits("/dev/tcp/*", path));
    let data = || command.overwrites.iter().find(|path| paths::is("database", path) || paths::is("keystore", path));
    let (risk, path) = system.map(|path| (Risk::System, path)).or_else(|| data().map(|path| (Risk::Files, path)))?;
    Some(Finding::new(risk, &format!("> {path}")))
}

fn rehearses(call: &Call) -> bool {
    call.has("--dry-run|--dryrun|--help|--version|-whatif") && !call.has("--dry-run=none|--dry-run=false")
}

fn deletes(words: &[String]) -> bool {
    Call::new(words).is_some_and(|call| call.is("rm|unlink|shred"))
}

fn is_sent_secret(word: &str) -> bool {
    !word.contains("://") && !word.starts_with("--exclude") && !word.contains(' ') && paths::is("secret", word)
}

fn names_secret_variable(word: &str) -> bool {
    word.contains('$') && fits("*TOKEN*|*SECRET*|*PASSWORD*|*_KEY*", word)
}

/// The start of a command, which is all that evidence shows.
fn brief(words: &[String]) -> String {
    let start = words.iter().take(8).map(|word| &word[..word.floor_char_boundary(100)]);
    start.collect::<Vec<_>>().join(" ")
}
