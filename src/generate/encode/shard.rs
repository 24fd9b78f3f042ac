//! Encodes a shard: grows its tree, then builds the ribbons for the choices that remain.

use std::ops::Range;

use antitb_support::simd::Simd;
use antitb_support::{kernel, varint};
use antitb_tables::format::Spot;
use antitb_tables::format::ribbon::{Question, Ribbon};
use antitb_tables::format::shard::FINAL_TEST;

use super::choices::ChoiceNode;
use super::ribbon::RibbonBuilder;
use super::symbols::{SortedSymbols, Symbols};
use super::tree::TreeBuilder;

/// The room to reserve for a length: a varint of so many bytes reaches 2 MiB.
const LENGTH_BYTES: usize = 3;

/// Encodes one shard after another, in the same buffers.
pub(crate) struct Encoder {
    sorted: SortedSymbols,
    tree: TreeBuilder,
    /// The questions that a ribbon is to answer with 1, and with 0.
    affirmed: Vec<u32>,
    denied: Vec<u32>,
    ribbons: RibbonBuilder,
}

impl Encoder {
    pub(crate) fn new(simd: Simd) -> Encoder {
        let (sorted, affirmed, denied) = Default::default();
        Encoder {
            sorted,
            tree: TreeBuilder::new(simd),
            affirmed,
            denied,
            ribbons: RibbonBuilder::new(simd),
        }
    }

    /// The bytes of a shard that gives each spot's symbol, from some lists. The spots must differ.
    pub(crate) fn encode(&mut self, parts: &[&Symbols]) -> Vec<u8> {
        if parts.iter().all(|part| part.words.is_empty()) {
            return Vec::new();
        }
        self.sorted.fill(parts);
        self.tree.grow(&self.sorted);
        let (sieve, choices) = kernel!(self.tree.simd, list_questions, || {
            let sieve = self.sieve_ribbon();
            let choices = self.choice_ribbon(&sieve);
            (sieve, choices)
        });

        let tree = &self.tree.backward;
        let mut bytes =
            Vec::with_capacity(2 * LENGTH_BYTES + tree.len() + sieve.len() + choices.len());
        varint::put(&mut bytes, tree.len() as u64);
        varint::put(&mut bytes, sieve.len() as u64);
        bytes.extend(tree.iter().rev());
        bytes.extend(sieve);
        bytes.extend(choices);
        bytes
    }

    /// A ribbon whose tests the rare spots of every choice pass.
    #[inline(always)]
    fn sieve_ribbon(&mut self) -> Vec<u8> {
        let Encoder { tree, denied, ribbons, .. } = self;
        denied.clear();
        for ChoiceNode { rare, depth, tests, .. } in &tree.choices {
            (0..*tests).for_each(|test| ask(denied, tree, rare, *depth, test));
        }
        ribbons.sieve(denied)
    }

    /// A ribbon that tells the rare spots from the common ones that pass the sieve by chance.
    ///
    /// The common spots of all choices go through the sieve together, which spares many short lists.
    /// The tests count down, and each choice's spots join in at its own last test.
    #[inline(always)]
    fn choice_ribbon(&mut self, sieve: &[u8]) -> Vec<u8> {
        let Encoder { tree, affirmed, denied, ribbons, .. } = self;
        affirmed.clear();
        denied.clear();
        let most_tests = tree.choices.iter().map(|choice| choice.tests).max().unwrap_or(0);
        for tests in (0..=most_tests).rev() {
            for choice in tree.choices.iter().filter(|choice| choice.tests == tests) {
                ask(affirmed, tree, &choice.rare, choice.depth, FINAL_TEST);
                ask(denied, tree, &choice.common, choice.depth, 0);
            }
            if let Some(test) = tests.checked_sub(1) {
                let sieve = Ribbon::new(sieve).expect("a choice has a test");
                tree.sorter.keep_passing(denied, sieve, test);
            }
        }
        let final_test = Question::new(Spot::from_bits(0), 0, FINAL_TEST).bits();
        denied.iter_mut().for_each(|question| *question |= final_test);
        ribbons.exact(affirmed, denied)
    }
}

/// Adds the question of one test for each spot under some leaves.
#[inline(always)]
fn ask(questions: &mut Vec<u32>, tree: &TreeBuilder, leaves: &Range<usize>, depth: u32, test: u32) {
    let rest = Question::new(Spot::from_bits(0), depth, test).bits();
    for leaf in &tree.leaves[leaves.clone()] {
        questions.extend(tree.spots[leaf.clone()].iter().map(|spot| spot | rest));
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use antitb_tables::format::Sorter;
    use antitb_tables::format::shard::Shard;
    use antitb_tables::planes::list_bits;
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
                let first = bits & !63 | u32::from(hint) << (Spot::BITS - 1);
                stored.words.push((first, 1 << (bits % 64)));
                stored.runs.push((symbol, 1));
            }
        }
        stored
    }

    #[test]
    fn a_shard_that_stores_nothing_has_no_bytes() {
        assert!(Encoder::new(Simd::detect()).encode(&[&Symbols::default()]).is_empty());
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
            prop_assume!(!stored.words.is_empty());
            // What an encoder has left in its buffers changes nothing.
            let mut used = Encoder::new(Simd::detect());
            used.encode(&[&self::stored(4, 3, 5, seed)]);
            let bytes = used.encode(&[&stored]);
            let shard = Shard::new(&bytes).unwrap();
            let mut items = Vec::new();
            for (_, symbol, run) in stored.runs() {
                let mut spots = Vec::new();
                list_bits(&stored.words[run], &mut spots);
                prop_assert!(spots.iter().all(|&bits| shard.symbol(Spot::from_bits(bits)) == Some(symbol)));
                items.extend(spots.iter().map(|bits| bits | u32::from(symbol) << Spot::BITS));
            }
            for simd in Simd::available() {
                prop_assert_eq!(&Encoder::new(simd).encode(&[&stored]), &bytes);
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
