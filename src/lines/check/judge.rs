//! Gives the positions of a game their verdicts, and finds the moves that change them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use antitb_rules::{Color, Line, Move, Repetitions};
use antitb_solve::analysis::Basis;
use antitb_solve::prove::{SolveError, Solver, Verdict};
use antitb_tables::Tablebase;
use antitb_verify::proof::{Fault, check_found};

use crate::pgn::Game;

/// Whether a side wins by force, and how that is known.
#[derive(Clone, Copy)]
pub(super) struct Finding {
    pub wins: bool,
    pub basis: Basis,
    /// The winning move, where a search has found one.
    best: Option<Move>,
}

/// A move that is proved to be worse than another.
pub(super) struct Mistake {
    pub node: usize,
    /// Otherwise it turns a position that was not lost into a loss.
    pub throws_away_win: bool,
    pub better: Option<Move>,
}

#[derive(Clone)]
pub struct Judge<'a> {
    pub(super) solver: Solver<'a>,
    tables: &'a Tablebase,
    pub(super) side: Color,
    pub(super) time: Duration,
    /// Hears of a proof that the checker refuses. Its line stays unknown.
    refused: fn(&Fault),
    /// Every search for `side`, so that lines which start alike do not repeat one. An unknown
    /// result comes with the time that it had.
    searched: HashMap<Line, Result<Finding, Duration>>,
    /// By colour, for the nodes of the current game.
    findings: Vec<Option<[Option<Finding>; 2]>>,
}

/// So many searches are remembered, and then forgotten all at once.
const MAX_SEARCHED: usize = 100_000;

/// The part of the way to a node that can still matter: all since the last capture or pawn move, or
/// since the last right to castle was lost.
fn recent_line(game: &Game, node: usize) -> Line {
    let (mut first, mut moves) = (&game.nodes[node], Vec::new());
    while let Some(m) = first.mv()
        && first.position.clock() > 0
        && !game.nodes[first.parent].castling.any()
    {
        moves.push(m);
        first = &game.nodes[first.parent];
    }
    moves.reverse();
    Line { start: first.position, moves }
}

impl<'a> Judge<'a> {
    pub fn new(
        solver: Solver<'a>,
        tables: &'a Tablebase,
        side: Color,
        time: Duration,
        refused: fn(&Fault),
    ) -> Judge<'a> {
        Judge {
            solver,
            tables,
            side,
            time,
            refused,
            searched: HashMap::new(),
            findings: Vec::new(),
        }
    }

    pub(super) fn start_game(&mut self, game: &Game) {
        self.findings.clear();
        self.findings.resize(game.nodes.len(), None);
    }

    fn finding(&self, node: usize, side: Color) -> Option<Finding> {
        self.findings[node]?[side as usize]
    }

    fn record(&mut self, node: usize, finding: Finding) {
        self.findings[node].get_or_insert_default()[self.side as usize] = Some(finding);
    }

    /// The verdict on the line that ends at `leaf`, and the mistakes of both sides in it.
    pub(super) fn judge(
        &mut self,
        game: &Game,
        leaf: usize,
    ) -> Result<(Option<Finding>, Vec<Mistake>), SolveError> {
        if game.nodes[leaf].castling.any() {
            return Ok((None, Vec::new()));
        }
        let deadline = Instant::now() + self.time;
        let (mut path, drawn) = (game.path(leaf), game.drawn_after(leaf, self.solver.rules()));
        // Moves after a draw by rule change nothing.
        path.truncate(drawn.map_or(usize::MAX, |(plies, _)| plies + 1));
        let end = path[path.len() - 1];
        if drawn.is_some() {
            let finding = Finding { wins: false, basis: Basis::GameEnd, best: None };
            self.findings[end] = Some([Some(finding); 2]);
        }
        path.retain(|&node| !game.nodes[node].castling.any());
        let mut repetitions = Repetitions::default();
        for &node in &path {
            let position = game.nodes[node].position;
            repetitions.push(position);
            if self.findings[node].is_none() {
                let known = self.solver.glance_at(position, repetitions.seen_twice().to_vec())?;
                let finding = |(wins, basis)| Finding { wins, basis, best: None };
                self.findings[node] = Some(known.map(|known| known.map(finding)));
            }
        }
        self.search(game, end, deadline)?;
        // What is left of the time goes to finding out where the win was lost.
        for &[before, after] in path.array_windows().rev() {
            let Some(finding) = self.finding(after, self.side).filter(|f| !f.wins) else { break };
            let position = &game.nodes[before].position;
            if position.turn() == self.side && position.legal_moves().len() > 1 {
                self.search(game, before, deadline)?;
            } else if self.finding(before, self.side).is_none() {
                self.record(before, Finding { basis: Basis::Search, ..finding });
            }
        }
        let mistakes = path.iter().skip(1).filter_map(|&node| self.mistake(game, node).transpose());
        Ok((self.finding(end, self.side), mistakes.collect::<Result<_, _>>()?))
    }

    fn search(&mut self, game: &Game, node: usize, deadline: Instant) -> Result<(), SolveError> {
        if self.finding(node, self.side).is_some() || self.time.is_zero() {
            return Ok(());
        }
        let (line, time) = (recent_line(game, node), deadline - Instant::now());
        let result = match self.searched.get(&line) {
            Some(&Ok(finding)) => Ok(finding),
            Some(&Err(spent)) if time < spent + spent / 4 => return Ok(()),
            _ if time.is_zero() => return Ok(()),
            _ => {
                let outcome = self.solver.deadline(deadline).solve(&line, self.side)?;
                let (basis, best) = (Basis::Search, outcome.best);
                match outcome.verdict {
                    Verdict::Proved(found) => {
                        match check_found(&line, &found, self.solver.stored_proofs(), self.tables) {
                            Ok(()) => Ok(Finding { wins: true, basis, best }),
                            Err(refusal) => {
                                (self.refused)(&refusal.fault);
                                Err(time)
                            }
                        }
                    }
                    Verdict::Refuted => Ok(Finding { wins: false, basis, best: None }),
                    Verdict::Unknown => Err(time),
                }
            }
        };
        if self.searched.len() >= MAX_SEARCHED {
            self.searched.clear();
        }
        self.searched.insert(line, result);
        result.into_iter().for_each(|finding| self.record(node, finding));
        Ok(())
    }

    fn mistake(&self, game: &Game, node: usize) -> Result<Option<Mistake>, SolveError> {
        let parent = game.nodes[node].parent;
        let mover = game.nodes[parent].position.turn();
        for side in [mover, !mover] {
            // The mover wants to go on winning, and the other side to go on not winning.
            let wanted = side == mover;
            let before = self.finding(parent, side).filter(|before| before.wins == wanted);
            let after = self.finding(node, side).filter(|after| after.wins != wanted);
            let Some((before, _)) = before.zip(after) else { continue };
            let (mut better, line) = (before.best, recent_line(game, parent));
            for m in game.nodes[parent].position.moves() {
                let tried = Line { start: line.start, moves: [&line.moves[..], &[m]].concat() };
                if better.is_none()
                    && self.solver.glance(&tried)?[side as usize]
                        .is_some_and(|(wins, _)| wins == wanted)
                {
                    better = Some(m);
                }
            }
            return Ok(Some(Mistake { node, throws_away_win: wanted, better }));
        }
        Ok(None)
    }
}
