//! What the explorer is told of a position in a game, without a search. The page's `api.js`
//! describes the same shapes.

use std::cmp::Reverse;

use antitb_lines::{published, san};
use antitb_rules::{Category, Color, Draw, Line, Material, Move, Position, Rules, Wdl};
use antitb_solve::analysis::{Analysis, Basis, Distances, Outcome, Question, Scope, SolveError};
use antitb_solve::book::Book;
use serde::Serialize;

use super::app::App;
use super::reply::{self, Refusal, Text};
use super::request::{Caller, Request};
use super::work::Work;

/// What is published of an opening is told for so long.
const OPENING_PLIES: usize = 4;

pub(super) fn position(Request { query, caller, .. }: Request) -> Result<Work, Refusal> {
    let line = query.line()?;
    Ok(Work::look_up(move |app| Explored::new(app, &caller, &line)))
}

#[derive(Serialize)]
struct Explored {
    fen: Text<Position>,
    material: Text<Material>,
    rules: Text<Rules>,
    ending: Option<&'static str>,
    plies_after_draw: usize,
    #[serde(serialize_with = "reply::named_result")]
    result: Option<Category>,
    dtz: Option<i32>,
    dtw: Option<i32>,
    proved: bool,
    by_book: bool,
    missing: Option<Text<Material>>,
    lacks_proof: bool,
    #[serde(serialize_with = "reply::named_result")]
    published: Option<Category>,
    known: Option<String>,
    can_search: bool,
    why_no_search: Option<&'static str>,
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
    #[serde(serialize_with = "reply::named_result")]
    result: Option<Category>,
    dtz: Option<i32>,
    dtw: Option<i32>,
    proof: Option<u64>,
    by_book: bool,
    book_move: bool,
    book_size: Option<u64>,
    #[serde(serialize_with = "reply::named_result")]
    published: Option<Category>,
    published_size: Option<u64>,
}

impl Explored {
    fn new(app: &App, caller: &Caller, line: &Line) -> Result<Explored, SolveError> {
        let (position, history, rules) = (line.end(), line.history(), app.tables.rules());
        let question = Question {
            scope: Scope::AllMoves,
            whole_lines: false,
            ..Question::after_line(&position, &history)
        };
        let analysis = app.analyser().judge(&question, None)?;
        let moves = explore_moves(app, line, &analysis);
        let is_proof_absent = app.report_proof_faults();
        let Analysis { outcome, distances, draw, .. } = analysis;
        // A table is still wanted where a proof hands over to one.
        let is_playable = moves.iter().any(|m| m.proof.is_some() || m.result == Some(Wdl::Win));
        let lacks_values = outcome.is_none() || distances.dtz.is_none();
        let is_open = outcome.is_none() && line.moves.len() <= OPENING_PLIES;
        let claim = is_open.then(|| published::claim(line, &app.proofs)).flatten();
        let published = claim.as_ref().filter(|claim| claim.opening == *line);
        Ok(Explored {
            fen: Text(position),
            material: Text(Material::of(&position)),
            rules: Text(rules),
            ending: draw.map(|(_, rule)| name_of(rule)).or_else(|| ending(&position, rules)),
            plies_after_draw: draw.map_or(0, |(ply, _)| line.moves.len() - ply),
            result: outcome.map(|outcome| distances.category(outcome, &position)),
            dtz: distances.dtz,
            dtw: distances.dtw,
            proved: analysis.by == Some(Basis::Proof),
            by_book: analysis.by == Some(Basis::Book),
            missing: analysis.missing.filter(|_| lacks_values && !is_playable).map(Text),
            lacks_proof: is_proof_absent && distances.dtz.is_none(),
            published: published.map(|claim| result_of(claim.winner, &position)),
            known: claim.map(|claim| claim.in_words(rules)),
            can_search: caller.search_time.is_ok(),
            why_no_search: caller.search_time.err(),
            moves,
        })
    }
}

/// In the judge's order, but that of the unproved moves those which lead to proofs come first,
/// and then a book's.
fn explore_moves(app: &App, line: &Line, analysis: &Analysis) -> Vec<ExploredMove> {
    let (position, rules) = (line.end(), app.tables.rules());
    if analysis.draw.is_some() {
        // A game can be played on, to no effect.
        let drawn = |mv| {
            ExploredMove::new(&position, mv, Some(Outcome::Drawn), Distances::default(), rules)
        };
        return position.moves().into_iter().map(drawn).collect();
    }
    let proofs = app.proofs.iter().filter(|_| analysis.outcome.is_none());
    let lead_ins = Vec::from_iter(proofs.flat_map(|proof| proof.branches(&position)));
    let mut moves = Vec::from_iter(analysis.moves.iter().map(|candidate| {
        let (mv, is_open) = (candidate.mv, candidate.outcome.is_none());
        let lead_in = lead_ins.iter().find(|branch| branch.mv == mv).map(|branch| branch.positions);
        let by_book = !is_open && candidate.standing.by == Some(Basis::Book);
        let claim = is_open.then(|| claim_after(app, line, mv)).flatten();
        ExploredMove {
            proof: candidate
                .proof_size
                .or(lead_in)
                .filter(|_| candidate.distances.dtz.is_none() && !by_book),
            by_book,
            book_move: candidate.is_book_move,
            book_size: size_in_book(app, &position, mv),
            published: claim.as_ref().map(|claim| result_of(claim.winner, &position)),
            published_size: claim.and_then(|claim| claim.nodes),
            ..ExploredMove::new(&position, mv, candidate.outcome, candidate.distances, rules)
        }
    }));
    for alike in moves.chunk_by_mut(|a, b| a.result.is_none() && b.result.is_none()) {
        alike.sort_by_key(|m| Reverse((m.proof, m.book_move, m.published_size, m.book_size)));
    }
    moves
}

impl ExploredMove {
    fn new(
        position: &Position,
        mv: Move,
        outcome: Option<Outcome>,
        distances: Distances,
        rules: Rules,
    ) -> ExploredMove {
        let next = position.after(mv);
        ExploredMove {
            uci: Text(mv),
            san: reply::mark_ending(san::write(position, mv), next.outcome(rules)),
            fen: Text(next),
            capture: position.has_capture(),
            zeroing: position.is_zeroing(mv),
            last: next.outcome(rules).is_some(),
            result: outcome.map(|outcome| distances.category(outcome, position)),
            dtz: distances.dtz,
            dtw: distances.dtw,
            proof: None,
            by_book: false,
            book_move: false,
            book_size: None,
            published: None,
            published_size: None,
        }
    }
}

/// How hard a defence is, if a book has an answer to it.
fn size_in_book(app: &App, position: &Position, mv: Move) -> Option<u64> {
    let next = position.after(mv);
    let has_answer =
        |book: &&Book| book.side() == Some(next.turn()) && book.best_move(&next).is_some();
    app.books.iter().find(has_answer).map(|book| book.positions(&next).max(1))
}

/// What is published of the opening that a move makes.
fn claim_after(app: &App, line: &Line, mv: Move) -> Option<published::Claim> {
    let next = (line.moves.len() < 2).then(|| line.with(mv))?;
    published::claim(&next, &app.proofs).filter(|claim| claim.opening == next)
}

fn result_of(winner: Color, position: &Position) -> Category {
    Distances::default().category(Outcome::Won(winner), position)
}

fn name_of(rule: Draw) -> &'static str {
    match rule {
        Draw::FiftyMoves => "fifty-moves",
        Draw::Repetition => "repetition",
        Draw::Dead => "insufficient",
    }
}

fn ending(position: &Position, rules: Rules) -> Option<&'static str> {
    let both_have_men = Color::ALL.iter().all(|&side| position.side(side) != 0);
    position.outcome(rules).map(|_| if both_have_men { "stalemate" } else { "no-men" })
}
