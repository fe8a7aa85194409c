//! `format.json` is the snapshot of the stored JSON. Add to it; never change a value that has been released.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use events::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use strum::VariantArray;

static SNAPSHOT: LazyLock<Value> = LazyLock::new(|| serde_json::from_str(include_str!("format.json")).unwrap());

/// The samples set every optional field, so a renamed or removed field changes the output.
fn assert_round_trip<T: Serialize + DeserializeOwned>(name: &str) -> Vec<T> {
    let values: Vec<T> = serde_json::from_value(SNAPSHOT[name].clone()).unwrap();
    for (value, expected) in values.iter().zip(SNAPSHOT[name].as_array().unwrap()) {
        assert_eq!(serde_json::to_string(value).unwrap(), expected.to_string(), "{name}");
    }
    values
}

#[test]
fn every_event_is_written_as_in_the_snapshot() {
    let events = assert_round_trip::<Event>("Event");
    for event in &events {
        let tag = json!(event).as_object().unwrap().keys().next().unwrap().clone();
        assert_eq!(<&str>::from(event.kind()), tag);
    }
    let covered = BTreeSet::from_iter(events.iter().map(|event| <&str>::from(event.kind())));
    assert_eq!(covered, BTreeSet::from_iter(EventKind::VARIANTS.iter().map(<&str>::from)));
}

#[test]
fn every_json_column_is_written_as_in_the_snapshot() {
    macro_rules! assert_round_trips {
        ($($name:ident),*) => { $(assert_round_trip::<$name>(stringify!($name));)* };
    }
    assert_round_trips!(
        Entry,
        ApprovalTarget,
        SurveyOutcome,
        Command,
        Delta,
        SessionOptions,
        Sharing,
        Job,
        Settings,
        ProviderConfig,
        McpDefinition,
        RestoreTarget,
        RestoreEffect,
        Journal
    );
}

#[test]
fn every_enum_has_the_spellings_in_the_snapshot() {
    macro_rules! list_variants {
        ($($name:ident),*) => { json!({ $(stringify!($name): $name::VARIANTS),* }) };
    }
    let variants = list_variants!(
        Activity,
        BlobReferenceKind,
        ChangeKind,
        ContextKind,
        CredentialKind,
        Decision,
        Effort,
        FailureKind,
        InviteKind,
        OmissionReason,
        Permission,
        PredictionSource,
        Preset,
        Purpose,
        QuestionKind,
        ReasoningField,
        Risk,
        Role,
        SurveyMode,
        TodoStatus,
        TurnStatus
    );
    assert_eq!(variants, SNAPSHOT["enums"]);
}

#[test]
fn overlapping_calls_keep_their_own_output() {
    let output = |call_id: &str, text: &str| Delta::CallOutput { call_id: call_id.into(), text: text.into() };
    let (mut partial, mut cursor) = (Partial::after(3), Cursor::default());
    [output("a", "1"), output("b", "2"), output("a", "1 3")].into_iter().for_each(|delta| partial.apply(delta));
    assert_eq!(partial.read_since(&mut cursor), [output("a", "1 3"), output("b", "2")]);
    assert_eq!(partial.read_since(&mut cursor), []);
}

#[test]
fn output_saved_in_format_1_belongs_to_the_running_call() {
    let mut partial = Partial::after(3);
    partial.apply(serde_json::from_str(r#"{"output": "Compiling"}"#).unwrap());
    assert_eq!(partial.get_call_output(&"any".into()), "Compiling");
}
