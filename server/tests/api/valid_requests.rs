//! Whatever befalls a session, its next request is one that a strict provider accepts.

use crate::support::*;

const SEEDS: u64 = 3;
const MOVES: usize = 25;

fn thinking(text: &str) -> Scripted {
    Scripted::text(text).reasoning("Let me think.")
}

fn glob() -> Value {
    json!({ "pattern": "*" })
}

/// Ends the turn by Stop or by a crash.
async fn cut_short(app: &mut TestApp, session: &Session, random: &mut fastrand::Rng) {
    if random.bool() {
        app.crash_and_restart().await;
    }
    session.stop().await;
}

#[tokio::test]
async fn any_sequence_of_mishaps_yields_valid_requests() {
    for seed in 0..SEEDS {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut app = TestApp::new().await;
        app.mock.respond_with(|_| thinking("Done."));
        let mut models = Vec::new();
        let services = [
            ("compatible", Dialect::Chat),
            ("deepseek", Dialect::Deepseek),
            ("anthropic", Dialect::Anthropic),
            ("openai", Dialect::Responses),
        ];
        for (preset, dialect) in services {
            models.push(app.add_provider(preset, dialect, json!({ "id": format!("{preset}-model") })).await);
        }
        let mut session = app.new_session(json!({ "model": models[2 + seed as usize % 2] })).await;

        for _ in 0..MOVES {
            let next = session.get("").await.ok()["turns"].as_u64().unwrap() + 1;
            match random.u8(0..9) {
                0 => drop(session.patch(json!({ "model": random.choice(&models) })).await.ok()),
                1 => {
                    session =
                        session.fork(json!({ "before_turn": random.u64(next.saturating_sub(2).max(1)..=next) })).await
                }
                2 => drop(session.run("/compact").await),
                3 => app.set_settings(json!({ "model_chips": random.bool() })).await,
                4 => {
                    app.mock.push(thinking("Mid-reply").call("glob", glob()).hold());
                    session.send("Stream").await;
                    session.turn_when(next, |turn| turn["reply"] == "Mid-reply").await;
                    cut_short(&mut app, &session, &mut random).await;
                    session.ended(next).await;
                }
                5 => {
                    app.mock.push(
                        thinking("").call("bash", json!({ "command": "echo on; sleep 600" })).call("glob", glob()),
                    );
                    session.send("Run").await;
                    session
                        .turn_when(next, |turn| {
                            items("call", turn).first().is_some_and(|call| call["live_output"] != "")
                        })
                        .await;
                    cut_short(&mut app, &session, &mut random).await;
                    session.ended(next).await;
                }
                6 => {
                    app.mock.push(
                        thinking("")
                            .call("glob", glob())
                            .call("bash", json!({ "command": "ls", "outside_sandbox": true })),
                    );
                    let turn = session.run("Ask").await;
                    if random.bool() {
                        session.patch(json!({ "model": random.choice(&models) })).await.ok();
                        session.decide(&turn, "deny", Some("No")).await;
                    } else {
                        cut_short(&mut app, &session, &mut random).await;
                    }
                    session.ended(next).await;
                }
                _ => {
                    app.mock.push(thinking("Calling").call("glob", glob()).call("read", json!({ "path": "missing" })));
                    assert_eq!(session.run("Work").await["status"], "completed", "seed {seed}");
                }
            }
        }
        for model in &models {
            session.patch(json!({ "model": model })).await.ok();
            assert_eq!(session.run("Last").await["status"], "completed", "seed {seed}");
        }
        assert_eq!(app.mock.refusals(), [""; 0], "seed {seed}");
    }
}
