//! What the OpenAPI document needs beyond the handlers' annotations.

use axum::http::StatusCode;
use serde_json::{Value, json};
use utoipa::openapi::OpenApi;

/// Path parameters that are numbers. The others are strings.
const NUMBERED: [&str; 4] = ["turn", "seq", "job", "prompt_id"];

/// Adds the bearer scheme, each path's parameters, the descriptions that responses must have, and the one shape of errors.
pub(super) fn complete(document: OpenApi) -> Value {
    let mut document = json!(document);
    document["components"]["securitySchemes"] = json!({ "token": { "type": "http", "scheme": "bearer" } });
    document["security"] = json!([{ "token": [] }]);
    let content = json!({ "application/json": { "schema": { "$ref": "#/components/schemas/ErrorBody" } } });
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let parameter = |name| {
            let kind = if NUMBERED.contains(&name) { "integer" } else { "string" };
            json!({ "name": name, "in": "path", "required": true, "schema": { "type": kind } })
        };
        for operation in item.as_object_mut().into_iter().flat_map(|methods| methods.values_mut()) {
            let declared = operation["parameters"].as_array().into_iter().flatten();
            let others = declared.filter(|declared| declared["in"] != "path").cloned();
            operation["parameters"] = names.clone().map(parameter).chain(others).collect();
            for (status, response) in operation["responses"].as_object_mut().into_iter().flatten() {
                if response["description"].is_null() {
                    response["description"] =
                        json!(status.parse().ok().and_then(|it: StatusCode| it.canonical_reason()));
                }
            }
            operation["responses"]["default"] = json!({ "description": "An error.", "content": content });
        }
    }
    document
}
