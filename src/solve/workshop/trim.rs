//! Makes a proof smaller.
//!
//! The solver keeps the first win that it finds. Here each of the winner's choices is searched again,
//! from the root down, and the win that adds the least to the proof stays.

use antitb_proof::write::{Cutter, Draft, Journal, Mark, Resolver, SUBPROOF_POSITIONS};
use antitb_proof::{Key, KeyMap, Node, ProofError, Strategy, Subproof};
use antitb_rules::{Line, Position};
use antitb_tables::Tablebase;

use crate::constants::Constants;
use crate::endings::Endings;
use crate::search::{Goal, Heuristics, Link, SolveError, Solved, Task, TerminalTest, Tree};

/// A search for the smallest win looks wider than one for any win.
const CONSTANTS: Constants = Constants { prover_temperature: 1.2, ..Constants::TUNED };
/// A win's size counts its positions, and so much more for each at which the winner is not forced,
/// since that takes a move to name and an entry in the index.
const CHOICE_SIZE: u64 = 5;
/// No win is smaller than a choice and the position after its move.
const LEAST_SIZE: u64 = CHOICE_SIZE + 2;
/// A search gives up where every move looks so many times as large as the win at hand. The guesses
/// count a transposition each time, so they run high.
const HOPELESS: f32 = 30.0;
/// Searches near a large proof's root would otherwise take most of the time.
const MOST_NODES: u64 = 8_000_000;
/// Each search builds on the earlier ones, until they take this share of the tree's room.
const MOST_FULLNESS: f32 = 0.5;
const POSITIONS_BETWEEN_REPORTS: u64 = 1 << 10;

/// How to make proofs smaller.
pub struct Trim<'a> {
    pub tables: &'a Tablebase,
    /// Finds the parts of the old proof, which must have passed the checker.
    pub resolver: Resolver<'a>,
    /// Takes the parts of the new one, and spares the work on those that it has.
    pub journal: &'a Journal,
    /// The nodes that a search gets for each unit of size that it could save.
    pub effort: u64,
    pub memory: usize,
    /// Hears of each batch of positions of the new proof.
    pub report: &'a dyn Fn(u64),
}

struct Trimmer<'a, 'j> {
    trim: &'a Trim<'a>,
    cutter: Cutter<'a, &'j Journal>,
    tree: Tree,
    seen_twice: Vec<Position>,
    /// From the root to the position at hand.
    path: Vec<Position>,
    positions: u64,
}

impl Trim<'_> {
    /// The new top of the proof at the end of a line. It keeps the first move, which users learn.
    pub fn root(&self, line: &Line, top: Subproof) -> Result<Subproof, SolveError> {
        let mut journal = self.journal;
        let mut trimmer = Trimmer {
            trim: self,
            cutter: Cutter::new(&mut journal, top.winner, SUBPROOF_POSITIONS),
            tree: Tree::new(self.memory)?,
            seen_twice: line.seen_twice(),
            path: Vec::new(),
            positions: 0,
        };
        let draft = trimmer.copy(top, Mark::default())?;
        Ok(trimmer.cutter.top(&line.end(), draft))
    }
}

impl Trimmer<'_, '_> {
    fn copy(&mut self, part: Subproof, above: Mark) -> Result<Draft, SolveError> {
        let (position, key) = (part.start, Key::of(&part.start));
        if let Some(draft) = self.cutter.recall(key, &position) {
            return Ok(draft);
        }
        self.positions += 1;
        if self.positions.is_multiple_of(POSITIONS_BETWEEN_REPORTS) {
            (self.trim.report)(POSITIONS_BETWEEN_REPORTS);
        }
        let mark = self.cutter.begin(key, &position, above);
        self.path.push(position);
        let part = self.smallest(self.resolved(part)?)?;
        let draft = match part.nodes().get(part.node) {
            Some(Node::Over) => self.cutter.leaf(key, Strategy::OVER),
            Some(Node::Table { plies }) => self.cutter.leaf(key, Strategy(plies.max(1).into())),
            Some(Node::Moves(edges)) => {
                let mut moves = Vec::with_capacity(edges.len());
                for (mv, node) in edges {
                    moves.push((mv, self.copy(part.below(position.after(mv), node), mark)?));
                }
                self.cutter.join(&position, mark, &moves)?
            }
            Some(Node::Reference) | None => return Err(self.trim.resolver.unsound().into()),
        };
        self.path.pop();
        Ok(draft)
    }

    fn resolved(&self, part: Subproof) -> Result<Subproof, ProofError> {
        match part.is_reference() {
            true => self.trim.resolver.resolve(&part.start, part.winner),
            false => Ok(part),
        }
    }

    /// The smallest win of the position at hand, among the one that is known and one for each move
    /// that the search proves.
    fn smallest(&mut self, mut best: Subproof) -> Result<Subproof, SolveError> {
        let (position, winner) = (best.start, best.winner);
        if !has_choice(&best) || self.path.len() == 1 {
            return Ok(best);
        }
        let (mut moves, mut least) = (position.legal_moves(), self.added_size(&best, u64::MAX)?);
        let game = &self.path[self.path.len().saturating_sub(1 + position.clock() as usize)..];
        let (endings, seen_twice) = (Endings::new(self.trim.tables), self.seen_twice.clone());
        let terminal = TerminalTest::new(endings, seen_twice, Goal::Prove(winner));
        let heuristics = Heuristics { constants: &CONSTANTS, ..Heuristics::default() };
        let task =
            Task { history: &game[..game.len() - 1], ..Task::new(heuristics, terminal, position) };
        if self.tree.fullness() > MOST_FULLNESS {
            self.tree.clear();
        }
        self.tree.forget_root();
        while least > LEAST_SIZE
            && !moves.is_empty()
            && self.tree.make_root(&task, &moves, &self.tree.inheritance(game))?
        {
            let budget = least.saturating_mul(self.trim.effort).min(MOST_NODES);
            let hopeless = HOPELESS * least as f32;
            self.tree.grow(&task, 1, &|tree| {
                tree.nodes() > budget
                    || tree.root_node().is_some_and(|root| root.estimate().size(winner) > hopeless)
            })?;
            let found = match self.tree.root() {
                Link::Solved(Solved::Won(side, win)) if side == winner => {
                    self.tree.subproof(position, winner, win)
                }
                _ => break,
            };
            moves.retain(|&mut mv| Some(mv) != found.winning_move(&position, found.node));
            let size = self.added_size(&found, least)?;
            if size < least {
                (best, least) = (found, size);
            }
        }
        Ok(best)
    }

    /// The size that a win would add to the proof, counted up to `most`.
    fn added_size(&self, win: &Subproof, most: u64) -> Result<u64, ProofError> {
        let (mut waiting, mut seen, mut size) = (vec![win.clone()], KeyMap::default(), 0);
        while let Some(part) = waiting.pop().filter(|_| size < most) {
            let (position, key) = (part.start, Key::of(&part.start));
            if self.cutter.recall(key, &position).is_none() && seen.insert(key, ()).is_none() {
                let part = self.resolved(part)?;
                size += 1 + CHOICE_SIZE * u64::from(has_choice(&part));
                if let Some(Node::Moves(edges)) = part.nodes().get(part.node) {
                    waiting.extend(edges.map(|(mv, node)| part.below(position.after(mv), node)));
                }
            }
        }
        Ok(size)
    }
}

fn has_choice(win: &Subproof) -> bool {
    win.winning_move(&win.start, win.node).is_some() && win.start.legal_moves().len() > 1
}
