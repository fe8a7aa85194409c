//! Full-text search.

use reqwest::Method;

use crate::support::*;

on_both_databases!(
    words_identifiers_paths_and_chinese_are_found,
    any_text_is_a_safe_query_and_a_safe_document,
    subagents_are_left_out,
    a_running_turn_its_steers_and_new_titles_are_found,
    an_inherited_turn_is_one_hit_and_outlives_its_session,
    the_newest_hits_come_first_and_the_index_can_be_rebuilt,
);

/// With a title of its own, which no prompt replaces.
pub async fn titled(api: &Api, title: &str) -> Session {
    let session = api.new_session(json!({})).await;
    session.patch(json!({ "title": title })).await.ok();
    session
}

async fn ask(api: &Api, query: &str) -> Reply {
    let query: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
    Api::send(api.request(Method::GET, &format!("/api/search?q={query}"))).await
}

async fn hits(api: &Api, query: &str) -> Vec<Value> {
    let complete = async || Some(ask(api, query).await.ok()).filter(|results| results["indexing"] == false);
    serde_json::from_value(wait_until("a complete index", complete).await["hits"].take()).unwrap()
}

/// Each hit as `TITLE#TURN`, or `TITLE` where the title matches.
pub async fn places(api: &Api, query: &str) -> String {
    let place = |hit: &Value| format!("{}#{}", hit["title"].as_str().unwrap(), hit["turn"]).replace("#null", "");
    hits(api, query).await.iter().map(place).collect::<Vec<_>>().join(", ")
}

/// The first hit's snippet, with its marks in brackets.
async fn marked(api: &Api, query: &str) -> String {
    let snippet = hits(api, query).await[0]["snippet"].take();
    let mut chars: Vec<char> = snippet["text"].as_str().unwrap().chars().collect();
    for mark in snippet["marks"].as_array().unwrap().iter().rev() {
        chars.insert(mark["end"].as_u64().unwrap() as usize, ']');
        chars.insert(mark["start"].as_u64().unwrap() as usize, '[');
    }
    chars.into_iter().collect()
}

fn is_in_file(app: &TestApp, text: &str) -> bool {
    let files = ["data/switchback.db", "data/switchback.db-wal"].map(|file| std::fs::read(app.path(file)).unwrap());
    files.iter().any(|file| String::from_utf8_lossy(file).contains(text))
}

async fn words_identifiers_paths_and_chinese_are_found(db: Db) {
    let app = TestApp::answering(db).await;
    let session = titled(&app, "0").await;
    app.mock.push(Scripted::text("The Éclair parser lives in src/main.rs.").reasoning("Pondering"));
    session.run("Where is parseHttpHeader?").await;
    session.run("🙂 请修复数据库连接的bug，谢谢").await;
    session.run("Rename max_retry_count in main/src, 库据").await;
    session.run(&format!("{}needle <b>in</b>\n\nhay", "padding ".repeat(40))).await;

    for (query, found) in [
        ("éCLAIR", "0#1"),
        ("where parser", "0#1"),
        ("parser wh", "0#1"),
        ("parser w", "0#1"),
        ("pars where", ""),
        ("need", "0#4"),
        ("need ", ""),
        ("PARSEHTTPHEADER", "0#1"),
        ("header", "0#1"),
        ("retry_co", "0#3"),
        ("retry_max", ""),
        ("main", "0#3, 0#1"),
        ("src/main.rs", "0#1"),
        ("库", "0#3, 0#2"),
        ("据库", "0#2"),
        ("数据库连接", "0#2"),
        ("修复 bug", "0#2"),
        ("连数", ""),
        ("pondering", ""),
    ] {
        assert_eq!(places(&app, query).await, found, "{query:?}");
    }
    assert_eq!(hits(&app, "needle").await[0]["session_id"], session.id);
    assert_eq!(marked(&app, "数据库 bu").await, "🙂 请修复[数据库]连接的[bug]，谢谢 Done.");
    assert_contains(marked(&app, "http").await, "Where is parse[Http]Header?");
    assert_eq!(marked(&app, "src/main").await, "…The Éclair parser lives in [src/main].rs.");
    assert_eq!(marked(&app, "needle").await, format!("…{}[needle] <b>in</b> hay Done.", "padding ".repeat(5)));
}

async fn any_text_is_a_safe_query_and_a_safe_document(db: Db) {
    let app = TestApp::answering(db).await;
    let many_words: String = (0..90_000).map(|number| format!("w{number}.")).collect();
    app.mock.push(Scripted::text(format!("first\0second {} {many_words}", "x".repeat(5_000))));
    let session = titled(&app, "0").await;
    session.run("near and or not a b").await;

    for query in ["NEAR (a b)", "a AND b", "NOT a", "\"a", "'a' & !b", "a:* | (b", "^a* -b", "\\a %", "second", "w7.w8"]
    {
        assert_eq!(places(&app, query).await, "0#1", "{query:?}");
    }
    assert_eq!(places(&app, &"x".repeat(500)).await, "0#1");
    for query in ["", " ", "*", "\"", "''", "_", "§", "🙂", "'; DROP TABLE events; --", "terms:a"] {
        assert_eq!(places(&app, query).await, "", "{query:?}");
    }
    assert_contains(ask(&app, &"x".repeat(501)).await.refused(422), "at most 500");
    ask(&app.with_token(None), "a").await.refused(401);
}

async fn subagents_are_left_out(db: Db) {
    let app = TestApp::answering(db).await;
    app.mock.push(Scripted::calling("task", json!({ "description": "Errand", "prompt": "Run the errand." })));
    let session = titled(&app, "Parent").await;
    session.run("Go").await;
    assert_eq!(get_messages_by_role("user", &app.mock.requests()[1]), ["Run the errand."]);
    assert_eq!([places(&app, "errand").await, places(&app, "done").await], ["", "Parent#1"]);
    app.post("/api/search/rebuild", json!({})).await.ok();
    assert_eq!(places(&app, "errand").await, "");
}

async fn a_running_turn_its_steers_and_new_titles_are_found(db: Db) {
    let app = TestApp::answering(db).await;
    app.mock.push(Scripted::text("Walrus").hold());
    let session = titled(&app, "Old 名字").await;
    session.send("Otter").await;
    session.turn_when(1, |turn| turn["reply"] == "Walrus").await;
    assert_eq!(places(&app, "otter").await, "Old 名字#1");
    assert_eq!(marked(&app, "名").await, "Old [名]字");

    session.post("/prompts", json!({ "text": "Beaver", "steer": true })).await.ok();
    app.mock.release();
    session.ended(1).await;
    session.patch(json!({ "title": "Otters", "archived": true })).await.ok();
    assert_eq!(places(&app, "beaver walrus otter").await, "Otters#1");
    assert_eq!(places(&app, "otter").await, "Otters#1, Otters");
    assert_eq!(hits(&app, "otter").await[0]["archived"], true);
    assert_eq!(places(&app, "old").await, "");
}

async fn an_inherited_turn_is_one_hit_and_outlives_its_session(db: Db) {
    let app = TestApp::answering(db).await;
    let original = titled(&app, "Qqzebra").await;
    for prompt in ["Common ground", "Qqwombat 密码"] {
        original.run(prompt).await;
    }
    original.fork(json!({ "before_turn": 1 })).await;
    let fork = original.fork(json!({ "before_turn": 2 })).await;
    assert_eq!(places(&app, "qqzebra").await, "Qqzebra (2), Qqzebra (1), Qqzebra");
    fork.run("Other way").await;
    assert_eq!(places(&app, "ground").await, "Qqzebra#1");
    fork.patch(json!({ "title": "Fork" })).await.ok();
    assert_eq!(places(&app, "ground").await, "Fork#1");

    original.delete().await;
    assert_eq!(places(&app, "ground").await, "Fork#1");
    assert_eq!(places(&app, "done").await, "Fork#2, Fork#1");
    assert_eq!(places(&app, "qq").await, "");
    assert_eq!(app.database.count("search_documents").await, 4);
    if !app.database.is_postgres() {
        assert_eq!(["round", "wombat", "zebra", "密"].map(|text| is_in_file(&app, text)), [true, false, false, false]);
    }
    fork.delete().await;
    assert_eq!(places(&app, "ground").await, "");
}

async fn the_newest_hits_come_first_and_the_index_can_be_rebuilt(db: Db) {
    let app = TestApp::answering(db).await;
    let session = titled(&app, "Long").await;
    for number in 1..=35 {
        session.run(&format!("Prompt n{number}")).await;
    }
    let newest = (16..=35).rev().map(|number| format!("Long#{number}")).collect::<Vec<_>>().join(", ");
    assert_eq!(places(&app, "prompt").await, newest);

    app.database.execute("DELETE FROM search_documents").await.unwrap();
    assert_eq!(places(&app, "prompt").await, "");
    for _ in 0..2 {
        assert_eq!(app.post("/api/search/rebuild", json!({})).await.status, 202);
        assert_eq!(places(&app, "prompt").await, newest);
        assert_eq!([places(&app, "n1 ").await, places(&app, "long").await], ["Long#1", "Long"]);
    }
}

#[tokio::test]
async fn purged_terms_leave_an_index_too_large_to_merge_at_once_even_after_a_crash() {
    let mut app = TestApp::answering(Db::Sqlite).await;
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..2 {
        let letters = (1..400_000).map(|at| if at % 21 == 0 { ' ' } else { random.char('a'..='y') });
        app.mock.push(Scripted::text(letters.collect::<String>()));
        titled(&app, "Kept").await.run("Ballast").await;
    }
    let session = titled(&app, "Doomed").await;
    session.run("Zzzwombat").await;
    assert_eq!(places(&app, "zzzwombat").await, "Doomed#1");

    session.delete().await;
    app.crash_and_restart().await;
    wait_until("a clean file", async || (!is_in_file(&app, "wombat")).then_some(())).await;
    assert_eq!(places(&app, "ballast").await, "Kept#1, Kept#1");
}

#[tokio::test]
async fn the_index_is_merged_only_for_a_purge_that_removed_terms_in_any_of_its_parts() {
    let mut app = TestApp::answering(Db::Sqlite).await;
    for title in ["Kept", "Doomed"] {
        titled(&app, title).await;
        assert_eq!(places(&app, title).await, title);
    }
    let segments = "(SELECT DISTINCT segid FROM search_index_idx)";
    app.session().await.delete().await;
    assert_eq!(app.database.count(segments).await, 2);

    app.kill().await;
    let cut_short = "INSERT INTO purges SELECT family_id FROM sessions WHERE title = 'Doomed';
        UPDATE sessions SET deleted = 1 WHERE title = 'Doomed';
        DELETE FROM search_documents WHERE text = 'Doomed'";
    app.database.execute(cut_short).await.unwrap();
    app.restart().await;
    wait_until("the merge", async || (app.database.count(segments).await == 1).then_some(())).await;
    assert_eq!(app.database.count("search_index_data WHERE instr(block, CAST('oomed' AS BLOB))").await, 0);
}
