//! Writing answers and refusals.

use std::fmt::Display;

use antitb_lines::san;
use antitb_rules::{Category, Line, Move, Position, Rules, Wdl};
use http::StatusCode;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// Why a request gets no answer. The reason is plain text, and may quote the request.
pub struct Refusal {
    pub status: StatusCode,
    pub reason: String,
}

impl Refusal {
    pub fn bad_request(reason: impl Display) -> Refusal {
        Refusal { status: StatusCode::BAD_REQUEST, reason: reason.to_string() }
    }

    pub fn not_found(reason: impl Display) -> Refusal {
        Refusal { status: StatusCode::NOT_FOUND, reason: reason.to_string() }
    }

    pub fn forbidden(reason: impl Display) -> Refusal {
        Refusal { status: StatusCode::FORBIDDEN, reason: reason.to_string() }
    }

    pub fn too_large(reason: impl Display) -> Refusal {
        Refusal { status: StatusCode::PAYLOAD_TOO_LARGE, reason: reason.to_string() }
    }

    pub fn server_fault(reason: impl Display) -> Refusal {
        Refusal { status: StatusCode::INTERNAL_SERVER_ERROR, reason: reason.to_string() }
    }
}

/// A line's moves, as a request has them.
pub(super) fn in_uci(line: &Line) -> String {
    Vec::from_iter(line.moves.iter().map(Move::to_string)).join(" ")
}

pub fn json(body: &impl Serialize) -> Result<Vec<u8>, Refusal> {
    // Enough for a position with thirty moves.
    let mut bytes = Vec::with_capacity(8 << 10);
    serde_json::to_writer(&mut bytes, body).map_err(Refusal::server_fault)?;
    Ok(bytes)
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
pub fn mark_ending(mut san: String, outcome: Option<Wdl>) -> String {
    if outcome.is_some_and(|outcome| outcome != Wdl::Draw) {
        san.push('#');
    }
    san
}

/// Writes a result that may be unknown.
pub fn named_result<S: Serializer>(
    result: &Option<Category>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(result.map_or("unknown", Wdl::name))
}

/// A value that appears in JSON as it prints.
pub struct Text<T>(pub T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}
