//! Diffs.

use render::diff;

#[test]
fn a_change_has_numbers_colours_and_marked_words() {
    let html = diff("a.rs", "// <a>\nlet total = old;\n", "// <a>\nlet total = new;\n").0;
    let row = |side: &str, element: &str, word: &str| {
        format!("{side}=\"2\"><{element}><span class=\"hk\">let</span> total = <mark>{word}</mark>;</{element}>")
    };
    assert!(html.contains("data-old=\"1\" data-new=\"1\"><span><span class=\"hc\">// &lt;a&gt;</span>"), "{html}");
    assert!(html.contains(&row("removed\" data-old", "del", "old")), "{html}");
    assert!(html.contains(&row("added\" data-new", "ins", "new")), "{html}");
}

#[test]
fn distant_changes_are_separate_hunks() {
    let before: String = (0..1000).map(|n| format!("line {n}\n")).collect();
    let after = before.replace("line 10\n", "").replace("line 900\n", "甲\n乙\n");
    let html = diff("notes", &before, &after).0;
    assert_eq!((html.matches("diff-gap").count(), html.matches("data-old").count()), (1, 14));
}

#[test]
fn changed_line_endings_show() {
    assert!(diff("a", "x\r\n", "x\n").0.contains("<del>x<span class=\"diff-end\" data-end=\"crlf\">"));
    assert!(diff("a", "x\n", "x").0.contains("<ins>x<span class=\"diff-end\" data-end=\"none\">"));
    assert!(!diff("a", "x\r\n", "y\r\n").0.contains("diff-end"));
}

#[test]
fn what_is_left_out_is_said() {
    assert!(diff("a", "", &"x".repeat(5 << 20)).0.contains("data-note=\"too-large\""));
    assert!(diff("a", "", &"x\n".repeat(30_000)).0.contains("data-note=\"truncated\""));
    assert!(diff("a", "", &"好".repeat(10_000)).0.contains("data-end=\"cut\""));
}
