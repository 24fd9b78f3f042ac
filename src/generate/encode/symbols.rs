//! What a shard is to store.

use std::ops::Range;

use antitb_support::stored_as;
use antitb_tables::format::Spot;
use antitb_tables::planes::{Row, Word, WordSet};

/// Spots that differ only in the word man: the one with it on a1, as a number, and its squares.
pub(crate) type SpotWord = (u32, u64);

/// Spots with their symbols, in the order in which they were found.
#[derive(Default, Clone)]
pub(crate) struct Symbols {
    pub(crate) words: Vec<SpotWord>,
    /// The words come in runs of one symbol and one hint. This has each run's symbol and length.
    pub(crate) runs: Vec<(u16, u8)>,
}

stored_as!(Symbols { words, runs });

/// The same spots, sorted.
#[derive(Default)]
pub(super) struct SortedSymbols {
    words: Vec<SpotWord>,
    /// By hint and then by symbol, where the words end.
    ends: [Vec<usize>; 2],
}

impl Symbols {
    /// Adds some `words` of the row that begins at the spot `first`. None of them may be empty.
    #[inline(always)]
    pub(crate) fn add(&mut self, first: Spot, symbol: u16, row: &Row, mut words: WordSet) {
        if !words.is_empty() {
            let spot_word = |i: Word| (first.bits() | (i.square().index() as u32) << 6, row[i]);
            self.runs.push((symbol, words.len() as u8));
            self.words.extend((0..words.len()).map(|_| spot_word(words.take_first())));
        }
    }

    /// Makes room for what so many rows usually store, so that the lists seldom grow.
    pub(crate) fn reserve(&mut self, rows: usize) {
        self.words.reserve(64 * rows);
        self.runs.reserve(8 * rows);
    }

    pub(crate) fn append(&mut self, later: &Symbols) {
        self.words.extend(&later.words);
        self.runs.extend(&later.runs);
    }

    /// Gives back spare room, and tells the memory that it then holds.
    pub(crate) fn shrink(&mut self) -> usize {
        // A copy leaves the allocator a whole block for the next row, and not a remnant.
        *self = self.clone();
        size_of_val(&self.words[..]) + size_of_val(&self.runs[..])
    }

    /// Each run's hint, symbol and place among the words.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (bool, u16, Range<usize>)> {
        self.runs.iter().scan(0, |end, &(symbol, length)| {
            let start = std::mem::replace(end, *end + usize::from(length));
            Some((Spot::from_bits(self.words[start].0).parts().1, symbol, start..*end))
        })
    }
}

impl SortedSymbols {
    /// A counting sort, which keeps the order of each symbol's words.
    pub(super) fn fill(&mut self, parts: &[&Symbols]) {
        let all_runs = parts.iter().flat_map(|part| &part.runs);
        let count = all_runs.map(|run| usize::from(run.0) + 1).max().unwrap_or(0);
        for ends in &mut self.ends {
            ends.clear();
            ends.resize(count, 0);
        }
        for part in parts {
            for (hint, symbol, run) in part.runs() {
                self.ends[usize::from(hint)][usize::from(symbol)] += run.len();
            }
        }
        let mut start = 0;
        for count in self.ends.iter_mut().flatten() {
            start += std::mem::replace(count, start);
        }
        self.words.resize(self.words.len().max(start), (0, 0));
        for part in parts {
            for (hint, symbol, run) in part.runs() {
                let end = &mut self.ends[usize::from(hint)][usize::from(symbol)];
                self.words[*end..][..run.len()].copy_from_slice(&part.words[run.clone()]);
                *end += run.len();
            }
        }
    }

    /// The symbols that occur with a hint, rising, each with its words.
    pub(super) fn with_hint(&self, hint: bool) -> Vec<(u16, &[SpotWord])> {
        let mut start = self.ends[0].last().copied().filter(|_| hint).unwrap_or(0);
        let ends = self.ends[usize::from(hint)].iter().enumerate();
        let lists = ends.map(|(symbol, &end)| {
            (symbol as u16, &self.words[std::mem::replace(&mut start, end)..end])
        });
        lists.filter(|(_, words)| !words.is_empty()).collect()
    }
}
