//! Where a file's shards lie.
//!
//! The *directory* has an entry for every shard number. Seven men have millions of numbers, and like
//! men leave most of them unused. So there the directory lists only the *places* in use, each of which
//! is a pair of shards for the two sides to move, and an *index* in front of it says which those are.
//!
//! The index is a tree of two levels. A node has a bit for each of its 64 children that is present,
//! and the number of the first, so a count of bits finds any other.

use std::ops::Range;

use antitb_rules::{Color, squares};
use byteorder::{ByteOrder, LittleEndian};

use super::spot::shard_count;
use crate::index::{Order, SQUARE_BITS};

/// Tables of more men have an index, and are of version 2.
pub(super) const MOST_MEN_WITHOUT_INDEX: usize = 6;
/// The part of a directory entry that says where the shard ends.
pub const END_BYTES: usize = 5;
/// A directory entry: that end, then the shard's checksum.
pub const ENTRY_BYTES: usize = END_BYTES + 4;

/// An index begins with the number of its nodes, and that of the places.
pub(super) const COUNTS_BYTES: usize = 8;
const SET_BYTES: usize = 8;
const NODE_BYTES: usize = SET_BYTES + 4;
const LEVELS: usize = 2;
const SIDES: usize = Color::ALL.len();

/// Whether the files of a table have an index.
pub(super) fn has_index(order: &Order) -> bool {
    order.men().len() > MOST_MEN_WITHOUT_INDEX
}

/// The nodes of the upper level. All are there, even those without children.
fn upper_nodes(order: &Order) -> usize {
    (shard_count(order) / SIDES) >> (LEVELS * SQUARE_BITS)
}

/// A file's index, which is empty for up to six men, and the shards that its directory lists. Those
/// include the ones that are `used`, whose numbers must rise.
pub fn index_and_numbers(
    order: &Order,
    used: impl IntoIterator<Item = usize>,
) -> (Vec<u8>, Vec<usize>) {
    if !has_index(order) {
        return (Vec::new(), Vec::from_iter(0..shard_count(order)));
    }
    let mut places = Vec::from_iter(used.into_iter().map(|number| number / SIDES));
    places.dedup();
    let (mut upper, mut lower) = (vec![0u64; upper_nodes(order)], Vec::new());
    for siblings in places.chunk_by(|a, b| a / 64 == b / 64) {
        let parent = siblings[0] / 64;
        upper[parent / 64] |= 1 << (parent % 64);
        lower.push(siblings.iter().fold(0u64, |set, place| set | 1 << (place % 64)));
    }
    let mut index = Vec::new();
    index.extend(((upper.len() + lower.len()) as u32).to_le_bytes());
    index.extend((places.len() as u32).to_le_bytes());
    for (mut first, level) in [(upper.len() as u32, &upper), (0, &lower)] {
        for children in level {
            index.extend(children.to_le_bytes());
            index.extend(first.to_le_bytes());
            first += children.count_ones();
        }
    }
    (index, places.iter().flat_map(|place| SIDES * place..SIDES * (place + 1)).collect())
}

/// The bytes of an index and of the directory after it, given its first bytes.
pub(super) fn lengths(counts: &[u8]) -> [u64; 2] {
    let [nodes, places] = [0, 4].map(|at| u64::from(LittleEndian::read_u32(&counts[at..])));
    [COUNTS_BYTES as u64 + nodes * NODE_BYTES as u64, places * (SIDES * ENTRY_BYTES) as u64]
}

/// The shards that a directory lists, or `None` unless its index is exactly the one for them.
pub(super) fn listed_numbers(order: &Order, index: &[u8]) -> Option<Vec<usize>> {
    let mut nodes =
        index.get(if has_index(order) { COUNTS_BYTES } else { 0 }..)?.chunks(NODE_BYTES);
    let mut found = Vec::from_iter(0..if has_index(order) { upper_nodes(order) } else { 0 });
    for _ in 0..LEVELS {
        let parents = std::mem::take(&mut found);
        for parent in parents {
            let children = squares(LittleEndian::read_u64(nodes.next()?.get(..SET_BYTES)?));
            found.extend(children.map(|child| parent * 64 + child.index()));
        }
    }
    let (expected, numbers) = index_and_numbers(order, found.iter().map(|place| SIDES * place));
    (expected == index).then_some(numbers)
}

/// Which entry of the directory a shard has, if any. `read` gives some bytes of the index.
///
/// A damaged index may name another shard's entry, but then the checksum fails, which covers the number.
pub(super) fn find_entry<B: AsRef<[u8]>, E>(
    number: usize,
    read: impl Fn(Range<u64>) -> Result<B, E>,
) -> Result<Option<u64>, E> {
    let place = number / SIDES;
    let mut found = (place >> (LEVELS * SQUARE_BITS)) as u64;
    for level in (0..LEVELS).rev() {
        let start = COUNTS_BYTES as u64 + found * NODE_BYTES as u64;
        let node = read(start..start + NODE_BYTES as u64)?;
        let (children, first) = node.as_ref().split_at(SET_BYTES);
        let child = 1 << ((place >> (level * SQUARE_BITS)) % 64);
        let children = LittleEndian::read_u64(children);
        if children & child == 0 {
            return Ok(None);
        }
        let elder = (children & (child - 1)).count_ones();
        found = u64::from(LittleEndian::read_u32(first)) + u64::from(elder);
    }
    Ok(Some(found * SIDES as u64 + (number % SIDES) as u64))
}

/// The part of the directory that describes a shard: its entry, after that of the shard before.
#[inline(always)]
pub(super) fn entries(entry: usize) -> Range<usize> {
    ENTRY_BYTES * entry.saturating_sub(1)..ENTRY_BYTES * (entry + 1)
}

/// Where a shard lies, counted from the end of the directory, and its checksum.
#[inline(always)]
pub(super) fn place_and_checksum(entries: &[u8]) -> (Range<u64>, u32) {
    let (before, own) = entries.split_at(entries.len() - ENTRY_BYTES);
    let end = |entry| LittleEndian::read_uint(entry, END_BYTES);
    let start = if before.is_empty() { 0 } else { end(before) };
    (start..end(own), LittleEndian::read_u32(&own[END_BYTES..]))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use antitb_rules::testing::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    proptest! {
        #![proptest_config(seeded(60))]

        #[test]
        fn an_index_finds_each_listed_shard_and_shows_any_flipped_bit(
            name in select(&["KKKKKvKK", "KQRPvKBN"][..]),
            clusters in vec((any::<usize>(), vec(0..9000usize, 0..40)), 0..6),
            flipped: usize,
        ) {
            let order = &Order::of(name.parse().unwrap());
            let count = shard_count(order);
            let near = |(start, steps): &(usize, Vec<usize>)| {
                Vec::from_iter(steps.iter().map(|step| (start % count + step) % count))
            };
            let used = BTreeSet::from_iter(clusters.iter().flat_map(near).chain([0, count - 1]));
            let (mut index, numbers) = index_and_numbers(order, used.iter().copied());
            prop_assert!(numbers.iter().all(|number| used.contains(number) || used.contains(&(number ^ 1))));
            prop_assert_eq!(lengths(&index), [index.len(), ENTRY_BYTES * numbers.len()].map(|n| n as u64));
            let read = |range: Range<u64>| index.get(range.start as usize..range.end as usize).ok_or(());
            for &listed in &used {
                prop_assert!(numbers.binary_search(&listed).is_ok());
                for number in [0, 1, 2, 128].map(|step| (listed + step) % count) {
                    let expected = numbers.binary_search(&number).ok().map(|at| at as u64);
                    prop_assert_eq!(find_entry(number, read), Ok(expected));
                }
            }
            prop_assert_eq!(listed_numbers(order, &index), Some(numbers));
            let at = flipped / 8 % index.len();
            index[at] ^= 1 << (flipped % 8);
            prop_assert_eq!(listed_numbers(order, &index), None);
        }
    }
}
