//! The routes of lichess's tablebase API.

use std::cmp::Reverse;
use std::sync::Arc;

use antitb_lines::san;
use antitb_rules::{CLOCK_LIMIT, Category, Color, Fen, Move, Position, Wdl};
use antitb_tables::{Error, Tablebase};
use axum::Router;
use axum::extract::State;
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_MAX_AGE,
};
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde::Serialize;

use super::App;
use super::reply::{self, Refusal, Text};
use super::values::{self, Choice, Values, Verdict};

/// Up to here a probe takes less time than handing it to another thread.
const QUICK_MEN: u32 = 4;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/antichess", get(probe).options(preflight))
        .route("/antichess/mainline", get(mainline).options(preflight))
}

fn position(uri: &Uri) -> Result<Position, Refusal> {
    let text: String = reply::required(uri, "fen")?;
    Ok(Fen::read_as_lichess(&text).map_err(Refusal::bad_request)?.position)
}

async fn probe(State(app): State<Arc<App>>, uri: Uri) -> Response {
    for_any_origin(match position(&uri) {
        Ok(position) if position.occupied().count_ones() <= QUICK_MEN => {
            app.answer(Probe::new(&app.tables, position))
        }
        Ok(position) => app.answer_slowly(move |app| Probe::new(&app.tables, position)).await,
        Err(refusal) => Err(refusal),
    })
}

async fn mainline(State(app): State<Arc<App>>, uri: Uri) -> Response {
    for_any_origin(match position(&uri) {
        Ok(position) => app.answer_slowly(move |app| Mainline::new(&app.tables, position)).await,
        Err(refusal) => Err(refusal),
    })
}

async fn preflight() -> Response {
    let headers = [
        (ACCESS_CONTROL_ALLOW_METHODS, "GET, HEAD, OPTIONS"),
        // The wildcard leaves out Authorization, which clients send out of habit.
        (ACCESS_CONTROL_ALLOW_HEADERS, "*, Authorization"),
        (ACCESS_CONTROL_MAX_AGE, "86400"),
    ];
    for_any_origin((StatusCode::NO_CONTENT, headers))
}

fn for_any_origin(response: impl IntoResponse) -> Response {
    ([(ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"))], response).into_response()
}

#[derive(Serialize)]
struct Probe {
    #[serde(flatten)]
    facts: Facts,
    moves: Vec<ProbedMove>,
}

#[derive(Serialize)]
struct ProbedMove {
    uci: Text<Move>,
    san: String,
    zeroing: bool,
    conversion: bool,
    #[serde(flatten)]
    facts: Facts,
}

/// The unit fields are the metrics that we lack, and come out as null.
#[derive(Default, Serialize)]
struct Facts {
    checkmate: bool,
    stalemate: bool,
    variant_win: bool,
    variant_loss: bool,
    insufficient_material: bool,
    dtz: Option<i32>,
    precise_dtz: Option<i32>,
    dtm: (),
    dtw: Option<i32>,
    dtc: (),
    category: &'static str,
}

impl Facts {
    fn new(verdict: &Verdict, category: Option<Category>) -> Facts {
        Facts {
            stalemate: verdict.is_stalemate(),
            variant_win: verdict.outcome == Some(Wdl::Win),
            variant_loss: verdict.outcome == Some(Wdl::Loss),
            insufficient_material: verdict.is_dead,
            dtz: verdict.dtz(),
            precise_dtz: verdict.dtz(),
            dtw: verdict.dtw,
            category: values::name(category),
            ..Facts::default()
        }
    }
}

impl Probe {
    fn new(tables: &Tablebase, position: Position) -> Result<Probe, Error> {
        let mut probed = Values::new(tables, position)?;
        probed.choices.sort_by_cached_key(order);
        let facts = Facts::new(&probed.root, probed.category());
        let moves = probed.choices.into_iter().map(|choice| ProbedMove {
            uci: Text(choice.mv),
            zeroing: choice.zeroing,
            conversion: is_conversion(&choice),
            facts: Facts::new(&choice.after, choice.category),
            san: choice.san,
        });
        Ok(Probe { facts, moves: moves.collect() })
    }
}

fn is_conversion(choice: &Choice) -> bool {
    choice.captured.is_some() || choice.mv.promotion().is_some()
}

/// Lichess's order of moves, best first.
fn order(choice: &Choice) -> impl Ord + use<> {
    let Choice { after, category, .. } = choice;
    // An unknown move might win, so only a sure win goes before it.
    let result = (*category != Some(Wdl::Loss), *category);
    let ending = (
        after.outcome != Some(Wdl::Loss),
        after.outcome == Some(Wdl::Win),
        !after.is_stalemate(),
        !after.is_dead,
    );
    // The quickest win comes first and the quickest loss last, with all else between.
    let depth = after.dtw.map_or((0, 0), |dtw| (dtw.signum(), -dtw));
    // A side that is losing puts off progress, and any other makes it.
    let losing = *category > Some(Wdl::Draw);
    let progress =
        (is_conversion(choice) == losing, choice.zeroing == losing, after.dtz().map(Reverse));
    // Roles sort from the king down.
    let promotion = choice.mv.promotion();
    (result, ending, depth, progress, choice.captured, promotion.is_none(), promotion)
}

#[derive(Serialize)]
struct Mainline {
    mainline: Vec<Step>,
    winner: Option<char>,
    dtz: i32,
    precise_dtz: i32,
}

#[derive(Serialize)]
struct Step {
    uci: Text<Move>,
    san: String,
    dtz: i32,
    precise_dtz: i32,
}

impl Mainline {
    /// As on lichess, it follows DTZ. The line ends, because the clock stops it unless men are taken or pawns advance.
    fn new(tables: &Tablebase, mut position: Position) -> Result<Mainline, Error> {
        let dtz = tables.value(&position)?.dtz;
        let mut mainline = Vec::new();
        while dtz != 0 && position.clock() < CLOCK_LIMIT {
            let Some(best) = tables.moves_by_distance(&position)?.into_iter().next() else { break };
            let san = san::write(&position, best.mv);
            position = position.after(best.mv);
            mainline.push(Step {
                uci: Text(best.mv),
                san: values::mark_ending(san, position.outcome(tables.rules())),
                dtz: best.value.dtz,
                precise_dtz: best.value.dtz,
            });
        }
        let winner = match position.outcome(tables.rules()) {
            Some(Wdl::Win) => Some(position.turn()),
            Some(Wdl::Loss) => Some(!position.turn()),
            _ => None,
        };
        let winner = winner.map(|color| if color == Color::White { 'w' } else { 'b' });
        Ok(Mainline { mainline, winner, dtz, precise_dtz: dtz })
    }
}
