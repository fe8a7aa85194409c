//! Small helpers for reactive state.

use std::time::Duration;

use leptos::prelude::*;

use crate::browser;

/// Leaves subscribers alone when nothing changed.
pub fn set_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.try_with_untracked(|old| *old != value) == Some(true) {
        signal.set(value);
    }
}

/// Runs the caller again when `memo` changes. `track` alone would not: a memo that nobody reads never starts.
pub fn depend_on<T: Send + Sync + 'static>(memo: Memo<T>) {
    memo.with(|_| ());
}

/// Runs `action` at each `tick`, until the caller goes away.
pub fn every(tick: Duration, action: impl Fn() + 'static) {
    if let Ok(timer) = set_interval_with_handle(action, tick) {
        on_cleanup(move || timer.clear());
    }
}

/// [`browser::now`], read anew at each `tick`.
pub fn clock(tick: Duration) -> ReadSignal<i64> {
    let (now, set_now) = signal(browser::now());
    every(tick, move || set_now.set(browser::now()));
    now
}

/// Tells the newest of a series of requests from those that it has overtaken.
#[derive(Clone, Copy, Default)]
pub struct Latest(StoredValue<u32>);

impl Latest {
    /// Returns a check that holds until the next start, or until the owner goes away.
    pub fn start(self) -> impl Fn() -> bool + Copy {
        let number = self.0.get_value() + 1;
        self.0.set_value(number);
        move || self.0.try_get_value() == Some(number)
    }
}
