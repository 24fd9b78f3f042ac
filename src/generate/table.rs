//! Solves one table, slice by slice, and encodes it as it goes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use antitb_rules::{Color, Material, Rules};
use antitb_support::stored_as;
use antitb_tables::Error;
use antitb_tables::format::{self, Kind, SideSummary, Summary};
use antitb_tables::index::{Key, Layout, Order};
use antitb_tables::planes::pushes::Pushes;
use antitb_tables::planes::{Captures, Grid, Half, Level, Source, Values, Workers, digest};

use super::checkpoint::Checkpoint;
use super::encode::{encode_shard, write_file};
use super::harvest::{Harvest, Zugzwangs};
use super::slice::{Finished, Solver};
use super::tally::{Batch, Tally};
use crate::encode::{Entry, Shards};

/// A solved table, ready to be written.
pub(super) struct Table {
    digest: u64,
    summary: Summary,
    wdl: Shards,
    dtz: Shards,
    /// The halves that were asked for, unless the work was resumed.
    pub(super) grids: Vec<Grid>,
}

impl Table {
    /// The WDL file comes last, because it is what shows that a table is there.
    pub(super) fn write(
        &self,
        folder: &Path,
        material: Material,
        rules: Rules,
    ) -> Result<(), Error> {
        [(Kind::Dtz, &self.dtz), (Kind::Wdl, &self.wdl)].into_iter().try_for_each(
            |(kind, shards)| {
                write_file(
                    &kind.file(folder, material, rules),
                    kind,
                    self.digest,
                    &self.summary,
                    shards,
                )
            },
        )
    }
}

/// A hook through which tests spoil what is about to be encoded.
pub(super) type Edit<'a> = &'a (dyn Fn(Kind, Key, Color, &mut [Entry]) + Sync);

pub(super) struct Request<'a> {
    pub(super) material: Material,
    pub(super) rules: Rules,
    pub(super) source: Source<'a>,
    pub(super) workers: Workers,
    /// The sides to move whose values to return unpacked too, for tables that will need them.
    pub(super) keep: &'a [Color],
    /// Told the share of the table that each piece of work finishes.
    pub(super) progress: &'a (dyn Fn(f64) + Sync),
    pub(super) checkpoint: &'a Checkpoint<'a>,
    pub(super) edit: Option<Edit<'a>>,
}

/// What the slices leave behind.
#[derive(Default)]
pub(super) struct Output {
    /// Parts of the shards that span several slices, by shard and then by first row.
    pub(super) waiting: BTreeMap<usize, (usize, BTreeMap<usize, Harvest>)>,
    pub(super) wdl: Shards,
    pub(super) dtz: Shards,
    pub(super) zugzwangs: Zugzwangs,
}

stored_as!(Output { waiting, wdl, dtz, zugzwangs });

pub(super) fn solve(request: &Request<'_>) -> Result<Table, Error> {
    let Request { material, rules, source, workers, checkpoint, .. } = *request;
    let layout = Layout::new(Order::of(material));
    let captures = [
        Captures::new(&layout, Color::White, source, workers)?,
        Captures::new(&layout, Color::Black, source, workers)?,
    ];
    let pushes =
        |turn: Color| Pushes::new(&layout, turn, &captures[!turn as usize], source, workers);
    let pushes = [pushes(Color::White)?, pushes(Color::Black)?];
    let solver = Solver { layout: &layout, rules, captures: &captures, pushes };

    let shard_men = format::shard_men(layout.order());
    let shards = layout.runs(0..layout.rows(), shard_men);
    // Without pawns a table is one slice, saved between its plies. Others are saved between waves.
    let has_pawns = layout.order().has_pawns();
    let saved = has_pawns.then(|| checkpoint.load()).flatten();
    let (skipped, output, batches, mut ahead): (usize, Output, Vec<Batch>, Vec<Finished>) =
        saved.unwrap_or_default();
    let (mut output, mut tally, mut behind) = (Mutex::new(output), Tally::default(), Vec::new());
    tally.extend(batches);
    let keep = if skipped == 0 { request.keep } else { &[] };
    for (wave, (advance, slices)) in slices_by_advance(&layout).into_iter().rev().enumerate() {
        if wave < skipped {
            let rows: usize = slices.iter().map(Range::len).sum();
            (request.progress)(rows as f64 / layout.rows() as f64);
            continue;
        }
        let fine = ahead.iter().any(|slice| slice.values.iter().any(Values::is_fine));
        // Threads that have slices of their own need not share the many short plies of one.
        let parallel = workers.parallel && slices.len() < 2 * rayon::current_num_threads();
        let solved = workers.map(slices, |rows| {
            let (solvers, own) =
                (Workers { parallel, ..workers }, (!has_pawns).then_some(checkpoint));
            let slice = solver.solve(rows.clone(), &ahead, fine, solvers, own);
            workers.map(layout.runs(rows.clone(), shard_men), |part| {
                let shard = &shards[shards.partition_point(|shard| shard.end <= part.start)];
                deliver(request, &layout, shard, &part, slice.harvest(part.clone()), &output);
                (request.progress)(part.len() as f64 / layout.rows() as f64);
            });
            (Finished { rows, values: slice.sides.map(|side| side.values) }, slice.batches)
        });
        // The next slices are one step further back, and only a double step reaches past these.
        let passed =
            ahead.extract_if(.., |slice| advance_of(&layout, slice.rows.start) > advance + 1);
        behind.extend(passed.filter(|_| !keep.is_empty()));
        for (slice, batches) in solved {
            ahead.push(slice);
            tally.extend(batches);
        }
        ahead.sort_unstable_by_key(|slice| slice.rows.start);
        if has_pawns {
            let output = &*output.get_mut().expect("no worker panicked");
            checkpoint.save_if_due(&(wave + 1, output, Vec::from_iter(tally.batches()), &ahead));
        }
    }
    drop(solver);

    behind.append(&mut ahead);
    let grids = join(&layout, behind, keep, workers);
    let Output { wdl, dtz, zugzwangs, .. } = output.into_inner().expect("no worker panicked");
    let digest =
        digest::finish(tally.batches().fold(0, |sum, batch| sum.wrapping_add(batch.digest)));
    Ok(Table { digest, summary: summarize(layout.order(), &tally, zugzwangs), wdl, dtz, grids })
}

/// The ranks that the outer pawns have gone, together.
fn advance_of(layout: &Layout, row: usize) -> u8 {
    let outer = layout.order().men()[..layout.order().outer()].iter().zip(layout.placement(row));
    outer
        .filter(|(man, _)| man.is_pawn())
        .map(|(man, square)| man.color.relative_rank(square / 8))
        .sum()
}

/// Slices of equal advance don't depend on each other.
fn slices_by_advance(layout: &Layout) -> BTreeMap<u8, Vec<Range<usize>>> {
    let outer_pawns = layout.order().material().pawns().min(layout.order().outer());
    let mut slices = BTreeMap::<_, Vec<_>>::new();
    for rows in layout.runs(0..layout.rows(), outer_pawns) {
        slices.entry(advance_of(layout, rows.start)).or_default().push(rows);
    }
    slices
}

/// Takes one part of a shard, and encodes the shard if that was its last.
fn deliver(
    request: &Request<'_>,
    layout: &Layout,
    shard: &Range<usize>,
    part: &Range<usize>,
    mut harvest: Harvest,
    output: &Mutex<Output>,
) {
    let lock = || output.lock().expect("no worker panicked");
    let parts = {
        let mut output = lock();
        output.zugzwangs.merge(std::mem::take(&mut harvest.zugzwangs));
        let (rows, parts) = output.waiting.entry(shard.start).or_default();
        *rows += part.len();
        parts.insert(part.start, harvest);
        if *rows < shard.len() {
            return;
        }
        output.waiting.remove(&shard.start).unwrap_or_default().1
    };
    let mut parts = parts.into_values();
    let mut whole = parts.next().unwrap_or_default();
    for part in parts {
        for (all, more) in
            whole.wdl.iter_mut().chain(&mut whole.dtz).zip(part.wdl.iter().chain(&part.dtz))
        {
            all.extend_from_slice(more);
        }
    }
    let first = layout.key(shard.start);
    for &turn in Half::turns(request.material) {
        let number = format::shard_number(layout.order(), first, turn);
        let [wdl, dtz] =
            [(Kind::Wdl, &mut whole.wdl), (Kind::Dtz, &mut whole.dtz)].map(|(kind, entries)| {
                let entries = &mut entries[turn as usize];
                if let Some(edit) = request.edit {
                    edit(kind, first, turn, entries);
                }
                encode_shard(entries, request.workers.simd)
            });
        let mut output = lock();
        output.wdl.insert(number, wdl);
        output.dtz.insert(number, dtz);
    }
}

/// Puts the slices together as whole grids.
fn join(
    layout: &Layout,
    mut slices: Vec<Finished>,
    turns: &[Color],
    workers: Workers,
) -> Vec<Grid> {
    if let [_] = slices[..] {
        let sides = slices.remove(0).values.into_iter().zip(Color::ALL);
        return sides
            .filter(|side| turns.contains(&side.1))
            .map(|(values, _)| Grid { layout: layout.clone(), values })
            .collect();
    }
    slices.sort_unstable_by_key(|slice| slice.rows.start);
    let grids = turns.iter().map(|&turn| {
        let fine = slices.iter().any(|slice| slice.values[turn as usize].is_fine());
        let mut values = Values::new(layout.rows(), fine);
        workers.fill(values.planes.iter_mut().map(|plane| &mut plane[..]), |row, out| {
            let slice = &slices[slices.partition_point(|slice| slice.rows.end <= row)];
            for (out, &level) in out.iter_mut().zip(Level::all(fine)) {
                **out = slice.values[turn as usize].at_least(level)[row - slice.rows.start];
            }
        });
        Grid { layout: layout.clone(), values }
    });
    grids.collect()
}

fn summarize(order: &Order, tally: &Tally, zugzwangs: Zugzwangs) -> Summary {
    let exchanges = order.exchanges();
    let sides = Color::ALL.map(|turn| {
        let batches = || tally.batches().filter(move |batch| batch.turn == turn);
        SideSummary {
            counts: batches().map(|batch| (batch.value, batch.count / exchanges)).collect(),
            longest_win: batches()
                .filter(|batch| batch.value.dtz > 0)
                .last()
                .map(|batch| batch.example),
        }
    });
    Summary {
        sides,
        zugzwangs: zugzwangs.count / exchanges,
        zugzwang_examples: zugzwangs.examples.into_iter().map(|example| example.1).collect(),
    }
}
