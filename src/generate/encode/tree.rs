//! Grows a shard's decision tree: splits while they pay, and then choices down to single symbols.

use std::cmp::Reverse;

use antitb_support::simd::Simd;
use antitb_support::{kernel, varint};
use antitb_tables::format::Sorter;
use antitb_tables::format::shard::{CHOICE, FINAL_TEST, LEAF, LONG_LEAF};
use antitb_tables::format::spot::{HINT, SET_BYTES};

use super::entropy::{CLASSES, Counts};
use super::split::{Split, best_split, is_worth_a_search};
use super::symbols::Symbols;
use super::tally::Tally;

/// The most splits on a path. More would save little and slow every probe.
const MAX_SPLITS: u32 = 12;
/// The room to reserve for a length: a varint of so many bytes reaches 2 MiB.
pub(super) const LENGTH_BYTES: usize = 3;

/// Some spots of one symbol.
struct Group<'a> {
    symbol: u16,
    class: usize,
    spots: &'a mut [u32],
}

/// A choice node, which the ribbons must answer.
pub(super) struct Choice {
    /// The leaves under its first branch, and under its second.
    pub(super) rare: std::ops::Range<usize>,
    pub(super) common: std::ops::Range<usize>,
    pub(super) depth: u32,
    pub(super) tests: u32,
}

/// A tree while it grows.
pub(super) struct TreeBuilder<'a> {
    /// The spots of each leaf so far.
    pub(super) leaves: Vec<&'a mut [u32]>,
    pub(super) choices: Vec<Choice>,
    pub(super) sorter: Sorter,
    pub(super) simd: Simd,
}

impl<'a> TreeBuilder<'a> {
    /// The whole tree, which first splits on the hint if both of its values occur.
    pub(super) fn root(&mut self, symbols: &'a mut Symbols) -> Vec<u8> {
        let mut by_hint = [Vec::new(), Vec::new()];
        for (&(hint, symbol), spots) in &mut symbols.0 {
            by_hint[usize::from(hint)].push(Group { symbol, class: CLASSES, spots });
        }
        let [plain, hinted] = by_hint;
        if hinted.is_empty() {
            self.subtree(plain, None, 0)
        } else if plain.is_empty() {
            self.subtree(hinted, None, 0)
        } else {
            let only_one = 1 << 1;
            let [first, second] = [hinted, plain].map(|groups| self.subtree(groups, None, 1));
            node(&[HINT as u8, only_one], &first, &second)
        }
    }

    /// `tally` counts the groups by the classes that they have.
    fn subtree(&mut self, mut groups: Vec<Group<'a>>, tally: Option<Box<Tally>>, depth: u32) -> Vec<u8> {
        groups.sort_unstable_by_key(|group| (Reverse(group.spots.len()), group.symbol));
        let tally = tally.or_else(|| self.first_tally(&mut groups, depth));
        let (total, simd) = (total(&groups), self.simd);
        let search = |tally: &Tally| kernel!(simd, find_split, || best_split(tally, total));
        let split = tally.as_deref().filter(|_| may_split(&groups, depth)).and_then(search);
        let (Some(Split { feature, set }), Some(tally)) = (split, tally) else {
            return self.choose(groups, depth);
        };
        let set = &set[..SET_BYTES[feature]];
        let sides = self.split(groups, feature, set);
        let mut tallies = [None, None];
        if sides.iter().any(|groups| may_split(groups, depth + 1)) {
            tallies = self.divide(tally, &sides).map(Some);
        }
        let mut tallies = tallies.into_iter();
        let [first, second] = sides.map(|groups| self.subtree(groups, tallies.next().flatten(), depth + 1));
        node(&[&[feature as u8], set].concat(), &first, &second)
    }

    /// Gives the groups their classes, and counts them if they may be split.
    fn first_tally(&self, groups: &mut [Group<'_>], depth: u32) -> Option<Box<Tally>> {
        for (rank, group) in groups.iter_mut().enumerate() {
            group.class = rank.min(CLASSES - 1);
        }
        let mut tally = may_split(groups, depth).then(Tally::new)?;
        groups.iter().for_each(|group| tally.add(group.spots, group.class, self.simd));
        Some(tally)
    }

    /// The parts of the groups that are in a set, and the rest.
    fn split(&mut self, groups: Vec<Group<'a>>, feature: usize, set: &[u8]) -> [Vec<Group<'a>>; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        for group in groups {
            let members = self.sorter.split(group.spots, feature, set);
            for (side, spots) in sides.iter_mut().zip(<[_; 2]>::from(group.spots.split_at_mut(members))) {
                side.extend((!spots.is_empty()).then_some(Group { spots, ..group }));
            }
        }
        sides
    }

    /// The tallies of both sides of a split. Each class is counted only where it has fewer spots.
    fn divide(&self, mut whole: Box<Tally>, sides: &[Vec<Group<'_>>; 2]) -> [Box<Tally>; 2] {
        let ([first, second], mut counted) = (sides.each_ref().map(|side| total(side)), Tally::new());
        let in_second = |class| second.within(class) < first.within(class);
        for (side, groups) in sides.iter().enumerate() {
            for group in groups.iter().filter(|group| in_second(group.class) == (side == 1)) {
                counted.add(group.spots, group.class, self.simd);
            }
        }
        kernel!(self.simd, divide_tally, || whole.divide(&mut counted, Counts::mask(in_second)));
        [whole, counted]
    }

    /// Choice nodes that spell out each spot's symbol. `groups` has the largest first.
    fn choose(&mut self, mut groups: Vec<Group<'a>>, depth: u32) -> Vec<u8> {
        if groups.len() == 1 {
            let Group { symbol, spots, .. } = groups.remove(0);
            self.leaves.push(spots);
            return leaf(symbol);
        }
        let [(rare, rare_spots), (common, common_spots)] = balance(groups);
        // Each test costs a bit for every rare spot, and halves the common ones that need a bit.
        let bits = |&tests: &u32| rare_spots * tests as usize + (common_spots >> tests);
        let tests = (0..FINAL_TEST).min_by_key(bits).unwrap_or(0);
        let [(first, rare), (second, common)] = [rare, common].map(|groups| {
            let start = self.leaves.len();
            (self.choose(groups, depth + 1), start..self.leaves.len())
        });
        self.choices.push(Choice { rare, common, depth, tests });
        node(&[CHOICE + tests as u8], &first, &second)
    }
}

fn total(groups: &[Group<'_>]) -> Counts {
    groups.iter().fold(Counts::ZERO, |sum, group| sum + Counts::of(group.class, group.spots.len()))
}

fn may_split(groups: &[Group<'_>], depth: u32) -> bool {
    depth < MAX_SPLITS && is_worth_a_search(total(groups))
}

/// Deals groups to two sides as evenly as can be, since an even choice wastes nothing. Gives each
/// side with its number of spots, the smaller first.
fn balance(groups: Vec<Group<'_>>) -> [(Vec<Group<'_>>, usize); 2] {
    let mut sides = [(Vec::new(), 0), (Vec::new(), 0)];
    for group in groups {
        let (smaller, spots) = &mut sides[usize::from(sides[1].1 < sides[0].1)];
        *spots += group.spots.len();
        smaller.push(group);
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
