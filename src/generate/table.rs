//! Solves one table, family by family, and writes its files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex};

use antitb_rules::{Color, Material, Role, Rules};
use antitb_support::stored_as;
use antitb_tables::Error;
use antitb_tables::format::{Kind, Reader, Summary};
use antitb_tables::index::{Layout, Order, Rows};
use antitb_tables::planes::{Captures, Source, Workers};
use borsh::{BorshDeserialize, BorshSerialize};

use crate::checkpoint::Checkpoint;
use crate::collector::{Collector, Edit};
use crate::encode::write_file;
use crate::lookahead::SliceSpace;
use crate::memory;
use crate::promotions::{Promoting, Promotion};
use crate::scratch::{Scratch, lock};
use crate::slice::{Census, SliceValues, Solver, stages};
use crate::waves::{REACH, families};

/// A table to build, and the means to.
pub(crate) struct Request<'a> {
    pub(crate) material: Material,
    pub(crate) rules: Rules,
    pub(crate) folder: &'a Path,
    /// The smaller tables, and the files of those with as many men.
    pub(crate) source: Source<'a>,
    pub(crate) open: &'a (dyn Fn(Material) -> Result<Reader, Error> + Sync),
    pub(crate) workers: Workers,
    /// The threads that are this table's own. Others may help when they are idle.
    pub(crate) threads: usize,
    pub(crate) scratch: &'a Scratch<'a>,
    /// Told the share of the table that each piece of work finishes.
    pub(crate) progress: &'a (dyn Fn(f64) + Sync),
    pub(crate) checkpoint: &'a Checkpoint<'a>,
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
        let of = |turn| Captures::new(order, turn, self.source, self.workers, lanes);
        Ok([of(Color::White)?, of(Color::Black)?])
    }

    /// Unpacks all small tables that will be read. One thread does each, so the few that are needed
    /// at any one time would leave threads idle.
    fn read_ahead(&self, order: &Order) -> Result<(), Error> {
        let promoting = Color::ALL.into_iter().flat_map(|turn| Promoting::all(order, turn));
        let promoted =
            promoting.flat_map(|pawns| Role::PIECES.map(|role| pawns.order(order, role)));
        let mut halves = Vec::new();
        for order in promoted.chain([order.clone()]) {
            halves.extend(Color::ALL.into_iter().flat_map(|turn| Captures::halves(&order, turn)));
        }
        // Those with pawns take longest.
        halves.sort_unstable_by_key(|half| (Reverse(half.table.pawns()), half.table, half.turn));
        halves.dedup();
        self.workers.in_lanes(self.threads, halves, |(), half| (self.source)(half).map(drop))
    }
}

/// The slices of a wave, which a checkpoint may be saving while they are read.
#[derive(Clone)]
struct Wave(Arc<Vec<(Rows, SliceValues)>>);

stored_as!(Wave, |wave| *wave.0, |slices| Wave(Arc::new(slices)));

/// A family that is begun.
#[derive(Default, Clone)]
struct Family {
    waves_done: usize,
    /// The last of those, as far as a push can reach.
    ahead: Vec<Wave>,
    census: Census,
}

stored_as!(Family { waves_done, ahead, census });

/// The waves that are done. A table with pawns is saved between them; any other is saved by its
/// one slice.
#[derive(Default)]
struct Done {
    finished: BTreeSet<usize>,
    /// Of the finished families.
    census: Census,
    begun: BTreeMap<usize, Family>,
}

impl Done {
    /// Borsh writes a map as its length and then its entries.
    fn saved(&self) -> impl BorshSerialize {
        (&self.finished, &self.census, &self.begun)
    }

    /// The floor has room for one family in each lane. A run on more threads may have begun more,
    /// and those start again.
    fn load(saved: &mut impl Read, lanes: usize) -> io::Result<Done> {
        let (finished, census, count): (_, _, u32) = BorshDeserialize::deserialize_reader(saved)?;
        let mut begun = BTreeMap::new();
        for _ in 0..count {
            let family = <(usize, Family)>::deserialize_reader(saved)?;
            begun.extend((begun.len() < lanes).then_some(family));
        }
        Ok(Done { finished, census, begun })
    }
}

pub(crate) fn build(request: &Request<'_>) -> Result<(), Error> {
    let layout = &Layout::new(Order::of(request.material));
    let (order, collector) = (layout.order(), &Collector::new(request, layout));
    if request.threads > 1 && request.material.men() <= memory::SMALL_MEN {
        request.read_ahead(order)?;
    }
    // Promotions come first, because they need the most memory for a while.
    let promotions = |turn| -> Result<Vec<_>, Error> {
        Promoting::all(order, turn)
            .into_iter()
            .map(|pawns| Promotion::new(order, pawns, request))
            .collect()
    };
    let promotions = [promotions(Color::White)?, promotions(Color::Black)?];
    let (families, captures) = (families(layout), request.captures(order)?);
    let lanes =
        request.lanes_for(Layout::most_rows_beside(order, order.outer_pawns())).min(families.len());
    let solver =
        Solver { request, layout, captures, promotions, stages: stages(layout), collector };
    let census = solve(solver, families, lanes).map_err(|cause| request.scratch.failed(cause))?;
    write(request, order, collector, &census)
}

fn solve(solver: Solver<'_>, families: Vec<Vec<Vec<Rows>>>, lanes: usize) -> io::Result<Census> {
    let Request { workers, threads, checkpoint, .. } = *solver.request;
    let has_pawns = solver.layout.order().has_pawns();
    let load = |saved: &mut _| {
        let done = Done::load(saved, lanes)?;
        solver.collector.load(saved).map(|()| done)
    };
    let done = has_pawns.then(|| checkpoint.load(load)).flatten().unwrap_or_default();
    let count = families.len();
    let mut left = Vec::from_iter(families.into_iter().enumerate());
    left.retain(|(number, _)| !done.finished.contains(number));
    left.sort_by_key(|(number, _)| !done.begun.contains_key(number));
    let done = Mutex::new(done);
    workers.in_lanes(lanes, left, |space, (number, waves)| {
        let mut family = lock(&done).begun.get(&number).cloned().unwrap_or_default();
        for wave in &waves[family.waves_done..] {
            // Threads that share a slice meet after each ply, so they do so only if some would be idle.
            let in_hand = lanes.min(count - lock(&done).finished.len());
            let iterators = Workers { parallel: in_hand < threads, ..workers };
            solve_wave(&solver, (wave, iterators), &mut family, space)?;
            let mut done = lock(&done);
            if family.waves_done < waves.len() {
                done.begun.insert(number, family.clone());
            } else {
                done.begun.remove(&number);
                done.finished.insert(number);
                done.census.merge(std::mem::take(&mut family.census));
            }
            if has_pawns && checkpoint.is_due() {
                checkpoint.save(&(done.saved(), solver.collector));
            }
        }
        io::Result::Ok(())
    })?;
    Ok(std::mem::take(&mut lock(&done).census))
}

fn solve_wave(
    solver: &Solver<'_>,
    (wave, iterators): (&[Rows], Workers),
    family: &mut Family,
    space: &mut SliceSpace,
) -> io::Result<()> {
    // A census takes rows in rising order, and waves don't come so.
    let mut census = Census::default();
    let mut slices = Vec::from_iter(family.ahead.iter().flat_map(|wave| &*wave.0));
    slices.sort_unstable_by_key(|(rows, _)| rows.first());
    let ahead =
        [0, 1].map(|turn| Vec::from_iter(slices.iter().map(|(rows, both)| (*rows, &both[turn]))));
    let solve = |&rows| Ok((rows, solver.solve(rows, &ahead, iterators, space, &mut census)?));
    let solved = wave.iter().map(solve).collect::<io::Result<_>>()?;
    family.ahead.push(Wave(Arc::new(solved)));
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
    census: &Census,
) -> Result<(), Error> {
    let Census { histogram, zugzwangs } = census;
    let summary = Summary {
        sides: Color::ALL.map(|turn| histogram.summary(order, turn)),
        zugzwangs: zugzwangs.count / order.exchanges(),
        zugzwang_examples: zugzwangs.examples(),
    };
    [Kind::Dtz, Kind::Wdl].into_iter().try_for_each(|kind| {
        let file = kind.file(request.folder, request.material, request.rules);
        write_file(&file, kind, histogram.digest(), &summary, |number| {
            collector.shard(kind, number)
        })
    })
}
