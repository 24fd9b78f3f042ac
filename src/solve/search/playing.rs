//! Steers a search for the best move. A move's value goes by its expected result too.

use antitb_rules::Color;

use super::backup::Steering;
use super::estimate::{Estimate, Goal, Prospect};
use super::node::{Node, Prior};
use super::select::Exploration;
use crate::constants::Constants;
use crate::math::{exp, ln};

pub(super) struct Playing<'a> {
    pub(super) constants: &'a Constants,
    /// For each move so far, the logarithm of its weight in the node's prospect, and its own.
    pub(super) moves: &'a mut Vec<(f32, Prospect)>,
}

impl Playing<'_> {
    #[inline(always)]
    fn note(&mut self, value: f32, prospect: Prospect) {
        self.moves.push((self.constants.sharpness * value, prospect));
    }
}

impl Steering for Playing<'_> {
    #[inline(always)]
    fn goal(&self) -> Goal {
        Goal::Play
    }

    #[inline(always)]
    fn exploration(&self, _: Color, _: f32) -> Exploration {
        let constants = self.constants;
        Exploration {
            focus: 1.0 / constants.play_temperature,
            policy_power: constants.play_policy_power,
            tail: f32::NEG_INFINITY,
            tail_focus: 0.0,
            tail_power: 0.0,
            head_start: constants.play_head_start,
            virtual_loss: constants.play_virtual_loss,
            optimism: 0.0,
        }
    }

    #[inline(always)]
    fn open_move(&mut self, child: Node, estimate: &Estimate, mover: Color) -> f32 {
        let value = child.value(mover);
        self.note(value, estimate.prospect(mover));
        value
    }

    #[inline(always)]
    fn untried_move(
        &mut self,
        prior: &Prior,
        _: &Estimate,
        share: f32,
        mover: Color,
    ) -> (f32, f32) {
        let constants = self.constants;
        let penalty = constants.untried_penalty * ln(prior.top_share / share);
        let value = prior.estimate.value(constants, mover) - penalty;
        self.note(value, prior.estimate.prospect(mover));
        (value, constants.untried_share)
    }

    #[inline(always)]
    fn drawn_move(&mut self) {
        self.note(0.0, Prospect::DRAWN);
    }

    /// A mean of the moves' prospects, which the best of them all but decide.
    #[inline(always)]
    fn prospect(&self, node: Node, mover: Color) -> Prospect {
        let best = self.moves.iter().fold(f32::MIN, |best, &(weight, _)| best.max(weight));
        let (mut result, mut draws, mut total) = (0.0, 0.0, f32::MIN_POSITIVE);
        for &(weight, prospect) in &*self.moves {
            let weight = exp(weight - best);
            result += weight * prospect.result;
            draws += weight * prospect.draws;
            total += weight;
        }
        let guess_weight = self.constants.guess_weight;
        Prospect { result: result / total, draws: draws / total }.toward(
            node.prior().estimate.prospect(mover),
            guess_weight / (guess_weight + node.work()),
        )
    }
}
