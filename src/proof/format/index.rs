//! The index on disk, which says in which subproofs a position may lie.
//!
//! An entry is a fingerprint and the number of a subproof. A hash chooses a page, and a slot of it
//! that holds one entry on average. The slots' lengths stand in unary before the entries, as in an
//! Elias-Fano list.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use antitb_rules::{Color, Position};
use antitb_support::varint;
use bitvec::prelude::*;
use byteorder::{ByteOrder, LE};

use super::source::ByteSource;
use crate::{Key, ProofError};

pub(crate) const HASH_BITS: u32 = 48;
pub(crate) const SLOTS: usize = 256;
/// One look-up in 4,096 of an absent position reads a subproof for nothing.
pub(crate) const FINGERPRINT_BITS: usize = 12;
pub(crate) const MAX_NUMBER_BITS: usize = 24;
const OFFSET_BYTES: u64 = size_of::<u64>() as u64;
const CHECKSUM_BYTES: u64 = size_of::<u32>() as u64;

#[derive(Clone, Copy)]
pub(crate) struct Index {
    /// Where the list of the pages' offsets lies. It ends with the end of the last page.
    pub(crate) offsets_at: u64,
    pub(crate) pages: u32,
    pub(crate) number_bits: usize,
}

/// Where a hash belongs in the index. A greater hash never comes before a lesser one.
#[derive(Clone, Copy)]
pub(crate) struct HashSlot {
    pub(crate) page: u64,
    pub(crate) slot: usize,
    pub(crate) fingerprint: u64,
}

/// The hash of a position's *landmark*: the first position with a choice for the winner, if the loser
/// always plays its least move. Forced lines share theirs, which spares most of the entries.
#[inline]
pub(crate) fn landmark_hash(position: &Position, winner: Color) -> u64 {
    let next_move = |position: &Position| match position.turn() == winner {
        true => position.only_capture(),
        false => position.legal_moves().iter().copied().min(),
    };
    let mut landmark = *position;
    while let Some(mv) = next_move(&landmark) {
        landmark = landmark.after(mv);
    }
    Key::of(&landmark).short() >> (u64::BITS - HASH_BITS)
}

impl Index {
    pub(crate) fn new(offsets_at: u64, pages: u32, number_bits: usize) -> Option<Index> {
        offsets_at.checked_add(OFFSET_BYTES * (u64::from(pages) + 1))?;
        (pages > 0 && number_bits <= MAX_NUMBER_BITS).then_some(Index {
            offsets_at,
            pages,
            number_bits,
        })
    }

    #[inline]
    pub(crate) fn place(&self, hash: u64) -> HashSlot {
        let places = (u128::from(self.pages) * SLOTS as u128) << FINGERPRINT_BITS;
        let place = ((u128::from(hash) * places) >> HASH_BITS) as u64;
        let (slot, fingerprint) = (place >> FINGERPRINT_BITS, place % (1 << FINGERPRINT_BITS));
        HashSlot { page: slot / SLOTS as u64, slot: slot as usize % SLOTS, fingerprint }
    }

    /// A flag for each page of a file in memory, which cannot change and so is checked only once.
    pub(crate) fn unchecked_pages(&self, source: &ByteSource) -> Box<[AtomicBool]> {
        let pages = if source.is_in_memory() { source.length.min(self.pages.into()) } else { 0 };
        (0..pages).map(|_| AtomicBool::new(false)).collect()
    }

    /// The numbers of the subproofs that are listed under a hash. `checked` is from
    /// [`Index::unchecked_pages`].
    pub(crate) fn subproofs(
        &self,
        source: &ByteSource,
        checked: &[AtomicBool],
        hash: u64,
    ) -> Result<Vec<u32>, ProofError> {
        let place = self.place(hash);
        let at = self.offsets_at + OFFSET_BYTES * place.page;
        let offsets = source.read(at..at + 2 * OFFSET_BYTES)?;
        let (start, end) = offsets.split_at(OFFSET_BYTES as usize);
        let (start, end) = (LE::read_u64(start), LE::read_u64(end));
        let is_checked = checked.get(place.page as usize);
        let page = match is_checked {
            Some(flag) if flag.load(Relaxed) => source.read(start..end - CHECKSUM_BYTES)?,
            _ => {
                let page = source.block(start..end, "its index")?;
                is_checked.inspect(|flag| flag.store(true, Relaxed));
                page
            }
        };
        self.look_up(&page, place).ok_or_else(|| source.damaged("its index is unreadable"))
    }

    fn look_up(&self, mut page: &[u8], place: HashSlot) -> Option<Vec<u32>> {
        let count: u32 = varint::take(&mut page)?;
        let (bits, width) = (page.view_bits::<Lsb0>(), FINGERPRINT_BITS + self.number_bits);
        let entries = bits.get(SLOTS + count as usize..)?;
        let (mut at, mut numbers) = (after_zeros(page, place.slot)?, Vec::new());
        while *bits.get(at)? {
            let entry: u64 = entries.get((at - place.slot) * width..)?.get(..width)?.load_le();
            if entry % (1 << FINGERPRINT_BITS) == place.fingerprint {
                numbers.push((entry >> FINGERPRINT_BITS) as u32);
            }
            at += 1;
        }
        Some(numbers)
    }
}

/// The length of the shortest run of bits from the start that has so many zeros.
fn after_zeros(bytes: &[u8], mut zeros: usize) -> Option<usize> {
    if zeros == 0 {
        return Some(0);
    }
    for (at, word) in bytes.as_chunks().0.iter().enumerate() {
        let clear = !u32::from_le_bytes(*word);
        if zeros <= clear.count_ones() as usize {
            let rest = (1..zeros).fold(clear, |rest, _| rest & (rest - 1));
            return Some(32 * at + rest.trailing_zeros() as usize + 1);
        }
        zeros -= clear.count_ones() as usize;
    }
    None
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn any_page_gives_numbers_in_range_or_none(page: Vec<u8>, hash: u64, bits in 0..=MAX_NUMBER_BITS) {
            let index = Index::new(0, 1, bits).unwrap();
            let numbers = index.look_up(&page, index.place(hash >> (u64::BITS - HASH_BITS)));
            prop_assert!(numbers.into_iter().flatten().all(|number| number >> bits == 0));
        }
    }
}
