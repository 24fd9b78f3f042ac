//! Trades memory for speed: unpacks the tables that are probed often, within a budget.
//!
//! One table is unpacked at a time, in pieces between which many probes go by. Nothing is ever
//! evicted, so that readers need no lock.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};

use antitb_rules::{Color, Material, Wdl};
use antitb_support::pause::advance;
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

/// The work on one table.
enum Job {
    Unpacking(Material, Pin<Box<dyn Future<Output = Result<Vec<Grid>, Error>> + Send>>),
    /// So many of its planes have moved into the arena. Each may take a new huge page.
    Keeping(Material, Vec<Grid>, usize),
}

impl Store {
    /// Does a piece of the job, if there is one.
    fn work(&mut self, catalog: &Catalog) -> Result<(), Error> {
        self.job = match self.job.take() {
            Some(Job::Unpacking(material, mut work)) => Some(match advance(work.as_mut()) {
                Some(grids) => {
                    Job::Keeping(material, grids.inspect_err(|_| self.failed.push(material))?, 0)
                }
                None => Job::Unpacking(material, work),
            }),
            Some(Job::Keeping(material, mut grids, moved)) => {
                if let Some(Grid { values, .. }) = grids.get_mut(moved / 2) {
                    let plane = if moved % 2 == 0 { &mut values.not_lost } else { &mut values.won };
                    self.used += self.arena.adopt(plane);
                    Some(Job::Keeping(material, grids, moved + 1))
                } else {
                    for (place, grid) in catalog.by_material(material)?.grids.iter().zip(grids) {
                        place.get_or_init(|| self.keep(grid));
                    }
                    None
                }
            }
            None => None,
        };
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
        // A job that probes have begun is no concern of this caller's.
        while store.job.is_some() && store.work(catalog).is_ok() {}
        store.failed.clear();
        while !table.is_unpacked() {
            if !self.work_toward(catalog, table, &mut store)? {
                return Ok(false);
            }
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
        if store.job.is_some() {
            let _ = store.work(catalog);
        } else if table.is_unpacked()
            || !matches!(self.work_toward(catalog, table, &mut store), Ok(true))
        {
            table.heat.stop_counting();
        }
    }

    /// Does a piece of the job in hand or begins the next, unless that can't be done.
    fn work_toward(
        &self,
        catalog: &Catalog,
        table: &Table,
        store: &mut Store,
    ) -> Result<bool, Error> {
        if store.job.is_none() {
            store.job = self.next_job(catalog, table, store)?;
            return Ok(store.job.is_some());
        }
        store.work(catalog).map(|()| true)
    }

    /// The job for a table, or for the first smaller one that it lacks; `None` if it does not fit.
    fn next_job(
        &self,
        catalog: &Catalog,
        table: &Table,
        store: &Store,
    ) -> Result<Option<Job>, Error> {
        let (material, reader) =
            (table.material(), table.reader(Kind::Wdl).map_err(|error| *error)?);
        let kept = if material.men() > 3 { KEPT_FOR_SMALL_TABLES } else { 0 };
        let room = self.limit.saturating_sub(kept + store.used + Arena::SLACK);
        let needed = peak_bytes(reader.order());
        if needed > room || store.failed.contains(&material) {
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
        let (reader, simd) = (reader.clone(), self.simd);
        let work = async move {
            unpack(&reader, Half::turns(material), &|half| Ok(sources[&half].clone()), simd).await
        };
        Ok(Some(Job::Unpacking(material, Box::pin(work))))
    }
}

#[cfg(test)]
mod tests;
