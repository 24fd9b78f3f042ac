//! A line's verdict and mistakes, in words.

use std::fmt;

use antitb_solve::analysis::{Basis, Mistake, Standing};
use serde::Serialize;

use super::checker::{Blunder, LineChecker};
use crate::pgn::{CASTLING_REMAINS, Game};
use crate::{published, san};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Refuted,
    Unknown,
    Illegal,
}

#[derive(Serialize)]
pub struct NamedMistake {
    ply: usize,
    side: &'static str,
    #[serde(rename = "move")]
    played: String,
    /// `win` or `draw`.
    throws_away: &'static str,
    better: Option<String>,
}

impl fmt::Display for NamedMistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_win = self.throws_away == "win";
        write!(f, "{} {}", self.played, if is_win { "throws the win away" } else { "loses" })?;
        match &self.better {
            Some(better) => write!(f, "; {better} {}", if is_win { "wins" } else { "holds" }),
            None => Ok(()),
        }
    }
}

/// One line and its verdict.
#[derive(Serialize)]
pub struct JudgedLine {
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<&'static str>,
    /// The legal moves, and the position after them.
    pub moves: String,
    pub fen: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    ply: Option<usize>,
    reason: String,
    /// What others have proved of the opening of a line that stays unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
    /// The move with which a book goes on from a line that stays unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    book_move: Option<String>,
    pub mistakes: Vec<NamedMistake>,
}

impl JudgedLine {
    pub(super) fn new(
        game: &Game,
        leaf: usize,
        standing: Standing,
        mistakes: &[Blunder],
        checker: &LineChecker,
    ) -> JudgedLine {
        let (side, rules) = (checker.side, checker.analyser.rules());
        let (line, illegal) = (game.line(leaf), game.illegal_move(leaf));
        let is_won = standing.bounds.winner() == Some(side);
        let wins = (is_won || !standing.bounds.may_win(side)).then_some(is_won);
        let (verdict, claim) = match (illegal, wins) {
            (Some((_, complaint)), _) => (Verdict::Illegal, complaint.into()),
            (_, Some(true)) => (Verdict::Proved, format!("{side} wins")),
            (_, Some(false)) => (Verdict::Refuted, format!("{side} cannot force a win")),
            (_, None) if game.nodes[leaf].castling.any() => {
                (Verdict::Unknown, CASTLING_REMAINS.into())
            }
            (_, None) => (Verdict::Unknown, "no answer in the time given".into()),
        };
        let basis = wins.and(standing.by);
        let drawn =
            basis.filter(|&by| by == Basis::GameEnd).and_then(|_| game.drawn_after(leaf, rules));
        let reason = match (basis, drawn) {
            (Some(_), Some((plies, rule))) => format!("drawn by {rule} at ply {plies}"),
            (Some(basis), None) => format!("{claim}, by {}", basis.in_words()),
            (None, _) => claim,
        };
        let (end, books) = (line.end(), checker.analyser.stored_books());
        let is_open = matches!(verdict, Verdict::Unknown if !game.nodes[leaf].castling.any());
        let book_move = books.iter().find_map(|book| book.best_move(&end));
        let book_move = book_move.filter(|_| is_open && end.turn() == side);
        let reason = match book_move {
            Some(mv) => {
                format!("{reason}; a book has {}, which is not proved", san::numbered(&end, mv))
            }
            None => reason,
        };
        let describe = |mistake: &Blunder| {
            let node = &game.nodes[mistake.node];
            let before = &game.nodes[node.parent].position;
            let name = |m| san::numbered(before, m);
            NamedMistake {
                ply: node.ply,
                side: before.turn().name(),
                played: node.mv().map(name).unwrap_or_default(),
                throws_away: if mistake.mistake == Mistake::ThrowsAwayWin { "win" } else { "draw" },
                better: mistake.better.map(name),
            }
        };
        JudgedLine {
            verdict,
            by: basis.map(Basis::name),
            moves: san::write_line(&line.start, &line.moves),
            fen: end.to_string(),
            ply: illegal.map(|illegal| illegal.0),
            reason,
            known: is_open
                .then(|| published::about(&line, checker.analyser.stored_proofs(), rules))
                .flatten(),
            book_move: book_move.map(|mv| san::write(&end, mv)),
            mistakes: mistakes.iter().map(describe).collect(),
        }
    }

    pub fn conclusion(&self) -> String {
        let verdict = ["proved", "refuted", "unknown", "illegal"][self.verdict as usize];
        format!("{verdict}: {}", self.reason)
    }
}
