//! Shares the memory of a run among the tables of a group that are in hand, and all that they use.

use antitb_rules::Material;

use super::handovers::{self, HandoverPlan};
use super::memory::{self, SMALL_MEN};
use super::plan::BuildStep;
use crate::metric::Metric;

/// What is spare is shared out, but for one part in so many. That is for the memory that the
/// allocator holds back when it is freed.
const FRAGMENTATION: u64 = 5;
/// Of what handovers and the cache share, at least one part in so many is for the cache.
const CACHED_PART: u64 = 4;
/// Up to so much of what is spare is recycled among the planes of each table in hand. The three are
/// for no pawn, one and more, with which the planes grow smaller.
const RECYCLED_BYTES: [u64; 3] = [96 << 20, 64 << 20, 16 << 20];

/// The means of a group of tables.
pub(crate) struct GroupBudget {
    /// How many may be in hand.
    pub(crate) at_once: usize,
    /// For smaller tables: their results, and their depths.
    pub(crate) cache: [u64; 2],
    pub(crate) scratch: usize,
    /// For the mapping that planes are cut from, those of the cache and the handovers among them.
    pub(crate) recycling: usize,
    pub(crate) handovers: HandoverPlan,
}

fn most(steps: &[BuildStep], bytes: impl Fn(Material) -> u64) -> u64 {
    steps.iter().map(|step| bytes(step.material)).max().unwrap_or(0)
}

/// The least memory for any of these tables on so many threads. They share a cache and a scratch,
/// which must suit whichever needs the most of each.
pub(crate) fn least_memory(steps: &[BuildStep], threads: usize) -> u64 {
    let shared = [memory::least_cache, memory::least_scratch];
    let own = |step: &BuildStep| {
        step.floor(threads) - shared.map(|of| of(step.material)).iter().sum::<u64>()
    };
    steps.iter().map(own).max().unwrap_or(0)
        + shared.map(|bytes| most(steps, bytes)).iter().sum::<u64>()
}

impl GroupBudget {
    /// Has as many tables in hand as the threads and the memory allow.
    pub(crate) fn new(steps: &[BuildStep], threads: usize, memory: u64) -> GroupBudget {
        let (is_small, metric) = (steps[0].material.men() <= SMALL_MEN, steps[0].metric);
        let needed =
            |at_once: usize| at_once as u64 * least_memory(steps, threads.div_ceil(at_once));
        let most_fitting = to_usize(memory / least_memory(steps, 1));
        let side_by_side = if is_small { threads.min(steps.len()).min(most_fitting) } else { 1 };
        let at_once = (2..=side_by_side).rfind(|&at_once| needed(at_once) <= memory).unwrap_or(1);
        let for_all = |bytes: fn(Material) -> u64| at_once as u64 * most(steps, bytes);

        let floors = needed(at_once);
        let spare = memory.saturating_sub(floors);
        let spare = spare - spare / FRAGMENTATION;
        let recycled =
            for_all(|table| RECYCLED_BYTES[table.pawns().min(2)]).min(floors).min(spare / 4);
        // Small tables have little to spill, and read the same ones again and again.
        let shared = if is_small { spare - recycled - spare / 12 } else { spare / 4 };

        let tables = Vec::from_iter(steps.iter().map(|step| step.material));
        let may_hand_over = is_small && metric == Metric::Dtz;
        let for_handovers = if may_hand_over { shared - shared / CACHED_PART } else { 0 };
        let handovers = handovers::plan(&tables, [threads, at_once], to_usize(for_handovers));
        let (least, cached) = (for_all(memory::least_cache), shared - handovers.bytes as u64);
        let cache = match metric {
            Metric::Dtz => [least + cached, 0],
            Metric::Dtw => [least + cached / 2, for_all(memory::least_depth_cache) + cached / 2],
        };
        // Other groups cache planes of such sizes that they would leave too much of the mapping idle.
        let kept = may_hand_over
            .then(|| handovers.bytes as u64 + cached.min(memory::smaller_bytes(&tables)));
        GroupBudget {
            at_once,
            cache,
            scratch: to_usize(for_all(memory::least_scratch) + spare - shared - recycled),
            recycling: to_usize(recycled + kept.unwrap_or(0)),
            handovers,
        }
    }
}

fn to_usize(bytes: u64) -> usize {
    bytes.try_into().unwrap_or(usize::MAX)
}
