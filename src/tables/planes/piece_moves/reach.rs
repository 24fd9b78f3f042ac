//! Which positions have a piece move into a set: the one question that retrograde analysis asks.
//!
//! Each kind of man has two ways to answer it: for the whole row on vectors, or word by word.

use std::borrow::Borrow;

use antitb_rules::{Color, attacks};
use antitb_support::kernel;
use arrayvec::ArrayVec;

use super::fills::{setwise_attacks, word_man_attacks};
use super::region::Region;
use super::row_fills::row_man_attacks;
use super::targets::Targets;
use crate::index::{LocalRow, Man, Slot, Symmetry};
use crate::planes::sets::row::Row;
use crate::planes::sets::word::{Word, WordSet, all_if};

/// From this many words in question, the whole row is done. A lower bound spends vector work on
/// words that need none; a higher one does more words singly, behind unpredictable branches.
const DENSE: usize = 12;
/// Less for the row man, each of whose single words is a loop over its moves.
const DENSE_FOR_ROW_MAN: usize = DENSE / 3;
/// Less too for an outer man, whose whole row is only a few loads.
const DENSE_FOR_OUTER_MAN: usize = DENSE / 3;
/// Not quite so few where the whole row has to be reflected first.
const DENSE_IF_REFLECTED: usize = DENSE * 2 / 3;
/// A queen's, from the middle of the board.
const MOST_MOVES: usize = 27;

impl Region<'_> {
    /// Takes out of `asked` the positions in which a piece of `color` has a move into `targets`.
    /// Only its `pending` words count, and none may be empty. Returns those that still are not.
    #[inline(never)]
    pub fn remove_reaching(
        &self,
        row: LocalRow,
        color: Color,
        targets: &(impl Targets + ?Sized),
        asked: &mut Row,
        pending: WordSet,
    ) -> WordSet {
        kernel!(self.simd, remove_reaching, || {
            // The inner men come first, because their moves stay within the row.
            let (order, mut pending) = (self.layout.order(), pending);
            if !pending.is_empty() && !targets.words(row).is_empty() {
                let occupied = self.occupied(row);
                if let Some(man) = self.piece(order.word_man(), color) {
                    pending = remove_by_word_man(row, man, occupied, targets, asked, pending);
                }
                if let Some(man) = self.piece(order.row_man(), color) {
                    pending = remove_by_row_man(row, man, occupied, targets, asked, pending);
                }
            }
            for slot in order.outer_slots().rev() {
                if !pending.is_empty() {
                    pending = self.remove_by_outer_man(row, slot, color, targets, asked, pending);
                }
            }
            pending
        })
    }

    /// Its move leads to the same word and bit of another row, up to a symmetry.
    #[inline(always)]
    fn remove_by_outer_man(
        &self,
        row: LocalRow,
        slot: Slot,
        color: Color,
        targets: &(impl Targets + ?Sized),
        asked: &mut Row,
        mut pending: WordSet,
    ) -> WordSet {
        // The rows reached are seldom in the nearest caches, so all are prefetched first.
        let mut moves = ArrayVec::<_, MOST_MOVES>::new();
        self.for_each_outer_move(
            row,
            slot,
            color,
            #[inline(always)]
            |next, symmetry, passed| {
                let words = pending & !WordSet(passed) & targets.words(next).preimage(symmetry);
                if !words.is_empty() {
                    if words.len() >= DENSE_FOR_OUTER_MAN {
                        targets.prefetch(next);
                    } else {
                        targets.prefetch_word(next, words.first().image(symmetry));
                    }
                    moves.push((next, symmetry, passed, words));
                }
            },
        );
        let mut whole_rows = ArrayVec::<_, MOST_MOVES>::new();
        for &(next, symmetry, passed, words) in &moves {
            let (is_reflected, words) = (symmetry != Symmetry::IDENTITY, words & pending);
            if words.len() >= if is_reflected { DENSE_IF_REFLECTED } else { DENSE_FOR_OUTER_MAN } {
                whole_rows.push((next, symmetry, passed));
                continue;
            }
            for i in words.iter() {
                let reached = symmetry.preimage(targets.word(next, i.image(symmetry)));
                asked[i] &= !reached | passed;
                pending.remove_if(i, asked[i] == 0);
            }
        }
        if whole_rows.is_empty() {
            return pending;
        }
        remove_by_whole_rows(&whole_rows, targets, asked);
        asked.nonempty_words() & pending
    }
}

/// The same for all words, given each move's row and symmetry, and the squares that it passes.
#[inline(always)]
fn remove_by_whole_rows(
    moves: &[(LocalRow, Symmetry, u64)],
    targets: &(impl Targets + ?Sized),
    asked: &mut Row,
) {
    let open = |passed: u64, i: Word| !(passed | all_if(i.is_on(passed)));
    // The rows that need a transposition are joined first, so that one serves them all.
    let [spare, to_transpose] = &mut [Row::EMPTY; 2];
    for &(next, symmetry, passed) in moves {
        if symmetry == Symmetry::IDENTITY {
            // The same move from the next row mostly leads to the next one there.
            targets.prefetch(LocalRow(next.0 + 1));
        }
        let reached = targets.row(next);
        let reached = reached.borrow().mirrored(symmetry, spare);
        if symmetry.transposes() {
            let passed = Symmetry::transpose(passed);
            to_transpose.update(|i, bits| bits | reached[i] & open(passed, i));
        } else if passed == 0 {
            asked.remove(reached);
        } else {
            asked.update(|i, bits| bits & !(reached[i] & open(passed, i)));
        }
    }
    if moves.iter().any(|(_, symmetry, _)| symmetry.transposes()) {
        asked.remove(&to_transpose.transposed());
    }
}

/// Its move leads to another bit of the same word. A piece can move to a target exactly if it
/// would attack its own square from there.
#[inline(always)]
fn remove_by_word_man(
    row: LocalRow,
    man: Man,
    occupied: u64,
    targets: &(impl Targets + ?Sized),
    asked: &mut Row,
    mut pending: WordSet,
) -> WordSet {
    let words = pending & targets.words(row);
    if words.len() >= DENSE {
        asked.remove(&word_man_attacks(man, targets.row(row).borrow(), occupied));
        return asked.nonempty_words() & pending;
    }
    for i in words.iter() {
        asked[i] &= !setwise_attacks(man, targets.word(row, i), !(occupied | i.square().bit()));
        pending.remove_if(i, asked[i] == 0);
    }
    pending
}

/// Its move leads to the same bit of another word, unless the word man stands in between.
#[inline(always)]
fn remove_by_row_man(
    row: LocalRow,
    man: Man,
    occupied: u64,
    targets: &(impl Targets + ?Sized),
    asked: &mut Row,
    mut pending: WordSet,
) -> WordSet {
    if pending.len() >= DENSE_FOR_ROW_MAN {
        asked.remove(&row_man_attacks(man.role, targets.row(row).borrow(), occupied));
        return asked.nonempty_words() & pending;
    }
    let words = targets.words(row);
    for from in pending.iter() {
        let moves = WordSet(attacks::of(man.color, man.role, from.square(), occupied));
        for to in (moves & words).iter() {
            asked[from] &= !targets.word(row, to) | attacks::between(from.square())[to.index()];
        }
        pending.remove_if(from, asked[from] == 0);
    }
    pending
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::{positions, seeded};
    use antitb_rules::{Material, Square, squares};
    use antitb_support::simd::Simd;
    use proptest::prelude::*;

    use super::*;
    use crate::index::{Key, Layout, Order};
    use crate::planes::sets::masks::valid;
    use crate::planes::sets::row::rows;

    /// Where each piece move of one position leads.
    fn successors(layout: &Layout, key: Key, color: Color) -> Vec<(LocalRow, Key)> {
        let (order, mut found) = (layout.order(), Vec::new());
        let occupied = order.position(key, color).occupied();
        for slot in order.slots().filter(|&slot| order[slot].is_piece_of(color)) {
            let mut after = order.unpack(key);
            let from = Square::at(after[slot].into());
            for to in squares(attacks::of(color, order[slot].role, from, occupied) & !occupied) {
                after[slot] = to.index() as u8;
                let (row, symmetry) = layout.locate(layout.address(&after));
                let inner = u16::from_be_bytes([after[order.row_man()], after[order.word_man()]]);
                found.push((row.in_whole_table(), symmetry.bytes(inner.into())));
            }
        }
        found
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn whole_rows_and_single_words_reach_what_single_moves_do(
            at in positions(Material::all(4)),
            pattern in rows(4),
            words in (any::<u64>(), 0..64).prop_map(|(words, shift)| WordSet(words >> shift)),
        ) {
            let (layout, color) = (Layout::new(Order::of(Material::of(&at))), at.turn());
            let (row, _) = layout.locate(Layout::address_of_key(layout.order().key(&at, false)));
            let targets = Vec::from_iter(layout.rows().iter().map(|row| {
                let valid = valid(&layout, row);
                Row::from_fn(|i| valid[i] & pattern[i].rotate_left(row.0 as u32))
            }));
            let mut asked = valid(&layout, row);
            asked &= &Row::row_man_on(words.0);
            let mut expected = Row::EMPTY;
            asked.for_each(|key| {
                let next = successors(&layout, layout.key(row) | key, color);
                expected.insert_if(key, next.iter().all(|&(row, key)| !targets[row].holds(key)));
            });
            let row = row.in_whole_table();
            for simd in Simd::available() {
                let region = Region { layout: &layout, rows: layout.rows(), simd };
                let (mut left, pending) = (asked, asked.nonempty_words());
                let words = region.remove_reaching(row, color, &targets[..], &mut left, pending);
                prop_assert_eq!((left, words), (expected, expected.nonempty_words()));
            }
        }

        #[test]
        fn a_position_is_a_predecessor_of_its_successors(at in positions(Material::all(4))) {
            let layout = Layout::new(Order::of(Material::of(&at)));
            let region = Region { layout: &layout, rows: layout.rows(), simd: Simd::detect() };
            let key = layout.order().key(&at, false);
            let (row, symmetry) = layout.locate(Layout::address_of_key(key));
            let key = layout.key(row) | symmetry.bytes(key) & 0xffff;
            for (next, after) in successors(&layout, key, at.turn()) {
                let (changed, mut is_found) = (WordSet(Word::of_key(after).bit()), false);
                region.for_each_predecessor(next, changed, at.turn(), |previous, words| {
                    let is_same_row = region.table_row(previous) == row;
                    is_found |= is_same_row && words.contains(Word::of_key(key));
                });
                prop_assert!(is_found);
            }
        }
    }
}
