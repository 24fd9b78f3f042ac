//! Solves a *pawn slice*: one placement of the outer pawns, given those in which they stand further
//! on. A table without pawns is a single slice.

use std::io;
use std::sync::Mutex;

use antitb_rules::Color;
use antitb_support::stored_as;
use antitb_tables::index::{Layout, LocalRow, Rows, TableRow};
use antitb_tables::planes::masks::{squares_in_row, standing};
use antitb_tables::planes::{Region, Row, Solved, Workers};
use borsh::BorshDeserialize;

use crate::checkpoint::Checkpoint;
use crate::collector::Collector;
use crate::histogram::Histogram;
use crate::lookahead::SliceSpace;
use crate::measure::{Halt, Measure, Metric};
use crate::retrograde::{Field, Iteration};
use crate::scratch::lock;
use crate::sets::Sets;
use crate::stored::StoredValues;
use crate::table::Request;
use crate::zugzwangs::Zugzwangs;

/// A pawn stands on one of so many ranks.
const PAWN_RANKS: usize = 6;

/// By side to move, the other slices that a pawn move leads to, in the order of their rows.
pub(crate) type Ahead<'a, V> = [Vec<(Rows, &'a V)>; 2];

/// Where a push from a slice leads: an inner pawn's to an earlier stage, and any other ahead.
struct Reachable<'a, V> {
    rows: Rows,
    earlier: &'a V,
    ahead: &'a dyn Solved<V>,
}

impl<V: Sync> Solved<V> for Reachable<'_, V> {
    fn find(&self, row: TableRow) -> (&V, LocalRow) {
        if self.rows.contains(row) {
            (self.earlier, self.rows.local(row))
        } else {
            self.ahead.find(row)
        }
    }
}

/// What a file's summary says of some slices.
#[derive(Default, Clone)]
pub(crate) struct Census {
    pub(crate) histogram: Histogram,
    pub(crate) zugzwangs: Zugzwangs,
}

stored_as!(Census { histogram, zugzwangs });

impl Census {
    pub(crate) fn merge(&mut self, other: Census) {
        self.histogram.extend(other.histogram.bins());
        self.zugzwangs.merge(other.zugzwangs);
    }
}

/// What becomes of each solved stage.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// It goes into the files, and the work is saved now and then.
    Files(&'a Collector<'a>, &'a Checkpoint<'a>),
    /// It is shown: always in the same order, or as threads finish it.
    Survey { show: &'a (dyn Fn(Field<'_>) -> Result<(), Halt> + Sync), in_order: bool },
}

/// What every slice of a table needs.
pub(crate) struct Solver<'a, M> {
    pub(crate) request: &'a Request<'a>,
    pub(crate) layout: &'a Layout,
    pub(crate) measure: &'a M,
    pub(crate) stages: Vec<Row>,
    pub(crate) purpose: Purpose<'a>,
}

/// The parts of every row, in the order in which to solve them.
///
/// A table with fewer than two pieces has pawns as inner men, whose moves stay within a row. Its
/// stage `n` has the placements in which those pawns are, together, `n` steps short of their
/// seventh ranks. Any other table has a single stage.
pub(crate) fn stages(layout: &Layout) -> Vec<Row> {
    let (order, mut stages) = (layout.order(), vec![Row::FULL]);
    let inner_men = [order.row_man(), order.word_man()];
    for pawn in inner_men.into_iter().filter(|&slot| order[slot].is_pawn()) {
        let mut split = vec![Row::EMPTY; stages.len() + PAWN_RANKS - 1];
        for short in 0..PAWN_RANKS {
            let rank = order[pawn].color.rank_mask((PAWN_RANKS - short) as u8);
            let there = standing(layout, layout.rows().first(), pawn, rank);
            for (part, stage) in split[short..].iter_mut().zip(&stages) {
                *part |= &stage.and(&there);
            }
        }
        stages = split;
    }
    stages
}

impl<M: Measure> Solver<'_, M> {
    /// Solves `rows` for their purpose. The `iterators` do the plies. Gives the values by side to
    /// move, as far as pawn moves lead there.
    pub(crate) fn solve(
        &self,
        rows: Rows,
        ahead: &Ahead<'_, M::Values>,
        iterators: Workers,
        space: &mut SliceSpace,
        census: &mut Census,
    ) -> Result<[M::Values; 2], Halt> {
        let Request { workers, scratch, .. } = *self.request;
        let region = Region { layout: self.layout, rows, simd: workers.simd };
        let (chunks, is_kept) = (&region.chunks(), |turn| self.is_pushed_into(rows, turn));
        let mut values =
            Color::ALL.map(|turn| M::new_values(if is_kept(turn) { rows.count() } else { 0 }));
        let of_earlier_stages = Mutex::default();
        for (number, stage) in self.stages.iter().enumerate() {
            let sets = &Sets::new(scratch);
            let field = Field { region, stage, chunks, sets, workers };
            let first = self.resume(sets, census);
            if first.is_none() {
                let [white, black] = [0, 1].map(|turn| Reachable {
                    rows,
                    earlier: &values[turn],
                    ahead: &ahead[turn],
                });
                census.histogram.extend(self.measure.look_ahead(field, [&white, &black], space)?);
            }
            self.iterate(Field { workers: iterators, ..field }, first, space, census)?;
            for turn in Color::ALL.into_iter().filter(|&turn| is_kept(turn)) {
                self.measure.enter_values(field, turn, number == 0, &mut values[turn as usize])?;
            }
            match self.purpose {
                Purpose::Files(collector, _) => {
                    self.store(field, collector, &of_earlier_stages, census)?
                }
                Purpose::Survey { show, .. } => show(field)?,
            }
        }
        Ok(values)
    }

    /// Hands the collector what the files store. A slice with several stages is a single row, which
    /// waits for the last.
    fn store(
        &self,
        field: Field<'_>,
        collector: &Collector<'_>,
        of_earlier_stages: &Mutex<StoredValues>,
        census: &mut Census,
    ) -> io::Result<()> {
        let take = |block, stored| {
            if self.stages.len() == 1 {
                return collector.add(block, stored);
            }
            let mut all = lock(of_earlier_stages);
            all.append(&stored);
            let is_last = self.stages.last() == Some(field.stage);
            if is_last { collector.add(block, std::mem::take(&mut all)) } else { Ok(()) }
        };
        let pick = |chunk| self.measure.pick_stored(field, chunk, take);
        for zugzwangs in field.workers.map(field.chunks.to_vec(), pick) {
            census.zugzwangs.merge(zugzwangs?);
        }
        Ok(())
    }

    /// Where a table without pawns is saved, between the plies of its one slice.
    fn checkpoint(&self) -> Option<&Checkpoint<'_>> {
        match self.purpose {
            Purpose::Files(_, checkpoint) if !self.layout.order().has_pawns() => Some(checkpoint),
            _ => None,
        }
    }

    /// Loads the saved work, and gives its next winner and ply.
    fn resume(&self, sets: &Sets<'_>, census: &mut Census) -> Option<(Color, u16)> {
        let (winner, ply, histogram): (usize, _, _) = self.checkpoint()?.load(|saved| {
            let state = BorshDeserialize::deserialize_reader(saved)?;
            sets.0.load(saved).map(|()| state).inspect_err(|_| sets.0.clear())
        })?;
        census.histogram = histogram;
        Some((Color::ALL[winner], ply))
    }

    /// Runs each winner's plies, or those from a `first` winner and ply on.
    fn iterate(
        &self,
        field: Field<'_>,
        first: Option<(Color, u16)>,
        space: &mut SliceSpace,
        census: &mut Census,
    ) -> io::Result<()> {
        let metric = self.request.metric;
        let first = first.unwrap_or((Color::White, metric.first_ply()));
        let keeps_wins = metric == Metric::Dtw || matches!(self.purpose, Purpose::Survey { .. });
        for winner in Color::ALL.into_iter().filter(|&winner| winner >= first.0) {
            let mut iteration = Iteration::new(field, winner, (metric, keeps_wins), space)?;
            let mut ply = if winner == first.0 { first.1 } else { metric.first_ply() };
            while let Some(next) = iteration.step(ply, &mut census.histogram)? {
                ply = next;
                if let Some(checkpoint) = self.checkpoint().filter(|saved| saved.is_due()) {
                    iteration.keep_unwon().and_then(|()| iteration.keep_the_rest())?;
                    checkpoint.save(&(winner as usize, ply, &census.histogram, &field.sets.0));
                }
            }
            iteration.keep_unwon()?;
        }
        Ok(())
    }

    /// Whether a pawn move can lead into the slice, and leave `turn` to move.
    fn is_pushed_into(&self, rows: Rows, turn: Color) -> bool {
        let has_moved =
            |pawn| squares_in_row(self.layout, rows.first(), pawn) & !(!turn).rank_mask(1) != 0;
        self.layout.order().pawn_slots(!turn).any(has_moved)
    }
}
