//! A session's display title.

use protocol::session::Session;

use crate::i18n::tr;

pub fn get_title(session: &Session) -> String {
    if session.title.is_empty() { tr("Untitled", "未命名").to_owned() } else { session.title.clone() }
}
