//! Gauges of what this server's sessions are doing.

use std::sync::Arc;

use metrics::gauge;

use crate::runtime::{PublisherRegistry, SessionRunners};

pub struct MonitoringService {
    pub(super) runners: Arc<SessionRunners>,
    pub(super) publishers: Arc<PublisherRegistry>,
}

impl MonitoringService {
    /// Called for each scrape, so that the gauges cost nothing in between.
    pub fn update_gauges(&self) {
        gauge!("switchback_sessions_driven").set(self.runners.count() as f64);
        let watcher_counts = self.publishers.count_watchers();
        gauge!("switchback_sessions_watched").set(watcher_counts.len() as f64);
        gauge!("switchback_watchers").set(watcher_counts.iter().sum::<usize>() as f64);
    }
}
