//! Reading a request's parameters, and writing answers and refusals.

use std::fmt::Display;
use std::str::FromStr;

use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::{Serialize, Serializer};

/// A status with its reason, sent as plain text.
pub(super) struct Refusal(StatusCode, String);

impl Refusal {
    pub(super) fn bad_request(reason: impl Display) -> Refusal {
        Refusal(StatusCode::BAD_REQUEST, reason.to_string())
    }

    pub(super) fn not_found(reason: impl Display) -> Refusal {
        Refusal(StatusCode::NOT_FOUND, reason.to_string())
    }

    pub(super) fn server_fault(reason: impl Display) -> Refusal {
        Refusal(StatusCode::INTERNAL_SERVER_ERROR, reason.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        // The reason may quote the request, so no browser may take it for a page.
        (self.0, [(X_CONTENT_TYPE_OPTIONS, "nosniff")], self.1).into_response()
    }
}

pub(super) fn optional<T: FromStr<Err: Display>>(
    uri: &Uri,
    name: &str,
) -> Result<Option<T>, Refusal> {
    let query = form_urlencoded::parse(uri.query().unwrap_or("").as_bytes());
    let mut values = query.filter(|(key, _)| key == name);
    let value = values.next();
    if values.next().is_some() {
        return Err(Refusal::bad_request(format_args!("the parameter {name} is given twice")));
    }
    value.map(|(_, text)| text.parse().map_err(Refusal::bad_request)).transpose()
}

pub(super) fn required<T: FromStr<Err: Display>>(uri: &Uri, name: &str) -> Result<T, Refusal> {
    optional(uri, name)?
        .ok_or_else(|| Refusal::bad_request(format_args!("the parameter {name} is missing")))
}

pub(super) fn json(body: &impl Serialize) -> Response {
    // Enough for a position with thirty moves.
    let mut bytes = Vec::with_capacity(8 << 10);
    match serde_json::to_writer(&mut bytes, body) {
        Ok(()) => {
            ([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], bytes).into_response()
        }
        Err(error) => Refusal::server_fault(error).into_response(),
    }
}

/// A value that appears in JSON as it prints.
pub(super) struct Text<T>(pub(super) T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}
