//! Turns a pending prompt into the logged one: expands its `/` command and reads its `@` references.

use events::{Blob, CallResult, PendingPrompt, Prompt, User};
use files::Root;
use protocol::prompt::{references, summary_focus};

use super::dependencies::RunnerDependencies;
use crate::error::{Error, Result};
use crate::store::SessionRecord;
use crate::tools::{self, ToolOutput};

/// Further references stay plain text, and the model can read those files itself.
const MAX_REFERENCES: usize = 30;

/// Whether resolving a prompt with this `text` may read from the checkout.
pub(super) fn reads_files(text: &str) -> bool {
    summary_focus(text).is_none() && (text.trim_start().starts_with('/') || !references(text).is_empty())
}

pub(super) async fn resolve_prompt(
    dependencies: &RunnerDependencies,
    session: &SessionRecord,
    PendingPrompt { text, attachments, .. }: PendingPrompt,
    author: User,
) -> Result<(Prompt, Vec<Blob>)> {
    let mut prompt = Prompt { text, author, attachments, references: Vec::new(), expansion: None, options: None };
    let mut blobs = Vec::new();
    let is_command = prompt.text.trim_start().starts_with('/');
    if !is_command && references(&prompt.text).is_empty() {
        return Ok((prompt, blobs));
    }
    let checkout = match dependencies.environments.open_checkout(&session.checkout_id).await {
        // The turn reports this as its failure.
        Err(Error::CheckoutUnavailable { .. }) => return Ok((prompt, blobs)),
        opened => opened?,
    };
    if is_command {
        // Skills and prompt files are the session owner's, whoever names them.
        let (library, text) = (dependencies.libraries.get_library(&session.user_id), prompt.text.clone());
        prompt.expansion = checkout.with_files(move |root| library.expand(root, &text)).await?;
    }
    let paths = list_referenced_paths(prompt.expansion.as_ref().unwrap_or(&prompt.text));
    if !paths.is_empty() && dependencies.store.get_settings(&prompt.author.id).await?.references {
        let read_all = move |root: &Root| {
            Vec::from_iter(
                paths.into_iter().filter_map(|path| read_reference(root, &path).map(|output| (path, output))),
            )
        };
        for (path, output) in checkout.with_files(read_all).await? {
            prompt.references.push((path, output.result));
            blobs.extend(output.blobs);
        }
    }
    Ok((prompt, blobs))
}

fn list_referenced_paths(text: &str) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for reference in references(text) {
        if paths.len() < MAX_REFERENCES && !paths.iter().any(|path| path == reference.path) {
            paths.push(reference.path.to_owned());
        }
    }
    paths
}

/// An `@word` that names no file is only text. For a file that cannot be read, the model receives the cause.
fn read_reference(root: &Root, path: &str) -> Option<ToolOutput> {
    match tools::read_file(root, path, None, None) {
        Ok(output) => Some(output),
        Err(files::Error::NotFound(_)) => None,
        Err(error) => Some(CallResult::error(format!("[This file could not be read: {error}]")).into()),
    }
}
