//! The `info` lines that tell how the thinking stands.

use std::time::Instant;

use antitb_rules::{Color, Move};
use antitb_solve::analysis::{Analysis, Candidate, Outcome};
use antitb_solve::engine::score::{self, KNOWN_WIN, WIN};

use super::output::{Output, spell_moves};

/// For one `go`.
pub(super) struct Info<'a> {
    pub output: &'a Output,
    pub mover: Color,
    pub lines: usize,
    pub shows_wdl: bool,
    pub wanted_depth: Option<u32>,
    pub start: Instant,
}

impl Info<'_> {
    /// A line for each of the best moves. `source` names what has settled them.
    pub fn tell(&self, analysis: &Analysis, source: Option<&str>) {
        let (effort, time) = (analysis.effort, self.start.elapsed());
        // What is solved holds at any depth.
        let depth = self.wanted_depth.filter(|_| effort.is_settled).unwrap_or(effort.depth).max(1);
        let counts = format!(
            "nodes {} nps {} tbhits {} time {}",
            effort.nodes,
            u128::from(effort.nodes) * 1_000_000 / time.as_micros().max(1),
            effort.table_hits,
            time.as_millis(),
        );
        let source = source.map(|source| format!(" string {source}")).unwrap_or_default();
        for (rank, candidate) in (1..=self.lines).zip(&analysis.moves) {
            // The first line speaks for the position, where another defence may last longer.
            let plies = if rank == 1 { analysis.plies } else { candidate.standing.plies };
            let centipawns = score::centipawns(candidate, plies, self.mover);
            let Candidate { score, draws, line, .. } = candidate;
            let rank = if self.lines > 1 { format!(" multipv {rank}") } else { String::new() };
            let (score, line) = (self.score(centipawns, *score, *draws), spell_moves(line));
            self.output
                .line(format_args!("info depth {depth}{rank} {score} {counts} pv {line}{source}"));
        }
    }

    /// A move that comes with no analysis, and for which nothing is claimed.
    pub fn tell_move(&self, mv: Move, source: &str) {
        let score = self.score(0, 0.5, 0.0);
        self.output.line(format_args!("info depth 1 {score} pv {mv} string {source}"));
    }

    /// UCI's `mate 0` is a loss, so a win has to go as centipawns.
    pub fn tell_end(&self, outcome: Outcome) {
        let centipawns = match outcome {
            Outcome::Won(winner) if winner == self.mover => KNOWN_WIN,
            Outcome::Won(_) => -WIN,
            Outcome::Drawn => 0,
        };
        let score = self.score(centipawns, outcome.score(), f32::from(outcome == Outcome::Drawn));
        self.output.line(format_args!("info depth 0 {score}"));
    }

    fn score(&self, centipawns: i32, score: f32, draws: f32) -> String {
        let mut text = match centipawns.abs() {
            ..=KNOWN_WIN => format!("score cp {centipawns}"),
            size => {
                format!("score mate {}", centipawns.signum() * score::moves_in((WIN - size) as u32))
            }
        };
        if self.shows_wdl {
            let [wins, draws, losses] = score::per_mille(score, draws, self.mover);
            text += &format!(" wdl {wins} {draws} {losses}");
        }
        text
    }
}
