//! Chips from the model's call.

use protocol::chip::{Chip, Risk};
use serde_json::{Value, json};

fn chips(actions: Value, max: usize) -> Vec<Chip> {
    chips::from_actions(serde_json::from_value(actions).unwrap(), "", max)
}

fn labels(actions: Value, max: usize) -> Vec<String> {
    chips(actions, max).into_iter().map(|chip| chip.label).collect()
}

#[test]
fn the_pick_goes_first_the_stop_last_and_the_cap_keeps_the_pick() {
    let actions = json!([
        {"angle": "stop", "label": "Stop"},
        {"angle": "bold", "label": "Ship"},
        {"angle": "cautious", "label": "Test", "recommended": true},
        {"angle": "standard", "label": "Commit", "recommended": true},
    ]);
    assert_eq!(labels(actions.clone(), 5), ["Test", "Ship", "Commit", "Stop"]);
    assert_eq!(labels(actions.clone(), 1), ["Test"]);
    assert_eq!(chips(actions, 5).iter().filter(|chip| chip.recommended).count(), 1);
}

#[test]
fn empty_entries_and_repeats_are_dropped() {
    let actions = json!([
        {"label": " "},
        {"angle": "bold", "label": "Ship"},
        {"angle": "bold", "label": "Deploy"},
        {"angle": "standard", "label": "ship"},
        {"label": "Test"},
        {"label": "Lint"},
    ]);
    assert_eq!(labels(actions, 5), ["Ship", "Test", "Lint"]);
}

#[test]
fn odd_fields_take_their_defaults() {
    let actions = json!([
        {"angle": "daring", "label": "Ship", "prompt": null, "recommended": "maybe", "colour": 1},
        {"angle": null, "label": 7, "prompt": "Hand over", "new_session": true},
    ]);
    let found = chips(actions, 5);
    let fields: Vec<_> = found.iter().map(|chip| (&*chip.label, &*chip.prompt, chip.new_session)).collect();
    assert_eq!(fields, [("Ship", "Ship", false), ("Hand over", "Hand over", true)]);
}

#[test]
fn a_bare_string_is_a_prompt_and_other_odd_entries_are_dropped() {
    assert_eq!(labels(json!(["Run the tests", null, 7, [], {"label": "Ship"}]), 5), ["Run the tests", "Ship"]);
}

#[test]
fn the_gate_reads_label_and_prompt() {
    let actions = json!([{"label": "Tidy", "prompt": "Run rm -rf src"}, {"label": "rm -rf src", "prompt": "Tidy"}]);
    let risks: Vec<_> = chips(actions, 5).iter().map(|chip| chip.risk).collect();
    assert_eq!(risks, [Some(Risk::Files); 2]);
}
