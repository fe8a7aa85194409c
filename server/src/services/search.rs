//! Full-text search over sessions.

use ids::UserId;
use protocol::messages;
use protocol::search::{MAX_QUERY_CHARS, SearchResults};

use crate::error::{Error, Result};
use crate::store::Store;

pub struct SearchService {
    pub(super) store: Store,
}

impl SearchService {
    pub async fn search_sessions(&self, user_id: &UserId, query: &str) -> Result<SearchResults> {
        if query.chars().count() > MAX_QUERY_CHARS {
            return Err(Error::Invalid(messages::query_too_long(MAX_QUERY_CHARS)));
        }
        self.store.search(user_id, query).await
    }

    pub async fn rebuild_index(&self, user_id: &UserId) -> Result<()> {
        self.store.rebuild_index(user_id).await
    }
}
