//! Scores the extractor on the labelled replies in `cases/`.

use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    reply: String,
    expect: Vec<Vec<String>>,
}

/// Whether each entry is matched by a prompt of its own.
fn all_matched(entries: &[Vec<String>], prompts: &[String]) -> bool {
    let Some((keywords, entries)) = entries.split_first() else { return true };
    (0..prompts.len()).any(|at| {
        keywords.iter().any(|keyword| prompts[at].contains(keyword))
            && all_matched(entries, &[&prompts[..at], &prompts[at + 1..]].concat())
    })
}

/// The share of the cases in a file that come out right. Prints every chip.
fn accuracy(name: &str) -> f64 {
    let file = std::fs::read_to_string(std::path::Path::new("cases").join(name)).unwrap();
    let cases: Vec<Case> = file.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let right = cases.iter().filter(|case| {
        let chips = chips::from_reply(&case.reply, 5);
        let prompts: Vec<String> = chips.iter().map(|chip| chip.prompt.to_lowercase()).collect();
        let extra = usize::from(!case.expect.is_empty());
        let is_right = prompts.len() <= case.expect.len() + extra && all_matched(&case.expect, &prompts);
        let shown: Vec<String> = chips
            .iter()
            .map(|chip| format!("[{}{}] {}", if chip.recommended { "*" } else { "" }, chip.label, chip.prompt))
            .collect();
        println!("{} {name} {:?} => {}", if is_right { "right" } else { "WRONG" }, case.reply, shown.join(" "));
        is_right
    });
    let right = right.count();
    println!("score {name}: {right} of {}", cases.len());
    right as f64 / cases.len() as f64
}

/// Scores only the file that `CASES` names, if it is set.
#[test]
fn every_file_is_at_least_85_percent_right() {
    let files = std::fs::read_dir("cases").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let files = files.filter(|file| file.ends_with(".jsonl"));
    let files = std::env::var("CASES").map_or_else(|_| files.collect(), |path| vec![path]);
    let scores: Vec<(f64, String)> = files.into_iter().map(|file| (accuracy(&file), file)).collect();
    assert!(!scores.is_empty() && scores.iter().all(|(score, _)| *score >= 0.85), "{scores:?}");
}
