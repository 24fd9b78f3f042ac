//! LEB128 numbers: seven bits in each byte, lowest first, with the top bit set where more follow.

const MORE: u8 = 0x80;

/// Takes a number off the front of `bytes`. `None` if it is cut short or does not fit the type.
#[inline(always)]
pub fn take<T: TryFrom<u64>>(bytes: &mut &[u8]) -> Option<T> {
    // Most numbers have one byte, and a probe reads one at every node of a tree.
    let first = *bytes.split_off_first()?;
    let mut number = u64::from(first & !MORE);
    if first < MORE {
        return number.try_into().ok();
    }
    for shift in (7..u64::BITS).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & !MORE) << shift;
        if byte < MORE {
            return number.try_into().ok();
        }
    }
    None
}

/// Appends a number.
#[inline]
pub fn put(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= MORE.into() {
        bytes.push(number as u8 | MORE);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_number_is_read_back_whole_or_not_at_all(bits: u64, shift in 0..64) {
            let (number, mut bytes) = (bits >> shift, Vec::new());
            put(&mut bytes, number);
            prop_assert_eq!(take::<u64>(&mut &bytes[..bytes.len() - 1]), None);
            prop_assert_eq!(take::<u16>(&mut &bytes[..]), number.try_into().ok());
            bytes.push(7);
            let mut rest = &bytes[..];
            prop_assert_eq!((take(&mut rest), rest), (Some(number), &[7][..]));
        }
    }
}
