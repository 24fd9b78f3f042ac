//! Tracks which words a ply must look at: the *dirty* ones, in which some position has a move to one
//! that the last ply decided. A ply then costs in proportion to what the last one changed, which keeps
//! the many late plies cheap.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use antitb_rules::Color;
use antitb_tables::index::{LocalRow, Rows, TableRow};
use antitb_tables::planes::{Region, Row, WordSet};

/// So many rows are searched for dirty words at a time.
const LISTED: usize = 128;
/// A dirty row is prefetched while the one so many before it is worked on.
const AHEAD: usize = 2;

/// A set of words for each row. Threads meet at the end of each step of a ply, so no access needs
/// an ordering.
pub(crate) struct WordSets(Vec<AtomicU64>);

impl WordSets {
    pub(crate) fn new(region: &Region<'_>, words: WordSet) -> WordSets {
        WordSets(region.rows.iter().map(|_| AtomicU64::new(words.0)).collect())
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: LocalRow) -> WordSet {
        WordSet(self.0[row].load(Relaxed))
    }

    #[inline(always)]
    pub(crate) fn set(&self, row: LocalRow, words: WordSet) {
        self.0[row].store(words.0, Relaxed);
    }
}

/// The words in which some position has a successor that has changed.
pub(crate) struct DirtyWords {
    sets: WordSets,
    /// Whether several threads mark at once, which takes a slower instruction.
    is_shared: bool,
}

impl DirtyWords {
    /// At first these words of every row are dirty.
    pub(crate) fn new(region: &Region<'_>, words: WordSet, is_shared: bool) -> DirtyWords {
        DirtyWords { sets: WordSets::new(region, words), is_shared }
    }

    /// Visits the rows of a `chunk` that have dirty words among their `open` ones, with those words.
    /// `plane` has the chunk's rows, which then are clean.
    #[inline(always)]
    pub(crate) fn take_each(
        &self,
        (region, chunk): (&Region<'_>, Rows),
        (open, plane): (&WordSets, &mut [Row]),
        mut visit: impl FnMut(TableRow, WordSet, &mut Row),
    ) {
        let mut found = [(chunk.first(), WordSet::EMPTY); LISTED];
        for rows in chunk.chunks(LISTED) {
            // A list spares a branch for each row, and tells which rows to prefetch.
            let mut count = 0;
            for row in rows.iter() {
                let local = region.rows.local(row);
                let dirty = self.sets.get(local) & open.get(local);
                self.sets.set(local, WordSet::EMPTY);
                found[count % LISTED] = (row, dirty);
                count += usize::from(!dirty.is_empty());
            }
            let prefetch = |plane: &[Row], at: usize| {
                found[..count]
                    .get(at)
                    .inspect(|&&(row, dirty)| plane[chunk.local(row)].prefetch_words(dirty));
            };
            (0..AHEAD).for_each(|at| prefetch(plane, at));
            for (at, &(row, dirty)) in found[..count].iter().enumerate() {
                prefetch(plane, at + AHEAD);
                visit(row, dirty, &mut plane[chunk.local(row)]);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn mark(&self, row: LocalRow, words: WordSet) {
        let marked = self.sets.get(row);
        if !self.is_shared {
            self.sets.set(row, marked | words);
        } else if !(words & !marked).is_empty() {
            self.sets.0[row].fetch_or(words.0, Relaxed);
        }
    }

    /// Marks the words from which a piece of `color` can move into the `changed` words of `row`.
    #[inline(always)]
    pub(crate) fn mark_predecessors(
        &self,
        region: &Region<'_>,
        row: LocalRow,
        changed: WordSet,
        color: Color,
    ) {
        region.for_each_predecessor(
            row,
            changed,
            color,
            #[inline(always)]
            |row, words| self.mark(row, words),
        );
    }
}
