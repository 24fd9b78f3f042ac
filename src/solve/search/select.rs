//! Chooses the move to search next.
//!
//! Proof-number search always takes the most-proving move. Our numbers are a network's guesses, so
//! each move is given a *quota* of the work instead, which falls with the *gap* between its value
//! and the best. The next work goes to the move that has had least for its quota.

use crate::math::rough_ln;

/// How widely a node spreads its work among its moves.
pub(super) struct Exploration {
    /// The inverse of the temperature, which is the gap that cuts a quota by a factor of e.
    pub(super) focus: f32,
    /// A quota also goes with this power of the move's share of the policy.
    pub(super) policy_power: f32,
    /// A move may have a second quota, the *tail*. This is the logarithm of the largest, and the next
    /// two are as above.
    pub(super) tail: f32,
    pub(super) tail_focus: f32,
    pub(super) tail_power: f32,
    /// The work that every move counts as having had at the start.
    pub(super) head_start: f32,
    /// The logarithm of what each thread below a move takes from its quota.
    pub(super) virtual_loss: f32,
    /// The value that a move gains by being untried.
    pub(super) optimism: f32,
}

impl Exploration {
    /// The logarithm of a move's quota over its work.
    #[inline(always)]
    fn priority(&self, gap: f32, &OpenMove { share, work, busy, .. }: &OpenMove) -> f32 {
        let ln_share = rough_ln(share);
        let head = self.policy_power * ln_share - gap * self.focus;
        let tail = self.tail - gap * self.tail_focus + self.tail_power * ln_share;
        (if head > tail { head } else { tail })
            - rough_ln(work + self.head_start)
            - self.virtual_loss * busy
    }

    /// The place of the edge to search.
    #[inline(always)]
    pub(super) fn choose(&self, moves: &[OpenMove]) -> Option<usize> {
        let greater = |a: f32, b: f32| if a > b { a } else { b };
        let top = moves.iter().fold(f32::MIN, |top, m| greater(top, m.value));
        let (mut best, mut chosen) = (f32::MIN, None);
        for m in moves {
            let priority = self.priority(top - m.value, m);
            (best, chosen) = if priority > best { (priority, Some(m.at)) } else { (best, chosen) };
        }
        chosen
    }
}

/// A move that can be searched.
#[derive(Clone, Copy)]
pub(super) struct OpenMove {
    /// The place of its edge.
    pub(super) at: usize,
    pub(super) value: f32,
    pub(super) work: f32,
    /// The threads that are below it.
    pub(super) busy: f32,
    /// Its share of the network's policy.
    pub(super) share: f32,
}
