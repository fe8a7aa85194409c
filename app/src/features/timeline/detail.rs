//! What a step opens to: its tokens, its request and its result.

use leptos::prelude::*;
use protocol::model::Usage;
use protocol::timeline::{PartRole, StepDetail, StepKind, StepPart, TimedStep};

use crate::format;
use crate::i18n::{count, t, tr};
use crate::ui::{CopyButton, Fold, Loaded};

/// A long request shows this many of its last parts at first, and as many more at each press.
const PARTS_AT_ONCE: usize = 40;
const PREVIEW_BYTES: usize = 160;

pub fn detail(path: String, step: Signal<TimedStep>) -> impl IntoView {
    let sections = |StepDetail { request, result }| {
        (section(tr("Request", "请求"), request), section(tr("Result", "结果"), result)).into_any()
    };
    view! {
        <p class="hint">{move || figures(&step.read())}</p>
        {Loaded::new(move || path.clone()).view(sections)}
    }
}

fn figures(step: &TimedStep) -> Option<String> {
    if matches!(step.kind, StepKind::Tool | StepKind::Waiting) {
        return None;
    }
    let tokens = match step.usage {
        Some(Usage { input, cached, output }) => tf!(
            "Tokens: {input} in ({cached} cached), {output} out",
            "Token：输入 {input}（缓存命中 {cached}），输出 {output}"
        ),
        None => tr("No token counts were reported", "服务商未报告 Token 数").to_owned(),
    };
    let wait = format::precise_duration(step.wait_ms);
    Some(if step.wait_ms == 0 {
        tokens
    } else {
        tf!("{tokens} · first output after {wait}", "{tokens}；首字延迟 {wait}")
    })
}

fn section(heading: &'static str, parts: Vec<StepPart>) -> AnyView {
    let (definitions, parts): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.role == PartRole::Definition);
    let total = parts.len();
    let first_shown = RwSignal::new(total.saturating_sub(PARTS_AT_ONCE));
    let parts = StoredValue::new(parts);
    // What is newest is what the step is about, so it needs no click.
    let part = move |index: usize| part(parts.read_value()[index].clone(), index + 1 == total);
    let more = move |_| first_shown.update(|first| *first = first.saturating_sub(PARTS_AT_ONCE));
    view! {
        <div class="step-parts" role="group" aria-label=heading hidden=total == 0>
            <h3>{heading}</h3>
            {(!definitions.is_empty()).then(|| tool_definitions(definitions))}
            <button type="button" class="button small" hidden=move || first_shown.get() == 0 on:click=more>
                {move || tf!("Show earlier parts ({} left)", "显示更早的部分（还有 {} 个）", first_shown.get())}
            </button>
            <For each=move || first_shown.get()..total key=|index| *index children=part />
        </div>
    }
    .into_any()
}

/// They are many, and the same in every request.
fn tool_definitions(definitions: Vec<StepPart>) -> impl IntoView {
    let label = count(definitions.len(), "tool definition", "tool definitions", "个工具定义");
    view! {
        <Fold class="tool-definitions" line=move || view! { <b>{label.clone()}</b> }>
            {definitions.iter().map(|definition| part(definition.clone(), false)).collect_view()}
        </Fold>
    }
}

fn part(part: StepPart, is_open: bool) -> AnyView {
    let StepPart { role, name, text } = part;
    let title = format!("{} {name}", role_name(role));
    if text.is_empty() {
        return view! { <p class="fold-line"><b>{title}</b></p> }.into_any();
    }
    let preview = text[..text.floor_char_boundary(PREVIEW_BYTES)].to_owned();
    let heading = title.clone();
    let body = move || {
        view! {
            <div class="part-text">
                <pre tabindex="0">{text.clone()}</pre>
                <CopyButton content=text.clone() label=t("Copy", "复制") />
            </div>
        }
    };
    if is_open {
        return view! { <p class="fold-line"><b>{heading}</b></p> {body()} }.into_any();
    }
    let line = move || view! { <b>{title.clone()}</b> <span class="truncate">{preview.clone()}</span> };
    view! { <Fold line>{body()}</Fold> }.into_any()
}

fn role_name(role: PartRole) -> &'static str {
    match role {
        PartRole::System => tr("System", "系统"),
        PartRole::Definition => tr("Tool", "工具"),
        PartRole::User => tr("User", "用户"),
        PartRole::Image => tr("Image", "图片"),
        PartRole::Reasoning => tr("Reasoning", "思考"),
        PartRole::Assistant => tr("Assistant", "助手"),
        PartRole::Call => tr("Call", "调用"),
        PartRole::Result => tr("Output", "输出"),
        PartRole::Error => tr("Error", "错误"),
        PartRole::Question => tr("Question", "问题"),
        PartRole::Answer => tr("Answer", "回答"),
    }
}
