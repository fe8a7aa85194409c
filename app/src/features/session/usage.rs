//! What a session's requests cost, by purpose.

use leptos::prelude::*;
use protocol::model::Usage;
use protocol::session::{Purpose, SessionUsage, UsageRow};

use crate::format;
use crate::i18n::{t, tr};
use crate::state::SessionState;
use crate::ui::{Dialog, Loaded};

#[component]
pub fn UsageDialog(session: SessionState, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let usage = Loaded::<SessionUsage>::new(move || {
        session.last_turn().inspect(|turn| turn.stats.track());
        session.path("usage")
    });
    view! {
        <Dialog title=t("Usage", "用量") class="usage" on_close>
            <div class="dialog-body stack">
                {usage.view(|usage| table(usage.rows))}
                <p class="hint">
                    {t(
                        "Token counts come from the provider. A turn counts only in the version that ran it.",
                        "Token 数以服务商的报告为准。每一轮只计入实际运行它的版本。",
                    )}
                </p>
            </div>
        </Dialog>
    }
}

fn table(rows: Vec<UsageRow>) -> AnyView {
    if rows.is_empty() {
        return view! { <p class="empty">{t("No requests yet.", "还没有请求。")}</p> }.into_any();
    }
    let requests = rows.iter().map(|row| row.requests).sum();
    let total = rows.iter().filter_map(|row| row.usage).reduce(|mut total, usage| {
        total += usage;
        total
    });
    let headings =
        [t("Purpose", "用途"), t("Requests", "请求"), t("Input", "输入"), t("Cached", "缓存命中"), t("Output", "输出")];
    let body = rows.into_iter().map(|row| line(purpose_name(row.purpose), row.model, row.requests, row.usage));
    view! {
        <table>
            <thead>
                <tr>{headings.map(|heading| view! { <th scope="col">{heading}</th> }).into_iter().collect_view()}</tr>
            </thead>
            <tbody>{body.collect_view()}</tbody>
            <tfoot>{line(tr("Total", "合计"), String::new(), requests, total)}</tfoot>
        </table>
    }
    .into_any()
}

fn line(name: &'static str, model: String, requests: u64, usage: Option<Usage>) -> impl IntoView {
    let cells = match usage {
        Some(usage) => [usage.input, usage.cached, usage.output].map(format::tokens),
        None => [tr("unknown", "未知"); 3].map(str::to_owned),
    };
    view! {
        <tr>
            <th scope="row">{name}<div class="hint">{model}</div></th>
            <td>{requests}</td>
            {cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}
        </tr>
    }
}

fn purpose_name(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Turn => tr("Turns", "对话"),
        Purpose::Compaction => tr("Compaction", "压缩"),
        Purpose::Title => tr("Title", "标题"),
        Purpose::Optimize => tr("Optimize", "优化"),
        Purpose::Predict => tr("Prediction", "预测"),
    }
}
