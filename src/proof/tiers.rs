//! The index of one root, in tiers by the number of men.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

use antitb_rules::{Color, Position, Role};

use super::Key;
use super::format::Root;

/// The fewest men of each tier. Few positions have many men, so the opening is indexed in a moment.
pub(super) const FLOORS: [u32; 3] = [28, 22, 0];

/// What play only ever uses up: no man comes back to the board, and no pawn to its first square.
#[derive(Clone, Copy)]
pub(super) struct Supply {
    men: [u32; 2],
    unmoved_pawns: u64,
}

impl Supply {
    #[inline]
    pub(super) fn of(position: &Position) -> Supply {
        let [white, black] =
            Color::ALL.map(|color| position.men(color, Role::Pawn) & color.rank_mask(1));
        Supply {
            men: Color::ALL.map(|color| position.side(color).count_ones()),
            unmoved_pawns: white | black,
        }
    }
}

/// The positions below one root, indexed on first use.
pub(super) struct Tiers {
    pub(super) root: Position,
    supply: Supply,
    pub(super) tiers: [OnceLock<Tier>; FLOORS.len()],
    /// The time that indexing has taken.
    pub(super) nanoseconds: AtomicU64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub(super) key: Key,
    pub(super) plies: u8,
    pub(super) node: u32,
}

/// Filter bits for each entry. Under one absent key in a hundred then gets past the filter.
pub(super) const FILTER_BITS: usize = 16;

pub(super) struct Tier {
    /// Sorted.
    entries: Vec<Entry>,
    /// A Bloom filter that keeps each key's bits in one word. Nearly every look-up is for a position
    /// that is absent, and this says so with one cache miss where a binary search takes a dozen.
    filter: Box<[u64]>,
}

impl Tier {
    /// Of the entries for one position, it keeps the one that resets the clock soonest.
    pub(super) fn new(mut entries: Vec<Entry>) -> Tier {
        entries.sort_unstable();
        entries.dedup_by_key(|entry| entry.key);
        entries.shrink_to_fit();
        let mut filter = vec![0; FILTER_BITS * entries.len() / 64 + 1].into_boxed_slice();
        for entry in &entries {
            let (word, bits) = filter_bits(entry.key, filter.len());
            filter[word] |= bits;
        }
        Tier { entries, filter }
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<Entry> {
        let (word, bits) = filter_bits(key, self.filter.len());
        if self.filter[word] & bits != bits {
            return None;
        }
        Some(self.entries[self.entries.binary_search_by_key(&key, |entry| entry.key).ok()?])
    }
}

/// The key's first part, as a fraction of the words, chooses one, so sorted entries fill them in
/// order. Its second part chooses four bits there.
#[inline]
fn filter_bits(Key([place, choice, _]): Key, words: usize) -> (usize, u64) {
    let word = (u64::from(place) * words as u64) >> u32::BITS;
    (word as usize, (0..4).fold(0, |bits, n| bits | 1 << (choice >> (6 * n) & 63)))
}

impl Tiers {
    pub(super) fn new(root: &Root) -> Tiers {
        let root = root.line.end();
        Tiers { root, supply: Supply::of(&root), tiers: Default::default(), nanoseconds: 0.into() }
    }

    #[inline]
    pub(super) fn may_hold(&self, supply: Supply) -> bool {
        let Supply { men, unmoved_pawns } = self.supply;
        supply.men[0] <= men[0]
            && supply.men[1] <= men[1]
            && supply.unmoved_pawns & !unmoved_pawns == 0
    }
}

pub(super) fn tier_of(men: u32) -> usize {
    FLOORS.iter().filter(|&&floor| men < floor).count()
}
