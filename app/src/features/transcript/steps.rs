//! Thinking and tool calls: the line they fold into, the steps it opens to, and what is going on now.

use icondata_lu::{LuBrain, LuListChecks};
use ids::SessionId;
use leptos::html;
use leptos::prelude::*;
use protocol::turn::{Call, CallDetail, CallStatus, TurnStatus};
use serde::Deserialize;

use super::summary::{summary, wording};
use crate::api;
use crate::features::changes::DiffView;
use crate::i18n::{t, tr, translate_message};
use crate::state::{Connection, ItemKind, ItemState, SessionState, TurnState, Watched, use_app};
use crate::ui::{Fold, Icon, Loaded, Loading, Terminal};

/// While nothing follows the fold, its line tells of the current step.
#[component]
pub fn Steps(session: SessionState, turn: TurnState, is_last: Memo<bool>) -> impl IntoView {
    let is_live = Memo::new(move |_| is_last.get() && turn.status.get() == TurnStatus::Running);
    let words = Memo::new(move |_| summary(&turn.calls()));
    let has_calls = Memo::new(move |_| !turn.calls().is_empty());
    let line = move || match is_live.get() {
        true => view! { <Doing turn /> }.into_any(),
        false => view! {
            <Icon icon=if has_calls.get() { LuListChecks } else { LuBrain } />
            <span>{words}</span>
        }
        .into_any(),
    };
    view! {
        <Fold class="steps" line=move || line>
            <For
                each=move || turn.items.get().into_iter().filter(ItemState::is_step)
                key=|item| item.key
                children=move |item| step(session, turn, item)
            />
        </Fold>
    }
}

/// The foot of a turn that has not ended: the current step, unless the fold shows it, and a command's output.
#[component]
pub fn Progress(turn: TurnState, in_fold: Memo<bool>) -> impl IntoView {
    let output = Memo::new(move |_| current_call(turn).map(|call| call.read().live_output.clone()).unwrap_or_default());
    let has_output = Memo::new(move |_| !output.read().is_empty());
    let subagent = Memo::new(move |_| {
        current_call(turn)?.read().subagent.clone().filter(|_| turn.status.get() == TurnStatus::Running)
    });
    let shown =
        Memo::new(move |_| !in_fold.get() && turn.status.get() == TurnStatus::Running && turn.retry.read().is_none());
    view! {
        {move || {
            shown
                .get()
                .then(|| {
                    view! {
                        <p class="progress">
                            <Doing turn />
                        </p>
                    }
                })
        }}
        {move || subagent.get().map(|id| view! { <SubagentProgress id /> })}
        {move || {
            has_output
                .get()
                .then(|| {
                    view! {
                        <div class="live-output">
                            <Terminal html=output />
                        </div>
                    }
                })
        }}
    }
}

#[component]
fn SubagentProgress(id: SessionId) -> impl IntoView {
    let watched = use_app().watches.watch_session(id);
    let turn = move || if let Watched::Ready(session) = watched.get() { session.turn(1) } else { None };
    move || turn().map(|turn| view! { <p class="progress subagent-progress"><Doing turn nested=true /></p> })
}

/// Its approvals and changed files are shown by the parent turn. An imported session has only `fallback` to show.
#[component]
fn Subagent(id: SessionId, #[prop(into)] fallback: ViewFn) -> impl IntoView {
    let watched = use_app().watches.watch_session(id);
    let work = |session: SessionState, turn: TurnState| {
        let item = move |item: ItemState| match item.kind {
            ItemKind::Text(text) => text.view().into_any(),
            _ => step(session, turn, item),
        };
        view! {
            <div class="subagent" role="group" aria-label=t("Subagent", "子智能体")>
                <p class="subagent-task">{turn.prompt.get_value()}</p>
                <For each=move || turn.items.get() key=|item| item.key children=item />
                {move || turn.failure.get().map(|failure| view! {
                    <p class="hint">{translate_message(&failure.message, failure.reason.as_ref())}</p>
                })}
            </div>
        }
    };
    move || match watched.get() {
        Watched::Loading => view! { <Loading /> }.into_any(),
        Watched::Missing => fallback.run(),
        Watched::Ready(session) => session.turn(1).map(|turn| work(session, turn)).into_any(),
    }
}

fn step(session: SessionState, turn: TurnState, item: ItemState) -> AnyView {
    match item.kind {
        ItemKind::Call(call) => view! { <CallStep session turn call /> }.into_any(),
        ItemKind::Thinking(text) => view! { <ThinkingStep text /> }.into_any(),
        _ => ().into_any(),
    }
}

fn current_call(turn: TurnState) -> Option<RwSignal<Call>> {
    let calls = turn.calls();
    let with_status = |status| calls.iter().copied().find(|call| call.read().status == status);
    with_status(CallStatus::Running).or_else(|| with_status(CallStatus::Pending))
}

/// A `nested` line stands under one that already spins.
#[component]
fn Doing(turn: TurnState, #[prop(optional)] nested: bool) -> impl IntoView {
    let app = use_app();
    let words = Memo::new(move |_| {
        let plain = |words: &str| (words.to_owned(), String::new());
        let is_thinking = matches!(turn.items.read().last().map(|item| item.kind), Some(ItemKind::Thinking(_)));
        match current_call(turn) {
            _ if app.socket.connection.get() == Connection::Offline => {
                plain(tr("Waiting for the server", "正在等待服务器"))
            }
            Some(call) => call.with(|call| (wording(&call.tool).doing, call.target.clone())),
            None if is_thinking => plain(tr("Thinking", "思考中")),
            None => plain(tr("Working", "处理中")),
        }
    });
    view! {
        {(!nested).then(|| view! { <span class="spinner"></span> })}
        <span class="step-name">{move || words.get().0}</span>
        <span class="mono truncate">{move || words.get().1}</span>
    }
}

#[component]
fn ThinkingStep(text: RwSignal<String>) -> impl IntoView {
    let opening = Memo::new(move |_| text.with(|text| text[..text.floor_char_boundary(160)].to_owned()));
    let line = move || {
        view! {
            <Icon icon=LuBrain />
            <span class="step-name">{t("Thinking", "思考")}</span>
            <span class="truncate">{opening}</span>
        }
    };
    view! {
        <Fold class="step" line>
            <GrowingText text />
        </Fold>
    }
}

/// Appends what is new, so that a selection survives.
#[component]
fn GrowingText(text: RwSignal<String>) -> impl IntoView {
    let node = NodeRef::<html::P>::new();
    Effect::new(move |drawn: Option<String>| {
        let (Some(node), mut drawn) = (node.get(), drawn.unwrap_or_default()) else { return String::new() };
        let text = text.read();
        if !text.starts_with(&drawn) {
            node.set_text_content(None);
            drawn.clear();
        }
        let added = &text[drawn.len()..];
        _ = node.append_with_str_1(added);
        drawn + added
    });
    view! { <p node_ref=node class="thinking"></p> }
}

#[component]
fn CallStep(session: SessionState, turn: TurnState, call: RwSignal<Call>) -> impl IntoView {
    let head = Memo::new(move |_| call.with(|call| (call.tool.clone(), call.target.clone(), call.status)));
    let line = move || {
        let (tool, target, status) = head.get();
        let words = wording(&tool);
        let state = match status {
            CallStatus::Pending | CallStatus::Done => ().into_any(),
            CallStatus::Running => view! { <span class="badge accent">{t("Running", "运行中")}</span> }.into_any(),
            CallStatus::Failed => view! { <span class="badge danger">{t("Failed", "失败")}</span> }.into_any(),
            CallStatus::Abandoned => view! { <span class="badge">{t("Not finished", "未完成")}</span> }.into_any(),
        };
        view! {
            <Icon icon=words.icon />
            <span class="step-name">{words.name}</span>
            <span class="mono truncate">{target}</span>
            {state}
        }
    };
    let detail = move || {
        let path = move || {
            head.track();
            session.path(&format!("turns/{}/calls/{}", turn.number, api::encode(&call.read_untracked().id)))
        };
        Loaded::<CallDetail>::new(path).view(detail_view)
    };
    let subagent = Memo::new(move |_| call.read().subagent.clone());
    let body = move || match subagent.get() {
        Some(id) => view! { <Subagent id fallback=detail /> }.into_any(),
        None => untrack(detail).into_any(),
    };
    view! {
        <Fold class="step" line=move || line>
            {body}
        </Fold>
    }
}

fn detail_view(CallDetail { arguments, output, diffs }: CallDetail) -> AnyView {
    // A diff says all that the arguments and the result would.
    if !diffs.is_empty() {
        return diffs.into_iter().map(|diff| view! { <DiffView diff /> }).collect_view().into_any();
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct BareCommand {
        command: String,
    }
    let arguments =
        serde_json::from_str(&arguments).map_or(arguments, |BareCommand { command }| format!("$ {command}"));
    view! {
        <pre class="step-arguments" tabindex="0" role="group" aria-label=t("Arguments", "参数")>
            {arguments}
        </pre>
        {(!output.is_empty()).then(|| view! { <Terminal html=output /> })}
    }
    .into_any()
}
