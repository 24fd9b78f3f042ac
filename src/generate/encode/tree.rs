//! Grows a shard's decision tree: splits while they pay, and then choices down to single symbols.

use std::cmp::Reverse;

use antitb_support::simd::Simd;
use antitb_support::{kernel, varint};
use antitb_tables::format::shard::{CHOICE, FINAL_TEST, LEAF, LONG_LEAF};
use antitb_tables::format::spot::{HINT, SET_BYTES};
use antitb_tables::format::{FeatureSet, Spot};

use super::entry::Group;
use super::split::{Split, best_split};

/// The most splits on a path. More would save little and slow every probe.
const MAX_SPLITS: u32 = 12;
/// The room to reserve for a length: a varint of so many bytes reaches 2 MiB.
pub(super) const LENGTH_BYTES: usize = 3;

/// A choice node, which the ribbons must answer.
pub(super) struct Choice {
    /// The groups that take its first branch, and its second.
    pub(super) rare: Vec<Group>,
    pub(super) common: Vec<Group>,
    pub(super) depth: u32,
    pub(super) tests: u32,
}

/// A tree while it grows.
pub(super) struct TreeBuilder<'a> {
    /// Sorted by symbol once, so that no node has to count. Splits reorder them within groups.
    pub(super) spots: &'a mut [Spot],
    pub(super) choices: Vec<Choice>,
    pub(super) simd: Simd,
}

impl TreeBuilder<'_> {
    /// The whole tree, which first splits on the hint if both of its values occur.
    pub(super) fn root(&mut self, plain: Vec<Group>, hinted: Vec<Group>) -> Vec<u8> {
        if hinted.is_empty() {
            self.subtree(plain, 0)
        } else if plain.is_empty() {
            self.subtree(hinted, 0)
        } else {
            let only_one = 1 << 1;
            node(&[HINT as u8, only_one], &self.subtree(hinted, 1), &self.subtree(plain, 1))
        }
    }

    fn subtree(&mut self, mut groups: Vec<Group>, depth: u32) -> Vec<u8> {
        groups.sort_unstable_by_key(|group| (Reverse(group.range.len()), group.symbol));
        let spots = groups.iter().map(|group| &self.spots[group.range.clone()]);
        let split = (depth < MAX_SPLITS && groups.len() > 1)
            .then(|| kernel!(self.simd, find_split, || best_split(spots)));
        let Some(Split { feature, set }) = split.flatten() else {
            return self.choose(&groups, depth);
        };
        let set = &set[..SET_BYTES[feature]];
        // Both sides held some of the sample, so neither is empty.
        let sides = self.split(groups, &FeatureSet::new(feature, set));
        let [first, second] = sides.map(|groups| self.subtree(groups, depth + 1));
        node(&[&[feature as u8], set].concat(), &first, &second)
    }

    /// The parts of the groups that are in a set, and the rest.
    fn split(&mut self, groups: Vec<Group>, set: &FeatureSet) -> [Vec<Group>; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        for Group { symbol, range } in groups {
            let spots = &mut self.spots[range.clone()];
            let members = kernel!(self.simd, apply_split, || set.partition(spots, |spot| spot));
            let middle = range.start + members;
            for (side, range) in sides.iter_mut().zip([range.start..middle, middle..range.end]) {
                side.extend((!range.is_empty()).then_some(Group { symbol, range }));
            }
        }
        sides
    }

    /// Choice nodes that spell out each spot's symbol. `groups` has the largest first.
    fn choose(&mut self, groups: &[Group], depth: u32) -> Vec<u8> {
        if let [Group { symbol, .. }] = *groups {
            return leaf(symbol);
        }
        let [(rare, rare_spots), (common, common_spots)] = balance(groups);
        // Each test costs a bit for every rare spot, and halves the common ones that need a bit.
        let bits = |&tests: &u32| rare_spots * tests as usize + (common_spots >> tests);
        let tests = (0..FINAL_TEST).min_by_key(bits).unwrap_or(0);
        let (first, second) = (self.choose(&rare, depth + 1), self.choose(&common, depth + 1));
        self.choices.push(Choice { rare, common, depth, tests });
        node(&[CHOICE + tests as u8], &first, &second)
    }
}

/// Deals groups to two sides as evenly as can be, since an even choice wastes nothing. Gives each
/// side with its number of spots, the smaller first.
fn balance(groups: &[Group]) -> [(Vec<Group>, usize); 2] {
    let mut sides = [(Vec::new(), 0), (Vec::new(), 0)];
    for group in groups {
        let (smaller, spots) = &mut sides[usize::from(sides[1].1 < sides[0].1)];
        smaller.push(group.clone());
        *spots += group.range.len();
    }
    sides.sort_by_key(|side| side.1);
    sides
}

fn leaf(symbol: u16) -> Vec<u8> {
    if symbol < u16::from(LONG_LEAF - LEAF) {
        return vec![LEAF + symbol as u8];
    }
    let mut bytes = vec![LONG_LEAF];
    varint::put(&mut bytes, symbol.into());
    bytes
}

/// A node with two branches.
fn node(head: &[u8], first: &[u8], second: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(head.len() + LENGTH_BYTES + first.len() + second.len());
    bytes.extend_from_slice(head);
    varint::put(&mut bytes, first.len() as u64);
    bytes.extend_from_slice(first);
    bytes.extend_from_slice(second);
    bytes
}
