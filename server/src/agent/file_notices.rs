//! What the model is told of changes to the files that it did not make.

use std::collections::BTreeSet;

use events::FileChange;

const MAX_LISTED_PATHS: usize = 50;

#[derive(Default)]
pub struct FileNotices {
    /// How the files differ from what the conversation shows. It holds until it changes.
    pub(super) difference: Option<String>,
    /// The restores since the model's last reply. It is sent once.
    pub(super) restores: Option<String>,
}

impl FileNotices {
    /// `missing` are the conversation's changes that are not on disk, and `foreign` those of other versions that are.
    pub fn describe_difference(&mut self, missing: &[FileChange], foreign: &[FileChange]) {
        self.difference = join_sections([
            format_section(
                "Some of your earlier changes in this conversation are not on disk, by the user's choice. They were to:",
                checkpoint::net(missing).iter().map(|change| &change.path),
            ),
            format_section(
                "The user kept changes from another version of this conversation, which you cannot see. They are in:",
                checkpoint::net(foreign).iter().map(|change| &change.path),
            ),
        ]);
    }

    pub fn describe_restores<'a>(
        &mut self,
        changes: impl Iterator<Item = &'a FileChange>,
        kept_paths: impl Iterator<Item = &'a String>,
        has_stopped_jobs: bool,
    ) {
        self.restores = join_sections([
            format_section(
                "These files were restored from checkpoints, which may have removed them. Read them before relying on them:",
                changes.filter(|change| change.directory().is_none()).map(|change| &change.path),
            ),
            format_section(
                "The user left these files out of a restore, so they may not match this conversation:",
                kept_paths,
            ),
            has_stopped_jobs.then(|| "The background jobs were stopped for the restore.".to_owned()),
        ]);
    }
}

/// Returns `None` if there are no `paths`.
fn format_section<'a>(heading: &str, paths: impl Iterator<Item = &'a String>) -> Option<String> {
    let paths = BTreeSet::from_iter(paths);
    let mut lines = Vec::from_iter(paths.iter().take(MAX_LISTED_PATHS).map(|path| format!("- {path:?}")));
    if paths.len() > MAX_LISTED_PATHS {
        lines.push(format!("- and {} more", paths.len() - MAX_LISTED_PATHS));
    }
    (!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n")))
}

fn join_sections(sections: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    sections.into_iter().flatten().reduce(|first, second| format!("{first}\n\n{second}"))
}
