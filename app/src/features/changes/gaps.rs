//! What a checkpoint could not record.

use icondata_lu::LuInfo;
use leptos::prelude::*;
use protocol::files::{Gap, GapReason};

use crate::i18n::tr;
use crate::ui::Icon;

const MAX_NAMED: usize = 8;
const REASONS: [GapReason; 6] = [
    GapReason::Off,
    GapReason::Failed,
    GapReason::OverLimit,
    GapReason::TooLarge,
    GapReason::Unreadable,
    GapReason::Excluded,
];

fn explain(reason: GapReason) -> &'static str {
    match reason {
        GapReason::Off => tr(
            "Checkpoints were switched off, so changes made meanwhile are not listed and cannot be restored.",
            "当时检查点已关闭，期间的改动未列出，也无法恢复。",
        ),
        GapReason::Failed => tr(
            "A checkpoint did not finish, so some changes may be missing here and cannot be restored.",
            "有一个检查点没有完成，部分改动可能未列出，也无法恢复。",
        ),
        GapReason::OverLimit => tr(
            "The checkpoint reached its size limit, so some changes may be missing here and cannot be restored.",
            "检查点达到了大小上限，部分改动可能未列出，也无法恢复。",
        ),
        GapReason::TooLarge => {
            tr("Too large for a checkpoint, and never restored:", "文件太大，不在检查点内，不会被恢复：")
        }
        GapReason::Unreadable => tr("Could not be read, and never restored:", "无法读取，不会被恢复："),
        GapReason::Excluded => tr("Ignored by checkpoints, and never restored:", "不在检查点范围内，不会被恢复："),
    }
}

#[component]
pub fn Gaps(gaps: Vec<Gap>) -> impl IntoView {
    let line = |reason| {
        let of_reason: Vec<&Gap> = gaps.iter().filter(|gap| gap.reason == reason).collect();
        let paths: Vec<&str> = of_reason.iter().filter_map(|gap| gap.path.as_deref()).collect();
        let more = if paths.len() > MAX_NAMED { format!(" … (+{})", paths.len() - MAX_NAMED) } else { String::new() };
        let named = paths[..paths.len().min(MAX_NAMED)].join(", ") + &more;
        (!of_reason.is_empty()).then(|| {
            view! {
                <p class="gap hint">
                    <Icon icon=LuInfo />
                    <span>{move || explain(reason)} " " <span class="mono">{named}</span></span>
                </p>
            }
        })
    };
    REASONS.into_iter().filter_map(line).collect_view()
}
