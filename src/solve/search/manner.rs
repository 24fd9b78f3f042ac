//! How a node shares out its work among its moves.
//!
//! Each move has a *claim*, which falls with its *shortfall* in promise against the best. The next
//! work goes to the move that has had least for its claim. The numbers were tuned on proofs and by
//! matches.

use antitb_rules::Color;

use super::estimate::Goal;
use crate::math::rough_ln;

/// The shortfall that cuts a claim by a factor of e. A prover needs one move, so it keeps to the best.
const PROVER_BREADTH: f32 = 0.3;
/// Every defence has to be answered in the end, but the best may spare the others.
const DEFENDER_BREADTH: f32 = 2.0;
const PLAYER_BREADTH: f32 = 5.0;
/// A player's claim also goes with this power of the move's share, which knows what a few nodes miss.
const PLAYER_POWER: f32 = 0.25;

/// A guess may be far out, so each of a prover's moves has a second claim, the *tail*. It has this
/// breadth, and goes with this power of the move's share.
const TAIL_BREADTH: f32 = 4.0;
const TAIL_POWER: f32 = 0.7;
/// It falls with this power of the node's work, from the work with this logarithm on. Otherwise what
/// is lost to it would multiply with each move of a long proof.
const TAIL_DECAY: f32 = 0.25;
const TAIL_KNEE: f32 = 6.0;

/// The work that every move counts as having had at the start.
const HEAD_START: f32 = 4.0;
/// The promise that a defence gains by being untried, since any of them may be the one that holds.
const DEFENDER_OPTIMISM: f32 = 1.0;
/// The logarithm of what each thread below a move takes from its claim. A prover's threads stay
/// together, because the work on all but one of its moves is lost.
const DEFENDER_CROWDING: f32 = 1.0;
const PLAYER_CROWDING: f32 = 0.2;

pub(super) struct Manner {
    /// The inverse of the breadth.
    focus: f32,
    power: f32,
    /// The logarithm of the largest tail.
    tail: f32,
    crowding: f32,
    pub(super) optimism: f32,
}

impl Manner {
    #[inline(always)]
    pub(super) fn of(goal: Goal, mover: Color, work: f32) -> Manner {
        let plain = Manner {
            focus: 1.0 / PLAYER_BREADTH,
            power: 0.0,
            tail: f32::NEG_INFINITY,
            crowding: PLAYER_CROWDING,
            optimism: 0.0,
        };
        match goal {
            Goal::Play => Manner { power: PLAYER_POWER, ..plain },
            Goal::Prove(prover) if prover == mover => {
                let tail = -TAIL_DECAY * (rough_ln(work) - TAIL_KNEE).max(0.0);
                Manner { focus: 1.0 / PROVER_BREADTH, tail, crowding: 0.0, ..plain }
            }
            Goal::Prove(_) => Manner {
                focus: 1.0 / DEFENDER_BREADTH,
                crowding: DEFENDER_CROWDING,
                optimism: DEFENDER_OPTIMISM,
                ..plain
            },
        }
    }

    /// The logarithm of a move's claim over its work, with `busy` threads below it.
    #[inline(always)]
    pub(super) fn priority(&self, shortfall: f32, share: f32, work: f32, busy: f32) -> f32 {
        let ln_share = rough_ln(share);
        let head = self.power * ln_share - shortfall * self.focus;
        let tail = self.tail - shortfall * (1.0 / TAIL_BREADTH) + TAIL_POWER * ln_share;
        (if head > tail { head } else { tail }) - rough_ln(work + HEAD_START) - self.crowding * busy
    }
}
