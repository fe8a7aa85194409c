//! A row of Settings that is bound to one of the user's settings.

use leptos::prelude::*;
use protocol::settings::Settings;

use crate::state::use_app;
use crate::ui::Switch;

/// Switches the setting to which `field` leads.
pub fn setting_switch(
    label: impl Into<TextProp>,
    hint: impl Into<TextProp>,
    field: fn(&mut Settings) -> &mut bool,
) -> AnyView {
    let app = use_app();
    let checked = Signal::derive(move || *field(&mut app.settings.get()));
    let on_change = move |on| app.save_settings(|settings| *field(settings) = on);
    view! { <Switch label=label.into() hint=hint.into() checked on_change /> }.into_any()
}
