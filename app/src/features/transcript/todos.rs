//! The agent's to-do list.

use icondata_lu::{LuCircle, LuCircleCheck, LuCircleDot};
use leptos::prelude::*;
use protocol::turn::{Todo, TodoStatus};

use crate::i18n::t;
use crate::state::TurnState;
use crate::ui::{Fold, Icon};

/// A card while there is work left, and then one line, so that it does not push the reply off the screen.
#[component]
pub fn Todos(turn: TurnState) -> impl IntoView {
    let list = move || view! { <ul class="plain-list">{turn.todos.get().into_iter().map(row).collect_view()}</ul> };
    move || {
        let todos = turn.todos.get();
        let (done, total) = (todos.iter().filter(|todo| todo.status == TodoStatus::Done).count(), todos.len());
        let progress = move || tf!("{done} of {total} done", "已完成 {done}/{total}");
        let line = move || view! { <Icon icon=LuCircleCheck /> <span>{t("To-do", "待办")} " · " {progress}</span> };
        (total > 0).then(|| match done == total {
            true => view! { <Fold class="todos" line>{list()}</Fold> }.into_any(),
            false => view! {
                <div class="todos card" role="group" aria-label=t("To-do list", "待办事项")>
                    <div class="row">
                        <strong>{t("To-do", "待办")}</strong>
                        <span class="hint spacer">{progress}</span>
                        <progress value=done max=total aria-hidden="true"></progress>
                    </div>
                    {list()}
                </div>
            }
            .into_any(),
        })
    }
}

fn row(todo: Todo) -> impl IntoView {
    let (class, icon, state) = match todo.status {
        TodoStatus::Pending => ("pending", LuCircle, t("To do: ", "待办：")),
        TodoStatus::InProgress => ("current", LuCircleDot, t("In progress: ", "进行中：")),
        TodoStatus::Done => ("done", LuCircleCheck, t("Done: ", "已完成：")),
    };
    view! {
        <li class=class>
            <Icon icon />
            <span class="visually-hidden">{state}</span>
            <span>{todo.text}</span>
        </li>
    }
}
