//! Picks out of a solved slice the values that its files must store.

use std::ops::Range;

use antitb_rules::{Color, Wdl};
use antitb_support::{kernel, stored_as};
use antitb_tables::index::{Key, Layout};
use antitb_tables::planes::tactics::Tactics;
use antitb_tables::planes::{Half, Level, Row, SQUARE, if_holds};

use super::retrograde::USUAL_LOSS;
use super::slice::Slice;
use crate::encode::Entry;

/// How many mutual zugzwangs a file names.
pub(super) const ZUGZWANG_EXAMPLES: usize = 6;

/// What some rows of one shard contribute.
#[derive(Default)]
pub(super) struct Harvest {
    /// By side to move.
    pub(super) wdl: [Vec<Entry>; 2],
    pub(super) dtz: [Vec<Entry>; 2],
    pub(super) zugzwangs: Zugzwangs,
}

stored_as!(Harvest { wdl, dtz, zugzwangs });

#[derive(Default)]
pub(super) struct Zugzwangs {
    /// Placements on the full board, like men told apart.
    pub(super) count: u64,
    /// The least keys, after whether either side draws: those lost by whoever moves come first.
    pub(super) examples: Vec<(bool, Key)>,
}

stored_as!(Zugzwangs { count, examples });

impl Zugzwangs {
    pub(super) fn merge(&mut self, other: Zugzwangs) {
        self.count += other.count;
        self.examples.extend(other.examples);
        self.examples.sort_unstable();
        self.examples.truncate(ZUGZWANG_EXAMPLES);
    }
}

impl Slice<'_> {
    pub(super) fn harvest(&self, rows: Range<usize>) -> Harvest {
        let region = self.region();
        let turns = Half::turns(region.layout.order().material());
        let mut harvest = Harvest::default();
        kernel!(region.simd, pick_stored, || {
            for row in rows {
                for &turn in turns {
                    self.harvest_row(row, turn, &mut harvest);
                }
                self.find_zugzwangs(row, &mut harvest.zugzwangs);
            }
        },);
        harvest
    }

    #[inline(always)]
    fn harvest_row(&self, row: usize, turn: Color, harvest: &mut Harvest) {
        let (region, at) = (self.region(), row - self.rows.start);
        let (own, opponent) = (&self.sides[turn as usize], &self.sides[!turn as usize]);
        let tactics = Tactics::of(&region, at, turn, &own.forced[at], opponent);
        let stored = representatives(region.layout, row, &tactics.stored);
        let (first, levels) = (region.layout.key(row), Level::all(own.values.is_fine()));
        let floor = &tactics.floor[Level::Draw.place(opponent.values.is_fine())];

        // One result at a time, so that the inner loop only lists bits.
        let mut rest = stored;
        for wdl in Wdl::ALL.into_iter().rev().step_by(4 / levels.len()) {
            let met = wdl
                .index()
                .checked_sub(1)
                .map_or(&Row::FULL, |level| &own.values.at_least(Level::all(true)[level])[at]);
            let found = Row::from_fn(|i| rest[i] & met[i]);
            rest.update(|i, word| word & !met[i]);
            let entries = &mut harvest.wdl[turn as usize];
            found.for_each(
                #[inline(always)]
                |key| entries.push(Entry::new(first | key, floor.holds(key), wdl.index() as u16)),
            );
        }

        // A side without pieces loses by a pawn move, so its result fixes its distance.
        if region.layout.order().men().iter().all(|man| man.color != turn || man.is_pawn()) {
            return;
        }
        let (not_lost, in_time) =
            (&own.values.at_least(Level::Draw)[at], &own.values.at_least(Level::Blessed)[at]);
        let mut lost = Row::from_fn(|i| stored[i] & !not_lost[i]);
        let mut record = |key: Key, ply: u16| {
            harvest.dtz[turn as usize].push(Entry::new(first | key, in_time.holds(key), ply))
        };
        for loss in &self.losses[turn as usize][at] {
            for bit in antitb_rules::squares(lost[loss.word.into()] & loss.bits) {
                record(Key::from(loss.word) << 8 | bit.index() as Key, loss.ply);
            }
            lost[loss.word.into()] &= !loss.bits;
        }
        lost.for_each(|key| record(key, USUAL_LOSS));
    }

    /// Finds the placements without a capture in which each side would rather pass.
    #[inline(always)]
    fn find_zugzwangs(&self, row: usize, zugzwangs: &mut Zugzwangs) {
        let (layout, at) = (self.region().layout, row - self.rows.start);
        let [[white_forced, white_holds, white_wins], [black_forced, black_holds, black_wins]] =
            self.sides.each_ref().map(|side| {
                [
                    &side.forced[at],
                    &side.values.at_least(Level::Blessed)[at],
                    &side.values.at_least(Level::Win)[at],
                ]
            });
        let found = Row::from_fn(|i| {
            !(white_forced[i]
                | black_forced[i]
                | white_wins[i]
                | black_wins[i]
                | white_holds[i] & black_holds[i])
        });
        let count: u32 = found.0.iter().map(|word| word.count_ones()).sum();
        zugzwangs.count += u64::from(count) * layout.weight(row);
        // Rows come in the order of their keys, so only a better kind can displace an example.
        let worst = zugzwangs.examples.get(ZUGZWANG_EXAMPLES - 1).map(|example| example.0);
        if count == 0 || worst == Some(false) {
            return;
        }
        let drawn = Row::from_fn(|i| white_holds[i] | black_holds[i]);
        let wanted = Row::from_fn(|i| found[i] & if worst.is_some() { !drawn[i] } else { !0 });
        let mut examples = Vec::new();
        representatives(layout, row, &wanted)
            .for_each(|key| examples.push((drawn.holds(key), layout.key(row) | key)));
        zugzwangs.merge(Zugzwangs { count: 0, examples });
    }
}

/// Those of `positions` that stand for their class of symmetric ones.
#[inline(always)]
fn representatives(layout: &Layout, row: usize, positions: &Row) -> Row {
    let (order, first) = (layout.order(), layout.key(row));
    let mut kept = *positions;
    if order.repeats(order.outer()) {
        let later = !1 << layout.placement(row)[order.outer() - 1];
        kept.update(|i, word| word & if_holds(later, i));
    }
    if order.repeats(order.outer() + 1) {
        kept.update(|i, word| word & SQUARE[i].wrapping_neg());
    }
    if order.is_oriented_by_outer_men(first) {
        return kept;
    }
    let mut least = Row::EMPTY;
    kept.for_each(
        #[inline(always)]
        |key| least.insert_if(key, order.representative(first | key) == first | key),
    );
    least
}
