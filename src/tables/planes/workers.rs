//! Who does the work on planes: which vector path, and one thread or the current rayon pool.

use antitb_support::simd::Simd;

use super::level::Level;
use super::plane::Plane;
use super::row::Row;
use crate::index::LocalRow;

/// The fewest rows in a parallel task. Fewer would share out smaller planes, and spend more of the
/// time on handing them out.
const LEAST_CHUNK: usize = 256;
/// About the most tasks for one plane. More would even out the threads' loads, at the same cost.
const MOST_CHUNKS: usize = 256;

/// One item for each level and for the forced positions.
type PerPlane<T> = arrayvec::ArrayVec<T, { Level::ALL.len() + 1 }>;

/// The means to work on planes.
#[derive(Clone, Copy)]
pub struct Workers {
    /// The instructions that kernels use.
    pub simd: Simd,
    /// Whether to share work with the current rayon pool.
    pub parallel: bool,
}

/// Consecutive items of a list that has one for each row, each with its row.
pub struct Chunk<'a, T> {
    next: usize,
    items: std::slice::IterMut<'a, T>,
}

impl<'a, T> Iterator for Chunk<'a, T> {
    type Item = (LocalRow, &'a mut T);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let item = (LocalRow(self.next), self.items.next()?);
        self.next += 1;
        Some(item)
    }
}

impl Workers {
    /// The calling thread alone.
    pub fn serial(simd: Simd) -> Workers {
        Workers { simd, parallel: false }
    }

    /// These workers, or one of them if so few rows are not worth sharing.
    pub fn for_rows(self, rows: usize) -> Workers {
        Workers { parallel: self.parallel && rows >= 2 * LEAST_CHUNK, ..self }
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

    fn chunk_size(self, rows: usize) -> usize {
        if self.for_rows(rows).parallel { LEAST_CHUNK.max(rows / MOST_CHUNKS) } else { rows.max(1) }
    }

    /// Maps chunks of `items`, which has one item for each row.
    pub fn map_chunks<T: Send, U: Send>(
        self,
        items: &mut [T],
        work: impl Fn(Chunk<'_, T>) -> U + Sync,
    ) -> Vec<U> {
        let size = self.chunk_size(items.len());
        self.map(items.chunks_mut(size).enumerate().collect(), |(n, items)| {
            work(Chunk { next: n * size, items: items.iter_mut() })
        })
    }

    /// Cuts the planes into consecutive parts, each given as a label and a number of rows. Calls
    /// `work` with each label and those rows of every plane.
    pub(crate) fn map_parts<'a, L: Send, U: Send>(
        self,
        planes: impl IntoIterator<Item = &'a mut Plane>,
        parts: impl IntoIterator<Item = (L, usize)>,
        work: impl Fn(L, &mut [&mut [Row]]) -> U + Sync,
    ) -> Vec<U> {
        let mut rest: PerPlane<_> = planes.into_iter().map(|plane| &mut plane[..]).collect();
        let parts = parts.into_iter().map(|(label, rows)| {
            let parts = rest.iter_mut().filter_map(|plane| plane.split_off_mut(..rows));
            (label, parts.collect::<PerPlane<_>>())
        });
        self.map(parts.collect(), |(label, mut parts)| work(label, &mut parts))
    }

    /// Calls `work` for each row, with that row of every plane.
    pub fn fill<'a>(
        self,
        planes: impl IntoIterator<Item = &'a mut Plane>,
        work: impl Fn(LocalRow, &mut [&mut Row]) + Sync,
    ) {
        let planes: PerPlane<_> = planes.into_iter().collect();
        let rows = planes.first().map_or(0, |plane| plane.len());
        let size = self.chunk_size(rows);
        let chunks = (0..rows).step_by(size).map(|first| (first, size.min(rows - first)));
        self.map_parts(planes, chunks, |first, parts| {
            for at in 0..parts[0].len() {
                let mut out: PerPlane<_> = parts.iter_mut().map(|part| &mut part[at]).collect();
                work(LocalRow(first + at), &mut out);
            }
        });
    }
}
