//! Encodes a shard: grows its tree, then builds the ribbons for the choices that remain.

use antitb_support::simd::Simd;
use antitb_support::{kernel, varint};
use antitb_tables::format::ribbon::Question;
use antitb_tables::format::shard::FINAL_TEST;
use antitb_tables::format::{Sorter, Spot};

use super::ribbon::{build_exact, build_sieve};
use super::symbols::Symbols;
use super::tree::{Choice, LENGTH_BYTES, TreeBuilder};

/// The bytes of a shard that gives each spot's symbol. The spots must differ.
pub(crate) fn encode_shard(mut symbols: Symbols, simd: Simd) -> Vec<u8> {
    if symbols.0.is_empty() {
        return Vec::new();
    }
    let mut builder = TreeBuilder { leaves: Vec::new(), choices: Vec::new(), sorter: Sorter::new(simd), simd };
    let tree = builder.root(&mut symbols);
    let (sieve, choices) = kernel!(simd, list_questions, || {
        let sieve = sieve_ribbon(&builder);
        let choices = choice_ribbon(builder, &sieve);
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

#[inline(always)]
fn ask(questions: &mut Vec<Question>, spots: &[u32], depth: u32, test: u32) {
    questions.extend(spots.iter().map(|&bits| Question::new(Spot::from_bits(bits), depth, test)));
}

/// A ribbon whose tests the rare spots of every choice pass.
#[inline(always)]
fn sieve_ribbon(tree: &TreeBuilder<'_>) -> Vec<u8> {
    let mut questions = Vec::new();
    for Choice { rare, depth, tests, .. } in &tree.choices {
        for spots in &tree.leaves[rare.clone()] {
            (0..*tests).for_each(|test| ask(&mut questions, spots, *depth, test));
        }
    }
    build_sieve(&questions, tree.simd)
}

/// A ribbon that tells the rare spots from the common ones that pass the sieve by chance.
#[inline(always)]
fn choice_ribbon(mut tree: TreeBuilder<'_>, sieve: &[u8]) -> Vec<u8> {
    let (mut affirmed, mut denied) = (Vec::new(), Vec::new());
    for Choice { rare, common, depth, tests } in tree.choices {
        // The rare spots are known to pass, and need no test.
        for (leaves, tests, asked) in [(rare, 0, &mut affirmed), (common, tests, &mut denied)] {
            for spots in &mut tree.leaves[leaves] {
                let passed = tree.sorter.sift(spots, sieve, depth, tests).expect("tests have a sieve");
                ask(asked, &spots[..passed], depth, FINAL_TEST);
            }
        }
    }
    build_exact(&affirmed, &denied, tree.simd)
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use antitb_tables::format::shard::Shard;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    /// Spots with some structure for splits to find, and noise for choices. One spot in
    /// `2^sparseness` is stored, and one of those in `2^regularity` has a random symbol.
    fn stored(sparseness: u32, regularity: u32, symbols: u16, seed: u64) -> Symbols {
        let (mut rng, mut stored) = (fastrand::Rng::with_seed(seed), Symbols::default());
        for bits in 0..1 << (Spot::BITS - 1) {
            if rng.u32(..1 << sparseness) == 0 {
                let is_noise = rng.u32(..1 << regularity) == 0;
                let symbol =
                    if is_noise { rng.u16(..symbols) } else { (bits % 8 < bits / 64 % 8).into() };
                let hint = rng.bool();
                stored.add(hint, symbol, &[bits | u32::from(hint) << (Spot::BITS - 1)]);
            }
        }
        stored
    }

    #[test]
    fn a_shard_that_stores_nothing_has_no_bytes() {
        assert!(encode_shard(Symbols::default(), Simd::detect()).is_empty());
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
            let stored = stored(sparseness, regularity, symbols, seed);
            prop_assume!(!stored.0.is_empty());
            let bytes = encode_shard(stored.clone(), Simd::detect());
            let shard = Shard::new(&bytes).unwrap();
            let mut items = Vec::new();
            for (&(_, symbol), spots) in &stored.0 {
                prop_assert!(spots.iter().all(|&bits| shard.symbol(Spot::from_bits(bits)) == Some(symbol)));
                items.extend(spots.iter().map(|bits| bits | u32::from(symbol) << Spot::BITS));
            }
            for simd in Simd::available() {
                prop_assert_eq!(&encode_shard(stored.clone(), simd), &bytes);
                let mut right = 0;
                shard.classify(&mut items, &mut Sorter::new(simd), |symbol, items| {
                    right += items.iter().filter(|&item| item >> Spot::BITS == symbol.into()).count();
                    Some(())
                });
                prop_assert_eq!(right, items.len());
            }
        }
    }
}
