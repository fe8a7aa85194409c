//! A turn's bar, which opens to one bar per step.

use ids::SessionId;
use leptos::prelude::*;
use protocol::timeline::{StepKind, TimedStep, TimedTurn};

use super::detail::detail;
use crate::format;
use crate::i18n::{t, tr};
use crate::state::use_pane;
use crate::ui::Fold;

const CLASSES: [&str; 3] = ["model", "tool", "waiting"];

fn class_of(kind: StepKind) -> &'static str {
    match kind {
        StepKind::Model | StepKind::Compaction => "model",
        StepKind::Tool | StepKind::Subagent => "tool",
        StepKind::Waiting => "waiting",
    }
}

/// The colours, with the time that each takes on this page.
#[component]
pub fn Legend(turns: Memo<Vec<TimedTurn>>) -> impl IntoView {
    let names = [t("Model", "模型"), t("Tools", "工具"), t("Waiting for you", "等你处理")];
    let entry = move |(class, name)| {
        let time = move || format::precise_duration(turns.read().iter().map(|turn| time_in(turn, class)).sum());
        view! { <li class="row"><span class=format!("swatch {class}")></span>{name} " " <b>{time}</b></li> }
    };
    view! { <ul class="legend plain-list">{CLASSES.into_iter().zip(names).map(entry).collect_view()}</ul> }
}

/// Time that steps share counts once.
fn time_in(turn: &TimedTurn, class: &str) -> u64 {
    let (mut total, mut reached) = (0, 0);
    for step in turn.steps.iter().filter(|step| class_of(step.kind) == class) {
        let end = reached.max(step.offset_ms + step.duration_ms);
        total += end - reached.max(step.offset_ms);
        reached = end;
    }
    total
}

#[component]
pub fn TurnRow(
    session_id: StoredValue<SessionId>,
    turns: Memo<Vec<TimedTurn>>,
    number: u32,
    /// Renders the timeline of the session with the given id.
    subagent_timeline: fn(SessionId) -> AnyView,
) -> impl IntoView {
    let pane = use_pane();
    let turn = Memo::new(move |_| turns.read().iter().find(|turn| turn.number == number).cloned());
    let steps = move || turn.read().as_ref().map(|turn| turn.steps.clone()).unwrap_or_default();
    let line = move || {
        let longest = turns.read().iter().map(|turn| turn.duration_ms).max().unwrap_or(0);
        let TimedTurn { prompt, duration_ms, steps, .. } = turn.get()?;
        Some(cells(number.to_string(), prompt, &steps, longest, duration_ms))
    };
    let step_row = move |first: TimedStep| {
        let (seq, subagent) = (first.seq, first.subagent.clone());
        let step =
            Signal::derive(move || steps().into_iter().find(|step| step.seq == seq).unwrap_or_else(|| first.clone()));
        let line = move || {
            let (step, whole) = (step.get(), turn.read().as_ref().map_or(0, |turn| turn.duration_ms));
            let (name, about) = wording(&step);
            cells(name, about, std::slice::from_ref(&step), whole, step.duration_ms)
        };
        let path = format!("sessions/{}/timeline/{number}/{seq}", session_id.get_value());
        view! {
            <Fold class="timed-step" line=move || line>
                {detail(path.clone(), step)}
                {subagent.clone().map(subagent_timeline)}
            </Fold>
        }
    };
    let jump = move |_| {
        pane.timeline_open.set(false);
        pane.jump_to_turn(session_id.get_value(), number);
    };
    view! {
        <Fold class="timed-turn" line=move || line>
            <For each=steps key=|step| step.seq children=step_row />
            <button type="button" class="button quiet small" on:click=jump>{t("Go to this turn", "转到这一轮")}</button>
        </Fold>
    }
}

/// A row's name, description, bars and time. The bars' track stands for `whole_ms`.
fn cells(name: String, about: String, steps: &[TimedStep], whole_ms: u64, duration_ms: u64) -> AnyView {
    let share = |part: u64, whole: u64| format!("calc({part} * 100% / {})", whole.max(1));
    let bar = |step: &TimedStep| {
        let (left, width) = (share(step.offset_ms, whole_ms), share(step.duration_ms, whole_ms));
        view! {
            <span class=format!("bar {}", class_of(step.kind)) style:left=left style:width=width>
                <span style:width=share(step.wait_ms, step.duration_ms)></span>
            </span>
        }
    };
    let failed = matches!(steps, [.., last] if last.failed)
        .then(|| view! { <span class="badge danger">{tr("Failed", "失败")}</span> });
    view! {
        <span class="timed-label">
            <b>{name}</b>
            <span class="truncate">{about}</span>
            {failed}
        </span>
        <span class="track">{steps.iter().map(bar).collect_view()}</span>
        <span class="timed-duration">{format::precise_duration(duration_ms)}</span>
    }
    .into_any()
}

fn wording(step: &TimedStep) -> (String, String) {
    let (name, about) = match step.kind {
        StepKind::Model => (tr("Model", "模型"), step.name.as_str()),
        StepKind::Compaction => (tr("Compaction", "压缩"), step.name.as_str()),
        StepKind::Tool => (step.name.as_str(), step.target.as_str()),
        StepKind::Subagent => (tr("Subagent", "子智能体"), step.target.as_str()),
        StepKind::Waiting if step.name == "survey" => (tr("Waiting", "等待"), tr("for answers", "问卷回答")),
        StepKind::Waiting => (tr("Waiting", "等待"), tr("for approval", "审批")),
    };
    (name.to_owned(), about.to_owned())
}
