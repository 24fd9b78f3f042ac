//! The routes of lichess's tablebase API.

use std::cmp::Reverse;
use std::sync::Arc;

use antitb_lines::san;
use antitb_routes::reply::{self, Text};
use antitb_routes::{Query, Refusal, Work};
use antitb_rules::{
    CLOCK_LIMIT, Category, Color, Fen, Move, Position, Role, Rules, Value, Wdl, squares,
};
use antitb_solve::endings::Reading;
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

use super::lanes::Lanes;
use super::responses;

/// Up to here a probe takes less time than handing it to another thread.
const QUICK_MEN: u32 = 4;

pub(super) fn routes() -> Router<Arc<Lanes>> {
    Router::new()
        .route("/antichess", get(probe).options(preflight))
        .route("/antichess/mainline", get(mainline).options(preflight))
}

fn position(uri: &Uri) -> Result<Position, Refusal> {
    let text: String = Query(uri.query().unwrap_or("").into()).required("fen")?;
    Ok(Fen::read_as_lichess(&text).map_err(Refusal::bad_request)?.position)
}

async fn probe(State(lanes): State<Arc<Lanes>>, uri: Uri) -> Response {
    let look_up = |position| Work::look_up(move |app| Probe::new(&app.tables, position));
    for_any_origin(match position(&uri) {
        Ok(position) if position.occupied().count_ones() <= QUICK_MEN => {
            let probe = Probe::new(&lanes.app.tables, position);
            let probe = probe.map_err(|error| lanes.app.refuse(error));
            responses::answer(probe.and_then(|probe| reply::json(&probe)))
        }
        position => lanes.run(position.map(look_up)).await,
    })
}

async fn mainline(State(lanes): State<Arc<Lanes>>, uri: Uri) -> Response {
    let look_up = |position| Work::look_up(move |app| Mainline::new(&app.tables, position));
    for_any_origin(lanes.run(position(&uri).map(look_up)).await)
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
    #[serde(skip)]
    captured: Option<Role>,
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
    #[serde(serialize_with = "reply::named_result")]
    category: Option<Category>,
    #[serde(skip)]
    value: Option<Value>,
}

impl Facts {
    /// As on lichess, a result needs its distance, and bishops on opposite colours need no table.
    fn new(position: &Position, mut reading: Reading, rules: Rules) -> Facts {
        let (outcome, is_dead) = (position.outcome(rules), position.is_dead(rules));
        if is_dead && position.role(Role::Pawn) == 0 && reading.dtz.is_none() {
            reading = Reading::exact(position, Value::from_dtz(0), reading.dtw);
        }
        Facts {
            stalemate: outcome.is_some() && Color::ALL.iter().all(|&side| position.side(side) != 0),
            variant_win: outcome == Some(Wdl::Win),
            variant_loss: outcome == Some(Wdl::Loss),
            insufficient_material: is_dead,
            dtz: reading.dtz,
            precise_dtz: reading.dtz,
            dtw: reading.dtw,
            category: reading.dtz.and(reading.category),
            value: reading.value(),
            ..Facts::default()
        }
    }
}

impl ProbedMove {
    fn new(position: &Position, mv: Move, reading: Reading, rules: Rules) -> ProbedMove {
        let (next, them) = (position.after(mv), !position.turn());
        let captured = squares(position.side(them) & !next.side(them)).next();
        let mut facts = Facts::new(&next, reading, rules);
        // Once the clock has run out, no move brings back a win.
        facts.category = facts.category.map(|category| match category {
            Wdl::Win if position.clock() >= CLOCK_LIMIT => Wdl::CursedWin,
            Wdl::Loss if position.clock() >= CLOCK_LIMIT => Wdl::BlessedLoss,
            category => category,
        });
        ProbedMove {
            uci: Text(mv),
            san: reply::mark_ending(san::write(position, mv), next.outcome(rules)),
            zeroing: position.is_zeroing(mv),
            conversion: captured.is_some() || mv.promotion().is_some(),
            captured: captured.map(|square| position.role_at(square)),
            facts,
        }
    }

    /// Lichess's order of moves, best first.
    fn order(&self) -> impl Ord + use<> {
        let ProbedMove { facts, conversion, zeroing, captured, .. } = self;
        // An unknown move might win, so only a sure win goes before it.
        let result = (facts.category != Some(Wdl::Loss), facts.category);
        let ending = (
            !facts.variant_loss,
            facts.variant_win,
            !facts.stalemate,
            !facts.insufficient_material,
        );
        // The quickest win comes first and the quickest loss last, with all else between.
        let depth = facts.dtw.map_or((0, 0), |dtw| (dtw.signum(), -dtw));
        // A side that is losing puts off progress, and any other makes it.
        let losing = facts.category > Some(Wdl::Draw);
        let progress = (*conversion == losing, *zeroing == losing, facts.dtz.map(Reverse));
        // Roles sort from the king down.
        let promotion = self.uci.0.promotion();
        (result, ending, depth, progress, *captured, promotion.is_none(), promotion)
    }
}

impl Probe {
    fn new(tables: &Tablebase, position: Position) -> Result<Probe, Error> {
        let (rules, readings) = (tables.rules(), Reading::of_moves(tables, &position)?);
        let probed = |(mv, reading)| ProbedMove::new(&position, mv, reading, rules);
        let mut moves = Vec::from_iter(readings.into_iter().map(probed));
        moves.sort_by_cached_key(ProbedMove::order);
        let scores = moves.iter().map(|m| Some(m.facts.value?.score_of_move(m.zeroing)));
        let reading = match Reading::value_by_moves(scores).filter(|_| !position.is_dead(rules)) {
            Some(value) => Reading::exact(&position, value, tables.dtw(&position)?),
            None => Reading::of(tables, &position)?,
        };
        let mut facts = Facts::new(&position, reading, rules);
        // One winning move settles the result, even where the distance is unknown.
        let wins = moves.first().is_some_and(|best| best.facts.category == Some(Wdl::Loss));
        facts.category = facts.category.or(wins.then_some(Wdl::Win));
        Ok(Probe { facts, moves })
    }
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
                san: reply::mark_ending(san, position.outcome(tables.rules())),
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
