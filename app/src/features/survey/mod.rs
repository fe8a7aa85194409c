//! Surveys: a form in one of four modes while one waits, and a recap afterwards.

mod form;
mod keys;
mod question;
mod recap;

use icondata_lu::{LuListChecks, LuMaximize2, LuSparkles};
use leptos::html;
use leptos::prelude::*;
use protocol::settings::Settings;
use protocol::survey::{Survey, SurveyMode, SurveyOutcome};
use protocol::team::Role;

use self::form::Form;
use self::question::QuestionView;
use self::recap::Recap;
use crate::i18n::{count, t};
use crate::state::{SessionState, use_app, use_pane};
use crate::ui::{Dialog, Icon, NumberSetting, Problem};

/// One survey in the transcript. It stays mounted while `outcome` arrives, and across a reconnection.
#[component]
pub fn SurveyCard(
    session: SessionState,
    survey: StoredValue<Survey>,
    outcome: RwSignal<Option<SurveyOutcome>>,
) -> impl IntoView {
    let form = Form::new(session, survey);
    move || match (outcome.get(), form.mode()) {
        (Some(outcome), _) => untrack(|| view! { <Recap form outcome /> }.into_any()),
        (None, SurveyMode::Compact | SurveyMode::Inline) => view! { <InColumn form /> }.into_any(),
        (None, SurveyMode::Overlay | SurveyMode::Grid) => view! { <InModal form /> }.into_any(),
    }
}

#[component]
fn InColumn(form: Form) -> impl IntoView {
    let (app, pane, card) = (use_app(), use_pane(), NodeRef::<html::Section>::new());
    // The number keys work at once, unless the user is in the middle of a message or in another pane.
    Effect::new(move || {
        if let Some(card) = card.get()
            && pane.is_active()
            && app.drafts.get(Some(&form.session.id())).content().read_untracked().is_empty()
            && matches!(document().query_selector("dialog[open]"), Ok(None))
        {
            let options = web_sys::FocusOptions::new();
            options.set_prevent_scroll(true);
            _ = card.focus_with_options(&options);
        }
    });
    let is_compact = form.mode() == SurveyMode::Compact;
    view! {
        <section
            node_ref=card
            class="survey card"
            class:compact=is_compact
            tabindex="-1"
            aria-label=t("Survey", "问卷")
            on:keydown=move |event| keys::handle(form, &event)
        >
            <Questions form />
            <Actions form class="survey-actions" />
        </section>
    }
}

/// Closing the modal only folds it back into this card.
#[component]
fn InModal(form: Form) -> impl IntoView {
    let open = RwSignal::new(use_pane().is_active() && untrack(|| form.session.role()) > Role::Viewer);
    let class = if form.mode() == SurveyMode::Grid { "survey survey-grid" } else { "survey survey-overlay" };
    let title = move || count(form.len(), "question for you", "questions for you", "个问题等你回答");
    let modal = move || {
        view! {
            <Dialog title class on_close=move || open.set(false) on:keydown=move |event| keys::handle(form, &event)>
                <div class="dialog-body">
                    <Questions form />
                </div>
                <Actions form class="dialog-footer" />
            </Dialog>
        }
    };
    view! {
        <div class="notice attention">
            <Icon icon=LuListChecks />
            <p class="notice-text">
                <strong>{title}</strong>
                " · "
                {move || form.progress()}
            </p>
            <button type="button" class="button small" on:click=move |_| open.set(true)>
                <Icon icon=LuMaximize2 />
                {t("Open survey", "打开问卷")}
            </button>
        </div>
        {move || open.get().then(|| untrack(modal))}
    }
}

#[component]
fn Questions(form: Form) -> impl IntoView {
    view! {
        <div class="questions">{(0..form.len()).map(|index| view! { <QuestionView form index /> }).collect_view()}</div>
    }
}

#[component]
fn Actions(form: Form, class: &'static str) -> impl IntoView {
    let is_off = move || form.sending.get() || form.session.role() == Role::Viewer;
    let accept = form.has_recommendations().then(|| {
        view! {
            <button type="button" class="button quiet" on:click=move |_| form.accept_recommended()>
                <Icon icon=LuSparkles />
                {t("Accept recommended", "采用推荐选项")}
            </button>
        }
    });
    view! {
        <Problem message=form.problem />
        <div class=class>
            <span class="hint survey-progress">{move || (form.len() > 1).then(|| form.progress())}</span>
            {accept}
            <button type="button" class="button" disabled=is_off on:click=move |_| form.cancel()>
                {t("Cancel survey", "取消问卷")}
            </button>
            <button type="button" class="button primary" disabled=is_off on:click=move |_| form.submit()>
                {t("Submit", "提交")}
            </button>
        </div>
    }
}

/// The rows of the Surveys section of Settings.
#[component]
pub fn SurveySettings() -> impl IntoView {
    let app = use_app();
    view! {
        <NumberSetting
            label=t("Minutes to wait for an answer", "等待回答的分钟数")
            hint=t("After that the agent goes on. What you had filled in can still be sent.", "超时后智能体会继续。已填写的内容仍可发送。")
            value=Signal::derive(move || app.settings.read().survey_timeout_secs.div_ceil(60))
            min=1
            max=Settings::MAX_SURVEY_TIMEOUT_SECS / 60
            on_change=move |minutes| app.save_settings(|settings| settings.survey_timeout_secs = minutes * 60)
        />
    }
}
