//! A line's verdict and mistakes, in words.

use std::fmt;

use antitb_solve::analysis::Basis;
use serde::Serialize;

use super::judge::{Finding, Judge, Mistake};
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
    pub mistakes: Vec<NamedMistake>,
}

impl JudgedLine {
    pub(super) fn new(
        game: &Game,
        leaf: usize,
        finding: Option<Finding>,
        mistakes: &[Mistake],
        judge: &Judge,
    ) -> JudgedLine {
        let (side, rules) = (judge.side, judge.solver.rules());
        let (line, illegal) = (game.line(leaf), game.illegal_move(leaf));
        let (verdict, claim) = match (illegal, finding) {
            (Some((_, complaint)), _) => (Verdict::Illegal, complaint.into()),
            (_, Some(Finding { wins: true, .. })) => (Verdict::Proved, format!("{side} wins")),
            (_, Some(_)) => (Verdict::Refuted, format!("{side} cannot force a win")),
            (_, None) if game.nodes[leaf].castling.any() => {
                (Verdict::Unknown, CASTLING_REMAINS.into())
            }
            (_, None) => (Verdict::Unknown, "no answer in the time given".into()),
        };
        let basis = finding.map(|finding| finding.basis);
        let drawn = finding
            .filter(|found| found.basis == Basis::GameEnd)
            .and_then(|_| game.drawn_after(leaf, rules));
        let reason = match (basis, drawn) {
            (Some(_), Some((plies, rule))) => format!("drawn by {rule} at ply {plies}"),
            (Some(basis), None) => format!("{claim}, by {}", basis.in_words()),
            (None, _) => claim,
        };
        let describe = |mistake: &Mistake| {
            let node = &game.nodes[mistake.node];
            let before = &game.nodes[node.parent].position;
            let name = |m| san::numbered(before, m);
            NamedMistake {
                ply: node.ply,
                side: before.turn().name(),
                played: node.mv().map(name).unwrap_or_default(),
                throws_away: if mistake.throws_away_win { "win" } else { "draw" },
                better: mistake.better.map(name),
            }
        };
        JudgedLine {
            verdict,
            by: basis.map(Basis::name),
            moves: san::write_line(&line.start, &line.moves),
            fen: line.end().to_string(),
            ply: illegal.map(|illegal| illegal.0),
            reason,
            known: matches!(verdict, Verdict::Unknown if !game.nodes[leaf].castling.any())
                .then(|| published::about(&line, judge.solver.stored_proofs(), rules))
                .flatten(),
            mistakes: mistakes.iter().map(describe).collect(),
        }
    }

    pub fn conclusion(&self) -> String {
        let verdict = ["proved", "refuted", "unknown", "illegal"][self.verdict as usize];
        format!("{verdict}: {}", self.reason)
    }
}
