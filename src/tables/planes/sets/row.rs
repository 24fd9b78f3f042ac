//! A row: one bit for each placement of the two inner men.

use std::hint::select_unpredictable;
use std::ops::{BitAndAssign, BitOrAssign, Index, IndexMut};

use antitb_rules::{Square, squares};
use antitb_support::simd::prefetch;

use super::word::{Word, WordSet, all_if};
use crate::index::{Key, Symmetry};

/// A set of positions that differ only in the two inner men. For each square of the row man it has
/// a [`Word`], which is a bitboard of the word man's squares.
///
/// Its methods are plain loops over the words, which the compiler turns into vector code.
///
/// ```
/// use antitb_rules::Square;
/// use antitb_tables::planes::{Row, Word};
///
/// // The positions with both men on one rank.
/// let same_rank = Row::from_fn(|word| 0xff << (8 * word.square().rank()));
/// let [a2, h2, h3] = ["a2", "h2", "h3"].map(|name| Square::from_name(name).unwrap());
/// assert_eq!(same_rank[Word::of(a2)], 0xff00);
/// assert!(same_rank.holds(Word::of(a2).key(h2)) && !same_rank.holds(Word::of(a2).key(h3)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Row(pub(crate) [u64; 64]);

impl Row {
    /// No placement.
    pub const EMPTY: Row = Row([0; 64]);
    /// Every placement, possible or not.
    pub const FULL: Row = Row([!0; 64]);
    /// How many placements a row has.
    pub const BITS: usize = 64 * 64;

    /// The row with these words.
    #[inline(always)]
    pub fn from_fn(mut bits: impl FnMut(Word) -> u64) -> Row {
        let mut row = Row::EMPTY;
        row.update(
            #[inline(always)]
            |i, _| bits(i),
        );
        row
    }

    /// Replaces each word, given its place and its bits.
    #[inline(always)]
    pub fn update(&mut self, mut change: impl FnMut(Word, u64) -> u64) {
        for i in 0..64 {
            self.0[i] = change(Word(i), self.0[i]);
        }
    }

    /// The placements in which the word man stands on `set`.
    #[inline(always)]
    pub(crate) fn word_man_on(set: u64) -> Row {
        Row([set; 64])
    }

    /// The placements in which the row man stands on `set`.
    #[inline(always)]
    pub(crate) fn row_man_on(set: u64) -> Row {
        Row::from_fn(|i| all_if(i.is_on(set)))
    }

    /// The placements in which neither inner man stands on `set`.
    #[inline(always)]
    pub(crate) fn avoiding(set: u64) -> Row {
        Row::from_fn(|i| !set & !all_if(i.is_on(set)))
    }

    /// Takes out the positions of `other`.
    #[inline(always)]
    pub fn remove(&mut self, other: &Row) {
        self.update(|i, bits| bits & !other[i]);
    }

    /// The positions that are in both.
    #[inline(always)]
    pub fn and(&self, other: &Row) -> Row {
        Row::from_fn(|i| self[i] & other[i])
    }

    /// The positions that are not in `other`.
    #[inline(always)]
    pub fn without(&self, other: &Row) -> Row {
        Row::from_fn(|i| self[i] & !other[i])
    }

    /// Whether it holds no position.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        let mut any = 0;
        for bits in &self.0 {
            any |= bits;
        }
        any == 0
    }

    /// The words that hold some position.
    #[inline(always)]
    pub fn nonempty_words(&self) -> WordSet {
        self.words_meeting(!0)
    }

    /// Those that hold one with the word man on `set`.
    #[inline(always)]
    pub(crate) fn words_meeting(&self, set: u64) -> WordSet {
        let mut words = 0;
        for i in 0..64 {
            words |= if self.0[i] & set != 0 { Word(i).bit() } else { 0 };
        }
        WordSet(words)
    }

    /// Starts to bring it into the processor's cache.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        self.0.as_chunks::<8>().0.iter().for_each(prefetch);
    }

    /// The same for the parts of it that have some `words`, without a branch.
    #[inline(always)]
    pub fn prefetch_words(&self, words: WordSet) {
        for (rank, wanted) in self.0.as_chunks::<8>().0.iter().zip(words.0.to_le_bytes()) {
            prefetch(select_unpredictable(wanted != 0, rank, &[0; 8]));
        }
    }

    /// How many positions it holds.
    #[inline(always)]
    pub fn count(&self) -> u32 {
        // `sum` would not be inlined, and so lose the kernel's instructions.
        let mut count = 0;
        for bits in &self.0 {
            count += u64::from(bits.count_ones());
        }
        count as u32
    }

    /// Visits each position as the low two bytes of its key, in rising order.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Key)) {
        for word in self.nonempty_words().iter() {
            for square in squares(self[word]) {
                visit(word.key(square));
            }
        }
    }

    /// The first position in some `words`, which are not empty, as the low two bytes of its key.
    #[inline(always)]
    pub fn first(&self, words: WordSet) -> Key {
        words.first().key(Square::first_of(self[words.first()]))
    }

    /// Whether it holds the position whose key ends in these two bytes.
    #[inline(always)]
    pub fn holds(&self, key: Key) -> bool {
        self[Word::of_key(key)] >> (key & 63) & 1 != 0
    }

    /// Removes it.
    #[inline(always)]
    pub fn take_out(&mut self, key: Key) {
        self[Word::of_key(key)] &= !(1 << (key & 63));
    }

    #[inline(always)]
    pub(crate) fn insert_if(&mut self, key: Key, condition: bool) {
        self[Word::of_key(key)] |= u64::from(condition) << (key & 63);
    }

    /// The positions whose images under `symmetry` are in this row. They are put in `spare`, unless
    /// they are this row.
    ///
    /// A symmetry moves both men, so each step of it moves the words as it moves the bits in them.
    #[inline(always)]
    pub fn preimage<'a>(&'a self, symmetry: Symmetry, spare: &'a mut Row) -> &'a Row {
        if !symmetry.transposes() {
            return self.mirrored(symmetry, spare);
        }
        let image = self.mirrored(symmetry, spare).transposed();
        *spare = image;
        spare
    }

    /// The first step of a preimage, which leaves out any transposition.
    #[inline(always)]
    pub(crate) fn mirrored<'a>(&'a self, symmetry: Symmetry, spare: &'a mut Row) -> &'a Row {
        match (symmetry.mirrors_files(), symmetry.mirrors_ranks()) {
            (false, false) => return self,
            (true, false) => spare.mirror::<0o07>(self, Symmetry::mirror_files),
            (false, true) => spare.mirror::<0o70>(self, Symmetry::mirror_ranks),
            (true, true) => spare.mirror::<0o77>(self, u64::reverse_bits),
        }
        spare
    }

    /// The second, which costs several times as much.
    #[inline(always)]
    pub(crate) fn transposed(&self) -> Row {
        let mut image = Row::EMPTY;
        for rank in 0..8 {
            for file in 0..8 {
                image.0[8 * rank + file] = Symmetry::transpose(self.0[8 * file + rank]);
            }
        }
        image
    }

    /// Becomes the image of `from` in a mirror, which inverts these bits of a square.
    #[inline(always)]
    fn mirror<const BITS: usize>(&mut self, from: &Row, image: impl Fn(u64) -> u64) {
        for rank in 0..8 {
            for file in 0..8 {
                self.0[8 * rank + file] = image(from.0[8 * (rank ^ BITS >> 3) + (file ^ BITS & 7)]);
            }
        }
    }

    /// Exchanges the row man and the word man, which transposes the 64 by 64 matrix of bits.
    ///
    /// Each step exchanges one bit of the word's number with the same bit of the bit's number.
    #[inline(always)]
    pub(crate) fn swap_inner_men(&mut self) {
        self.delta_swap::<32>(0x0000_0000_ffff_ffff);
        self.delta_swap::<16>(0x0000_ffff_0000_ffff);
        self.delta_swap::<8>(0x00ff_00ff_00ff_00ff);
        self.delta_swap::<4>(0x0f0f_0f0f_0f0f_0f0f);
        self.delta_swap::<2>(0x3333_3333_3333_3333);
        self.delta_swap::<1>(0x5555_5555_5555_5555);
    }

    /// Exchanges bit `j + DELTA` of word `i` with bit `j` of word `i + DELTA`, wherever `i` and `j`
    /// both have the bit `DELTA` clear. `mask` has those `j`.
    #[inline(always)]
    fn delta_swap<const DELTA: usize>(&mut self, mask: u64) {
        for block in 0..32 / DELTA {
            for i in 2 * DELTA * block..2 * DELTA * block + DELTA {
                let differing = (self.0[i] >> DELTA ^ self.0[i + DELTA]) & mask;
                self.0[i] ^= differing << DELTA;
                self.0[i + DELTA] ^= differing;
            }
        }
    }
}

impl Index<Word> for Row {
    type Output = u64;

    #[inline(always)]
    fn index(&self, word: Word) -> &u64 {
        &self.0[word.index()]
    }
}

impl IndexMut<Word> for Row {
    #[inline(always)]
    fn index_mut(&mut self, word: Word) -> &mut u64 {
        &mut self.0[word.index()]
    }
}

impl BitOrAssign<&Row> for Row {
    #[inline(always)]
    fn bitor_assign(&mut self, other: &Row) {
        self.update(|i, bits| bits | other[i]);
    }
}

impl BitAndAssign<&Row> for Row {
    #[inline(always)]
    fn bitand_assign(&mut self, other: &Row) {
        self.update(|i, bits| bits & other[i]);
    }
}

/// Rows in which about one bit in `2^sparseness` is set.
#[cfg(test)]
pub(crate) fn rows(sparseness: usize) -> impl proptest::strategy::Strategy<Value = Row> {
    use proptest::prelude::*;

    prop::collection::vec(any::<[u64; 64]>(), sparseness)
        .prop_map(|all| Row::from_fn(|i| all.iter().fold(!0, |bits, row| bits & row[i.index()])))
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(16))]

        #[test]
        fn rows_move_as_their_positions_do(row in rows(1)) {
            let mut swapped = row;
            swapped.swap_inner_men();
            let images: Vec<_> = Symmetry::group(false).map(|s| (s, *row.preimage(s, &mut row.clone()))).collect();
            Row::FULL.for_each(|key| {
                assert_eq!(swapped.holds(key), row.holds((key as u16).swap_bytes().into()));
                for (symmetry, image) in &images {
                    assert_eq!(image.holds(key), row.holds(symmetry.bytes(key)));
                }
            });
        }

        #[test]
        fn a_row_lists_exactly_what_it_holds(row in rows(6)) {
            let keys = (0..64).flat_map(|word| (0..64).map(move |bit| word << 8 | bit));
            let mut listed = Vec::new();
            row.for_each(|key| listed.push(key));
            prop_assert_eq!(row.count() as usize, listed.len());
            prop_assert_eq!(listed, Vec::from_iter(keys.filter(|&key| row.holds(key))));
            for word in WordSet::ALL.iter() {
                prop_assert_eq!(row.nonempty_words().contains(word), row[word] != 0);
            }
        }
    }
}
