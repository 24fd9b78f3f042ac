//! Solves one table, slice by slice, and encodes it as it goes.
//!
//! Pawns only go forward, so slices are solved from the most advanced back. Those of equal advance
//! don't depend on each other, and form a *wave*.

use std::collections::BTreeMap;
use std::path::Path;

use antitb_rules::{Color, Material, Rules};
use antitb_tables::Error;
use antitb_tables::format::{Kind, Summary};
use antitb_tables::index::{Layout, Order, Rows};
use antitb_tables::planes::{Captures, Grid, Pushes, Source, Workers};

use crate::checkpoint::Checkpoint;
use crate::collector::{Collected, Collector, Edit};
use crate::encode::{Shards, write_file};
use crate::histogram::{Bin, Histogram};
use crate::slice::Solver;
use crate::solved::{SolvedSlice, SolvedSlices};
use crate::stored::StoredValues;

/// With so many slices for each thread, a slice gets a single thread. A lower number leaves threads
/// idle at the end of a wave; a higher one makes them meet after each of many short plies.
const SLICES_PER_THREAD: usize = 2;

/// A table to solve, and the means to.
pub(crate) struct Request<'a> {
    pub(crate) material: Material,
    pub(crate) rules: Rules,
    pub(crate) source: Source<'a>,
    pub(crate) workers: Workers,
    /// The sides to move whose values to return unpacked too, for tables that will need them.
    pub(crate) keep: &'a [Color],
    /// Told the share of the table that each piece of work finishes.
    pub(crate) progress: &'a (dyn Fn(f64) + Sync),
    pub(crate) checkpoint: &'a Checkpoint<'a>,
    pub(crate) edit: Option<Edit<'a>>,
}

/// A solved table, ready to be written.
pub(crate) struct Table {
    digest: u64,
    summary: Summary,
    wdl: Shards,
    dtz: Shards,
    /// The halves that were asked for, unless the work was resumed.
    pub(crate) grids: Vec<Grid>,
}

pub(crate) fn solve(request: &Request<'_>) -> Result<Table, Error> {
    let Request { material, rules, source, workers, checkpoint, edit, .. } = *request;
    let layout = Layout::new(Order::of(material));
    let captures = |turn| Captures::new(&layout, turn, source, workers);
    let captures = [captures(Color::White)?, captures(Color::Black)?];
    let pushes =
        |turn: Color| Pushes::new(&layout, turn, &captures[!turn as usize], source, workers);
    let pushes = [pushes(Color::White)?, pushes(Color::Black)?];
    let solver = Solver { layout: &layout, rules, captures: &captures, pushes };

    // A table with pawns is saved between its waves. Any other is saved by its one slice.
    let has_pawns = layout.order().has_pawns();
    let saved = has_pawns.then(|| checkpoint.load()).flatten();
    let (done, collected, bins, ahead): (usize, Collected, Vec<Bin>, SolvedSlices) =
        saved.unwrap_or_default();
    let mut state = State {
        request,
        keep: if done == 0 { request.keep } else { &[] },
        collector: Collector::new(&layout, workers.simd, edit, collected),
        histogram: Histogram::default(),
        ahead,
        passed: Vec::new(),
    };
    state.histogram.extend(bins);
    for (wave, (advance, slices)) in waves(&layout).into_iter().rev().enumerate() {
        if wave < done {
            request.report(&layout, slices.iter().map(|rows| rows.count()).sum());
            continue;
        }
        state.solve_wave(&solver, advance, slices);
        if has_pawns {
            state.save_if_due(wave + 1);
        }
    }
    drop(solver);
    Ok(state.finish(&layout))
}

impl Request<'_> {
    fn report(&self, layout: &Layout, rows: usize) {
        (self.progress)(rows as f64 / layout.rows().count() as f64);
    }
}

/// The slices of a table, by advance.
fn waves(layout: &Layout) -> BTreeMap<u8, Vec<Rows>> {
    let outer_pawns = layout.order().outer_men().iter().filter(|man| man.is_pawn()).count();
    let mut waves = BTreeMap::<_, Vec<_>>::new();
    for slice in layout.runs(layout.rows(), outer_pawns) {
        waves.entry(advance_of(layout, slice)).or_default().push(slice);
    }
    waves
}

/// The ranks that a slice's pawns have gone, together.
fn advance_of(layout: &Layout, slice: Rows) -> u8 {
    let men = layout.order().outer_men().iter().zip(layout.placement(slice.first()));
    let pawns = men.filter(|(man, _)| man.is_pawn());
    pawns.map(|(pawn, square)| pawn.color.relative_rank(square / 8)).sum()
}

/// A table between two waves.
struct State<'a> {
    request: &'a Request<'a>,
    /// The halves to return. A resumed table has lost its first slices, and returns none.
    keep: &'a [Color],
    collector: Collector<'a>,
    histogram: Histogram,
    /// The slices that a pawn move from the next wave can reach.
    ahead: SolvedSlices,
    /// Those that it can't, if halves are to be returned.
    passed: Vec<SolvedSlice>,
}

impl State<'_> {
    fn solve_wave(&mut self, solver: &Solver<'_>, advance: u8, slices: Vec<Rows>) {
        let workers = self.request.workers;
        let parallel =
            workers.parallel && slices.len() < SLICES_PER_THREAD * rayon::current_num_threads();
        let solved = workers
            .map(slices, |rows| self.solve_slice(solver, rows, Workers { parallel, ..workers }));

        // The next wave is one step further back, so a double step reaches one step past this one.
        let mut ahead = std::mem::take(&mut self.ahead).into_vec();
        let passed =
            ahead.extract_if(.., |slice| advance_of(solver.layout, slice.rows) > advance + 1);
        self.passed.extend(passed.filter(|_| !self.keep.is_empty()));
        for (slice, bins) in solved {
            ahead.push(slice);
            self.histogram.extend(bins);
        }
        self.ahead = SolvedSlices::new(ahead);
    }

    /// Solves a slice, and hands its stored values to the collector.
    fn solve_slice(
        &self,
        solver: &Solver<'_>,
        rows: Rows,
        workers: Workers,
    ) -> (SolvedSlice, Vec<Bin>) {
        let checkpoint = (!solver.layout.order().has_pawns()).then_some(self.request.checkpoint);
        let slice = solver.solve(rows, &self.ahead, workers, checkpoint);
        self.request.workers.map(self.collector.parts(rows), |part| {
            self.collector.add(part, StoredValues::of(&slice, part));
            self.request.report(solver.layout, part.count());
        });
        (SolvedSlice { rows, values: slice.sides.map(|side| side.values) }, slice.bins)
    }

    fn save_if_due(&self, waves_done: usize) {
        let (collected, bins) = (self.collector.collected(), Vec::from_iter(self.histogram.bins()));
        self.request.checkpoint.save_if_due(&(waves_done, &*collected, bins, &self.ahead));
    }

    fn finish(mut self, layout: &Layout) -> Table {
        self.passed.extend(self.ahead.into_vec());
        let grids = SolvedSlices::new(self.passed).join(layout, self.keep, self.request.workers);
        let Collected { wdl, dtz, zugzwangs, .. } = self.collector.finish();
        let summary = Summary {
            sides: Color::ALL.map(|turn| self.histogram.summary(layout.order(), turn)),
            zugzwangs: zugzwangs.count / layout.order().exchanges(),
            zugzwang_examples: zugzwangs.examples(),
        };
        Table { digest: self.histogram.digest(), summary, wdl, dtz, grids }
    }
}

impl Table {
    /// The WDL file comes last, because it is what shows that a table is there.
    pub(crate) fn write(
        &self,
        folder: &Path,
        material: Material,
        rules: Rules,
    ) -> Result<(), Error> {
        for (kind, shards) in [(Kind::Dtz, &self.dtz), (Kind::Wdl, &self.wdl)] {
            let file = kind.file(folder, material, rules);
            write_file(&file, kind, self.digest, &self.summary, shards)?;
        }
        Ok(())
    }
}
