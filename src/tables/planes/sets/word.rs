//! A word's place in a row, and sets of such places.

use std::ops::{BitAnd, BitOr, Not};

use antitb_rules::{Square, squares};

use crate::index::{Key, Symmetry};

#[repr(align(64))]
struct Aligned([u64; 64]);

/// `1 << i` for each `i`. A table vectorises where a shift by the loop's counter would not.
static BITS: Aligned = {
    let (mut bits, mut i) = ([0; 64], 0);
    while i < 64 {
        bits[i] = 1 << i;
        i += 1;
    }
    Aligned(bits)
};

/// All ones or none, to choose without a branch: 1 and 0, negated.
#[inline(always)]
pub fn all_if(condition: bool) -> u64 {
    u64::from(condition).wrapping_neg()
}

/// A word's place in a row, which is the row man's square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word(pub(crate) usize);

impl Word {
    /// Every word, lowest first.
    #[inline(always)]
    pub fn all() -> impl Iterator<Item = Word> {
        (0..64).map(Word)
    }

    /// The word with the row man on `square`.
    #[inline(always)]
    pub fn of(square: Square) -> Word {
        Word(square.index())
    }

    /// The word of a position.
    #[inline(always)]
    pub(crate) fn of_key(key: Key) -> Word {
        Word(key as usize >> 8)
    }

    /// The row man's square.
    #[inline(always)]
    pub fn square(self) -> Square {
        Square::at(self.0)
    }

    /// Only the low six bits count, which lets the compiler drop bounds checks.
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 & 63
    }

    /// The low two bytes of the key of this word's position with the word man on `square`.
    #[inline(always)]
    pub fn key(self, square: Square) -> Key {
        (self.index() << 8 | square.index()) as Key
    }

    /// The row man's square as a bitboard.
    #[inline(always)]
    pub(crate) fn bit(self) -> u64 {
        BITS.0[self.index()]
    }

    /// Whether the row man stands on one of the squares of `set`.
    #[inline(always)]
    pub(crate) fn is_on(self, set: u64) -> bool {
        set & self.bit() != 0
    }

    /// The word so many squares further on, going round from h8 to a1.
    #[inline(always)]
    pub(crate) fn offset(self, squares: usize) -> Word {
        Word(self.0 + squares)
    }

    #[inline(always)]
    pub(crate) fn image(self, symmetry: Symmetry) -> Word {
        Word(symmetry.square(self.0))
    }
}

/// Some of the words of a row, as a bitboard of the row man's squares. It lets work on a nearly
/// empty row cost little.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WordSet(pub u64);

impl WordSet {
    /// No word.
    pub const EMPTY: WordSet = WordSet(0);
    /// Every word.
    pub const ALL: WordSet = WordSet(!0);

    /// Whether it has no word.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// How many words it has.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether it has this word.
    #[inline(always)]
    pub fn contains(self, word: Word) -> bool {
        word.is_on(self.0)
    }

    /// The lowest word of a set that is not empty.
    #[inline(always)]
    pub fn first(self) -> Word {
        Word::of(Square::first_of(self.0))
    }

    /// Removes that word, and gives it.
    #[inline(always)]
    pub fn take_first(&mut self) -> Word {
        let first = Word(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        first
    }

    /// Its words, lowest first.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Word> {
        squares(self.0).map(Word::of)
    }

    /// Its words that pass a test, found without a branch on it.
    #[inline(always)]
    pub fn filter(self, mut test: impl FnMut(Word) -> bool) -> WordSet {
        let mut kept = 0;
        for word in self.iter() {
            kept |= u64::from(test(word)) << word.index();
        }
        WordSet(kept)
    }

    /// Adds a word if `condition` holds, without a branch.
    #[inline(always)]
    pub fn insert_if(&mut self, word: Word, condition: bool) {
        self.0 |= u64::from(condition) << word.index();
    }

    /// Removes a word that is in the set if `condition` holds, without a branch.
    #[inline(always)]
    pub(crate) fn remove_if(&mut self, word: Word, condition: bool) {
        self.0 ^= u64::from(condition) << word.index();
    }

    #[inline(always)]
    pub(crate) fn image(self, symmetry: Symmetry) -> WordSet {
        WordSet(symmetry.image(self.0))
    }

    /// The words whose images are in this set.
    #[inline(always)]
    pub(crate) fn preimage(self, symmetry: Symmetry) -> WordSet {
        WordSet(symmetry.preimage(self.0))
    }
}

impl BitAnd for WordSet {
    type Output = WordSet;

    #[inline(always)]
    fn bitand(self, other: WordSet) -> WordSet {
        WordSet(self.0 & other.0)
    }
}

impl BitOr for WordSet {
    type Output = WordSet;

    #[inline(always)]
    fn bitor(self, other: WordSet) -> WordSet {
        WordSet(self.0 | other.0)
    }
}

impl Not for WordSet {
    type Output = WordSet;

    #[inline(always)]
    fn not(self) -> WordSet {
        WordSet(!self.0)
    }
}
