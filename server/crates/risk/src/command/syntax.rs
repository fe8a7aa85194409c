//! Parses a shell script into its simple commands, with quoting removed.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// Stands in a word for the output of a command or process substitution.
pub const SUBSTITUTION: &str = "$()";
/// The parser reports progress every hundred steps; this allows tens of thousands of commands.
const MAX_PROGRESS_REPORTS: usize = 5_000;
/// The parser looks ahead, and with unclosed here-documents does so to the end again and again.
const MAX_READS_OF_SOURCE: usize = 16;
const CHUNK_BYTES: usize = 1 << 10;
/// An error after a pipeline costs the parser the square of its length, with no report in between.
const MAX_PIPES: usize = 500;
const MAX_EXPANSION_BYTES: usize = 64;
/// The syntax whose effect can be read from its words alone.
const PLAIN_NODES: &[&str] = &[
    "program",
    "list",
    "pipeline",
    "command",
    "command_name",
    "word",
    "number",
    "string",
    "string_content",
    "raw_string",
    "concatenation",
    "comment",
];

#[derive(Default)]
pub struct Command {
    pub words: Vec<String>,
    /// A here-document or here-string.
    pub input: String,
    pub reads: Vec<String>,
    pub overwrites: Vec<String>,
    pub appends: Vec<String>,
    /// Commands that can pass data to each other, by pipe or substitution, have the same stream.
    pub stream: usize,
}

pub struct Script {
    /// A command comes after those that feed it.
    pub commands: Vec<Command>,
    /// No error, expansion, assignment, redirect or control flow.
    pub plain: bool,
}

enum Step<'tree> {
    Enter { node: Node<'tree>, stream: Option<usize>, redirects: Vec<Node<'tree>> },
    Emit(Command),
}

/// `None` if the script is too complex to parse quickly.
pub fn parse(source: &str) -> Option<Script> {
    let tree = tree(source)?;
    let mut script = Script { commands: Vec::new(), plain: !tree.root_node().has_error() };
    // An explicit stack, because a long `&&` chain is a deep tree.
    let mut steps = vec![Step::Enter { node: tree.root_node(), stream: None, redirects: Vec::new() }];
    while let Some(step) = steps.pop() {
        let (node, mut stream, mut redirects) = match step {
            Step::Enter { node, stream, redirects } => (node, stream, redirects),
            Step::Emit(command) => {
                script.commands.push(command);
                continue;
            }
        };
        let kind = node.kind();
        let children = children(node);
        script.plain &= PLAIN_NODES.contains(&kind);
        if matches!(kind, "command" | "pipeline" | "redirected_statement") {
            stream.get_or_insert(node.id());
        }
        redirects.extend(children.iter().filter(|child| child.kind().ends_with("_redirect")));
        // The grammar hangs the redirects of `a && b > file` on the whole list, but they belong to `b`.
        let heir = match kind {
            "redirected_statement" => node.child_by_field_name("body"),
            "list" | "pipeline" | "negated_command" => children.last().copied(),
            _ => None,
        };
        if heir.is_none() && (matches!(kind, "command" | "ERROR") || !redirects.is_empty()) {
            let words = words(&children, source);
            let mut command = Command { words, stream: stream.unwrap_or(node.id()), ..Command::default() };
            redirects.drain(..).for_each(|redirect| command.redirect(redirect, source));
            steps.push(Step::Emit(command));
        }
        for node in children.into_iter().rev() {
            let redirects = if Some(node) == heir { std::mem::take(&mut redirects) } else { Vec::new() };
            steps.push(Step::Enter { node, stream, redirects });
        }
    }
    Some(script)
}

fn tree(source: &str) -> Option<Tree> {
    if has_long_pipeline(source) {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar suits this version of the parser");
    let mut reports = 0;
    let mut budget = |_: &ParseState| {
        reports += 1;
        if reports > MAX_PROGRESS_REPORTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut chunks_left = (source.len() / CHUNK_BYTES + 64) * MAX_READS_OF_SOURCE;
    let mut read = |at: usize, _| {
        let rest = source.as_bytes().get(at..).unwrap_or_default();
        chunks_left = chunks_left.saturating_sub(usize::from(!rest.is_empty()));
        &rest[..if chunks_left == 0 { 0 } else { rest.len().min(CHUNK_BYTES) }]
    };
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut budget)));
    tree.filter(|_| chunks_left > 0)
}

fn has_long_pipeline(source: &str) -> bool {
    let mut pipes = 0;
    source.lines().map(str::trim).any(|line| {
        // A row of a Markdown table, in a here-document, also ends in a bar.
        let goes_on = line.is_empty() || line.ends_with(['|', '\\']) && !line.starts_with('|');
        let so_far = pipes + line.split('|').skip(1).filter(|stage| !stage.is_empty()).count();
        pipes = if goes_on { so_far + usize::from(line.ends_with('|')) } else { 0 };
        so_far.max(pipes) > MAX_PIPES
    })
}

impl Command {
    fn redirect(&mut self, node: Node, source: &str) {
        let children = children(node);
        let mut words = words(&children, source).into_iter();
        match node.kind() {
            "herestring_redirect" => self.input.extend(words.next()),
            "heredoc_redirect" => {
                let body = children.iter().filter(|child| child.kind() == "heredoc_body");
                self.input.extend(body.map(|body| text(*body, source)));
            }
            _ => {
                let operator = node.children(&mut node.walk()).find(|child| !child.is_named());
                match operator.map_or("", |operator| operator.kind()) {
                    "<" => self.reads.extend(words.next()),
                    ">>" | "&>>" => self.appends.extend(words.next()),
                    _ => self.overwrites.extend(words.next()),
                }
            }
        }
        // Arguments may follow a redirect.
        self.words.extend(words);
    }
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn text<'a>(node: Node, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

fn words(nodes: &[Node], source: &str) -> Vec<String> {
    nodes.iter().filter_map(|node| word(*node, source)).collect()
}

fn word(node: Node, source: &str) -> Option<String> {
    let raw = text(node, source);
    Some(match node.kind() {
        "command_name" | "concatenation" => words(&children(node), source).concat(),
        "string" => {
            // The parts leave out the line breaks between them.
            let mut joined = String::new();
            let mut at = node.start_byte() + 1;
            for part in children(node) {
                joined += source.get(at..part.start_byte()).unwrap_or_default();
                joined.extend(word(part, source));
                at = part.end_byte();
            }
            joined
        }
        "word" | "number" => unescape(raw, |_| true),
        "string_content" => unescape(raw, |next| "\"\\$`".contains(next)),
        "raw_string" | "ansi_c_string" => raw.trim_start_matches('$').trim_matches('\'').to_owned(),
        "command_substitution" | "process_substitution" => SUBSTITUTION.to_owned(),
        "simple_expansion" | "expansion" | "arithmetic_expansion" | "brace_expression" => {
            raw[..raw.floor_char_boundary(MAX_EXPANSION_BYTES)].to_owned()
        }
        _ => return None,
    })
}

fn unescape(raw: &str, escapable: impl Fn(char) -> bool) -> String {
    let mut chars = raw.chars().peekable();
    std::iter::from_fn(|| match chars.next()? {
        '\\' => chars.next_if(|next| escapable(*next)).or(Some('\\')),
        other => Some(other),
    })
    .collect()
}
