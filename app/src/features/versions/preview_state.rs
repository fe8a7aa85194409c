//! A restore's preview, and the user's choices for its conflicts.

use leptos::prelude::*;
use protocol::restore::{Conflict, FileChoice, Goal, HunkChoice, Preview, PreviewFile};
use protocol::session::Activity;

use super::execute::build_preview_query;
use crate::signals::depend_on;
use crate::state::{SessionState, use_app};
use crate::ui::Loaded;

#[derive(Clone, Copy)]
pub struct PreviewState {
    pub loaded: Loaded<Preview>,
    pub preview: Memo<Option<Preview>>,
    pub diff_path: StoredValue<String>,
    choices: RwSignal<Vec<FileChoice>>,
}

impl PreviewState {
    pub fn new(session: SessionState, goal: &Goal) -> Self {
        let (app, query) = (use_app(), build_preview_query(goal));
        let diff_path = StoredValue::new(session.path(&format!("restores/preview/diff?{query}&")));
        // A turn that ends or waits may have changed files, and no longer stands in the way.
        let busy_sessions = Memo::new(move |_| {
            app.sessions.loaded.read().iter().filter(|other| other.activity == Activity::Running).count()
        });
        let loaded = Loaded::new(move || {
            depend_on(busy_sessions);
            session.path(&format!("restores/preview?{query}"))
        });
        Self { loaded, preview: Memo::new(move |_| loaded.get()), diff_path, choices: RwSignal::default() }
    }

    pub fn is_loaded(self) -> bool {
        self.preview.read().is_some()
    }

    pub fn has_files(self) -> bool {
        self.preview.read().as_ref().is_some_and(|preview| !preview.files.is_empty())
    }

    pub fn is_busy(self) -> bool {
        self.preview.read().as_ref().is_some_and(|preview| preview.busy)
    }

    /// The title of the session whose turn blocks the restore, if the user may see it.
    pub fn get_busy_title(self) -> Option<String> {
        Some(self.preview.read().as_ref()?.busy_session.as_ref()?.title.clone()).filter(|title| !title.is_empty())
    }

    pub fn count_undecided(self) -> usize {
        self.list_conflicts().iter().filter(|file| !self.is_decided(file)).count()
    }

    pub fn list_choices(self) -> Vec<FileChoice> {
        self.list_conflicts().iter().filter_map(|file| self.find_choice(file)).collect()
    }

    pub fn reload(self) {
        self.loaded.reload();
    }

    pub fn is_decided(self, file: &PreviewFile) -> bool {
        self.find_choice(file).is_some_and(|choice| choice.hunks.is_empty() || choice.hunks.len() == file.hunks.len())
    }

    /// Whether the whole file is overwritten or kept. `None` if it is undecided, or resolved per hunk.
    pub fn get_file_choice(self, file: &PreviewFile) -> Option<bool> {
        self.find_choice(file).filter(|choice| choice.hunks.is_empty()).map(|choice| choice.overwrite.is_some())
    }

    pub fn get_hunk_choice(self, file: &PreviewFile, id: &str) -> Option<bool> {
        self.find_choice(file)?.hunks.iter().find(|hunk| hunk.id == id).map(|hunk| hunk.overwrite)
    }

    pub fn choose_file(self, file: &PreviewFile, overwrite: bool) {
        let overwrite = (overwrite && file.conflict.is_some_and(Conflict::can_overwrite)).then(|| file.seen.clone());
        self.set_choice(FileChoice { path: file.change.path.clone(), overwrite, hunks: Vec::new() });
    }

    pub fn choose_hunk(self, file: &PreviewFile, id: String, overwrite: bool) {
        let mut hunks = self.find_choice(file).map(|choice| choice.hunks).unwrap_or_default();
        hunks.retain(|hunk| hunk.id != id);
        hunks.push(HunkChoice { id, overwrite });
        self.set_choice(FileChoice { path: file.change.path.clone(), overwrite: None, hunks });
    }

    fn set_choice(self, choice: FileChoice) {
        self.choices.update(|choices| {
            choices.retain(|other| other.path != choice.path);
            choices.push(choice);
        });
    }

    pub fn list_conflicts(self) -> Vec<PreviewFile> {
        let preview = self.preview.read();
        preview.iter().flat_map(|preview| &preview.files).filter(|file| file.conflict.is_some()).cloned().collect()
    }

    /// The part of the choice that still fits the preview: it expires when its file or hunk changes again.
    fn find_choice(self, file: &PreviewFile) -> Option<FileChoice> {
        let mut choice = self.choices.read().iter().find(|choice| choice.path == file.change.path)?.clone();
        if choice.hunks.is_empty() {
            return choice.overwrite.as_ref().is_none_or(|seen| *seen == file.seen).then_some(choice);
        }
        choice.hunks.retain(|chosen| file.hunks.iter().any(|hunk| hunk.id == chosen.id));
        (!choice.hunks.is_empty()).then_some(choice)
    }
}
