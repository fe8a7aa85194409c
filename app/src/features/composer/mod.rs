//! Where prompts are written. `Editor` holds the text; each other part adds one ability to it.

mod attachments;
mod commands;
mod completion;
mod editor;
mod field;
mod history;
mod keys;
mod meter;
mod modes;
mod notes;
mod optimize;
mod prediction;
mod queue;
mod search;
mod settings;
mod shortcuts;
mod state;
mod toolbar;

use leptos::prelude::*;

use self::attachments::Attachments;
use self::completion::CompletionList;
use self::field::Field;
use self::notes::Notes;
use self::queue::Queue;
use self::search::HistorySearch;
pub use self::settings::ComposerSettings;
use self::state::ComposerState;
use self::toolbar::{StatusRow, Toolbar};
use crate::state::Target;

/// Sits in the reading column: at the bottom of a session, or in the middle of the new-session screen.
#[component]
pub fn Composer(target: Target) -> impl IntoView {
    let composer = ComposerState::new(target);
    let ComposerState { editor, completion, uploads, history, .. } = composer;
    editor.pane.register_composer(Callback::new(move |text: String| editor.fill(&text)));
    shortcuts::listen_for_search(composer);
    view! {
        <div class="composer">
            {target.session.map(|session| view! { <Queue session editor /> })}
            <div
                class="composer-card"
                class:planning=move || target.options().plan_mode
                class:dropping=uploads.dragging
                class:sending=composer.sending
                class:optimizing=move || composer.optimizer.is_running()
            >
                <CompletionList completion on_choose=move || composer.choose_completion() />
                <Notes composer />
                <Attachments uploads />
                <Field composer />
                <Toolbar composer />
            </div>
            <StatusRow composer />
            {move || history.searching.get().then(|| view! { <HistorySearch editor history /> })}
        </div>
    }
}
