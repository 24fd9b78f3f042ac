//! Runs the solver on a position of a game, and labels the nodes that it works on with what they have
//! really cost. So the network learns most where it has led the solver astray.

use antitb_rules::{Color, Move, Position};
use fastrand::Rng;

use super::games::{ENDING_MEN, LEAST_DRAWS, MAX_CLOCK, TABLE_MEN};
use super::sample::{Labels, Sample};
use crate::endings::Endings;
use crate::search::{
    Estimate, Goal, Halt, Heuristics, Link, NODES_PER_POSITION, Node, Searcher, SolveError, Solved,
    Task, TerminalTest, Tree,
};

/// A win is worth a search if its proof seems to have from so many to so many positions.
const LEAST_SIZE: f32 = 200.0;
const MOST_SIZE: f32 = 1e6;
/// A search gives up to so many samples.
const PICKS: u64 = 100;

/// What to prove.
#[derive(Clone, Copy)]
pub(super) enum Claim {
    Win,
    /// That a side does not lose.
    Hold,
}

impl Claim {
    /// After each so many nodes, one more is picked for a sample. Games tell nothing of holds, so those
    /// need more samples.
    fn nodes_per_pick(self) -> u64 {
        match self {
            Claim::Win => 240,
            Claim::Hold => 60,
        }
    }

    /// The positions of a game in which it is worth a search, each with the side that it is for.
    pub(super) fn jobs(self, open: &[(Position, Estimate)]) -> Vec<(Position, Color)> {
        let is_worth_it = |&(position, estimate): &(Position, Estimate), side| match self {
            Claim::Win => (LEAST_SIZE..MOST_SIZE).contains(&estimate.size(side)),
            Claim::Hold => {
                estimate.draws >= LEAST_DRAWS
                    && position.clock() <= MAX_CLOCK
                    && position.occupied().count_ones() <= ENDING_MEN
            }
        };
        let all = open.iter().flat_map(|found| Color::ALL.map(|side| (found, side)));
        all.filter(|&(found, side)| is_worth_it(found, side))
            .map(|(found, side)| (found.0, side))
            .collect()
    }
}

pub(super) fn prove(
    heuristics: Heuristics,
    endings: Endings,
    tree: &mut Tree,
    (claim, (root, prover)): (Claim, (Position, Color)),
    rng: &mut Rng,
) -> Result<Vec<Sample>, SolveError> {
    tree.clear();
    let endings = Endings { men: endings.men.min(TABLE_MEN), ..endings };
    let goal = Goal::Prove(if let Claim::Win = claim { prover } else { !prover });
    let task = Task::new(heuristics, TerminalTest::new(endings, Vec::new(), goal), root);
    let (mut searcher, mut picked) =
        (Searcher::new(tree, &task, &|| false), Vec::<(Node, Position)>::new());
    searcher.aim = Goal::Prove(prover);
    let mut search = || {
        let top = searcher.open(&root, &root.moves())?;
        for _ in (0..PICKS).take_while(|_| top.solved().is_none()) {
            // A node is picked before its cost is known, or else the cheap ones would be.
            let found = pick(tree, top, root, rng);
            picked
                .extend(found.filter(|new| picked.iter().all(|old| old.0.number != new.0.number)));
            searcher.visit(top, &root, claim.nodes_per_pick())?;
        }
        Ok(())
    };
    if let Err(Halt::Table(error)) = search() {
        return Err((*error).into());
    }
    let sample = |(node, position): &(Node, Position)| {
        let (cost, moves) = cost_and_moves(tree, *node, prover);
        let costs =
            [position.turn(), !position.turn()].map(|side| (side == prover).then_some(cost));
        let labels = match claim {
            Claim::Win => Labels { sizes: costs, moves, ..Labels::default() },
            // The quickest way to a draw is no move to play.
            Claim::Hold => Labels { holds: costs, ..Labels::default() },
        };
        Sample::new(position, &labels)
    };
    Ok(picked.iter().map(sample).collect())
}

/// Any node of a line that goes by the work of the open moves.
fn pick<'a>(
    tree: &'a Tree,
    top: Node<'a>,
    root: Position,
    rng: &mut Rng,
) -> Option<(Node<'a>, Position)> {
    let next = |&(node, position): &(Node<'a>, Position)| {
        let mut left = rng.f32() * node.branches().map(|branch| branch.work).sum::<f32>();
        node.branches().find_map(|branch| {
            let Link::Open(child) = branch.link else { return None };
            left -= branch.work;
            (left <= 0.0).then(|| (tree.node(child), branch.play(&position).1))
        })
    };
    let mut line = Vec::from_iter(std::iter::successors(Some((top, root)), next));
    // The last has had no search.
    line.pop();
    rng.choice(line)
}

/// The size of a node's proof, with more for the work that it has taken, and each move's share of it.
fn cost_and_moves(tree: &Tree, node: Node, winner: Color) -> (f32, Vec<(Move, f32)>) {
    let mut moves = Vec::<(Move, f32)>::new();
    let size = match node.solved() {
        Some(Solved::Won(side, win)) if side == winner => {
            moves.extend(tree.continuations(win).map(|(mv, _, size)| (mv, size as f32)));
            let below: f32 = moves.iter().map(|next| next.1).sum();
            moves.iter_mut().for_each(|next| next.1 /= below);
            1.0 + below
        }
        Some(_) => f32::INFINITY,
        None => node.estimate().size(winner),
    };
    (size + node.work() / NODES_PER_POSITION, moves)
}
