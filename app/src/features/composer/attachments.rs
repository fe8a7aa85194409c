//! Images and text files for the next prompt: pasted, dropped or picked, and uploaded at once.

use icondata_lu::{LuFileText, LuX};
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::prompt::{Attachment, MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Event, File, FileList};

use super::editor::Editor;
use crate::i18n::t;
use crate::signals::set_changed;
use crate::ui::{Icon, IconButton, Spinner};
use crate::{api, browser, format};

#[derive(Clone, Copy)]
pub struct Uploads {
    editor: Editor,
    picker: NodeRef<html::Input>,
    /// The names of the files on their way, in order.
    pending: RwSignal<Vec<String>>,
    /// Whether files are being dragged over the pane.
    pub dragging: RwSignal<bool>,
}

impl Uploads {
    pub fn new(editor: Editor) -> Self {
        let uploads =
            Self { editor, picker: NodeRef::new(), pending: RwSignal::default(), dragging: RwSignal::default() };
        // The whole page takes a drop: a file that missed the box would make the browser leave the app.
        for kind in ["dragover", "dragleave", "drop"] {
            browser::listen(&document(), kind, move |event| {
                let dragged = event.unchecked_ref::<DragEvent>().data_transfer();
                let Some(dragged) = dragged.filter(|dragged| has_type(dragged, "Files")) else { return };
                event.prevent_default();
                let is_own = editor.pane.owns_event(&event);
                set_changed(uploads.dragging, is_own && kind == "dragover");
                if is_own && kind == "drop" {
                    uploads.add(dragged.files());
                }
            });
        }
        uploads
    }

    /// Whether nothing about the attachments stands in the way of sending. Reactive.
    pub fn are_ready(self) -> bool {
        self.pending.read().is_empty() && self.model_without_images().is_none()
    }

    /// The name of the chosen model, if an image is attached and it cannot read one. Reactive.
    pub fn model_without_images(self) -> Option<String> {
        let Editor { app, target, .. } = self.editor;
        target.draft.content().read().attachments.iter().find(|attachment| attachment.is_image())?;
        app.find_model(&target.model()?).filter(|info| info.images == Some(false)).map(|info| info.id)
    }

    pub fn pick(self) {
        if let Some(picker) = self.picker.get_untracked() {
            picker.click();
        }
    }

    pub fn paste(self, event: &ClipboardEvent) {
        // Office programs copy a picture of the text along with the text.
        let is_rich_text = |pasted: &DataTransfer| has_type(pasted, "text/html") && has_type(pasted, "text/plain");
        if let Some(pasted) = event.clipboard_data().filter(|pasted| has_type(pasted, "Files") && !is_rich_text(pasted))
        {
            event.prevent_default();
            self.add(pasted.files());
        }
    }

    fn add(self, list: Option<FileList>) {
        let Some(list) = list else { return };
        let attached_count = self.editor.target.draft.content().read_untracked().attachments.len();
        if attached_count + self.pending.read_untracked().len() + list.length() as usize > MAX_ATTACHMENTS {
            let problem = || {
                tf!("A message takes at most {MAX_ATTACHMENTS} attachments.", "每条消息最多 {MAX_ATTACHMENTS} 个附件。")
            };
            return self.editor.problem.set(Some(problem.into()));
        }
        let files: Vec<File> = (0..list.length()).filter_map(|index| list.item(index)).collect();
        self.editor.problem.set(None);
        self.pending.write().extend(files.iter().map(File::name));
        // One at a time, so that they keep their order.
        spawn_local(async move {
            for file in files {
                match upload(&file).await {
                    Ok(attachment) => self.editor.target.draft.update(|draft| {
                        draft.attachments.retain(|other| *other != attachment);
                        draft.attachments.push(attachment);
                    }),
                    Err(problem) => _ = self.editor.problem.try_set(Some(problem)),
                }
                self.pending
                    .try_update(|names| names.iter().position(|name| *name == file.name()).map(|at| names.remove(at)));
            }
        });
    }
}

fn has_type(transfer: &DataTransfer, kind: &str) -> bool {
    transfer.types().includes(&kind.into(), 0)
}

async fn upload(file: &File) -> Result<Attachment, TextProp> {
    let name = file.name();
    if file.size() as usize > MAX_ATTACHMENT_BYTES {
        let limit = format::bytes(MAX_ATTACHMENT_BYTES as u64);
        return Err((move || tf!("{name} is larger than {limit}.", "{name} 超过了 {limit}。")).into());
    }
    api::upload(&format!("attachments?name={}", api::encode(&name)), file).await.map_err(TextProp::from)
}

#[component]
pub fn Attachments(uploads: Uploads) -> impl IntoView {
    let editor = uploads.editor;
    let attached = Memo::new(move |_| editor.target.draft.content().read().attachments.clone());
    let picked = move |event: Event| {
        let picker: web_sys::HtmlInputElement = event_target(&event);
        uploads.add(picker.files());
        // Or picking the same file again would not be a change.
        picker.set_value("");
    };
    let uploading = |name: String| {
        view! {
            <div class="draft-file">
                <span class="draft-file-icon"><Spinner /></span>
                <span class="truncate">{name}</span>
            </div>
        }
    };
    view! {
        <input node_ref=uploads.picker type="file" multiple hidden on:change=picked />
        <div class="draft-files" role="group" aria-label=t("Attachments", "附件")>
            {move || attached.get().into_iter().map(|attachment| render_tile(editor, attachment)).collect_view()}
            {move || uploads.pending.get().into_iter().map(uploading).collect_view()}
        </div>
    }
}

fn render_tile(editor: Editor, attachment: Attachment) -> impl IntoView {
    let picture = match attachment.is_image() {
        true => view! { <img alt="" src=api::url(&format!("attachments/{}", attachment.id)) /> }.into_any(),
        false => view! { <Icon icon=LuFileText /> }.into_any(),
    };
    let (name, size) = (attachment.name.clone(), format::bytes(attachment.size));
    let label = name.clone();
    let remove = move || {
        editor.target.draft.update(|draft| draft.attachments.retain(|other| *other != attachment));
        editor.refocus();
    };
    view! {
        <div class="draft-file">
            <span class="draft-file-icon">{picture}</span>
            <span class="truncate">{name} <small>{size}</small></span>
            <IconButton icon=LuX class="small" label=move || tf!("Remove {label}", "移除 {label}") on_click=remove />
        </div>
    }
}
