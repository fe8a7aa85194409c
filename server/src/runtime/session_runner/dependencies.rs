//! What the session runners of one server share.

use std::sync::Arc;

use crate::models::Models;
use crate::runtime::environments::EnvironmentRegistry;
use crate::runtime::garbage_collection::GarbageCollector;
use crate::runtime::history_cache::HistoryCache;
use crate::runtime::inbox::Inbox;
use crate::runtime::jobs::JobDirectory;
use crate::runtime::mcp::McpLauncher;
use crate::runtime::notifications::Notifier;
use crate::runtime::partials::PartialWriter;
use crate::runtime::restores::Restorer;
use crate::runtime::tasks::Tasks;
use crate::runtime::titles::TitleGenerator;
use crate::store::Store;
use crate::tools::LibraryLocator;

pub(in crate::runtime) struct RunnerDependencies {
    pub store: Store,
    pub models: Arc<Models>,
    pub tasks: Tasks,
    pub notifier: Arc<Notifier>,
    pub inbox: Inbox,
    pub environments: Arc<EnvironmentRegistry>,
    pub jobs: Arc<JobDirectory>,
    pub restorer: Restorer,
    pub mcp: Arc<McpLauncher>,
    pub libraries: LibraryLocator,
    pub histories: Arc<HistoryCache>,
    pub partials: Arc<PartialWriter>,
    pub garbage_collector: Arc<GarbageCollector>,
    pub titles: TitleGenerator,
    pub is_team: bool,
}
