//! Keeps the smaller tables that jobs read, unpacked, in as much memory as it is given.

use std::path::Path;
use std::sync::Arc;

use antitb_rules::{Material, Rules};
use antitb_support::pause::finish;
use antitb_support::simd::Simd;
use antitb_tables::Error;
use antitb_tables::format::{Kind, Reader};
use antitb_tables::planes::{Grid, Half};
use antitb_tables::unpack::unpack;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{OptionsBuilder, Weighter};

use crate::memory;

/// About the halves of up to four men. It only sizes the cache's own tables.
const USUAL_HALVES: usize = 1400;

#[derive(Clone)]
struct ByBytes;

impl Weighter<Half, Arc<Grid>> for ByBytes {
    fn weight(&self, _: &Half, grid: &Arc<Grid>) -> u64 {
        grid.held_bytes() as u64
    }
}

pub(crate) struct TableCache<'a> {
    folder: &'a Path,
    rules: Rules,
    simd: Simd,
    grids: Cache<Half, Arc<Grid>, ByBytes, std::hash::RandomState>,
}

impl<'a> TableCache<'a> {
    pub(crate) fn new(folder: &'a Path, rules: Rules, simd: Simd, bytes: u64) -> TableCache<'a> {
        // With one shard, a single table may take all of the room.
        let options = OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(USUAL_HALVES)
            .weight_capacity(bytes)
            .build();
        let options = options.expect("both capacities are given");
        let grids =
            Cache::with_options(options, ByBytes, Default::default(), DefaultLifecycle::default());
        TableCache { folder, rules, simd, grids }
    }

    pub(crate) fn resize(&self, bytes: u64) {
        self.grids.set_capacity(bytes);
    }

    pub(crate) fn open(&self, table: Material) -> Result<Reader, Error> {
        Reader::open(
            Kind::Wdl.file(self.folder, table, self.rules),
            Kind::Wdl,
            memory::kept_shards(table),
        )
    }

    /// A half, unpacked on this thread if it is not at hand. Others that ask for it meanwhile wait.
    pub(crate) fn get(&self, half: Half) -> Result<Arc<Grid>, Error> {
        self.grids.get_or_insert_with(&half, || {
            let grids = finish(unpack(
                &self.open(half.table)?,
                &[half.turn],
                &|half| self.get(half),
                self.simd,
            ));
            Ok(Arc::new(grids?.remove(0)))
        })
    }
}
