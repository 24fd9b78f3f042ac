//! What `check` prints, as text or JSON.

use std::fmt;

use antitb_lines::check::{Gap, JudgedLine, Verdict};
use antitb_lines::san;
use antitb_rules::Color;
use serde::Serialize;
use serde_json::json;

use crate::output::Output;
use crate::{Exit, Failure, proofs, units};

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

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    line: &'a JudgedLine,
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

    pub(super) fn line(&mut self, place: Place, row: &JudgedLine) -> Result<(), Failure> {
        self.counts[row.verdict as usize] += 1;
        self.exit = self.exit.and(match row.verdict {
            Verdict::Proved => Exit::Success,
            Verdict::Refuted | Verdict::Illegal => Exit::Finding,
            Verdict::Unknown => Exit::NoAnswer,
        });
        if self.is_json {
            self.output.json(&Row { place, line: row })?;
        } else {
            let line = if row.moves.is_empty() { &row.fen } else { &row.moves };
            self.output.line(format_args!("{place}: {line}\n  {}", row.conclusion()))?;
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
                "for": self.side.name(), "lines": lines, "proved": proved,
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
