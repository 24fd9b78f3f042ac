//! Planes, which hold one bit for each position, and values spelled in planes.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use super::Row;
use crate::index::Key;
use crate::rules::Wdl;

const HUGE_PAGE: usize = 2 << 20;

/// A run of rows.
#[derive(Default)]
pub(crate) struct Plane {
    heap: Vec<Row>,
    /// A large plane is mapped instead, so that it gets huge pages, is zeroed by whichever thread
    /// first writes there, and returns to the system when dropped.
    map: Option<(MmapMut, usize)>,
}

impl Plane {
    /// An empty set of positions.
    pub(crate) fn new(rows: usize) -> Plane {
        let mapped = Plane::is_mapped(rows).then(|| MmapMut::map_anon(Plane::bytes(rows)));
        let Some(Ok(map)) = mapped else {
            return Plane { heap: vec![Row::EMPTY; rows], map: None };
        };
        // Only a hint: without huge pages the plane is just slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Plane { heap: Vec::new(), map: Some((map, rows)) }
    }

    fn is_mapped(rows: usize) -> bool {
        rows * size_of::<Row>() > HUGE_PAGE * 7 / 8
    }

    /// The memory that a plane of so many rows takes.
    pub(crate) fn bytes(rows: usize) -> usize {
        let bytes = rows * size_of::<Row>();
        if Plane::is_mapped(rows) { bytes.next_multiple_of(HUGE_PAGE) } else { bytes }
    }
}

impl Deref for Plane {
    type Target = [Row];

    #[inline(always)]
    fn deref(&self) -> &[Row] {
        match &self.map {
            // SAFETY: the private map is page-aligned, holds `rows` rows, and any bits are a row.
            Some((map, rows)) => unsafe { std::slice::from_raw_parts(map.as_ptr().cast(), *rows) },
            None => &self.heap,
        }
    }
}

impl DerefMut for Plane {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Row] {
        match &mut self.map {
            // SAFETY: as in `deref`, and the map is borrowed exclusively.
            Some((map, rows)) => unsafe {
                std::slice::from_raw_parts_mut(map.as_mut_ptr().cast(), *rows)
            },
            None => &mut self.heap,
        }
    }
}

impl Clone for Plane {
    fn clone(&self) -> Plane {
        let mut copy = Plane::new(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

/// A threshold: the positions whose value is at least this good for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Blessed,
    Draw,
    Cursed,
    Win,
}

impl Level {
    /// The thresholds that tell values apart, lowest first. Two suffice unless `fine`, which says
    /// that the fifty-move rule changes some value.
    #[inline(always)]
    pub(crate) fn all(fine: bool) -> &'static [Level] {
        use Level::*;
        if fine { &[Blessed, Draw, Cursed, Win] } else { &[Blessed, Win] }
    }

    /// A move reaches this level if it leaves the opponent below the opposite one.
    #[inline(always)]
    pub(crate) fn opposite(self) -> Level {
        Level::all(true)[3 - self as usize]
    }

    #[inline(always)]
    pub(crate) fn is_met_by(self, wdl: Wdl) -> bool {
        wdl.index() > self as usize
    }

    /// Its place in [`Level::all`], or that of the level that stands in for it.
    #[inline(always)]
    pub(crate) fn place(self, fine: bool) -> usize {
        self as usize >> u8::from(!fine)
    }
}

/// Values as one plane for each level, so that the best of several moves is an OR.
///
/// A placement that is no position counts as won, so that no move into it gains anything.
pub(crate) struct Values {
    pub(crate) planes: arrayvec::ArrayVec<Plane, 4>,
}

impl Values {
    pub(crate) fn new(rows: usize, fine: bool) -> Values {
        Values { planes: Level::all(fine).iter().map(|_| Plane::new(rows)).collect() }
    }

    #[inline(always)]
    pub(crate) fn is_fine(&self) -> bool {
        self.planes.len() == 4
    }

    #[inline(always)]
    pub(crate) fn at_least(&self, level: Level) -> &[Row] {
        &self.planes[level.place(self.is_fine())]
    }

    pub(crate) fn at_least_mut(&mut self, level: Level) -> &mut Plane {
        let place = level.place(self.is_fine());
        &mut self.planes[place]
    }

    #[inline(always)]
    pub(crate) fn wdl(&self, row: usize, key: Key) -> Wdl {
        let met: usize = self.planes.iter().map(|plane| usize::from(plane[row].holds(key))).sum();
        Wdl::ALL[met << u8::from(!self.is_fine())]
    }

    /// Makes room for cursed wins and blessed losses.
    pub(crate) fn refine(&mut self) {
        if !self.is_fine() {
            self.planes.insert(1, self.planes[1].clone());
            self.planes.insert(1, self.planes[0].clone());
        }
    }

    /// Drops that room if nothing uses it.
    pub(crate) fn coarsen(&mut self) {
        if self.is_fine()
            && *self.planes[0] == *self.planes[1]
            && *self.planes[2] == *self.planes[3]
        {
            self.planes.drain(1..3);
        }
    }
}
