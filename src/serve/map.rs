//! The result for each square on which one man could stand.

use std::sync::Arc;

use antitb_rules::{PAWN_SQUARES, Position, Role, Square, squares};
use antitb_tables::{Error, Tablebase};
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use serde::Serialize;

use super::App;
use super::reply::{self, Refusal, Text};
use super::values::{self, Verdict};

#[derive(Serialize)]
struct Placement {
    square: Text<Square>,
    fen: Text<Position>,
    result: &'static str,
    dtz: Option<i32>,
    dtw: Option<i32>,
}

pub(super) async fn map(State(app): State<Arc<App>>, uri: Uri) -> Result<Response, Refusal> {
    let position: Position = reply::required(&uri, "fen")?;
    let name: String = reply::required(&uri, "square")?;
    let (from, (color, role)) = Square::from_name(&name)
        .and_then(|square| Some((square, position.man_at(square)?)))
        .ok_or_else(|| Refusal::bad_request("the parameter square names no man's square"))?;
    let mut others = position;
    others.toggle(color, role, from);
    let allowed = if role == Role::Pawn { PAWN_SQUARES } else { !0 };
    app.answer_slowly(move |app| {
        let place = |square| {
            let mut placed = others;
            placed.toggle(color, role, square);
            Placement::new(&app.tables, square, with_valid_en_passant(placed))
        };
        squares(allowed & !others.occupied()).map(place).collect::<Result<Vec<_>, _>>()
    })
    .await
}

/// The right stays wherever the pawn can still have passed, and can still be taken.
fn with_valid_en_passant(placed: Position) -> Position {
    let with = |square| Position::new(placed.bitboards(), placed.turn(), square, placed.clock());
    let valid = with(placed.en_passant()).or_else(|_| with(None));
    valid.expect("one man of a position has moved").with_move_number(placed.move_number())
}

impl Placement {
    fn new(tables: &Tablebase, square: Square, position: Position) -> Result<Placement, Error> {
        let verdict = Verdict::new(tables, position)?;
        Ok(Placement {
            square: Text(square),
            fen: Text(position),
            result: values::name(verdict.in_a_game(verdict.category())),
            dtz: verdict.dtz(),
            dtw: verdict.dtw,
        })
    }
}
