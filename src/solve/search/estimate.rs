//! What is known of a position, and how much that makes a move to it worth searching.

use antitb_rules::Color;

use crate::constants::Constants;
use crate::math::{ln, rough_ln, sigmoid};
use crate::network::{DISCOUNT, Guess};

/// About what a search spends on each position that it guesses a hard proof to have.
pub(crate) const NODES_PER_POSITION: f32 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// To find out whether this side wins. A draw counts as a win for the other.
    Prove(Color),
    /// To find the best move.
    Play,
}

/// One side's proof, in positions. Its open part is the side's proof number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    /// Those that are yet to be found, at a guess. It is infinite if there is no proof.
    pub(crate) open: f32,
    pub(super) found: f32,
}

impl Size {
    pub(super) const NEVER: Size = Size { open: f32::INFINITY, found: 0.0 };

    /// What the side would rather have small. A prover minds only the work that is still to come.
    #[inline(always)]
    pub(super) fn cost(self, goal: Goal) -> f32 {
        if goal == Goal::Play { self.open + self.found } else { self.open }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    /// By the winner's colour.
    pub(super) sizes: [Size; 2],
    /// The expected result for White, from -1 to 1. Only play keeps it up to date.
    pub(super) result: f32,
    /// The same for the chance of a draw.
    pub(crate) draws: f32,
}

/// The result that a side expects, from -1 to 1, and the chance of a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Prospect {
    pub(crate) result: f32,
    pub(crate) draws: f32,
}

impl Prospect {
    pub(crate) const DRAWN: Prospect = Prospect { result: 0.0, draws: 1.0 };

    /// Turns White's into a side's, and back.
    #[inline(always)]
    pub(crate) fn for_side(self, side: Color) -> Prospect {
        Prospect { result: sign(side) * self.result, ..self }
    }

    /// With this share of the other in it.
    #[inline(always)]
    pub(crate) fn toward(self, other: Prospect, share: f32) -> Prospect {
        Prospect {
            result: self.result + share * (other.result - self.result),
            draws: self.draws + share * (other.draws - self.draws),
        }
    }
}

/// A move's value counts for more the more work it has withstood.
pub(crate) fn trusted_value(constants: &Constants, value: f32, work: f32) -> f32 {
    value + constants.trust * ln(work)
}

/// 1 for White and -1 for Black.
#[inline(always)]
pub(super) fn sign(side: Color) -> f32 {
    if side == Color::White { 1.0 } else { -1.0 }
}

impl Estimate {
    pub(super) const DRAWN: Estimate =
        Estimate { sizes: [Size::NEVER; 2], result: 0.0, draws: 1.0 };

    #[inline(always)]
    pub(super) fn new(side: Color, own: Size, other: Size, prospect: Prospect) -> Estimate {
        let Prospect { result, draws } = prospect;
        match side {
            Color::White => Estimate { sizes: [own, other], result, draws },
            Color::Black => Estimate { sizes: [other, own], result: -result, draws },
        }
    }

    #[inline(always)]
    pub(crate) fn won(winner: Color, positions: f32) -> Estimate {
        let won = Prospect { result: 1.0, draws: 0.0 };
        Estimate::new(winner, Size { open: 0.0, found: positions }, Size::NEVER, won)
    }

    #[inline(always)]
    pub(super) fn guessed(goal: Goal, mover: Color, guess: Guess) -> Estimate {
        let [own, other] = guess.sizes.map(|open| Size { open, found: 0.0 });
        let prospect = Prospect { result: guess.result, draws: guess.draws };
        let mut estimate = Estimate::new(mover, own, other, prospect);
        // A draw is as good as a win to a defender.
        if let Goal::Prove(winner) = goal {
            let defence = &mut estimate.sizes[!winner as usize].open;
            *defence = defence.min(guess.holds[usize::from(mover == winner)]);
        }
        estimate
    }

    /// The same from so many forced moves earlier.
    #[inline(always)]
    pub(super) fn before(mut self, forced: u8) -> Estimate {
        self.sizes[0].found += f32::from(forced);
        self.sizes[1].found += f32::from(forced);
        self
    }

    #[inline(always)]
    pub(crate) fn size(&self, winner: Color) -> f32 {
        self.sizes[winner as usize].open + self.sizes[winner as usize].found
    }

    #[inline(always)]
    pub(crate) fn prospect(&self, side: Color) -> Prospect {
        Prospect { result: self.result, draws: self.draws }.for_side(side)
    }

    /// The side whose proof to look for, when the question is whether `winner` wins.
    #[inline(always)]
    pub(super) fn prover(&self, constants: &Constants, winner: Color) -> Color {
        let (win, defence) = (self.sizes[winner as usize].open, self.sizes[!winner as usize].open);
        if win > constants.hopeless * defence { !winner } else { winner }
    }

    /// How good the position is for a side in play; for the other it is as bad.
    #[inline(always)]
    pub(crate) fn value(&self, constants: &Constants, side: Color) -> f32 {
        constants.lead_weight * self.lead(constants, side)
            + constants.result_weight * self.prospect(side).result
    }

    /// The same in a search for a proof, where a unit is a factor of e in its size.
    #[inline(always)]
    pub(super) fn value_in_proof(&self, prover: Color, side: Color) -> f32 {
        -sign(side) * sign(prover) * rough_ln(self.sizes[prover as usize].open)
    }

    /// How near its proof a side is if it is winning, and how near the other is if it is losing. It
    /// changes by 1 as that proof does by a factor of e.
    #[inline(always)]
    pub(crate) fn lead(&self, constants: &Constants, side: Color) -> f32 {
        let own = (constants.out_of_reach - ln(self.size(side))).max(0.0);
        let other = (constants.out_of_reach - ln(self.size(!side))).max(0.0);
        let winning = sigmoid(DISCOUNT * (own - other));
        winning * own - (1.0 - winning) * other
    }
}
