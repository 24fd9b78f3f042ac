//! A row: one bit for each placement of the two inner men.

use std::ops::{Index, IndexMut};

use antitb_rules::squares;

use crate::index::{Key, Symmetry};

/// Word `i` holds the positions with the row man on square `i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Row(pub [u64; 64]);

/// Word `i` is the square `i`. A table vectorises where a shift by `i` would not.
pub static SQUARE: Row = {
    let mut row = Row::EMPTY;
    let mut i = 0;
    while i < 64 {
        row.0[i] = 1 << i;
        i += 1;
    }
    row
};

/// All ones if `set` holds square `i`, else zero.
#[inline(always)]
pub fn if_holds(set: u64, i: usize) -> u64 {
    u64::from(set & SQUARE[i] != 0).wrapping_neg()
}

impl Row {
    pub const EMPTY: Row = Row([0; 64]);
    pub const FULL: Row = Row([!0; 64]);

    #[inline(always)]
    pub fn from_fn(mut word: impl FnMut(usize) -> u64) -> Row {
        let mut row = Row::EMPTY;
        row.update(
            #[inline(always)]
            |i, _| word(i),
        );
        row
    }

    #[inline(always)]
    pub fn update(&mut self, mut change: impl FnMut(usize, u64) -> u64) {
        for i in 0..64 {
            self.0[i] = change(i, self.0[i]);
        }
    }

    /// The positions in which neither inner man stands on `set`.
    #[inline(always)]
    pub(crate) fn avoiding(set: u64) -> Row {
        Row::from_fn(|i| !set & !if_holds(set, i))
    }

    /// The words that are not empty.
    #[inline(always)]
    pub fn summary(&self) -> u64 {
        let mut summary = 0;
        for i in 0..64 {
            summary |= if self.0[i] != 0 { SQUARE[i] } else { 0 };
        }
        summary
    }

    /// Visits each position as the low bytes of its key.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Key)) {
        for word in squares(self.summary()) {
            for bit in squares(self[word.index()]) {
                visit((word.index() << 8 | bit.index()) as Key);
            }
        }
    }

    /// Whether it holds the position whose key ends in these two bytes.
    #[inline(always)]
    pub fn holds(&self, key: Key) -> bool {
        self[key as usize >> 8] >> (key & 63) & 1 != 0
    }

    #[inline(always)]
    pub fn insert_if(&mut self, key: Key, condition: bool) {
        self[key as usize >> 8] |= u64::from(condition) << (key & 63);
    }

    /// The positions whose images under `symmetry` are in this row.
    #[inline(always)]
    pub fn preimage(&self, symmetry: Symmetry) -> Row {
        let mut row = *self;
        if symmetry.mirrors_files() {
            let before = row;
            for rank in 0..8 {
                for file in 0..8 {
                    row.0[8 * rank + file] = Symmetry::mirror_files(before.0[8 * rank + 7 - file]);
                }
            }
        }
        if symmetry.mirrors_ranks() {
            let before = row;
            for rank in 0..8 {
                for file in 0..8 {
                    row.0[8 * rank + file] = before.0[56 - 8 * rank + file].swap_bytes();
                }
            }
        }
        if symmetry.transposes() {
            let mut before = row;
            before.update(|_, word| Symmetry::transpose(word));
            for rank in 0..8 {
                for file in 0..8 {
                    row.0[8 * rank + file] = before.0[8 * file + rank];
                }
            }
        }
        row
    }

    /// Exchanges the row man and the word man.
    #[inline(always)]
    pub fn transpose(&mut self) {
        self.exchange_blocks::<32>(0x0000_0000_ffff_ffff);
        self.exchange_blocks::<16>(0x0000_ffff_0000_ffff);
        self.exchange_blocks::<8>(0x00ff_00ff_00ff_00ff);
        self.exchange_blocks::<4>(0x0f0f_0f0f_0f0f_0f0f);
        self.exchange_blocks::<2>(0x3333_3333_3333_3333);
        self.exchange_blocks::<1>(0x5555_5555_5555_5555);
    }

    #[inline(always)]
    fn exchange_blocks<const SIDE: usize>(&mut self, low_halves: u64) {
        for block in 0..32 / SIDE {
            for i in 2 * SIDE * block..2 * SIDE * block + SIDE {
                let differing = (self.0[i] >> SIDE ^ self.0[i + SIDE]) & low_halves;
                self.0[i] ^= differing << SIDE;
                self.0[i + SIDE] ^= differing;
            }
        }
    }
}

impl Index<usize> for Row {
    type Output = u64;

    #[inline(always)]
    fn index(&self, i: usize) -> &u64 {
        &self.0[i & 63]
    }
}

impl IndexMut<usize> for Row {
    #[inline(always)]
    fn index_mut(&mut self, i: usize) -> &mut u64 {
        &mut self.0[i & 63]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_move_as_their_positions_do() {
        let mut rng = fastrand::Rng::with_seed(6);
        let row = Row::from_fn(|_| rng.u64(..));
        let mut transposed = row;
        transposed.transpose();
        let images: Vec<_> = Symmetry::group(false).map(|s| (s, row.preimage(s))).collect();
        Row::FULL.for_each(|key| {
            assert_eq!(transposed.holds(key), row.holds((key as u16).swap_bytes().into()));
            for (symmetry, image) in &images {
                assert_eq!(image.holds(key), row.holds(symmetry.bytes(key)));
            }
        });
    }
}
