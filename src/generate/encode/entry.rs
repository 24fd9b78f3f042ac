//! What a shard is to store, and its sorting by symbol.

use std::ops::Range;

use antitb_support::stored_as;
use antitb_tables::format::Spot;
use antitb_tables::index::Key;

/// A spot, and above it the symbol to store there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry(u32);

stored_as!(Entry, |entry| entry.0, |bits| Entry(bits));

impl Entry {
    #[inline(always)]
    pub(crate) fn new(key: Key, hint: bool, symbol: u16) -> Entry {
        assert!(symbol < 1 << (u32::BITS - Spot::BITS), "distances stay below 8,192 plies");
        Entry(Spot::new(key, hint).bits() | u32::from(symbol) << Spot::BITS)
    }

    #[inline(always)]
    pub(crate) fn spot(self) -> Spot {
        Spot::from_bits(self.0)
    }

    #[cfg(any(test, feature = "testing"))]
    pub(crate) fn symbol(self) -> u16 {
        (self.0 >> Spot::BITS) as u16
    }

    /// `2 * symbol + hint`, since the hint is a spot's highest bit.
    #[inline(always)]
    fn kind(self) -> usize {
        (self.0 >> (Spot::BITS - 1)) as usize
    }
}

/// Some spots of one symbol, as a range of all of a shard's.
#[derive(Clone)]
pub(super) struct Group {
    pub(super) symbol: u16,
    pub(super) range: Range<usize>,
}

/// The spots in the order of symbol and hint, and their groups without the hint and with it.
///
/// It is a counting sort. Entries come in runs of one kind, so it takes a run at a time.
#[inline(always)]
pub(super) fn sort(entries: &[Entry]) -> (Vec<Spot>, [Vec<Group>; 2]) {
    let runs: Vec<_> = entries.chunk_by(|a, b| a.kind() == b.kind()).collect();
    // For each kind, first its count and then the place of its next spot.
    let mut next = vec![0; runs.iter().map(|run| run[0].kind() + 1).max().unwrap_or(0)];
    runs.iter().for_each(|run| next[run[0].kind()] += run.len());
    let (mut groups, mut start) = ([Vec::new(), Vec::new()], 0);
    for (kind, next) in next.iter_mut().enumerate().filter(|(_, count)| **count > 0) {
        let range = start..start + *next;
        (*next, start) = (range.start, range.end);
        groups[kind % 2].push(Group { symbol: (kind / 2) as u16, range });
    }
    let mut spots = vec![Spot::from_bits(0); entries.len()];
    for run in runs {
        let next = &mut next[run[0].kind()];
        spots[*next..].iter_mut().zip(run).for_each(|(spot, entry)| *spot = entry.spot());
        *next += run.len();
    }
    (spots, groups)
}
