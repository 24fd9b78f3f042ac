//! The proof and disproof numbers with which a leaf starts.
//!
//! Freedom wins in antichess. A mover who may do as it likes is far harder to refute than one who
//! must capture, and each side's quiet moves show how free it will be once the captures are over.
//! The constants were found by trial.

use std::sync::LazyLock;

use crate::rules::Mobility;

/// More moves than this count as this many.
const MAX_MOVES: usize = 63;
/// Numbers are whole, so one leaf counts as this much.
const LEAF: f32 = 32.0;
const QUIET_MOVE: u32 = 80;

pub(super) struct Estimates {
    /// By whether the mover must capture, and by the other side's quiet moves.
    proof: [[u32; MAX_MOVES + 1]; 2],
    /// By the mover's quiet moves.
    per_capture: [u32; MAX_MOVES + 1],
}

fn by_freedom(exponent: f32) -> [u32; MAX_MOVES + 1] {
    std::array::from_fn(|moves| (LEAF * ((moves as f32 + 4.0) / 24.0).powf(exponent)) as u32 + 1)
}

pub(super) static ESTIMATES: LazyLock<Estimates> = LazyLock::new(|| Estimates {
    proof: [by_freedom(0.4), by_freedom(0.7)],
    per_capture: by_freedom(0.4),
});

impl Estimates {
    /// For a mover who has a move, against a side that had `opposing` quiet moves a ply ago.
    #[inline(always)]
    pub(super) fn numbers(&self, own: Mobility, opposing: u32) -> (u32, u32) {
        let capped = |moves: u32| (moves as usize).min(MAX_MOVES);
        let disproof = match own.captures {
            0 => QUIET_MOVE * own.quiet,
            captures => captures * self.per_capture[capped(own.quiet)],
        };
        (self.proof[usize::from(own.captures > 0)][capped(opposing)], disproof)
    }
}
