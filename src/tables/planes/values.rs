//! Values spelled in planes, one for each threshold.

use antitb_rules::Wdl;

use super::{Plane, Row, Workers};
use crate::index::Key;

/// A threshold: the positions whose value is at least this good for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Blessed,
    Draw,
    Cursed,
    Win,
}

impl Level {
    /// The thresholds that tell values apart, lowest first. Two suffice unless `fine`, which says
    /// that the fifty-move rule changes some value.
    #[inline(always)]
    pub fn all(fine: bool) -> &'static [Level] {
        use Level::*;
        if fine { &[Blessed, Draw, Cursed, Win] } else { &[Blessed, Win] }
    }

    /// A move reaches this level if it leaves the opponent below the opposite one.
    #[inline(always)]
    pub(crate) fn opposite(self) -> Level {
        Level::all(true)[3 - self as usize]
    }

    #[inline(always)]
    pub fn is_met_by(self, wdl: Wdl) -> bool {
        wdl.index() > self as usize
    }

    /// Its place in [`Level::all`], or that of the level that stands in for it.
    #[inline(always)]
    pub fn place(self, fine: bool) -> usize {
        self as usize >> u8::from(!fine)
    }
}

/// Values as one plane for each level, so that the best of several moves is an OR.
///
/// A placement that is no position counts as won, so that no move into it gains anything.
pub struct Values {
    pub planes: arrayvec::ArrayVec<Plane, 4>,
}

impl Values {
    pub fn new(rows: usize, fine: bool) -> Values {
        Values { planes: Level::all(fine).iter().map(|_| Plane::new(rows)).collect() }
    }

    #[inline(always)]
    pub fn is_fine(&self) -> bool {
        self.planes.len() == 4
    }

    #[inline(always)]
    pub fn at_least(&self, level: Level) -> &[Row] {
        &self.planes[level.place(self.is_fine())]
    }

    pub fn at_least_mut(&mut self, level: Level) -> &mut Plane {
        let place = level.place(self.is_fine());
        &mut self.planes[place]
    }

    #[inline(always)]
    pub fn wdl(&self, row: usize, key: Key) -> Wdl {
        let met: usize = self.planes.iter().map(|plane| usize::from(plane[row].holds(key))).sum();
        Wdl::ALL[met << u8::from(!self.is_fine())]
    }

    /// Makes room for cursed wins and blessed losses.
    pub fn refine(&mut self, workers: Workers) {
        if self.is_fine() {
            return;
        }
        // Most of the time goes to the first touch of the new pages, so all threads share it.
        let Values { planes: mut copies } = Values::new(self.planes[0].len(), false);
        workers.fill(copies.iter_mut().map(|plane| &mut plane[..]), |row, out| {
            (*out[0], *out[1]) = (self.planes[0][row], self.planes[1][row]);
        });
        copies.into_iter().rev().for_each(|copy| self.planes.insert(1, copy));
    }

    /// Drops that room if nothing uses it.
    pub fn coarsen(&mut self) {
        if self.is_fine()
            && *self.planes[0] == *self.planes[1]
            && *self.planes[2] == *self.planes[3]
        {
            self.planes.drain(1..3);
        }
    }
}
