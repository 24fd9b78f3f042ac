//! Reads the principal variation and its score from a tree.

use antitb_rules::{Color, Move, Position};

use super::score;
use crate::search::{Branch, Goal, Link, Node, Solved, Tree, Win};

/// The promise that a move gains with each factor of e in its work, as tuned by matches.
const TRUST: f32 = 1.0;
/// The most plies of a line that is shown.
const LINE_PLIES: usize = 60;

pub(super) fn winner(link: Link) -> Option<Color> {
    if let Link::Solved(Solved::Won(winner, _)) = link { Some(winner) } else { None }
}

pub(super) fn score_of(tree: &Tree, root: Node, mover: Color) -> i32 {
    if let Some(Solved::Won(winner, win)) = root.solved() {
        let score =
            plies_to_the_end(tree, win).map_or(score::KNOWN_WIN, |plies| score::WIN - plies as i32);
        return if winner == mover { score } else { -score };
    }
    best_branch(root, mover).map_or(0, |best| score::of_guess(best.estimate.result_for(mover)))
}

/// The smallest win. Or else the move of most promise, which counts for more the more work it has
/// withstood. Or else the loss that is hardest to prove.
fn best_branch(node: Node, mover: Color) -> Option<Branch> {
    let most_work = node.branches().fold(1.0, |most, branch| branch.work.max(most));
    let rank = |branch: &Branch| {
        let work = if let Link::Open(_) = branch.link { branch.work } else { most_work };
        let merit = branch.estimate.promise(Goal::Play, mover) + TRUST * work.ln();
        (winner(branch.link).map_or(0, |winner| if winner == mover { 1 } else { -1 }), merit)
    };
    let ranked = node.branches().map(|branch| (rank(&branch), branch));
    ranked.max_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|best| best.1)
}

/// From a solved node on it follows the win that a proof would be made of.
pub(super) fn expected_line(tree: &Tree, root: Node, position: &Position) -> Vec<Move> {
    let (mut line, mut position) = (Vec::new(), *position);
    let mut link = match root.solved() {
        Some(won @ Solved::Won(..)) => Link::Solved(won),
        _ => Link::Open(root.number),
    };
    while line.len() < LINE_PLIES {
        link = match link {
            Link::Solved(Solved::Won(winner, win)) => {
                let Some((mv, next, _)) = tree.continuations(win).max_by_key(|next| next.2) else {
                    break;
                };
                line.push(mv);
                Link::Solved(Solved::Won(winner, next))
            }
            Link::Open(node) => {
                let Some(best) = best_branch(tree.node(node), position.turn()) else { break };
                let (moves, end) = best.play(&position);
                line.extend(moves);
                position = end;
                best.link
            }
            _ => break,
        };
    }
    line
}

/// The longest line of a win, if it is a small one and none ends in a table.
fn plies_to_the_end(tree: &Tree, win: Win) -> Option<usize> {
    const MAX_SIZE: u32 = 10_000;
    if win.is_leaf() {
        return (win == Win::OVER).then_some(0);
    }
    tree.continuations(win).try_fold(0, |longest, (_, next, size)| {
        Some(
            longest.max(
                1 + Some(next)
                    .filter(|_| size <= MAX_SIZE)
                    .and_then(|next| plies_to_the_end(tree, next))?,
            ),
        )
    })
}
