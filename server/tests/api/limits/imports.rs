//! What is imported. Most of these files are larger than the memory that is allowed.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::{Body, Method};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::{MIB, capped, capped_command};
use crate::cli::import::FIRST;
use crate::support::*;
use crate::transfer::crafted;

/// An export that goes on with a hole, which takes no room on the disk.
fn write_export(app: &TestApp, name: &str, size: usize) {
    app.write(name, crafted(&[]));
    let file = std::fs::File::options().write(true).open(app.path("project").join(name));
    file.unwrap().set_len(size as u64).unwrap();
}

/// A compressed log that goes on with this many mebibytes of `filling`.
fn write_log(app: &TestApp, name: &str, filling: u8, mebibytes: usize) {
    let packed = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();
    app.write(name, [packed(FIRST.as_bytes()), packed(&vec![filling; MIB]).repeat(mebibytes)].concat());
}

#[tokio::test]
async fn an_upload_past_the_limit_is_refused_whether_or_not_it_says_its_size() {
    let app = capped(Db::Sqlite).await;
    let mut announced = TcpStream::connect(app.url().trim_start_matches("http://")).await.unwrap();
    let length = 256 * MIB + 1;
    let head = format!("Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {length}");
    announced.write_all(format!("POST /api/imports HTTP/1.1\r\n{head}\r\n\r\n").as_bytes()).await.unwrap();
    assert_contains(BufReader::new(announced).lines().next_line().await.unwrap().unwrap(), "413");

    let chunks = std::iter::repeat_n(MIB, 256).chain([1]).map(|size| std::io::Result::Ok(vec![b' '; size]));
    let body = Body::wrap_stream(futures_util::stream::iter(chunks));
    assert_contains(Api::send(app.request(Method::POST, "/api/imports").body(body)).await.refused(413), "256 MiB");

    app.import(&crafted(&[])).await.ok();
}

#[tokio::test]
async fn what_an_export_holds_is_limited_too() {
    let app = capped(Db::Sqlite).await;
    let with = |lines: String| crafted(&[]).replace("{\"end\"", &(lines + "{\"end\""));
    let subagents = |count: usize| {
        let header =
            |id: usize| json!({ "id": id.to_string(), "title": "", "created_at": 1, "delegator": ["crafted", 1] });
        with((0..count).map(|id| format!("{}\n", json!({ "session": header(id) }))).collect())
    };
    let base64 = BASE64_STANDARD.encode([0; 3]).repeat(16 * MIB / 3 + 1);
    for (file, words) in [
        (format!("[{}0]", "0,".repeat(10 * MIB)), "Line 1: this is not a Switchback export"),
        (subagents(10_000), "at most 10000 sessions"),
        (
            with(format!(r#"{{"blob":{{"hash":"","base64":"{base64}"}}}}{}"#, "\n")),
            "Line 5: a content has at most 16 MiB",
        ),
        (with(format!("{{\"entry\":{}\n", "[".repeat(MIB))), "Line 5: "),
    ] {
        assert_contains(app.import(&file).await.refused(422), words);
    }
    assert_eq!(app.database.count("sessions").await, 0);
}

#[tokio::test]
async fn the_command_refuses_huge_files_and_bombs_and_imports_the_rest() {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    write_export(&app, "huge.jsonl", 2048 * MIB + 1);
    write_export(&app, "large.jsonl", 256 * MIB + 1);
    write_log(&app, "bomb.jsonl.zstd", b'\n', 2048);
    write_log(&app, "line.jsonl.zstd", b'x', 600);
    app.write("good.jsonl", FIRST);

    let files = ["import", "huge.jsonl", "bomb.jsonl.zstd", "line.jsonl.zstd", "good.jsonl"];
    let printed = run_command(capped_command(&app, &files)).await.failed();
    for part in ["at most 2048 MiB", "at most 2 GiB, unpacked", "a line has at most 64 MiB", "1 imported, 3 failed"] {
        assert_contains(&printed, part);
    }

    app.start().await;
    let printed = run_command(capped_command(&app, &["import", "large.jsonl"])).await.failed();
    assert_contains(printed, "at most 256 MiB while a server is running");
}
