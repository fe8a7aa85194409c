//! System notifications for a user who is in another tab or app. Off until asked for.

use ids::SessionId;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::session::{Activity, Session};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Notification, NotificationOptions, NotificationPermission, ServiceWorkerRegistration};

use crate::address::session_href;
use crate::browser;
use crate::features::session::get_title;
use crate::i18n::{t, tr};
use crate::state::AppState;
use crate::ui::{Switch, toast};

const KEY: &str = "notifications";

/// They need HTTPS or localhost, and on an iPhone the installed app.
fn is_possible() -> bool {
    window().is_secure_context() && js_sys::Reflect::has(&window(), &"Notification".into()) == Ok(true)
}

fn is_on() -> bool {
    browser::load(KEY) == Some(true) && is_possible() && Notification::permission() == NotificationPermission::Granted
}

pub fn notify_while_hidden(app: AppState) {
    Effect::new(move |before: Option<Vec<(SessionId, Activity)>>| {
        let (before, sessions) = (before.unwrap_or_default(), app.sessions.loaded.read());
        for (id, _) in before.iter().filter(|(_, activity)| *activity == Activity::Running) {
            if let Some(session) =
                sessions.iter().find(|session| session.id == *id && session.activity != Activity::Running)
                && document().hidden()
                && is_on()
            {
                let session = session.clone();
                spawn_local(async move { _ = show(session).await });
            }
        }
        let busy = sessions.iter().filter(|session| session.activity != Activity::Idle);
        busy.map(|session| (session.id.clone(), session.activity)).collect()
    });
}

/// Through a service worker, since phones allow no other way.
async fn show(session: Session) -> Result<(), JsValue> {
    let workers = window().navigator().service_worker();
    JsFuture::from(workers.register("notification-worker.js")).await?;
    let worker: ServiceWorkerRegistration = JsFuture::from(workers.ready()?).await?.unchecked_into();
    let options = NotificationOptions::new();
    options.set_body(if session.activity == Activity::Waiting {
        tr("Needs you", "等你处理")
    } else {
        tr("Turn ended", "本轮已结束")
    });
    options.set_tag(&format!("{}{}", browser::base_url(), session_href(&session.id)));
    worker.show_notification_with_options(&get_title(&session), &options).map(drop)
}

#[component]
pub fn NotificationSetting() -> impl IntoView {
    let on = RwSignal::new(is_on());
    let switch = move |enabled: bool| {
        browser::save(KEY, &enabled);
        spawn_local(async move {
            if let Some(Ok(asked)) = (enabled && is_possible()).then(Notification::request_permission) {
                _ = JsFuture::from(asked).await;
            }
            if enabled && !is_on() {
                toast::error(t(
                    "The browser does not allow notifications here. They need HTTPS and its permission.",
                    "浏览器不允许在这里显示通知。通知需要 HTTPS 和浏览器的授权。",
                ));
            }
            on.try_set(is_on());
        });
    };
    view! {
        <Switch
            label=t("Notifications", "通知")
            hint=t("When a turn ends or needs you while this tab is in the background", "页面在后台时，在一轮结束或需要你处理时通知你")
            checked=on
            on_change=switch
        />
    }
}
