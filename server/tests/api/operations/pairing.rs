//! The QR code, read as a camera would.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use crate::support::*;

/// The first line that a server prints, and all the rest.
async fn printed(arguments: &[&str]) -> (String, String) {
    let app = TestApp::unstarted(Db::Sqlite).await;
    let mut command = app.command(&["serve"]);
    // It listens beyond loopback for a moment, so its token must not be one that anyone could know.
    let mut server = command.args(arguments).env_remove("SWITCHBACK_TOKEN").stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, mut first, mut rest) =
        (BufReader::new(server.stdout.take().unwrap()), String::new(), String::new());
    output.read_line(&mut first).await.unwrap();
    let pid = rustix::process::Pid::from_raw(server.id().unwrap() as i32).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    output.read_to_string(&mut rest).await.unwrap();
    (first, rest)
}

fn scan(output: &str) -> String {
    const SCALE: usize = 4;
    let black_on_white =
        output.lines().filter_map(|line| line.strip_prefix("\x1b[38;5;16;48;5;231m")?.strip_suffix("\x1b[0m"));
    let rows: Vec<Vec<char>> = black_on_white.map(|line| line.chars().collect()).collect();
    let is_dark = |x: usize, y: usize| ['█', ['▀', '▄'][y % 2]].contains(&rows[y / 2][x]);
    let (width, height) = (rows[0].len() * SCALE, rows.len() * 2 * SCALE);
    let mut picture = rqrr::PreparedImage::prepare_from_bitmap(width, height, |x, y| is_dark(x / SCALE, y / SCALE));
    picture.detect_grids()[0].decode().unwrap().1
}

#[tokio::test]
async fn the_code_holds_the_link_that_signs_in() {
    let (first, rest) = printed(&["--host", "0.0.0.0", "--public-url", "https://work.example/agent"]).await;
    let link = scan(&rest);
    assert!(link.starts_with("https://work.example/agent/?token="), "{link}");
    assert!(first.ends_with(&format!(" at {link}\n")), "{first}");
}

#[tokio::test]
async fn without_a_public_address_the_code_names_this_machine() {
    let (first, rest) = printed(&["--host", "0.0.0.0"]).await;
    if rest.contains("no network address") {
        return eprintln!("skipped: {rest}");
    }
    let mut link: reqwest::Url = scan(&rest).parse().unwrap();
    let interfaces = if_addrs::get_if_addrs().unwrap();
    assert!(interfaces.iter().any(|each| !each.is_loopback() && link.host_str() == Some(&each.ip().to_string())));
    link.set_host(Some("127.0.0.1")).unwrap();
    assert!(first.ends_with(&format!(" at {link}\n")), "{first}");
}

#[tokio::test]
async fn on_loopback_there_is_no_code() {
    assert_eq!(printed(&[]).await.1, "");
}
