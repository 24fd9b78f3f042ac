//! Encodes a shard: grows its tree, then builds the ribbons for the choices that remain.

use antitb_support::simd::Simd;
use antitb_support::{kernel, varint};
use antitb_tables::format::Spot;
use antitb_tables::format::ribbon::Question;
use antitb_tables::format::shard::{FINAL_TEST, sift};

use super::entry::{Entry, sort};
use super::ribbon::{build_exact, build_sieve};
use super::tree::{Choice, LENGTH_BYTES, TreeBuilder};

/// The bytes of a shard that gives each entry's symbol at its spot. The spots must differ.
pub(crate) fn encode_shard(entries: &[Entry], simd: Simd) -> Vec<u8> {
    if entries.is_empty() {
        return Vec::new();
    }
    let (mut spots, [plain, hinted]) = kernel!(simd, sort_entries, || sort(entries));
    let mut builder = TreeBuilder { spots: &mut spots, choices: Vec::new(), simd };
    let (tree, choices) = (builder.root(plain, hinted), builder.choices);
    let (sieve, choices) = kernel!(simd, build_ribbons, || {
        let sieve = sieve_ribbon(&spots, &choices);
        let choices = choice_ribbon(&mut spots, &choices, &sieve);
        (sieve, choices)
    });

    let mut bytes = Vec::with_capacity(2 * LENGTH_BYTES + tree.len() + sieve.len() + choices.len());
    varint::put(&mut bytes, tree.len() as u64);
    varint::put(&mut bytes, sieve.len() as u64);
    for part in [tree, sieve, choices] {
        bytes.extend(part);
    }
    bytes
}

/// A ribbon whose tests the rare spots of every choice pass.
#[inline(always)]
fn sieve_ribbon(spots: &[Spot], choices: &[Choice]) -> Vec<u8> {
    let mut questions = Vec::new();
    for Choice { rare, depth, tests, .. } in choices {
        for group in rare {
            for test in 0..*tests {
                let spots = &spots[group.range.clone()];
                questions.extend(spots.iter().map(|&spot| Question::new(spot, *depth, test)));
            }
        }
    }
    build_sieve(&questions)
}

/// A ribbon that tells the rare spots from the common ones that pass the sieve by chance.
#[inline(always)]
fn choice_ribbon(spots: &mut [Spot], choices: &[Choice], sieve: &[u8]) -> Vec<u8> {
    let (mut affirmed, mut denied) = (Vec::new(), Vec::new());
    for Choice { rare, common, depth, tests } in choices {
        // The rare spots are known to pass, and need no test.
        for (groups, tests, asked) in [(rare, 0, &mut affirmed), (common, *tests, &mut denied)] {
            for group in groups {
                let spots = &mut spots[group.range.clone()];
                let passed = sift(spots, |spot| spot, sieve, *depth, tests);
                let passed = &spots[..passed.expect("tests have a sieve")];
                asked.extend(passed.iter().map(|&spot| Question::new(spot, *depth, FINAL_TEST)));
            }
        }
    }
    build_exact(&affirmed, &denied)
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use antitb_tables::format::shard::Shard;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    /// Entries with some structure for splits to find, and noise for choices. One spot in
    /// `2^sparseness` is stored, and one of those in `2^regularity` has a random symbol.
    fn entries(sparseness: u32, regularity: u32, symbols: u16, seed: u64) -> Vec<Entry> {
        let (mut rng, mut entries) = (fastrand::Rng::with_seed(seed), Vec::new());
        for bits in 0..1 << (Spot::BITS - 1) {
            if rng.u32(..1 << sparseness) == 0 {
                let is_noise = rng.u32(..1 << regularity) == 0;
                let symbol =
                    if is_noise { rng.u16(..symbols) } else { (bits % 8 < bits / 64 % 8).into() };
                entries.push(Entry::new(Spot::from_bits(bits).parts().0, rng.bool(), symbol));
            }
        }
        entries
    }

    #[test]
    fn a_shard_that_stores_nothing_has_no_bytes() {
        assert!(encode_shard(&[], Simd::detect()).is_empty());
    }

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn a_shard_gives_back_every_symbol_singly_and_in_bulk(
            sparseness in 1..16u32,
            regularity in 0..12u32,
            symbols in select(&[2, 5, 40, 3000u16][..]),
            seed: u64,
        ) {
            let entries = entries(sparseness, regularity, symbols, seed);
            prop_assume!(!entries.is_empty());
            let encodings: Vec<_> =
                Simd::available().map(|simd| encode_shard(&entries, simd)).collect();
            prop_assert!(encodings.iter().all(|bytes| *bytes == encodings[0]));
            let shard = Shard::new(&encodings[0]).unwrap();
            let mut items: Vec<_> =
                entries.iter().map(|entry| (entry.spot(), entry.symbol())).collect();
            prop_assert!(items.iter().all(|&(spot, symbol)| shard.symbol(spot) == Some(symbol)));
            let mut right = 0;
            shard.classify(&mut items, |symbol, items| {
                right += items.iter().filter(|item| item.1 == symbol).count();
                Some(())
            });
            prop_assert_eq!(right, entries.len());
        }
    }
}
