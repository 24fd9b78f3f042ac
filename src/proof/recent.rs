//! The subproofs that look-ups have read lately.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use antitb_rules::Position;
use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};

use super::filter::Filter;
use super::{Found, Key, Positions, Proof, ProofError};

/// The filters get one part in so many of the memory. That holds all of the repertoire's.
const SHARES: u64 = 4;

/// An entry is there whole or not at all, so a panic cannot spoil it.
type Kept<T> = AssertUnwindSafe<Cache<u32, T, ByBytes>>;

/// Both by the subproofs' numbers.
pub(super) struct Recent {
    /// Those that have had a position that was asked for.
    hits: Kept<Arc<Positions>>,
    /// The index names subproofs in error too. Their filters spare reading them again.
    filters: Kept<Filter>,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<u32, Arc<Positions>> for ByBytes {
    fn weight(&self, _: &u32, positions: &Arc<Positions>) -> u64 {
        positions.bytes()
    }
}

impl Weighter<u32, Filter> for ByBytes {
    fn weight(&self, _: &u32, filter: &Filter) -> u64 {
        filter.bytes()
    }
}

fn kept<T: Clone>(bytes: u64) -> Kept<T>
where
    ByBytes: Weighter<u32, T>,
{
    // A subproof takes about a mebibyte, and must fit in its shard.
    let options = OptionsBuilder::new()
        .shards(1)
        .estimated_items_capacity((Proof::MEMORY >> 20) as usize)
        .weight_capacity(bytes)
        .build()
        .expect("both capacities are given");
    AssertUnwindSafe(Cache::with_options(options, ByBytes, Default::default(), Default::default()))
}

impl Recent {
    pub(super) fn new() -> Recent {
        let share = Proof::MEMORY / SHARES;
        Recent { hits: kept(Proof::MEMORY - share), filters: kept(share) }
    }

    pub(super) fn set_memory(&self, bytes: u64) {
        self.hits.set_capacity(bytes - bytes / SHARES);
        self.filters.set_capacity(bytes / SHARES);
    }

    /// Looks in the subproof with a number, and calls `read` for it only if it must.
    pub(super) fn find(
        &self,
        number: u32,
        position: &Position,
        read: impl FnOnce() -> Result<Positions, ProofError>,
    ) -> Result<Option<Found>, ProofError> {
        if let Some(positions) = self.hits.get(&number) {
            return Ok(positions.find(position));
        }
        if self.filters.get(&number).is_some_and(|filter| !filter.may_hold(Key::of(position))) {
            return Ok(None);
        }
        let positions = read()?;
        self.filters.insert(number, positions.filter.clone());
        let found = positions.find(position);
        if positions.filter.may_hold(Key::of(position)) {
            self.hits.insert(number, positions.into());
        }
        Ok(found)
    }
}
