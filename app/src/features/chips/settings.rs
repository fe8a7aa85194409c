//! The Suggestions section of Settings.

use leptos::prelude::*;
use protocol::settings::Settings;

use crate::features::setting_switch::setting_switch;
use crate::i18n::t;
use crate::state::use_app;
use crate::ui::NumberSetting;

#[component]
pub fn ChipSettings() -> impl IntoView {
    let app = use_app();
    let switches = [
        setting_switch(
            t("Suggestions from the model", "模型给出的建议"),
            t("The model can offer next steps under its reply.", "模型可以在回复下方给出后续步骤。"),
            |settings| &mut settings.model_chips,
        ),
        setting_switch(
            t("Suggestions from the reply", "从回复中提取建议"),
            t(
                "When the model offers none, its questions and options become suggestions. This costs nothing.",
                "模型未给出建议时，把回复中的提问和选项变成建议，不产生费用。",
            ),
            |settings| &mut settings.fallback_chips,
        ),
        setting_switch(
            t("Suggestions end the turn", "给出建议后结束本轮"),
            t("Saves one request in each turn that has them.", "每轮可少发一次请求。"),
            |settings| &mut settings.chips_end_turn,
        ),
    ];
    view! {
        {switches}
        <NumberSetting
            label=t("Maximum suggestions per turn", "每轮建议数量上限")
            hint=t("Those past the fifth are folded.", "第五条之后的建议会折叠。")
            value=Signal::derive(move || app.settings.read().max_chips)
            min=1
            max=Settings::MAX_CHIPS
            on_change=move |max| app.save_settings(|settings| settings.max_chips = max)
        />
    }
}
