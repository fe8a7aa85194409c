//! One question and its controls. The same markup serves every mode; the style sheet lays it out.

use leptos::prelude::*;
use protocol::survey::{Choice, MAX_CUSTOM_BYTES, Question, QuestionKind, SurveyMode};

use super::form::Form;
use crate::browser;
use crate::i18n::{t, tr};
use crate::ui::Markup;

/// In a grid, a longer question scrolls inside its card, so that it cannot stretch all the others.
const LONG_QUESTION_BYTES: usize = 160;
/// A character takes at most three bytes per UTF-16 unit, which is what `maxlength` counts.
const MAX_TYPED_UNITS: usize = MAX_CUSTOM_BYTES / 3;

#[component]
pub fn QuestionView(form: Form, index: usize) -> impl IntoView {
    let Question { kind, question, options, question_html, header_html, .. } = form.question(index);
    let answer = form.answer(index);
    let skipped = Memo::new(move |_| answer.read().skipped);
    let (number, id, in_grid) = (index + 1, browser::unique_id(), form.mode() == SurveyMode::Grid);
    let skip_label = move || match skipped.get() {
        true => tf!("Restore question {number}", "恢复第 {number} 题"),
        false => tf!("Skip question {number}", "跳过第 {number} 题"),
    };
    let typed = move || answer.read().custom.clone().unwrap_or_default();
    let on_input = move |event| form.type_text(index, event_target_value(&event));
    let text_control = match kind {
        QuestionKind::Boolean | QuestionKind::Compare => ().into_any(),
        QuestionKind::Open => view! {
            <textarea
                class="input"
                rows="2"
                maxlength=MAX_TYPED_UNITS
                aria-labelledby=id.clone()
                placeholder=t("Your answer", "你的回答")
                prop:value=typed
                on:input=on_input
            ></textarea>
        }
        .into_any(),
        QuestionKind::Single | QuestionKind::Multi => view! {
            <input
                type="text"
                class="input"
                maxlength=MAX_TYPED_UNITS
                aria-label=t("Other", "其他")
                placeholder=t("Other…", "其他…")
                prop:value=typed
                on:input=on_input
            />
        }
        .into_any(),
    };
    let class = match kind {
        QuestionKind::Single => "options single",
        QuestionKind::Multi => "options multi",
        QuestionKind::Boolean => "options boolean",
        QuestionKind::Compare => "options compare",
        QuestionKind::Open => "options",
    };
    let option = |(position, choice)| view! { <OptionView form index position choice kind group=id.clone() /> };
    let options = options.into_iter().enumerate().map(option).collect_view();
    let is_untitled = header_html.is_empty();
    let header =
        (!is_untitled).then(|| view! { <Markup html=header_html inline=true class="markdown question-header" /> });
    let scrolls = in_grid && question.len() > LONG_QUESTION_BYTES;
    view! {
        <div class="question" class:untitled=is_untitled class:skipped=skipped data-question=index>
            <div class="question-head">
                {(form.len() > 1).then(|| view! { <span class="question-number">{number}</span> })}
                {header}
            </div>
            <button
                type="button"
                class="button quiet small question-skip"
                aria-label=skip_label
                on:click=move |_| form.toggle_skip(index)
            >
                {move || if skipped.get() { tr("Restore", "恢复") } else { tr("Skip", "跳过") }}
            </button>
            <div id=id.clone() class="question-text" tabindex=scrolls.then_some("0")>
                <Markup html=question_html />
            </div>
            <fieldset aria-labelledby=id.clone() disabled=skipped>
                <div class=class>{options}</div>
                {text_control}
            </fieldset>
        </div>
    }
}

#[component]
fn OptionView(
    form: Form,
    index: usize,
    position: usize,
    choice: Choice,
    kind: QuestionKind,
    group: String,
) -> impl IntoView {
    let (answer, label) = (form.answer(index), choice.label.clone());
    let description = (!choice.description_html.is_empty())
        .then(|| view! { <Markup html=choice.description_html.clone() class="markdown option-description" /> });
    view! {
        <label class="option">
            <input
                type=if kind == QuestionKind::Multi { "checkbox" } else { "radio" }
                name=group
                prop:checked=move || answer.read().selected.contains(&label)
                on:change=move |_| form.pick(index, position)
            />
            <span class="option-seat" aria-hidden="true">
                {position + 1}
            </span>
            <span class="option-title">
                {title(&choice)}
                {choice.recommended.then(|| view! { <span class="badge accent">{t("Recommended", "推荐")}</span> })}
            </span>
            {description}
        </label>
    }
}

pub fn title(choice: &Choice) -> AnyView {
    match built_in_title(choice) {
        Some(title) => title.into_any(),
        None => view! { <Markup html=choice.title_html.clone() inline=true /> }.into_any(),
    }
}

/// For yes and no, and for a compare side without a title.
pub fn built_in_title(choice: &Choice) -> Option<impl Fn() -> &'static str + Send + Sync + use<>> {
    let (english, chinese) = match choice.label.as_str() {
        _ if !choice.title.is_empty() => return None,
        "yes" => ("Yes", "是"),
        "no" => ("No", "否"),
        "left" => ("Left", "左侧"),
        _ => ("Right", "右侧"),
    };
    Some(move || tr(english, chinese))
}
