//! Reads from a tree the play that it expects.

use antitb_rules::{Color, Move, Position};

use crate::constants::Constants;
use crate::math::{ln, sigmoid};
use crate::search::{Branch, Link, Node, Solved, Tree, trusted_value};

/// The most plies of a line that is shown, until it comes to a win.
const LINE_PLIES: usize = 60;

/// The points that the side which plays a move can expect.
pub(super) fn points(constants: &Constants, branch: &Branch, mover: Color) -> f32 {
    let result = branch.estimate.prospect(mover).result.clamp(-0.9999, 0.9999);
    sigmoid(constants.calibration * ln((1.0 + result) / (1.0 - result)))
}

/// The smallest win, or else the move that ranks highest, or else the loss that is hardest to prove.
fn best_branch(constants: &Constants, node: Node, mover: Color) -> Option<Branch> {
    let most_work = node.branches().fold(1.0, |most, branch| branch.work.max(most));
    let rank = |branch: &Branch| {
        let (class, work) = match branch.link {
            Link::Solved(Solved::Won(winner, _)) => {
                (if winner == mover { 1 } else { -1 }, most_work)
            }
            Link::Open(_) => (0, branch.work),
            _ => (0, most_work),
        };
        (class, trusted_value(constants, branch.estimate.value(constants, mover), work))
    };
    let ranked = node.branches().map(|branch| (rank(&branch), branch));
    ranked.max_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|best| best.1)
}

/// The line that starts with a branch of `position`. In a win it follows the largest defences.
pub(super) fn expected_line(
    constants: &Constants,
    tree: &Tree,
    first: &Branch,
    position: &Position,
) -> Vec<Move> {
    let ((mut line, mut position), mut link) = (first.play(position), first.link);
    while let Link::Open(node) = link
        && line.len() < LINE_PLIES
        && let Some(best) = best_branch(constants, tree.node(node), position.turn())
    {
        let (moves, end) = best.play(&position);
        line.extend(moves);
        (position, link) = (end, best.link);
    }
    if let Link::Solved(Solved::Won(_, mut win)) = link {
        while let Some((mv, next, _)) = tree.continuations(win).max_by_key(|next| next.2) {
            line.push(mv);
            win = next;
        }
    }
    line
}
