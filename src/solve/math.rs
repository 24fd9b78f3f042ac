//! Quick logarithms and powers. They use only the basic operations, so that every machine searches
//! the same tree.

use std::f32::consts::{LN_2, LOG2_E};

/// A float is `2^exponent * (1 + fraction)`. Its low bits hold the fraction, and those above it the
/// exponent plus a bias.
const FRACTION_BITS: u32 = 23;
const EXPONENT_BIAS: i32 = 127;

/// The natural logarithm, to within 0.001. That of 0 is about -88, and of infinity 89.
#[inline(always)]
pub(crate) fn ln(x: f32) -> f32 {
    let exponent = (x.to_bits() as i32 >> FRACTION_BITS) - EXPONENT_BIAS;
    let fraction = f32::from_bits(x.to_bits() & ((1 << FRACTION_BITS) - 1) | 1f32.to_bits()) - 1.0;
    // The cubic is exact at both ends.
    LN_2 * (exponent as f32 + fraction * (1.4235 + fraction * (-0.5878 + fraction * 0.1643)))
}

/// The same to within 0.03, from the bits alone.
#[inline(always)]
pub(crate) fn rough_ln(x: f32) -> f32 {
    (x.to_bits() as i32 - 1f32.to_bits() as i32) as f32 * (LN_2 / (1 << FRACTION_BITS) as f32)
        + 0.03
}

/// `e^x`, to within one part in 5,000, for `x` from -80 to 80. Any other counts as the nearer end.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    // Floats of this size are whole numbers, so adding it rounds, and leaves the result in the low bits.
    const ROUNDER: f32 = (3 << (FRACTION_BITS - 1)) as f32;
    let doublings = x.clamp(-80.0, 80.0) * LOG2_E;
    let rounded = doublings + ROUNDER;
    let rest = doublings - (rounded - ROUNDER);
    let power = 1.0 + rest * (0.693_28 + rest * (0.242_21 + rest * 0.055_01));
    f32::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << FRACTION_BITS))
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

/// Turns logits into shares that sum to 1.
#[inline(always)]
pub(crate) fn softmax(logits: &mut [f32]) {
    let (mut most, mut sum) = (f32::MIN, 0.0);
    for &logit in &*logits {
        most = if logit > most { logit } else { most };
    }
    for logit in &mut *logits {
        *logit = exp(*logit - most);
    }
    for &power in &*logits {
        sum += power;
    }
    let scale = 1.0 / sum;
    for power in logits {
        *power *= scale;
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn each_is_as_near_as_it_says(x in -80.0..80.0f32) {
            prop_assert!((ln(x.exp()) - x).abs() <= 0.001);
            prop_assert!((rough_ln(x.exp()) - x).abs() <= 0.0301);
            prop_assert!((exp(x) / x.exp() - 1.0).abs() <= 1.0 / 5000.0);
        }
    }
}
