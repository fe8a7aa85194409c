//! Something fetched from the API, with its loading and failed states.

use icondata_lu::LuCircleAlert;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;

use super::basics::{Loading, Notice};
use crate::api::{self, ApiError};
use crate::i18n::{language, t};
use crate::signals::{Latest, set_changed};

pub struct Loaded<T> {
    value: RwSignal<Option<T>>,
    error: RwSignal<Option<ApiError>>,
    again: Trigger,
}

impl<T> Clone for Loaded<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Loaded<T> {}

impl<T: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static> Loaded<T> {
    /// GETs `path`, and again whenever a signal that it reads changes. The last value stays until the next arrives.
    pub fn new(path: impl Fn() -> String + 'static) -> Self {
        let loaded = Self { value: RwSignal::new(None), error: RwSignal::new(None), again: Trigger::new() };
        let latest = Latest::default();
        Effect::new(move || {
            loaded.again.track();
            let (path, is_latest) = (path(), latest.start());
            spawn_local(async move {
                let result = api::get(&path).await;
                if is_latest() {
                    set_changed(loaded.error, result.as_ref().err().cloned());
                    result.into_iter().for_each(|value| set_changed(loaded.value, Some(value)));
                }
            });
        });
        loaded
    }

    /// Reactive.
    pub fn get(self) -> Option<T> {
        self.value.get()
    }

    /// Reactive.
    pub fn is_missing(self) -> bool {
        self.error.read().as_ref().is_some_and(|error| error.status == 404)
    }

    pub fn reload(self) {
        self.again.notify();
    }

    /// A spinner until the first value arrives, or the error with a button to try again.
    pub fn status(self) -> AnyView {
        status(Signal::derive(move || self.value.read().is_none()), self.error, self.again).into_any()
    }

    pub fn view(self, draw: impl Fn(T) -> AnyView + Send + 'static) -> impl IntoView {
        let content = move || {
            // Of all that `draw` reads, only this redraws it.
            language();
            self.get().map(|value| untrack(|| draw(value)))
        };
        (self.status(), content)
    }
}

fn status(waiting: Signal<bool>, error: RwSignal<Option<ApiError>>, again: Trigger) -> impl IntoView {
    move || match error.get() {
        Some(message) => view! {
            <Notice icon=LuCircleAlert tone="danger" message>
                <button type="button" class="button small" on:click=move |_| again.notify()>
                    {t("Try again", "重试")}
                </button>
            </Notice>
        }
        .into_any(),
        None => waiting.get().then(Loading).into_any(),
    }
}
