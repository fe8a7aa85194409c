//! Approvals: a command, a protected write, a plan, or going on after a pause.

mod subject;

use icondata_lu::{LuCheck, LuCircleSlash, LuX};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::approval::{Approval, Decision, Subject, Verdict};
use protocol::team::Role;

use self::subject::{Wording, details, wording};
use crate::api;
use crate::i18n::{t, tr};
use crate::state::{SessionState, TurnState, use_app};
use crate::ui::{Fold, Icon, Problem};

/// One approval in the transcript. It stays mounted while `verdict` arrives, and across a reconnection.
#[component]
pub fn ApprovalCard(
    session: SessionState,
    turn: TurnState,
    approval: StoredValue<Approval>,
    verdict: RwSignal<Option<Verdict>>,
) -> impl IntoView {
    let is_waiting = Memo::new(move |_| verdict.read().is_none() && !turn.has_ended());
    move || match is_waiting.get() {
        true => view! { <Waiting session approval /> }.into_any(),
        false => view! { <Settled approval verdict=verdict.get() /> }.into_any(),
    }
}

#[component]
fn Waiting(session: SessionState, approval: StoredValue<Approval>) -> impl IntoView {
    let (note, sending, problem) = (RwSignal::new(String::new()), RwSignal::new(false), RwSignal::new(None));
    let decide = move |decision| {
        sending.set(true);
        let verdict =
            Verdict { approval_id: approval.read_value().id.clone(), decision, note: Some(note.get_untracked()) };
        spawn_local(async move {
            if let Err(error) = api::command(&session.path("approvals"), &verdict).await {
                problem.try_set(Some(error.into()));
                sending.try_set(false);
            }
        });
    };
    let app = use_app();
    let needs_another = move || approval.read_value().subject.needs_admin() && !app.is_admin.get();
    let cannot_deny = move || sending.get() || session.role() == Role::Viewer;
    let cannot_allow = move || cannot_deny() || needs_another();
    let words = move || wording(&approval.read_value().subject);
    let allow_kind = approval.get_value().kind.map(|kind| {
        view! {
            <button
                type="button"
                class="button approval-kind"
                disabled=cannot_allow
                on:click=move |_| decide(Decision::AllowKind)
            >
                {move || tf!("Allow “{kind}” for this session", "本会话内允许“{kind}”")}
            </button>
        }
    });
    view! {
        <section class="approval card" aria-label=move || words().title>
            <h2 class="row">
                <Icon icon=untrack(words).icon />
                {move || words().title}
            </h2>
            {details(approval.get_value().subject)}
            <input
                type="text"
                class="input"
                aria-label=t("Note to the agent", "给智能体的备注")
                placeholder=move || words().note
                on:input=move |event| note.set(event_target_value(&event))
            />
            <Problem message=problem />
            {move || needs_another().then(|| view! {
                <p class="hint">{t("Only an admin can allow this.", "只有管理员才能允许此操作。")}</p>
            })}
            <div class="approval-actions">
                <button type="button" class="button" disabled=cannot_deny on:click=move |_| decide(Decision::Deny)>
                    {move || words().deny}
                </button>
                {allow_kind}
                <button
                    type="button"
                    class="button primary"
                    disabled=cannot_allow
                    on:click=move |_| decide(Decision::Allow)
                >
                    {move || words().allow}
                </button>
            </div>
        </section>
    }
}

#[component]
fn Settled(approval: StoredValue<Approval>, verdict: Option<Verdict>) -> impl IntoView {
    let (decision, note) = verdict.map(|verdict| (verdict.decision, verdict.note)).unzip();
    let icon = match decision {
        None => LuCircleSlash,
        Some(Decision::Deny) => LuX,
        Some(Decision::Allow | Decision::AllowKind) => LuCheck,
    };
    let outcome = move || {
        let Wording { allowed, denied, .. } = wording(&approval.read_value().subject);
        match decision {
            None => tr("Not answered", "未答复"),
            Some(Decision::Deny) => denied,
            Some(Decision::Allow) => allowed,
            Some(Decision::AllowKind) => tr("Allowed for this session", "已在本会话内允许"),
        }
    };
    let line = move || {
        let target = match approval.get_value().subject {
            Subject::Command { command: target, .. }
            | Subject::ProtectedWrite { path: target, .. }
            | Subject::McpTool { tool: target, .. } => Some(target),
            Subject::Plan { .. } | Subject::Repeating { .. } | Subject::StepLimit { .. } | Subject::VersionFiles(_) => {
                None
            }
        };
        view! {
            <Icon icon />
            <span>{outcome}</span>
            {target.map(|target| view! { <span class="mono truncate">{target}</span> })}
        }
    };
    view! {
        <Fold class="approval-settled" line>
            {details(approval.get_value().subject)}
        </Fold>
        {note.flatten().map(|note| view! { <p class="approval-note">{note}</p> })}
    }
}
