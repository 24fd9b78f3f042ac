//! How a search follows the hints of a guide.

use std::cmp::Reverse;

use antitb_rules::Color;

use super::estimate::NODES_PER_POSITION;
use super::node::Node;
use super::select::OpenMove;

/// A guide is in doubt once it has cost so many times as much.
const PATIENCE: f32 = 8.0;
/// Its moves then get so many times the work of all others together.
const HINT_SHARE: f32 = 32.0;
/// The others count as having had this much at the start.
const HINT_HEAD_START: f32 = 2000.0;

impl Node<'_> {
    /// Whether a guide passes through it, and has not cost so much more than expected that it is in doubt.
    #[inline(always)]
    pub(crate) fn is_on_track(self, winner: Color) -> bool {
        self.hints() > 0
            && self.work() < PATIENCE * NODES_PER_POSITION * self.prior().estimate.size(winner)
    }

    /// How many of its first moves the guide vouches for. A guess at another is no match for them.
    #[inline(always)]
    pub(super) fn trusted_moves(self, winner: Color, mover: Color) -> Option<usize> {
        (mover == winner && self.is_on_track(winner)).then(|| self.hints())
    }

    /// Narrows the open moves of a node through which a guide passes.
    pub(super) fn follow_guide(self, open: &mut Vec<OpenMove>, winner: Color, mover: Color) {
        if mover == winner {
            keep_to_hints_or_others(open, self.hints(), self.is_on_track(winner));
        } else if self.is_on_track(winner) {
            keep_to_one_defence(open);
        }
    }
}

fn keep_to_hints_or_others(open: &mut Vec<OpenMove>, hints: usize, is_on_track: bool) {
    let (is_hint, mut work) = (|m: &OpenMove| m.at < hints, [0.0; 2]);
    open.iter().for_each(|m| work[usize::from(is_hint(m))] += m.work);
    let follows = is_on_track || work[1] < HINT_SHARE * (work[0] + HINT_HEAD_START);
    if open.iter().any(|m| is_hint(m) == follows) {
        open.retain(|m| is_hint(m) == follows);
    }
}

/// Leaves the defence that has had most work, once all are tried, and of those with fewest threads.
/// Where every defence is known to fail, finishing one at a time spares the memory.
fn keep_to_one_defence(open: &mut Vec<OpenMove>) {
    let key = |m: &OpenMove| (m.work == 0.0, Reverse(m.busy as u32), m.work as u64);
    let best = open.iter().copied().max_by_key(key);
    open.clear();
    open.extend(best);
}
