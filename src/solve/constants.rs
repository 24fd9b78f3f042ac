//! The numbers that steer the search, in one table. No verdict rests on any of them.
//!
//! `antitb tune` moves them within their ranges, and `antitb compare` tests the result.

/// What a constant bears on, and so which trial can tune it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Play,
    /// Play on a clock.
    Clock,
    Proof,
    /// Every search.
    Any,
    /// Play that varies among equal moves.
    Variety,
    /// What no trial on one thread measures.
    Other,
}

/// One row of the table.
pub struct Constant {
    pub name: &'static str,
    pub group: Group,
    pub least: f32,
    pub most: f32,
    pub value: fn(&mut Constants) -> &mut f32,
}

macro_rules! constants {
    ($($group:ident {
        $($(#[doc = $doc:literal])* $name:ident: $value:literal, $least:literal to $most:literal;)*
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Constants {
            $($($(#[doc = $doc])* pub(crate) $name: f32,)*)*
        }

        impl Constants {
            pub const TUNED: Constants = Constants { $($($name: $value,)*)* };

            pub const TABLE: &[Constant] = &[$($(Constant {
                name: stringify!($name),
                group: Group::$group,
                least: $least,
                most: $most,
                value: |constants| &mut constants.$name,
            },)*)*];
        }
    };
}

constants! {
    Play {
        /// What the nearness of a proof and the expected result count for in a move's value.
        lead_weight: 0.27, 0.0 to 1.5;
        result_weight: 14.4, 4.0 to 20.0;
        /// The logarithm of the size of a proof that is as good as none.
        out_of_reach: 27.0, 12.0 to 36.0;
        /// The gap in value that cuts a move's quota by a factor of e.
        play_temperature: 3.4, 1.0 to 10.0;
        /// A quota also goes with this power of the move's share of the policy, which knows what a
        /// few nodes miss.
        play_policy_power: 0.25, 0.0 to 0.8;
        /// The work that every move counts as having had at the start.
        play_head_start: 1.0, 0.5 to 12.0;
        /// The value that an untried move loses with each factor of e in its share of the policy.
        untried_penalty: 3.25, 0.5 to 5.0;
        /// Its quota then goes by this share, so that its own does not count twice.
        untried_share: 0.19, 0.02 to 1.0;
        /// A move's weight in a node's result falls by a factor of e with each unit of value, times
        /// this.
        sharpness: 0.86, 0.2 to 2.5;
        /// The network's guess at a node stays in its result, with the weight of so much work.
        guess_weight: 3.7, 0.0 to 8.0;
        /// The value that a move at the root gains with each factor of e in its work.
        trust: 0.61, 0.0 to 4.0;
    }
    Clock {
        /// The moves over which the remaining time is spread. Games are short, and many moves are
        /// forced.
        horizon: 14.0, 6.0 to 26.0;
        /// The share of its usual time that a move gets if no other comes near it, and if another
        /// is as good.
        easy_need: 0.4, 0.1 to 1.0;
        hard_need: 2.0, 1.0 to 4.0;
        /// The gap between the two best moves that cuts the extra time by a factor of e.
        need_gap: 1.5, 0.3 to 4.0;
    }
    Proof {
        /// A prover needs one move, so it keeps to the best.
        prover_temperature: 0.3, 0.05 to 0.8;
        /// Every defence has to be answered in the end, but the best may spare the others.
        defender_temperature: 2.0, 0.5 to 5.0;
        /// The work that every move counts as having had at the start.
        proof_head_start: 4.0, 0.5 to 16.0;
        /// A guess may be far out, so a prover's move has a second quota, the *tail*, which falls
        /// slowly. It has this temperature, and goes with this power of the move's share of the policy.
        tail_temperature: 4.0, 1.0 to 8.0;
        tail_power: 0.7, 0.2 to 1.4;
        /// The logarithm of the largest tail.
        tail_height: 0.0, -3.0 to 1.5;
        /// The tail falls with this power of the node's work, from the work with this logarithm on.
        /// Otherwise what is lost to it would multiply with each move of a long proof.
        tail_decay: 0.25, 0.0 to 0.6;
        tail_knee: 6.0, 2.0 to 10.0;
        /// Any untried defence may be the one that holds.
        defender_optimism: 1.0, -1.0 to 3.0;
        /// The weight of the newest error in an analogy, from a node that is solved and from one that
        /// is open.
        solved_lesson: 0.5, 0.1 to 0.9;
        open_lesson: 0.3, 0.0 to 0.8;
        /// The part of an analogy's error that carries over to the next position.
        likeness: 0.6, 0.2 to 1.0;
        /// The part of the policy that goes to an analogy's best move.
        analogy_share: 0.5, 0.1 to 0.9;
        /// A borrowed strategy may be so many times as large as the guess at a position's own.
        borrowed_excess: 2.0, 1.0 to 8.0;
        /// Where a win looks so many times as large as its refutation, the search turns to that.
        hopeless: 10.0, 1.0 to 100.0;
    }
    Any {
        /// A visit adds this share to a node's work, so that few walks start from far above.
        growth: 0.4, 0.05 to 1.0;
    }
    Variety {
        /// The most value that chance adds to a move at the root.
        variety: 1.0, 0.0 to 2.0;
    }
    Other {
        /// The logarithm of what each thread below a move takes from its quota. A prover's threads
        /// stay together, because the work on all but one of its moves is lost.
        play_virtual_loss: 0.2, 0.0 to 2.0;
        defender_virtual_loss: 1.0, 0.0 to 4.0;
        /// The share of an analysis that goes to play, while a proof is looked for.
        play_share: 0.33, 0.05 to 0.9;
        /// The provers share the rest by the squares of their sides' points, which count as at least
        /// this. A side that looks lost then still gets some, in case the guess is wrong.
        least_points: 0.2, 0.05 to 0.5;
        /// The odds of the points that are then scored go with this power of the search's own odds.
        /// `tests/uci/analysis.py` fits it to games of the engine against itself.
        calibration: 1.8, 0.5 to 2.5;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_constant_lies_in_its_range() {
        let mut tuned = Constants::TUNED;
        for Constant { name, least, most, value, .. } in Constants::TABLE {
            assert!((*least..=*most).contains(value(&mut tuned)), "{name}");
        }
    }
}
