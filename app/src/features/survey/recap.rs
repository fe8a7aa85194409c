//! What stays in the transcript once a survey is settled.

use icondata_lu::{LuCircleSlash, LuClock};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::prompt::NewPrompt;
use protocol::survey::{Answer, Choice, Question, SurveyOutcome};

use super::form::{Form, is_answered};
use super::question::{built_in_title, title};
use crate::i18n::{t, tr};
use crate::state::Target;
use crate::ui::{Markup, Notice, toast};

#[component]
pub fn Recap(form: Form, outcome: SurveyOutcome) -> impl IntoView {
    match outcome {
        SurveyOutcome::Answered(answers) => {
            form.forget();
            view! { <Table form answers /> }.into_any()
        }
        SurveyOutcome::Cancelled => {
            form.forget();
            view! { <Notice icon=LuCircleSlash message=t("The survey was cancelled.", "问卷已取消。") /> }.into_any()
        }
        SurveyOutcome::TimedOut => view! { <Unsent form message=t("The survey timed out.", "问卷已超时。") /> }.into_any(),
        SurveyOutcome::Released => {
            view! {
                <Unsent form message=t("The turn ended before the survey was answered.", "问卷还没回答，这一轮就结束了。") />
            }.into_any()
        }
    }
}

#[component]
fn Table(form: Form, answers: Vec<Answer>) -> impl IntoView {
    let row = |(question, answer): (&Question, Answer)| {
        let given = match is_answered(&answer) {
            true => {
                let options =
                    chosen(question, &answer).map(|choice| view! { <div>{title(choice)}</div> }).collect_view();
                (options, answer.custom.map(|text| view! { <div class="recap-custom">{text}</div> })).into_any()
            }
            false => view! { <span class="muted">{t("Skipped", "已跳过")}</span> }.into_any(),
        };
        view! {
            <dt>
                <Markup html=question.question_html.clone() />
            </dt>
            <dd>{given}</dd>
        }
    };
    let rows = form.survey.read_value().questions.iter().zip(answers).map(row).collect_view();
    view! { <dl class="survey-recap card">{rows}</dl> }
}

/// Offers to send what had been filled in.
#[component]
fn Unsent(form: Form, #[prop(into)] message: TextProp) -> impl IntoView {
    let target = Target::new(Some(form.session));
    let offered = RwSignal::new(form.answers().iter().any(is_answered));
    let send = move |_| {
        offered.set(false);
        let prompt = NewPrompt { text: as_message(form), ..NewPrompt::default() };
        spawn_local(async move {
            let is_sent = toast::report(target.send(&prompt).await).is_some();
            if offered.try_set(!is_sent).is_none() && is_sent {
                form.forget();
            }
        });
    };
    view! {
        <Notice icon=LuClock message>
            <button type="button" class="button small" hidden=move || !offered.get() on:click=send>
                {t("Send my answers as a message", "把已填的答案作为消息发送")}
            </button>
        </Notice>
        {move || offered.get().then(|| view! { <Table form answers=form.answers() /> })}
    }
}

fn chosen<'a>(question: &'a Question, answer: &'a Answer) -> impl Iterator<Item = &'a Choice> {
    question.options.iter().filter(|choice| answer.selected.contains(&choice.label))
}

fn as_message(form: Form) -> String {
    let mut message = tr("My answers to your survey:\n", "我对问卷的回答：\n").to_owned();
    for (question, answer) in
        form.survey.read_value().questions.iter().zip(form.answers()).filter(|(_, answer)| is_answered(answer))
    {
        let titles = chosen(question, &answer)
            .map(|choice| built_in_title(choice).map_or(choice.title.as_str(), |title| title()));
        let given: Vec<&str> = titles.chain(answer.custom.as_deref()).collect();
        message += &format!("\n- {} → {}", question.question, given.join("; "));
    }
    message
}
