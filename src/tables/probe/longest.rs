//! The longest win that the fifty-move rule allows. A file names a position only for the longest of
//! all, so where that is cursed, one has to be searched for.

use std::collections::{BTreeMap, HashSet};

use antitb_rules::{CLOCK_LIMIT, PAWN_SQUARES, Position, Role, squares};

use super::stats::SideStats;
use super::tablebase::Tablebase;
use crate::error::Error;

/// The search gives up after so many positions, which take about a second.
const PROBE_LIMIT: usize = 500_000;

/// The longest win of one side that is not cursed.
#[derive(Clone, Copy, Debug)]
pub struct RealWin {
    /// It is exact, from the table's counts.
    pub dtz: u32,
    /// A position with that distance, unless none was found or a smaller table is missing.
    pub position: Option<Position>,
}

#[doc(hidden)]
impl SideStats {
    /// The distance of the longest win that is not cursed.
    pub fn longest_real_dtz(&self) -> Option<u32> {
        let wins = self.distances.iter().filter_map(|&(dtz, _)| u32::try_from(dtz).ok());
        wins.filter(|&dtz| dtz <= CLOCK_LIMIT).max()
    }
}

#[doc(hidden)]
impl Tablebase {
    /// `None` if the side has no such win.
    pub fn longest_real_win(&self, side: &SideStats) -> Result<Option<RealWin>, Error> {
        let (Some((longest, plies)), Some(dtz)) = (side.longest_win, side.longest_real_dtz())
        else {
            return Ok(None);
        };
        let position = match (plies != dtz).then(|| self.find_distance(longest, dtz as i32)) {
            None => Some(longest),
            Some(Err(Error::Missing(_))) => None,
            Some(found) => found?,
        };
        Ok(Some(RealWin { dtz, position }))
    }

    /// Long wins lie close together, so this is a best-first search that puts one man elsewhere at
    /// each step.
    fn find_distance(&self, start: Position, wanted: i32) -> Result<Option<Position>, Error> {
        // By how far their distance is from the one that is wanted.
        let mut waiting = BTreeMap::from([(0, vec![start])]);
        let mut seen = HashSet::from([start]);
        while let Some(mut nearest) = waiting.first_entry().filter(|_| seen.len() < PROBE_LIMIT) {
            let Some(position) = nearest.get_mut().pop() else {
                nearest.remove();
                continue;
            };
            for next in with_one_man_moved(position).filter(|&next| seen.insert(next)) {
                match self.value(&next)?.dtz.max(0).abs_diff(wanted) {
                    0 => return Ok(Some(next)),
                    gap => waiting.entry(gap).or_default().push(next),
                }
            }
        }
        Ok(None)
    }
}

fn with_one_man_moved(position: Position) -> impl Iterator<Item = Position> {
    squares(position.occupied()).flat_map(move |from| {
        let (color, role) = position.man_at(from).expect("the square is occupied");
        let allowed = if role == Role::Pawn { PAWN_SQUARES } else { !0 };
        squares(allowed & !position.occupied()).map(move |to| {
            let mut next = position;
            next.toggle(color, role, from);
            next.toggle(color, role, to);
            next
        })
    })
}
