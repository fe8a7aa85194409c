//! A session's page.

mod composer_panel;
mod jobs;
mod menu;
mod title;
mod usage;

use icondata_lu::{LuChartColumn, LuHistory};
use ids::SessionId;
use leptos::prelude::*;

use crate::features::changes::SessionChanges;
use crate::features::jump::Jumps;
use crate::features::page::{NotFound, PageHeader};
use crate::features::team::ShareButton;
use crate::features::timeline::TimelineButton;
use crate::features::transcript::Transcript;
use crate::features::versions::{HistoryDialog, Lineage};
use crate::i18n::t;
use crate::state::{SessionState, Target, Watched, use_app};
use crate::ui::{Loading, MenuItem};
pub use composer_panel::ComposerPanel;
use jobs::Jobs;
pub use menu::{DeleteDialog, SessionMenu, set_archived};
pub use title::get_title;
use usage::UsageDialog;

#[component]
pub fn SessionPage(id: SessionId) -> impl IntoView {
    let watched = use_app().watches.watch_session(id);
    move || match watched.get() {
        Watched::Loading => view! {
            <PageHeader />
            <Loading />
        }
        .into_any(),
        Watched::Missing => view! { <NotFound /> }.into_any(),
        Watched::Ready(session) => view! {
            <Header session />
            <Jumps session>
                <Transcript session />
            </Jumps>
            <ComposerPanel target=Target::new(Some(session)) />
        }
        .into_any(),
    }
}

#[component]
fn Header(session: SessionState) -> impl IntoView {
    let (usage_open, history_open) = (RwSignal::new(false), RwSignal::new(false));
    view! {
        <PageHeader>
            <h1 class="truncate">{move || get_title(&session.info.read())}</h1>
            <Lineage session />
            <span class="spacer"></span>
            <Jobs session />
            <ShareButton session />
            <SessionChanges session />
            <TimelineButton session />
            <SessionMenu session=session.info class="icon-button">
                <MenuItem
                    icon=LuHistory
                    label=t("Restore history", "恢复记录")
                    on_select=move || history_open.set(true)
                />
                <MenuItem icon=LuChartColumn label=t("Usage", "用量") on_select=move || usage_open.set(true) />
            </SessionMenu>
        </PageHeader>
        {move || history_open.get().then(|| view! {
            <HistoryDialog session on_close=move || history_open.set(false) />
        })}
        {move || usage_open.get().then(|| view! { <UsageDialog session on_close=move || usage_open.set(false) /> })}
    }
}
