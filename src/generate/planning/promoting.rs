//! Which pawns of a table can promote, and the order of the men afterwards.

use antitb_rules::{Color, Role};
use antitb_tables::index::{Layout, Order, Placement, Rows, Slot, SlotKind, Symmetry, TableRow};
use antitb_tables::planes::masks::squares_in_row;
use antitb_tables::planes::pawn_steps::seventh_rank;

/// What a pawn may become. A table's files store the most with the last of these, and so cost the
/// most to unpack. By then the fewest positions are still in question, and a handover is likeliest.
pub(crate) const ROLES: [Role; 5] =
    [Role::Queen, Role::Rook, Role::Bishop, Role::Knight, Role::King];

/// Some pawns of one side whose promotions leave the men in one order.
pub(crate) struct Promoting {
    pub(crate) turn: Color,
    pawns: Vec<Slot>,
    /// The slot of the new piece. An outer pawn moves behind the others, so that they still lead.
    pub(crate) piece: Slot,
}

impl Promoting {
    /// A side's outer pawns together, and each inner pawn.
    pub(crate) fn all(order: &Order, turn: Color) -> Vec<Promoting> {
        let (outer, inner): (Vec<_>, Vec<_>) =
            order.pawn_slots(turn).partition(|&pawn| order.kind(pawn) == SlotKind::Outer);
        let last = order.outer_slots().rfind(|&slot| order[slot].is_pawn());
        let outer =
            last.filter(|_| !outer.is_empty()).map(|piece| Promoting { turn, pawns: outer, piece });
        outer
            .into_iter()
            .chain(inner.into_iter().map(|piece| Promoting { turn, pawns: vec![piece], piece }))
            .collect()
    }

    /// The men after a promotion.
    pub(crate) fn order(&self, before: &Order, role: Role) -> Order {
        let (mut men, pawn) = (before.men().to_vec(), self.pawns[0]);
        men[pawn] = men[pawn].promoted_to(role);
        men[pawn.index()..=self.piece.index()].rotate_left(1);
        Order::new(men)
    }

    /// Each pawn that can promote somewhere in a row, with the outer men's squares afterwards.
    #[inline(always)]
    pub(crate) fn placements_after(
        &self,
        layout: &Layout,
        row: TableRow,
    ) -> impl Iterator<Item = (Slot, Placement)> {
        let is_ready =
            move |&pawn: &Slot| squares_in_row(layout, row, pawn) & seventh_rank(self.turn) != 0;
        self.pawns.iter().copied().filter(is_ready).map(move |pawn| {
            let mut placement = layout.placement(row);
            placement[pawn] = 8 * self.turn.relative_rank(7) + placement[pawn] % 8;
            placement[pawn.index()..=self.piece.index()].rotate_left(1);
            (pawn, placement)
        })
    }
}

/// The slot of the new piece in an order after a promotion.
pub(crate) fn new_piece(after: &Order) -> Slot {
    after.slots().find(|&slot| after[slot].is_promoted).expect("a pawn has promoted")
}

/// Where a row can have that piece: on the last rank or, without pawns, any edge.
pub(crate) fn promotion_squares(after: &Order) -> u64 {
    let last_rank = after[new_piece(after)].color.rank_mask(7);
    let images = Symmetry::group(after.has_pawns()).map(|symmetry| symmetry.image(last_rank));
    images.fold(0, |all, one| all | one)
}

/// The runs of rows in which the first `men` men stand still, and the new piece can be there.
pub(crate) fn promoted_slices(after: &Layout, men: usize) -> Vec<Rows> {
    let (piece, squares) = (new_piece(after.order()), promotion_squares(after.order()));
    let mut slices = after.runs(after.rows(), men);
    slices.retain(|rows| squares_in_row(after, rows.first(), piece) & squares != 0);
    slices
}
