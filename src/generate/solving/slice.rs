//! Solves a *pawn slice*: one placement of the outer pawns, given those in which they stand further
//! on. A table without pawns is a single slice.

use std::io;
use std::sync::Mutex;

use antitb_rules::Color;
use antitb_tables::index::{Layout, LocalRow, Rows, TableRow};
use antitb_tables::planes::masks::squares_in_row;
use antitb_tables::planes::{Region, Row, Solved, Workers};
use borsh::BorshDeserialize;

use super::measure::{EarlyEnd, Measure};
use super::retrograde::Iteration;
use super::sets::StageSets;
use super::stage::{SliceSpace, Stage};
use super::task::TableTask;
use crate::counting::counts::TableCounts;
use crate::metric::Metric;
use crate::scratch::lock;
use crate::storing::checkpoint::TableCheckpoint;
use crate::storing::collector::Collector;
use crate::storing::stored_values::StoredValues;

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

/// What becomes of each solved stage.
#[derive(Clone, Copy)]
pub(crate) enum Recipient<'a> {
    /// It goes into the files, and the work is saved now and then.
    Files(&'a Collector<'a>, &'a TableCheckpoint<'a>),
    /// It is shown: always in the same order, or as threads finish it.
    Scan { show: &'a (dyn Fn(Stage<'_>) -> Result<(), EarlyEnd> + Sync), in_order: bool },
}

/// What every slice of a table needs.
pub(crate) struct SliceSolver<'a, M> {
    pub(crate) task: &'a TableTask<'a>,
    pub(crate) layout: &'a Layout,
    pub(crate) measure: &'a M,
    pub(crate) stages: Vec<Row>,
    pub(crate) recipient: Recipient<'a>,
}

impl<M: Measure> SliceSolver<'_, M> {
    /// Solves `rows` for their recipient. The `iterators` do the plies. Gives the values by side to
    /// move, as far as pawn moves lead there.
    pub(crate) fn solve(
        &self,
        rows: Rows,
        ahead: &Ahead<'_, M::Values>,
        iterators: Workers,
        space: &mut SliceSpace,
        counts: &mut TableCounts,
    ) -> Result<[M::Values; 2], EarlyEnd> {
        let TableTask { workers, scratch, .. } = *self.task;
        let region = Region { layout: self.layout, rows, simd: workers.simd };
        let is_kept = |turn| self.is_pushed_into(rows, turn) || self.measure.hands_over(turn);
        let mut values =
            Color::ALL.map(|turn| M::new_values(if is_kept(turn) { rows.count() } else { 0 }));
        let (chunks, of_earlier_stages, mut is_resumed) =
            (&region.chunks(), Mutex::default(), false);
        // In the first stage no inner pawn has a push, so what these hold does not count.
        let before_first = M::new_values(usize::from(self.stages.len() > 1));
        for (number, in_stage) in self.stages.iter().enumerate() {
            let sets = &StageSets::new(scratch);
            let stage = Stage { region, in_stage, chunks, sets, workers };
            let first = self.resume(sets, counts);
            is_resumed = first.is_some();
            if !is_resumed {
                let (earlier, new) = if number == 0 {
                    let [white, black] = &mut values;
                    let new = [(Color::White, white), (Color::Black, black)];
                    ([&before_first; 2], new.map(|(turn, new)| is_kept(turn).then_some(new)))
                } else {
                    (values.each_ref(), [None, None])
                };
                let [white, black] = [0, 1].map(|turn| Reachable {
                    rows,
                    earlier: earlier[turn],
                    ahead: &ahead[turn],
                });
                let found = self.measure.look_ahead(stage, [&white, &black], new, space)?;
                counts.histogram.extend(found);
            }
            self.iterate(Stage { workers: iterators, ..stage }, first, space, counts)?;
            for turn in Color::ALL.into_iter().filter(|&turn| is_kept(turn) && !is_resumed) {
                self.measure.enter_values(stage, turn, &mut values[turn as usize])?;
            }
            match self.recipient {
                Recipient::Files(collector, _) => {
                    self.store(stage, collector, &of_earlier_stages, counts)?
                }
                Recipient::Scan { show, .. } => show(stage)?,
            }
        }
        // A slice that is resumed has skipped the lookahead. It has no pawn, and so needs no values itself.
        if !is_resumed {
            self.measure.hand_over(region, &mut values);
        }
        for turn in Color::ALL.into_iter().filter(|&turn| !self.is_pushed_into(rows, turn)) {
            values[turn as usize] = M::new_values(0);
        }
        Ok(values)
    }

    /// Hands the collector what the files store. A slice with several stages is a single row, which
    /// waits for the last.
    fn store(
        &self,
        stage: Stage<'_>,
        collector: &Collector<'_>,
        of_earlier_stages: &Mutex<StoredValues>,
        counts: &mut TableCounts,
    ) -> io::Result<()> {
        let take = |block, stored| {
            if self.stages.len() == 1 {
                return collector.add(block, stored);
            }
            let mut all = lock(of_earlier_stages);
            all.append(&stored);
            let is_last = self.stages.last() == Some(stage.in_stage);
            if is_last { collector.add(block, std::mem::take(&mut all)) } else { Ok(()) }
        };
        let pick = |chunk| self.measure.pick_stored(stage, chunk, take);
        for zugzwangs in stage.workers.map(stage.chunks.to_vec(), pick) {
            counts.zugzwangs.merge(zugzwangs?);
        }
        Ok(())
    }

    /// Where a table without pawns is saved, between the plies of its one slice.
    fn checkpoint(&self) -> Option<&TableCheckpoint<'_>> {
        match self.recipient {
            Recipient::Files(_, checkpoint) if !self.layout.order().has_pawns() => Some(checkpoint),
            _ => None,
        }
    }

    /// Loads the saved work, and gives its next winner and ply.
    fn resume(&self, sets: &StageSets<'_>, counts: &mut TableCounts) -> Option<(Color, u16)> {
        let (winner, ply, histogram): (usize, _, _) = self.checkpoint()?.load(|saved| {
            let state = BorshDeserialize::deserialize_reader(saved)?;
            sets.0.load(saved).map(|()| state).inspect_err(|_| sets.0.clear())
        })?;
        counts.histogram = histogram;
        Some((Color::ALL[winner], ply))
    }

    /// Runs each winner's plies, or those from a `first` winner and ply on.
    fn iterate(
        &self,
        stage: Stage<'_>,
        first: Option<(Color, u16)>,
        space: &mut SliceSpace,
        counts: &mut TableCounts,
    ) -> io::Result<()> {
        let metric = self.task.metric;
        let first = first.unwrap_or((Color::White, metric.first_ply()));
        let keeps_wins = metric == Metric::Dtw || matches!(self.recipient, Recipient::Scan { .. });
        for winner in Color::ALL.into_iter().filter(|&winner| winner >= first.0) {
            let mut iteration = Iteration::new(stage, winner, (metric, keeps_wins), space)?;
            let mut ply = if winner == first.0 { first.1 } else { metric.first_ply() };
            while let Some(next) = iteration.step(ply, &mut counts.histogram)? {
                ply = next;
                if let Some(checkpoint) = self.checkpoint().filter(|saved| saved.is_due()) {
                    iteration.keep_unwon().and_then(|()| iteration.keep_the_rest())?;
                    checkpoint.save(&(winner as usize, ply, &counts.histogram, &stage.sets.0));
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
