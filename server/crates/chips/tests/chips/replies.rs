//! The wording of extracted chips, and odd replies.

/// The prompts, with a star on the recommended one.
fn prompts(reply: &str) -> String {
    let starred = |chip: protocol::chip::Chip| format!("{}{}", if chip.recommended { "*" } else { "" }, chip.prompt);
    chips::from_reply(reply, 5).into_iter().map(starred).collect::<Vec<_>>().join(" ")
}

#[test]
fn prompts_are_in_the_users_voice_and_keep_identifiers() {
    chips::warm_up();
    for (reply, expected) in [
        ("Shall I commit?", "*Yes, commit. No, thanks."),
        ("If the build passes, should I tag it?", "*Yes, tag it if the build passes. No, thanks."),
        ("Want me to show you my changes to your code?", "*Yes, show me your changes to my code. No, thanks."),
        ("Shall I move __init__.py and `user_id`?", "*Yes, move __init__.py and `user_id`. No, thanks."),
        ("Shall I lint build/* and src/*/tests/*?", "*Yes, lint build/* and src/*/tests/*. No, thanks."),
        ("I can patch it, or we can wait for a release.", "Patch it. Wait for a release."),
        ("Two options:\n\n1. Raise the limit\n2. Stream it\n\nI'd go with option 2.", "*Stream it. Raise the limit."),
        ("Options:\n\n- Session cookies\n- Redis", "Go with session cookies. Go with Redis."),
        ("Is this meant for staging or production?", "This is meant for staging. This is meant for production."),
        ("Say the word and I'll run it against staging.", "*Yes, run it against staging. No, thanks."),
        ("It is ready. Just say the word and I'll open the PR.", "*Yes, open the PR. No, thanks."),
        ("I haven't run the slow tests yet. Shall I run them now?", "*Yes, run the slow tests now. No, thanks."),
        ("Postgres or MySQL: which do you prefer?", "Go with Postgres. Go with MySQL."),
        ("A or B?", "Go with A. Go with B."),
        ("两个方案：\n\n- 轮询：实现简单\n- 使用长连接：需要改网关", "就选轮询。 使用长连接。"),
        ("要我把你的配置也迁移过去吗？", "*好的，把我的配置也迁移过去。 不用了，谢谢。"),
        ("超时设为 30 秒还是 60 秒？", "超时设为 30 秒。 超时设为 60 秒。"),
    ] {
        assert_eq!(prompts(reply), expected);
    }
}

#[test]
fn a_long_reply_is_read_at_its_end_but_not_inside_its_code() {
    let filler = "Shall I push?\n\n".repeat(20_000);
    assert_eq!(prompts(&format!("```\n{filler}```\n\nShall I commit?")), "*Yes, commit. No, thanks.");
    assert_eq!(prompts(&format!("```\n{filler}")), "");
}

#[test]
fn any_mix_of_fragments_gives_well_formed_chips() {
    let cases = include_str!("../../cases/wide.jsonl").lines();
    let replies: Vec<Vec<char>> = cases
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
        .map(|case| case["reply"].as_str().unwrap().chars().collect())
        .collect();
    let joints = ["", " ", "?", "？", " or ", "还是", ", ", "**", "`", "_", "\n- ", "\n\n", "\"", "İ", "\u{100000}"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..4000 {
        let mut reply = String::new();
        for _ in 0..random.usize(1..4) {
            let source = random.choice(&replies).unwrap();
            let cut = random.usize(..source.len());
            reply.extend(if random.bool() { &source[..cut] } else { &source[cut..] });
            reply.push_str(random.choice(joints).unwrap());
        }
        let chips = chips::from_reply(&reply, 3);
        assert!(chips.len() <= 3 && chips.iter().skip(1).all(|chip| !chip.recommended), "{reply:?}");
        for chip in chips {
            assert!(!chip.label.is_empty() && chip.prompt.chars().count() <= 240, "{reply:?}");
            assert!(!chip.prompt.contains('\u{100000}'), "{reply:?}");
        }
    }
}
