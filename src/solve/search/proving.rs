//! Steers a search for one side's proof. A move's value goes by its proof number alone.

use antitb_rules::Color;

use super::backup::Steering;
use super::estimate::{Estimate, Goal, Prospect};
use super::node::{Node, Prior};
use super::select::Exploration;
use crate::constants::Constants;
use crate::math::rough_ln;

pub(super) struct Proving<'a> {
    pub(super) constants: &'a Constants,
    pub(super) winner: Color,
}

impl Steering for Proving<'_> {
    #[inline(always)]
    fn goal(&self) -> Goal {
        Goal::Prove(self.winner)
    }

    #[inline(always)]
    fn exploration(&self, mover: Color, work: f32) -> Exploration {
        let constants = self.constants;
        let defence = Exploration {
            focus: 1.0 / constants.defender_temperature,
            policy_power: 0.0,
            tail: f32::NEG_INFINITY,
            tail_focus: 1.0 / constants.tail_temperature,
            tail_power: constants.tail_power,
            head_start: constants.proof_head_start,
            virtual_loss: constants.defender_virtual_loss,
            optimism: constants.defender_optimism,
        };
        if mover != self.winner {
            return defence;
        }
        let decay = constants.tail_decay * (rough_ln(work) - constants.tail_knee).max(0.0);
        Exploration {
            focus: 1.0 / constants.prover_temperature,
            tail: constants.tail_height - decay,
            virtual_loss: 0.0,
            optimism: 0.0,
            ..defence
        }
    }

    #[inline(always)]
    fn open_move(&mut self, _: Node, estimate: &Estimate, mover: Color) -> f32 {
        estimate.value_in_proof(self.winner, mover)
    }

    #[inline(always)]
    fn untried_move(
        &mut self,
        _: &Prior,
        estimate: &Estimate,
        share: f32,
        mover: Color,
    ) -> (f32, f32) {
        (estimate.value_in_proof(self.winner, mover), share)
    }

    #[inline(always)]
    fn drawn_move(&mut self) {}

    #[inline(always)]
    fn prospect(&self, _: Node, _: Color) -> Prospect {
        Prospect::default()
    }
}
