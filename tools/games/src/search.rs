//! The computer player of both games: Monte Carlo tree search with RAVE.
//!
//! In neither game can a stone hurt its owner, and a full board has a winner. So the search
//! considers only placements, and judges a line by filling the rest of the board at random.

use std::ops::Range;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::game::{Game, Move, Outcome};
use crate::grid::{Cell, Color};

/// The tree stops growing here, at about 200 MB; the search goes on.
const MAX_NODES: usize = 1 << 22;
/// A node gets children after this many visits.
const EXPAND_AFTER: u32 = 8;
/// About the number of visits at which a move's own results count as much as its RAVE results.
const RAVE_VISITS: f32 = 300.0;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Budget {
    Time(Duration),
    Playouts(u32),
}

/// The computer's move in a game that is not over.
pub(crate) fn choose(game: &mut Game, budget: Budget, rng: &mut Rng) -> Move {
    let start = Instant::now();
    if let Some(m) = win_at_once(game) {
        return m;
    }
    let mut tree = Tree::new(game, rng);
    for playouts in 1..=u32::MAX {
        tree.playout(rng);
        let spent = match budget {
            Budget::Time(limit) => start.elapsed() >= limit,
            Budget::Playouts(limit) => playouts >= limit,
        };
        if spent {
            break;
        }
    }
    let best = tree.children(0).max_by_key(|node| node.own.games);
    match best.expect("an unfinished game has an empty cell") {
        node if node.own.rate() < 0.5 && game.check(Move::Swap).is_ok() => Move::Swap,
        node => Move::Place(node.cell),
    }
}

/// A stone on any empty cell of a game that is not over.
pub(crate) fn random_move(game: &Game, rng: &mut Rng) -> Move {
    let empty: Vec<_> = game.empty_cells().collect();
    Move::Place(empty[rng.usize(..empty.len())])
}

fn win_at_once(game: &mut Game) -> Option<Move> {
    let win = Some(Outcome::Win(game.turn()));
    let moves: Vec<_> = game.empty_cells().map(Move::Place).chain([Move::Pass]).collect();
    moves.into_iter().find(|&m| {
        game.play(m).is_ok() && {
            let outcome = game.outcome();
            game.undo();
            outcome == win
        }
    })
}

#[derive(Clone, Copy, Default)]
struct Record {
    games: u32,
    wins: u32,
}

impl Record {
    fn add(&mut self, won: bool) {
        self.games += 1;
        self.wins += u32::from(won);
    }

    /// The share of wins, drawn towards a half while games are few.
    fn rate(self) -> f32 {
        (self.wins as f32 + 1.0) / (self.games as f32 + 2.0)
    }
}

/// A placement, with results for the colour that makes it.
#[derive(Default)]
struct Node {
    cell: Cell,
    own: Record,
    /// Playouts through the parent in which this colour got the cell at any time.
    rave: Record,
    children: Range<usize>,
}

impl Node {
    fn strength(&self) -> f32 {
        let trust = RAVE_VISITS / (RAVE_VISITS + self.own.games as f32);
        trust * self.rave.rate() + (1.0 - trust) * self.own.rate()
    }

    /// An opening that may be swapped is best when it gives both colours the same chances.
    fn fairness(&self) -> f32 {
        0.5 / (self.own.games as f32 + 1.0).sqrt() - (self.own.rate() - 0.5).abs()
    }
}

struct Tree<'a> {
    game: &'a Game,
    /// The root comes first, and each node's children lie together.
    nodes: Vec<Node>,
}

impl<'a> Tree<'a> {
    fn new(game: &'a Game, rng: &mut Rng) -> Tree<'a> {
        let mut tree = Tree { game, nodes: vec![Node::default()] };
        tree.expand(0, &shuffled_empty_cells(game.stones(), rng));
        tree
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = &Node> {
        self.nodes[self.nodes[parent].children.clone()].iter()
    }

    fn expand(&mut self, parent: usize, cells: &[Cell]) {
        self.nodes[parent].children = self.nodes.len()..self.nodes.len() + cells.len();
        self.nodes.extend(cells.iter().map(|&cell| Node { cell, ..Node::default() }));
    }

    fn select(&self, parent: usize) -> Option<usize> {
        let may_be_swapped =
            parent == 0 && self.game.moves().is_empty() && self.game.has_swap_rule();
        let merit = if may_be_swapped { Node::fairness } else { Node::strength };
        let merits = self.children(parent).map(merit).zip(self.nodes[parent].children.clone());
        merits.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, child)| child)
    }

    fn playout(&mut self, rng: &mut Rng) {
        let mut stones = self.game.stones().to_vec();
        let mut turn = self.game.turn();
        let mut leaf = 0;
        let mut path = vec![(leaf, turn)];
        while let Some(child) = self.select(leaf) {
            stones[self.nodes[child].cell] = Some(turn);
            (leaf, turn) = (child, !turn);
            path.push((leaf, turn));
        }

        let empty = shuffled_empty_cells(&stones, rng);
        if self.nodes[leaf].own.games >= EXPAND_AFTER && self.nodes.len() < MAX_NODES {
            self.expand(leaf, &empty);
        }
        for cell in empty {
            stones[cell] = Some(turn);
            turn = !turn;
        }

        let winner = self.game.leader(&stones);
        for (index, turn) in path {
            self.nodes[index].own.add(winner == Some(!turn));
            let children = self.nodes[index].children.clone();
            for child in &mut self.nodes[children] {
                if stones[child.cell] == Some(turn) {
                    child.rave.add(winner == Some(turn));
                }
            }
        }
    }
}

fn shuffled_empty_cells(stones: &[Option<Color>], rng: &mut Rng) -> Vec<Cell> {
    let mut cells: Vec<_> = (0..stones.len()).filter(|&cell| stones[cell].is_none()).collect();
    rng.shuffle(&mut cells);
    cells
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Rules, Seat};

    fn reply(rules: Rules, moves: &str) -> String {
        let mut game = Game::after(rules, moves);
        let m = choose(&mut game, Budget::Playouts(5000), &mut Rng::with_seed(1));
        game.name(m)
    }

    #[test]
    fn the_computer_beats_a_random_player_from_either_seat() {
        let mut rng = Rng::with_seed(4);
        for rules in [Rules::Hex { size: 11, swap: false }, Rules::Star] {
            for computer in [Seat::First, Seat::Second].repeat(3) {
                let mut game = Game::new(rules);
                while game.outcome().is_none() {
                    let m = if game.seat(game.turn()) == computer {
                        choose(&mut game, Budget::Playouts(300), &mut rng)
                    } else {
                        random_move(&game, &mut rng)
                    };
                    game.play(m).unwrap();
                }
                let winner = game.leader(game.stones()).map(|color| game.seat(color));
                assert_eq!(winner, Some(computer), "\n{}", game.draw());
            }
        }
    }

    #[test]
    fn the_computer_swaps_a_winning_opening_and_answers_a_losing_one() {
        let rules = Rules::Hex { size: 3, swap: true };
        assert_eq!(reply(rules, "b2"), "swap");
        assert_eq!(reply(rules, "a1"), "b2");
    }

    #[test]
    fn the_computer_opens_in_the_centre_only_when_it_cannot_be_swapped() {
        assert_eq!(reply(Rules::Hex { size: 5, swap: false }, ""), "c3");
        assert_ne!(reply(Rules::Hex { size: 5, swap: true }, ""), "c3");
    }

    #[test]
    fn the_computer_answers_a_pass_with_a_pass_only_when_ahead() {
        assert_eq!(reply(Rules::Star, "f1 pass"), "pass");
        assert_ne!(reply(Rules::Star, "e5 f1 e6 pass"), "pass");
    }
}
