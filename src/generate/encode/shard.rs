//! Encodes a shard: grows its tree, then builds the ribbons for the choices that remain.

use std::cmp::Reverse;
use std::ops::Range;

use antitb_support::simd::Simd;
use antitb_support::{kernel, stored_as, varint};
use antitb_tables::format::Spot;
use antitb_tables::format::ribbon::Question;
use antitb_tables::format::shard::{CHOICE, FINAL_TEST, LEAF, LONG_LEAF, sift};
use antitb_tables::format::spot::{HINT, Members, SET_BYTES};
use antitb_tables::index::Key;

use super::split::{Split, best_split};
use super::weave::{build_exact, build_sieve};

/// The most splits on a path. More would save little and slow every probe.
const MAX_SPLITS: u32 = 12;

/// A spot, and above it the symbol to store there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry(u32);

stored_as!(Entry, |entry| entry.0, |bits| Entry(bits));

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

    #[cfg(any(test, feature = "testing"))]
    pub(crate) fn symbol(self) -> u16 {
        (self.0 >> Spot::BITS) as u16
    }
}

/// The spots of one symbol at a node, as a range of [`Encoder::spots`].
#[derive(Clone)]
struct Group {
    symbol: u16,
    range: Range<usize>,
}

/// A choice node: the groups that take its rare first branch, and its common second.
struct Choice {
    sides: [Vec<Group>; 2],
    depth: u32,
    tests: u32,
}

struct Encoder {
    /// Sorted by symbol once, so that no node has to count.
    spots: Vec<Spot>,
    choices: Vec<Choice>,
    simd: Simd,
}

/// The bytes of a shard that gives each entry's symbol at its spot. The spots must differ.
pub(crate) fn encode_shard(entries: &[Entry], simd: Simd) -> Vec<u8> {
    let (spots, [hinted, plain]) = kernel!(simd, sort_entries, || sort(entries),);
    let mut encoder = Encoder { spots, choices: Vec::new(), simd };
    let tree = match (hinted.is_empty(), plain.is_empty()) {
        (true, true) => return Vec::new(),
        (true, false) => encoder.grow(plain, 0),
        (false, true) => encoder.grow(hinted, 0),
        (false, false) => {
            fork(&[HINT as u8, 0b10], &encoder.grow(hinted, 1), &encoder.grow(plain, 1))
        }
    };
    let (sieve, choices) = kernel!(simd, build_ribbons, || encoder.ribbons(),);

    let mut bytes = Vec::with_capacity(6 + tree.len() + sieve.len() + choices.len());
    varint::put(&mut bytes, tree.len() as u64);
    varint::put(&mut bytes, sieve.len() as u64);
    for part in [tree, sieve, choices] {
        bytes.extend(part);
    }
    bytes
}

/// The spots in the order of symbol and hint, and their groups with the hint and without.
#[inline(always)]
fn sort(entries: &[Entry]) -> (Vec<Spot>, [Vec<Group>; 2]) {
    // Entries come in runs of one kind, so a run at a time is counted and copied.
    let kind = |entry: &Entry| (entry.0 >> (Spot::BITS - 1)) as usize;
    let runs: Vec<_> = entries.chunk_by(|a, b| kind(a) == kind(b)).collect();
    let mut next = vec![0; runs.iter().map(|run| kind(&run[0]) + 1).max().unwrap_or(0)];
    runs.iter().for_each(|run| next[kind(&run[0])] += run.len());
    let (mut groups, mut start) = ([Vec::new(), Vec::new()], 0);
    for (kind, next) in next.iter_mut().enumerate().filter(|(_, count)| **count > 0) {
        let range = start..start + *next;
        (*next, start) = (range.start, range.end);
        groups[1 - kind % 2].push(Group { symbol: (kind / 2) as u16, range });
    }
    let mut spots = vec![Spot::from_bits(0); entries.len()];
    for run in runs {
        let next = &mut next[kind(&run[0])];
        spots[*next..].iter_mut().zip(run).for_each(|(spot, entry)| *spot = entry.spot());
        *next += run.len();
    }
    (spots, groups)
}

fn fork(head: &[u8], first: &[u8], second: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(head.len() + 3 + first.len() + second.len());
    bytes.extend_from_slice(head);
    varint::put(&mut bytes, first.len() as u64);
    bytes.extend_from_slice(first);
    bytes.extend_from_slice(second);
    bytes
}

impl Encoder {
    /// The subtree for some groups.
    fn grow(&mut self, mut groups: Vec<Group>, depth: u32) -> Vec<u8> {
        groups.sort_unstable_by_key(|group| (Reverse(group.range.len()), group.symbol));
        let spots = groups.iter().map(|group| &self.spots[group.range.clone()]);
        let split = (depth < MAX_SPLITS && groups.len() > 1)
            .then(|| kernel!(self.simd, find_split, || best_split(spots),));
        let Some(Split { feature, set }) = split.flatten() else {
            return self.choose(&groups, depth);
        };
        let (set, mut sides) = (&set[..SET_BYTES[feature]], [Vec::new(), Vec::new()]);
        let members = Members::new(feature, set);
        for Group { symbol, range } in groups {
            let spots = &mut self.spots[range.clone()];
            let middle = range.start
                + kernel!(self.simd, apply_split, || members.partition(spots, |spot| spot),);
            for (side, range) in sides.iter_mut().zip([range.start..middle, middle..range.end]) {
                side.extend((!range.is_empty()).then_some(Group { symbol, range }));
            }
        }
        // Both sides held some of the sample, so neither is empty.
        let [first, second] = sides.map(|groups| self.grow(groups, depth + 1));
        fork(&[&[feature as u8], set].concat(), &first, &second)
    }

    /// Choice nodes that spell out each spot's symbol. `groups` has the largest first.
    fn choose(&mut self, groups: &[Group], depth: u32) -> Vec<u8> {
        if let [Group { symbol, .. }] = *groups {
            if symbol < u16::from(LONG_LEAF - LEAF) {
                return vec![LEAF + symbol as u8];
            }
            let mut bytes = vec![LONG_LEAF];
            varint::put(&mut bytes, symbol.into());
            return bytes;
        }
        // An even choice wastes nothing, so deal the groups to two sides as evenly as can be.
        let (mut sides, mut sizes) = ([Vec::new(), Vec::new()], [0, 0]);
        for group in groups {
            let side = usize::from(sizes[1] < sizes[0]);
            sides[side].push(group.clone());
            sizes[side] += group.range.len();
        }
        if sizes[1] < sizes[0] {
            sides.reverse();
            sizes.reverse();
        }
        // Each test costs a bit for every rare spot, and halves the common ones that need a bit.
        let tests = (0..FINAL_TEST)
            .min_by_key(|&tests| sizes[0] * tests as usize + (sizes[1] >> tests))
            .unwrap_or(0);
        let (first, second) =
            (self.choose(&sides[0], depth + 1), self.choose(&sides[1], depth + 1));
        self.choices.push(Choice { sides, depth, tests });
        fork(&[CHOICE + tests as u8], &first, &second)
    }

    #[inline(always)]
    fn ribbons(&mut self) -> (Vec<u8>, Vec<u8>) {
        let mut questions = Vec::new();
        for Choice { sides: [rare, _], depth, tests } in &self.choices {
            for (group, test) in
                rare.iter().flat_map(|group| (0..*tests).map(move |test| (group, test)))
            {
                questions.extend(
                    self.spots[group.range.clone()]
                        .iter()
                        .map(|&spot| Question::new(spot, *depth, test)),
                );
            }
        }
        let sieve = build_sieve(&questions);
        let mut asked = [Vec::new(), Vec::new()];
        for Choice { sides, depth, tests } in &self.choices {
            // The sieve was built to let the rare spots pass.
            for ((groups, asked), tests) in sides.iter().zip(&mut asked).zip([0, *tests]) {
                for group in groups {
                    let spots = &mut self.spots[group.range.clone()];
                    let passed = sift(spots, |spot| spot, &sieve, *depth, tests)
                        .expect("tests have a sieve");
                    asked.extend(
                        spots[..passed].iter().map(|&spot| Question::new(spot, *depth, FINAL_TEST)),
                    );
                }
            }
        }
        (sieve, build_exact(&asked[0], &asked[1]))
    }
}

#[cfg(test)]
mod tests {
    use antitb_tables::format::shard::Shard;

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
                Simd::available().map(|simd| encode_shard(&entries, simd)).collect();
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
