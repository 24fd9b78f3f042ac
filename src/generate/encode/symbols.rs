//! What a shard is to store.

use std::collections::BTreeMap;

use antitb_support::stored_as;
use antitb_tables::format::Spot;
use antitb_tables::planes::{Row, Word, WordSet};

/// Spots that differ only in the word man: the one with it on a1, as a number, and its squares.
pub(crate) type SpotWord = (u32, u64);

/// A list starts with room for so many rows like its first.
const FIRST_ROWS: usize = 16;

/// Spots by their hint and their symbol. No list is empty.
#[derive(Default, Clone)]
pub(crate) struct Symbols(pub(crate) BTreeMap<(bool, u16), Vec<SpotWord>>);

stored_as!(Symbols, |symbols| symbols.0, |lists| Symbols(lists));

impl Symbols {
    /// Adds some `words` of the row that begins at the spot `first`. None of them may be empty.
    #[inline(always)]
    pub(crate) fn add(&mut self, first: Spot, symbol: u16, row: &Row, mut words: WordSet) {
        if !words.is_empty() {
            let spot_word = |i: Word| (first.bits() | (i.square().index() as u32) << 6, row[i]);
            let list = self
                .0
                .entry((first.parts().1, symbol))
                .or_insert_with(|| Vec::with_capacity(FIRST_ROWS * words.len()));
            list.extend((0..words.len()).map(|_| spot_word(words.take_first())));
        }
    }

    pub(crate) fn append(&mut self, later: &Symbols) {
        later.0.iter().for_each(|(&key, words)| self.0.entry(key).or_default().extend(words));
    }

    /// Gives back spare room, and tells the memory that it then holds.
    pub(crate) fn shrink(&mut self) -> usize {
        let shrink = |words: &mut Vec<SpotWord>| {
            words.shrink_to_fit();
            size_of_val(&words[..]) + 2 * size_of_val(words)
        };
        self.0.values_mut().map(shrink).sum()
    }
}
