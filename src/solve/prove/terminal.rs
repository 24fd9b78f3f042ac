//! Settles the positions that need no search.

use antitb_proof::Strategy;
use antitb_rules::{CLOCK_LIMIT, Color, Position, Role, SHORTEST_CYCLE, Wdl};
use antitb_tables::{Error, Tablebase};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Open,
    Won(Strategy),
    /// Drawn or lost.
    Failed,
}

/// Tells which positions are terminal nodes, for one side and from the end of one line.
pub(super) struct TerminalTest<'a> {
    tables: &'a Tablebase,
    /// No table in the folder has more men.
    table_men: u32,
    pub(super) winner: Color,
    /// Reaching one of these draws.
    pub(super) seen_twice: Vec<Position>,
}

impl<'a> TerminalTest<'a> {
    pub(super) fn new(
        tables: &'a Tablebase,
        table_men: u32,
        seen_twice: Vec<Position>,
        winner: Color,
    ) -> Self {
        TerminalTest { tables, table_men, winner, seen_twice }
    }

    /// The status of a position. `earlier` ends with its parent, and goes back
    /// to the root or at least to the last position at clock 0.
    ///
    /// A second visit counts as a draw. That loses no win, for a side that can force one can do so
    /// without repeating.
    #[inline(always)]
    pub(super) fn status(
        &self,
        position: &Position,
        earlier: &[Position],
    ) -> Result<Status, Error> {
        if let Some(outcome) = position.outcome(self.tables.rules()) {
            let is_won = outcome == self.win_for(position);
            return Ok(if is_won { Status::Won(Strategy::OVER) } else { Status::Failed });
        }
        let clock = position.clock();
        if clock >= SHORTEST_CYCLE {
            let repeats = |seen: &Position| seen.repeats(position);
            if clock >= CLOCK_LIMIT
                || position.recurrences(earlier) > 0
                || !earlier.is_empty() && self.seen_twice.iter().any(repeats)
            {
                return Ok(Status::Failed);
            }
        }
        if position.is_dead(self.tables.rules()) {
            return Ok(Status::Failed);
        }
        if position.occupied().count_ones() > self.table_men {
            return Ok(Status::Open);
        }
        match self.probe(position) {
            Err(Error::Missing(_)) => Ok(Status::Open),
            status => status,
        }
    }

    /// The result for the side to move that is a win for the winner.
    #[inline(always)]
    fn win_for(&self, position: &Position) -> Wdl {
        if position.turn() == self.winner { Wdl::Win } else { Wdl::Loss }
    }

    #[inline(never)]
    fn probe(&self, position: &Position) -> Result<Status, Error> {
        if self.tables.wdl(position)? != self.win_for(position) {
            return Ok(Status::Failed);
        }
        if position.may_die_before_table_win(self.tables.rules()) {
            return Ok(Status::Open);
        }
        if position.clock() == 0 {
            return Ok(Status::Won(Strategy::table(0)));
        }
        let value = self.tables.value(position)?;
        if value.category(position.clock()) != self.win_for(position) {
            return Ok(Status::Failed);
        }
        // The table's win lowers the distance at every move, so it can only run into these.
        for seen in self.seen_twice.iter().filter(|seen| same_men(seen, position)) {
            let other = self.tables.value(seen)?;
            if other.wdl == self.win_for(seen) && other.dtz.abs() < value.dtz.abs() {
                return Ok(Status::Open);
            }
        }
        Ok(Status::Won(Strategy(value.dtz.unsigned_abs())))
    }
}

fn same_men(a: &Position, b: &Position) -> bool {
    a.role(Role::Pawn) == b.role(Role::Pawn)
        && a.occupied().count_ones() == b.occupied().count_ones()
}
