//! What `check` prints, as text or JSON.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::gaps::Gap;
use super::judge::{Finding, Mistake};
use crate::Color;
use crate::cli::lines::{Game, numbered};
use crate::cli::output::Output;
use crate::cli::{Exit, Failure, proofs, units};
use crate::san;
use crate::solve::Basis;

const MAX_GAPS_AS_TEXT: usize = 10;
const MAX_GAPS_AS_JSON: usize = 10_000;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Place<'a> {
    /// `None` for `--line`.
    pub(super) file: Option<&'a str>,
    pub(super) game: u64,
    pub(super) row: u64,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file {
            Some(file) => write!(f, "{file}:{}, game {}", self.row, self.game),
            None => write!(f, "line {}", self.game),
        }
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Proved,
    Refuted,
    Unknown,
    Illegal,
}

#[derive(Serialize)]
pub(super) struct MistakeRow {
    ply: usize,
    side: &'static str,
    #[serde(rename = "move")]
    played: String,
    /// `win` or `draw`.
    throws_away: &'static str,
    better: Option<String>,
}

impl fmt::Display for MistakeRow {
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
pub(super) struct Row<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<&'static str>,
    /// The legal moves, and the position after them.
    moves: String,
    fen: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    ply: Option<usize>,
    reason: String,
    pub(super) mistakes: Vec<MistakeRow>,
}

impl<'a> Row<'a> {
    pub(super) fn new(
        place: Place<'a>,
        game: &Game,
        leaf: usize,
        finding: Option<Finding>,
        mistakes: &[Mistake],
        side: Color,
    ) -> Row<'a> {
        let (line, illegal) = (game.line(leaf), game.illegal_move(leaf));
        let (verdict, claim) = match (illegal, finding) {
            (Some((_, complaint)), _) => (Verdict::Illegal, complaint.into()),
            (_, Some(Finding { wins: true, .. })) => (Verdict::Proved, format!("{side} wins")),
            (_, Some(_)) => (Verdict::Refuted, format!("{side} cannot force a win")),
            (_, None) => (Verdict::Unknown, "no answer in the time given".into()),
        };
        let basis = finding.map(|finding| match finding.basis {
            Basis::GameEnd => ("end", "the end of the game"),
            Basis::Tables => ("tables", "the tables"),
            Basis::Proof => ("proof", "a stored proof"),
            Basis::Search => ("search", "search"),
        });
        let reason = match (basis, line.drawn_after()) {
            (Some(_), Some(plies)) => {
                let is_late = line.prefix(plies).end().clock() >= crate::rules::CLOCK_LIMIT;
                let rule = if is_late { "the fifty-move rule" } else { "threefold repetition" };
                format!("drawn by {rule} at ply {plies}")
            }
            (Some((_, source)), None) => format!("{claim}, by {source}"),
            (None, _) => claim,
        };
        let describe = |mistake: &Mistake| {
            let node = &game.nodes[mistake.node];
            let before = &game.nodes[node.parent].position;
            let name = |m| numbered(before, &san::write(before, m));
            MistakeRow {
                ply: node.ply,
                side: proofs::side_name(before.turn()),
                played: node.mv().map(name).unwrap_or_default(),
                throws_away: if mistake.throws_away_win { "win" } else { "draw" },
                better: mistake.better.map(name),
            }
        };
        Row {
            place,
            verdict,
            by: basis.map(|basis| basis.0),
            moves: san::write_line(&line.start, &line.moves),
            fen: line.end().to_string(),
            ply: illegal.map(|illegal| illegal.0),
            reason,
            mistakes: mistakes.iter().map(describe).collect(),
        }
    }

    pub(super) fn conclusion(&self) -> String {
        let verdict = ["proved", "refuted", "unknown", "illegal"][self.verdict as usize];
        format!("{verdict}: {}", self.reason)
    }
}

pub(super) struct Report {
    output: Output,
    side: Color,
    is_json: bool,
    /// By verdict.
    counts: [u64; 4],
    unreadable: u64,
    exit: Exit,
}

impl Report {
    pub(super) fn new(side: Color, is_json: bool) -> Report {
        let (output, exit) = (Output::new(), Exit::Success);
        Report { output, side, is_json, counts: [0; 4], unreadable: 0, exit }
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        self.exit = self.exit.and(failure.report());
    }

    pub(super) fn unreadable(&mut self, place: Place, reason: &str) -> Result<(), Failure> {
        self.unreadable += 1;
        self.fail(Failure::usage(format_args!("{place}: {reason}")));
        if self.is_json {
            let Place { file, game, row } = place;
            self.output.json(&json!({"file": file, "game": game, "row": row, "error": reason}))?;
        }
        self.output.flush()
    }

    pub(super) fn line(&mut self, row: &Row) -> Result<(), Failure> {
        self.counts[row.verdict as usize] += 1;
        self.exit = self.exit.and(match row.verdict {
            Verdict::Proved => Exit::Success,
            Verdict::Refuted | Verdict::Illegal => Exit::Finding,
            Verdict::Unknown => Exit::NoAnswer,
        });
        if self.is_json {
            self.output.json(row)?;
        } else {
            let line = if row.moves.is_empty() { &row.fen } else { &row.moves };
            self.output.line(format_args!("{}: {line}\n  {}", row.place, row.conclusion()))?;
            for mistake in &row.mistakes {
                self.output.line(format_args!("  {mistake}"))?;
            }
        }
        self.output.flush()
    }

    pub(super) fn finish(mut self, mut gaps: impl Iterator<Item = Gap>) -> Result<Exit, Failure> {
        let [proved, refuted, unknown, illegal] = self.counts;
        let lines = self.counts.iter().sum();
        let names = |gap: &Gap| {
            let namer = san::Namer::new(&gap.line.end());
            let mut names: Vec<_> = gap.defences.iter().map(|&m| namer.name(m)).collect();
            names.sort();
            names
        };
        if self.is_json {
            let describe = |gap: Gap| {
                let after = san::write_line(&gap.line.start, &gap.line.moves);
                json!({"after": after, "fen": gap.line.end().to_string(), "moves": names(&gap)})
            };
            let unanswered: Vec<_> = gaps.by_ref().take(MAX_GAPS_AS_JSON).map(describe).collect();
            self.output.json(&json!({"summary": {
                "for": proofs::side_name(self.side), "lines": lines, "proved": proved,
                "refuted": refuted, "unknown": unknown, "illegal": illegal,
                "unreadable": self.unreadable, "unanswered": unanswered,
                "more_unanswered": gaps.next().is_some(),
            }}))?;
        } else if lines > 0 {
            // One line is no repertoire.
            for gap in gaps.by_ref().take(MAX_GAPS_AS_TEXT).filter(|_| lines > 1) {
                let (line, moves) = (proofs::describe(&gap.line), names(&gap).join(" "));
                self.output.line(format_args!("unanswered after {line}: {moves}"))?;
            }
            if lines > 1 && gaps.next().is_some() {
                self.output.line("more defences are unanswered; --json lists them")?;
            }
            self.output.line(format_args!(
                "{} for {}: {proved} proved, {refuted} refuted, {unknown} unknown, {illegal} illegal",
                units::counted(lines, "line", "lines"),
                self.side
            ))?;
        }
        self.output.flush().map(|()| self.exit)
    }
}
