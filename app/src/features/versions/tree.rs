//! The whole family, drawn as a tree.

use icondata_lu::LuColumns2;
use ids::SessionId;
use leptos::prelude::*;
use protocol::family::{Member, Tree};

use super::compare::CompareDialog;
use crate::i18n::{count, t, tr};
use crate::state::{SessionState, use_pane};
use crate::ui::{Dialog, IconButton};

/// In pixels. The style sheet gives rows the same height.
const ROW: usize = 60;
const INDENT: usize = 20;
const BEND: usize = 12;

#[component]
pub fn TreeDialog(session: SessionState, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let pane = use_pane();
    let compared = RwSignal::new(None::<SessionId>);
    let row = move |member: &Member, depth: usize| {
        let Member { id, title, inherited_turns, turns, deleted, opening, parent_id } = member.clone();
        let (is_current, first_turn) = (id == session.id(), inherited_turns + 1);
        let id = StoredValue::new(id);
        let open = move |_| {
            on_close.run(());
            if !is_current {
                pane.open_session(&id.get_value());
            }
        };
        let turn_range = move || {
            let turns = count(turns as usize, "turn", "turns", "轮");
            if parent_id.is_some() {
                tf!("from turn {first_turn} · {turns}", "第 {first_turn} 轮起 · 共 {turns}")
            } else {
                turns
            }
        };
        let compare = (!is_current && !deleted).then(|| {
            view! {
                <IconButton
                    icon=LuColumns2
                    label=tf!("Compare with {}", "与 {} 对比", title)
                    on_click=move || compared.set(Some(id.get_value()))
                />
            }
        });
        view! {
            <li style:padding-left=format!("{}px", x(depth) + INDENT / 2)>
                <button
                    type="button"
                    class="tree-member"
                    disabled=deleted
                    aria-current=is_current.then_some("true")
                    on:click=open
                >
                    <span class="row">
                        <strong class="truncate">
                            {if deleted { tr("Deleted", "已删除").to_owned() } else { title }}
                        </strong>
                        <span class="hint">{turn_range}</span>
                    </span>
                    <span class="hint truncate">
                        {if opening.is_empty() { tf!("No turn of its own yet", "还没有自己的轮次") } else { opening }}
                    </span>
                </button>
                {compare}
            </li>
        }
    };
    let tree = move || {
        let tree = pane.fork_tree.read();
        let order = tree.depth_first();
        view! {
            {lines(&tree, &order, tree.find(&session.id()))}
            <ol class="plain-list">
                {order.iter().map(|&(member, depth)| row(&tree.members[member], depth)).collect_view()}
            </ol>
        }
    };
    view! {
        <Dialog title=t("Versions", "版本") class="tree-dialog" on_close>
            <div class="dialog-body">
                <div class="tree">{tree}</div>
            </div>
        </Dialog>
        {move || compared.get().map(|other| untrack(|| view! {
            <CompareDialog session other on_close=move || compared.set(None) />
        }))}
    }
}

fn x(depth: usize) -> usize {
    depth * INDENT + INDENT / 2
}

/// The edges and dots, with the way from the root to `current` marked.
fn lines(tree: &Tree, order: &[(usize, usize)], current: Option<usize>) -> impl IntoView + use<> {
    let trail: Vec<usize> = std::iter::successors(current, |&member| tree.parent(member)).collect();
    let y = |row: usize| row * ROW + ROW / 2;
    let (mut edges, mut dots) = ([String::new(), String::new()], [String::new(), String::new()]);
    for (row, &(member, depth)) in order.iter().enumerate() {
        let layer = usize::from(trail.contains(&member));
        dots[layer] += &format!("M{} {}h0", x(depth), y(row));
        if let Some(parent_row) = order.iter().position(|&(other, _)| Some(other) == tree.parent(member)) {
            edges[layer] +=
                &format!("M{} {}V{}q0 {BEND} {BEND} {BEND}H{}", x(depth - 1), y(parent_row), y(row) - BEND, x(depth));
        }
    }
    let width = x(order.iter().map(|&(_, depth)| depth).max().unwrap_or(0)) + INDENT;
    let ([other_edges, trail_edges], [other_dots, trail_dots]) = (edges, dots);
    view! {
        <svg width=width height=order.len() * ROW aria-hidden="true">
            <path d=other_edges />
            <path d=trail_edges class="trail" />
            <path d=other_dots class="dots" />
            <path d=trail_dots class="dots trail" />
        </svg>
    }
}
