//! Turns answers and refusals into HTTP.

use antitb_routes::Refusal;
use axum::http::HeaderValue;
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};

pub(super) fn answer(result: Result<Vec<u8>, Refusal>) -> Response {
    let kind = [(CONTENT_TYPE, HeaderValue::from_static("application/json"))];
    result.map_or_else(refuse, |json| (kind, json).into_response())
}

pub(super) fn refuse(Refusal { status, reason }: Refusal) -> Response {
    // The reason may quote the request, so no browser may take it for a page.
    (status, [(X_CONTENT_TYPE_OPTIONS, "nosniff")], reason).into_response()
}
