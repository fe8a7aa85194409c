//! A real server process on a real database, with only the model mocked.

mod api;
mod cluster;
mod command;
mod database;
mod socket;
mod test_app;

use std::time::Duration;

pub use mock_provider::{Dialect, Mock, Scripted};
pub use serde_json::{Value, json};

pub use self::api::{Api, Reply, Session};
pub use self::cluster::Cluster;
pub use self::command::{CommandOutput, run, run_command};
pub use self::database::{Database, Db};
pub use self::socket::Socket;
pub use self::test_app::{TOKEN, TestApp, binary};

/// A wait that lasts this long fails the test.
pub const TIMEOUT: Duration = Duration::from_secs(60);
pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89";

/// Runs each named `async fn(Db)` on SQLite and on Postgres.
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                super::$test($crate::support::Db::Sqlite).await;
            }

            #[tokio::test]
            async fn postgres() {
                super::$test($crate::support::Db::postgres()).await;
            }
        }
    )*};
}
pub(crate) use on_both_databases;

/// Asks until there is an answer.
pub async fn wait_until<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let asking = async {
        loop {
            if let Some(found) = check().await {
                return found;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(TIMEOUT, asking).await.unwrap_or_else(|_| panic!("waited in vain for {what}"))
}

pub fn read_setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

pub fn bash(command: &str) -> Scripted {
    Scripted::calling("bash", json!({ "command": command }))
}

pub fn outside_sandbox(command: &str) -> Scripted {
    Scripted::calling("bash", json!({ "command": command, "outside_sandbox": true, "justification": "It has to." }))
}

/// The contents of a chat-completions request's messages with this role, news left out.
pub fn get_messages_by_role(role: &str, request: &Value) -> Vec<String> {
    let messages = request["messages"].as_array().unwrap().iter().filter(|message| message["role"] == role);
    let texts =
        messages.map(|message| message["content"].as_str().map_or(message["content"].to_string(), str::to_owned));
    let strip_context_updates = |text: String| text.rsplit("</news>").next().unwrap().trim_start().to_owned();
    texts.map(strip_context_updates).filter(|text| role != "user" || !text.is_empty()).collect()
}

/// The items of a turn that are of this kind, such as `call`.
pub fn items<'a>(kind: &str, turn: &'a Value) -> Vec<&'a Value> {
    turn["items"].as_array().unwrap().iter().filter_map(|item| item.get(kind)).collect()
}

#[track_caller]
pub fn assert_contains(text: impl std::fmt::Display, part: &str) {
    assert!(text.to_string().contains(part), "{part:?} is not in: {text}");
}
