//! Puts the server's markup into the page. Nothing else may.

use icondata_lu::{LuCheck, LuCopy};
use leptos::html;
use leptos::prelude::*;
use protocol::html::Html;
use web_sys::{Element, HtmlElement};

use super::clipboard::copy;
use crate::browser;
use crate::i18n::{language, t, tr};

/// Shows `html` in a `div`, or with `inline` in a `span`.
#[component]
pub fn Markup(
    #[prop(into)] html: Signal<Html>,
    #[prop(default = "markdown")] class: &'static str,
    #[prop(optional)] inline: bool,
) -> impl IntoView {
    move || {
        let html = html.get();
        let fill = move |element: Element| {
            element.set_inner_html(&html.0);
            decorate(&element);
        };
        if inline {
            html::span().class(class).directive(fill, ()).into_any()
        } else {
            html::div().class(class).directive(fill, ()).into_any()
        }
    }
}

/// What a command printed. A long one scrolls, and starts at its end.
#[component]
pub fn Terminal(#[prop(into)] html: Signal<Html>) -> impl IntoView {
    view! {
        <div class="terminal" tabindex="0" role="group" aria-label=t("Output", "输出")>
            <pre class="ansi" inner_html=move || html.get().0></pre>
        </div>
    }
}

/// Serves the copy buttons of all code blocks, which are plain elements among the server's markup.
pub fn listen_for_code_copy() {
    browser::listen(&document(), "click", |event| {
        let (Some(button), Some(block)) =
            (browser::closest(&event, ".code-copy"), browser::closest(&event, ".code-block"))
        else {
            return;
        };
        let code = browser::find_all(&block, "code").first().and_then(|code| code.text_content()).unwrap_or_default();
        // Pasted into a terminal, a last newline would run the command.
        copy(code.trim_end_matches('\n').to_owned(), move |copied| draw_code_button(&button, copied));
    });
    let rename = || {
        let buttons = document().body().map(|body| browser::find_all(&body, ".code-copy")).unwrap_or_default();
        buttons.iter().for_each(|button| draw_code_button(button, false));
    };
    Effect::watch(language, move |_, _, _| rename(), false);
}

fn draw_code_button(button: &Element, copied: bool) {
    let (icon, name) =
        untrack(|| if copied { (LuCheck, tr("Copied", "已复制")) } else { (LuCopy, tr("Copy code", "复制代码")) });
    _ = button.set_attribute("aria-label", name);
    _ = button.set_attribute("title", name);
    button.set_inner_html(&format!(r#"<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{}</svg>"#, icon.data));
}

/// Finishes freshly parsed markup below `root`. The Content-Security-Policy allows no `style` attribute.
pub(super) fn decorate(root: &Element) {
    for element in browser::find_all(root, "[data-color]") {
        let color = element.get_attribute("data-color").unwrap_or_default();
        _ = HtmlElement::style(&element).set_property("--color", &color);
    }
    for head in browser::find_all(root, ".code-head") {
        let button = document().create_element("button").expect("button is a valid tag");
        button.set_class_name("icon-button small code-copy");
        _ = button.set_attribute("type", "button");
        draw_code_button(&button, false);
        _ = head.append_child(&button);
    }
}
