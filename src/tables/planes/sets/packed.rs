//! Sets of positions that are mostly empty, held without their empty words.

use std::cell::RefCell;

use super::row::Row;
use super::word::{Word, WordSet};
use crate::index::LocalRow;

/// A thread keeps up to so many lists, of up to so many numbers, for its next sets to grow in. A set
/// then asks the allocator only once, when its size is known.
const SPARE_LISTS: usize = 8;
const MOST_SPARE_NUMBERS: usize = 16 << 10;
/// A row begins with its number and its [`WordSet`].
const HEAD: usize = 2;

thread_local! {
    static SPARE: RefCell<Vec<Vec<u64>>> = const { RefCell::new(Vec::new()) };
}

/// The words of one row that hold some position.
#[derive(Clone, Copy)]
pub struct PackedRow<'a> {
    /// Which they are.
    pub words: WordSet,
    bits: &'a [u64],
}

impl PackedRow<'_> {
    const EMPTY: PackedRow<'static> = PackedRow { words: WordSet::EMPTY, bits: &[] };

    /// Each word with its positions, lowest first.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (Word, u64)> {
        self.words.iter().zip(self.bits.iter().copied())
    }

    /// The whole row.
    #[inline(always)]
    pub fn unpack(self) -> Row {
        let mut row = Row::EMPTY;
        self.iter().for_each(|(i, bits)| row[i] = bits);
        row
    }

    /// The positions of one word. It follows as many others as the set has below it.
    #[inline(always)]
    pub(crate) fn word(self, i: Word) -> u64 {
        let below = WordSet(self.words.0 & (i.bit() - 1));
        if self.words.contains(i) { self.bits[below.len()] } else { 0 }
    }
}

/// A set of positions that is written and read in the order of its rows.
///
/// ```
/// use antitb_tables::index::{Layout, Order};
/// use antitb_tables::planes::{Packed, Row};
///
/// let rows = Layout::new(Order::of("KRvN".parse()?)).rows();
/// let [first, second] = [0, 1].map(|n| rows.local(rows.iter().nth(n).unwrap()));
/// let mut packed = Packed::default();
/// packed.push(first, &Row::EMPTY);
/// packed.push(second, &Row::FULL);
/// let mut read = packed.rows();
/// assert_eq!([first, second].map(|row| read.row(row).unpack()), [Row::EMPTY, Row::FULL]);
/// assert_eq!(packed.rows().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Packed {
    /// For each row that is not empty: its head, and then its words.
    pub(crate) numbers: Vec<u64>,
    /// Where the last row begins.
    pub(crate) last: usize,
}

/// The rows of a [`Packed`] set that are not empty, and not yet read.
#[derive(Default)]
pub struct PackedRows<'a>(&'a [u64]);

impl Packed {
    /// Adds a row that follows all others.
    #[inline(always)]
    pub fn push(&mut self, row: LocalRow, positions: &Row) {
        self.push_words(row, positions, positions.nonempty_words());
    }

    /// The same, given the words that are not empty.
    #[inline(always)]
    pub fn push_words(&mut self, row: LocalRow, positions: &Row, words: WordSet) {
        if !words.is_empty() {
            self.begin_row(row, words);
            // A counted loop lets the vector check its room once.
            let mut rest = words;
            self.numbers.extend((0..words.len()).map(|_| positions[rest.take_first()]));
        }
    }

    #[inline(always)]
    fn begin_row(&mut self, row: LocalRow, words: WordSet) {
        self.last = self.numbers.len();
        if self.numbers.capacity() - self.last < HEAD + words.len() {
            self.grow(HEAD + words.len());
        }
        self.numbers.extend([row.0 as u64, words.0]);
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        if self.numbers.capacity() == 0 {
            self.numbers = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        }
        self.numbers.reserve(needed);
    }

    /// Adds a word that follows all others, and is not empty.
    #[inline(always)]
    pub fn push_word(&mut self, row: LocalRow, word: Word, bits: u64) {
        match &mut self.numbers[self.last..] {
            [last, words, ..] if *last == row.0 as u64 => *words |= word.bit(),
            _ => self.begin_row(row, WordSet(word.bit())),
        }
        self.numbers.push(bits);
    }

    /// Whether it holds no position.
    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// Reads it from the start.
    #[inline(always)]
    pub fn rows(&self) -> PackedRows<'_> {
        PackedRows(&self.numbers)
    }

    /// Gives back its spare room, and tells the memory that it then holds.
    pub fn shrink(&mut self) -> usize {
        let room = self.numbers.capacity();
        if room <= MOST_SPARE_NUMBERS || room > self.numbers.len() * 3 / 2 {
            // A copy leaves a whole block for the next set, and not a remnant.
            let exact = self.numbers.clone();
            let mut spare = std::mem::replace(&mut self.numbers, exact);
            spare.clear();
            SPARE.with_borrow_mut(|lists| {
                lists.extend(
                    (lists.len() < SPARE_LISTS && room <= MOST_SPARE_NUMBERS).then_some(spare),
                );
            });
        }
        self.numbers.capacity() * size_of::<u64>()
    }
}

impl<'a> PackedRows<'a> {
    /// One row. Every earlier one must have been read.
    #[inline(always)]
    pub fn row(&mut self, row: LocalRow) -> PackedRow<'a> {
        self.next_up_to(row).map_or(PackedRow::EMPTY, |found| found.1)
    }

    /// One row, passing over any earlier ones.
    #[inline(always)]
    pub fn skip_to(&mut self, row: LocalRow) -> PackedRow<'a> {
        let mut up_to = std::iter::from_fn(|| self.next_up_to(row));
        up_to.find(|found| found.0 == row).map_or(PackedRow::EMPTY, |found| found.1)
    }

    /// The next row, unless it comes after `last`.
    #[inline(always)]
    pub fn next_up_to(&mut self, last: LocalRow) -> Option<(LocalRow, PackedRow<'a>)> {
        if *self.0.first()? <= last.0 as u64 { self.next() } else { None }
    }
}

impl<'a> Iterator for PackedRows<'a> {
    type Item = (LocalRow, PackedRow<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (&[row, words], rest) = self.0.split_first_chunk::<HEAD>()?;
        let (bits, rest) = rest.split_at_checked(WordSet(words).len())?;
        self.0 = rest;
        Some((LocalRow(row as usize), PackedRow { words: WordSet(words), bits }))
    }
}

/// A set of positions that is written in the order of its rows, and read in any.
#[derive(Default)]
pub struct SparsePlane {
    /// For each row up to the last that is not empty: its words, and where their bits start.
    pub(crate) index: Vec<(WordSet, usize)>,
    pub(crate) bits: Vec<u64>,
}

impl SparsePlane {
    /// Adds rows that follow all others.
    pub fn extend(&mut self, later: &Packed) {
        for (row, packed) in later.rows() {
            self.index.resize(row.0, (WordSet::EMPTY, 0));
            self.index.push((packed.words, self.bits.len()));
            self.bits.extend(packed.bits);
        }
    }

    /// Whether it holds no position.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// One row.
    #[inline(always)]
    pub fn packed_row(&self, row: LocalRow) -> PackedRow<'_> {
        let Some(&(words, start)) = self.index.get(row.0) else { return PackedRow::EMPTY };
        PackedRow { words, bits: &self.bits[start..] }
    }

    pub(crate) fn held_bytes(&self) -> usize {
        self.index.capacity() * size_of::<(WordSet, usize)>()
            + self.bits.capacity() * size_of::<u64>()
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::super::row::rows;
    use super::*;

    proptest! {
        #![proptest_config(seeded(30))]

        #[test]
        fn packed_rows_come_back_in_order_and_at_random(all in vec((1..16usize).prop_flat_map(rows), 0..8)) {
            let (mut packed, mut sparse) = (Packed::default(), SparsePlane::default());
            all.iter().enumerate().for_each(|(at, row)| packed.push(LocalRow(at), row));
            sparse.extend(&packed);
            let mut read = packed.rows();
            for (at, row) in all.iter().chain([&Row::EMPTY]).enumerate() {
                prop_assert_eq!(read.row(LocalRow(at)).unpack(), *row);
                prop_assert_eq!(Row::from_fn(|i| sparse.packed_row(LocalRow(at)).word(i)), *row);
            }
        }
    }
}
