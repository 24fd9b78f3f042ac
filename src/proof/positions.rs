//! The positions of one subproof, indexed in memory.

use antitb_rules::{Move, Position, Rules};

use super::subproof::is_in_time;
use super::{Key, Subproof};

/// Filter bits for each entry. Under one absent key in a hundred then gets past the filter.
const FILTER_BITS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    key: Key,
    plies: u8,
    node: u32,
}

/// A subproof in which any position can be found.
pub struct Positions {
    subproof: Subproof,
    /// Sorted.
    entries: Vec<Entry>,
    /// A Bloom filter that keeps each key's bits in one word. Most look-ups in an uncut proof are
    /// for a position that is absent, and this says so with one cache miss in place of a dozen.
    filter: Box<[u64]>,
}

/// How a proof wins a position.
pub struct Found {
    /// It starts at that position.
    pub strategy: Subproof,
    /// The most plies until a capture, a pawn move or the end of the game.
    pub(super) plies: u8,
}

impl Found {
    /// There is none where the loser is to move, or a table takes over.
    pub fn winning_move(&self) -> Option<Move> {
        let Subproof { start, node, .. } = self.strategy;
        self.strategy.winning_move(&start, node).filter(|mv| start.legal_moves().contains(mv))
    }
}

impl Positions {
    /// What each position takes.
    pub(super) const BYTES_EACH: u64 = (size_of::<Entry>() + FILTER_BITS / 8) as u64;

    /// `None` if it is no proof. The subproofs that it refers to are taken on trust.
    pub fn of(subproof: Subproof, rules: Rules) -> Option<Positions> {
        let mut entries = Vec::new();
        subproof.walk(
            rules,
            |_| Some(0),
            |visit| entries.push(Entry { key: visit.key, plies: visit.plies, node: visit.node }),
        )?;
        // Of the entries for one position, the one that resets the clock soonest stays.
        entries.sort_unstable();
        entries.dedup_by_key(|entry| entry.key);
        entries.shrink_to_fit();
        let mut filter = vec![0; FILTER_BITS * entries.len() / 64 + 1].into_boxed_slice();
        for entry in &entries {
            let (word, bits) = filter_bits(entry.key, filter.len());
            filter[word] |= bits;
        }
        Some(Positions { subproof, entries, filter })
    }

    /// The strategy for a position, if it wins at that position's clock.
    pub fn find(&self, position: &Position) -> Option<Found> {
        self.find_by(position, Key::of(position))
    }

    #[inline]
    pub(super) fn find_by(&self, position: &Position, key: Key) -> Option<Found> {
        let (word, bits) = filter_bits(key, self.filter.len());
        if self.filter[word] & bits != bits {
            return None;
        }
        let at = self.entries.binary_search_by_key(&key, |entry| entry.key).ok()?;
        let Entry { plies, node, .. } = self.entries[at];
        is_in_time(position, plies)
            .then(|| Found { strategy: self.subproof.below(*position, node), plies })
    }

    pub(super) fn bytes(&self) -> u64 {
        Positions::BYTES_EACH * self.entries.len() as u64 + self.subproof.bytes.len() as u64
    }
}

/// The key's first part, as a fraction of the words, chooses one, so sorted entries fill them in
/// order. Its second part chooses four bits there.
#[inline]
fn filter_bits(Key([place, choice, _]): Key, words: usize) -> (usize, u64) {
    let word = (u64::from(place) * words as u64) >> u32::BITS;
    (word as usize, (0..4).fold(0, |bits, n| bits | 1 << (choice >> (6 * n) & 63)))
}
