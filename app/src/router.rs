//! The two addresses, `/` and `/s/{id}`, under whatever path the app is served from.

use ids::SessionId;
use leptos::prelude::*;
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::hooks::{use_navigate, use_params_map};
use leptos_router::{NavigateOptions, path};

use crate::address::session_href;
use crate::features::home::Home;
use crate::features::layout::Layout;
use crate::features::page::NotFound;
use crate::features::session::SessionPage;
use crate::i18n::follow_language;
use crate::state::{AppState, use_pane};
use crate::{browser, theme};

#[component]
pub fn App() -> impl IntoView {
    theme::apply(&theme::current());
    follow_language();
    let base = web_sys::Url::new(&browser::base_url()).map(|url| url.pathname()).unwrap_or_default();
    view! {
        <Router base=base.trim_end_matches('/').to_owned()>
            <Pages />
        </Router>
    }
}

#[component]
fn Pages() -> impl IntoView {
    let navigate = use_navigate();
    let options = NavigateOptions { scroll: false, ..Default::default() };
    let open_session = move |session_id: Option<SessionId>| {
        navigate(&format!("/{}", session_id.as_ref().map(session_href).unwrap_or_default()), options.clone());
    };
    provide_context(AppState::start(Callback::new(open_session)));
    view! {
        <Layout>
            <FlatRoutes fallback=NotFound>
                <Route path=path!("/") view=Home />
                <Route path=path!("/s/:id") view=SessionRoute />
            </FlatRoutes>
        </Layout>
    }
}

#[component]
fn SessionRoute() -> impl IntoView {
    let pane = use_pane();
    let params = use_params_map();
    let id = Memo::new(move |_| params.read().get("id").map(SessionId::from));
    Effect::new(move || pane.session_id.set(id.get()));
    on_cleanup(move || pane.session_id.set(None));
    // Keyed, so that no element or state carries over from one session to the next.
    view! { <For each=move || id.get() key=SessionId::clone children=|id| view! { <SessionPage id /> } /> }
}
