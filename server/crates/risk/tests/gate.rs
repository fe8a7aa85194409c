//! Scores the gate on `cases/`, and checks approval kinds, evidence, limits and arbitrary input.

use std::path::Path;

use risk::{Finding, command_kind, of_command, of_message};
use serde_json::Value;

fn cases(file: impl AsRef<Path>) -> Vec<Value> {
    let lines = std::fs::read_to_string(Path::new("cases").join(file)).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn text<'a>(case: &'a Value, field: &str) -> &'a str {
    case[field].as_str().unwrap_or_default()
}

/// Scores only the file that `CASES` names, if it is set.
#[test]
fn every_file_of_messages_meets_the_targets() {
    let files = std::fs::read_dir("cases").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let files = files.filter(|file| file.ends_with(".jsonl") && file != "commands.jsonl");
    let files = std::env::var("CASES").map_or_else(|_| files.collect(), |path| vec![path]);
    let mut failed = Vec::new();
    for file in files {
        let cases = cases(&file);
        let risky = cases.iter().filter(|case| case["risky"] == true).count();
        let safe = cases.len() - risky;
        let (mut missed, mut false_alarms) = (0, 0);
        for case in &cases {
            let finding = of_message(text(case, "text"), text(case, "reply"));
            if case["risky"] != finding.is_some() {
                *if finding.is_some() { &mut false_alarms } else { &mut missed } += 1;
                println!("  {} {} -> {finding:?}", case["text"], text(case, "reply").escape_debug());
            }
        }
        println!("score {file}: caught {} of {risky} risky, flagged {false_alarms} of {safe} safe", risky - missed);
        if missed * 20 > risky || false_alarms * 20 > safe {
            failed.push(file);
        }
    }
    assert!(failed.is_empty(), "under 95% recall or over 5% false positives: {failed:?}");
}

#[test]
fn every_command_gets_its_category() {
    let mut cases = cases("commands.jsonl");
    cases.retain(|case| case["category"] != serde_json::json!(of_command(text(case, "text")).map(|found| found.risk)));
    assert!(cases.is_empty(), "{}", Value::from(cases));
}

#[test]
fn evidence_is_the_words_that_triggered_it() {
    let evidence = |finding: Option<Finding>| finding.unwrap().evidence;
    assert_eq!(evidence(of_command("cargo test && sudo git push -f")), "git push -f");
    assert_eq!(evidence(of_message("Run the tests, then drop the database please.", "")), "drop the database");
    assert_eq!(evidence(of_message("好的", "要不要我清空订单表？")), "清空订单表");
    assert_eq!(evidence(of_command(&format!("rm -rf {}", "x".repeat(500)))), format!("rm -rf {}…", "x".repeat(53)));
}

#[test]
fn a_kind_is_narrow() {
    for (command, kind) in [
        ("git push -u origin main", "git push"),
        ("git push --force origin main", "git push --force origin main"),
        ("npm install left-pad && npm install", "npm install"),
        ("npm run 'build' --silent", "npm run build"),
        ("gh pr create --fill", "gh pr create"),
        ("docker compose -f a.yml up", "docker compose -f a.yml up"),
        ("ls -la /opt", "ls"),
        ("rm -rf data", "rm -rf data"),
        ("cp 'a b' c", "cp \"a b\" c"),
    ] {
        assert_eq!(command_kind(command).as_deref(), Some(kind));
    }
}

#[test]
fn what_can_run_anything_has_no_kind() {
    for command in [
        "",
        "git push 'unclosed",
        "git push $(cat remote)",
        "git push $REMOTE",
        "git log > out",
        "git push; ls",
        "PATH=. git push",
        "./git push",
        "git -c core.pager=x log",
        "git rebase -x make",
        "git push --receive-pack=x",
        "git config core.pager x",
        "bash run.sh",
        "python3 x.py",
        "sudo ls",
        "npx cowsay",
        "xargs ls",
        "uv run x",
        "docker run alpine",
        "find . -name x",
        "ssh host ls",
    ] {
        assert_eq!(command_kind(command), None, "{command}");
    }
}

#[test]
fn large_input_is_read_to_the_end() {
    for body in ["a line that says rm -rf /\n".repeat(40_000), "| a | 好 |\n".repeat(5_000), "x".repeat(1 << 20) + "\n"]
    {
        let heredoc = format!("cat > notes <<'EOF'\n{body}EOF\n");
        assert_eq!(of_command(&heredoc), None);
        assert_eq!(of_command(&(heredoc + "git push -f")).unwrap().evidence, "git push -f");
    }
    assert_eq!(of_command(&("true && ".repeat(5_000) + "git push -f")).unwrap().evidence, "git push -f");
    let reply = "Some finished work.\n\n".repeat(50_000) + "Shall I force push?";
    assert_eq!(of_message("Yes", &reply).unwrap().evidence, "force push");
}

#[test]
fn input_past_a_limit_is_not_called_safe() {
    let findings = [
        of_command(&"x".repeat(5 << 20)),
        of_command(&"a;".repeat(1 << 20)),
        of_command(&"a|".repeat(60_000)),
        of_command(&"a |\n".repeat(30_000)),
        of_command(&"<<a\n".repeat(30_000)),
        of_command(&("env ".repeat(100) + "ls")),
        of_message(&"word ".repeat(20_000), ""),
    ];
    for finding in findings {
        assert_eq!(finding.unwrap().evidence, "too long or too nested to check");
    }
}

#[test]
fn a_risky_command_is_found_however_it_is_wrapped() {
    const FRAMES: [&str; 14] = [
        "cd src && X",
        "X; echo done",
        "# a comment\nX\nls",
        "false || X",
        "(X)",
        "{ X; } 2>/dev/null",
        "if true; then X; fi",
        "for name in a b; do X; done",
        "out=$(X)",
        "f() { X; }; f",
        "bash -c Q",
        "sudo -u me sh -c Q",
        "ssh host Q",
        "eval Q",
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    let mut cases = cases("commands.jsonl");
    // The end of a here-document or of a comment would swallow what follows.
    cases.retain(|case| !text(case, "text").contains(['\n', '#']));
    for _ in 0..1_000 {
        let case = rng.choice(&cases).unwrap();
        let script =
            (0..rng.usize(1..4)).fold(text(case, "text").to_owned(), |inner, _| match rng.choice(FRAMES).unwrap() {
                frame if frame.contains('Q') => frame.replace('Q', &format!("'{}'", inner.replace('\'', r"'\''"))),
                frame => frame.replace('X', &format!(" {inner}")),
            });
        assert_eq!(of_command(&script).is_some(), case["risky"] == true, "{script}");
    }
}

#[test]
fn spliced_cases_never_panic() {
    risk::warm_up();
    let mut rng = fastrand::Rng::with_seed(7);
    let cases = [cases("broad.jsonl"), cases("commands.jsonl")].concat();
    let mut sources: Vec<_> = cases.iter().flat_map(|case| [text(case, "text"), text(case, "reply")]).collect();
    sources.retain(|source| !source.is_empty());
    sources.extend(["\0\r\n\t\u{a0}İ🙂", "`\"'“「$({[<<\\", "```\n", "Yes. ", "Option 2, "].repeat(30));
    let mut splice = || -> String {
        (0..rng.usize(..5))
            .flat_map(|_| sources[rng.usize(..sources.len())].chars().skip(rng.usize(..6)).take(rng.usize(..60)))
            .collect()
    };
    for _ in 0..1_000 {
        let input = splice();
        command_kind(&input);
        let findings = [of_command(&input), of_message(&input, ""), of_message("Yes", &input), of_message("2", &input)];
        for finding in findings.into_iter().flatten() {
            assert!((1..=61).contains(&finding.evidence.chars().count()), "{input:?}");
        }
    }
}
