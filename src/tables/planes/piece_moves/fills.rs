//! The attacks of a whole bitboard of men at once, and so the word man's moves.
//!
//! They use shifts and no tables, so that they run on vectors of words.

use antitb_rules::Role;
use antitb_rules::attacks::{self, FILE_A, FILE_H};

use crate::index::Man;
use crate::planes::sets::row::Row;
use crate::planes::sets::word::Word;

/// The squares that sliders on `from` attack in one direction, by a Kogge-Stone fill.
///
/// `one`, `two` and `four` are the squares that end a run of so many empty ones. Sliding by each
/// in turn, or not, makes every distance from 0 to 7; one more step then reaches the blocker too.
/// `landing` drops the file on which a step that wraps around the board would land.
#[inline(always)]
fn kogge_stone<const STEP: i32>(from: u64, empty: u64, landing: u64) -> u64 {
    let shift = |set: u64, by: i32| if by > 0 { set << by } else { set >> -by };
    let one = empty & landing;
    let two = one & shift(one, STEP);
    let four = two & shift(two, 2 * STEP);
    let from = from | one & shift(from, STEP);
    let from = from | two & shift(from, 2 * STEP);
    shift(from | four & shift(from, 4 * STEP), STEP) & landing
}

/// The same toward the h-file, more cheaply. Subtracting the square beside a slider from the blockers
/// borrows from the nearest one, and so flips all squares up to it. No borrow passes the h-file.
#[inline(always)]
fn rightward(from: u64, empty: u64) -> u64 {
    let blockers = !empty | from | FILE_H;
    blockers ^ blockers.wrapping_sub((from & !FILE_H) << 1)
}

#[inline(always)]
fn rooks(from: u64, empty: u64) -> u64 {
    kogge_stone::<8>(from, empty, !0)
        | kogge_stone::<-8>(from, empty, !0)
        | rightward(from, empty)
        | kogge_stone::<-1>(from, empty, !FILE_H)
}

#[inline(always)]
fn bishops(from: u64, empty: u64) -> u64 {
    kogge_stone::<9>(from, empty, !FILE_A)
        | kogge_stone::<-7>(from, empty, !FILE_A)
        | kogge_stone::<7>(from, empty, !FILE_H)
        | kogge_stone::<-9>(from, empty, !FILE_H)
}

/// The squares one file to either side.
#[inline(always)]
fn beside(set: u64) -> u64 {
    (set & !FILE_H) << 1 | (set & !FILE_A) >> 1
}

/// The two squares beside, and those three by one rank up and down.
#[inline(always)]
fn kings(from: u64) -> u64 {
    let three = beside(from) | from;
    beside(from) | three << 8 | three >> 8
}

/// One file and two ranks, or two files and one rank.
#[inline(always)]
fn knights(from: u64) -> u64 {
    let two_files = (from & !(FILE_H | FILE_H >> 1)) << 2 | (from & !(FILE_A | FILE_A << 1)) >> 2;
    beside(from) << 16 | beside(from) >> 16 | two_files << 8 | two_files >> 8
}

/// The squares that men like `man` on `from` attack, through `empty`.
#[inline(always)]
pub(crate) fn setwise_attacks(man: Man, from: u64, empty: u64) -> u64 {
    match man.role {
        Role::King => kings(from),
        Role::Queen => rooks(from, empty) | bishops(from, empty),
        Role::Rook => rooks(from, empty),
        Role::Bishop => bishops(from, empty),
        Role::Knight => knights(from),
        Role::Pawn => attacks::pawns(man.color, from),
    }
}

/// [`setwise_attacks`] in every word, where the row man and `occupied` block.
///
/// The role is tested outside the loops, so that each of them is straight vector code.
#[inline(always)]
pub(crate) fn word_man_attacks(man: Man, from: &Row, occupied: u64) -> Row {
    let empty = |i: Word| !(occupied | i.bit());
    match man.role {
        Role::King => Row::from_fn(
            #[inline(always)]
            |i| kings(from[i]),
        ),
        Role::Knight => Row::from_fn(
            #[inline(always)]
            |i| knights(from[i]),
        ),
        Role::Pawn => Row::from_fn(
            #[inline(always)]
            |i| attacks::pawns(man.color, from[i]),
        ),
        role => {
            let mut reached = Row::EMPTY;
            if role != Role::Bishop {
                reached.update(
                    #[inline(always)]
                    |i, _| rooks(from[i], empty(i)),
                );
            }
            if role != Role::Rook {
                reached.update(
                    #[inline(always)]
                    |i, bits| bits | bishops(from[i], empty(i)),
                );
            }
            reached
        }
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use antitb_rules::{Color, squares};
    use proptest::prelude::*;

    use super::*;
    use crate::planes::sets::row::rows;
    use crate::planes::sets::word::WordSet;

    proptest! {
        #![proptest_config(seeded(32))]

        #[test]
        fn a_set_of_men_attacks_what_its_members_do(
            from in rows(3), others in [0..64, 0..64, 0..64],
        ) {
            let occupied = others.iter().fold(0, |set, square| set | 1u64 << square);
            for (color, role) in Color::ALL.into_iter().flat_map(|c| Role::ALL.map(|r| (c, r))) {
                let man = Man::new(color, role);
                let reached = word_man_attacks(man, &from, occupied);
                for i in WordSet::ALL.iter() {
                    let blockers = occupied | i.bit();
                    let each = squares(from[i]).map(|at| attacks::of(color, role, at, blockers));
                    let expected = each.fold(0, |all, one| all | one);
                    prop_assert_eq!(reached[i], expected);
                    prop_assert_eq!(setwise_attacks(man, from[i], !blockers), expected);
                }
            }
        }
    }
}
