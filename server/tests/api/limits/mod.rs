//! The limits of `docs/limits.md`, at and past each, with a cap on the server's memory.

mod imports;
mod model;
mod requests;

use tokio::process::Command;

use crate::support::*;

const MIB: usize = 1 << 20;
const MEMORY_KIB: usize = 512 << 10;
/// Of which sockets get half.
const OPEN_FILES: usize = 200;

/// The binary, starting from an allowance of open files that it has to raise.
fn capped_command(app: &TestApp, arguments: &[&str]) -> Command {
    let script = format!(r#"ulimit -d {MEMORY_KIB} && ulimit -n {OPEN_FILES} && ulimit -Sn 64 && exec "$0" "$@""#);
    let mut command = app.program("sh", &[&["-c", &script, &binary()], arguments].concat());
    // Each thread's stack counts as memory.
    command.env("TOKIO_WORKER_THREADS", "2");
    command
}

/// An app whose server would die of using too much memory, and whose model says "Fine."
pub async fn capped(db: Db) -> TestApp {
    let mut app = TestApp::unstarted(db).await;
    app.start_with(capped_command(&app, &["serve"])).await;
    app.mock.respond_with(|_| Scripted::text("Fine."));
    app
}

fn letters(count: usize) -> String {
    "x".repeat(count)
}
