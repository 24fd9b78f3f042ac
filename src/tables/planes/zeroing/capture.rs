//! One man taking another: where it can, and which men are left.

use antitb_rules::{Color, Role, Square, attacks, squares};

use crate::index::{Man, Order, Placement, Slot, SlotKind};
use crate::planes::sets::masks::valid_beside;
use crate::planes::sets::row::Row;
use crate::planes::sets::word::{WordSet, all_if};

/// One man taking another.
#[derive(Clone, Copy)]
pub(crate) struct Capture {
    pub(crate) capturer: Slot,
    pub(crate) victim: Slot,
    promotes: bool,
    /// Where the victim must stand: a pawn promotes on the last rank, and only there.
    landing: u64,
}

/// The men after a capture.
#[derive(Clone)]
pub(crate) struct Survivors {
    /// By slot, the victim included.
    pub(crate) men: Vec<Man>,
    /// The slots that are left, in the order in which to view the smaller table.
    pub(crate) slots: Vec<Slot>,
    /// A pawn that is yet to choose its role.
    promoting: Option<Slot>,
}

impl Survivors {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Man> {
        self.slots.iter().map(|&slot| self.men[slot])
    }

    /// Whether the two have the same men in the same order, whichever slots they come from.
    pub(crate) fn is_like(&self, other: &Survivors) -> bool {
        let promoting = |of: &Survivors| of.slots.iter().position(|&at| Some(at) == of.promoting);
        self.iter().eq(other.iter()) && promoting(self) == promoting(other)
    }

    /// These men, or those after each promotion. There are none if the victim was the last of its
    /// side.
    pub(crate) fn choices(&self) -> Vec<Survivors> {
        let promoted = |pawn: Slot, role| {
            let mut men = self.men.clone();
            men[pawn] = men[pawn].promoted_to(role);
            Survivors { men, slots: self.slots.clone(), promoting: None }
        };
        match self.promoting {
            _ if !Man::material(self.iter()).has_both_sides() => Vec::new(),
            Some(pawn) => Role::PIECES.map(|role| promoted(pawn, role)).into(),
            None => vec![self.clone()],
        }
    }
}

impl Capture {
    /// Every way in which one side can capture, but for en passant.
    pub(crate) fn all(order: &Order, turn: Color) -> Vec<Capture> {
        let mut all = Vec::new();
        for capturer in order.slots_of(turn) {
            for victim in order.slots_of(!turn) {
                let man = order[capturer];
                all.push(Capture { capturer, victim, promotes: false, landing: man.domain() });
                if man.is_pawn() && !order[victim].is_pawn() {
                    let landing = turn.rank_mask(7);
                    all.push(Capture { capturer, victim, promotes: true, landing });
                }
            }
        }
        all
    }

    /// An outer capturer takes the place of an inner victim, whose square it now has.
    pub(crate) fn survivors(&self, order: &Order) -> Survivors {
        let men = Vec::from_iter(order.men().iter().map(|man| Man::new(man.color, man.role)));
        let mut slots = Vec::from_iter(order.slots());
        let is_outer = |slot| order.kind(slot) == SlotKind::Outer;
        if is_outer(self.capturer) && !is_outer(self.victim) {
            (slots[self.victim], slots[self.capturer]) = (self.capturer, self.victim);
        }
        slots.retain(|&slot| slot != self.victim);
        Survivors { men, slots, promoting: self.promotes.then_some(self.capturer) }
    }

    /// Whether all that it leads to from one row is a single word, which is so where the row man
    /// captures, or is taken by the word man.
    #[inline(always)]
    pub(crate) fn ends_within_word(&self, order: &Order) -> bool {
        self.capturer == order.row_man() || self.capturer.min(self.victim) == order.row_man()
    }

    /// The placements of a row in which it can be made, unless the outer men rule it out.
    #[inline(always)]
    pub(crate) fn find(
        &self,
        order: &Order,
        placement: &Placement,
        occupied: u64,
    ) -> Option<Openings> {
        let man = order[self.capturer];
        // Attacks are mutual, except that from its victim's square a pawn attacks backward.
        let reversed = Man { color: !man.color, ..man };
        if self.capturer.min(self.victim) >= order.row_man() {
            let (seen_by, [row_man, word_man]) = if self.capturer == order.row_man() {
                (man, [!0, self.landing])
            } else {
                (reversed, [self.landing, !0])
            };
            let slides = matches!(man.role, Role::Queen | Role::Rook | Role::Bishop);
            let lines = attacks::unblocked(seen_by.color, seen_by.role);
            return Some(Openings::InnerMen {
                lines,
                row_man,
                word_man,
                blockers: occupied & all_if(slides),
            });
        }
        // One of the two is an outer man. Look from it toward the other.
        let square = |slot: Slot| Square::at(placement[slot].into());
        let (man, from, other, allowed) = if self.capturer < order.row_man() {
            (man, square(self.capturer), self.victim, self.landing)
        } else {
            let from = square(self.victim);
            (reversed, from, self.capturer, all_if(self.landing & from.bit() != 0))
        };
        let seen = attacks::of(man.color, man.role, from, occupied) & allowed;
        match order.kind(other) {
            SlotKind::Outer if seen & square(other).bit() != 0 => {
                Some(Openings::OuterMen { between: attacks::between(from)[square(other).index()] })
            }
            SlotKind::RowMan if seen != 0 => Some(Openings::RowMan { from, seen: WordSet(seen) }),
            SlotKind::WordMan if seen != 0 => Some(Openings::WordMan { from, seen }),
            _ => None,
        }
    }
}

/// The placements of a row in which a capture can be made, by the men that take part.
#[derive(Clone, Copy)]
pub(crate) enum Openings {
    /// Both inner men: the row man's `lines` of sight, as far as each may stand and no outer man blocks.
    InnerMen { lines: &'static [u64; 64], row_man: u64, word_man: u64, blockers: u64 },
    /// Two outer men, where no inner man stands `between` them.
    OuterMen { between: u64 },
    /// An outer man and the row man, where that is `seen` from the former and the word man does not block.
    RowMan { from: Square, seen: WordSet },
    /// The same for the word man.
    WordMan { from: Square, seen: u64 },
}

impl Openings {
    /// Spells them out as a row.
    #[inline(always)]
    pub(crate) fn fill(self, found: &mut Row) {
        match self {
            Openings::InnerMen { lines, row_man, word_man, blockers } => {
                found.update(|i, _| lines[i.index()] & word_man & all_if(i.is_on(row_man)));
                for blocker in squares(blockers) {
                    let hidden = attacks::hidden_by(blocker);
                    found.update(|i, bits| bits & !hidden[i.index()]);
                }
            }
            Openings::OuterMen { between } => *found = Row::avoiding(between),
            Openings::RowMan { from, seen } => {
                let between = attacks::between(from);
                found.update(|i, _| all_if(seen.contains(i)) & !between[i.index()]);
            }
            Openings::WordMan { from, seen } => {
                let behind = attacks::behind(from);
                found.update(|i, _| seen & !behind[i.index()]);
            }
        }
    }
}

/// Tells which positions have no capture for one side, without the tables that captures lead to.
pub struct QuietPositions {
    order: Order,
    captures: Vec<Capture>,
}

impl QuietPositions {
    /// For one side to move among some men.
    pub fn new(order: &Order, turn: Color) -> QuietPositions {
        QuietPositions { order: order.clone(), captures: Capture::all(order, turn) }
    }

    /// Keeps those of some `positions`, in the row whose outer men stand as in `placement`.
    #[inline(always)]
    pub fn keep(&self, placement: &Placement, positions: &mut Row) {
        let (occupied, mut forced) = (self.order.occupied(placement), Row::EMPTY);
        *positions &= &valid_beside(&self.order, occupied);
        for capture in &self.captures {
            if let Some(openings) = capture.find(&self.order, placement, occupied) {
                openings.fill(&mut forced);
                positions.remove(&forced);
            }
        }
    }
}
