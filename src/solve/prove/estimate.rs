//! The proof and disproof numbers with which a leaf starts.

use std::sync::LazyLock;

use antitb_rules::Position;
use antitb_tables::Error;

use super::terminal::{Status, TerminalTest};
use crate::network::{MAX_COST, NETWORK, cost};

/// A leaf's proof number is this power of the size that the network expects. A lower one searches
/// more widely, and so finds smaller proofs more slowly.
const TRUST: f32 = 0.5;
/// Numbers are whole, so the smallest proof counts as this much.
const LEAF: f32 = 8.0;
/// The network's outputs are rounded to this many steps, in the range from `-REACH` to `REACH`.
const STEPS: usize = 1024;
const REACH: f32 = 8.0;

/// What one output means, as the winner's and as the defender's.
#[derive(Clone, Copy)]
struct Factors {
    proof: f32,
    /// The defender only has to hold, which is the easier the larger the winner's proof would be.
    hold: f32,
    /// And the smaller a win of the defender's own would be.
    counter: f32,
}

static FACTORS: LazyLock<[Factors; STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        let cost = cost(REACH * (2.0 * step as f32 / STEPS as f32 - 1.0));
        Factors {
            proof: LEAF * (TRUST * cost).exp(),
            hold: LEAF * (TRUST / 2.0 * (MAX_COST - cost)).exp(),
            counter: (TRUST / 2.0 * cost).exp(),
        }
    })
});

#[inline(always)]
fn factors(output: f32) -> Factors {
    FACTORS[(((output + REACH) * (STEPS as f32 / REACH / 2.0)) as usize).min(STEPS - 1)]
}

/// The numbers of an open position. It is judged where its forced captures end.
#[inline(always)]
pub(super) fn numbers(terminal: &TerminalTest, position: &Position) -> Result<(u32, u32), Error> {
    let (mut end, mut status) = (*position, Status::Open);
    while status == Status::Open
        && let Some(capture) = end.only_capture()
    {
        end = end.after(capture);
        status = terminal.status(&end, &[])?;
    }
    let (outputs, side) = match status {
        Status::Open => (NETWORK.outputs(&end), usize::from(end.turn() != terminal.winner)),
        Status::Won(_) => ([-REACH, REACH], 0),
        Status::Failed => ([REACH, -REACH], 0),
    };
    let (winner, defender) = (factors(outputs[side]), factors(outputs[1 - side]));
    let (win, escape) = (winner.proof as u32, (winner.hold * defender.counter) as u32);
    Ok(if terminal.winner == position.turn() { (win, escape) } else { (escape, win) })
}

/// The positions in the winner's proof, at a guess.
#[inline(always)]
pub(super) fn proof_size(terminal: &TerminalTest, position: &Position) -> Result<f32, Error> {
    let (proof, disproof) = numbers(terminal, position)?;
    let win = if terminal.winner == position.turn() { proof } else { disproof };
    Ok((win as f32 / LEAF).powf(1.0 / TRUST))
}
