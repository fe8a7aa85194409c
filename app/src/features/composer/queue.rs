//! Prompts that wait for the running turn: each can be edited, removed, or made to join that turn.

use icondata_lu::{LuClock, LuCornerDownRight, LuPencil, LuX};
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::prompt::{NewPrompt, QueuedPrompt};
use web_sys::KeyboardEvent;

use super::editor::Editor;
use super::keys;
use crate::i18n::t;
use crate::state::SessionState;
use crate::ui::{Icon, IconButton, toast};
use crate::{api, browser};

const PREVIEW_BYTES: usize = 400;

#[derive(Clone, Copy)]
struct Controls {
    session: SessionState,
    editor: Editor,
    /// The prompt being edited, as it was.
    editing: RwSignal<Option<QueuedPrompt>>,
    edited_text: StoredValue<String>,
}

#[component]
pub fn Queue(session: SessionState, editor: Editor) -> impl IntoView {
    let controls = Controls { session, editor, editing: RwSignal::default(), edited_text: StoredValue::default() };
    let editing = controls.editing;
    Effect::new(move || {
        let queue = session.queue.read();
        if editing.read_untracked().as_ref().is_some_and(|edited| queue.iter().all(|other| other.id != edited.id)) {
            controls.move_edit_to_composer();
        }
    });
    // Every prompt passes through the queue, but only one that waits for a turn is worth showing.
    let hidden = move || session.queue.read().is_empty() || !session.is_busy() && editing.read().is_none();
    let item = move |queued: QueuedPrompt| {
        let id = queued.id;
        let is_edited = Memo::new(move |_| editing.read().as_ref().is_some_and(|edited| edited.id == id));
        let content = move || {
            if is_edited.get() {
                render_edit_form(controls).into_any()
            } else {
                render_row(controls, queued.clone()).into_any()
            }
        };
        view! { <li>{content}</li> }
    };
    view! {
        <ul class="queue plain-list" aria-label=t("Queue", "队列") hidden=hidden>
            <For
                each=move || session.queue.get()
                key=|queued| (queued.id, queued.prompt.steer, queued.prompt.text.clone())
                children=item
            />
        </ul>
    }
}

impl Controls {
    fn path(self, id: i64) -> String {
        self.session.path(&format!("queue/{id}"))
    }

    fn steer(self, QueuedPrompt { id, prompt }: QueuedPrompt) {
        self.editor.refocus();
        spawn_local(
            async move { _ = toast::report(api::put(&self.path(id), &NewPrompt { steer: true, ..prompt }).await) },
        );
    }

    fn remove(self, QueuedPrompt { id, prompt }: QueuedPrompt) {
        self.editor.refocus();
        let undo = move || {
            let prompt = prompt.clone();
            spawn_local(async move { _ = toast::report(self.editor.target.send(&prompt).await) });
        };
        spawn_local(async move {
            if toast::report(api::delete(&self.path(id)).await).is_some() {
                toast::with_action(t("Removed from the queue.", "已从队列中移除。"), t("Undo", "撤销"), undo);
            }
        });
    }

    fn edit(self, queued: QueuedPrompt) {
        self.edited_text.set_value(queued.prompt.text.clone());
        self.editing.set(Some(queued));
    }

    fn close_edit(self) -> Option<QueuedPrompt> {
        self.editor.refocus();
        self.editing.write().take()
    }

    fn save_edit(self) {
        let Some(QueuedPrompt { id, prompt }) = self.close_edit() else { return };
        let prompt = NewPrompt { text: self.edited_text.get_value(), ..prompt };
        spawn_local(async move {
            if toast::report(api::put(&self.path(id), &prompt).await).is_none() && !prompt.text.trim().is_empty() {
                self.editor.pane.fill_composer(prompt.text);
            }
        });
    }

    /// The prompt left the queue in the middle of an edit.
    fn move_edit_to_composer(self) {
        let text = self.edited_text.get_value();
        if self.close_edit().is_some_and(|original| original.prompt.text != text) {
            self.editor.fill(&text);
            toast::show(t(
                "That prompt left the queue before you saved. Your edit is in the composer.",
                "该消息在保存前已离开队列，你的修改已放入输入框。",
            ));
        }
    }
}

fn render_row(controls: Controls, queued: QueuedPrompt) -> impl IntoView {
    let NewPrompt { text, attachments, steer } = &queued.prompt;
    let names = attachments.iter().map(|attachment| format!(" · {}", attachment.name));
    let preview = text[..text.floor_char_boundary(PREVIEW_BYTES)].to_owned() + &names.collect::<String>();
    let steers = *steer;
    let queued = StoredValue::new(queued);
    view! {
        <Icon icon=if steers { LuCornerDownRight } else { LuClock } />
        <span class="truncate">{preview.trim_start_matches(" · ").to_owned()}</span>
        <span class="badge accent" hidden=!steers>{t("Joins this turn", "将加入本轮")}</span>
        <button
            type="button"
            class="button quiet small"
            hidden=steers
            title=t("Join the running turn before its next step", "在下一步之前加入当前轮次")
            on:click=move |_| controls.steer(queued.get_value())
        >
            {t("Steer now", "立即引导")}
        </button>
        <IconButton
            icon=LuPencil
            class="small"
            label=t("Edit queued prompt", "编辑排队消息")
            on_click=move || controls.edit(queued.get_value())
        />
        <IconButton
            icon=LuX
            class="small"
            label=t("Remove from queue", "从队列中移除")
            on_click=move || controls.remove(queued.get_value())
        />
    }
}

fn render_edit_form(controls: Controls) -> impl IntoView {
    let node = NodeRef::<html::Textarea>::new();
    Effect::new(move || {
        if let Some(node) = node.get() {
            node.set_value(&controls.edited_text.read_value());
            _ = node.focus();
        }
    });
    let keydown = move |event: KeyboardEvent| {
        match event.key().as_str() {
            _ if browser::is_ime_event(&event) => return,
            "Escape" => _ = controls.close_edit(),
            _ if keys::is_confirm_key(&event) => controls.save_edit(),
            _ => return,
        }
        event.prevent_default();
    };
    view! {
        <div class="queue-form">
            <textarea
                node_ref=node
                class="input"
                rows="2"
                aria-label=t("Queued prompt", "排队中的内容")
                on:input=move |event| controls.edited_text.set_value(event_target_value(&event))
                on:keydown=keydown
            ></textarea>
            <button type="button" class="button quiet small" on:click=move |_| _ = controls.close_edit()>
                {t("Cancel", "取消")}
            </button>
            <button type="button" class="button small" on:click=move |_| controls.save_edit()>{t("Save", "保存")}</button>
        </div>
    }
}
