//! Results spelled in planes, one for each level.

use antitb_rules::Wdl;
use arrayvec::ArrayVec;

use super::level::Level;
use super::plane::Plane;
use super::row::Row;
use super::workers::Workers;
use crate::index::{Key, LocalRow};

/// Results as one plane for each [`Level`], so that the best of several moves is an OR.
///
/// A placement that is no position counts as won, so that no move into it gains anything.
///
/// ```
/// use antitb_rules::Wdl;
/// use antitb_tables::index::{Layout, Order};
/// use antitb_tables::planes::{Level, Row, Values};
///
/// let rows = Layout::new(Order::of("KvR".parse()?)).rows();
/// let (row, key) = (rows.local(rows.first()), 0x0009);
/// let mut values = Values::new(rows.count(), false);
/// assert_eq!(values.wdl(row, key), Wdl::Loss);
/// values.at_least_mut(Level::Draw)[row] = Row::FULL;
/// assert_eq!(values.wdl(row, key), Wdl::Draw);
/// values.at_least_mut(Level::Win)[row] = Row::FULL;
/// assert_eq!(values.wdl(row, key), Wdl::Win);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Values {
    /// One for each of [`Values::levels`].
    pub planes: ArrayVec<Plane, { Level::ALL.len() }>,
}

/// One side to move in a region.
pub struct Side {
    /// The positions with a capture, and the placements that are no position.
    pub forced: Plane,
    /// What is known so far. A position that is not yet decided counts as drawn.
    pub values: Values,
}

impl Values {
    /// So many rows of losses.
    pub fn new(rows: usize, cursed: bool) -> Values {
        Values { planes: Level::needed(cursed).iter().map(|_| Plane::new(rows)).collect() }
    }

    /// Whether there is room for cursed wins and blessed losses.
    #[inline(always)]
    pub fn has_cursed(&self) -> bool {
        self.planes.len() == Level::ALL.len()
    }

    /// The levels that have planes of their own.
    #[inline(always)]
    pub fn levels(&self) -> &'static [Level] {
        Level::needed(self.has_cursed())
    }

    /// The positions that meet a level.
    #[inline(always)]
    pub fn at_least(&self, level: Level) -> &[Row] {
        &self.planes[level.place(self.has_cursed())]
    }

    /// The same, to be changed.
    pub fn at_least_mut(&mut self, level: Level) -> &mut Plane {
        let place = level.place(self.has_cursed());
        &mut self.planes[place]
    }

    /// The result of one position: it is as far above a loss as the number of levels that it meets.
    #[inline(always)]
    pub fn wdl(&self, row: LocalRow, key: Key) -> Wdl {
        let met: usize = self.planes.iter().map(|plane| usize::from(plane[row].holds(key))).sum();
        Wdl::ALL[met << u8::from(!self.has_cursed())]
    }

    /// Makes room for cursed wins and blessed losses.
    pub fn add_cursed_planes(&mut self, workers: Workers) {
        if self.has_cursed() {
            return;
        }
        // Most of the time goes to the first touch of the new pages, so all threads share it.
        let Values { planes: mut copies } = Values::new(self.planes[0].len(), false);
        workers.fill(&mut copies, |row, out| {
            (*out[0], *out[1]) = (self.planes[0][row], self.planes[1][row]);
        });
        copies.into_iter().rev().for_each(|copy| self.planes.insert(1, copy));
    }

    /// Drops that room if nothing uses it.
    pub fn drop_unused_cursed_planes(&mut self) {
        if self.has_cursed()
            && self.at_least(Level::Blessed) == self.at_least(Level::Draw)
            && self.at_least(Level::Cursed) == self.at_least(Level::Win)
        {
            self.planes.drain(Level::Draw as usize..=Level::Cursed as usize);
        }
    }
}
