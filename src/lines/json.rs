//! Lines, analyses and reviews in JSON, as the commands and the server both give them.

use antitb_rules::{Line, Move, Position};
use antitb_solve::analysis::{Analysis, Basis, Candidate, Mistake, Outcome};
use serde::Serialize;
use serde_json::{Value, json};

use crate::review::{Ply, Review};
use crate::san;

/// A score with no more digits than it deserves.
pub fn score(score: f32) -> f64 {
    (f64::from(score) * 1000.0).round() / 1000.0
}

/// A move in both notations.
#[derive(Serialize)]
pub struct NamedMove {
    #[serde(skip)]
    pub mv: Move,
    pub uci: String,
    pub san: String,
}

impl NamedMove {
    pub fn new(position: &Position, mv: Move) -> NamedMove {
        NamedMove { mv, uci: mv.to_string(), san: san::write(position, mv) }
    }
}

pub fn line(start: &Position, moves: &[Move]) -> Vec<NamedMove> {
    let line = Line { start: *start, moves: moves.to_vec() };
    line.positions().zip(moves).map(|(at, &mv)| NamedMove::new(&at, mv)).collect()
}

/// `known` is what others have proved of the opening.
pub fn analysis(position: &Position, analysis: &Analysis, known: Option<String>) -> Value {
    let candidate = |candidate: &Candidate| {
        let mut object = json!(NamedMove::new(position, candidate.mv));
        object["outcome"] = json!(candidate.outcome.map(Outcome::name));
        object["by"] = json!(candidate.outcome.and(candidate.standing.by).map(Basis::name));
        object["plies"] = json!(candidate.standing.plies);
        object["plies_exact"] = json!(candidate.standing.has_exact_length());
        object["score"] = json!(score(candidate.score));
        object["book_move"] = json!(candidate.is_book_move);
        object
    };
    json!({
        "fen": position.to_string(), "outcome": analysis.outcome.map(Outcome::name),
        "by": analysis.by.map(Basis::name), "score": score(analysis.score),
        "line": line(position, &analysis.line), "plies": analysis.plies,
        "plies_exact": analysis.plies_exact,
        "missing": analysis.missing.map(|table| table.to_string()),
        "moves": Vec::from_iter(analysis.moves.iter().map(candidate)),
        "nodes": analysis.effort.nodes, "known": known,
    })
}

pub fn plies(review: &Review) -> Vec<Value> {
    let ply = |(number, ply): (usize, &Ply)| {
        let mistake = |moves: &[Move]| {
            let better = san::write(&ply.from, moves[0]);
            json!({"proved": ply.mistake().is_some_and(Mistake::is_proved), "better": better, "line": line(&ply.from, moves)})
        };
        json!({
            "ply": number, "san": san::write(&ply.from, ply.mv), "fen": ply.from.after(ply.mv).to_string(),
            "outcome": ply.after.outcome().map(Outcome::name),
            "score": score(ply.after.points(review.viewer())),
            "mistake": ply.better.as_deref().map(mistake),
        })
    };
    (1..).zip(&review.plies).map(ply).collect()
}
