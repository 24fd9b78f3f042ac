//! Trades memory for speed: unpacks the tables that are probed often, within a budget.
//!
//! One table is unpacked at a time, in pieces between which many probes go by. Nothing is ever
//! evicted, so that readers need no lock.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};

use antitb_rules::{Color, Material, Wdl};
use antitb_support::pause::{advance, finish};
use antitb_support::simd::Simd;

use super::catalog::{Catalog, Table};
use crate::error::Error;
use crate::format::Kind;
use crate::index::Layout;
use crate::planes::{Arena, Grid, Half};
use crate::unpack::{peak_bytes, unpack};

/// Larger tables leave this much for those of up to three men, in which every search ends.
const KEPT_FOR_SMALL_TABLES: usize = 8 << 20;

/// So many counted probes go by between two pieces. One call may search a hundred positions, and an
/// engine makes thousands between looks at its clock, so a piece for each would add up to a stall.
const REST: u32 = 8;

pub(super) struct Cache {
    limit: usize,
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
    job: Option<Job>,
    /// The counted probes that are left until the next piece.
    rest: u32,
    /// The tables whose unpacking has failed. Their files report any damage, so probes don't retry.
    failed: Vec<Material>,
}

/// The work on one table. It has the arena meanwhile.
type Job = Pin<Box<dyn Future<Output = Unpacked> + Send>>;

struct Unpacked {
    material: Material,
    grids: Result<Vec<Grid>, Error>,
    arena: Arena,
    /// What the arena has taken beyond the planes.
    slack: usize,
}

impl Store {
    fn end_job(&mut self, catalog: &Catalog, unpacked: Unpacked) -> Result<(), Error> {
        let Unpacked { material, grids, arena, slack } = unpacked;
        (self.job, self.arena, self.used) = (None, arena, self.used + slack);
        let grids = grids.inspect_err(|_| self.failed.push(material))?;
        for (place, grid) in catalog.by_material(material)?.grids.iter().zip(grids) {
            place.get_or_init(|| self.keep(grid));
        }
        Ok(())
    }

    fn keep(&mut self, mut grid: Grid) -> Arc<Grid> {
        let order = grid.layout.order();
        self.used += grid.values.held_bytes() + 2 * size_of::<Grid>();
        if let Some(shared) = self.layouts.iter().find_map(|layout| layout.shared_with(order)) {
            grid.layout = shared;
        } else {
            self.used += Layout::bytes(order);
            self.layouts.push(grid.layout.clone());
        }
        Arc::new(grid)
    }
}

impl Cache {
    pub(super) fn new(limit: usize, simd: Simd) -> Cache {
        Cache { limit, simd, store: Mutex::default() }
    }

    /// Says whether the table fitted the budget.
    pub(super) fn preload(&self, catalog: &Catalog, table: &Table) -> Result<bool, Error> {
        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(job) = store.job.take() {
            // Probes have begun it, so its failure is no concern of this caller's.
            let _ = store.end_job(catalog, finish(job));
        }
        store.failed.clear();
        while !table.is_unpacked() {
            let Some(job) = self.next_job(catalog, table, &mut store)? else { return Ok(false) };
            store.end_job(catalog, finish(job))?;
        }
        Ok(true)
    }

    /// Does a piece of the work for a table that a probe has found hot, unless another thread is
    /// doing one or has just done one.
    #[cold]
    pub(super) fn offer(&self, catalog: &Catalog, table: &Table) {
        let Ok(mut store) = self.store.try_lock() else { return };
        if store.rest > 0 {
            store.rest -= 1;
            return;
        }
        store.rest = REST;
        if let Some(job) = &mut store.job {
            if let Some(unpacked) = advance(job.as_mut()) {
                let _ = store.end_job(catalog, unpacked);
            }
        } else if !table.is_unpacked()
            && let Ok(Some(job)) = self.next_job(catalog, table, &mut store)
        {
            store.job = Some(job);
        } else {
            table.heat.stop_counting();
        }
    }

    /// The job for a table, or for the first smaller one that it lacks; `None` if it does not fit.
    fn next_job(
        &self,
        catalog: &Catalog,
        table: &Table,
        store: &mut Store,
    ) -> Result<Option<Job>, Error> {
        let (material, reader) =
            (table.material(), table.reader(Kind::Wdl).map_err(|error| *error)?);
        let kept = if material.men() > 3 { KEPT_FOR_SMALL_TABLES } else { 0 };
        let room = self.limit.saturating_sub(kept + store.used + Arena::SLACK);
        if room == 0 || store.failed.contains(&material) {
            return Ok(None);
        }
        let needed = peak_bytes(reader.order());
        if needed > room {
            return Ok(None);
        }
        let mut sources = HashMap::new();
        for smaller in
            material.dependencies().into_iter().filter(|other| other.men() < material.men())
        {
            let table = catalog.by_material(smaller)?;
            if !table.is_unpacked() {
                return self.next_job(catalog, table, store);
            }
            let grids = Color::ALL.into_iter().zip(&table.grids);
            sources.extend(grids.filter_map(|(turn, grid)| {
                Some((Half { table: smaller, turn }, grid.get()?.clone()))
            }));
        }
        let mut counts = reader.summary()?.sides.into_iter().flat_map(|side| side.counts);
        let has_cursed = counts
            .any(|(value, _)| matches!(value.wdl, Wdl::CursedWin | Wdl::BlessedLoss))
            || sources.values().any(|grid| grid.values.has_cursed());
        // Those values never take as much again as the planes.
        if has_cursed && 2 * needed > room {
            return Ok(None);
        }
        let (reader, simd, mut arena) =
            (reader.clone(), self.simd, std::mem::take(&mut store.arena));
        Ok(Some(Box::pin(async move {
            let source = |half| Ok(sources[&half].clone());
            let (mut grids, mut slack) =
                (unpack(&reader, Half::turns(material), &source, simd).await, 0);
            for Grid { values, .. } in grids.iter_mut().flatten() {
                slack +=
                    arena.adopt(&mut values.not_lost).await + arena.adopt(&mut values.won).await;
            }
            Unpacked { material, grids, arena, slack }
        })))
    }
}

#[cfg(test)]
mod tests;
