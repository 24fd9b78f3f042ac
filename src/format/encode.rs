//! Encodes a shard: grows its tree, then builds the ribbons for the choices that remain.

use std::cmp::Reverse;
use std::ops::Range;

use super::Spot;
use super::bytes::put_number;
use super::ribbon::{Question, build_exact, build_sieve};
use super::shard::{CHOICE, FINAL_TEST, LEAF, LONG_LEAF, sift};
use super::split::{Split, best_split, information};
use super::spot::{HINT, SET_BYTES, partition, partition_by_set};
use crate::index::Key;
use crate::simd::Simd;

/// The most splits on a path. More would save little and slow every probe.
const MAX_SPLITS: u32 = 12;

/// A spot, and above it the symbol to store there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry(u32);

impl Entry {
    #[inline(always)]
    pub(crate) fn new(key: Key, hint: bool, symbol: u16) -> Entry {
        assert!(symbol < 1 << (32 - Spot::BITS), "distances stay below 8,192 plies");
        Entry(Spot::new(key, hint).bits() | u32::from(symbol) << Spot::BITS)
    }

    #[inline(always)]
    pub(crate) fn spot(self) -> Spot {
        Spot::from_bits(self.0)
    }

    #[inline(always)]
    pub(crate) fn symbol(self) -> u16 {
        (self.0 >> Spot::BITS) as u16
    }
}

/// A choice node: the entries that take its rare first branch, and its common second.
struct Choice {
    rare: Range<usize>,
    common: Range<usize>,
    depth: u32,
    tests: u32,
}

struct Encoder<'a> {
    entries: &'a mut [Entry],
    symbols: usize,
    choices: Vec<Choice>,
    simd: Simd,
}

/// The bytes of a shard that gives each entry's symbol at its spot. The spots must differ.
pub(crate) fn encode_shard(entries: &mut [Entry], simd: Simd) -> Vec<u8> {
    let Some(highest) = entries.iter().map(|entry| entry.symbol()).max() else {
        return Vec::new();
    };
    let all = 0..entries.len();
    let mut encoder =
        Encoder { entries, symbols: usize::from(highest) + 1, choices: Vec::new(), simd };
    let mut hinted = Split { feature: HINT, set: [0; 30] };
    hinted.set[0] = 0b10;
    let tree = encoder.split(all.clone(), &hinted, 0).unwrap_or_else(|| encoder.grow(all, 0));
    let (sieve, choices) = simd.run(
        #[inline(always)]
        || encoder.ribbons(),
    );

    let mut bytes = Vec::with_capacity(6 + tree.len() + sieve.len() + choices.len());
    put_number(&mut bytes, tree.len() as u64);
    put_number(&mut bytes, sieve.len() as u64);
    for part in [tree, sieve, choices] {
        bytes.extend(part);
    }
    bytes
}

fn fork(head: &[u8], first: &[u8], second: &[u8]) -> Vec<u8> {
    let mut bytes = head.to_vec();
    put_number(&mut bytes, first.len() as u64);
    bytes.extend(first.iter().chain(second));
    bytes
}

impl Encoder<'_> {
    /// The subtree for some entries.
    fn grow(&mut self, range: Range<usize>, depth: u32) -> Vec<u8> {
        let entries = &self.entries[range.clone()];
        let (counts, split) = self.simd.run(
            #[inline(always)]
            || {
                let counts = count_symbols(entries, self.symbols);
                let split = match counts[..] {
                    [first, second, ..] if depth < MAX_SPLITS => best_split(
                        entries,
                        [first.0, second.0],
                        information(counts.iter().map(|count| count.1)),
                    ),
                    _ => None,
                };
                (counts, split)
            },
        );
        let subtree = split.and_then(|split| self.split(range.clone(), &split, depth));
        subtree.unwrap_or_else(|| self.choose(range, &counts, depth))
    }

    /// A split node and its subtrees, unless one of them would be empty.
    fn split(&mut self, range: Range<usize>, split: &Split, depth: u32) -> Option<Vec<u8>> {
        let (set, entries) =
            (&split.set[..SET_BYTES[split.feature]], &mut self.entries[range.clone()]);
        let middle = range.start
            + self.simd.run(
                #[inline(always)]
                || partition_by_set(entries, Entry::spot, split.feature, set),
            );
        if middle == range.start || middle == range.end {
            return None;
        }
        let (first, second) =
            (self.grow(range.start..middle, depth + 1), self.grow(middle..range.end, depth + 1));
        Some(fork(&[&[split.feature as u8], set].concat(), &first, &second))
    }

    /// Choice nodes that spell out each entry's symbol. `counts` has the commonest first.
    fn choose(&mut self, range: Range<usize>, counts: &[(u16, u32)], depth: u32) -> Vec<u8> {
        if let [(symbol, _)] = *counts {
            if symbol < u16::from(LONG_LEAF - LEAF) {
                return vec![LEAF + symbol as u8];
            }
            let mut bytes = vec![LONG_LEAF];
            put_number(&mut bytes, symbol.into());
            return bytes;
        }
        // An even choice wastes nothing, so deal the symbols to two sides as evenly as can be.
        let (mut sides, mut sizes) = ([Vec::new(), Vec::new()], [0, 0]);
        for &(symbol, count) in counts {
            let side = usize::from(sizes[1] < sizes[0]);
            sides[side].push((symbol, count));
            sizes[side] += count as usize;
        }
        if sizes[1] < sizes[0] {
            sides.reverse();
            sizes.reverse();
        }
        let mut is_rare = vec![false; self.symbols];
        sides[0].iter().for_each(|&(symbol, _)| is_rare[usize::from(symbol)] = true);
        let middle = range.start
            + partition(&mut self.entries[range.clone()], |entry| {
                is_rare[usize::from(entry.symbol())]
            });
        // Each test costs a bit for every rare entry, and halves the common ones that need a bit.
        let tests = (0..FINAL_TEST)
            .min_by_key(|&tests| sizes[0] * tests as usize + (sizes[1] >> tests))
            .unwrap_or(0);
        let (rare, common) = (range.start..middle, middle..range.end);
        let (first, second) = (
            self.choose(rare.clone(), &sides[0], depth + 1),
            self.choose(common.clone(), &sides[1], depth + 1),
        );
        self.choices.push(Choice { rare, common, depth, tests });
        fork(&[CHOICE + tests as u8], &first, &second)
    }

    #[inline(always)]
    fn ribbons(&mut self) -> (Vec<u8>, Vec<u8>) {
        let mut questions = Vec::new();
        for Choice { rare, depth, tests, .. } in &self.choices {
            for test in 0..*tests {
                questions.extend(
                    self.entries[rare.clone()]
                        .iter()
                        .map(|entry| Question::new(entry.spot(), *depth, test)),
                );
            }
        }
        let sieve = build_sieve(&questions);
        // Sifting reorders a choice's entries, which is safe because those below it came first.
        let mut answers = Vec::new();
        for Choice { rare, common, depth, tests } in &self.choices {
            let passed =
                sift(&mut self.entries[common.clone()], Entry::spot, &sieve, *depth, *tests)
                    .expect("tests have a sieve");
            for (range, answer) in
                [(rare.clone(), true), (common.start..common.start + passed, false)]
            {
                answers.extend(
                    self.entries[range]
                        .iter()
                        .map(|entry| (Question::new(entry.spot(), *depth, FINAL_TEST), answer)),
                );
            }
        }
        (sieve, build_exact(&answers))
    }
}

/// The symbols that occur and their counts, the commonest first.
#[inline(always)]
fn count_symbols(entries: &[Entry], symbols: usize) -> Vec<(u16, u32)> {
    let mut counts = vec![0; symbols];
    if symbols <= 6 {
        // Comparisons vectorise, where increments of one counter would wait for each other.
        for (symbol, count) in (0..).zip(&mut counts) {
            *count = entries.iter().map(|entry| u32::from(entry.symbol() == symbol)).sum();
        }
    } else {
        entries.iter().for_each(|entry| counts[usize::from(entry.symbol())] += 1);
    }
    let mut counts: Vec<_> = (0..).zip(counts).filter(|&(_, count)| count > 0).collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

#[cfg(test)]
mod tests {
    use super::super::shard::Shard;
    use super::*;

    /// Entries with some structure for splits to find, and noise for choices.
    fn entries(rng: &mut fastrand::Rng) -> Vec<Entry> {
        let (density, noise, symbols) =
            (1 << rng.u32(1..16), 1 << rng.u32(..12), [2, 5, 40, 3000][rng.usize(..4)]);
        let mut entries = Vec::new();
        for bits in 0..1 << 18 {
            if rng.u32(..density) == 0 {
                let key = bits & 63 | (bits >> 6 & 63) << 8 | (bits >> 12) << 16;
                let symbol = if rng.u32(..noise) == 0 {
                    rng.u16(..symbols)
                } else {
                    u16::from(bits % 8 < (bits >> 6) % 8)
                };
                entries.push(Entry::new(key, rng.bool(), symbol));
            }
        }
        entries
    }

    #[test]
    fn a_shard_gives_back_every_symbol_singly_and_in_bulk() {
        let mut rng = fastrand::Rng::with_seed(8);
        for _ in 0..40 {
            let entries = entries(&mut rng);
            let encodings: Vec<_> =
                Simd::available().map(|simd| encode_shard(&mut entries.clone(), simd)).collect();
            assert!(encodings.iter().all(|bytes| *bytes == encodings[0]));
            let Some(shard) = Shard::new(&encodings[0]) else {
                assert!(entries.is_empty());
                continue;
            };
            assert!(entries.iter().all(|entry| shard.symbol(entry.spot()) == Some(entry.symbol())));
            let mut items: Vec<_> =
                entries.iter().map(|entry| (entry.spot(), entry.symbol())).collect();
            let mut right = 0;
            shard.classify(&mut items, |symbol, items| {
                right += items.iter().filter(|item| item.1 == symbol).count();
                Some(())
            });
            assert_eq!(right, entries.len());
        }
    }
}
