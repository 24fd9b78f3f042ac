//! Solves a *pawn slice*: one placement of the outer pawns, given those in which they stand further
//! on. A table without pawns is a single slice.

use std::io;
use std::sync::Mutex;

use antitb_rules::{Color, Wdl};
use antitb_support::{kernel, stored_as};
use antitb_tables::index::{Layout, LocalRow, Rows, TableRow};
use antitb_tables::planes::masks::{squares_in_row, standing};
use antitb_tables::planes::{
    Captured, Captures, Pushes, Region, Row, RowValues, Solved, Values, Workers,
};
use borsh::BorshDeserialize;

use crate::collector::Collector;
use crate::histogram::Histogram;
use crate::lookahead::{Lookahead, SliceSpace};
use crate::outcome::Outcome;
use crate::promotions::Promotion;
use crate::retrograde::{FIRST_PLY, Field, Iteration};
use crate::scratch::lock;
use crate::sets::Sets;
use crate::stored::{StoredValues, pick_stored};
use crate::table::Request;
use crate::zeroing::{Stalemates, Zeroing};
use crate::zugzwangs::Zugzwangs;

/// A pawn stands on one of so many ranks.
const PAWN_RANKS: usize = 6;

/// The values of a slice by side to move, as far as pawn moves lead there.
pub(crate) type SliceValues = [Values; 2];

/// By side to move, the other slices that a pawn move leads to, in the order of their rows.
pub(crate) type Ahead<'a> = [Vec<(Rows, &'a Values)>; 2];

/// Where a push from a slice leads: an inner pawn's to an earlier stage, and any other ahead.
struct Reachable<'a> {
    rows: Rows,
    earlier: &'a Values,
    ahead: &'a dyn Solved,
}

impl Solved for Reachable<'_> {
    fn find(&self, row: TableRow) -> (&Values, LocalRow) {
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

/// What every slice of a table needs.
pub(crate) struct Solver<'a> {
    pub(crate) request: &'a Request<'a>,
    pub(crate) layout: &'a Layout,
    /// By side to move.
    pub(crate) captures: [Captures; 2],
    pub(crate) promotions: [Vec<Promotion>; 2],
    pub(crate) stages: Vec<Row>,
    pub(crate) collector: &'a Collector<'a>,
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

impl Solver<'_> {
    /// Solves `rows`, and hands the collector what its files store. The `iterators` do the plies.
    pub(crate) fn solve(
        &self,
        rows: Rows,
        ahead: &Ahead<'_>,
        iterators: Workers,
        space: &mut SliceSpace,
        census: &mut Census,
    ) -> io::Result<SliceValues> {
        let Request { workers, scratch, .. } = *self.request;
        let region = Region { layout: self.layout, rows, simd: workers.simd };
        let (chunks, is_kept) = (&region.chunks(), |turn| self.is_pushed_into(rows, turn));
        let mut values =
            Color::ALL.map(|turn| Values::new(if is_kept(turn) { rows.count() } else { 0 }));
        // A slice with several stages is a single row.
        let of_all_stages = Mutex::new(StoredValues::default());
        let take = |block, stored| match self.stages.len() {
            1 => self.collector.add(block, stored),
            _ => {
                lock(&of_all_stages).append(&stored);
                Ok(())
            }
        };
        for stage in &self.stages {
            let sets = &Sets::new(scratch);
            let field = Field { region, chunks, sets, workers };
            let first = self.resume(sets, census);
            if first.is_none() {
                self.look_ahead(field, stage, ahead, &values, space, census)?;
            }
            self.iterate(Field { workers: iterators, ..field }, first, space, census)?;
            for turn in Color::ALL.into_iter().filter(|&turn| is_kept(turn)) {
                self.enter_values(field, stage, turn, &mut values[turn as usize])?;
            }
            for zugzwangs in workers.map(chunks.clone(), |chunk| pick_stored(field, chunk, take)) {
                census.zugzwangs.merge(zugzwangs?);
            }
        }
        if self.stages.len() > 1 {
            self.collector.add(rows, std::mem::take(&mut lock(&of_all_stages)))?;
        }
        Ok(values)
    }

    /// Loads the saved work on a table without pawns, and gives its next winner and ply.
    fn resume(&self, sets: &Sets<'_>, census: &mut Census) -> Option<(Color, u16)> {
        let checkpoint =
            Some(self.request.checkpoint).filter(|_| !self.layout.order().has_pawns())?;
        let (winner, ply, histogram): (usize, _, _) = checkpoint.load(|saved| {
            let state = BorshDeserialize::deserialize_reader(saved)?;
            sets.0.load(saved).map(|()| state).inspect_err(|_| sets.0.clear())
        })?;
        census.histogram = histogram;
        Some((Color::ALL[winner], ply))
    }

    /// `earlier` has the values of the slice's earlier stages.
    fn look_ahead(
        &self,
        Field { region, chunks, sets, workers }: Field<'_>,
        stage: &Row,
        ahead: &Ahead<'_>,
        earlier: &SliceValues,
        space: &mut SliceSpace,
        census: &mut Census,
    ) -> io::Result<()> {
        let (layout, rows, simd) = (self.layout, region.rows, workers.simd);
        let stalemates = Color::ALL.map(|turn| {
            let result = layout.order().stalemate(self.request.rules, turn);
            Stalemates::find(
                (&region, chunks, workers),
                stage,
                (turn, &self.captures[turn as usize]),
                result,
            )
        });
        let solved =
            [0, 1].map(|turn| Reachable { rows, earlier: &earlier[turn], ahead: &ahead[turn] });
        let sides = Color::ALL.map(|turn| {
            let [own, other] = [turn as usize, !turn as usize];
            let pushes = Pushes {
                layout,
                turn,
                replies: &self.captures[other],
                solved: &solved[other],
                simd,
            };
            Zeroing {
                region,
                turn,
                captures: &self.captures[own],
                pushes: layout.order().has_pawn(turn).then_some(pushes),
                promotions: &self.promotions[own],
                stalemates: &stalemates[own],
                mates: stalemates[other].with_result(Wdl::Loss),
            }
        });
        for [own, other] in [[&sides[0], &sides[1]], [&sides[1], &sides[0]]] {
            census
                .histogram
                .extend(Lookahead { own, other, stage, chunks, workers }.run(space, sets)?);
        }
        Ok(())
    }

    /// Runs each winner's plies, or those from a `first` winner and ply on.
    fn iterate(
        &self,
        field: Field<'_>,
        first: Option<(Color, u16)>,
        space: &mut SliceSpace,
        census: &mut Census,
    ) -> io::Result<()> {
        let (first, checkpoint) =
            (first.unwrap_or((Color::White, FIRST_PLY)), self.request.checkpoint);
        for winner in Color::ALL.into_iter().filter(|&winner| winner >= first.0) {
            let mut iteration = Iteration::new(field, winner, &mut space.planes)?;
            let mut ply = if winner == first.0 { first.1 } else { FIRST_PLY };
            while let Some(next) = iteration.step(ply, &mut census.histogram)? {
                ply = next;
                if !self.layout.order().has_pawns() && checkpoint.is_due() {
                    iteration.keep_unwon().and_then(|()| iteration.keep_endangered())?;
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

    /// Adds a solved stage to one side's values.
    fn enter_values(
        &self,
        field: Field<'_>,
        stage: &Row,
        turn: Color,
        values: &mut Values,
    ) -> io::Result<()> {
        let (region, is_first) = (field.region, *stage == self.stages[0]);
        values.rewrite(field.chunks, field.workers, |chunk, part| {
            let outcome = Outcome::read(field.sets, chunk, turn)?;
            let (mut outcome, mut solved, mut captured) =
                (outcome.rows(), RowValues::won(), Captured::default());
            kernel!(region.simd, enter_values, || for row in chunk.iter() {
                self.captures[turn as usize].evaluate(&self.layout.placement(row), &mut captured);
                let Captured { quiet, values, .. } = &mut captured;
                let row = region.rows.local(row);
                outcome.read(row, &mut solved, |_, _| ());
                let before = (!is_first).then(|| part.get(row));
                values.update(
                    solved.has_cursed()
                        || before.as_ref().is_some_and(|before| before.has_cursed()),
                    #[inline(always)]
                    |level, values| {
                        *values |= &quiet.and(solved.at_least(level));
                        if let Some(before) = before.as_ref().map(|before| before.at_least(level)) {
                            values.update(|i, bits| bits & stage[i] | before[i] & !stage[i]);
                        }
                    },
                );
                part.set(row, values);
            });
            Ok(())
        })
    }
}
