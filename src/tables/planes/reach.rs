//! Which positions have a piece move into a set: the one question that retrograde analysis asks.

use antitb_rules::{Color, Square, attacks, squares};
use antitb_support::kernel;
use antitb_support::simd::Simd;

use super::steps::{spread, spread_row, spread_words};
use super::{Row, SQUARE, if_holds};
use crate::index::{Layout, Symmetry};

/// With this many words still in question, whole rows are cheaper than single words.
const DENSE: u32 = 8;

/// A set of positions with the opponent to move. It must hold no impossible placement.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    /// The set is the complement of this plane...
    pub outside: &'a [Row],
    /// ...cut down to this one...
    pub within: Option<&'a [Row]>,
    /// ...and only these words of each row need to be looked at.
    pub words: Option<&'a [u64]>,
}

impl<'a> Targets<'a> {
    pub fn outside(outside: &'a [Row]) -> Targets<'a> {
        Targets { outside, within: None, words: None }
    }

    #[inline(always)]
    fn words(&self, row: usize) -> u64 {
        self.words.map_or(!0, |words| words[row])
    }

    #[inline(always)]
    fn word(&self, row: usize, i: usize) -> u64 {
        !self.outside[row][i] & self.within.map_or(!0, |within| within[row][i])
    }

    #[inline(always)]
    fn row(&self, row: usize) -> Row {
        let outside = &self.outside[row];
        match self.within.map(|within| &within[row]) {
            Some(within) => Row::from_fn(|i| within[i] & !outside[i]),
            None => Row::from_fn(|i| !outside[i]),
        }
    }
}

/// Rows that piece moves never leave: a whole table, or one placement of its outer pawns.
/// Its planes number their rows from `first`.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub layout: &'a Layout,
    pub first: usize,
    pub simd: Simd,
}

impl Region<'_> {
    /// Visits the moves of the outer man in `slot`, if it is a piece of `color`, as the row
    /// reached, the symmetry that leads there, and the squares passed.
    #[inline(always)]
    pub fn for_each_outer_move(
        &self,
        row: usize,
        slot: usize,
        color: Color,
        mut visit: impl FnMut(usize, Symmetry, u64),
    ) {
        let layout = self.layout;
        let man = layout.order().men()[slot];
        if man.color != color || man.is_pawn() {
            return;
        }
        let (placement, occupied) =
            (layout.placement(self.first + row), layout.occupied(self.first + row));
        let (from, stride) = (Square::at(placement[slot].into()), layout.stride(slot));
        let others = layout.address(&placement) - from.index() * stride;
        for to in squares(attacks::of(color, man.role, from, occupied) & !occupied) {
            let (next, symmetry) = layout.locate(others + to.index() * stride);
            visit(next - self.first, symmetry, attacks::between(from)[to.index()]);
        }
    }

    /// Takes out of `asked` the positions in which a piece of `color` has a move into `targets`.
    /// `pending` is the summary of `asked`; returns the summary of what is left.
    #[inline(never)]
    pub fn remove_reaching(
        &self,
        row: usize,
        color: Color,
        targets: &Targets<'_>,
        asked: &mut Row,
        pending: u64,
    ) -> u64 {
        kernel!(self.simd, remove_reaching, || {
            let mut pending = pending;
            if pending != 0 && targets.words(row) != 0 {
                pending = self.remove_by_inner_men(row, color, targets, asked, pending);
            }
            for slot in (0..self.layout.order().outer()).rev() {
                if pending != 0 {
                    pending = self.remove_by_outer_man(row, slot, color, targets, asked, pending);
                }
            }
            pending
        },)
    }

    #[inline(always)]
    fn remove_by_inner_men(
        &self,
        row: usize,
        color: Color,
        targets: &Targets<'_>,
        asked: &mut Row,
        mut pending: u64,
    ) -> u64 {
        let order = self.layout.order();
        let mover = |slot: usize| {
            Some(order.men()[slot]).filter(|man| man.color == color && !man.is_pawn())
        };
        let (occupied, words) = (self.layout.occupied(self.first + row), targets.words(row));
        if let Some(man) = mover(order.outer() + 1) {
            if (pending & words).count_ones() >= DENSE {
                let reached = spread_words(man, &targets.row(row), occupied);
                asked.update(|i, word| word & !reached[i]);
                pending = asked.summary();
            } else {
                for at in squares(pending & words) {
                    asked[at.index()] &=
                        !spread(man, targets.word(row, at.index()), !(occupied | at.bit()));
                    pending ^= u64::from(asked[at.index()] == 0) << at.index();
                }
            }
        }
        if let Some(man) = mover(order.outer()) {
            if pending.count_ones() >= DENSE / 2 {
                let reached = spread_row(man.role, &targets.row(row), occupied);
                asked.update(|i, word| word & !reached[i]);
                pending = asked.summary();
            } else {
                for from in squares(pending) {
                    for to in squares(attacks::of(color, man.role, from, occupied) & words) {
                        asked[from.index()] &=
                            !targets.word(row, to.index()) | attacks::between(from)[to.index()];
                    }
                    pending ^= u64::from(asked[from.index()] == 0) << from.index();
                }
            }
        }
        pending
    }

    #[inline(always)]
    fn remove_by_outer_man(
        &self,
        row: usize,
        slot: usize,
        color: Color,
        targets: &Targets<'_>,
        asked: &mut Row,
        mut pending: u64,
    ) -> u64 {
        self.for_each_outer_move(
            row,
            slot,
            color,
            #[inline(always)]
            |next, symmetry, passed| {
                let straight = symmetry == Symmetry::IDENTITY;
                let words = pending & !passed & symmetry.preimage(targets.words(next));
                if words.count_ones() >= if straight { DENSE } else { 2 * DENSE } {
                    let mut reached = targets.row(next);
                    if !straight {
                        reached = reached.preimage(symmetry);
                    }
                    asked.update(|i, word| word & (!reached[i] | passed | if_holds(passed, i)));
                    pending = asked.summary();
                } else {
                    for i in squares(words).map(Square::index) {
                        asked[i] &=
                            !symmetry.preimage(targets.word(next, symmetry.square(i))) | passed;
                        pending ^= if asked[i] == 0 { SQUARE[i] } else { 0 };
                    }
                }
            },
        );
        pending
    }
}
