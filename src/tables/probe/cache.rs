//! Trades memory for speed: unpacks the tables that are probed often, within a budget.
//!
//! Nothing is ever evicted, so that readers need no lock.

use std::sync::{Arc, Mutex, PoisonError};

use antitb_rules::Wdl;
use antitb_support::simd::Simd;

use super::catalog::{Catalog, Table};
use crate::error::Error;
use crate::format::Kind;
use crate::index::Layout;
use crate::planes::{Arena, Grid, Half, Workers};
use crate::unpack::{peak_bytes, unpack};

/// Larger tables leave this much for those of up to three men, in which every search ends.
const KEPT_FOR_SMALL_TABLES: usize = 8 << 20;

pub(super) struct Cache {
    pub(super) limit: usize,
    /// A probe unpacks no table of more men.
    pub(super) most_men: usize,
    simd: Simd,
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

impl Store {
    fn keep(&mut self, mut grid: Grid) -> Arc<Grid> {
        let order = grid.layout.order();
        self.used += Grid::bytes(order, grid.values.has_cursed()) + 2 * size_of::<Grid>();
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

impl Cache {
    pub(super) fn new(limit: usize, simd: Simd) -> Cache {
        Cache { limit, most_men: usize::MAX, simd, store: Mutex::default() }
    }

    /// Says whether the table fitted the budget.
    pub(super) fn preload(&self, catalog: &Catalog, table: &Table) -> Result<bool, Error> {
        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        self.unpack_within_budget(catalog, table, &mut store)
    }

    /// Unpacks a table that a probe has found hot, unless another thread is unpacking.
    #[cold]
    pub(super) fn offer(&self, catalog: &Catalog, table: &Table) {
        let Ok(mut store) = self.store.try_lock() else { return };
        table.heat.stop_counting();
        if table.material().men() <= self.most_men {
            // A table that can't be unpacked is probed in its file, which reports any damage.
            let _ = self.unpack_within_budget(catalog, table, &mut store);
        }
    }

    fn unpack_within_budget(
        &self,
        catalog: &Catalog,
        table: &Table,
        store: &mut Store,
    ) -> Result<bool, Error> {
        if table.grids[0].get().is_some() {
            return Ok(true);
        }
        let (material, reader) =
            (table.material(), table.reader(Kind::Wdl).map_err(|error| *error)?);
        let limit =
            self.limit.saturating_sub(if material.men() > 3 { KEPT_FOR_SMALL_TABLES } else { 0 });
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
            let smaller = catalog.by_material(smaller)?;
            if !self.unpack_within_budget(catalog, smaller, store)? {
                return Ok(false);
            }
            fine |= smaller
                .grids
                .iter()
                .filter_map(|grid| grid.get())
                .any(|grid| grid.values.has_cursed());
        }
        if !fits(store.used, fine) {
            return Ok(false);
        }
        let source = |half: Half| {
            let grid = catalog.by_material(half.table)?.grids[half.turn as usize].get();
            Ok(grid.expect("smaller tables were unpacked first").clone())
        };
        let grids = unpack(reader, Half::turns(material), &source, Workers::serial(self.simd))?;
        for (slot, grid) in table.grids.iter().zip(grids) {
            slot.get_or_init(|| store.keep(grid));
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use antitb_generate::Generator;
    use antitb_rules::Rules;

    use crate::Tablebase;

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
            let grids =
                all.iter().flat_map(|&m| &tables.prober.catalog.by_material(m).unwrap().grids);
            let planes = grids.filter_map(|grid| grid.get()).flat_map(|grid| &grid.values.planes);
            let bytes: usize = planes.map(|plane| size_of_val(&plane[..])).sum();
            let counted = tables.prober.cache.store.lock().unwrap().used;
            assert!(bytes <= counted && counted <= mebibytes << 20, "{bytes} {counted}");
            (fitted, all.len())
        });
        assert_eq!((unpacked[0].0, unpacked[6].0), (0, unpacked[6].1));
        assert!(unpacked.iter().any(|&(fitted, all)| 0 < fitted && fitted < all));
    }
}
