//! Commands that the agent left running in the background.

use std::time::Duration;

use icondata_lu::LuSquareTerminal;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::html::Html;
use protocol::turn::{Call, CallStatus};
use protocol::workspace::Job;

use crate::api;
use crate::i18n::{t, tr};
use crate::signals::{depend_on, every};
use crate::state::{Connection, SessionState, use_app};
use crate::ui::{Dialog, Fold, Icon, Loaded, Terminal, toast};

/// The socket tells nothing of jobs, so running ones are polled.
const POLL_INTERVAL: Duration = Duration::from_millis(1_500);

/// A header button, once the session has a job.
#[component]
pub fn Jobs(session: SessionState) -> impl IntoView {
    let app = use_app();
    let commands_done = Memo::new(move |_| {
        let turn = session.last_turn()?;
        let is_done = |call: &Call| matches!(call.tool.as_str(), "bash" | "job") && call.status == CallStatus::Done;
        let done = turn.calls().into_iter().filter(|call| call.with(is_done)).count();
        (done > 0).then_some((turn.number, done))
    });
    let tick = Trigger::new();
    let jobs = Loaded::<Vec<Job>>::new(move || {
        depend_on(commands_done);
        tick.track();
        session.path("jobs")
    });
    let all = Memo::new(move |_| jobs.get().unwrap_or_default());
    let running = move || all.read().iter().filter(|job| job.running).count();
    let poll = move || {
        if untrack(running) > 0 && !document().hidden() && app.socket.connection.get_untracked() == Connection::Online {
            tick.notify();
        }
    };
    every(POLL_INTERVAL, poll);
    let open = RwSignal::new(false);
    let row = move |job: Job| view! { <JobRow session job tick on_killed=move || jobs.reload() /> };
    let dialog = move || {
        view! {
            <Dialog title=t("Background jobs", "后台任务") class="jobs" on_close=move || open.set(false)>
                <ul class="dialog-body plain-list">
                    <For each=move || all.get() key=|job| (job.id, job.running) children=row />
                </ul>
            </Dialog>
        }
    };
    view! {
        <button
            type="button"
            class="button quiet small"
            hidden=move || all.read().is_empty()
            aria-label=move || tf!("Background jobs: {} running", "后台任务：{} 个运行中", running())
            title=t("Background jobs", "后台任务")
            on:click=move |_| open.set(true)
        >
            <Icon icon=LuSquareTerminal />
            {move || Some(running()).filter(|running| *running > 0)}
        </button>
        {move || open.get().then(dialog)}
    }
}

#[component]
fn JobRow(session: SessionState, job: Job, tick: Trigger, #[prop(into)] on_killed: Callback<()>) -> impl IntoView {
    let Job { id, command, running, exit_code } = job;
    let path = move || session.path(&format!("jobs/{id}"));
    let kill = move |_| {
        spawn_local(async move {
            toast::report(api::delete(&path()).await);
            on_killed.try_run(());
        });
    };
    let state = move || match (running, exit_code) {
        (true, _) => tr("Running", "运行中").to_owned(),
        (false, Some(code)) => tf!("Exit code {code}", "退出码 {code}"),
        (false, None) => tr("Killed", "已终止").to_owned(),
    };
    let line = move || {
        view! {
            <span class="badge" class:accent=running>
                {state}
            </span>
            <span class="mono truncate">{command.clone()}</span>
        }
    };
    let output = move || {
        let output = Loaded::<Html>::new(move || {
            tick.track();
            path()
        });
        view! {
            {output.status()}
            <Terminal html=Signal::derive(move || output.get().unwrap_or_default()) />
        }
    };
    view! {
        <li class="job">
            <Fold line>{output()}</Fold>
            {running
                .then(|| {
                    view! {
                        <button type="button" class="button small" on:click=kill>
                            {t("Kill", "终止")}
                        </button>
                    }
                })}
        </li>
    }
}
