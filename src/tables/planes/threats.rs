//! What one quiet move and a forced capture settle, for whole rows at once.
//!
//! A *threat* is a sacrifice: a piece move after which the opponent must capture. Files leave out
//! every position that has a capture, a winning threat, or no moves but threats. They also leave
//! out those of bare pawns against a piece, unless a pawn is on its seventh rank. The prober's
//! search makes the same tests on one position, and the two must agree exactly.

use antitb_rules::Color;

use super::level::Level;
use super::masks::standing;
use super::pawn_steps::{front_is_empty, seventh_rank};
use super::reach::Targets;
use super::region::Region;
use super::row::Row;
use super::values::Side;
use crate::index::{Layout, LocalRow, Order, TableRow};

/// The positions of a row that have no capture, by what threats make of them.
pub struct Threats {
    /// For each level that is needed: where some threat is at least that good.
    best: [Row; Level::ALL.len()],
    cursed: bool,
    /// Where the file must supply the value.
    pub stored: Row,
    /// Where every move is a threat that does not win, or there is no move.
    pub(crate) only_threats: Row,
}

impl Threats {
    /// Tries the threats of `turn`. Of `opponent` it reads only the values of captures.
    #[inline(always)]
    pub fn of(
        region: &Region<'_>,
        row: LocalRow,
        turn: Color,
        forced: &Row,
        opponent: &Side,
    ) -> Threats {
        let cursed = opponent.values.has_cursed();
        let mut threats =
            Threats { best: [Row::EMPTY; _], cursed, stored: Row::EMPTY, only_threats: Row::EMPTY };
        // From the highest level down, each asks only about the positions that are still below.
        let mut below = Row::from_fn(|i| !forced[i]);
        let mut pending = below.nonempty_words();
        for &level in Level::needed(cursed).iter().rev() {
            let replies = opponent.values.at_least(level.opposite());
            let targets = Targets::outside(replies).within(&opponent.forced);
            pending = region.remove_reaching(row, turn, &targets, &mut below, pending);
            threats.best[level.place(cursed)].update(|i, _| !forced[i] & !below[i]);
            if level == Level::Win {
                threats.only_threats = only_threats(region, row, turn, &below, opponent);
                threats.stored.update(|i, _| below[i] & !threats.only_threats[i]);
            }
        }
        if has_bare_pawns(region.layout.order(), turn) {
            threats.stored &= &about_to_promote(region.layout, region.table_row(row), turn);
        }
        threats
    }

    /// Where some threat is at least this good.
    #[inline(always)]
    pub(crate) fn at_least(&self, level: Level) -> &Row {
        &self.best[level.place(self.cursed)]
    }

    /// The hints of a WDL file: where some threat draws or better.
    #[inline(always)]
    pub fn hints(&self) -> &Row {
        self.at_least(Level::Draw)
    }
}

/// Whether a side has only pawns and the other has a piece. Such a side has no threats, but so few
/// moves that trying them all is cheap.
#[inline(always)]
pub(crate) fn has_bare_pawns(order: &Order, turn: Color) -> bool {
    !order.has_piece(turn) && order.has_piece(!turn)
}

/// The placements in which a pawn of `turn` is on its seventh rank.
#[inline(always)]
fn about_to_promote(layout: &Layout, row: TableRow, turn: Color) -> Row {
    let mut found = Row::EMPTY;
    for pawn in layout.order().pawn_slots(turn) {
        found |= &standing(layout, row, pawn, seventh_rank(turn));
    }
    found
}

/// The positions of `asked` that have no move but threats.
#[inline(always)]
pub fn only_threats(
    region: &Region<'_>,
    row: LocalRow,
    turn: Color,
    asked: &Row,
    opponent: &Side,
) -> Row {
    let mut left = *asked;
    for pawn in region.layout.order().pawn_slots(turn) {
        left.remove(&front_is_empty(region.layout, region.table_row(row), pawn));
    }
    let pending = left.nonempty_words();
    region.remove_reaching(row, turn, &Targets::outside(&opponent.forced), &mut left, pending);
    left
}

/// The positions that have no move at all, among those with [`only_threats`].
#[inline(always)]
pub fn stalemates(layout: &Layout, row: TableRow, turn: Color, only_threats: &Row) -> Row {
    let order = layout.order();
    if !order.has_piece(turn) {
        return *only_threats;
    }
    // Only its own pawns can shut in a side's last piece: any other blocker could be captured.
    let mut found = Row::EMPTY;
    if order.pawn_slots(turn).next().is_some() {
        let first = layout.key(row);
        only_threats.for_each(|key| {
            found.insert_if(key, !order.position(first | key, turn).has_quiet_move())
        });
    }
    found
}
