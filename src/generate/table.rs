//! Solves one table, family by family, and writes its files.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex};

use antitb_rules::{Color, Material, Rules};
use antitb_tables::Error;
use antitb_tables::format::{Kind, Summary};
use antitb_tables::index::{Layout, Order, Rows};
use antitb_tables::planes::{Captures, Workers};
use borsh::{BorshDeserialize, BorshSerialize};

use crate::cache::TableCache;
use crate::checkpoint::Checkpoint;
use crate::collector::{Collector, Edit};
use crate::dtw::Dtw;
use crate::dtz::Dtz;
use crate::encode::write_file;
use crate::lookahead::SliceSpace;
use crate::measure::{Halt, Measure, Metric};
use crate::memory;
use crate::scratch::{Scratch, lock};
use crate::slice::{Census, Purpose, Solver, stages};
use crate::waves::{REACH, families};

/// A table to build, and the means to.
pub(crate) struct Request<'a> {
    pub(crate) material: Material,
    pub(crate) metric: Metric,
    pub(crate) rules: Rules,
    pub(crate) folder: &'a Path,
    /// The tables that it depends on.
    pub(crate) cache: &'a TableCache<'a>,
    pub(crate) workers: Workers,
    /// The threads that are this table's own. Others may help when they are idle.
    pub(crate) threads: usize,
    pub(crate) scratch: &'a Scratch<'a>,
    /// Told the share of the table that each piece of work finishes.
    pub(crate) progress: &'a (dyn Fn(f64) + Sync),
    pub(crate) edit: Option<Edit<'a>>,
}

impl Request<'_> {
    /// How many regions of so many rows are in hand at once.
    pub(crate) fn lanes_for(&self, rows: usize) -> usize {
        memory::lanes(rows, self.threads)
    }

    /// The captures of both sides, for some order with as many men as the table.
    pub(crate) fn captures(&self, order: &Order) -> Result<[Captures; 2], Error> {
        let lanes = memory::loading_lanes(self.material, self.threads);
        let of =
            |turn| Captures::new(order, turn, &|half| self.cache.get(half), self.workers, lanes);
        Ok([of(Color::White)?, of(Color::Black)?])
    }
}

/// The slices of a wave, which a checkpoint may be saving while they are read.
type Wave<V> = Arc<Vec<(Rows, [V; 2])>>;

/// A family that is begun.
struct Family<V> {
    waves_done: usize,
    /// The last of those, as far as a push can reach.
    ahead: Vec<Wave<V>>,
    census: Census,
}

impl<V> Family<V> {
    /// Another that shares its waves.
    fn copy(&self) -> Family<V> {
        Family { ahead: self.ahead.clone(), census: self.census.clone(), ..*self }
    }
}

/// The waves that are done. A table with pawns is saved between them; any other is saved by its
/// one slice.
struct Done<V> {
    finished: BTreeSet<usize>,
    /// Of the finished families.
    census: Census,
    begun: BTreeMap<usize, Family<V>>,
}

impl<V: BorshSerialize + BorshDeserialize> Done<V> {
    fn saved(&self) -> impl BorshSerialize {
        let begun = self.begun.iter().map(|(number, Family { waves_done, ahead, census })| {
            (number, waves_done, Vec::from_iter(ahead.iter().map(|wave| &**wave)), census)
        });
        (&self.finished, &self.census, Vec::from_iter(begun))
    }

    /// The floor has room for one family in each lane. A run on more threads may have begun more,
    /// and those start again.
    fn load(saved: &mut impl Read, lanes: usize) -> io::Result<Done<V>> {
        // Borsh writes a list as its length and then its entries.
        let (finished, census, count): (_, _, u32) = BorshDeserialize::deserialize_reader(saved)?;
        let mut begun = BTreeMap::new();
        for _ in 0..count {
            let (number, waves_done, ahead, census): (_, _, Vec<_>, _) =
                BorshDeserialize::deserialize_reader(saved)?;
            let family =
                Family { waves_done, ahead: ahead.into_iter().map(Arc::new).collect(), census };
            begun.extend((begun.len() < lanes).then_some((number, family)));
        }
        Ok(Done { finished, census, begun })
    }
}

pub(crate) fn build(request: &Request<'_>, checkpoint: &Checkpoint<'_>) -> Result<(), Error> {
    let layout = &Layout::new(Order::of(request.material));
    let (order, collector) = (layout.order(), &Collector::new(request, layout));
    let purpose = Purpose::Files(collector, checkpoint);
    let census = match request.metric {
        Metric::Dtz => solve(request, layout, &Dtz::new(request, order)?, purpose),
        Metric::Dtw => solve(request, layout, &Dtw::new(request, order)?, purpose),
    };
    write(request, order, collector, &census?.expect("only a survey stops early"))
}

/// Gives the census of the whole table, unless a survey has seen enough before.
pub(crate) fn solve(
    request: &Request<'_>,
    layout: &Layout,
    measure: &impl Measure,
    purpose: Purpose<'_>,
) -> Result<Option<Census>, Error> {
    match solve_families(&Solver { request, layout, measure, stages: stages(layout), purpose }) {
        Ok(census) => Ok(Some(census)),
        Err(Halt::Enough) => Ok(None),
        Err(Halt::Table(error)) => Err(error),
        Err(Halt::Scratch(cause)) => Err(request.scratch.failed(cause)),
    }
}

fn solve_families<M: Measure>(solver: &Solver<'_, M>) -> Result<Census, Halt> {
    let Request { workers, threads, .. } = *solver.request;
    let (order, families) = (solver.layout.order(), families(solver.layout));
    let count = families.len();
    let lanes =
        solver.request.lanes_for(Layout::most_rows_beside(order, order.outer_pawns())).min(count);
    let (lanes, saving) = match solver.purpose {
        Purpose::Files(collector, checkpoint) => {
            (lanes, order.has_pawns().then_some((collector, checkpoint)))
        }
        Purpose::Survey { in_order, .. } => (if in_order { 1 } else { lanes }, None),
    };
    let saved = saving.and_then(|(collector, checkpoint)| {
        checkpoint.load(|saved| {
            let done = Done::load(saved, lanes)?;
            collector.load(saved).map(|()| done)
        })
    });
    let (finished, census, begun) = Default::default();
    let done = saved.unwrap_or(Done { finished, census, begun });
    let mut left = Vec::from_iter(families.into_iter().enumerate());
    left.retain(|(number, _)| !done.finished.contains(number));
    left.sort_by_key(|(number, _)| !done.begun.contains_key(number));
    let done = Mutex::new(done);
    workers.in_lanes(lanes, left, |space, (number, waves)| {
        let new = || Family { waves_done: 0, ahead: Vec::new(), census: Census::default() };
        let mut family = lock(&done).begun.get(&number).map_or_else(new, Family::copy);
        for wave in &waves[family.waves_done..] {
            // Threads that share a slice meet after each ply, so they do so only if some would be idle.
            let in_hand = lanes.min(count - lock(&done).finished.len());
            let iterators = Workers { parallel: in_hand < threads, ..workers };
            solve_wave(solver, (wave, iterators), &mut family, space)?;
            let mut done = lock(&done);
            if family.waves_done < waves.len() {
                done.begun.insert(number, family.copy());
            } else {
                done.begun.remove(&number);
                done.finished.insert(number);
                done.census.merge(std::mem::take(&mut family.census));
            }
            if let Some((collector, checkpoint)) = saving.filter(|saving| saving.1.is_due()) {
                checkpoint.save(&(done.saved(), collector));
            }
        }
        Ok::<_, Halt>(())
    })?;
    Ok(std::mem::take(&mut lock(&done).census))
}

fn solve_wave<M: Measure>(
    solver: &Solver<'_, M>,
    (wave, iterators): (&[Rows], Workers),
    family: &mut Family<M::Values>,
    space: &mut SliceSpace,
) -> Result<(), Halt> {
    // A census takes rows in rising order, and waves don't come so.
    let mut census = Census::default();
    let mut slices = Vec::from_iter(family.ahead.iter().flat_map(|wave| &**wave));
    slices.sort_unstable_by_key(|(rows, _)| rows.first());
    let ahead =
        [0, 1].map(|turn| Vec::from_iter(slices.iter().map(|(rows, both)| (*rows, &both[turn]))));
    let solve = |&rows| Ok((rows, solver.solve(rows, &ahead, iterators, space, &mut census)?));
    let solved = wave.iter().map(solve).collect::<Result<_, Halt>>()?;
    family.ahead.push(Arc::new(solved));
    family.ahead.drain(..family.ahead.len().saturating_sub(REACH));
    family.waves_done += 1;
    family.census.merge(census);
    Ok(())
}

/// The WDL file comes last, because it is what shows that a table is there.
fn write(
    request: &Request<'_>,
    order: &Order,
    collector: &Collector<'_>,
    Census { histogram, zugzwangs }: &Census,
) -> Result<(), Error> {
    let summary = Summary {
        sides: Color::ALL.map(|turn| histogram.summary(order, turn)),
        zugzwangs: zugzwangs.count / order.exchanges(),
        zugzwang_examples: zugzwangs.examples(),
    };
    let digest = match request.metric {
        Metric::Dtz => histogram.digest(),
        Metric::Dtw => request.cache.open(request.material, Kind::Wdl)?.digest(),
    };
    request.metric.kinds().iter().enumerate().rev().try_for_each(|(at, &kind)| {
        let file = kind.file(request.folder, request.material, request.rules);
        write_file(&file, kind, digest, &summary, |number| collector.shard(at, number))
    })
}
