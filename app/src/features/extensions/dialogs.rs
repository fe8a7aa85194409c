//! Pasting server definitions, and consenting to a workspace's own.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::extensions::{McpAdded, McpPaste};

use crate::api;
use crate::i18n::t;
use crate::ui::{Dialog, Problem, verbatim};

const EXAMPLE: &str = r#"{
  "mcpServers": {
    "local": { "command": "npx", "args": ["-y", "some-server"] },
    "remote": { "url": "https://example.com/mcp" }
  }
}"#;

#[component]
pub fn PasteDialog(on_close: impl Fn() + Copy + Send + Sync + 'static) -> impl IntoView {
    let (text, problem, saving) = (RwSignal::new(String::new()), RwSignal::new(None), RwSignal::new(false));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        saving.set(true);
        let paste = McpPaste { text: text.get_untracked() };
        spawn_local(async move {
            match api::post::<McpAdded>("mcp/servers", &paste).await {
                Ok(_) => on_close(),
                Err(error) => problem.set(Some(error.into())),
            }
            saving.try_set(false);
        });
    };
    let hint = t(
        "Keys are stored encrypted and never shown again. To change a server, paste it again under the same name.",
        "密钥会加密保存，之后不再显示。要修改服务器，请用相同名称重新粘贴。",
    );
    view! {
        <Dialog title=t("Add MCP servers", "添加 MCP 服务器") on_close>
            <form id="mcp-paste" class="dialog-body stack" on:submit=submit>
                <label class="field">
                    <span>{t("Paste the mcpServers JSON", "粘贴 mcpServers JSON")}</span>
                    <textarea
                        class="input mono extension-paste"
                        required
                        autofocus
                        spellcheck="false"
                        placeholder=EXAMPLE
                        bind:value=text
                    >
                    </textarea>
                </label>
                <p class="hint">{hint}</p>
                <Problem message=problem />
            </form>
            <div class="dialog-footer">
                <button type="button" class="button" on:click=move |_| on_close()>{t("Cancel", "取消")}</button>
                <button type="submit" form="mcp-paste" class="button primary" disabled=saving>{t("Add", "添加")}</button>
            </div>
        </Dialog>
    }
}

#[component]
pub fn ConsentDialog(
    content: String,
    on_allow: impl Fn() + Send + Sync + 'static,
    on_close: impl Fn() + Copy + Send + Sync + 'static,
) -> impl IntoView {
    let warning = t(
        "Its commands will run outside the sandbox, with access to the network and to your files. \
         Allow it only if you trust this project.",
        "其中的命令将在沙箱之外运行，可以访问网络和你的文件。请仅在信任此项目时允许。",
    );
    let allow = move |_| {
        on_allow();
        on_close();
    };
    view! {
        <Dialog title=t("Allow this .mcp.json?", "允许此 .mcp.json 吗？") on_close>
            <div class="dialog-body stack">
                <p>{warning}</p>
                {verbatim(&content)}
            </div>
            <div class="dialog-footer">
                <button type="button" class="button" on:click=move |_| on_close()>{t("Cancel", "取消")}</button>
                <button type="button" class="button primary" on:click=allow>{t("Allow and start", "允许并启动")}</button>
            </div>
        </Dialog>
    }
}
