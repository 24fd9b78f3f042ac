//! One move of an inner man, for a whole row at once.

use antitb_rules::Role;
use antitb_rules::attacks::{self, FILE_A, FILE_H};

use super::{Row, SQUARE, if_holds};
use crate::index::Man;

/// The squares that sliders on `from` attack in one direction, through `empty`. `landing` drops the
/// file on which a step that wraps around the board would land.
#[inline(always)]
fn slide<const STEP: i32>(from: u64, empty: u64, landing: u64) -> u64 {
    let shift = |set: u64, by: i32| if by > 0 { set << by } else { set >> -by };
    let one = empty & landing;
    let two = one & shift(one, STEP);
    let four = two & shift(two, 2 * STEP);
    let from = from | one & shift(from, STEP);
    let from = from | two & shift(from, 2 * STEP);
    shift(from | four & shift(from, 4 * STEP), STEP) & landing
}

#[inline(always)]
fn rooks(from: u64, empty: u64) -> u64 {
    slide::<8>(from, empty, !0)
        | slide::<-8>(from, empty, !0)
        | slide::<1>(from, empty, !FILE_A)
        | slide::<-1>(from, empty, !FILE_H)
}

#[inline(always)]
fn bishops(from: u64, empty: u64) -> u64 {
    slide::<9>(from, empty, !FILE_A)
        | slide::<-7>(from, empty, !FILE_A)
        | slide::<7>(from, empty, !FILE_H)
        | slide::<-9>(from, empty, !FILE_H)
}

#[inline(always)]
fn beside(set: u64) -> u64 {
    (set & !FILE_H) << 1 | (set & !FILE_A) >> 1
}

#[inline(always)]
fn kings(from: u64) -> u64 {
    let rank = beside(from) | from;
    beside(from) | rank << 8 | rank >> 8
}

#[inline(always)]
fn knights(from: u64) -> u64 {
    let two_files = (from & !(FILE_H | FILE_H >> 1)) << 2 | (from & !(FILE_A | FILE_A << 1)) >> 2;
    beside(from) << 16 | beside(from) >> 16 | two_files << 8 | two_files >> 8
}

/// The squares that men like `man` on `from` attack, through `empty`.
#[inline(always)]
pub fn spread(man: Man, from: u64, empty: u64) -> u64 {
    match man.role {
        Role::King => kings(from),
        Role::Queen => rooks(from, empty) | bishops(from, empty),
        Role::Rook => rooks(from, empty),
        Role::Bishop => bishops(from, empty),
        Role::Knight => knights(from),
        Role::Pawn => attacks::pawns(man.color, from),
    }
}

/// [`spread`] in every word, where the row man and `occupied` block.
#[inline(always)]
pub(crate) fn spread_words(man: Man, from: &Row, occupied: u64) -> Row {
    let empty = |i: usize| !(occupied | SQUARE[i]);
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
                    |i, word| word | bishops(from[i], empty(i)),
                );
            }
            reached
        }
    }
}

/// The words of one rank of the row man.
type Rank = [u64; 8];

/// Lane `file` gets the word that is `FILES` to its right, or zero past the edge.
#[inline(always)]
fn shifted<const FILES: isize>(rank: &Rank) -> Rank {
    let mut moved = [0; 8];
    for (file, word) in moved.iter_mut().enumerate() {
        *word = rank.get(file.wrapping_add_signed(FILES)).copied().unwrap_or(0);
    }
    moved
}

#[inline(always)]
fn or_into(rank: &mut Rank, other: &Rank) {
    for file in 0..8 {
        rank[file] |= other[file];
    }
}

/// The union of the words `FILES` to the left and to the right of each.
#[inline(always)]
fn either_side<const FILES: isize, const BACK: isize>(rank: &Rank) -> Rank {
    let mut both = shifted::<FILES>(rank);
    or_into(&mut both, &shifted::<BACK>(rank));
    both
}

/// Adds to each rank of `reached` the words of `rank` that lie `distance` ranks away.
#[inline(always)]
fn or_above_and_below(reached: &mut [Rank], rank: usize, distance: usize, words: &Rank) {
    if rank >= distance {
        or_into(&mut reached[rank - distance], words);
    }
    if rank + distance < 8 {
        or_into(&mut reached[rank + distance], words);
    }
}

/// Carries targets back along one direction that changes rank, one rank at a time.
#[inline(always)]
fn sweep<const FILES: isize, const UP: bool>(
    reached: &mut [Rank],
    targets: &[Rank],
    passable: &[Rank],
) {
    let mut carried = [0; 8];
    for step in 0..7 {
        let (far, near) = if UP { (7 - step, 6 - step) } else { (step, step + 1) };
        for file in 0..8 {
            carried[file] = targets[far][file] | carried[file] & passable[far][file];
        }
        carried = shifted::<FILES>(&carried);
        or_into(&mut reached[near], &carried);
    }
}

/// Slides along one rank by doubling the distance three times.
#[inline(always)]
fn along_rank<const ONE: isize, const TWO: isize, const FOUR: isize>(
    targets: &Rank,
    passable: &Rank,
) -> Rank {
    #[inline(always)]
    fn double<const FILES: isize>(reached: &mut Rank, passable: &mut Rank) {
        let (further, beyond) = (shifted::<FILES>(reached), shifted::<FILES>(passable));
        for file in 0..8 {
            reached[file] |= passable[file] & further[file];
            passable[file] &= beyond[file];
        }
    }
    let (mut reached, mut passable) = (*targets, *passable);
    double::<ONE>(&mut reached, &mut passable);
    double::<TWO>(&mut reached, &mut passable);
    double::<FOUR>(&mut reached, &mut passable);
    shifted::<ONE>(&reached)
}

/// The positions from which the row man, a piece, has a move into `targets`.
#[inline(always)]
pub(crate) fn spread_row(role: Role, targets: &Row, occupied: u64) -> Row {
    let mut row = Row::EMPTY;
    let (reached, targets) = (row.0.as_chunks_mut::<8>().0, targets.0.as_chunks::<8>().0);
    if role == Role::King {
        for rank in 0..8 {
            let mut words = either_side::<1, -1>(&targets[rank]);
            or_into(&mut reached[rank], &words);
            or_into(&mut words, &targets[rank]);
            or_above_and_below(reached, rank, 1, &words);
        }
    } else if role == Role::Knight {
        for (rank, words) in targets.iter().enumerate() {
            or_above_and_below(reached, rank, 2, &either_side::<1, -1>(words));
            or_above_and_below(reached, rank, 1, &either_side::<2, -2>(words));
        }
    } else {
        let passable = Row::from_fn(|i| !SQUARE[i] & !if_holds(occupied, i));
        let passable = passable.0.as_chunks::<8>().0;
        if role != Role::Bishop {
            sweep::<0, true>(reached, targets, passable);
            sweep::<0, false>(reached, targets, passable);
            for rank in 0..8 {
                or_into(
                    &mut reached[rank],
                    &along_rank::<1, 2, 4>(&targets[rank], &passable[rank]),
                );
                or_into(
                    &mut reached[rank],
                    &along_rank::<-1, -2, -4>(&targets[rank], &passable[rank]),
                );
            }
        }
        if role != Role::Rook {
            sweep::<1, true>(reached, targets, passable);
            sweep::<1, false>(reached, targets, passable);
            sweep::<-1, true>(reached, targets, passable);
            sweep::<-1, false>(reached, targets, passable);
        }
    }
    row
}

#[cfg(test)]
mod tests {
    use antitb_rules::{Color, Square, squares};

    use super::*;

    #[test]
    fn whole_rows_move_as_single_men_do() {
        let mut rng = fastrand::Rng::with_seed(7);
        for role in Role::PIECES {
            let man = Man { color: Color::White, role };
            let occupied = 1 << rng.u32(..64) | 1 << rng.u32(..64) | 1 << rng.u32(..64);
            let mut valid = Row::avoiding(occupied);
            valid.update(|i, word| word & !SQUARE[i]);
            let targets = Row::from_fn(|i| valid[i] & rng.u64(..) & rng.u64(..) & rng.u64(..));
            let (by_word_man, by_row_man) =
                (spread_words(man, &targets, occupied), spread_row(role, &targets, occupied));
            valid.for_each(|key| {
                let (row_man, word_man) = (Square::at(key as usize >> 8), Square::at(key as usize));
                let moves = |from| {
                    attacks::of(man.color, role, from, occupied | row_man.bit() | word_man.bit())
                };
                assert_eq!(by_word_man.holds(key), moves(word_man) & targets[row_man.index()] != 0);
                let found =
                    squares(moves(row_man)).any(|to| targets[to.index()] & word_man.bit() != 0);
                assert_eq!(by_row_man.holds(key), found);
            });
        }
    }
}
