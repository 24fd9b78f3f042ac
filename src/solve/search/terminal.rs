//! Solves the positions that need no search.

use antitb_proof::Strategy;
use antitb_rules::{CLOCK_LIMIT, Color, Position, Role, SHORTEST_CYCLE, Wdl};
use antitb_tables::{Error, Tablebase};

use super::edge::Solved;
use super::estimate::Goal;
use super::win::Win;

/// Hears of a probe that has failed.
pub type Bystander<'a> = &'a (dyn Fn(&Position, &Error) + Sync);

/// A missing table is no fault, and neither is a damaged one that a bystander has heard of.
pub(crate) fn excuse(
    bystander: Option<Bystander>,
    position: &Position,
    error: Error,
) -> Result<(), Error> {
    match (bystander, error) {
        (Some(hear), error) => hear(position, &error),
        (None, Error::Missing(_)) => {}
        (None, error) => return Err(error),
    }
    Ok(())
}

/// The men in the largest table of the folder, which it reads.
pub(crate) fn table_men(tables: &Tablebase) -> u32 {
    tables.tables().iter().flatten().map(|table| table.men() as u32).max().unwrap_or(0)
}

/// Tells which positions are terminal nodes, from the end of one line.
pub(crate) struct TerminalTest<'a> {
    tables: &'a Tablebase,
    /// No table in the folder has more men.
    pub(super) table_men: u32,
    pub(crate) goal: Goal,
    /// Reaching one of these draws.
    pub(crate) seen_twice: Vec<Position>,
    /// With one, a damaged table is searched through, as a missing one always is.
    pub(crate) bystander: Option<Bystander<'a>>,
}

impl<'a> TerminalTest<'a> {
    pub(crate) fn new(
        tables: &'a Tablebase,
        table_men: u32,
        seen_twice: Vec<Position>,
        goal: Goal,
    ) -> Self {
        TerminalTest { tables, table_men, goal, seen_twice, bystander: None }
    }

    /// `earlier` ends with the position's parent, and goes back to the root or at least to the last
    /// position at clock 0.
    ///
    /// A second visit counts as a draw. That loses no win, for a side that can force one can do so
    /// without repeating.
    #[inline(always)]
    pub(crate) fn solve(
        &self,
        position: &Position,
        earlier: &[Position],
    ) -> Result<Option<Solved>, Box<Error>> {
        if let Some(outcome) = position.outcome(self.tables.rules()) {
            return Ok(Some(
                winner(position, outcome).map_or(self.draw(), |side| Solved::Won(side, Win::OVER)),
            ));
        }
        let clock = position.clock();
        if clock >= SHORTEST_CYCLE {
            let repeats = |seen: &Position| seen.repeats(position);
            if clock >= CLOCK_LIMIT
                || position.recurrences(earlier) > 0
                || !earlier.is_empty() && self.seen_twice.iter().any(repeats)
            {
                return Ok(Some(self.draw()));
            }
        }
        if position.is_dead(self.tables.rules()) {
            return Ok(Some(self.draw()));
        }
        if position.occupied().count_ones() > self.table_men {
            return Ok(None);
        }
        self.consult_tables(position)
    }

    #[inline(always)]
    fn draw(&self) -> Solved {
        match self.goal {
            Goal::Prove(winner) => Solved::Won(!winner, Win::OVER),
            Goal::Play => Solved::Drawn,
        }
    }

    #[inline(never)]
    fn consult_tables(&self, position: &Position) -> Result<Option<Solved>, Box<Error>> {
        self.probe(position).or_else(|error| {
            excuse(self.bystander, position, error).map(|()| None).map_err(Box::new)
        })
    }

    fn probe(&self, position: &Position) -> Result<Option<Solved>, Error> {
        let side = winner(position, self.tables.wdl(position)?);
        // Whether the defender draws or wins is all one to a prover.
        let Some(side) = side.filter(|&side| self.goal != Goal::Prove(!side)) else {
            return Ok(Some(self.draw()));
        };
        if position.may_die_before_table_win(self.tables.rules()) {
            return Ok(None);
        }
        if position.clock() == 0 {
            return Ok(Some(Solved::Won(side, Win(Strategy::table(0).0))));
        }
        let value = self.tables.value(position)?;
        if winner(position, value.category(position.clock())).is_none() {
            return Ok(Some(self.draw()));
        }
        // The table's win lowers the distance at every move, so it can only run into these.
        for seen in self.seen_twice.iter().filter(|seen| same_men(seen, position)) {
            let other = self.tables.value(seen)?;
            if winner(seen, other.wdl) == Some(side) && other.dtz.abs() < value.dtz.abs() {
                return Ok(None);
            }
        }
        Ok(Some(Solved::Won(side, Win(value.dtz.unsigned_abs()))))
    }
}

#[inline(always)]
fn winner(position: &Position, result: Wdl) -> Option<Color> {
    match result {
        Wdl::Win => Some(position.turn()),
        Wdl::Loss => Some(!position.turn()),
        _ => None,
    }
}

fn same_men(a: &Position, b: &Position) -> bool {
    a.role(Role::Pawn) == b.role(Role::Pawn)
        && a.occupied().count_ones() == b.occupied().count_ones()
}
