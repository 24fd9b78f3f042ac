//! Planes, which hold one bit for each position, and the memory under them.

use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;
use std::sync::Arc;

use antitb_support::pause::{aside, pause};
use memmap2::MmapRaw;

use super::recycling::{Recycling, map_huge_pages};
use super::row::Row;

const HUGE_PAGE: usize = 2 << 20;
/// A plane of more bytes gets huge pages of its own. A lower bound would speed up more planes, and
/// waste more of the page that each is rounded up to.
const MOST_HEAP_BYTES: usize = HUGE_PAGE * 7 / 8;
const ROW_WORDS: usize = size_of::<Row>() / size_of::<u64>();
/// The most words before the first at which a row may start.
const ALIGNING_WORDS: usize = align_of::<Row>() / size_of::<u64>() - 1;

/// A set of positions, as a run of rows that [`LocalRow`](crate::index::LocalRow) indexes.
pub struct Plane {
    /// They lie in the heap or in the mapping. A probe has no time to ask which.
    rows: NonNull<[Row]>,
    /// Words, among which the rows are aligned here. glibc can't put an aligned block into the gap that
    /// one of the same size has left, so a table with many slices would fragment the heap.
    _heap: Vec<u64>,
    /// A recycled plane is in a mapping instead. So is a large one, so that it gets huge pages, is
    /// zeroed by whichever thread first writes there, and returns to the system when dropped. No
    /// other plane has these rows of the mapping.
    mapped: Option<Mapped>,
    /// What it was cut from, if anything.
    recycling: Option<Arc<Recycling>>,
}

type Mapped = (Arc<MmapRaw>, Range<usize>);

// SAFETY: a plane alone reaches its rows, as a `Vec` does.
unsafe impl Send for Plane {}
// SAFETY: as above.
unsafe impl Sync for Plane {}

impl Default for Plane {
    fn default() -> Plane {
        Plane::of(Vec::new(), None, None)
    }
}

impl Plane {
    fn of(mut heap: Vec<u64>, mapped: Option<Mapped>, recycling: Option<Arc<Recycling>>) -> Plane {
        let (start, count) = match &mapped {
            Some((map, rows)) => {
                (map.as_mut_ptr().cast::<Row>().wrapping_add(rows.start), rows.len())
            }
            None => {
                let start = heap.as_mut_ptr().map_addr(|at| at.next_multiple_of(align_of::<Row>()));
                (start.cast(), heap.len() / ROW_WORDS)
            }
        };
        let start = NonNull::new(start).expect("memory has an address");
        Plane { rows: NonNull::slice_from_raw_parts(start, count), _heap: heap, mapped, recycling }
    }

    /// An empty set of positions.
    pub fn new(rows: usize) -> Plane {
        let Some(mut plane) = Plane::recycled(rows) else { return Plane::fresh(rows) };
        plane.fill(Row::EMPTY);
        plane
    }

    /// One with whatever its memory held.
    fn recycled(rows: usize) -> Option<Plane> {
        let (recycling, rows) = Recycling::take(rows)?;
        let mapped = Some((recycling.map.clone(), rows));
        Some(Plane::of(Vec::new(), mapped, Some(recycling)))
    }

    fn fresh(rows: usize) -> Plane {
        match Plane::is_mapped(rows).then(|| map_huge_pages(Plane::bytes(rows))).flatten() {
            Some(map) => Plane::of(Vec::new(), Some((map, 0..rows)), None),
            None => Plane::of(vec![0; rows * ROW_WORDS + ALIGNING_WORDS], None, None),
        }
    }

    /// The same, for work that is done in pieces.
    pub(crate) async fn in_pieces(rows: usize) -> Plane {
        let plane = Plane::new(rows).claimed().await;
        pause().await;
        plane
    }

    /// Has the system supply the huge pages that begin within an empty plane. A virtual machine can
    /// take 6 ms for one, which is too long for a piece of work.
    async fn claimed(mut self) -> Plane {
        const PAGE_ROWS: usize = HUGE_PAGE / size_of::<Row>();
        let Some((_, Range { start, end })) = self.mapped else { return self };
        let pages = (start.next_multiple_of(PAGE_ROWS)..end).step_by(PAGE_ROWS);
        if pages.len() == 0 || self.recycling.is_some() {
            return self;
        }
        let mapped = self.mapped.clone();
        let claimed = aside(move || {
            pages.for_each(|row| self[row - start] = Row::EMPTY);
            self
        });
        // If the plane is lost, its rows are still there, and nothing else can reach them.
        claimed.await.unwrap_or_else(|| Plane::of(Vec::new(), mapped, None))
    }

    /// So many rows, with whatever they held before. New memory is slow to come by.
    pub fn reuse(&mut self, rows: usize) -> &mut [Row] {
        if self.len() < rows {
            drop(std::mem::take(self));
            *self = Plane::recycled(rows).unwrap_or_else(|| Plane::fresh(rows));
        }
        &mut self[..rows]
    }

    fn is_mapped(rows: usize) -> bool {
        rows * size_of::<Row>() > MOST_HEAP_BYTES
    }

    /// The memory that a plane of so many rows takes.
    pub fn bytes(rows: usize) -> usize {
        let bytes = rows * size_of::<Row>();
        if Plane::is_mapped(rows) { bytes.next_multiple_of(HUGE_PAGE) } else { bytes }
    }
}

impl Drop for Plane {
    fn drop(&mut self) {
        if let (Some(recycling), Some((_, rows))) = (&self.recycling, self.mapped.take()) {
            recycling.give_back(rows);
        }
    }
}

impl Deref for Plane {
    type Target = [Row];

    #[inline(always)]
    fn deref(&self) -> &[Row] {
        // SAFETY: the plane keeps the heap or the private mapping that holds these aligned rows, and
        // changes neither. Any bits are a row, and only this plane reaches them.
        unsafe { self.rows.as_ref() }
    }
}

impl DerefMut for Plane {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Row] {
        // SAFETY: as in `deref`, and the plane is borrowed exclusively.
        unsafe { self.rows.as_mut() }
    }
}

/// Packs small planes that live long onto huge pages. Random probes of them would otherwise spend
/// most of their time in page walks.
#[derive(Default)]
pub(crate) struct Arena {
    /// The newest mapping, and its rows that are still free.
    open: Option<(Arc<MmapRaw>, Range<usize>)>,
}

impl Arena {
    /// The bytes of one mapping. Each costs a partly used huge page; untouched pages cost only
    /// address space.
    const MAPPING: usize = 256 << 20;
    /// The most that adopting a plane can add to the memory in use, beyond the plane's own bytes.
    pub(crate) const SLACK: usize = HUGE_PAGE;

    /// Moves a plane in, and returns the slack that this has taken.
    pub(crate) async fn adopt(&mut self, plane: &mut Plane) -> usize {
        let (rows, mut slack) = (plane.len(), 0);
        if plane.mapped.is_some() || Plane::is_mapped(rows) {
            return 0;
        }
        if self.open.as_ref().is_none_or(|(_, free)| free.len() < rows) {
            self.open = map_huge_pages(Arena::MAPPING)
                .map(|map| (map, 0..Arena::MAPPING / size_of::<Row>()));
            slack = Arena::SLACK;
        }
        let Some((map, free)) = &mut self.open else { return 0 };
        let mapped = Some((map.clone(), free.start..free.start + rows));
        free.start += rows;
        let home = Plane::of(Vec::new(), mapped, None).claimed().await;
        let old = std::mem::replace(plane, home);
        plane.copy_from_slice(&old);
        pause().await;
        slack
    }
}
