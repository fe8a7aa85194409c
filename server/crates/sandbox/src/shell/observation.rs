//! The socket on which a supervisor reports writes to the server: one JSON line per intent, and one per response.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::thread;
use std::time::{Duration, Instant};

use files::{WriteIntent, WriteObserver};
use tokio::sync::oneshot;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const MAX_PRINTED_REFUSALS: usize = 10;

/// Serves `socket` on a new thread. The receiver resolves after the supervisor has exited and `observer` is dropped.
pub fn spawn_observer(
    socket: UnixStream,
    supervisor_id: u32,
    mut observer: Box<dyn WriteObserver>,
) -> io::Result<oneshot::Receiver<()>> {
    socket.set_read_timeout(Some(POLL_INTERVAL))?;
    let (sender, receiver) = oneshot::channel();
    thread::Builder::new().name("write-observer".into()).spawn(move || {
        observer.attach_process(supervisor_id);
        if let Err(error) = serve_intents(&socket, &mut *observer) {
            tracing::debug!("stopped observing process {supervisor_id}: {error}");
        }
        drop(observer);
        sender.send(()).ok();
    })?;
    Ok(receiver)
}

fn serve_intents(mut socket: &UnixStream, observer: &mut dyn WriteObserver) -> io::Result<()> {
    let (mut reader, mut line, mut polled_at) = (BufReader::new(socket), Vec::new(), Instant::now());
    loop {
        match reader.read_until(b'\n', &mut line) {
            Ok(0) => return Ok(()),
            Ok(_) => {
                let response = observer.prepare_write(serde_json::from_slice(&line)?);
                socket.write_all((serde_json::to_string(&response)? + "\n").as_bytes())?;
                line.clear();
            }
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
            Err(error) => return Err(error),
        }
        if polled_at.elapsed() >= POLL_INTERVAL {
            observer.poll_writes();
            polled_at = Instant::now();
        }
    }
}

/// The supervisor's end of the socket.
pub struct Reporter {
    socket: BufReader<UnixStream>,
    printed_refusals: Vec<String>,
}

impl Reporter {
    pub fn new(socket: UnixStream) -> Self {
        Self { socket: BufReader::new(socket), printed_refusals: Vec::new() }
    }

    /// Returns whether the write may proceed. It may not once the server is gone, since nothing would save the file.
    pub fn report_intent(&mut self, intent: &WriteIntent) -> bool {
        let Ok(response) = self.send_request(intent) else { return false };
        let Err(message) = response else { return true };
        if self.printed_refusals.len() < MAX_PRINTED_REFUSALS && !self.printed_refusals.contains(&message) {
            io::stderr().write_all(format!("[{message}]\n").as_bytes()).ok();
            self.printed_refusals.push(message);
        }
        false
    }

    fn send_request(&mut self, intent: &WriteIntent) -> io::Result<Result<(), String>> {
        self.socket.get_ref().write_all((serde_json::to_string(intent)? + "\n").as_bytes())?;
        let mut line = String::new();
        self.socket.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

/// Whether `command` names a program that needs setuid, which interception disables through `no_new_privs`.
pub fn needs_privileges(command: &str) -> bool {
    const PROGRAMS: &str =
        "buildah crontab doas flatpak fusermount fusermount3 mount ping pkexec podman run0 snap su sudo umount";
    let mut words = command.split(|character: char| !character.is_alphanumeric() && !"-_.".contains(character));
    words.any(|word| PROGRAMS.split(' ').any(|program| program == word))
}
