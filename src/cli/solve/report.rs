//! What `solve` prints at its end.

use std::path::Path;

use antitb_lines::san;
use antitb_proof::Root;
use antitb_rules::{Color, Line, Move, Position};
use antitb_solve::book::Book;
use antitb_solve::prove::{Departures, Progress, ProofStatus, Solution};
use serde_json::json;

use super::status::Status;
use crate::output::Output;
use crate::{Exit, Failure, proofs, repairs, units};

pub(super) struct Report<'a> {
    line: &'a Line,
    winner: Color,
    pub(super) outcome: Solution,
    seconds: f64,
    speed: u64,
    /// The root that was found, and the length of its file.
    pub(super) written: Option<(Root, u64)>,
    /// The book that has been kept up to date.
    pub(super) book: Option<&'a Book>,
    pub(super) departures: Departures,
    /// What others have proved of a line that stays unknown.
    pub(super) known: Option<String>,
}

impl<'a> Report<'a> {
    pub(super) fn new(line: &'a Line, winner: Color, outcome: Solution, status: &Status) -> Self {
        let (seconds, speed) = (status.seconds(), status.speed(outcome.nodes));
        let (written, book, departures, known) = Default::default();
        Report { line, winner, outcome, seconds, speed, written, book, departures, known }
    }

    pub(super) fn print(&self, out: Option<&Path>, is_json: bool) -> Result<Exit, Failure> {
        let Report { winner, outcome, seconds, departures, .. } = self;
        let (verdict, exit) = match &outcome.verdict {
            ProofStatus::Proved(_) => ("proved", Exit::Success),
            ProofStatus::Refuted => ("refuted", Exit::Finding),
            ProofStatus::Unknown => ("unknown", Exit::NoAnswer),
        };
        let (end, root) = (self.line.end(), self.written.as_ref().map(|written| &written.0));
        let bytes = self.written.as_ref().map_or(0, |written| written.1);
        let Progress { line: hardest, plies_to_choice, settled, open } = &outcome.progress;
        let choice = Line { start: end, moves: hardest[..*plies_to_choice].to_vec() };
        let names = |moves| names(&choice.end(), moves);
        let in_book = self.book.and_then(|book| book.proved(&end));
        let mut output = Output::new();
        if is_json {
            output.json(&json!({
                "verdict": verdict, "for": winner.name(), "fen": end.to_string(),
                "move": outcome.best.map(|mv| antitb_lines::san::write(&end, mv)),
                "nodes": outcome.nodes, "seconds": seconds, "nodes_per_second": self.speed,
                "proof_nodes": root.map_or(in_book.unwrap_or(0).into(), |root| root.positions),
                "longest": root.map_or(0, |root| root.longest),
                "bytes": bytes, "known": self.known, "repairs": repairs::json(&departures.repairs),
                "line": antitb_lines::json::line(&end, hardest),
                "settled": names(settled), "open": names(open),
            }))?;
            return output.flush().map(|()| exit);
        }
        let claim = match (&outcome.verdict, outcome.best) {
            (ProofStatus::Proved(_), Some(mv)) => {
                format!("{winner} wins with {}", san::numbered(&end, mv))
            }
            (ProofStatus::Proved(_), None) => format!("{winner} wins"),
            (ProofStatus::Refuted, _) => format!("{winner} cannot force a win"),
            (ProofStatus::Unknown, _) => "the search stopped before an answer".into(),
        };
        let (nodes, time) =
            (units::counted(outcome.nodes, "node", "nodes"), units::duration(*seconds));
        output.line(format_args!("{verdict}: {claim} ({nodes} in {time})"))?;
        if let (ProofStatus::Unknown, Some(mv)) = (&outcome.verdict, outcome.best) {
            output.line(format_args!("  best so far: {}", san::numbered(&end, mv)))?;
        }
        let after = Some(san::write_line(&end, &choice.moves)).filter(|moves| !moves.is_empty());
        let after = after.map_or(String::new(), |moves| format!(" after {moves}"));
        for (state, moves) in
            [("settled", settled), ("open", open)].into_iter().filter(|row| !row.1.is_empty())
        {
            output.line(format_args!("  {state} defences{after}: {}", names(moves).join(" ")))?;
        }
        if !hardest.is_empty() {
            output.line(format_args!("  hardest open line: {}", san::write_line(&end, hardest)))?;
        }
        self.known.iter().try_for_each(|known| output.line(format_args!("  {known}")))?;
        repairs::print(&departures.repairs, &mut output)?;
        if departures.others > 0 {
            let places = units::counted(departures.others, "place", "places");
            output.line(format_args!("in {places}, another move was proved before the guide's"))?;
        }
        if let Some(extent) = root.map(proofs::extent) {
            output.line(match out {
                Some(out) => format!("wrote {}: {extent}, {}", out.display(), units::size(bytes)),
                None => format!("the proof has {extent}; --out keeps it"),
            })?;
        }
        self.book
            .iter()
            .try_for_each(|book| output.line(format_args!("{} is up to date", book.name())))?;
        output.flush().map(|()| exit)
    }
}

fn names(position: &Position, moves: &[Move]) -> Vec<String> {
    moves.iter().map(|&mv| san::write(position, mv)).collect()
}
