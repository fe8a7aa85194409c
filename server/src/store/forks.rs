//! Forks, which are rows that point into their parent's log.

use std::collections::HashSet;

use events::{Command, Event};
use ids::{CheckoutId, SessionId, UserId, WorkspaceId};
use protocol::family::{Family, Member};
use protocol::messages;
use protocol::session::{Activity, Session, SessionOptions};

use super::sql::{Transaction, sql};
use super::{Store, turn_ledger};
use crate::convert::IntoStored;
use crate::error::{Error, Result};
use crate::{clock, text};

const OPENING_CHARS: usize = 160;

pub struct Fork {
    pub id: SessionId,
    pub user_id: UserId,
    pub workspace_id: WorkspaceId,
    pub checkout_id: CheckoutId,
    pub parent_id: SessionId,
    pub before_turn: u32,
    /// Whether it works on the files as they are, and not on those from before `before_turn`.
    pub keeps_files: bool,
    pub options: SessionOptions,
    pub first_command: Option<Command>,
}

impl Fork {
    /// A turn that has not ended cannot be inherited.
    pub fn check_turn(&self, parent: &Session) -> Result<()> {
        let last = parent.turns + u32::from(parent.activity == Activity::Idle);
        if !(1..=last).contains(&self.before_turn) {
            return Err(Error::Invalid(messages::fork_turn_out_of_range(last)));
        }
        Ok(())
    }
}

impl Store {
    /// Does nothing when the fork exists.
    pub async fn create_fork(&self, fork: &Fork) -> Result<()> {
        let mut tx = self.begin().await?;
        self.create_fork_in(&mut tx, fork).await?;
        tx.commit().await
    }

    pub(super) async fn create_fork_in(&self, tx: &mut Transaction, fork: &Fork) -> Result<()> {
        let parent = self.lock_session(tx, &fork.parent_id).await?;
        fork.check_turn(&parent)?;
        let inherited_turns = fork.before_turn - 1;
        let head_seq = self.get_last_seq_of_turn(tx, &parent.id, inherited_turns).await?;
        let titles = sql("SELECT title FROM sessions WHERE family_id = $1")
            .bind(&parent.family_id)
            .fetch_strings(&mut *tx)
            .await?;
        let mut baselines = None;
        if fork.checkout_id == parent.checkout_id {
            let ledger = turn_ledger::load_ledger((&mut *tx).into(), &parent.id).await?;
            baselines = ledger.build_fork_baselines(&parent.id, fork.before_turn, fork.keeps_files);
        }
        let inserted_count =
            sql("INSERT INTO sessions (id, user_id, workspace_id, checkout_id, parent_id, family_id, depth,
                 inherited_turns, turns, head_seq, title, options, created_at, updated_at, file_baselines, job_owner_id,
                 archived, sharing)
             SELECT $1, $8, $9, $10, id, family_id, depth + 1, $3, $3, $4, $5, $6, $7, $7, $11,
                 CASE WHEN checkout_id = $10 THEN coalesce(job_owner_id, id) END,
                 CASE WHEN workspace_id = $9 THEN archived ELSE 0 END, CASE WHEN workspace_id = $9 THEN sharing END
             FROM sessions WHERE id = $2 ON CONFLICT DO NOTHING")
            .bind(&fork.id)
            .bind(&parent.id)
            .bind(i64::from(inherited_turns))
            .bind(head_seq)
            .bind(build_numbered_title(&parent, &titles))
            .bind(serde_json::to_string(&fork.options.clone().into_stored())?)
            .bind(clock::now())
            .bind(&fork.user_id)
            .bind(&fork.workspace_id)
            .bind(&fork.checkout_id)
            .bind(baselines.as_ref().map(serde_json::to_string).transpose()?)
            .execute(&mut *tx)
            .await?;
        if inserted_count > 0 && fork.workspace_id == parent.workspace_id {
            sql("INSERT INTO shares (user_id, session_id, role) SELECT user_id, $1, role FROM shares WHERE session_id = $2")
                .bind(&fork.id)
                .bind(&parent.id)
                .execute(&mut *tx)
                .await?;
        }
        if let Some(command) = &fork.first_command {
            self.enqueue_command_in(tx, &fork.id, &fork.id.as_str().into(), command).await?;
        }
        Ok(())
    }

    /// Of the sessions that the user can open and that have this turn of `holder_id`, the nearest to it:
    /// its id, its title and whether it is archived.
    pub(super) async fn find_session_with_turn(
        &self,
        user_id: &UserId,
        holder_id: &SessionId,
        turn: i64,
    ) -> Result<Option<(SessionId, String, i64)>> {
        sql("WITH RECURSIVE heirs (id) AS (
                 SELECT id FROM sessions WHERE id = $2
                 UNION ALL
                 SELECT s.id FROM heirs h JOIN sessions s ON s.parent_id = h.id WHERE s.inherited_turns >= $3
             )
             SELECT s.id, s.title, s.archived FROM heirs h CROSS JOIN sessions s
             WHERE s.id = h.id AND s.deleted = 0
                 AND (s.user_id = $1 OR s.id IN (SELECT session_id FROM shares WHERE user_id = $1))
             ORDER BY s.depth, s.created_at, s.id LIMIT 1")
        .bind(user_id)
        .bind(holder_id)
        .bind(turn)
        .fetch_optional(self)
        .await
    }

    /// As `user_id` may see it: the members that they can open. Other ancestors of those appear as deleted.
    /// A member that a restore created is omitted while it has no turn, unless it is `session` or was last used.
    pub async fn get_fork_tree(&self, session: &Session, user_id: &UserId) -> Result<Family> {
        type Columns = (SessionId, Option<SessionId>, String, i64, i64, i64, i64, Option<String>);
        let forks_first: Vec<Columns> = sql("SELECT s.id, s.parent_id, s.title, s.inherited_turns, s.turns,
                 CAST(CASE WHEN s.deleted = 0 AND (s.user_id = $2 OR s.id = $3
                     OR EXISTS (SELECT 1 FROM shares WHERE user_id = $2 AND session_id = s.id)) THEN 1 ELSE 0 END AS BIGINT),
                 CAST(CASE WHEN s.turns = s.inherited_turns AND s.id <> $3 AND s.lease IS NULL
                     AND EXISTS (SELECT 1 FROM restores WHERE id = s.id)
                     AND s.updated_at < (SELECT max(updated_at) FROM sessions WHERE family_id = $1 AND deleted = 0)
                     THEN 1 ELSE 0 END AS BIGINT),
                 e.body
             FROM sessions s LEFT JOIN events e
                 ON e.session_id = s.id AND e.kind = 'turn_started' AND e.turn = s.inherited_turns + 1
             WHERE s.family_id = $1 ORDER BY s.created_at DESC, s.depth DESC")
        .bind(&session.family_id)
        .bind(user_id)
        .bind(&session.id)
        .fetch_all(self)
        .await?;
        let (mut members, mut ancestors) = (Vec::<Member>::new(), HashSet::new());
        for (id, parent_id, title, inherited_turns, turns, accessible, abandoned, started) in forks_first {
            let is_open = accessible != 0;
            if abandoned != 0 {
                // Its forks inherit nothing from it that its parent does not have.
                for child in members.iter_mut().filter(|member| member.parent_id.as_ref() == Some(&id)) {
                    child.parent_id.clone_from(&parent_id);
                    ancestors.extend(parent_id.clone());
                }
                continue;
            }
            if !is_open && !ancestors.contains(&id) {
                continue;
            }
            ancestors.extend(parent_id.clone());
            let started: Option<Event> =
                started.filter(|_| is_open).as_deref().map(serde_json::from_str).transpose()?;
            let opening =
                started.as_ref().and_then(Event::prompt).map(|prompt| text::excerpt(&prompt.text, OPENING_CHARS));
            members.push(Member {
                id,
                parent_id,
                title: if is_open { title } else { String::new() },
                inherited_turns: inherited_turns as u32,
                turns: turns as u32,
                deleted: !is_open,
                opening: opening.unwrap_or_default(),
            });
        }
        members.reverse();
        Ok(Family { members })
    }
}

/// `title (n)`, with the next number that its family has not used. A fork of a fork is not `title (1) (1)`.
fn build_numbered_title(parent: &Session, family_titles: &[String]) -> String {
    let base = match split_number(&parent.title) {
        Some((base, _)) if parent.parent_id.is_some() => base,
        _ => &parent.title,
    };
    if base.is_empty() {
        return String::new();
    }
    let used = family_titles.iter().filter_map(|title| split_number(title)).filter(|(other, _)| *other == base);
    format!("{base} ({})", used.map(|(_, number)| u64::from(number)).max().unwrap_or(0) + 1)
}

fn split_number(title: &str) -> Option<(&str, u32)> {
    let (base, number) = title.strip_suffix(')')?.rsplit_once(" (")?;
    Some((base, number.parse().ok()?))
}
