//! Counts values, to check what a table's file says of itself.

use std::collections::BTreeMap;

use antitb_rules::{Color, Value};
use antitb_tables::{SideStats, Stats};

#[derive(Default)]
pub(super) struct Census([Side; 2]);

#[derive(Default)]
struct Side {
    /// From loss to win.
    results: [u64; 5],
    /// For losses and for wins, the count at each distance.
    distances: [Vec<u64>; 2],
}

impl Side {
    #[inline]
    fn add_distance(&mut self, dtz: i32, count: u64) {
        let (counts, plies) = (&mut self.distances[usize::from(dtz > 0)], dtz.unsigned_abs());
        if counts.len() <= plies as usize {
            counts.resize(plies as usize + 1, 0);
        }
        counts[plies as usize] += count;
    }

    /// Each distance but 0 that occurs, with its count.
    fn distances(&self) -> BTreeMap<i32, u64> {
        let signed = self.distances.iter().zip([-1, 1]).flat_map(|(counts, sign)| {
            (0..).zip(counts).map(move |(plies, &count)| (sign * plies, count))
        });
        signed.filter(|&(dtz, count)| dtz != 0 && count > 0).collect()
    }

    fn agrees_with(&self, stats: &SideStats, of_depths: bool) -> bool {
        let distances = self.distances();
        if let Some(dtw) = stats.dtw.as_ref().filter(|_| of_depths) {
            return distances.into_iter().eq(dtw.depths.iter().copied());
        }
        self.results == [stats.loss, stats.blessed_loss, stats.draw, stats.cursed_win, stats.win]
            && distances.keys().map(|dtz| dtz.unsigned_abs()).max().unwrap_or(0) == stats.max_dtz
            && distances.into_iter().eq(stats.distances.iter().copied())
    }
}

impl Census {
    #[inline]
    pub(super) fn add(&mut self, turn: Color, value: Value, count: u64) {
        let side = &mut self.0[turn as usize];
        side.results[value.wdl.index()] += count;
        side.add_distance(value.dtz, count);
    }

    pub(super) fn join(mut self, other: Census) -> Census {
        for (side, other) in self.0.iter_mut().zip(other.0) {
            side.results.iter_mut().zip(other.results).for_each(|(sum, count)| *sum += count);
            other.distances().into_iter().for_each(|(dtz, count)| side.add_distance(dtz, count));
        }
        self
    }

    pub(super) fn agrees_with(&self, stats: &Stats, of_depths: bool) -> bool {
        // With equal sides only White moves in the classes that are counted.
        let black = &self.0[usize::from(!stats.material.is_symmetric())];
        self.0[0].agrees_with(&stats.white, of_depths) && black.agrees_with(&stats.black, of_depths)
    }
}
