//! Skills and prompt files.

use crate::support::*;

#[tokio::test]
async fn every_convention_is_listed_and_the_workspace_comes_first() {
    let app = TestApp::answering(Db::Sqlite).await;
    app.write(
        ".claude/skills/pdf/SKILL.md",
        "\u{feff}---\r\nname: pdf\r\ndescription: >\r\n  Fill in\r\n  forms\r\n---\r\nBody",
    );
    app.write(".agents/skills/quiet/SKILL.md", "---\nuser-invocable: false\n---\nBody");
    app.write(".opencode/command/git/commit.md", "---\ndescription: Use when: done\nargument-hint: [a] [b]\n---\nBody");
    app.write(".switchback/commands/review.md", "# Review it\nBody");
    app.write(".switchback/commands/compact.md", "Taken");
    app.write("../home/.claude/commands/review.md", "Shadowed");
    app.write("../home/.config/opencode/skill/mine/SKILL.md", "---\ndescription: \"我的: 技能\"\n---\nBody");
    app.write("../outside.md", "Not the workspace's");
    std::os::unix::fs::symlink(app.path("outside.md"), app.path("project/.switchback/commands/link.md")).unwrap();

    let id = app.session().await.get("").await.ok()["workspace_id"].take();
    let listed = app.get(&format!("/api/workspaces/{}/commands", id.as_str().unwrap())).await.ok();
    let entry = |name, description, hint, is_skill, origin| json!({ "name": name, "description": description, "argument_hint": hint, "is_skill": is_skill, "origin": origin });
    let expected = [
        entry("git:commit", "Use when: done", "[a] [b]", false, "workspace"),
        entry("mine", "我的: 技能", "", true, "user"),
        entry("pdf", "Fill in forms", "", true, "workspace"),
        entry("review", "Review it", "", false, "workspace"),
    ];
    assert_eq!(listed["commands"], json!(expected));
}

#[tokio::test]
async fn a_slash_prompt_is_expanded_for_the_model_and_shown_as_typed() {
    let app = TestApp::answering(Db::Sqlite).await;
    app.write("style.txt", "Be brief.");
    app.write(".claude/commands/fix.md", "---\ndescription: Fix\n---\nFix $2 in $1 ($ARGUMENTS) for $10 or $0");
    app.write(".claude/commands/tidy.md", "Follow @style.txt");
    app.write(".claude/skills/count/SKILL.md", "Run awk '{print $1}'");
    let session = app.session().await;
    for (typed, expected) in [
        ("/fix a.rs \"the $1 bug\"", "Fix the $1 bug in a.rs (a.rs \"the $1 bug\") for $10 or $0"),
        ("/tidy src", "Follow @style.txt\n\nsrc\n\n<file path=\"style.txt\">\n1\tBe brief."),
        ("/count words", "awk '{print $1}'\n</skill>\n\nwords"),
        ("/etc/hosts is wrong", "/etc/hosts is wrong"),
    ] {
        assert_eq!(session.run(typed).await["prompt"], typed);
        assert_contains(get_messages_by_role("user", app.mock.requests().last().unwrap()).pop().unwrap(), expected);
    }
}

#[tokio::test]
async fn the_model_receives_skills_as_a_context_update_and_loads_them_on_demand() {
    let app = TestApp::answering(Db::Sqlite).await;
    let session = app.session().await;
    session.run("Before").await;
    app.write("../home/.claude/skills/pdf/SKILL.md", "---\ndescription: Fill in forms\n---\nRead forms.md first.");
    app.write("../home/.claude/skills/pdf/forms.md", "Fields have names.");
    app.write("../home/.claude/private.txt", "Not part of it.");
    app.write(".claude/skills/deploy/SKILL.md", "---\ndisable-model-invocation: true\n---\nShip it.");
    session.run("After").await;
    let requests = app.mock.requests();
    assert_eq!(
        (&requests[0]["tools"], &requests[0]["messages"][0]),
        (&requests[1]["tools"], &requests[1]["messages"][0])
    );
    let request_text = requests[1].to_string();
    assert!(
        request_text.contains("- pdf: Fill in forms")
            && !request_text.contains("Read forms.md")
            && !request_text.contains("deploy"),
        "{request_text}"
    );

    for (arguments, result) in [
        (json!({ "name": "pdf" }), "Read forms.md first."),
        (json!({ "name": "pdf", "file": "forms.md" }), "Fields have names."),
        (json!({ "name": "pdf", "file": "../../private.txt" }), "outside"),
        (json!({ "name": "deploy" }), "There is no skill"),
    ] {
        app.mock.push(Scripted::calling("skill", arguments));
        session.run("Load").await;
        assert_contains(app.last_result(), result);
    }
}
