//! The asynchronous interface to a session's checkpoint recorder.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use checkpoint::{Boundary, Receipt, Record, Recorder, Writer};
use files::{WriteIntent, WriteObserver};
use tokio::sync::{Mutex, MutexGuard};
use tokio::task::{JoinError, spawn_blocking};

/// What a call may write, and so how its old contents are saved.
pub enum WriteScope {
    /// One file, relative to the root.
    File(String),
    /// Whatever its supervisor reports.
    Command,
    /// Any file, without notice.
    Unobserved,
}

pub struct SessionRecorder {
    recorder: Arc<Recorder>,
    /// The checkpoints setting at the start of the latest call.
    is_enabled: AtomicBool,
    collection_lock: Mutex<()>,
}

/// Held from collecting changes until they are stored, so that none is stored twice.
pub struct Collector<'a> {
    recorder: Arc<Recorder>,
    _guard: MutexGuard<'a, ()>,
}

/// Keeps the writer of a tool call registered until the call has ended.
pub struct CallWriter(Option<Writer>);

impl SessionRecorder {
    pub fn new(recorder: Arc<Recorder>) -> Self {
        Self { recorder, is_enabled: AtomicBool::new(true), collection_lock: Mutex::default() }
    }

    pub(super) fn create_observer(&self) -> Option<Box<dyn WriteObserver>> {
        self.is_enabled.load(Ordering::Relaxed).then(|| Box::new(self.recorder.create_writer()) as _)
    }

    /// `scope` is `None` when checkpoints are off. The inner error tells the model why the call must not run.
    pub async fn begin_call(&self, scope: Option<WriteScope>) -> Result<Result<CallWriter, String>, JoinError> {
        self.is_enabled.store(scope.is_some(), Ordering::Relaxed);
        let Some(scope) = scope else { return Ok(Ok(CallWriter(None))) };
        let Collector { recorder, _guard } = self.lock_collector().await;
        spawn_blocking(move || {
            recorder.begin_call();
            let mut writer = recorder.create_writer();
            match scope {
                WriteScope::File(path) => writer.prepare_file_write(&path)?,
                WriteScope::Unobserved => writer.prepare_write(WriteIntent::Unobserved)?,
                WriteScope::Command => {}
            }
            Ok(CallWriter(Some(writer)))
        })
        .await
    }

    pub async fn lock_collector(&self) -> Collector<'_> {
        Collector { recorder: self.recorder.clone(), _guard: self.collection_lock.lock().await }
    }
}

impl CallWriter {
    pub async fn finish_call(self) -> Result<(), JoinError> {
        spawn_blocking(move || drop(self.0)).await
    }
}

impl Collector<'_> {
    pub async fn collect_changes(&self, boundary: Boundary) -> Result<(Record, Receipt), JoinError> {
        let recorder = self.recorder.clone();
        spawn_blocking(move || recorder.collect_changes(boundary)).await
    }

    pub async fn acknowledge_changes(self, receipt: Receipt) -> Result<(), JoinError> {
        let recorder = self.recorder.clone();
        spawn_blocking(move || recorder.acknowledge_changes(receipt)).await
    }
}
