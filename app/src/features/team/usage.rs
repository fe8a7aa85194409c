//! Tokens over the last 30 days: a chart by day, and a table by user and model.

use leptos::prelude::*;
use protocol::team::{DailyUsage, UsageReport};

use crate::i18n::t;
use crate::state::use_app;
use crate::ui::Loaded;
use crate::{browser, format};

const DAYS: u32 = 30;
const DAY_MS: i64 = 24 * 60 * 60 * 1000;

#[component]
pub fn UsageReportView() -> impl IntoView {
    let app = use_app();
    Loaded::new(|| "usage".to_owned()).view(move |UsageReport { rows, month_tokens }| {
        let month = move || match (format::tokens(month_tokens), app.monthly_tokens.get().map(format::tokens)) {
            (used, Some(limit)) => tf!(
                "You have used {used} of your {limit} tokens this month.",
                "本月你已使用 {used} token，上限为 {limit}。"
            ),
            (used, None) => tf!("You have used {used} tokens this month.", "本月你已使用 {used} token。"),
        };
        view! {
            <div class="usage usage-report stack">
                <p>{month}</p>
                {(!rows.is_empty()).then(|| (chart(&rows), table(rows, app.is_team.get_untracked())))}
            </div>
        }
        .into_any()
    })
}

fn chart(rows: &[DailyUsage]) -> AnyView {
    let first_day = (browser::now() / DAY_MS) as u32 + 1 - DAYS;
    let total = |day| rows.iter().filter(|row| row.day == day).map(|row| row.input + row.output).sum::<u64>();
    let totals: Vec<(u32, u64)> = (first_day..first_day + DAYS).map(|day| (day, total(day))).collect();
    let most = totals.iter().map(|&(_, tokens)| tokens).max().unwrap_or(0).max(1);
    // At noon, so that the date reads the same in nearly every time zone.
    let day_name = |day: u32| format::date(i64::from(day) * DAY_MS + DAY_MS / 2);
    let bar = |(day, tokens): (u32, u64)| {
        view! {
            <span
                title=format!("{}: {}", day_name(day), format::tokens(tokens))
                class:unused=tokens == 0
                style:height=format!("{}%", tokens * 100 / most)
            >
            </span>
        }
    };
    view! {
        <figure class="usage-chart">
            <div role="img" aria-label=t("Tokens per day", "每日 token 用量")>
                {totals.into_iter().map(bar).collect_view()}
            </div>
            <figcaption class="hint">
                <span>{day_name(first_day)}</span>
                <span>{move || tf!("Busiest day: {}", "单日最高：{}", format::tokens(most))}</span>
                <span>{day_name(first_day + DAYS - 1)}</span>
            </figcaption>
        </figure>
    }
    .into_any()
}

fn table(rows: Vec<DailyUsage>, with_users: bool) -> AnyView {
    let mut sums: Vec<DailyUsage> = Vec::new();
    for row in rows {
        match sums.iter_mut().find(|sum| (&sum.user, &sum.model) == (&row.user, &row.model)) {
            Some(sum) => {
                (sum.requests, sum.input, sum.output) =
                    (sum.requests + row.requests, sum.input + row.input, sum.output + row.output)
            }
            None => sums.insert(sums.partition_point(|sum| (&sum.user, &sum.model) < (&row.user, &row.model)), row),
        }
    }
    let line = |DailyUsage { user, model, requests, input, output, .. }| {
        view! {
            <tr>
                <th scope="row">{with_users.then_some(user)} <span class="hint">{model}</span></th>
                <td>{requests}</td>
                <td>{format::tokens(input)}</td>
                <td>{format::tokens(output)}</td>
            </tr>
        }
    };
    let headings = [t("Last 30 days", "最近 30 天"), t("Requests", "请求"), t("Input", "输入"), t("Output", "输出")];
    view! {
        <table>
            <thead>
                <tr>{headings.map(|heading| view! { <th scope="col">{heading}</th> })}</tr>
            </thead>
            <tbody>{sums.into_iter().map(line).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
