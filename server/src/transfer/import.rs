//! Finding an export's position among a user's sessions: only the turns that are not here yet are stored.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use events::{Blob, Entry, EventKind};
use ids::SessionId;
use protocol::messages;
use protocol::session::{Permission, Session, SessionOptions};
use protocol::settings::User;
use protocol::transfer::Imported;
use protocol::workspace::Workspace;
use serde_json::Value;

use super::check::{Destination, Log};
use super::read::{Bundle, read};
use crate::convert::IntoStored;
use crate::directories::ServerDirectories;
use crate::error::{Error, Optional, Result};
use crate::store::transfer::{ImportPosition, ImportedSession};
use crate::store::{ALL_TURNS, Store};
use crate::{clock, id, text};

const MAX_TITLE_CHARS: usize = 200;

pub struct Importer<'a> {
    pub store: &'a Store,
    pub directories: &'a ServerDirectories,
    pub user: &'a User,
    pub workspace: &'a Workspace,
}

impl Importer<'_> {
    /// All of it is stored, or none.
    pub async fn import(&self, export: impl AsRef<[u8]> + Send + 'static) -> Result<Imported> {
        let root = PathBuf::from(&self.workspace.path);
        // A user's own workspace lies inside one of these.
        let hidden = self.directories.list_paths().filter(|hidden| hidden.starts_with(&root)).cloned().collect();
        let destination = Destination { user: self.user.clone().into_stored(), root, hidden };
        let bundle = tokio::task::spawn_blocking(move || read(export.as_ref(), &destination)).await??;
        let log = &bundle.logs[0];

        let (copies, free_id) = self.find_copies(&log.header.id).await?;
        let parents = match &log.header.parent_id {
            Some(parent_id) => self.find_copies(parent_id).await?.0,
            None => Vec::new(),
        };
        let (mut session_id, mut position, mut known_turns) = (free_id.clone(), ImportPosition::Alone, 0);
        let relatives = copies.iter().map(|copy| (copy, true)).chain(parents.iter().map(|parent| (parent, false)));
        for (relative, is_copy) in relatives {
            let shared = count_shared_turns(&self.store.list_entries(&relative.id, ALL_TURNS).await?, &log.entries);
            if is_copy && shared == log.turns() {
                return Ok(Imported { session_id: relative.id.clone(), added: false });
            }
            if relative.workspace_id != self.workspace.id || shared <= known_turns {
                continue;
            }
            known_turns = shared;
            (session_id, position) = match is_copy && shared == relative.turns {
                true => (relative.id.clone(), ImportPosition::Continuing),
                false => (free_id.clone(), ImportPosition::ForkOf(relative.id.clone())),
            };
        }

        let id = session_id.clone();
        let (sessions, blobs) =
            tokio::task::spawn_blocking(move || build_sessions(bundle, id, position, known_turns)).await??;
        let added = self.store.import(&self.user.id, &self.workspace.id, &sessions, &blobs).await?;
        Ok(Imported { session_id, added })
    }

    /// The user's sessions that are this one or were imported from it, and the id for one more.
    async fn find_copies(&self, source_id: &str) -> Result<(Vec<Session>, SessionId)> {
        let mut copies = Vec::from_iter(self.find_own_session(&source_id.into()).await?);
        let mut number = 0_u32;
        loop {
            let id = id::derive(&["import", &self.user.id, source_id, &number.to_string()]);
            if !self.store.session_exists(&id).await? {
                return Ok((copies, id));
            }
            copies.extend(self.find_own_session(&id).await?);
            number += 1;
        }
    }

    async fn find_own_session(&self, id: &SessionId) -> Result<Option<Session>> {
        let record = self.store.get_session(id).await.optional()?;
        Ok(record
            .filter(|record| record.user_id == self.user.id && record.delegator_id.is_none())
            .map(|record| record.session))
    }
}

/// How many whole turns two logs start with. An import changes details of events, but never these.
fn count_shared_turns(here: &[Entry], arriving: &[Entry]) -> u32 {
    fn identity(entry: &Entry) -> (i64, EventKind, Option<&str>) {
        (entry.at, entry.event.kind(), entry.event.prompt().map(|prompt| prompt.text.as_str()))
    }
    let same = here.iter().zip(arriving).take_while(|(a, b)| identity(a) == identity(b));
    same.filter(|(entry, _)| entry.event.kind() == EventKind::TurnEnded).count() as u32
}

/// What there is to store, given that the first `known_turns` turns are here with their subagents.
fn build_sessions(
    bundle: Bundle,
    id: SessionId,
    position: ImportPosition,
    known_turns: u32,
) -> Result<(Vec<ImportedSession>, Vec<Blob>)> {
    let Bundle { logs, mut contents, .. } = bundle;
    let rename = |(index, log): (usize, &Log)| {
        (log.header.id.clone(), if index == 0 { id.clone() } else { id::derive(&[&id, &log.header.id]) })
    };
    let new_ids: HashMap<String, SessionId> = logs.iter().enumerate().map(rename).collect();
    let (mut sessions, mut stored) = (Vec::new(), HashSet::new());
    for Log { header, mut entries, .. } in logs {
        let (position, known_turns) = match header.delegator {
            None => (position.clone(), known_turns),
            Some((delegator, turn)) if new_ids[&delegator] == id && turn <= known_turns => continue,
            Some((delegator, _)) if !stored.contains(&delegator) => continue,
            Some((delegator, turn)) => (ImportPosition::Delegated { by: new_ids[&delegator].clone(), turn }, 0),
        };
        let known_events = entries.partition_point(|entry| entry.turn <= known_turns);
        let updated_at = entries.last().map_or(header.created_at, |entry| entry.at);
        entries.drain(..known_events);
        if new_ids.len() > 1 {
            for entry in &mut entries {
                let mut event = serde_json::to_value(&entry.event)?;
                replace_strings(&mut event, &new_ids);
                entry.event =
                    serde_json::from_value(event).map_err(|_| Error::Invalid(messages::import_session_id_invalid()))?;
            }
        }
        let permission = if header.read_only { Permission::ReadOnly } else { Permission::default() };
        sessions.push(ImportedSession {
            id: new_ids[&header.id].clone(),
            position,
            title: text::excerpt(&header.title, MAX_TITLE_CHARS),
            options: SessionOptions { model: None, permission, plan_mode: header.plan_mode },
            created_at: header.created_at.clamp(0, clock::now()),
            updated_at: updated_at.clamp(0, clock::now()),
            known_turns,
            known_events: known_events as i64,
            entries,
        });
        stored.insert(header.id);
    }
    // A blob that nothing holds would never be deleted.
    let events = sessions.iter().flat_map(|session| &session.entries).map(|entry| &entry.event);
    let named = events.flat_map(|event| [event.attachment_hashes(), event.checkpoint_hashes()]).flatten();
    let blobs = named.filter_map(|hash| Some(contents.remove(hash)?.blob)).collect();
    Ok((sessions, blobs))
}

/// Whichever events name a subagent's session, they now name its copy.
fn replace_strings(value: &mut Value, replacements: &HashMap<String, SessionId>) {
    match value {
        Value::String(text) => replacements.get(text).into_iter().for_each(|new| *text = new.to_string()),
        Value::Array(items) => items.iter_mut().for_each(|item| replace_strings(item, replacements)),
        Value::Object(fields) => fields.values_mut().for_each(|field| replace_strings(field, replacements)),
        _ => {}
    }
}
