//! Solves one table, family by family, and writes its files.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use antitb_rules::{Color, Material, Rules};
use antitb_support::stored_as;
use antitb_tables::Error;
use antitb_tables::format::{Kind, Reader, Summary};
use antitb_tables::index::{Layout, Order, Rows};
use antitb_tables::planes::{Captures, Source, Workers};
use borsh::BorshDeserialize;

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
}

stored_as!(Family { waves_done, ahead });

/// The waves that are done. A table with pawns is saved between them; any other is saved by its
/// one slice.
#[derive(Default)]
struct Done {
    families: BTreeMap<usize, Family>,
    census: Census,
}

stored_as!(Done { families, census });

pub(crate) fn build(request: &Request<'_>) -> Result<(), Error> {
    let layout = &Layout::new(Order::of(request.material));
    let (order, collector) = (layout.order(), &Collector::new(request, layout));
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
    // Threads that share a slice meet after each ply, so they do so only if some would be idle.
    let iterators = Workers { parallel: lanes < request.threads, ..request.workers };
    let solver = Solver {
        request,
        layout,
        captures,
        promotions,
        stages: stages(layout),
        collector,
        iterators,
    };
    let census = solve(solver, families, lanes).map_err(|cause| request.scratch.failed(cause))?;
    write(request, order, collector, &census)
}

fn solve(solver: Solver<'_>, families: Vec<Vec<Vec<Rows>>>, lanes: usize) -> io::Result<Census> {
    let Request { workers, checkpoint, .. } = *solver.request;
    let has_pawns = solver.layout.order().has_pawns();
    let load = |saved: &mut _| {
        let done = Done::deserialize_reader(saved)?;
        solver.collector.load(saved).map(|()| done)
    };
    let done = Mutex::new(has_pawns.then(|| checkpoint.load(load)).flatten().unwrap_or_default());
    workers.in_lanes(
        lanes,
        families.into_iter().enumerate().collect(),
        |space, (number, waves)| {
            let mut family = lock(&done).families.get(&number).cloned().unwrap_or_default();
            for wave in &waves[family.waves_done..] {
                let census = solve_wave(&solver, wave, &mut family, space)?;
                if family.waves_done == waves.len() {
                    family.ahead.clear();
                }
                let mut done = lock(&done);
                done.census.merge(census);
                done.families.insert(number, family.clone());
                if has_pawns && checkpoint.is_due() {
                    checkpoint.save(&(&*done, solver.collector));
                }
            }
            io::Result::Ok(())
        },
    )?;
    Ok(std::mem::take(&mut lock(&done).census))
}

fn solve_wave(
    solver: &Solver<'_>,
    wave: &[Rows],
    family: &mut Family,
    space: &mut SliceSpace,
) -> io::Result<Census> {
    let mut census = Census::default();
    let mut slices = Vec::from_iter(family.ahead.iter().flat_map(|wave| &*wave.0));
    slices.sort_unstable_by_key(|(rows, _)| rows.first());
    let ahead =
        [0, 1].map(|turn| Vec::from_iter(slices.iter().map(|(rows, both)| (*rows, &both[turn]))));
    let solve = |&rows| Ok((rows, solver.solve(rows, &ahead, space, &mut census)?));
    let solved = wave.iter().map(solve).collect::<io::Result<_>>()?;
    family.ahead.push(Wave(Arc::new(solved)));
    family.ahead.drain(..family.ahead.len().saturating_sub(REACH));
    family.waves_done += 1;
    Ok(census)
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
