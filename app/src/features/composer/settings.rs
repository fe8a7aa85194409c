//! The Composer section of Settings.

use leptos::prelude::*;
use protocol::model::ModelChoice;
use protocol::settings::{PredictionSource, Settings};

use crate::features::models::ModelPicker;
use crate::features::setting_switch::setting_switch;
use crate::i18n::{t, tr};
use crate::state::use_app;
use crate::ui::{NumberSetting, Segmented, Setting};

const SOURCES: [PredictionSource; 3] = [PredictionSource::Off, PredictionSource::Chip, PredictionSource::Model];

#[component]
pub fn ComposerSettings() -> impl IntoView {
    [
        setting_switch(
            t("Prompt history", "历史消息"),
            t("↑ and ↓ walk through what you sent. Alt+R searches it.", "用 ↑ 和 ↓ 浏览发送过的消息，用 Alt+R 搜索。"),
            |settings| &mut settings.history,
        ),
        setting_switch(
            t("File references", "文件引用"),
            t("@ finds a file, and its content goes to the model.", "用 @ 查找文件，其内容会发给模型。"),
            |settings| &mut settings.references,
        ),
        setting_switch(
            t("Commands", "命令"),
            t("/ at the start of a message lists them.", "在消息开头输入 / 即可列出。"),
            |settings| &mut settings.commands,
        ),
        setting_switch(
            t("Optimize", "优化"),
            t(
                "Rewrites a draft when you ask. It sends the draft and the latest turn.",
                "按需改写草稿，只发送草稿和最近一轮对话。",
            ),
            |settings| &mut settings.optimize,
        ),
        optimize_model(),
        prediction_source(),
        predict_model(),
        prediction_budget(),
    ]
}

pub fn optimize_model() -> AnyView {
    model_row(t("Model for Optimize", "优化所用模型").into(), |settings| &mut settings.optimize_model)
}

pub fn predict_model() -> AnyView {
    model_row(t("Model for prediction", "预测所用模型").into(), |settings| &mut settings.predict_model)
}

fn model_row(label: TextProp, field: fn(&mut Settings) -> &mut Option<ModelChoice>) -> AnyView {
    let app = use_app();
    let value = Signal::derive(move || field(&mut app.settings.get()).take());
    let on_change = move |model| app.save_settings(|settings| *field(settings) = model);
    let picker_label = label.clone();
    view! {
        <Setting label hint=t("Thinking is off unless you choose an effort.", "未指定思考强度时不思考。")>
            <ModelPicker label=picker_label value on_change follow=true />
        </Setting>
    }
    .into_any()
}

fn prediction_source() -> AnyView {
    let app = use_app();
    let source = move || app.settings.read().prediction;
    let hint = move || match source() {
        PredictionSource::Off => tr("No grey text appears after a reply.", "回复后不显示灰色的预测文字。"),
        PredictionSource::Chip => {
            tr("Tab takes the recommended suggestion. This costs nothing.", "按 Tab 填入推荐的建议，不产生费用。")
        }
        PredictionSource::Model => tr(
            "Tab takes a model's guess. It costs one small request per turn.",
            "按 Tab 填入模型的预测，每轮多一次小请求。",
        ),
    };
    let label = t("Prediction", "预测");
    view! {
        <Setting label hint>
            <Segmented
                label
                options=vec![t("Off", "关闭").into(), t("Suggestion", "推荐建议").into(), t("Model", "模型").into()]
                selected=Signal::derive(move || SOURCES.iter().position(|other| *other == source()).unwrap_or(0))
                on_select=move |index: usize| app.save_settings(|settings| settings.prediction = SOURCES[index])
            />
        </Setting>
    }
    .into_any()
}

/// For a slow model, or one that thinks whatever it is told.
fn prediction_budget() -> AnyView {
    let app = use_app();
    view! {
        <Show when=move || app.settings.read().prediction == PredictionSource::Model>
            <NumberSetting
                label=t("Seconds to wait for a prediction", "等待预测的秒数")
                value=Signal::derive(move || app.settings.read().predict_timeout_secs)
                min=1
                max=Settings::MAX_PREDICT_TIMEOUT_SECS
                on_change=move |seconds| app.save_settings(|settings| settings.predict_timeout_secs = seconds)
            />
            <NumberSetting
                label=t("Maximum tokens for a prediction", "预测的 token 上限")
                hint=t("Raise it for a model that always thinks.", "模型总是先思考时，请调大。")
                value=Signal::derive(move || app.settings.read().predict_max_tokens)
                min=1
                max=Settings::MAX_PREDICT_TOKENS
                on_change=move |tokens| app.save_settings(|settings| settings.predict_max_tokens = tokens)
            />
        </Show>
    }
    .into_any()
}
