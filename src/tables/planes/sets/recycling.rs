//! One stretch of memory from which planes are cut, and to which they return.
//!
//! The system takes several times longer to supply fresh memory than it takes to clear some that
//! was just in use, and the generator drops and makes planes all the time. Small planes also get
//! huge pages this way.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use memmap2::{MmapMut, MmapRaw};

use super::row::Row;

/// The allocator recycles smaller planes well enough.
const FEWEST_ROWS: usize = 32;
/// Planes of up to so many rows are cut from the end of the memory, and larger ones from its start.
/// Many of the small ones live long, and would otherwise leave no gap for a large one.
const SMALL_ROWS: usize = 64 * 64;

thread_local! {
    static IN_USE: RefCell<Option<Arc<Recycling>>> = const { RefCell::new(None) };
}

pub(super) fn map_huge_pages(bytes: usize) -> Option<Arc<MmapRaw>> {
    let map = MmapMut::map_anon(bytes).ok()?;
    // Only a hint: without huge pages a plane is just slower.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Some(Arc::new(map.into()))
}

/// Memory for planes. It goes back to the system when no thread uses it and its planes are gone.
pub struct Recycling {
    pub(super) map: Arc<MmapRaw>,
    /// Where each run of free rows starts and ends. No two touch.
    free: Mutex<BTreeMap<usize, usize>>,
}

impl Recycling {
    /// One of so many bytes, unless they are too few or the system refuses them.
    pub fn new(bytes: usize) -> Option<Arc<Recycling>> {
        let rows = Some(bytes / size_of::<Row>()).filter(|&rows| rows >= FEWEST_ROWS)?;
        let free = BTreeMap::from([(0, rows)]).into();
        Some(Arc::new(Recycling { map: map_huge_pages(bytes)?, free }))
    }

    /// Makes the calling thread cut its new planes from this one, as far as there is room.
    pub fn use_on_this_thread(recycling: Option<Arc<Recycling>>) {
        IN_USE.set(recycling);
    }

    /// So many rows of the one that this thread uses, which nobody else has until they are given back.
    pub(super) fn take(rows: usize) -> Option<(Arc<Recycling>, Range<usize>)> {
        let recycling = IN_USE.with_borrow(Clone::clone).filter(|_| rows >= FEWEST_ROWS)?;
        let mut free = recycling.free.lock().unwrap_or_else(PoisonError::into_inner);
        let mut fitting =
            free.iter().map(|(&start, &end)| start..end).filter(|run| run.len() >= rows);
        let (run, taken) = if rows <= SMALL_ROWS {
            fitting.next_back().map(|run| (run.clone(), run.end - rows..run.end))?
        } else {
            fitting.next().map(|run| (run.clone(), run.start..run.start + rows))?
        };
        free.remove(&run.start);
        let rest = [(run.start, taken.start), (taken.end, run.end)];
        free.extend(rest.into_iter().filter(|(start, end)| start < end));
        drop(free);
        Some((recycling, taken))
    }

    pub(super) fn give_back(&self, rows: Range<usize>) {
        let mut free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let before = free.range(..rows.start).next_back().filter(|&(_, &end)| end == rows.start);
        let start = before.map_or(rows.start, |(&start, _)| start);
        let end = free.remove(&rows.end).unwrap_or(rows.end);
        free.insert(start, end);
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::super::plane::Plane;
    use super::*;

    const ROWS: usize = 3 * SMALL_ROWS;

    proptest! {
        #![proptest_config(seeded(20))]

        #[test]
        fn planes_start_empty_share_no_row_and_give_all_back(
            changes in vec((select(&[1, 32, 63, 700, 4096, 5000][..]), any::<Option<Index>>()), 0..30),
        ) {
            let recycling = Recycling::new(ROWS * size_of::<Row>()).unwrap();
            Recycling::use_on_this_thread(Some(recycling.clone()));
            let (mut planes, marked) = (Vec::new(), |mark| Row::from_fn(|_| mark));
            for ((rows, dropped), mark) in changes.into_iter().zip(1..) {
                let mut plane = Plane::new(rows);
                prop_assert!(plane.len() == rows && plane.iter().all(|row| *row == Row::EMPTY));
                plane.fill(marked(mark));
                planes.push((plane, mark));
                dropped.inspect(|at| drop(planes.swap_remove(at.index(planes.len()))));
            }
            for (plane, mark) in planes {
                prop_assert!(plane.iter().all(|row| *row == marked(mark)));
            }
            let whole = Plane::new(ROWS);
            prop_assert_eq!(whole.as_ptr().cast(), recycling.map.as_ptr());
            Recycling::use_on_this_thread(None);
        }
    }
}
