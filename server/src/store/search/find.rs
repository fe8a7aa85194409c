//! Asking the index.

use ids::{SessionId, UserId};
use protocol::search::{Hit, SearchResults};

use super::snippet::snippet;
use super::terms::{self, Field, QueryTerm};
use crate::error::Result;
use crate::store::sql::sql;
use crate::store::{Pools, Store};

const MAX_TURN_HITS: u32 = 20;
const MAX_TITLE_HITS: u32 = 8;

/// The newest `$3` of the documents `d` that match `$2` and that user `$1` may read: their own, those of a
/// session that is shared with them, and those that such a session or a fork of theirs inherits from someone else.
macro_rules! select_readable {
    ($from:literal, $order:literal) => {
        sql(concat!(
            "WITH RECURSIVE shared (id, parent_id, inherited_turns, first_turn, last_turn) AS (
                 SELECT s.id, s.parent_id, s.inherited_turns, 0, s.turns
                 FROM sessions s WHERE s.deleted = 0 AND s.id IN (
                     SELECT session_id FROM shares WHERE user_id = $1
                     UNION ALL
                     SELECT id FROM sessions
                     WHERE user_id = $1 AND deleted = 0 AND delegator_id IS NULL AND parent_id IS NOT NULL
                 )
                 UNION ALL
                 SELECT s.id, s.parent_id, s.inherited_turns, 1,
                        CASE WHEN c.inherited_turns < c.last_turn THEN c.inherited_turns ELSE c.last_turn END
                 FROM shared c JOIN sessions s ON s.id = c.parent_id
             )
             SELECT d.session_id, d.turn, d.text, s.title, s.archived, s.deleted, s.user_id FROM ",
            $from,
            " AND s.id = d.session_id AND (s.user_id = $1 OR EXISTS (
                 SELECT 1 FROM shared c WHERE c.id = d.session_id AND d.turn BETWEEN c.first_turn AND c.last_turn
             )) ORDER BY ",
            $order,
            " DESC LIMIT $3"
        ))
    };
}

type Columns = (SessionId, i64, String, String, i64, i64, UserId);

impl Store {
    /// Finds the turns and the titles that have every word of `query`, which may be any text.
    pub async fn search(&self, user_id: &UserId, query: &str) -> Result<SearchResults> {
        let query_terms = terms::of_query(query);
        if query_terms.is_empty() {
            return Ok(SearchResults::default());
        }
        let indexing = self.index_batch().await?;
        let (turns, titles) = tokio::try_join!(
            self.find_matches(user_id, &query_terms, Field::Turn, MAX_TURN_HITS),
            self.find_matches(user_id, &query_terms, Field::Title, MAX_TITLE_HITS)
        )?;
        let mut found = Vec::new();
        for (holder_id, turn, text, title, archived, deleted, owner_id) in turns.into_iter().chain(titles) {
            let session = match deleted == 0 && owner_id == *user_id {
                true => Some((holder_id, title, archived)),
                false => self.find_session_with_turn(user_id, &holder_id, turn).await?,
            };
            found.extend(session.map(|session| (session, turn as u32, text)));
        }
        let hit = move |((session_id, title, archived), turn, text): ((SessionId, String, i64), u32, String)| Hit {
            session_id,
            turn: (turn > 0).then_some(turn),
            title,
            archived: archived != 0,
            snippet: snippet(&text, &query_terms),
        };
        let hits = tokio::task::spawn_blocking(move || found.into_iter().map(hit).collect()).await?;
        Ok(SearchResults { hits, indexing })
    }

    async fn find_matches(
        &self,
        user_id: &UserId,
        query_terms: &[QueryTerm],
        field: Field,
        limit: u32,
    ) -> Result<Vec<Columns>> {
        let expression = |quote: char, prefix_sign: &str, and: &str| {
            let terms = query_terms.iter().map(QueryTerm::lookup).map(|(term, is_prefix)| {
                format!("{quote}{}{term}{quote}{}", field.sign(), if is_prefix { prefix_sign } else { "" })
            });
            terms.collect::<Vec<_>>().join(and)
        };
        if matches!(self.pools, Pools::Sqlite(_)) {
            let query = select_readable!(
                "search_index i CROSS JOIN search_documents d CROSS JOIN sessions s
                 WHERE search_index MATCH $2 AND d.id = i.rowid",
                "i.rowid"
            );
            return query
                .bind(user_id)
                .bind(expression('"', "*", " AND "))
                .bind(i64::from(limit))
                .fetch_all(self)
                .await;
        }
        // GIN finds every match before any can be dropped, which is slow for common words. Those are found among the
        // newest documents, read in order. The subqueries keep the planner from choosing the other way round.
        let expression = expression('\'', ":*", " & ");
        if matches!(field, Field::Turn) {
            let among_newest = select_readable!(
                "(SELECT * FROM search_documents ORDER BY id DESC LIMIT 2000) d, sessions s
                 WHERE d.terms @@ (SELECT CAST($2 AS tsquery))",
                "d.id"
            );
            let rows = among_newest.bind(user_id).bind(&expression).bind(i64::from(limit)).fetch_all(self).await?;
            if rows.len() == limit as usize {
                return Ok(rows);
            }
        }
        let among_all = select_readable!(
            "(SELECT * FROM search_documents WHERE terms @@ (SELECT CAST($2 AS tsquery)) OFFSET 0) d, sessions s WHERE true",
            "d.id"
        );
        among_all.bind(user_id).bind(&expression).bind(i64::from(limit)).fetch_all(self).await
    }
}
