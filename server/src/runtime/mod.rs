//! What runs in the background: a runner for each busy session, a publisher for each watched one, and the change
//! notifications between them and between servers.

mod cluster;
mod environments;
mod garbage_collection;
mod history_cache;
mod inbox;
mod job_changes;
mod jobs;
pub mod mcp;
mod notifications;
mod partials;
mod pending_set;
mod publisher;
pub mod restores;
mod runners;
mod scheduler;
mod session_runner;
mod subscriptions;
mod tasks;
mod titles;

use std::sync::Arc;

use tokio::sync::watch;

pub use self::environments::EnvironmentRegistry;
use self::garbage_collection::GarbageCollector;
use self::history_cache::HistoryCache;
pub use self::inbox::Inbox;
pub use self::jobs::JobDirectory;
use self::mcp::McpLauncher;
pub use self::notifications::{ChangeNotification, Notifier};
use self::partials::PartialWriter;
pub use self::publisher::{PublisherRegistry, SessionPublisher};
pub use self::restores::Restorer;
pub use self::runners::SessionRunners;
use self::scheduler::Scheduler;
use self::session_runner::RunnerDependencies;
pub use self::subscriptions::{Frame, UserSubscriptions};
pub use self::tasks::Tasks;
use self::titles::TitleGenerator;
use crate::directories::ServerDirectories;
use crate::error::Result;
use crate::models::Models;
use crate::secret::MasterKey;
use crate::store::Store;
use crate::tools::LibraryLocator;

/// What a server is started with.
pub struct ServerResources {
    pub store: Store,
    pub models: Arc<Models>,
    pub key: MasterKey,
    pub directories: Arc<ServerDirectories>,
    pub is_team: bool,
}

/// The parts of the runtime from which services take their dependencies.
pub struct Runtime {
    pub tasks: Tasks,
    pub notifier: Arc<Notifier>,
    pub inbox: Inbox,
    pub runners: Arc<SessionRunners>,
    pub publishers: Arc<PublisherRegistry>,
    pub subscriptions: Arc<UserSubscriptions>,
    pub environments: Arc<EnvironmentRegistry>,
    pub jobs: Arc<JobDirectory>,
    pub restorer: Restorer,
    pub mcp: Arc<McpLauncher>,
    pub libraries: LibraryLocator,
    /// Changes after each successful heartbeat on a shared database.
    pub heartbeats: watch::Receiver<()>,
}

impl Runtime {
    /// Starts the background tasks, and acquires the leases that dead servers left.
    pub async fn start(resources: &ServerResources) -> Result<Self> {
        let ServerResources { store, models, key, directories, is_team } = resources;
        let tasks = Tasks::default();
        let runners = Arc::<SessionRunners>::default();
        let histories = Arc::<HistoryCache>::default();
        let publishers = Arc::new(PublisherRegistry::new(store.clone(), runners.clone(), tasks.clone()));
        let subscriptions = Arc::new(UserSubscriptions::new(store.clone()));
        let environments = Arc::new(EnvironmentRegistry::new(store.clone(), directories.clone(), key.clone()));
        let notifier = Arc::new(Notifier {
            runners: runners.clone(),
            publishers: publishers.clone(),
            subscriptions: subscriptions.clone(),
            environments: environments.clone(),
            histories: histories.clone(),
            outbox: store.is_shared().then(Default::default),
        });
        let inbox = Inbox { store: store.clone(), runners: runners.clone(), notifier: notifier.clone() };
        let jobs = Arc::new(JobDirectory::new(store.clone(), environments.clone()));
        let restorer = Restorer {
            store: store.clone(),
            jobs: jobs.clone(),
            environments: environments.clone(),
            notifier: notifier.clone(),
        };
        let mcp = Arc::new(McpLauncher::new(store.clone(), key.clone(), directories.data.join("mcp")));
        let libraries = LibraryLocator::new(directories, *is_team);
        let partials =
            Arc::new(PartialWriter::new(store.clone(), runners.clone(), publishers.clone(), notifier.clone()));
        let garbage_collector = Arc::new(GarbageCollector::new(store.clone(), environments.clone()));
        let runner_dependencies = RunnerDependencies {
            store: store.clone(),
            models: models.clone(),
            tasks: tasks.clone(),
            notifier: notifier.clone(),
            inbox: inbox.clone(),
            environments: environments.clone(),
            jobs: jobs.clone(),
            restorer: restorer.clone(),
            mcp: mcp.clone(),
            libraries: libraries.clone(),
            histories,
            partials: partials.clone(),
            garbage_collector: garbage_collector.clone(),
            titles: TitleGenerator { store: store.clone(), models: models.clone(), notifier: notifier.clone() },
            is_team: *is_team,
        };
        let scheduler = Arc::new(Scheduler::new(runners.clone(), publishers.clone(), runner_dependencies));
        scheduler.acquire_expired_leases().await?;

        let (heartbeat_sender, heartbeats) = watch::channel(());
        tasks.spawn_until_shutdown(scheduler.clone().start_runners());
        tasks.spawn_until_shutdown(subscriptions.clone().send_session_updates());
        tasks.spawn_until_shutdown(partials.save_periodically());
        tasks.spawn_until_shutdown(garbage_collector.run_garbage_collection());
        tasks.spawn_until_shutdown(environments.clone().sweep_journals_periodically());
        tasks.spawn_until_shutdown(store.clone().run_search_indexer());
        if store.is_shared() {
            tasks.spawn(scheduler.send_heartbeats(heartbeat_sender));
            tasks.spawn_until_shutdown(jobs.clone().publish_periodically());
            tasks.spawn_until_shutdown(cluster::exchange_notifications(store.clone(), notifier.clone()));
        }
        Ok(Self {
            tasks,
            notifier,
            inbox,
            runners,
            publishers,
            subscriptions,
            environments,
            jobs,
            restorer,
            mcp,
            libraries,
            heartbeats,
        })
    }
}
