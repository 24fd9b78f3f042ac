//! What one quiet move and a forced capture settle, for whole rows at once.
//!
//! A *sacrifice* is a piece move after which the opponent must capture. Files leave out every
//! position that has a capture, a winning sacrifice, or no moves but sacrifices. They also leave out
//! those of bare pawns against a piece, unless a pawn is on its seventh rank. The prober's search
//! makes the same tests on one position, and the two must agree exactly.

use antitb_rules::{Color, Role};

use super::pushes::standing;
use super::{Level, Region, Row, SQUARE, Side, Targets, if_holds};
use crate::index::{Layout, Order};

/// The positions of a row that have no capture, by what sacrifices make of them.
pub struct Tactics {
    /// By level, as the opponent's values place them: where some sacrifice is at least that good.
    pub floor: [Row; 4],
    /// Where the file must supply the value.
    pub stored: Row,
    /// Where every move is a sacrifice that does not win, or there is no move.
    pub cornered: Row,
}

impl Tactics {
    #[inline(always)]
    pub fn of(
        region: &Region<'_>,
        row: usize,
        turn: Color,
        forced: &Row,
        opponent: &Side,
    ) -> Tactics {
        let fine = opponent.values.is_fine();
        let mut tactics =
            Tactics { floor: [Row::EMPTY; 4], stored: Row::EMPTY, cornered: Row::EMPTY };
        let mut below = Row::from_fn(|i| !forced[i]);
        let mut pending = below.summary();
        for &level in Level::all(fine).iter().rev() {
            let replies = opponent.values.at_least(level.opposite());
            let targets = Targets { within: Some(&opponent.forced), ..Targets::outside(replies) };
            pending = region.remove_reaching(row, turn, &targets, &mut below, pending);
            tactics.floor[level.place(fine)].update(|i, _| !forced[i] & !below[i]);
            if level == Level::Win {
                tactics.cornered = cornered(region, row, turn, &below, opponent);
                tactics.stored.update(|i, _| below[i] & !tactics.cornered[i]);
            }
        }
        let order = region.layout.order();
        if has_bare_pawns(order, turn) {
            let mut promoting = Row::EMPTY;
            for slot in (0..order.len()).filter(|&slot| order.men()[slot].color == turn) {
                let there = standing(region.layout, region.first + row, slot, turn.rank_mask(6));
                promoting.update(|i, word| word | there[i]);
            }
            tactics.stored.update(|i, word| word & promoting[i]);
        }
        tactics
    }
}

/// Whether a side has only pawns and the other has a piece. Such a side has no sacrifices, but so
/// few moves that trying them all is cheap.
#[inline(always)]
pub(crate) fn has_bare_pawns(order: &Order, turn: Color) -> bool {
    let has_piece = |color| order.men().iter().any(|man| man.color == color && !man.is_pawn());
    !has_piece(turn) && has_piece(!turn)
}

/// The positions of `asked` that have no move but sacrifices.
#[inline(always)]
pub fn cornered(region: &Region<'_>, row: usize, turn: Color, asked: &Row, opponent: &Side) -> Row {
    let mut left = *asked;
    for (slot, man) in region.layout.order().men().iter().enumerate() {
        if man.color == turn && man.is_pawn() {
            let free = front_is_empty(region.layout, region.first + row, slot);
            left.update(|i, word| word & !free[i]);
        }
    }
    let pending = left.summary();
    region.remove_reaching(row, turn, &Targets::outside(&opponent.forced), &mut left, pending);
    left
}

/// The positions among `cornered` ones that have no move at all.
#[inline(always)]
pub fn stalemates(layout: &Layout, row: usize, turn: Color, cornered: &Row) -> Row {
    let order = layout.order();
    let own = || order.men().iter().filter(|man| man.color == turn);
    if own().all(|man| man.role == Role::Pawn) {
        return *cornered;
    }
    // Only its own pawns can shut in a side's last piece: any other blocker could be captured.
    let mut found = Row::EMPTY;
    if own().any(|man| man.role == Role::Pawn) {
        let first = layout.key(row);
        cornered.for_each(|key| {
            found.insert_if(key, !order.position(first | key, turn).has_quiet_move())
        });
    }
    found
}

/// The placements in which the pawn in `slot` can step forward.
#[inline(always)]
pub(crate) fn front_is_empty(layout: &Layout, row: usize, slot: usize) -> Row {
    let (order, occupied) = (layout.order(), layout.occupied(row));
    let color = order.men()[slot].color;
    if slot < order.outer() {
        let front = color.advance(1 << layout.placement(row)[slot]);
        if front & occupied == 0 { Row::avoiding(front) } else { Row::EMPTY }
    } else if slot == order.outer() {
        let free = (!color).advance(!occupied);
        Row::from_fn(|i| if_holds(free, i) & !color.advance(SQUARE[i]))
    } else {
        Row::from_fn(|i| (!color).advance(!(occupied | SQUARE[i])))
    }
}
