//! Trades memory for speed: unpacks the tables that are probed often, within a budget.
//!
//! Nothing is ever evicted, so that readers need no lock.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use super::Tablebase;
use super::catalog::Table;
use super::unpack::{peak_bytes, unpack};
use crate::Error;
use crate::format::Kind;
use crate::index::{Layout, Order};
use crate::planes::{Arena, Grid, Half, Workers};
use crate::rules::{Material, Position, Wdl};

/// One probe in so many is counted, so that threads seldom write to a shared counter.
const SAMPLE: u64 = 16;
/// A probe of a file costs about as much as unpacking so many placements.
const PLACEMENTS_PER_PROBE: usize = 64;
/// Larger tables leave this much for those of up to three men, in which every search ends.
const KEPT_FOR_SMALL_TABLES: usize = 8 << 20;

pub(super) struct Budget {
    limit: usize,
    /// A probe unpacks no table of more men.
    pub(super) most_men: usize,
    /// Whoever unpacks holds the lock.
    store: Mutex<Store>,
}

#[derive(Default)]
struct Store {
    used: usize,
    arena: Arena,
    /// One of each shape, shared so that they stay in the processor's cache.
    layouts: Vec<Layout>,
}

impl Budget {
    pub(super) fn new(limit: usize) -> Budget {
        Budget { limit, most_men: usize::MAX, store: Mutex::default() }
    }
}

impl Store {
    fn keep(&mut self, mut grid: Grid) -> Arc<Grid> {
        let order = grid.layout.order();
        self.used += Grid::bytes(order, grid.values.is_fine()) + 2 * size_of::<Grid>();
        if let Some(shared) = self.layouts.iter().find_map(|layout| layout.shared_with(order)) {
            grid.layout = shared;
        } else {
            self.used += Layout::bytes(order);
            self.layouts.push(grid.layout.clone());
        }
        for plane in &mut grid.values.planes {
            self.used += self.arena.adopt(plane);
        }
        Arc::new(grid)
    }
}

/// The number of counted probes after which searching has cost as much as unpacking would.
pub(super) fn patience(material: Material) -> u32 {
    let placements = Layout::most_rows(&Order::of(material)) * 4096;
    (placements / PLACEMENTS_PER_PROBE / SAMPLE as usize) as u32 + 1
}

impl Tablebase {
    /// Unpacks a table now, with those that its captures lead to, and says whether it fitted the
    /// budget. That spares a later probe the wait.
    pub fn preload(&self, material: Material) -> Result<bool, Error> {
        let mut store = self.budget.store.lock().unwrap_or_else(PoisonError::into_inner);
        self.unpack_within_budget(self.catalog.by_material(material)?, &mut store)
    }

    #[inline(always)]
    pub(super) fn note_probe(&self, table: &Table, position: &Position) {
        let hash = position.occupied().wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ position.side(position.turn()).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        if table.patience.load(Relaxed) > 0 && hash < u64::MAX / SAMPLE {
            self.count_probe(table);
        }
    }

    #[cold]
    fn count_probe(&self, table: &Table) {
        let counted =
            table.patience.fetch_update(Relaxed, Relaxed, |left| (left > 1).then(|| left - 1));
        if counted == Err(1)
            && let Ok(mut store) = self.budget.store.try_lock()
        {
            table.patience.store(0, Relaxed);
            // A table that can't be unpacked is probed in its file, which reports any damage.
            if table.material().men() <= self.budget.most_men {
                let _ = self.unpack_within_budget(table, &mut store);
            }
        }
    }

    fn unpack_within_budget(&self, table: &Table, store: &mut Store) -> Result<bool, Error> {
        if table.grids[0].get().is_some() {
            return Ok(true);
        }
        let (material, reader) =
            (table.material(), table.reader(Kind::Wdl).map_err(|error| *error)?);
        let limit = self.budget.limit.saturating_sub(if material.men() > 3 {
            KEPT_FOR_SMALL_TABLES
        } else {
            0
        });
        let fits =
            |used: usize, fine| used + peak_bytes(reader.order(), fine) + Arena::SLACK <= limit;
        if !fits(store.used, false) {
            return Ok(false);
        }
        let mut counts = reader.summary()?.sides.into_iter().flat_map(|side| side.counts);
        let mut fine =
            counts.any(|(value, _)| matches!(value.wdl, Wdl::CursedWin | Wdl::BlessedLoss));
        for smaller in
            material.dependencies().into_iter().filter(|other| other.men() < material.men())
        {
            let smaller = self.catalog.by_material(smaller)?;
            if !self.unpack_within_budget(smaller, store)? {
                return Ok(false);
            }
            fine |= smaller
                .grids
                .iter()
                .filter_map(|grid| grid.get())
                .any(|grid| grid.values.is_fine());
        }
        if !fits(store.used, fine) {
            return Ok(false);
        }
        let source = |half: Half| {
            let grid = self.catalog.by_material(half.table)?.grids[half.turn as usize].get();
            Ok(grid.expect("smaller tables were unpacked first").clone())
        };
        let grids = unpack(reader, Half::turns(material), &source, Workers::serial(self.simd))?;
        for (slot, grid) in table.grids.iter().zip(grids) {
            slot.get_or_init(|| store.keep(grid));
        }
        Ok(true)
    }
}

#[cfg(all(test, feature = "generate"))]
mod tests {
    use super::*;
    use crate::{Generator, Rules};

    #[test]
    fn unpacked_tables_stay_within_the_budget() {
        let folder = tempfile::tempdir().unwrap();
        let large = ["KQvRB", "KRvBN", "QRvBN", "KBNvK"].map(|name| name.parse().unwrap());
        Generator::new(folder.path(), Rules::Lichess).plan(&large).unwrap().run(|_| ()).unwrap();
        let unpacked = [0, 1, 3, 8, 14, 17, 64].map(|mebibytes: usize| {
            let tables =
                Tablebase::open(folder.path(), Rules::Lichess).with_memory(mebibytes << 20);
            let all = tables.tables().unwrap();
            let fitted = all.iter().filter(|&&material| tables.preload(material).unwrap()).count();
            let grids = all.iter().flat_map(|&m| &tables.catalog.by_material(m).unwrap().grids);
            let planes = grids.filter_map(|grid| grid.get()).flat_map(|grid| &grid.values.planes);
            let bytes: usize = planes.map(|plane| size_of_val(&plane[..])).sum();
            let counted = tables.budget.store.lock().unwrap().used;
            assert!(bytes <= counted && counted <= mebibytes << 20, "{bytes} {counted}");
            (fitted, all.len())
        });
        assert_eq!((unpacked[0].0, unpacked[6].0), (0, unpacked[6].1));
        assert!(unpacked.iter().any(|&(fitted, all)| 0 < fitted && fitted < all));
    }
}
