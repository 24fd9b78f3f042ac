//! Turns the bits of a row into a list.

use super::row::Row;
use super::word::Word;
use crate::index::SQUARE_BITS;

/// So many positions of a word are written at a time, whether it has them or not. More would
/// mispredict less often where a word ends, and write more in vain.
const AT_ONCE: usize = 4;

/// A list of positions, each as a number with the squares of the two inner men in its low 12 bits.
pub struct Listing {
    numbers: Box<[u32; Row::BITS + AT_ONCE]>,
}

impl Default for Listing {
    fn default() -> Listing {
        Listing { numbers: Box::new([0; _]) }
    }
}

impl Listing {
    /// The positions of a row in rising order, each below the bits of `high`.
    #[inline(always)]
    pub fn of_row(&mut self, row: &Row, high: u32) -> &[u32] {
        self.of_words(row.nonempty_words().iter().map(|i| (i, row[i])), high)
    }

    /// The same for some words of one row.
    #[inline(always)]
    pub fn of_words(&mut self, words: impl Iterator<Item = (Word, u64)>, high: u32) -> &[u32] {
        let mut count = 0;
        for (i, mut bits) in words {
            let (high, end) = (high | (i.index() << SQUARE_BITS) as u32, count + bits.count_ones() as usize);
            loop {
                for number in &mut self.numbers[count % Row::BITS..][..AT_ONCE] {
                    *number = high | bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                count += AT_ONCE;
                if count >= end {
                    break;
                }
            }
            count = end;
        }
        &self.numbers[..count]
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use proptest::prelude::*;

    use super::super::row::rows;
    use super::*;

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn a_listing_has_each_position_once(row in (0..9usize).prop_flat_map(rows)) {
            let (mut expected, high) = (Vec::new(), 5 << 12);
            row.for_each(|key| expected.push(high | (key >> 8 << 6 | key & 63) as u32));
            let mut listing = Listing::default();
            prop_assert_eq!(listing.of_row(&row, high), expected);
        }
    }
}
