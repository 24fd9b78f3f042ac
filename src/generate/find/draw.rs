//! Draws positions at random, so that each one that meets a query is as likely as any other.
//!
//! A *try* picks a table in proportion to the size of its pool, and then a member of that pool. So
//! it is even over all pools together, and stays even when the members that are not wanted are
//! dropped. Tries are made in large rounds, within which each table is read once.

use std::ops::ControlFlow;

use antitb_rules::{Color, Material, Position, Wdl};
use antitb_tables::{Error, Tablebase};
use fastrand::Rng;

use super::pool::{Means, Pool};
use super::query::{BATCH, Query};
use crate::planning::plan::Generator;

/// The most tries in a round. A round may have to scan tables, so it should be long.
const ROUND: u64 = 1 << 21;
/// The most memory that a try takes.
const TRY_BYTES: usize = 48;
/// Random probes roam over many tables. In this, the files of four men fit beside some unpacked tables.
const MOST_PROBER_BYTES: u64 = 256 << 20;

/// A quarter of the generator's memory at most, which leaves the rest for scanning a table.
fn prober_bytes(generator: &Generator) -> usize {
    generator.memory.map_or(MOST_PROBER_BYTES, |bytes| MOST_PROBER_BYTES.min(bytes / 4)) as usize
}

/// The positions from which some are drawn.
#[derive(Clone, Copy, Debug)]
pub enum Population {
    /// Those with these men, in these colours.
    Material(Material),
    /// Those with exactly so many men, whichever colour has the stronger side.
    Men(usize),
}

/// Some positions that are drawn independently of each other, so one may come more than once.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    /// From where.
    pub population: Population,
    /// How many.
    pub count: u64,
    /// Together with the rest and the query, this fixes the positions and their order.
    pub seed: u64,
}

impl Draw {
    /// Opens a generator's tables, within the part of its memory that a draw counts for them.
    pub fn tables(generator: &Generator) -> Tablebase {
        Tablebase::open(&generator.folder, generator.rules).within(prober_bytes(generator))
    }

    /// Hands `found` some positions at a time, until it has them all or breaks. It gets none if none
    /// meets the query. `tables` must be the [`Draw::tables`] of the `generator`. The work runs on
    /// the current rayon pool.
    pub fn run(
        &self,
        query: &Query,
        generator: &Generator,
        tables: &Tablebase,
        mut found: impl FnMut(Vec<Position>) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let mut rng = Rng::with_seed(self.seed);
        let mut pools = self.pools(query, tables)?;
        let (mut given, mut tried) = (0, 0);
        while given < self.count && pools.iter().any(|pool| pool.size > 0) {
            // As many as it has taken so far to find what is still to be found.
            let left = self.count - given;
            let tries = u128::from(left) * u128::from(tried + 1) / u128::from(given + 1);
            let tries = tries.min(ROUND.into()) as usize;
            let means =
                Means { generator, tables, bytes: prober_bytes(generator) + tries * TRY_BYTES };
            let mut drawn = round(&mut pools, tries, means, &mut rng)?
                .take(left.try_into().unwrap_or(usize::MAX))
                .map(|position| self.colored(position, query, &mut rng))
                .peekable();
            while drawn.peek().is_some() {
                let batch = Vec::from_iter(drawn.by_ref().take(BATCH));
                given += batch.len() as u64;
                if found(batch).is_break() {
                    return Ok(());
                }
            }
            drop(drawn);
            tried += tries as u64;
            if given < self.count {
                pools.iter_mut().try_for_each(|pool| pool.narrow_if_wasteful(means))?;
            }
        }
        Ok(())
    }

    fn pools(&self, query: &Query, tables: &Tablebase) -> Result<Vec<Pool>, Error> {
        let mut query = query.clone();
        // Every move keeps a loss, and a side that wins would not rather pass.
        query.results.retain(|&wdl| match wdl {
            Wdl::Loss => !query.has_only_move,
            Wdl::Win => !query.is_zugzwang,
            _ => true,
        });
        query.turn = query.turn.filter(|_| !self.has_both_colorings());
        let materials = match self.population {
            Population::Material(material) => vec![material],
            Population::Men(men) => {
                Vec::from_iter(Material::all(men).into_iter().filter(|table| table.men() == men))
            }
        };
        materials.into_iter().map(|material| Pool::new(tables, material, query.clone())).collect()
    }

    /// Whether the population has each position also with the colours exchanged. The pools then have
    /// only one of the two.
    fn has_both_colorings(&self) -> bool {
        match self.population {
            Population::Material(material) => material.is_symmetric(),
            Population::Men(_) => true,
        }
    }

    fn colored(&self, position: Position, query: &Query, rng: &mut Rng) -> Position {
        let turn = query.turn.unwrap_or(Color::ALL[usize::from(rng.bool())]);
        let is_swapped = self.has_both_colorings() && turn != position.turn();
        if is_swapped { position.with_colors_swapped() } else { position }
    }
}

/// The wanted positions that so many tries find, in the order of the tries.
fn round<'a>(
    pools: &'a mut [Pool],
    tries: usize,
    means: Means<'_>,
    rng: &mut Rng,
) -> Result<impl Iterator<Item = Position> + use<'a>, Error> {
    let (mut ends, mut total) = (Vec::new(), 0);
    for pool in &*pools {
        total += pool.size;
        ends.push(total);
    }
    let pick = |place| ends.partition_point(|&end| end <= place);
    let picks = Vec::from_iter((0..tries).map(|_| pick(rng.u64(..total))));
    let mut counts = vec![0; pools.len()];
    picks.iter().for_each(|&pool| counts[pool] += 1);
    let draw = |(pool, count): (&mut Pool, usize)| match count {
        0 => Ok(Vec::new()),
        _ => pool.draw(count, means, rng),
    };
    let mut drawn: Vec<_> = pools.iter_mut().zip(counts).map(draw).collect::<Result<_, _>>()?;
    Ok(picks.into_iter().filter_map(move |at| Some(pools[at].position(drawn[at].pop()??))))
}
