//! Images and text files that go with a prompt. A file's type comes from its bytes, never from its sender.

use std::sync::Arc;

use events::Blob;
use ids::UserId;
use protocol::messages;
use protocol::prompt::{Attachment, MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS, MAX_PROMPT_BYTES};

use crate::agent::ModelResolver;
use crate::error::{Error, Optional, Resource, Result};
use crate::models::Models;
use crate::store::{SessionRecord, Store};
use crate::text;

const TEXT_MEDIA_TYPE: &str = "text/plain";
const MAX_NAME_CHARS: usize = 200;

#[derive(Clone)]
pub struct AttachmentService {
    pub(super) store: Store,
    pub(super) models: Arc<Models>,
}

impl AttachmentService {
    /// Text is stored as UTF-8, whichever Unicode encoding it came in.
    pub async fn upload_attachment(&self, user_id: &UserId, name: &str, bytes: Vec<u8>) -> Result<Attachment> {
        let name = text::excerpt(name, MAX_NAME_CHARS);
        if bytes.len() > MAX_ATTACHMENT_BYTES {
            return Err(Error::TooLarge(messages::attachment_too_large(name, MAX_ATTACHMENT_BYTES >> 20)));
        }
        let bytes =
            if detect_media_type(&bytes) == TEXT_MEDIA_TYPE { decode_text(&name, &bytes)?.into_bytes() } else { bytes };
        let (media_type, size) = (detect_media_type(&bytes).into(), bytes.len() as u64);
        let blob = tokio::task::spawn_blocking(move || Blob::new(&bytes)).await??;
        let id = blob.hash.clone();
        self.store.save_upload(user_id, blob).await?;
        Ok(Attachment { id, name, media_type, size })
    }

    /// Returns the media type and the bytes.
    pub async fn get_attachment(&self, user_id: &UserId, id: &str) -> Result<(&'static str, Vec<u8>)> {
        let bytes = if self.store.has_attachment(user_id, id).await? { self.store.find_blob(id).await? } else { None };
        bytes.map(|bytes| (detect_media_type(&bytes), bytes)).ok_or(Error::NotFound(Resource::Attachment))
    }

    /// Replaces the type and size that the client claims with the stored ones.
    pub(super) async fn validate_attachments(
        &self,
        session: &SessionRecord,
        author_id: &UserId,
        claimed: Vec<Attachment>,
    ) -> Result<Vec<Attachment>> {
        if claimed.len() > MAX_ATTACHMENTS {
            return Err(Error::TooLarge(messages::too_many_attachments(MAX_ATTACHMENTS)));
        }
        let mut attachments = Vec::new();
        for Attachment { id, name, .. } in claimed {
            let name = text::excerpt(&name, MAX_NAME_CHARS);
            let stored = self.get_attachment(author_id, &id).await.optional()?;
            let (media_type, bytes) = stored.ok_or_else(|| Error::Invalid(messages::attachment_missing(&name)))?;
            attachments.push(Attachment { id, name, media_type: media_type.into(), size: bytes.len() as u64 });
        }
        if attachments.iter().any(Attachment::is_image)
            && let settings = self.store.get_settings(&session.user_id).await?
            && let Ok(model) =
                self.models.resolve_model(&session.user_id, session.options.model.as_ref(), &settings).await?
            && model.info.images == Some(false)
        {
            return Err(Error::Invalid(messages::images_unsupported(model.info.id)));
        }
        Ok(attachments)
    }
}

fn detect_media_type(bytes: &[u8]) -> &'static str {
    files::image_type(bytes).unwrap_or(TEXT_MEDIA_TYPE)
}

fn decode_text(name: &str, bytes: &[u8]) -> Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(Error::Invalid(messages::attachment_type_unsupported(name)));
    }
    if text.len() > MAX_PROMPT_BYTES {
        return Err(Error::TooLarge(messages::attachment_text_too_large(name)));
    }
    Ok(text.into_owned())
}
