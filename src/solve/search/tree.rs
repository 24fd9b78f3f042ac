//! All that the threads of a search share, and the rounds in which they grow it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::{io, thread};

use antitb_proof::Subproof;
use antitb_rules::{Color, Move, Position};

use super::analogy::Analogies;
use super::arena::{Arena, FIRST_WORD};
use super::edge::{Edge, Link, Solved};
use super::inherit::Inheritance;
use super::node::Node;
use super::searcher::{Halt, Searcher};
use super::transpositions::Transpositions;
use super::win::Win;
use super::{SolveError, Task};

/// The arena has so many words for each of the table of transpositions, which is then half full.
const WORDS_PER_TABLE_WORD: usize = 6;
/// Of so many words of memory, one is the table's, and one is for collecting and for what each
/// thread needs.
const SHARES: usize = WORDS_PER_TABLE_WORD + 2;
/// The table starts small, because its memory is touched all over.
const FIRST_TABLE_WORDS: usize = 1 << 13;

pub(crate) struct Tree {
    pub(super) arena: Arena,
    pub(super) transpositions: Transpositions,
    pub(super) analogies: Analogies,
    pub(super) root: Link,
    /// The history that the root's search assumed, and then the root.
    pub(super) way: Vec<Position>,
    pub(super) nodes: AtomicU64,
    pub(super) table_hits: AtomicU64,
}

impl Tree {
    /// It takes memory as it grows, up to `bytes`.
    pub(crate) fn new(bytes: usize) -> io::Result<Tree> {
        Ok(Tree {
            arena: Arena::new(bytes / size_of::<u64>() / SHARES * WORDS_PER_TABLE_WORD)?,
            transpositions: Transpositions::new(FIRST_TABLE_WORDS)?,
            analogies: Analogies::new()?,
            root: Link::Untried,
            way: Vec::new(),
            nodes: 0.into(),
            table_hits: 0.into(),
        })
    }

    /// The memory that gives an arena of so many words.
    pub(super) fn bytes_for(words: usize) -> usize {
        words.div_ceil(WORDS_PER_TABLE_WORD) * SHARES * size_of::<u64>()
    }

    pub(crate) fn clear(&mut self) {
        self.arena.set_end(FIRST_WORD);
        self.transpositions.revise(|_| None);
        self.forget_root();
    }

    /// Readies it for a task with another root. What it knows stays, so the goal must too.
    pub(crate) fn forget_root(&mut self) {
        (self.root, self.nodes, self.table_hits) = (Link::Untried, 0.into(), 0.into());
    }

    pub(crate) fn root(&self) -> Link {
        match self.root {
            Link::Open(root) => self.node(root).solved().map_or(self.root, Link::Solved),
            link => link,
        }
    }

    /// The root's node, even once it is solved. It has none if a stored proof has it.
    pub(crate) fn root_node(&self) -> Option<Node<'_>> {
        if let Link::Open(root) = self.root { Some(self.node(root)) } else { None }
    }

    pub(crate) fn node(&self, number: u32) -> Node<'_> {
        Node::at(&self.arena, number)
    }

    /// The positions that have been created.
    pub(crate) fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    pub(crate) fn table_hits(&self) -> u64 {
        self.table_hits.load(Relaxed)
    }

    pub(crate) fn bytes(&self) -> usize {
        (self.arena.end() + self.transpositions.words()) * size_of::<u64>()
    }

    /// The share of its room that is taken.
    pub(crate) fn fullness(&self) -> f32 {
        self.arena.end() as f32 / self.arena.words.len() as f32
    }

    /// The moves of a win, each with the win that follows and its size.
    pub(crate) fn continuations(&self, win: Win) -> impl Iterator<Item = (Move, Win, u32)> {
        win.edges(&self.arena).map(|(mv, next)| (mv, next, next.size(&self.arena)))
    }

    /// Copies out the way in which `winner` wins from `start`.
    pub(crate) fn subproof(&self, start: Position, winner: Color, win: Win) -> Subproof {
        win.subproof(&self.arena, start, winner)
    }

    /// Solves the root by a stored proof, if one has it and there is room.
    pub(crate) fn recall_root(&mut self, task: &Task) -> bool {
        let solved = Searcher::new(self, task, &|| false).consult_proofs(&task.root, false);
        self.root = solved.ok().flatten().map_or(self.root, Link::Solved);
        self.root != Link::Untried
    }

    /// Makes the root's node, for the `allowed` moves, and gives each of them its first look. The
    /// tree may have been too full for that, if this gives false.
    pub(crate) fn make_root(
        &mut self,
        task: &Task,
        allowed: &[Move],
        inheritance: &Inheritance,
    ) -> Result<bool, SolveError> {
        self.way = [task.history, &[task.root]].concat();
        let mut searcher = Searcher::new(self, task, &|| false);
        let mut expand = || {
            let root = searcher.open(&task.root, allowed)?;
            searcher.inherit(root, inheritance);
            searcher.try_all(root, &task.root)?;
            searcher.visit(root, &task.root, 0).map(|_| Link::Open(root.number))
        };
        let root = expand();
        drop(searcher);
        match root {
            Ok(root) => self.root = root,
            Err(Halt::Table(error)) => return Err((*error).into()),
            Err(_) => return Ok(false),
        }
        Ok(true)
    }

    /// Makes the search leave some of the root's moves alone, as it does those that lose.
    pub(crate) fn rule_out(&mut self, mover: Color, is_ruled_out: impl Fn(Move) -> bool) {
        let Some(root) = self.root_node() else { return };
        for word in root.edges() {
            let edge = root.edge(word);
            let loses = matches!(edge.link(), Link::Solved(Solved::Won(side, _)) if side != mover);
            if !loses && is_ruled_out(edge.mv()) {
                let lost = Solved::Won(!mover, Win::UNRECORDED);
                word.store(Edge::solved(&self.arena, edge.mv(), 0, lost).0, Relaxed);
                root.reopen();
            }
        }
    }

    /// Searches until the root is solved, or until told to stop. Gives false if it had to stop
    /// because what has been proved fills the memory.
    pub(crate) fn grow(
        &mut self,
        task: &Task,
        threads: usize,
        should_stop: &(dyn Fn(&Tree) -> bool + Sync),
    ) -> Result<bool, SolveError> {
        while let Link::Open(root) = self.root()
            && !should_stop(self)
        {
            self.widen()?;
            if self.round(task, self.node(root), threads, should_stop)?
                && self.root() == Link::Open(root)
                && !should_stop(self)
                && !self.collect()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Runs the threads until the tree needs seeing to, and says whether that is for lack of room.
    fn round(
        &self,
        task: &Task,
        root: Node,
        threads: usize,
        should_stop: &(dyn Fn(&Tree) -> bool + Sync),
    ) -> Result<bool, SolveError> {
        let has_ended = AtomicBool::new(false);
        let is_over =
            || has_ended.load(Relaxed) || self.wanted_table_words().is_some() || should_stop(self);
        let work = || {
            let mut searcher = Searcher::new(self, task, &is_over);
            while root.solved().is_none() && !is_over() {
                match searcher.visit_root(root) {
                    Ok(_) | Err(Halt::Recalled) => {}
                    Err(halt) => {
                        has_ended.store(true, Relaxed);
                        return if let Halt::Table(error) = halt { Err(*error) } else { Ok(true) };
                    }
                }
            }
            Ok(false)
        };
        thread::scope(|scope| {
            // A thread that the system refuses is done without.
            let helpers = Vec::from_iter(
                (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)),
            );
            let own = work();
            let others =
                helpers.into_iter().map(|helper| helper.join().expect("no thread has panicked"));
            others.chain([own]).try_fold(false, |is_full, other| Ok(is_full | other?))
        })
    }

    /// The size that the table of transpositions should grow to, if it is too small.
    fn wanted_table_words(&self) -> Option<usize> {
        let [needed, most] =
            [self.arena.end(), self.arena.words.len()].map(|words| words / WORDS_PER_TABLE_WORD);
        (needed > self.transpositions.words())
            .then(|| if 8 * needed > most { most } else { 4 * needed })
    }

    pub(super) fn widen(&mut self) -> io::Result<()> {
        self.wanted_table_words().map_or(Ok(()), |words| self.widen_to(words))
    }

    pub(crate) fn widen_fully(&mut self) -> io::Result<()> {
        self.widen_to(self.arena.words.len() / WORDS_PER_TABLE_WORD)
    }

    fn widen_to(&mut self, words: usize) -> io::Result<()> {
        let wider = Transpositions::new(words)?;
        self.transpositions.entries().for_each(|entry| wider.put(entry));
        self.transpositions = wider;
        Ok(())
    }
}
