//! Plans the choice nodes that spell out each spot's symbol, where no split pays.

use std::ops::Range;

use antitb_tables::format::shard::FINAL_TEST;

use super::groups::SymbolGroup;

/// A choice node, which the ribbons must answer.
pub(super) struct ChoiceNode {
    /// The leaves under its first branch, and under its second.
    pub(super) rare: Range<usize>,
    pub(super) common: Range<usize>,
    pub(super) depth: u32,
    pub(super) tests: u32,
}

/// A choice between two sets of groups.
pub(super) struct Fork<'a> {
    pub(super) rare: &'a mut [SymbolGroup],
    pub(super) common: &'a mut [SymbolGroup],
    pub(super) tests: u32,
}

impl Fork<'_> {
    /// Deals groups to two sides as evenly as can be, since an even choice wastes nothing. `groups`
    /// has the largest first, and so has each side.
    pub(super) fn new(groups: &mut [SymbolGroup]) -> Fork<'_> {
        let (mut spots, mut in_first) = ([0, 0], 0);
        for at in 0..groups.len() {
            let is_first = spots[0] <= spots[1];
            spots[usize::from(!is_first)] += groups[at].len();
            if is_first {
                groups[in_first..=at].rotate_right(1);
                in_first += 1;
            }
        }
        let (first, second) = groups.split_at_mut(in_first);
        let (rare, common) = if spots[0] <= spots[1] { (first, second) } else { (second, first) };
        spots.sort_unstable();
        // Each test costs a bit for every rare spot, and halves the common ones that need a bit.
        let questions = |tests: u32| spots[0] * (tests as usize + 1) + (spots[1] >> tests);
        let tests = (0..FINAL_TEST - 1)
            .take_while(|&tests| questions(tests + 1) < questions(tests))
            .count() as u32;
        Fork { rare, common, tests }
    }
}
