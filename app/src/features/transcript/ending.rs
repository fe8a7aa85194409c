//! How a turn ended, or why it is being tried again, and what it cost.

use std::time::Duration;

use icondata_lu::{LuCircleAlert, LuCircleStop, LuRefreshCw, LuScissors, LuUnplug};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::model::{Failure, FailureKind};
use protocol::prompt::NewPrompt;
use protocol::team::Role;
use protocol::turn::{Retry, TurnStatus};

use crate::i18n::{t, tr, translate_message};
use crate::signals::clock;
use crate::state::{ItemKind, SessionState, Target, TurnState, use_app};
use crate::ui::{Icon, Notice, toast};
use crate::{browser, format};

/// What happened, and what to do next.
fn explain(kind: FailureKind) -> (&'static str, &'static str) {
    match kind {
        FailureKind::NoModel => (
            tr("No model is set up", "尚未设置模型"),
            tr("Connect a provider in Settings, then retry.", "请在设置中连接服务商，然后重试。"),
        ),
        FailureKind::Auth => (
            tr("The provider rejected the API key", "服务商拒绝了 API 密钥"),
            tr("Check the key in Settings, then retry.", "请在设置中检查密钥，然后重试。"),
        ),
        FailureKind::Quota => (
            tr("The account is out of credit", "账户额度已用完"),
            tr("Top it up with the provider, or pick another model.", "请向服务商充值，或改用其他模型。"),
        ),
        FailureKind::Account => (
            tr("This account cannot use models now", "此账户目前无法使用模型"),
            tr("Ask an admin of this server.", "请联系此服务器的管理员。"),
        ),
        FailureKind::RateLimit => (
            tr("The provider is limiting requests", "请求被服务商限流"),
            tr("Wait a minute, then retry.", "请稍等片刻再重试。"),
        ),
        FailureKind::Overloaded => (
            tr("The provider is having trouble", "服务商暂时不可用"),
            tr("Retry in a moment, or pick another model.", "请稍后重试，或改用其他模型。"),
        ),
        FailureKind::Network => (
            tr("The connection to the provider failed", "与服务商的连接失败"),
            tr(
                "Check the network and its address in Settings, then retry.",
                "请检查网络和设置中的接口地址，然后重试。",
            ),
        ),
        FailureKind::Overflow => (
            tr("The conversation is too long for this model", "对话超出了此模型的上下文长度"),
            tr("Send /compact, or pick a model with a larger context.", "请发送 /compact，或改用上下文更长的模型。"),
        ),
        FailureKind::Refused => (
            tr("The provider refused the request", "服务商拒绝了请求"),
            tr("Edit the prompt, or pick another model.", "请修改消息，或改用其他模型。"),
        ),
        FailureKind::Internal => (
            tr("Something went wrong in Switchback", "Switchback 内部出错"),
            tr("Retry. If it happens again, look in the server's log.", "请重试。若再次出现，请查看服务器日志。"),
        ),
    }
}

#[component]
pub fn Ending(session: SessionState, turn: TurnState) -> impl IntoView {
    let halted = move |icon, message| {
        view! {
            <Notice icon message>
                <Continue session turn />
            </Notice>
        }
        .into_any()
    };
    move || match (turn.status.get(), turn.failure.get()) {
        (TurnStatus::Stopped, _) => halted(LuCircleStop, t("This turn was stopped.", "这一轮已停止。")),
        (TurnStatus::Interrupted, _) => halted(
            LuUnplug,
            t("This turn was interrupted when the server went down.", "服务器停止运行，这一轮被中断了。"),
        ),
        (_, Some(failure)) => view! { <FailureNotice failure /> }.into_any(),
        _ => ().into_any(),
    }
}

/// The agent may have gone on by itself, and then there is nothing to continue.
#[component]
pub fn CutOff(session: SessionState, turn: TurnState) -> impl IntoView {
    let ended_there = move || {
        turn.status.get() == TurnStatus::Completed
            && matches!(turn.items.read().last().map(|item| item.kind), Some(ItemKind::CutOff))
    };
    let message = t("The reply was cut off at the model's output limit.", "回复因达到模型的输出上限而被截断。");
    view! {
        <Notice icon=LuScissors message>
            {move || ended_there().then(|| view! { <Continue session turn /> })}
        </Notice>
    }
}

#[component]
fn Continue(session: SessionState, turn: TurnState) -> impl IntoView {
    let target = Target::new(Some(session));
    let sent = RwSignal::new(false);
    let click = move |_| {
        sent.set(true);
        let prompt = NewPrompt { text: tr("Continue", "继续").to_owned(), ..Default::default() };
        spawn_local(async move { _ = sent.try_set(toast::report(target.send(&prompt).await).is_some()) });
    };
    move || {
        (session.last_turn() == Some(turn) && session.role() > Role::Viewer).then(|| {
            view! {
                <button type="button" class="button small" disabled=sent on:click=click>
                    {t("Continue", "继续")}
                </button>
            }
        })
    }
}

#[component]
fn FailureNotice(failure: Failure) -> impl IntoView {
    let app = use_app();
    let Failure { kind, message, reason } = failure;
    let settings = matches!(kind, FailureKind::NoModel | FailureKind::Auth | FailureKind::Network).then(|| {
        view! {
            <button type="button" class="button small" on:click=move |_| app.settings_open.set(true)>
                {t("Check providers", "检查服务商")}
            </button>
        }
    });
    view! {
        <div class="notice danger failure" role="alert">
            <Icon icon=LuCircleAlert />
            <div class="notice-text">
                <p>
                    <strong>{move || explain(kind).0}</strong>
                </p>
                <p>{move || explain(kind).1}</p>
                <p class="failure-detail mono">{move || translate_message(&message, reason.as_ref())}</p>
            </div>
            {settings}
        </div>
    }
}

#[component]
pub fn RetryNotice(retry: Retry) -> impl IntoView {
    let Retry { attempt, max_attempts, delay_ms, failure } = retry;
    let (due, now) = (browser::now() + delay_ms as i64, clock(Duration::from_millis(250)));
    let when = move || match (due - now.get() + 999) / 1_000 {
        ..=0 => tf!("Trying again now ({attempt} of {max_attempts}).", "正在重试（{attempt}/{max_attempts}）。"),
        left => tf!(
            "Trying again in {left}s ({attempt} of {max_attempts}).",
            "{left} 秒后重试（{attempt}/{max_attempts}）。"
        ),
    };
    view! {
        <div class="notice">
            <Icon icon=LuRefreshCw />
            <div class="notice-text">
                <p>
                    <strong>{move || explain(failure.kind).0}</strong>
                    " · "
                    {when}
                </p>
                <p class="failure-detail mono">{move || translate_message(&failure.message, failure.reason.as_ref())}</p>
            </div>
        </div>
    }
}

#[component]
pub fn PromptCut(turn: TurnState) -> impl IntoView {
    let message = t(
        "The model's server seems to have dropped part of the prompt. For Ollama, raise OLLAMA_CONTEXT_LENGTH.",
        "模型的服务器似乎丢弃了部分输入。如果使用 Ollama，请调大 OLLAMA_CONTEXT_LENGTH。",
    );
    move || turn.stats.read().prompt_cut.then(|| view! { <Notice icon=LuCircleAlert message /> })
}

/// Tokens, cache hits, speed and time.
#[component]
pub fn Figures(turn: TurnState) -> impl IntoView {
    let line = move || {
        let stats = turn.stats.read();
        let mut parts = Vec::new();
        if let Some(usage) = stats.usage {
            parts.push(tf!("{} in", "输入 {}", format::tokens(usage.input)));
            if usage.cached > 0 {
                parts.push(tf!("{}% cached", "缓存命中 {}%", (usage.cached * 100).div_ceil(usage.input.max(1))));
            }
            parts.push(tf!("{} out", "输出 {}", format::tokens(usage.output)));
            let speed = (usage.output * 1_000).checked_div(stats.output_ms).filter(|speed| *speed > 0);
            parts.extend(speed.map(|speed| format!("{} tok/s", format::tokens(speed))));
        }
        parts.extend(turn.ended_at.get().map(|ended_at| format::duration((ended_at - turn.started_at).max(0) as u64)));
        parts.join(" · ")
    };
    view! {
        <span class="turn-figures" title=move || turn.stats.read().model.clone()>
            {line}
        </span>
    }
}
