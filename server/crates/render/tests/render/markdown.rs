//! Whole texts and labels.

use render::{inline, markdown};

use crate::text_of;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (source, html) in cases {
        let actual = markdown(source).0.replace(" target=\"_blank\" rel=\"noopener noreferrer\"", " NEW-TAB");
        assert_eq!(actual.strip_prefix("<p>").and_then(|it| it.strip_suffix("</p>")).unwrap_or(&actual), *html);
    }
}

#[track_caller]
fn check_stays_text(sources: &[&str]) {
    for source in sources {
        check(&[(source, source)]);
    }
}

#[test]
fn blocks() {
    let list = "<ul><li><p>a</p></li><li><p>b</p></li></ul>";
    check(&[
        ("- a\n- b", list),
        ("- a\r\n\r\n- b", list),
        ("3. a", "<ol start=\"3\"><li><p>a</p></li></ol>"),
        ("# a\n---\n> b\nc", "<h1>a</h1><hr><blockquote><p>b<br>c</p></blockquote>"),
        ("- [x] a", "<ul><li><p><span class=\"task done\" role=\"img\" aria-label=\"☑\"></span>a</p></li></ul>"),
        (
            "|a|\n|-:|\n|1|",
            "<div class=\"table-box\" tabindex=\"0\"><table><thead><tr><th class=\"align-right\">a</th></tr></thead>\
             <tbody><tr><td class=\"align-right\">1</td></tr></tbody></table></div>",
        ),
        (
            "```ts\nconst a = 1\n```",
            "<div class=\"code-block\"><div class=\"code-head\">ts</div><pre tabindex=\"0\"><code>\
             <span class=\"hk\">const</span> a = <span class=\"hn\">1</span>\n</code></pre></div>",
        ),
    ]);
}

#[test]
fn html_stays_text() {
    check(&[
        ("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"),
        ("<div>\n**a**\n</div>", "&lt;div&gt;<br><strong>a</strong><br>&lt;/div&gt;"),
        ("Vec<std::fs::File>", "Vec&lt;std::fs::File&gt;"),
    ]);
    assert!(!markdown("```\"><img>\n<img>\n```").0.contains("<img"));
}

#[test]
fn links_pass_an_allowlist_and_images_are_links() {
    check(&[
        ("[a](https://x.test/?a=$1&b)", "<a href=\"https://x.test/?a=$1&amp;b\" NEW-TAB>a</a>"),
        ("<me@x.test>", "<a href=\"mailto:me@x.test\" NEW-TAB>me@x.test</a>"),
        ("(http://x.test/a_b).", "(<a href=\"http://x.test/a_b\" NEW-TAB>http://x.test/a_b</a>)."),
        ("见http://x.test。", "见<a href=\"http://x.test\" NEW-TAB>http://x.test</a>。"),
        ("![](https://x.test/i)", "<a class=\"image-link\" href=\"https://x.test/i\" NEW-TAB>https://x.test/i</a>"),
        ("[a](JavaScript:b)", "<span class=\"dead-link\" title=\"JavaScript:b\">a</span>"),
        ("[a](//x.test/\\\"b)", "<span class=\"dead-link\" title=\"//x.test/&quot;b\">a</span>"),
        ("[a](src/main.rs)", "<span class=\"dead-link\" title=\"src/main.rs\">a</span>"),
    ]);
}

#[test]
fn colours() {
    check(&[
        ("{color:Red}a **b**{/color}", "<span data-color=\"red\">a <strong>b</strong></span>"),
        (
            "{color:#0af}a{color:rgb(1, 2, 3)}b{/color}{/color}",
            "<span data-color=\"#0af\">a<span data-color=\"rgb(1, 2, 3)\">b</span></span>",
        ),
        ("`{color:red}a{/color}`", "<code>{color:red}a{/color}</code>"),
        ("{color:red}*a{/color}*", "{color:red}<em>a{/color}</em>"),
    ]);
    check_stays_text(&[
        "{color:red}a",
        "{color:nope}a{/color}",
        "{color:fff}a{/color}",
        "{color:transparent}a{/color}",
        "{color:red;top:0}a{/color}",
        "{color:url(x)}a{/color}",
    ]);
}

#[test]
fn emphasis_works_next_to_cjk() {
    check(&[
        ("**重点。**后文", "<strong>重点。</strong>后文"),
        ("前**「重点」**后", "前<strong>「重点」</strong>后"),
        ("用**`a`**来，**b**", "用<strong><code>a</code></strong>来，<strong>b</strong>"),
    ]);
}

#[test]
fn math_renders_and_money_does_not() {
    let x = "<math><mi>x</mi></math>";
    let block = "<span class=\"math-block\" tabindex=\"0\"><math display=\"block\"><mi>x</mi></math></span>";
    check(&[
        ("$x$", x),
        ("\\( x \\)", x),
        ("$$x$$", block),
        ("\\[\nx\n\\]", block),
        ("\\[1\\]", "[1]"),
        ("**$5** or **$10**", "<strong>$5</strong> or <strong>$10</strong>"),
        ("$\\nope{<b>}$", "<code class=\"math-source\">\\nope{&lt;b&gt;}</code>"),
    ]);
    check_stays_text(&["$5 and $10", "$5-$10", "$HOME/$USER", "${A}:${B}", "价格$5，另一个$10", "pid $$"]);
    assert_eq!(text_of(&markdown("$$\na\n=\nb\n+ c\n$$").0), "a=b+c");
}

#[test]
fn math_brings_no_styles_links_or_markup() {
    for latex in [
        r"\begin{align}a&=b\label{x}\\c&=\color{red}d\end{align}",
        r"\href{javascript:a}{b}",
        r"\operatorname{<img>}\text{<img>}",
        r"a\!b\textsc{c}",
    ] {
        let html = markdown(&format!("$${latex}$$")).0;
        assert!(![" style=", " href=", " id=", "<a", "<img"].iter().any(|bad| html.contains(bad)), "{html}");
    }
    assert!(markdown(r"$$\begin{aligned}a&=b\end{aligned}$$").0.contains("math-right"));
}

#[test]
fn code_keeps_its_exact_text() {
    let code = "a $1 $$ \\(b\\) \\[c+d\\] 。**后 \\$ $x$\n$$\n- e\n$$\n";
    assert_eq!(text_of(&markdown(&format!("```\n{code}```")).0), code);
}

#[test]
fn depth_and_line_length_are_bounded() {
    assert_eq!(markdown(&format!("{}a", ">".repeat(5_000))).0.matches("<blockquote>").count(), 32);
    assert_eq!(markdown(&format!("{0}a{0}", "**".repeat(5_000))).0.matches("<strong>").count(), 32);
    assert_eq!(text_of(&markdown(&format!("${}x{}$", "{".repeat(1_900), "}".repeat(1_900))).0), "x");
    assert!(!markdown(&format!("```js\n{}\n```", "var a=1;".repeat(500))).0.contains("<span"));
}

#[test]
fn a_label_is_one_line_with_nothing_to_click() {
    for (source, html) in [
        ("# a\nb\n**c**\n\n```rust\nd\n  e\n```\nf", "a b <strong>c</strong> <code>d e</code> f"),
        (
            "[a](https://x.test) http://x.test",
            "<span class=\"dead-link\" title=\"https://x.test\">a</span> http://x.test",
        ),
        ("1. Plan", "1. Plan"),
        ("> 5 ms", "&gt; 5 ms"),
        ("$$x$$", "<math><mi>x</mi></math>"),
    ] {
        assert_eq!(inline(source).0, html);
    }
}
