//! Solves a table for its results and its distances to zeroing.
//!
//! The `lookahead` decides the first two plies, from the `zeroing` moves: captures, pushes, and
//! promotions, for which it reads the `promoted` tables. After the iteration, `results` reads the result
//! of each position back from the sets, and `stored` picks out those that the files need.

mod lookahead;
mod promoted;
pub(crate) mod results;
mod stored;
mod zeroing;

use std::cmp::Reverse;
use std::io;

use antitb_rules::{Color, Rules, Wdl};
use antitb_support::kernel;
use antitb_tables::Error;
use antitb_tables::index::{Layout, Order, Rows};
use antitb_tables::planes::{
    Captures, Half, Pushes, Region, Replies, RowValues, Solved, Values, Workers, Workspace,
};

use self::lookahead::Lookahead;
use self::promoted::unpack_lacking;
use self::results::ChunkResults;
use self::stored::pick_stored;
use self::zeroing::{Stalemates, Zeroing};
use crate::counting::histogram::Bin;
use crate::counting::zugzwangs::Zugzwangs;
use crate::planning::handovers::PawnSide;
use crate::planning::memory;
use crate::planning::promoting::Promoting;
use crate::solving::handover::Delivery;
use crate::solving::measure::{EarlyEnd, Measure};
use crate::solving::promotion::Promotion;
use crate::solving::stage::{SliceSpace, Stage};
use crate::solving::task::TableTask;
use crate::storing::stored_values::StoredValues;

/// The moves that lead out of a table, by side to move.
pub(crate) struct Dtz {
    rules: Rules,
    pub(crate) captures: [Captures; 2],
    promotions: [Vec<Promotion>; 2],
    deliveries: Vec<Delivery>,
    workers: Workers,
}

impl Dtz {
    pub(crate) fn new(task: &TableTask<'_>, layout: &Layout) -> Result<Dtz, Error> {
        let (order, workers) = (layout.order(), task.workers);
        let sides = Color::ALL.map(|turn| PawnSide { table: task.material, turn });
        let is_small = task.material.men() <= memory::SMALL_MEN;
        if task.threads > 1 && is_small && !sides.iter().any(|side| task.handovers.has(side)) {
            read_ahead(task, order)?;
        }
        // Promotions come first, because they need the most memory for a while.
        let promotions = |side: PawnSide| {
            let all = Promoting::all(order, side.turn).into_iter();
            let mut all =
                Vec::from_iter(all.map(|pawns| Promotion::new(layout, pawns, workers.simd)));
            task.handovers.take(side, |handed| handed.lower(&mut all, workers.simd));
            all.iter_mut().try_for_each(|one| unpack_lacking(one, order, task)).map(|()| all)
        };
        let promotions = [promotions(sides[0])?, promotions(sides[1])?];
        let (captures, deliveries) = (task.captures(order)?, task.handovers.deliveries(layout));
        Ok(Dtz { rules: task.rules, captures, promotions, deliveries, workers })
    }

    /// The captures of one side throughout a stage, if the other has a piece whose moves they answer.
    fn replies<'a>(
        &self,
        Stage { region, chunks, workers, .. }: Stage<'_>,
        turn: Color,
        planes: &'a mut Workspace,
    ) -> Option<Replies<'a>> {
        let (captures, is_needed) =
            (&self.captures[turn as usize], region.layout.order().has_piece(!turn));
        is_needed.then(|| Replies::new(&region, captures, planes, chunks, workers))
    }
}

/// Unpacks all small tables that will be read. One thread does each, so the few that are needed
/// at any one time would leave threads idle.
fn read_ahead(task: &TableTask<'_>, order: &Order) -> Result<(), Error> {
    let mut halves = memory::halves_read(order);
    // Those with pawns take longest.
    halves.sort_by_key(|half| Reverse(half.table.pawns()));
    task.workers.in_lanes(task.threads, halves, |(), half| task.cache.get(half).map(drop))
}

impl Measure for Dtz {
    type Values = Values;

    fn new_values(rows: usize) -> Values {
        Values::unset(rows)
    }

    fn look_ahead(
        &self,
        stage @ Stage { region, chunks, sets, workers, in_stage }: Stage<'_>,
        solved: [&dyn Solved; 2],
        mut new: [Option<&mut Values>; 2],
        space: &mut SliceSpace,
    ) -> Result<Vec<Bin>, EarlyEnd> {
        let (layout, simd) = (region.layout, workers.simd);
        let stalemates = Color::ALL.map(|turn| {
            let result = layout.order().stalemate(self.rules, turn);
            Stalemates::find(
                (&region, chunks, workers),
                in_stage,
                (turn, &self.captures[turn as usize]),
                result,
            )
        });
        let sides = Color::ALL.map(|turn| {
            let [own, other] = [turn as usize, !turn as usize];
            let pushes = Pushes {
                layout,
                turn,
                replies: &self.captures[other],
                solved: solved[other],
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
        let (SliceSpace { planes, more_planes, for_pawns, .. }, mut bins) = (space, Vec::new());
        let mut run =
            |turn: Color, own_captures: Option<&Replies<'_>>, replies: Option<&Replies<'_>>| {
                let [own, other] = [turn, !turn].map(|side| &sides[side as usize]);
                let is_stored = Half::turns(layout.order().material()).contains(&turn);
                let lookahead = Lookahead {
                    own,
                    other,
                    is_stored,
                    own_captures,
                    replies,
                    in_stage,
                    chunks,
                    workers,
                };
                let new = new[turn as usize].take();
                lookahead.run(for_pawns, sets, new).map(|found| bins.extend(found))
            };
        if memory::is_small_region(region.rows.count()) {
            let (white, black) = (
                self.replies(stage, Color::White, planes),
                self.replies(stage, Color::Black, more_planes),
            );
            run(Color::White, white.as_ref(), black.as_ref())?;
            run(Color::Black, black.as_ref(), white.as_ref())?;
        } else {
            for turn in Color::ALL {
                run(turn, None, self.replies(stage, !turn, planes).as_ref())?;
            }
        }
        Ok(bins)
    }

    /// The lookahead has entered the captures, and left all other positions as won.
    fn enter_values(&self, stage: Stage<'_>, turn: Color, values: &mut Values) -> io::Result<()> {
        let region = stage.region;
        let results = values.rewrite(stage.chunks, stage.workers, |chunk, part| {
            let results = ChunkResults::read(stage.sets, chunk, turn)?;
            let (mut results, mut solved) = (results.rows(), RowValues::won());
            kernel!(region.simd, enter_values, || for row in chunk.iter() {
                results.read(region.rows.local(row), &mut solved, |_, _| ());
                part.lower(region.rows.local(row), &solved);
            });
            Ok(())
        });
        results.into_iter().collect()
    }

    fn hands_over(&self, turn: Color) -> bool {
        self.deliveries.iter().any(|delivery| delivery.turn == turn)
    }

    fn hand_over(&self, slice: Region<'_>, values: &mut [Values; 2]) {
        for (turn, values) in Color::ALL.into_iter().zip(values) {
            let mut are_exchanged = false;
            for delivery in self.deliveries.iter().filter(|delivery| delivery.turn == turn) {
                delivery.hand_over(slice, (values, &mut are_exchanged), self.workers);
            }
            // The other side's pawn moves read them yet.
            if are_exchanged && slice.layout.order().has_pawn(!turn) {
                values.exchange_inner_men(slice.rows, slice.simd);
            }
        }
    }

    fn pick_stored(
        &self,
        stage: Stage<'_>,
        chunk: Rows,
        take: impl Fn(Rows, StoredValues) -> io::Result<()>,
    ) -> io::Result<Zugzwangs> {
        pick_stored(stage, chunk, take)
    }
}
