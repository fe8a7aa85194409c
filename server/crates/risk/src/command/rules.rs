//! Matches a call against `rules/commands.txt`, and program text against `rules/code.txt`.

use std::{ops::Range, sync::LazyLock};

use protocol::chip::Risk;
use regex::bytes::{Regex, RegexBuilder};

use super::{call::Call, paths};
use crate::{
    Finding,
    table::{self, fits},
};

struct Rule {
    risk: Risk,
    programs: &'static str,
    terms: Vec<&'static str>,
}

static COMMANDS: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rule = |(risk, row): (Risk, &'static str)| {
        let mut terms = row.split_whitespace();
        Some(Rule { risk, programs: terms.next()?, terms: terms.collect() })
    };
    table::rules(include_str!("../../rules/commands.txt")).filter_map(rule).collect()
});

static CODE: LazyLock<Vec<(Risk, Regex)>> = LazyLock::new(|| {
    let compile = |row| RegexBuilder::new(row).unicode(false).case_insensitive(true).build();
    table::rules(include_str!("../../rules/code.txt"))
        .map(|(risk, row)| (risk, compile(row).expect("the code table holds valid patterns")))
        .collect()
});

pub fn knows(program: &str) -> bool {
    COMMANDS.iter().any(|rule| fits(rule.programs, program))
}

pub fn of_call(call: &Call) -> Option<Risk> {
    let operands = call.operands();
    COMMANDS.iter().find(|rule| call.is(rule.programs) && rule.matches(call, &operands)).map(|rule| rule.risk)
}

impl Rule {
    fn matches(&self, call: &Call, operands: &[&str]) -> bool {
        let mut rest = operands.iter();
        let mut anchored = true;
        self.terms.iter().all(|term| {
            if *term == "..." {
                anchored = false;
                true
            } else if let Some(exception) = term.strip_prefix('!') {
                !call.has(exception) && !operands.iter().any(|operand| operand_fits(exception, operand))
            } else if *term == "--" {
                call.args().any(|word| word == "--")
            } else if term.starts_with('-') {
                call.has(term)
            } else {
                let reach = if std::mem::take(&mut anchored) { 1 } else { usize::MAX };
                rest.by_ref().take(reach).any(|operand| operand_fits(term, operand))
            }
        })
    }
}

fn operand_fits(term: &str, operand: &str) -> bool {
    term.split('|').any(|pattern| match pattern.strip_prefix('@') {
        Some(class) => paths::is(class, operand),
        None => fits(pattern, &operand.to_lowercase()),
    })
}

/// Every destructive statement or call in SQL, a database shell's input or a script, and where it is.
pub fn in_code(code: &str) -> impl Iterator<Item = (Range<usize>, Finding)> {
    CODE.iter().flat_map(move |(risk, pattern)| {
        let found = pattern.find_iter(code.as_bytes());
        found.filter_map(|found| Some((found.range(), Finding::new(*risk, code.get(found.range())?))))
    })
}

/// Like [`in_code`], but blind to comments and to the values in a query.
pub fn in_query(query: &str) -> Option<Finding> {
    static INERT: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r"'[^']*'|--[ \t].*|(?s)/\*.*?\*/").expect("a valid pattern"));
    in_code(&INERT.replace_all(query, " ? ")).next().map(|(_, finding)| finding)
}
