//! Finds the quickest win that the clock allows.
//!
//! The depth to win ignores the clock, and mixing it with the distance to zeroing can go round in
//! circles. So a winner follows depths only once a search has shown that they lead, against every
//! defence, to a capture or pawn move that keeps the win in time. Until then each move lowers the
//! distance. Either way a number falls. A search that is cut short can still undo the switch, so a
//! caller that knows the game so far also watches for repetitions.

use std::collections::HashMap;

use antitb_rules::{CLOCK_LIMIT, Position, Wdl};

use super::ranking::RankedMove;
use super::tablebase::Tablebase;
use crate::error::Error;
use crate::format::Depth;

/// The search gives up after so many positions, which take up to 20 ms.
const MOST_POSITIONS: usize = 4000;

impl Tablebase {
    /// Which of the winning `moves`, which come by rising depth, to play.
    pub(super) fn quickest_in_time(
        &self,
        position: &Position,
        moves: &[RankedMove],
        hurry: &dyn Fn() -> bool,
    ) -> Result<usize, Error> {
        let by_distance = (0..moves.len()).min_by_key(|&at| moves[at].score()).unwrap_or(0);
        let mut search = ClockSearch { tables: self, known: HashMap::new(), hurry };
        let no_slower = moves.partition_point(|m| m.dtw >= moves[by_distance].dtw);
        for (at, m) in moves[..no_slower].iter().enumerate().filter(|_| no_slower > 1) {
            if search.is_in_time(&position.after(m.mv), Wdl::Loss)? {
                return Ok(at);
            }
        }
        Ok(by_distance)
    }
}

struct ClockSearch<'a> {
    tables: &'a Tablebase,
    /// For a position without its counters, a clock at which it is in time, and one at which it
    /// is not.
    known: HashMap<Position, (u32, u32)>,
    hurry: &'a dyn Fn() -> bool,
}

impl ClockSearch<'_> {
    /// Whether the winner, by the quickest moves alone, resets the clock or ends the game in time.
    /// `result` is what the side to move has, but for the clock.
    fn is_in_time(&mut self, position: &Position, result: Wdl) -> Result<bool, Error> {
        let (clock, plain) = (position.clock(), position.without_counters());
        if clock == 0 {
            return Ok(self.tables.wdl(position)? == result);
        }
        let Some(depth) = self.tables.depth(position)? else { return Ok(false) };
        let (early, late) = self.known.get(&plain).copied().unwrap_or((0, CLOCK_LIMIT));
        if clock <= early || clock.saturating_add(depth.plies().into()) <= CLOCK_LIMIT {
            return Ok(true);
        } else if clock >= late || self.known.len() >= MOST_POSITIONS || (self.hurry)() {
            return Ok(false);
        }
        let is_in_time = self.moves_are_in_time(position, result, depth)?;
        self.known.insert(plain, if is_in_time { (clock, late) } else { (early, clock) });
        Ok(is_in_time)
    }

    /// Whether one of the winner's quickest moves is, or each of the loser's moves.
    fn moves_are_in_time(
        &mut self,
        position: &Position,
        result: Wdl,
        depth: Depth,
    ) -> Result<bool, Error> {
        let is_winner = result == Wdl::Win;
        for mv in position.legal_moves() {
            let next = position.after(mv);
            let counts = !is_winner || self.tables.depth(&next)?.map(Depth::before) == Some(depth);
            if counts && self.is_in_time(&next, -result)? == is_winner {
                return Ok(is_winner);
            }
        }
        Ok(!is_winner)
    }
}
