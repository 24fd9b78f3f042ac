//! Wins outside the tree: those of stored proofs and books, and the large ones that go into the journal or
//! a book.

use antitb_proof::write::SUBPROOF_POSITIONS;
use antitb_proof::{Key, KeyMap, Node, Subproof};
use antitb_rules::{Color, Position};

use super::edge::Solved;
use super::estimate::Goal;
use super::node;
use super::searcher::{Halt, Searcher};
use super::win::Win;
use crate::book::{LEAST_POSITIONS, LEAST_WORK};

/// Thousands of open nodes hold wins at once, so a small arena must set smaller ones aside.
const WORDS_PER_POSITION_SET_ASIDE: usize = 4096;
const LEAST_SET_ASIDE: usize = 64;
/// A book's win is checked again as a part of each one above it, until a reference takes its place.
const MOST_CHECKED_AGAIN: usize = 4096;
/// A node is looked up among the stored proofs once it has had this much work. Few nodes get so far, so
/// the look-ups cost a search little.
const LOOK_UP_WORK: f32 = 32.0;

impl Searcher<'_> {
    /// A reference in place of a large win, which goes into the journal or the book. If the disk or the
    /// checker refuses it, it stays.
    #[inline(always)]
    pub(super) fn set_aside(
        &mut self,
        position: &Position,
        winner: Color,
        win: Win,
        work: f32,
    ) -> Result<Win, Halt> {
        let arena = &self.tree.arena;
        let room = (arena.words.len() / WORDS_PER_POSITION_SET_ASIDE).max(LEAST_SET_ASIDE);
        let is_large =
            |most| position.clock() == 0 && win.own_size(arena) as usize >= room.min(most);
        let subproof = || win.subproof(arena, *position, winner);
        let is_aside = match (self.task.keeper, self.task.journal) {
            (Some(keeper), _) => {
                let is_wanted = work >= LEAST_WORK || win.size(arena) >= LEAST_POSITIONS;
                winner == keeper.side()
                    && (is_wanted || is_large(usize::MAX))
                    && keeper.enter(&subproof())
                    && is_large(MOST_CHECKED_AGAIN)
            }
            (None, Some(journal)) => {
                is_large(SUBPROOF_POSITIONS)
                    && self.goal == Goal::Prove(winner)
                    && journal.append(&subproof()).is_ok()
            }
            (None, None) => false,
        };
        if !is_aside {
            return Ok(win);
        }
        Win::reference(arena, &mut self.run, win.size(arena)).ok_or(Halt::Full)
    }

    /// The result of a position that follows the path, if a book has proved it.
    ///
    /// A book's proof holds at any clock up to its own. It may return to the path, but the winner can
    /// then skip the loop. Only a position that has stood twice could spoil it.
    #[inline(always)]
    pub(super) fn consult_books(&mut self, position: &Position) -> Result<Option<Solved>, Halt> {
        let is_safe = position.clock() == 0 || self.task.terminal.seen_twice.is_empty();
        let voucher = self.task.voucher.filter(|_| is_safe);
        let Some((winner, size)) = voucher.and_then(|vouch| vouch(position)) else {
            return Ok(None);
        };
        self.refer(winner, size).map(Some)
    }

    /// A win that is stored outside the tree.
    pub(super) fn refer(&mut self, winner: Color, size: u32) -> Result<Solved, Halt> {
        let win = Win::reference(&self.tree.arena, &mut self.run, size).ok_or(Halt::Full)?;
        Ok(Solved::Won(winner, win))
    }

    /// The result of a position that follows the path, if the journal has it.
    #[inline(always)]
    pub(super) fn recall(&mut self, position: &Position) -> Result<Option<Solved>, Halt> {
        if let (Some(journal), Goal::Prove(winner), 0) =
            (self.task.journal, self.goal, position.clock())
            && let Some(size) = journal.size(Key::of(position), winner)
        {
            return self.refer(winner, size).map(Some);
        }
        Ok(None)
    }

    /// Solves a node that follows the path by a stored proof or a book, if it is time to ask, and one has it.
    #[inline(always)]
    pub(super) fn try_stored_proofs(
        &mut self,
        node: node::Node,
        position: &Position,
    ) -> Result<bool, Halt> {
        let has_none = self.task.proofs.is_empty() && self.task.voucher.is_none();
        if has_none || node.work() < LOOK_UP_WORK || node.is_looked_up() {
            return Ok(false);
        }
        let solved = match self.consult_proofs(position, true)? {
            None => self.consult_books(position)?,
            solved => solved,
        };
        solved.inspect(|&solved| node.solve(solved));
        node.mark_looked_up();
        // It may have read a part of a file, which takes milliseconds.
        self.poll_now().map(|()| solved.is_some())
    }

    /// The result of a position that follows the path, if a stored proof has it. Unless it `may_refer`, a win has its first moves.
    #[inline(never)]
    pub(super) fn consult_proofs(
        &mut self,
        position: &Position,
        may_refer: bool,
    ) -> Result<Option<Solved>, Halt> {
        let mut avoided =
            Vec::from_iter(self.path.iter().rev().take(position.clock() as usize).copied());
        avoided.extend(self.task.terminal.seen_twice.iter().filter(|_| position.clock() > 0));
        let found =
            self.task.proofs.iter().find_map(|proof| proof.find_avoiding(position, &avoided));
        let Some(strategy) = found.map(|found| found.strategy) else { return Ok(None) };
        let win = match self.goal == Goal::Prove(!strategy.winner) {
            true => Some(Win::UNRECORDED),
            false => {
                self.copy(&strategy, position, strategy.node, may_refer, &mut KeyMap::default())
            }
        };
        Ok(Some(Solved::Won(strategy.winner, win.ok_or(Halt::Full)?)))
    }

    /// Copies a stored strategy up to where the clock is reset, and refers to the rest. `None` if the
    /// arena is full. A look-up has walked these nodes, so they can be played.
    fn copy(
        &mut self,
        source: &Subproof,
        position: &Position,
        node: u32,
        may_refer: bool,
        copies: &mut KeyMap<(Key, u32), Win>,
    ) -> Option<Win> {
        let (arena, key) = (&self.tree.arena, (Key::of(position), node));
        match source.nodes().get(node)? {
            Node::Over => Some(Win::OVER),
            Node::Table { plies } => Some(Win(plies.into())),
            Node::Moves(_) if copies.contains_key(&key) => Some(copies[&key]),
            Node::Moves(edges) if !may_refer || position.clock() > 0 => {
                let copy = |(mv, next)| {
                    Some((mv, self.copy(source, &position.after(mv), next, true, copies)?))
                };
                let edges: Vec<_> = edges.map(copy).collect::<Option<_>>()?;
                let win = Win::record(arena, &mut self.run, source.winner, &edges)?;
                Some(*copies.entry(key).or_insert(win))
            }
            // A defender wants the loss that is hardest for its opponent.
            _ if self.goal == Goal::Play => Win::reference(
                arena,
                &mut self.run,
                source.max_positions.min(u32::MAX.into()) as u32,
            ),
            // It takes no more work, so to a prover it counts as the smallest of wins.
            _ => Win::reference(arena, &mut self.run, 1),
        }
    }
}
