//! What a user can do. Each service takes only the dependencies that it uses, and sends its own change notifications.

mod access;
pub mod accounts;
mod assist;
mod attachments;
mod extensions;
mod forks;
mod monitoring;
mod providers;
mod restores;
mod reviews;
mod search;
mod sessions;
mod settings;
mod steering;
mod timeline;
mod tour;
mod transcripts;
mod transfers;
mod workspaces;

use std::sync::Arc;

use self::access::AccessService;
use self::accounts::{AccountService, AuthConfig};
use self::assist::AssistService;
use self::attachments::AttachmentService;
use self::extensions::ExtensionService;
use self::forks::ForkService;
use self::monitoring::MonitoringService;
use self::providers::ProviderService;
use self::restores::RestoreService;
use self::reviews::ReviewService;
use self::search::SearchService;
use self::sessions::SessionService;
use self::settings::SettingsService;
use self::steering::SteeringService;
use self::timeline::TimelineService;
use self::tour::TourService;
use self::transcripts::TranscriptService;
use self::transfers::TransferService;
use self::workspaces::WorkspaceService;
pub use self::workspaces::register_directory;
use crate::error::Result;
use crate::runtime::{JobDirectory, Runtime, ServerResources};

pub struct Services {
    pub access: AccessService,
    pub accounts: AccountService,
    pub assist: AssistService,
    pub attachments: AttachmentService,
    pub extensions: ExtensionService,
    pub forks: ForkService,
    pub jobs: Arc<JobDirectory>,
    pub monitoring: MonitoringService,
    pub providers: ProviderService,
    pub restores: RestoreService,
    pub reviews: ReviewService,
    pub search: SearchService,
    pub sessions: SessionService,
    pub settings: SettingsService,
    pub steering: SteeringService,
    pub timeline: TimelineService,
    pub tour: TourService,
    pub transcripts: TranscriptService,
    pub transfers: TransferService,
    pub workspaces: WorkspaceService,
}

impl Services {
    /// Rolls back the restores that a crash left unfinished, and starts the services' background tasks.
    pub async fn start(resources: &ServerResources, runtime: &Runtime, auth: AuthConfig) -> Result<Self> {
        let ServerResources { store, models, key, directories, is_team } = resources;
        let Runtime { tasks, notifier, inbox, runners, publishers, subscriptions, environments, .. } = runtime;

        let access = AccessService { store: store.clone() };
        let reviews = ReviewService { store: store.clone(), environments: environments.clone() };
        let attachments = AttachmentService { store: store.clone(), models: models.clone() };
        let providers = ProviderService { models: models.clone(), notifier: notifier.clone() };
        let workspaces = WorkspaceService {
            store: store.clone(),
            directories: directories.clone(),
            environments: environments.clone(),
            notifier: notifier.clone(),
            default_workspace_id: Arc::default(),
        };
        let sessions = SessionService {
            store: store.clone(),
            models: models.clone(),
            notifier: notifier.clone(),
            workspaces: workspaces.clone(),
        };
        let steering = SteeringService { store: store.clone(), inbox: inbox.clone(), attachments: attachments.clone() };
        let transcripts = TranscriptService {
            store: store.clone(),
            publishers: publishers.clone(),
            subscriptions: subscriptions.clone(),
            reviews: reviews.clone(),
        };
        let restores = RestoreService {
            store: store.clone(),
            jobs: runtime.jobs.clone(),
            restorer: runtime.restorer.clone(),
            access: access.clone(),
            reviews: reviews.clone(),
        };

        runtime.restorer.roll_back_abandoned(true).await?;
        tasks.spawn_until_shutdown(runtime.restorer.clone().roll_back_after_heartbeats(runtime.heartbeats.clone()));
        tasks.spawn_until_shutdown(providers.clone().list_environment_models());
        Ok(Self {
            accounts: AccountService::new(store.clone(), notifier.clone(), key, auth),
            assist: AssistService {
                store: store.clone(),
                models: models.clone(),
                access: access.clone(),
                transcripts: transcripts.clone(),
                predictions: Default::default(),
            },
            extensions: ExtensionService {
                store: store.clone(),
                environments: environments.clone(),
                mcp: runtime.mcp.clone(),
                libraries: runtime.libraries.clone(),
            },
            forks: ForkService {
                store: store.clone(),
                models: models.clone(),
                runners: runners.clone(),
                notifier: notifier.clone(),
                restores: restores.clone(),
                workspaces: workspaces.clone(),
            },
            jobs: runtime.jobs.clone(),
            monitoring: MonitoringService { runners: runners.clone(), publishers: publishers.clone() },
            search: SearchService { store: store.clone() },
            settings: SettingsService {
                store: store.clone(),
                models: models.clone(),
                notifier: notifier.clone(),
                workspaces: workspaces.clone(),
                is_team: *is_team,
            },
            timeline: TimelineService { store: store.clone() },
            tour: TourService {
                store: store.clone(),
                workspaces: workspaces.clone(),
                sessions: sessions.clone(),
                steering: steering.clone(),
            },
            transfers: TransferService {
                store: store.clone(),
                directories: directories.clone(),
                notifier: notifier.clone(),
                workspaces: workspaces.clone(),
            },
            access,
            attachments,
            providers,
            restores,
            reviews,
            sessions,
            steering,
            transcripts,
            workspaces,
        })
    }
}
