//! A digest of a table's values that owes nothing to the file format.
//!
//! It is a sum with one term for each position, so it can be added up in any order and a whole
//! word at a time. docs/format.md defines it.

use antitb_rules::{Color, Material, Position, Value};
use antitb_support::simd::Simd;

use super::{Workers, valid};
use crate::index::{Key, Layout, Order};

/// The finaliser of SplitMix64.
#[inline(always)]
pub const fn mix(x: u64) -> u64 {
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

static WORD_FACTORS: [u64; 64] = {
    let mut factors = [0; 64];
    let mut i = 0;
    while i < 64 {
        factors[i] = mix(i as u64 + 1) | 1;
        i += 1;
    }
    factors
};

/// The weight of the positions `bits` in word `i` of any row.
#[inline(always)]
pub fn weigh(i: usize, bits: u64) -> u128 {
    u128::from(WORD_FACTORS[i & 63]) * u128::from(bits)
}

/// The term for positions of one value in the row that starts at `first`, given their weight.
#[inline(always)]
pub fn term(first: Key, turn: Color, value: Value, weight: u128) -> u128 {
    let row_factor = u128::from(mix(first + 1 + turn as u64) | 1);
    let value_factor = i128::from(8 * value.dtz + value.wdl as i32) as u128;
    weight.wrapping_mul(row_factor).wrapping_mul(value_factor)
}

pub fn finish(sum: u128) -> u64 {
    mix((sum >> 64) as u64) ^ sum as u64
}

/// The digest of a table whose values `value` gives, worked out position by position.
pub fn of_values(table: Material, value: impl Fn(&Position) -> Value + Sync) -> u64 {
    let layout = Layout::new(Order::of(table.table()));
    let workers = Workers { simd: Simd::detect(), parallel: true };
    let sums = workers.map((0..layout.rows()).collect(), |row| {
        let (first, mut sum) = (layout.key(row), 0u128);
        valid(&layout, row).for_each(|key| {
            for turn in Color::ALL {
                let value = value(&layout.order().position(first | key, turn));
                sum = sum.wrapping_add(term(
                    first,
                    turn,
                    value,
                    weigh(key as usize >> 8, 1 << (key & 63)),
                ));
            }
        });
        sum
    });
    finish(sums.into_iter().fold(0, u128::wrapping_add))
}
