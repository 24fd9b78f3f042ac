//! Three spellings of where some men stand: a placement, a key and an address.

/// The square of each man of an order, by slot.
pub type Placement = [u8; 8];

/// A placement with one square in each byte, the word man's lowest, so that keys compare as
/// placements do.
pub type Key = u64;

/// An *address* has the squares as digits in base 64, of so many bits each.
pub(crate) const SQUARE_BITS: usize = 6;

/// The address of the lowest `count` squares of a key.
///
/// Square `n` starts at bit `8 * n` and belongs at bit `6 * n`, so it moves down by `2 * n`.
#[inline(always)]
pub(crate) fn gather_squares(key: Key, count: usize) -> u64 {
    let mut address = 0;
    for n in 0..count {
        address |= key >> (2 * n) & 63 << (SQUARE_BITS * n);
    }
    address
}

/// The address of some squares, the last one lowest.
#[inline(always)]
pub(crate) fn address_of(squares: impl IntoIterator<Item = u8>) -> usize {
    squares.into_iter().fold(0, |address, square| address << SQUARE_BITS | usize::from(square))
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn gathering_reads_a_key_in_base_64(bytes: [u8; 8], count in 0..=7usize) {
            let squares = bytes.map(|byte| byte % 64);
            let key = Key::from_be_bytes(squares);
            let expected = address_of(squares[8 - count..].iter().copied());
            prop_assert_eq!(gather_squares(key, count) as usize, expected);
        }
    }
}
