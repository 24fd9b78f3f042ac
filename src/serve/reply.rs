//! Reading a request's parameters, and writing answers and refusals.

use std::fmt::Display;
use std::str::FromStr;

use antitb_lines::san;
use antitb_rules::{Category, Line, Move, Position, Rules, Wdl};
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// A status with its reason, sent as plain text.
pub(super) struct Refusal(StatusCode, String);

impl Refusal {
    pub(super) fn bad_request(reason: impl Display) -> Refusal {
        Refusal(StatusCode::BAD_REQUEST, reason.to_string())
    }

    pub(super) fn not_found(reason: impl Display) -> Refusal {
        Refusal(StatusCode::NOT_FOUND, reason.to_string())
    }

    pub(super) fn forbidden(reason: impl Display) -> Refusal {
        Refusal(StatusCode::FORBIDDEN, reason.to_string())
    }

    pub(super) fn too_large(reason: impl Display) -> Refusal {
        Refusal(StatusCode::PAYLOAD_TOO_LARGE, reason.to_string())
    }

    pub(super) fn server_fault(reason: impl Display) -> Refusal {
        Refusal(StatusCode::INTERNAL_SERVER_ERROR, reason.to_string())
    }

    pub(super) fn reason(&self) -> &str {
        &self.1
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

/// What one of several words stands for.
pub(super) fn choice<T: Copy>(
    uri: &Uri,
    name: &str,
    choices: &[(&str, T)],
) -> Result<Option<T>, Refusal> {
    let Some(word) = optional::<String>(uri, name)? else { return Ok(None) };
    let chosen = choices.iter().find(|choice| choice.0 == word).ok_or_else(|| {
        let words = Vec::from_iter(choices.iter().map(|choice| choice.0)).join(", ");
        Refusal::bad_request(format_args!("the parameter {name} is none of {words}"))
    })?;
    Ok(Some(chosen.1))
}

/// The game that starts at `fen`, and goes on with any `moves` in UCI notation.
pub(super) fn line(uri: &Uri) -> Result<Line, Refusal> {
    let mut line = Line { start: required(uri, "fen")?, moves: Vec::new() };
    let mut position = line.start;
    for text in optional::<String>(uri, "moves")?.unwrap_or_default().split_whitespace() {
        let illegal =
            || Refusal::bad_request(format_args!("{text:?} is no legal move in {position}"));
        let mv = position.parse_uci(text).ok_or_else(illegal)?;
        position = position.after(mv);
        line.moves.push(mv);
    }
    Ok(line)
}

/// A line's moves, as [`line`] reads them.
pub(super) fn in_uci(line: &Line) -> String {
    Vec::from_iter(line.moves.iter().map(Move::to_string)).join(" ")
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

/// Each move of a line with the position after it, from which the page grows its tree.
pub(super) fn steps(start: &Position, moves: &[Move], rules: Rules) -> Value {
    let mut position = *start;
    let step = |&mv: &Move| {
        let name = san::write(&position, mv);
        position = position.after(mv);
        let san = mark_ending(name, position.outcome(rules));
        serde_json::json!({"uci": Text(mv), "san": san, "fen": Text(position)})
    };
    moves.iter().map(step).collect()
}

/// Lichess writes `#` after a move that decides the game, for whichever side.
pub(super) fn mark_ending(mut san: String, outcome: Option<Wdl>) -> String {
    if outcome.is_some_and(|outcome| outcome != Wdl::Draw) {
        san.push('#');
    }
    san
}

/// Writes a result that may be unknown.
pub(super) fn named_result<S: Serializer>(
    result: &Option<Category>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(result.map_or("unknown", Wdl::name))
}

/// A value that appears in JSON as it prints.
pub(super) struct Text<T>(pub(super) T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}
