//! A scripted model server for tests, as strict as the real services.
//!
//! A request with no tools (a title, a summary) is an auxiliary request, with a queue and a list of its own.

mod anthropic;
mod chat;
mod garble;
mod responses;
mod rules;
mod script;
mod server;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinHandle;

pub use garble::garble;
pub use script::Scripted;

/// The one model that each dialect lists. Requests may name any.
pub const MODEL: &str = "mock-model";
/// A wait that lasts this long fails the test.
const WAIT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Chat,
    Deepseek,
    /// Gemini's chat completions.
    Gemini,
    Anthropic,
    Responses,
}

impl Dialect {
    pub const ALL: [Self; 5] = [Self::Chat, Self::Deepseek, Self::Gemini, Self::Anthropic, Self::Responses];
}

type Responder = Arc<dyn Fn(&Value) -> Scripted + Send + Sync>;

#[derive(Default)]
struct ResponseQueue {
    scripts: VecDeque<Scripted>,
    responder: Option<Responder>,
    requests: Vec<Value>,
}

#[derive(Default)]
struct State {
    main: ResponseQueue,
    auxiliary: ResponseQueue,
    refusals: Vec<String>,
    key: Option<String>,
    context_limit: Option<usize>,
    pages: HashMap<String, Scripted>,
    replies: usize,
    /// Held replies are numbered as they begin. Those up to `released` may go on.
    holds: usize,
    released: usize,
    hangups: usize,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

impl Shared {
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.send_replace(());
        result
    }

    async fn wait_until(&self, condition: impl Fn(&State) -> bool) {
        let mut changes = self.changed.subscribe();
        while !condition(&self.state.lock()) {
            changes.changed().await.expect("the sender is part of `self`");
        }
    }
}

/// Stops listening when dropped.
pub struct Mock {
    root: String,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

impl Mock {
    pub async fn start() -> Self {
        // Ports come round again, and clients remember what they learned about an address.
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a loopback port is free");
        let address = listener.local_addr().expect("the listener is bound");
        let root = format!("http://{address}/{}", STARTED.fetch_add(1, Ordering::Relaxed));
        let shared = Arc::<Shared>::default();
        Self { root, server: tokio::spawn(server::serve(listener, shared.clone())), shared }
    }

    pub fn base_url(&self, dialect: Dialect) -> String {
        format!("{}/{dialect:?}/v1", self.root)
    }

    /// Queues the answer to the next request that has tools and is not refused.
    pub fn push(&self, answer: Scripted) {
        self.shared.update(|state| state.main.scripts.push_back(answer));
    }

    /// With none queued, an auxiliary request is answered "Mock title".
    pub fn push_auxiliary_response(&self, answer: Scripted) {
        self.shared.update(|state| state.auxiliary.scripts.push_back(answer));
    }

    /// Answers from the request's body when the queue is empty. Without it, such a request is refused.
    pub fn respond_with(&self, responder: impl Fn(&Value) -> Scripted + Send + Sync + 'static) {
        self.shared.update(|state| state.main.responder = Some(Arc::new(responder)));
    }

    pub fn respond_to_auxiliary_with(&self, responder: impl Fn(&Value) -> Scripted + Send + Sync + 'static) {
        self.shared.update(|state| state.auxiliary.responder = Some(Arc::new(responder)));
    }

    /// Answers every GET of `path`, such as `v1/models` or `api/ps`.
    pub fn serve(&self, path: &str, answer: Scripted) {
        self.shared.update(|state| state.pages.insert(path.into(), answer));
    }

    /// Until this is called, any key or none will do.
    pub fn require_key(&self, key: &str) {
        self.shared.update(|state| state.key = Some(key.into()));
    }

    /// Larger requests overflow. A token is four bytes of the request's body, as in the usage reported.
    pub fn set_context_limit(&self, tokens: usize) {
        self.shared.update(|state| state.context_limit = Some(tokens));
    }

    /// Lets every held reply that has begun go on to its end.
    pub fn release(&self) {
        self.shared.update(|state| state.released = state.holds);
    }

    /// The bodies of requests with tools, refused ones included.
    pub fn requests(&self) -> Vec<Value> {
        self.shared.state.lock().main.requests.clone()
    }

    pub fn auxiliary_requests(&self) -> Vec<Value> {
        self.shared.state.lock().auxiliary.requests.clone()
    }

    /// Why requests were refused. Scripted errors do not count.
    pub fn refusals(&self) -> Vec<String> {
        self.shared.state.lock().refusals.clone()
    }

    pub async fn wait_for_requests(&self, count: usize) -> Vec<Value> {
        self.wait("requests", count, |state| state.main.requests.len()).await;
        self.requests()
    }

    pub async fn wait_for_auxiliary_requests(&self, count: usize) -> Vec<Value> {
        self.wait("auxiliary requests", count, |state| state.auxiliary.requests.len()).await;
        self.auxiliary_requests()
    }

    /// Waits until clients have hung up on this many held or endless replies.
    pub async fn wait_for_hangups(&self, count: usize) {
        self.wait("hangups", count, |state| state.hangups).await;
    }

    async fn wait(&self, what: &str, count: usize, seen: fn(&State) -> usize) {
        let waited = tokio::time::timeout(WAIT_TIMEOUT, self.shared.wait_until(|state| seen(state) >= count)).await;
        let state = self.shared.state.lock();
        assert!(waited.is_ok(), "saw {} of {count} {what}; refusals: {:?}", seen(&state), state.refusals);
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.abort();
    }
}
