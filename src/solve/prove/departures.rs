//! The places where a proof leaves its guide, and why.

use std::collections::HashSet;

use antitb_proof::Key;
use antitb_rules::{Color, Line, MAX_MEN, Move, Position};
use antitb_tables::Error;

use super::{Cause, FailedLine, Repair, Solver};
use crate::book::Book;
use crate::search::{Goal, Solved, TerminalTest};

/// The positions in which a proof plays none of its guide's moves.
#[derive(Default)]
pub struct Departures {
    pub repairs: Vec<Repair>,
    /// Those where none of the guide's lines fails, and the proof's move was merely proved sooner.
    pub others: u64,
}

/// Gives the move with which a proof wins a position.
type WinningMove<'a> = &'a dyn Fn(&Position) -> Option<Move>;

struct Comparison<'a> {
    solver: &'a Solver<'a>,
    guide: &'a Book,
    winning_move: WinningMove<'a>,
    winner: Color,
    terminal: TerminalTest<'a>,
    line: Line,
    followed: HashSet<Key>,
    departures: Departures,
}

impl Solver<'_> {
    /// Follows the guide through a proof that `winner` wins from the end of a line.
    pub fn departures(
        &self,
        winning_move: WinningMove,
        line: &Line,
        winner: Color,
    ) -> Result<Departures, Error> {
        let Some(guide) = self.guide else { return Ok(Departures::default()) };
        let terminal = TerminalTest::new(self.endings, Vec::new(), Goal::Prove(winner));
        let (line, end, (followed, departures)) = (line.clone(), line.end(), Default::default());
        let mut comparison = Comparison {
            solver: self,
            guide,
            winning_move,
            winner,
            terminal,
            line,
            followed,
            departures,
        };
        comparison.follow(&end).map(|()| comparison.departures)
    }
}

impl Comparison<'_> {
    fn follow(&mut self, position: &Position) -> Result<(), Error> {
        if !self.followed.insert(Key::of(position)) {
            return Ok(());
        }
        let (mut moves, mut played) = (self.guide.moves(position), None);
        let has_moves = !moves.is_empty();
        if position.turn() == self.winner {
            let Some(mv) = (self.winning_move)(position) else { return Ok(()) };
            moves.retain(|&hint| hint == mv);
            played = Some(mv);
        }
        if moves.is_empty() {
            let line = self.line.clone();
            match self.failure(position, &mut Vec::new(), &mut HashSet::new())? {
                Some(failure) => self.departures.repairs.push(Repair { line, played, failure }),
                None => self.departures.others += u64::from(has_moves),
            }
        }
        for mv in moves {
            self.line.moves.push(mv);
            self.follow(&position.after(mv))?;
            self.line.moves.pop();
        }
        Ok(())
    }

    /// The first of the guide's lines from a position that fails.
    fn failure(
        &mut self,
        position: &Position,
        path: &mut Vec<Position>,
        seen: &mut HashSet<(Key, u32)>,
    ) -> Result<Option<FailedLine>, Error> {
        if !seen.insert((Key::of(position), position.clock())) {
            return Ok(None);
        }
        let moves = self.guide.moves(position);
        let may_have_table =
            moves.is_empty() && position.occupied().count_ones() as usize <= MAX_MEN;
        let cause = match self.terminal.solve(position, path).map_err(|error| *error)? {
            Some(Solved::Won(side, _)) if side == self.winner => return Ok(None),
            Some(_) => Some(Cause::of_terminal(position, path, self.solver.rules())),
            None => match may_have_table.then(|| self.solver.endings.tables.wdl(position)) {
                Some(Err(Error::Missing(file))) => Some(Cause::MissingTable(file.material)),
                _ => None,
            },
        };
        let mut failure = cause.map(|cause| FailedLine { line: self.line.clone(), cause });
        for mv in moves {
            if failure.is_none() {
                self.line.moves.push(mv);
                path.push(*position);
                failure = self.failure(&position.after(mv), path, seen)?;
                path.pop();
                self.line.moves.pop();
            }
        }
        Ok(failure)
    }
}
