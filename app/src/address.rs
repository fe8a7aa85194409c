//! Links to the two addresses, relative to wherever the app is served from.

use ids::SessionId;

pub const HOME_HREF: &str = "./";

/// For an `href`. The router takes over the click.
pub fn session_href(id: &SessionId) -> String {
    format!("s/{id}")
}
