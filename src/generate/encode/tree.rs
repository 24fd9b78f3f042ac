//! Grows a shard's decision tree: splits while they pay, and then choices down to single symbols.

use std::ops::Range;

use antitb_support::simd::Simd;
use antitb_support::{kernel, varint};
use antitb_tables::format::Sorter;
use antitb_tables::format::shard::{CHOICE, LEAF, LONG_LEAF};
use antitb_tables::format::spot::{HINT, SET_BYTES};
use antitb_tables::planes::list_bits;

use super::choices::{ChoiceNode, Fork};
use super::entropy::ClassCounts;
use super::groups::{Groups, SymbolGroup, assign_classes, largest_first, total};
use super::split::{Split, best_split, is_worth_a_search, is_worth_the_steps};
use super::symbols::{SortedSymbols, SpotWord};
use super::tally::Tally;

/// The most splits on a path. More would save little and slow every probe.
const MAX_SPLITS: u32 = 10;
/// From so many spots on, a symbol is quicker to tally by its words.
const MANY_SPOTS: usize = 400;
/// New classes must have so many times the information of the old. A lower bound tallies more
/// spots again, for little gain.
const WORTH_A_RECOUNT: f32 = 3.0;

/// A tree while it grows.
///
/// A node holds the length of its first branch, so the tree is written backward, from its end.
pub(super) struct TreeBuilder {
    pub(super) backward: Vec<u8>,
    /// The shard's spots, and those of each leaf so far.
    pub(super) spots: Vec<u32>,
    pub(super) leaves: Vec<Range<usize>>,
    pub(super) choices: Vec<ChoiceNode>,
    pub(super) sorter: Sorter,
    pub(super) simd: Simd,
    varint: Vec<u8>,
    /// Tallies that no node is using. Each is too large to move or to make anew.
    #[allow(clippy::vec_box)]
    spare: Vec<Box<Tally>>,
}

impl TreeBuilder {
    pub(super) fn new(simd: Simd) -> TreeBuilder {
        let (backward, spots, leaves, choices, varint, spare) = Default::default();
        let sorter = Sorter::new(simd);
        TreeBuilder { backward, spots, leaves, choices, sorter, simd, varint, spare }
    }

    /// Grows a whole new tree, which first splits on the hint if both of its values occur.
    pub(super) fn grow(&mut self, symbols: &SortedSymbols) {
        self.backward.clear();
        self.leaves.clear();
        self.choices.clear();
        self.spots.clear();
        let [plain, hinted] = [false, true].map(|hint| symbols.with_hint(hint));
        if plain.is_empty() || hinted.is_empty() {
            self.root(if plain.is_empty() { &hinted } else { &plain }, 0);
        } else {
            self.root(&plain, 1);
            let end = self.backward.len();
            self.root(&hinted, 1);
            let only_one = 1 << 1;
            self.put_node(HINT as u8, &[only_one], end);
        }
    }

    fn root(&mut self, symbols: &[(u16, &[SpotWord])], depth: u32) {
        if let &[(symbol, _)] = symbols {
            return self.put_leaf(symbol);
        }
        let mut groups = Groups::new();
        kernel!(self.simd, list_spots, || for &(symbol, words) in symbols {
            let start = self.spots.len();
            list_bits(words, &mut self.spots);
            groups.push(SymbolGroup::new(symbol, 0, start..self.spots.len()));
        });
        assign_classes(&mut groups);
        if !may_split(&groups, depth) {
            return self.choose(&mut largest_first(&groups), depth);
        }
        let mut tally = self.spare_tally();
        tally.clear(is_worth_the_steps(total(&groups)));
        for (group, (_, words)) in groups.iter().zip(symbols) {
            if group.len() < MANY_SPOTS {
                self.count(&mut tally, group);
            } else {
                tally.add_words(words, group.class.into(), self.simd);
            }
        }
        self.subtree(&mut groups, &mut tally, depth);
        self.spare.push(tally);
    }

    fn spare_tally(&mut self) -> Box<Tally> {
        self.spare.pop().unwrap_or_else(|| Box::new(Tally::EMPTY))
    }

    /// Deals the classes anew, if splits have left them lopsided.
    fn renew_classes(&self, groups: &mut Groups, tally: &mut Tally) {
        if groups.windows(2).any(|pair| pair[0].class == pair[1].class) {
            let mut dealt = Groups::from_slice(groups);
            assign_classes(&mut dealt);
            let [before, after] = [groups, &dealt].map(|groups| total(groups));
            if is_worth_a_search(after)
                && after.information() > WORTH_A_RECOUNT * before.information()
            {
                *groups = dealt;
                tally.clear(is_worth_the_steps(after));
                groups.iter().for_each(|group| self.count(tally, group));
            }
        }
    }

    fn count(&self, tally: &mut Tally, group: &SymbolGroup) {
        tally.add(&self.spots[group.spots()], group.class.into(), self.simd);
    }

    /// `tally` counts the groups by their classes, if they may be split.
    fn subtree(&mut self, groups: &mut Groups, tally: &mut Tally, depth: u32) {
        if depth < MAX_SPLITS {
            self.renew_classes(groups, tally);
        }
        let total = total(groups);
        let search = || kernel!(self.simd, find_split, || best_split(tally, total));
        match may_split(groups, depth).then(search).flatten() {
            Some(split) => self.branch(groups, &split, tally, depth),
            None => self.choose(&mut largest_first(groups), depth),
        }
    }

    fn branch(
        &mut self,
        groups: &[SymbolGroup],
        Split { feature, set }: &Split,
        tally: &mut Tally,
        depth: u32,
    ) {
        let set = &set[..SET_BYTES[*feature]];
        let (mut sides, mut second_tally) = (self.split(groups, *feature, set), self.spare_tally());
        if sides.iter().any(|groups| may_split(groups, depth + 1)) {
            let needs_steps = sides.iter().any(|groups| is_worth_the_steps(total(groups)));
            second_tally.clear(tally.has_steps() && needs_steps);
            self.divide(tally, &mut second_tally, &sides);
        }
        self.subtree(&mut sides[1], &mut second_tally, depth + 1);
        self.spare.push(second_tally);
        let end = self.backward.len();
        self.subtree(&mut sides[0], tally, depth + 1);
        self.put_node(*feature as u8, set, end);
    }

    /// The parts of the groups that are in a set, and the rest.
    fn split(&mut self, groups: &[SymbolGroup], feature: usize, set: &[u8]) -> [Groups; 2] {
        let mut sides = [(); 2].map(|()| Groups::new());
        for group in groups {
            let Range { start, end } = group.spots();
            let middle = start + self.sorter.split(&mut self.spots[start..end], feature, set);
            for (side, spots) in sides.iter_mut().zip([start..middle, middle..end]) {
                if !spots.is_empty() {
                    side.push(SymbolGroup::new(group.symbol, group.class, spots));
                }
            }
        }
        sides
    }

    /// Leaves in `whole` the tally of the first side of a split, and in `rest` that of the second.
    /// Each class is counted only where it has fewer spots.
    fn divide(&self, whole: &mut Tally, rest: &mut Tally, sides: &[Groups; 2]) {
        let [first, second] = sides.each_ref().map(|side| total(side));
        let in_second = |class| second.within(class) < first.within(class);
        for (side, groups) in sides.iter().enumerate() {
            let fewer = groups.iter().filter(|group| in_second(group.class.into()) == (side == 1));
            fewer.for_each(|group| self.count(rest, group));
        }
        kernel!(self.simd, divide_tally, || whole.divide(rest, ClassCounts::mask(in_second)));
    }

    /// Choice nodes that spell out each spot's symbol. `groups` has the largest first.
    fn choose(&mut self, groups: &mut [SymbolGroup], depth: u32) {
        if let [group] = groups {
            self.leaves.push(group.spots());
            return self.put_leaf(group.symbol);
        }
        let (Fork { rare, common, tests }, start) = (Fork::new(groups), self.leaves.len());
        self.choose(common, depth + 1);
        let (middle, end) = (self.leaves.len(), self.backward.len());
        self.choose(rare, depth + 1);
        let (common, rare) = (start..middle, middle..self.leaves.len());
        self.choices.push(ChoiceNode { rare, common, depth, tests });
        self.put_node(CHOICE + tests as u8, &[], end);
    }

    fn put_leaf(&mut self, symbol: u16) {
        if symbol < u16::from(LONG_LEAF - LEAF) {
            self.backward.push(LEAF + symbol as u8);
        } else {
            self.put_varint(symbol.into());
            self.backward.push(LONG_LEAF);
        }
    }

    /// A node whose first branch has been written since the tree had `end` bytes.
    fn put_node(&mut self, tag: u8, set: &[u8], end: usize) {
        self.put_varint((self.backward.len() - end) as u64);
        self.backward.extend(set.iter().rev());
        self.backward.push(tag);
    }

    fn put_varint(&mut self, number: u64) {
        varint::put(&mut self.varint, number);
        self.backward.extend(self.varint.drain(..).rev());
    }
}

fn may_split(groups: &[SymbolGroup], depth: u32) -> bool {
    depth < MAX_SPLITS && is_worth_a_search(total(groups))
}
