//! What the explorer asks about a position. `explorer/api.js` describes the same shapes.

use std::cmp::Reverse;
use std::sync::Arc;

use antitb_proof::Proof;
use antitb_rules::{
    CLOCK_LIMIT, Category, MAX_MEN, Material, Move, PAWN_SQUARES, Position, Role, Rules, Square,
    Value, Wdl, squares,
};
use antitb_tables::Error;
use axum::Router;
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use axum::routing::get;
use serde::{Serialize, Serializer};

use super::App;
use super::analysis::{self, Analysis, Verdict};
use super::reply::{self, Refusal, Text};

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new().route("/explorer/position", get(position)).route("/explorer/map", get(map))
}

async fn position(State(app): State<Arc<App>>, uri: Uri) -> Result<Response, Refusal> {
    let position = reply::required(&uri, "fen")?;
    app.answer_slowly(move |app| Explored::new(app, position)).await
}

async fn map(State(app): State<Arc<App>>, uri: Uri) -> Result<Response, Refusal> {
    let position: Position = reply::required(&uri, "fen")?;
    let name: String = reply::required(&uri, "square")?;
    let (from, (color, role)) = Square::from_name(&name)
        .and_then(|square| Some((square, position.man_at(square)?)))
        .ok_or_else(|| Refusal::bad_request("the parameter square names no man's square"))?;
    app.answer_slowly(move |app| {
        // A move elsewhere ends any right to capture en passant.
        let mut others = Position::new(position.bitboards(), position.turn(), None, 0)
            .map_or(position, |plain| plain.with_clock(position.clock()))
            .with_move_number(position.move_number());
        others.toggle(color, role, from);
        let allowed = if role == Role::Pawn { PAWN_SQUARES } else { !0 };
        let place = |square| {
            let mut placed = others;
            placed.toggle(color, role, square);
            let verdict =
                Verdict::new(&app.tables, if square == from { position } else { placed })?;
            Ok(Placement {
                square: Text(square),
                fen: Text(verdict.position),
                result: analysis::name(verdict.category()),
                dtz: verdict.dtz(),
            })
        };
        squares(allowed & !others.occupied()).map(place).collect::<Result<Vec<_>, _>>()
    })
    .await
}

#[derive(Serialize)]
struct Placement {
    square: Text<Square>,
    fen: Text<Position>,
    result: &'static str,
    dtz: Option<i32>,
}

#[derive(Serialize)]
struct Explored {
    fen: Text<Position>,
    material: Text<Material>,
    rules: Text<Rules>,
    ending: Option<&'static str>,
    #[serde(serialize_with = "named")]
    result: Option<Category>,
    dtz: Option<i32>,
    dtw: Option<i32>,
    proved: bool,
    missing: Option<Text<Material>>,
    moves: Vec<ExploredMove>,
}

/// Its values are for the side that plays it.
#[derive(Serialize)]
struct ExploredMove {
    uci: Text<Move>,
    san: String,
    fen: Text<Position>,
    capture: bool,
    zeroing: bool,
    last: bool,
    #[serde(serialize_with = "named")]
    result: Option<Category>,
    dtz: Option<i32>,
    dtw: Option<i32>,
    proof: Option<u64>,
}

impl Explored {
    fn new(app: &App, position: Position) -> Result<Explored, Error> {
        let analysis = Analysis::new(&app.tables, position)?;
        let result = in_a_game(&analysis.root, analysis.category());
        let Analysis { root, choices } = analysis;
        let missing = choices.iter().fold(root.missing, |found, c| found.or(c.after.missing));
        let moves = choices.into_iter().map(|choice| ExploredMove {
            uci: Text(choice.mv),
            fen: Text(choice.after.position),
            capture: choice.captured.is_some(),
            zeroing: choice.zeroing,
            last: choice.after.outcome.is_some(),
            result: in_a_game(&choice.after, choice.category).map(|category| -category),
            dtz: choice.score(),
            dtw: choice.score().zip(choice.after.dtw).map(|(dtz, left)| dtz.signum() - left),
            proof: None,
            san: choice.san,
        });
        let mut explored = Explored {
            fen: Text(position),
            material: Text(Material::of(&position)),
            rules: Text(app.tables.rules()),
            ending: ending(&root),
            result,
            dtz: root.dtz(),
            dtw: root.dtw,
            proved: false,
            missing: missing
                .filter(|_| result.is_none())
                .map(|missing| Text(wanted(&position).unwrap_or(missing))),
            moves: moves.collect(),
        };
        if root.value.is_none()
            && let Some(proof) = Proof::repertoire_under(app.tables.rules())
        {
            explored.consult(&proof);
        }
        // Among lost moves the first is the best defence, which practice plays.
        let ranked = if root.dtw.is_some() {
            app.tables.ranked_moves(&position).unwrap_or_default()
        } else {
            Vec::new()
        };
        explored.moves.sort_by_key(|m| {
            let by_depth = Reverse(ranked.iter().position(|other| other.mv == m.uci.0));
            Reverse((
                m.result != Some(Wdl::Loss),
                m.result,
                m.proof,
                by_depth,
                m.dtz.map(Value::preference),
            ))
        });
        Ok(explored)
    }

    /// Fills in what the tables left unknown.
    fn consult(&mut self, proof: &Proof) {
        let position = self.fen.0;
        if position.clock() >= CLOCK_LIMIT {
            return;
        }
        let result_of = |reached: &Position| {
            Some(if proof.winner(reached)? == position.turn() { Wdl::Win } else { Wdl::Loss })
        };
        let (proved, branches) = (result_of(&position), proof.branches(&position));
        for m in self.moves.iter_mut().filter(|m| m.result.is_none()) {
            m.result = proved.filter(|&proved| proved == Wdl::Loss).or_else(|| result_of(&m.fen.0));
            let branch = branches.iter().find(|branch| branch.mv == m.uci.0);
            m.proof = branch.map(|branch| branch.positions);
        }
        let by_moves = self.moves.iter().any(|m| m.result == Some(Wdl::Win)).then_some(Wdl::Win);
        self.result = self.result.or(proved).or(by_moves);
        self.proved = proved.is_some();
        // A table is still wanted where the proof hands over to one.
        self.missing.take_if(|_| !branches.is_empty() || by_moves.is_some());
    }
}

/// The tables ignore dead positions with pawns, and the page shows a game as lichess would rule it.
fn in_a_game(verdict: &Verdict, by_tables: Option<Category>) -> Option<Category> {
    if verdict.is_dead && verdict.outcome.is_none() { Some(Wdl::Draw) } else { by_tables }
}

fn named<S: Serializer>(result: &Option<Category>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(analysis::name(*result))
}

/// The position's own table, if there can be one. Building it builds all that play leads to.
fn wanted(position: &Position) -> Option<Material> {
    Some(Material::of(position).table()).filter(|material| material.men() <= MAX_MEN)
}

fn ending(verdict: &Verdict) -> Option<&'static str> {
    if verdict.is_stalemate() {
        Some("stalemate")
    } else if verdict.outcome.is_some() {
        Some("no-men")
    } else {
        verdict.is_dead.then_some("insufficient")
    }
}
