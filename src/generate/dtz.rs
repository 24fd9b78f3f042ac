//! A table's results and distances to zeroing, as a [`Measure`].

use std::cmp::Reverse;
use std::io;

use antitb_rules::{Color, Rules, Wdl};
use antitb_support::kernel;
use antitb_tables::Error;
use antitb_tables::index::{Order, Rows};
use antitb_tables::planes::{Captured, Captures, Pushes, RowValues, Solved, Values};

use crate::histogram::Bin;
use crate::lookahead::{Lookahead, SliceSpace};
use crate::measure::{Halt, Measure};
use crate::memory;
use crate::outcome::Outcome;
use crate::promotions::{Promoting, Promotion};
use crate::retrograde::Field;
use crate::stored::{StoredValues, pick_stored};
use crate::table::Request;
use crate::zeroing::{Stalemates, Zeroing};
use crate::zugzwangs::Zugzwangs;

/// The moves that lead out of a table, by side to move.
pub(crate) struct Dtz {
    rules: Rules,
    pub(crate) captures: [Captures; 2],
    promotions: [Vec<Promotion>; 2],
}

impl Dtz {
    pub(crate) fn new(request: &Request<'_>, order: &Order) -> Result<Dtz, Error> {
        if request.threads > 1 && request.material.men() <= memory::SMALL_MEN {
            read_ahead(request, order)?;
        }
        // Promotions come first, because they need the most memory for a while.
        let promotions = |turn| -> Result<Vec<_>, Error> {
            Promoting::all(order, turn)
                .into_iter()
                .map(|pawns| Promotion::new(order, pawns, request))
                .collect()
        };
        let promotions = [promotions(Color::White)?, promotions(Color::Black)?];
        Ok(Dtz { rules: request.rules, captures: request.captures(order)?, promotions })
    }
}

/// Unpacks all small tables that will be read. One thread does each, so the few that are needed
/// at any one time would leave threads idle.
fn read_ahead(request: &Request<'_>, order: &Order) -> Result<(), Error> {
    let mut halves = memory::halves_read(order);
    // Those with pawns take longest.
    halves.sort_by_key(|half| Reverse(half.table.pawns()));
    request.workers.in_lanes(request.threads, halves, |(), half| request.cache.get(half).map(drop))
}

impl Measure for Dtz {
    type Values = Values;

    fn new_values(rows: usize) -> Values {
        Values::new(rows)
    }

    fn look_ahead(
        &self,
        Field { region, chunks, sets, workers, stage }: Field<'_>,
        solved: [&dyn Solved; 2],
        space: &mut SliceSpace,
    ) -> Result<Vec<Bin>, Halt> {
        let (layout, simd) = (region.layout, workers.simd);
        let stalemates = Color::ALL.map(|turn| {
            let result = layout.order().stalemate(self.rules, turn);
            Stalemates::find(
                (&region, chunks, workers),
                stage,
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
        let mut bins = Vec::new();
        for [own, other] in [[&sides[0], &sides[1]], [&sides[1], &sides[0]]] {
            bins.extend(Lookahead { own, other, stage, chunks, workers }.run(space, sets)?);
        }
        Ok(bins)
    }

    fn enter_values(
        &self,
        field: Field<'_>,
        turn: Color,
        is_first: bool,
        values: &mut Values,
    ) -> io::Result<()> {
        let Field { region, stage, .. } = field;
        values.rewrite(field.chunks, field.workers, |chunk, part| {
            let outcome = Outcome::read(field.sets, chunk, turn)?;
            let (mut outcome, mut solved, mut captured) =
                (outcome.rows(), RowValues::won(), Captured::default());
            kernel!(region.simd, enter_values, || for row in chunk.iter() {
                self.captures[turn as usize].evaluate(&region.layout.placement(row), &mut captured);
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

    fn pick_stored(
        &self,
        field: Field<'_>,
        chunk: Rows,
        take: impl Fn(Rows, StoredValues) -> io::Result<()>,
    ) -> io::Result<Zugzwangs> {
        pick_stored(field, chunk, take)
    }
}
