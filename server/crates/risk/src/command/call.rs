//! A program with its arguments, and what it runs in turn: `sudo`, `xargs`, `ssh`, `sh -c`, `python -c`.

use crate::table::fits;

pub const SHELLS: &str = "sh|bash|zsh|dash|ksh|ash|fish|su|source|.|eval|cmd|powershell|pwsh|iex|invoke-expression";
pub const INTERPRETERS: &str = "python*|node|nodejs|deno|ruby|perl|php|lua|osascript|tsx|ts-node";

/// Programs that run their remaining arguments: the words that name one, its options that take a value, and how many
/// operands come before the command.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("sudo|doas|pkexec", "-u|-g|-h|-p|-C|-D|--user|--group", 0),
    ("env", "-u|-C|--unset|--chdir", 0),
    ("nice|ionice|watch|stdbuf", "-n|-c|--interval", 0),
    ("nohup|time|command|exec|builtin|setsid|busybox|strace|caffeinate|wsl", "", 0),
    ("timeout|chroot|flock|taskset", "-s|-k|-w|--signal|--kill-after", 1),
    ("xargs|parallel", "-n|-I|-P|-L|-d|-a|-s|-j|--max-args|--max-procs", 0),
    ("npx|bunx|pnpx|uvx", "-p|--package|--from", 0),
    ("bundle|npm|pnpm|yarn exec|dlx", "", 0),
    ("uv|poetry|pipenv|pdm|conda|pipx|heroku run", "-n|-a|--with|--app", 0),
    ("docker|podman|docker-compose exec|run", CONTAINER_OPTIONS, 1),
    ("docker|podman compose exec|run", CONTAINER_OPTIONS, 1),
    ("kubectl|oc exec", "-n|-c|--namespace|--container|--context", 1),
    ("ssh", "-i|-p|-l|-o|-F|-J|-L|-R|-D", 1),
];
const CONTAINER_OPTIONS: &str = "-e|-u|-w|-v|-p|--env|--user|--workdir|--volume|--name|--network|--platform";

/// Options whose value would otherwise be taken for the subcommand.
const LEADING_OPTIONS: &[(&str, &str)] = &[
    ("git", "-C|-c|--git-dir|--work-tree"),
    ("kubectl|oc|helm", "-n|--namespace|--context|--kube-context|--kubeconfig"),
    ("docker|podman|docker-compose", "-H|-f|-p|--host|--context|--file"),
    ("aws|gcloud|az", "--profile|--region|--project|--endpoint-url"),
];

#[derive(Clone)]
pub struct Call<'a> {
    /// In lower case, without its directory.
    pub program: String,
    pub words: &'a [String],
}

impl<'a> Call<'a> {
    pub fn new(words: &'a [String]) -> Option<Self> {
        let program = file_name(words.first()?).to_lowercase().trim_end_matches(".exe").to_owned();
        Some(Self { program, words })
    }

    pub fn is(&self, programs: &str) -> bool {
        fits(programs, &self.program)
    }

    pub fn args(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.words[1..].iter().map(String::as_str)
    }

    pub fn operands(&self) -> Vec<&'a str> {
        let valued = LEADING_OPTIONS.iter().find(|(programs, _)| self.is(programs)).map_or("", |row| row.1);
        let rest = skip_options(&self.words[1..], valued).iter().map(String::as_str);
        rest.filter(|word| !word.starts_with('-')).collect()
    }

    /// `-f` is also found in `-rf`, and `--force` in `--force=yes`.
    pub fn has(&self, flags: &str) -> bool {
        self.args().take_while(|word| *word != "--").any(|word| {
            let cluster = word.strip_prefix('-').filter(|rest| rest.bytes().all(|byte| byte.is_ascii_alphanumeric()));
            flags.split('|').any(|flag| match (flag.strip_prefix('-'), cluster) {
                (Some(letter), Some(cluster)) if letter.len() == 1 => cluster.contains(letter),
                (Some(_), _) => {
                    let word = word.to_lowercase();
                    flag.len() > 2 && word.split('=').take(1).chain([word.as_str()]).any(|name| fits(flag, name))
                }
                (None, _) => false,
            })
        })
    }

    /// The words of the command that this one runs, if it is a wrapper.
    pub fn wrapped(&self) -> Option<&'a [String]> {
        WRAPPERS.iter().find_map(|(name, valued, operands)| {
            let mut name = name.split(' ');
            name.next().filter(|programs| self.is(programs))?;
            let mut rest = skip_options(&self.words[1..], valued);
            for expected in name.chain(std::iter::repeat_n("*", *operands)) {
                let (_, after) = rest.split_first().filter(|(word, _)| fits(expected, word))?;
                rest = skip_options(after, valued);
            }
            let assignments = rest.iter().take_while(|word| word.contains('=') && !word.contains(' ')).count();
            Some(if self.is("command") && self.words.get(1).is_some_and(|flag| fits("-v|-V", flag)) {
                &[]
            } else {
                &rest[assignments..]
            })
        })
    }

    /// The program text that a shell or interpreter is given in its arguments.
    pub fn inline_code(&self) -> Option<String> {
        let rest = |at: usize| self.words.get(at..).map(|words| words.join(" ")).filter(|code| !code.is_empty());
        if self.is("eval|iex|invoke-expression") {
            return rest(1);
        }
        if self.is("cmd|powershell|pwsh") {
            return rest(self.args().position(|word| fits("/c|/k|-c|-command", &word.to_lowercase()))? + 2);
        }
        let letters: &[char] = if self.is(SHELLS) { &['c'] } else { &['c', 'e', 'r', 'p'] };
        let introduces = |word: &str| word.starts_with('-') && word.len() <= 4 && word.ends_with(letters);
        self.args().skip_while(|word| !introduces(word) && !fits("--eval|--command", word)).nth(1).map(str::to_owned)
    }

    /// Whether a shell or interpreter takes its program from standard input.
    pub fn runs_input(&self) -> bool {
        let first = self.args().find(|word| !word.starts_with('-') || fits("-|-s", word));
        first.is_none_or(|word| fits("-|-s|/dev/stdin", word))
    }
}

pub fn is_wrapper(program: &str) -> bool {
    WRAPPERS.iter().filter_map(|row| row.0.split(' ').next()).any(|programs| fits(programs, program))
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

fn skip_options<'a>(mut words: &'a [String], valued: &str) -> &'a [String] {
    while let Some(option) = words.first().filter(|word| word.starts_with('-')) {
        words = words.get(if fits(valued, option) { 2 } else { 1 }..).unwrap_or_default();
    }
    words
}
