//! Who does the work on planes: which vector path, and one thread or the current rayon pool.

use std::ops::Range;

use antitb_support::simd::Simd;

use super::Row;

/// Rows in one parallel task. Fewer than two tasks' worth stay on the calling thread.
const CHUNK: usize = 256;

/// One item for each level and for the forced positions.
type Planes<T> = arrayvec::ArrayVec<T, 5>;

#[derive(Clone, Copy)]
pub struct Workers {
    pub simd: Simd,
    pub parallel: bool,
}

impl Workers {
    pub fn serial(simd: Simd) -> Workers {
        Workers { simd, parallel: false }
    }

    /// These workers, or one of them if so few rows are not worth sharing.
    pub fn for_rows(self, rows: usize) -> Workers {
        Workers { parallel: self.parallel && rows >= 2 * CHUNK, ..self }
    }

    /// Maps the items, keeping their order.
    pub fn map<T: Send, U: Send>(self, items: Vec<T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
        // One copy of rayon's machinery for each pair of types, instead of one for each closure.
        let work: &(dyn Fn(T) -> U + Sync) = &work;
        #[cfg(feature = "parallel")]
        if self.parallel && items.len() > 1 {
            use rayon::prelude::*;
            return items.into_par_iter().with_max_len(1).map(work).collect();
        }
        items.into_iter().map(work).collect()
    }

    fn chunk(self, rows: usize) -> usize {
        if self.for_rows(rows).parallel { CHUNK.max(rows / 256) } else { rows.max(1) }
    }

    /// Calls `work` on runs of `items`, one item for each row, with the run's first index.
    pub fn runs<T: Send, U: Send>(
        self,
        items: &mut [T],
        work: impl Fn(usize, &mut [T]) -> U + Sync,
    ) -> Vec<U> {
        let size = self.chunk(items.len());
        self.map(items.chunks_mut(size).enumerate().collect(), |(n, run)| work(n * size, run))
    }

    /// Calls `work` on each of `ranges`, which follow one another from row 0, with those rows of
    /// every plane.
    pub fn parts<'a, U: Send>(
        self,
        planes: impl IntoIterator<Item = &'a mut [Row]>,
        ranges: impl IntoIterator<Item = Range<usize>>,
        work: impl Fn(Range<usize>, &mut [&mut [Row]]) -> U + Sync,
    ) -> Vec<U> {
        let mut planes: Planes<_> = planes.into_iter().collect();
        let parts = ranges.into_iter().map(|rows| {
            let parts = planes.iter_mut().filter_map(|plane| plane.split_off_mut(..rows.len()));
            (parts.collect::<Planes<_>>(), rows)
        });
        self.map(parts.collect(), |(mut parts, rows)| work(rows, &mut parts))
    }

    /// Calls `work` for each row, with that row of every plane.
    pub fn fill<'a>(
        self,
        planes: impl IntoIterator<Item = &'a mut [Row]>,
        work: impl Fn(usize, &mut [&mut Row]) + Sync,
    ) {
        let planes: Planes<_> = planes.into_iter().collect();
        let rows = planes.first().map_or(0, |plane| plane.len());
        let size = self.chunk(rows);
        let ranges = (0..rows).step_by(size).map(|first| first..rows.min(first + size));
        self.parts(planes, ranges, |rows, parts| {
            for (at, row) in rows.enumerate() {
                work(row, &mut parts.iter_mut().map(|part| &mut part[at]).collect::<Planes<_>>());
            }
        });
    }
}
