//! Terminal output.

#[test]
fn escapes_become_classes_or_vanish() {
    for (output, html) in [
        ("\x1b[1;31merror\x1b[0m: <b>", "<span class=\"ansi-fg1 ansi-bold\">error</span>: &lt;b&gt;"),
        ("\x1b[92ma\nb\x1b[39mc", "<span class=\"ansi-fg2\">a</span>\n<span class=\"ansi-fg2\">b</span>c"),
        ("\x1b[38;5;1;48;2;0;170;0;4m好", "<span class=\"ansi-fg1 ansi-bg2 ansi-underline\">好</span>"),
        ("\x1b[38:2::0:0:170mx", "<span class=\"ansi-fg4\">x</span>"),
        ("10%\r50%\r100%\r\ndone", "100%\ndone"),
        ("downloading\r\x1b[Kok\tthen\x08\x08at", "ok\tthat"),
        ("\x1b]0;title\x07\x1b[?25l\x1b[2Ja\0\x1b[99999Gb\x1b[3", "ab"),
    ] {
        assert_eq!(render::ansi(output).0, html, "{output:?}");
    }
}
