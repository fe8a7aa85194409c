//! The list that opens while an `@` reference or a `/` command is being typed.

use std::ops::Range;

use icondata_lu::{LuFile, LuFolder};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::extensions::{SlashCommand, SlashCommands};
use protocol::prompt::{reference_to, references};
use protocol::workspace::FileMatches;

use super::commands;
use super::editor::Editor;
use crate::i18n::{t, tr};
use crate::ui::listbox::{Entry, Listbox, Options};
use crate::{api, browser};

/// Lets a burst of keys share one request.
const LOOKUP_DELAY_MS: i32 = 30;

#[derive(Clone, Copy)]
pub struct Completion {
    editor: Editor,
    pub options: Options,
    /// What a choice replaces, `@` or `/` included.
    word: StoredValue<Range<usize>>,
    /// The text in which `word` lies.
    text: StoredValue<String>,
    lookup: StoredValue<Option<Lookup>>,
    /// The workspace's skills and prompt files, read again whenever a `/` is begun.
    library: StoredValue<Vec<SlashCommand>>,
}

/// A search for files that has not been answered yet.
struct Lookup {
    number: u32,
    /// For a key that was pressed meanwhile.
    then: Option<Box<dyn FnOnce() + Send + Sync>>,
}

impl Completion {
    pub fn new(editor: Editor) -> Self {
        let (options, word, text, lookup, library) = Default::default();
        let completion = Self { editor, options, word, text, lookup, library };
        // The text also changes without typing, as when it is sent or rewritten.
        Effect::new(move || {
            if *editor.text.read() != *completion.text.read_value() && completion.is_open() {
                completion.close();
            }
        });
        completion
    }

    pub fn is_open(self) -> bool {
        self.options.entries.read_untracked().is_some() || self.lookup.read_value().is_some()
    }

    /// Reactive.
    pub fn active(self) -> Option<usize> {
        self.options.active()
    }

    pub fn step(self, forward: bool) {
        self.options.step(forward);
    }

    pub fn close(self) {
        self.lookup.try_set_value(None);
        self.options.show(None);
    }

    /// Opens, narrows or closes the list to fit the word before the caret.
    pub fn follow_caret(self) {
        let (text, caret) = (self.editor.value(), self.editor.selection().end);
        let before = &text[..caret];
        if before == "/" || (before.starts_with('/') && !self.text.read_value().starts_with('/')) {
            self.load_library();
        }
        if let Some(entries) =
            self.library.with_value(|library| commands::complete_command(self.editor, library, before))
        {
            self.close();
            self.word.set_value(0..caret);
            self.options.show(Some(entries));
        } else if let Some(at) =
            find_open_reference(before).filter(|_| self.editor.app.settings.read_untracked().references)
        {
            self.word.set_value(at..caret);
            let workspace = untrack(|| self.editor.target.workspace_id());
            self.look_up(format!("workspaces/{workspace}/files?q={}", api::encode(&before[at + 1..])));
        } else if self.is_open() {
            self.close();
        }
        self.text.set_value(text);
    }

    fn load_library(self) {
        let path = format!("workspaces/{}/commands", untrack(|| self.editor.target.workspace_id()));
        spawn_local(async move {
            if let Ok(SlashCommands { commands, .. }) = api::get(&path).await
                && self.library.try_with_value(|current| *current != commands) == Some(true)
            {
                self.library.set_value(commands);
                if self.editor.value() == *self.text.read_value() {
                    self.follow_caret();
                }
            }
        });
    }

    fn look_up(self, path: String) {
        let number = browser::unique_number();
        self.lookup.set_value(Some(Lookup { number, then: None }));
        let is_latest =
            move || self.lookup.try_with_value(|current| Some(current.as_ref()?.number)) == Some(Some(number));
        spawn_local(async move {
            browser::sleep(LOOKUP_DELAY_MS).await;
            if !is_latest() {
                return;
            }
            let found = api::get::<FileMatches>(&path).await;
            if is_latest() {
                self.options.show(found.ok().map(|found| found.paths.iter().map(|path| file_entry(path)).collect()));
                let waiting = self.lookup.write_value().take().and_then(|lookup| lookup.then);
                waiting.into_iter().for_each(untrack);
            }
        });
    }

    /// Runs `action` once the list fits what has been typed, so that a fast typist never picks from an older one.
    pub fn when_current(self, action: impl FnOnce() + Send + Sync + 'static) {
        if self.lookup.read_value().is_none() {
            return action();
        }
        self.lookup.update_value(|lookup| {
            if let Some(lookup) = lookup {
                lookup.then = Some(Box::new(action));
            }
        });
    }

    /// False with no match, and for a reference that has been typed out in full.
    pub fn would_change_text(self) -> bool {
        let text = self.editor.value();
        self.options
            .chosen()
            .is_some_and(|value| value.starts_with('/') || text.get(self.word.get_value()) != Some(&value))
    }

    /// Writes the chosen entry into the box, and returns it.
    pub fn accept(self) -> Option<String> {
        let chosen = self.options.chosen();
        self.close();
        let (chosen, word) = (chosen?, self.word.get_value());
        let has_space = self.editor.value().get(word.end..)?.starts_with(' ');
        self.editor.replace_range(word.start..word.end + usize::from(has_space), &format!("{chosen} "));
        Some(chosen)
    }

    /// Like [`Completion::accept`], and returns whether the entry is a command to run at once. A skill or prompt file
    /// waits for its arguments, unless its name was typed in full.
    pub fn accept_command(self) -> bool {
        let typed = self.editor.value();
        self.accept().is_some_and(|chosen| {
            chosen.starts_with('/') && (chosen == typed || commands::is_built_in(self.editor, &chosen))
        })
    }
}

/// Where the reference starts that the end of `text` would continue.
fn find_open_reference(text: &str) -> Option<usize> {
    let word = text.rsplit(char::is_whitespace).next()?;
    let continued = format!("{word}x");
    let span = references(&continued).pop()?.span;
    (span.end == continued.len()).then_some(text.len() - word.len() + span.start)
}

fn file_entry(path: &str) -> Entry {
    let bare = path.trim_end_matches('/');
    let (directory, name) = bare.rsplit_once('/').unwrap_or(("", bare));
    let icon = if path.ends_with('/') { LuFolder } else { LuFile };
    Entry { icon, title: name.to_owned(), detail: directory.to_owned(), value: reference_to(path) }
}

#[component]
pub fn CompletionList(completion: Completion, #[prop(into)] on_choose: Callback<()>) -> impl IntoView {
    let label = move || match completion.options.chosen().is_some_and(|value| value.starts_with('/')) {
        true => tr("Commands", "命令"),
        false => tr("Files", "文件"),
    };
    view! {
        <Listbox label options=completion.options empty=t("No file matches.", "没有匹配的文件。") on_choose />
    }
}
