//! Errors as replies.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use protocol::error::{ErrorBody, Problem};
use protocol::messages::{self, Message};

use crate::error::{ConflictCode, Error};
use crate::text;

/// A message can quote a value of any size.
const MAX_MESSAGE_BYTES: usize = 4 << 10;

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, code) = match &self {
            Self::Unauthorized { .. } => (StatusCode::UNAUTHORIZED, "unauthorized"),
            Self::WrongPassword => (StatusCode::FORBIDDEN, "wrong_password"),
            Self::RateLimited => (StatusCode::TOO_MANY_REQUESTS, "too_many_tries"),
            Self::Forbidden(_) => (StatusCode::FORBIDDEN, "forbidden"),
            Self::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
            Self::Conflict(code, _) => (StatusCode::CONFLICT, code.into()),
            Self::CheckoutUnavailable { .. } => (StatusCode::CONFLICT, ConflictCode::WorkspaceMissing.into()),
            Self::Invalid(_) => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
            Self::TooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            // Not 502, which clients take for a proxy that cannot reach this server.
            Self::Provider(_) => (StatusCode::FAILED_DEPENDENCY, "provider"),
            Self::LeaseLost | Self::Database(_) | Self::Json(_) | Self::Io(_) | Self::Task(_) | Self::Internal(_) => {
                tracing::error!(error = self.format_chain(), "request failed");
                (StatusCode::INTERNAL_SERVER_ERROR, "internal")
            }
        };
        problem(status, code, self.to_message().map_strings(|value| text::truncate_middle(value, MAX_MESSAGE_BYTES)))
    }
}

pub(super) async fn method_not_allowed() -> Response {
    problem(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", messages::method_not_allowed())
}

fn problem(status: StatusCode, code: &str, message: Message) -> Response {
    (status, Json(ErrorBody { error: Problem::new(code, message) })).into_response()
}
