//! Turns the bits of words into a list.

use antitb_support::simd::BITS_OF_BYTE;

/// Appends the number of each bit that is set in some `words`, ORed with the number that comes with
/// its word.
///
/// It writes eight numbers for each byte, however many bits that has. A loop over the bits would do
/// less, but its end would be mispredicted.
#[inline(always)]
pub fn list_bits(words: &[(u32, u64)], list: &mut Vec<u32>) {
    const ROOM: usize = 64 + 8;
    let mut count = list.len();
    let added: usize = words.iter().map(|word| word.1.count_ones() as usize).sum();
    list.resize(count + added + ROOM, 0);
    for &(high, bits) in words {
        let (room, mut at) = (&mut list[count..][..ROOM], 0);
        for (rank, byte) in (0..).zip(bits.to_le_bytes()) {
            let numbers = &BITS_OF_BYTE[usize::from(byte)];
            room[at..][..8].copy_from_slice(&numbers.map(|file| high | rank << 3 | file));
            at += byte.count_ones() as usize;
        }
        count += at;
    }
    list.truncate(count);
}

#[cfg(test)]
mod tests {
    use antitb_rules::squares;
    use antitb_rules::testing::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_list_gains_each_bit_once(words in vec((any::<u64>(), 0..64), 0..20)) {
            let words = Vec::from_iter(words.iter().zip(1..).map(|((bits, shift), n)| (n << 6, bits >> shift)));
            let (mut list, mut expected) = (vec![7], vec![7]);
            for &(high, bits) in &words {
                expected.extend(squares(bits).map(|at| high | at.index() as u32));
            }
            list_bits(&words, &mut list);
            prop_assert_eq!(list, expected);
        }
    }
}
