//! The result for each square on which one man could stand.

use antitb_rules::{Category, PAWN_SQUARES, Position, Role, Square, squares};
use antitb_solve::analysis::{Distances, Question, Scope, SolveError};
use antitb_solve::endings::Reading;
use serde::Serialize;

use super::app::App;
use super::reply::{self, Refusal, Text};
use super::request::Request;
use super::work::Work;

#[derive(Serialize)]
struct Placement {
    square: Text<Square>,
    fen: Text<Position>,
    #[serde(serialize_with = "reply::named_result")]
    result: Option<Category>,
    dtz: Option<i32>,
    dtw: Option<i32>,
}

pub(super) fn map(Request { query, .. }: Request) -> Result<Work, Refusal> {
    let position: Position = query.required("fen")?;
    let name: String = query.required("square")?;
    let (from, (color, role)) = Square::from_name(&name)
        .and_then(|square| Some((square, position.man_at(square)?)))
        .ok_or_else(|| Refusal::bad_request("the parameter square names no man's square"))?;
    let mut others = position;
    others.toggle(color, role, from);
    let allowed = if role == Role::Pawn { PAWN_SQUARES } else { !0 };
    Ok(Work::look_up(move |app| {
        let place = |square| {
            let mut placed = others;
            placed.toggle(color, role, square);
            Placement::new(app, square, with_valid_en_passant(placed))
        };
        squares(allowed & !others.occupied()).map(place).collect::<Result<Vec<_>, _>>()
    }))
}

/// The right stays wherever the pawn can still have passed, and can still be taken.
fn with_valid_en_passant(placed: Position) -> Position {
    let with = |square| Position::new(placed.bitboards(), placed.turn(), square, placed.clock());
    let valid = with(placed.en_passant()).or_else(|_| with(None));
    valid.expect("one man of a position has moved").with_move_number(placed.move_number())
}

impl Placement {
    fn new(app: &App, square: Square, position: Position) -> Result<Placement, SolveError> {
        let question = Question { scope: Scope::Result, ..Question::new(&position, &[]) };
        let outcome = app.analyser().judge(&question, None)?.outcome;
        let Reading { dtz, dtw, .. } = Reading::of(&app.tables, &position)?;
        let result = outcome.map(|outcome| Distances { dtz, dtw }.category(outcome, &position));
        Ok(Placement { square: Text(square), fen: Text(position), result, dtz, dtw })
    }
}
