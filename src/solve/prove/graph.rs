//! The upper level: the positions that outlive a small search, and where to spend the next one.
//!
//! Transpositions merge only at clock 0. So every node has one clock and one history that matters,
//! and the graph has no cycle.

use std::ops::Range;

use antitb_proof::{Key, KeyMap, MAX_PLIES, Proof, Strategies, Strategy};
use antitb_rules::{Move, Position};

use super::guide::Guide;
use super::terminal::TerminalTest;
use super::transpositions::Transpositions;
use super::tree::{self, Tree};

pub(super) const ROOT: u32 = 0;
const JOB_NODES: usize = 50_000;
/// Many positions fall to a very small search, which is why the first is one.
const FIRST_JOB_NODES: usize = 16_000;
/// A search's nodes enter the graph if they took one part in this many of a job.
const KEPT_SHARE: usize = 24;

/// A hinted move gets this many times the work of all the others, so a wrong one is outlived.
const HINT_SHARE: u64 = 32;
const HINT_HEAD_START: u64 = 250_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// The nodes that searches have created below.
    pub(super) work: u64,
    /// The logarithms of the mover's proof and disproof numbers; infinite once it is settled.
    pub(super) numbers: [f32; 2],
    /// The first edge, or the strategy of a settled node.
    pub(super) first: u32,
    pub(super) edges: u16,
    /// The searches that are running below.
    pub(super) busy: u16,
}

impl Node {
    /// The logarithm of the mover's odds of reaching its goal.
    pub(super) fn odds(&self) -> f32 {
        self.numbers[1] - self.numbers[0]
    }

    pub(super) fn is_settled(&self) -> bool {
        self.odds().is_infinite()
    }

    pub(super) fn edge_range(&self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.edges)
    }

    fn settle(&mut self, odds: f32, strategy: Strategy) {
        (self.numbers, self.first, self.edges) = ([-odds, odds], strategy.0, 0);
    }
}

/// The way from the root to a leaf that is to be searched.
#[derive(Default)]
pub(super) struct Job {
    nodes: Vec<u32>,
    pub(super) path: Vec<Position>,
    pub(super) budget: usize,
}

/// What stays the same throughout a solve.
pub(super) struct Task<'a> {
    pub(super) root: Position,
    pub(super) terminal: TerminalTest<'a>,
    pub(super) guide: Option<&'a Guide>,
    pub(super) proofs: &'a [Proof],
}

#[derive(Default)]
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<(Move, u32)>,
    pub(super) transpositions: KeyMap<Key, u32>,
    pub(super) strategies: Strategies,
    /// The budget of a small search.
    pub(super) job_nodes: usize,
    /// For each stored proof, the nodes that have been copied from it.
    pub(super) imports: Vec<KeyMap<u32, Strategy>>,
}

impl Graph {
    pub(super) fn new() -> Graph {
        Graph { nodes: vec![Node::default()], job_nodes: JOB_NODES, ..Graph::default() }
    }

    pub(super) fn root(&self) -> &Node {
        &self.nodes[ROOT as usize]
    }

    pub(super) fn children(&self, node: u32) -> impl Iterator<Item = (Move, &Node)> {
        let node = &self.nodes[node as usize];
        let edges = if node.edges == 0 { &[] } else { &self.edges[node.edge_range()] };
        edges.iter().map(|&(mv, child)| (mv, &self.nodes[child as usize]))
    }

    /// Picks a leaf that no one else is searching.
    pub(super) fn select(&mut self, task: &Task) -> Option<Job> {
        let mut job = Job { nodes: vec![ROOT], path: vec![task.root], budget: self.job_nodes };
        if !self.descend(task, &mut job) {
            return None;
        }
        job.nodes.iter().for_each(|&node| self.nodes[node as usize].busy += 1);
        job.budget = job.budget.min(self.budget(task, &job));
        Some(job)
    }

    fn budget(&self, task: &Task, job: &Job) -> usize {
        let depth = job.nodes.len() - 1;
        let position = &job.path[depth];
        // A guide already says where to look next.
        let is_guided = task.guide.is_some_and(|guide| !guide.moves(position).is_empty());
        match depth {
            _ if is_guided => 1000,
            0 => FIRST_JOB_NODES,
            _ => usize::MAX,
        }
    }

    fn descend(&mut self, task: &Task, job: &mut Job) -> bool {
        let depth = job.nodes.len() - 1;
        let (id, position) = (job.nodes[depth], job.path[depth]);
        let mut tried = Vec::new();
        loop {
            self.refresh(task, id, &position);
            let node = self.nodes[id as usize];
            if node.edges == 0 {
                return !node.is_settled() && node.busy == 0 && depth + tree::MAX_DEPTH < MAX_PLIES;
            }
            let Some((mv, child)) = self.choose(task, &node, &position, &tried) else {
                return false;
            };
            job.nodes.push(child);
            job.path.push(position.after(mv));
            if self.descend(task, job) {
                return true;
            }
            job.nodes.pop();
            job.path.pop();
            tried.push(mv);
        }
    }

    /// The most promising move for the mover.
    fn choose(
        &self,
        task: &Task,
        node: &Node,
        position: &Position,
        tried: &[Move],
    ) -> Option<(Move, u32)> {
        let is_winner = position.turn() == task.terminal.winner;
        let open = self.edges[node.edge_range()]
            .iter()
            .filter(|(mv, child)| !self.nodes[*child as usize].is_settled() && !tried.contains(mv));
        let priority = |edge: &&(Move, u32)| {
            let child = &self.nodes[edge.1 as usize];
            // Threads part where the side that is losing moves, since all its moves need an answer.
            let crowding = if node.odds() < 0.0 { f32::from(child.busy) } else { 0.0 };
            // The winner takes the least proof number. The defender also looks for a large one, which
            // shows soonest that a line is too hard.
            let promise = if is_winner { -child.numbers[1] } else { -child.odds() };
            promise - 2.0 * crowding
        };
        let best = |edges: &mut dyn Iterator<Item = &(Move, u32)>| {
            edges.map(|e| (priority(&e), *e)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
        };
        let hints = task.guide.filter(|_| is_winner).map_or(&[][..], |guide| guide.moves(position));
        if hints.is_empty() {
            return best(&mut open.clone());
        }
        let group = |hinted: bool| open.clone().filter(move |e| hints.contains(&e.0) == hinted);
        let work = |hinted| group(hinted).map(|e| self.nodes[e.1 as usize].work).sum::<u64>();
        let follow = work(true) < HINT_SHARE * (work(false) + HINT_HEAD_START);
        best(&mut group(follow)).or_else(|| best(&mut group(!follow)))
    }

    /// Recomputes a node from its children.
    fn refresh(&mut self, task: &Task, id: u32, position: &Position) {
        let Some(best) = self.children(id).map(|(_, child)| -child.odds()).reduce(f32::max) else {
            return;
        };
        let is_winner = position.turn() == task.terminal.winner;
        if best.is_finite() {
            let open =
                || self.children(id).map(|(_, child)| child.numbers).filter(|n| n[0].is_finite());
            let least = open().map(|n| n[1]).fold(f32::INFINITY, f32::min);
            let most = open().map(|n| n[0]).fold(f32::NEG_INFINITY, f32::max);
            let sum: f32 = open().map(|n| (n[0] - most).exp()).sum();
            let floor =
                if is_winner { fatigue(self.nodes[id as usize].work, position) } else { 0.0 };
            self.nodes[id as usize].numbers = [least.max(floor), most + sum.ln()];
            return;
        }
        let mut strategy = Strategy::OVER;
        if is_winner == (best > 0.0) {
            let won = self.children(id).filter(|(_, child)| -child.odds() == best);
            let mut edges: Vec<_> = won.map(|(mv, child)| (mv, Strategy(child.first))).collect();
            if is_winner {
                edges.sort_by_key(|edge| self.strategies.size(edge.1));
                edges.truncate(1);
            }
            strategy = self.strategies.join(&mut edges);
        }
        self.nodes[id as usize].settle(best, strategy);
    }

    /// Takes in what a small search has found.
    pub(super) fn absorb(&mut self, task: &Task, job: &Job, tree: &Tree, tt: &Transpositions) {
        let depth = job.nodes.len() - 1;
        let mut graft =
            Graft { task, tree, keep: self.job_nodes / KEPT_SHARE, known: KeyMap::default() };
        graft.run(self, job.nodes[depth], &job.path[depth], tree.root(), true);
        tree.remember(tt, &mut self.strategies, &mut graft.known);
        for (&id, position) in job.nodes.iter().zip(&job.path).rev() {
            let node = &mut self.nodes[id as usize];
            node.busy -= 1;
            node.work += tree.len() as u64;
            self.refresh(task, id, position);
        }
    }

    fn node_for(&mut self, task: &Task, position: &Position) -> u32 {
        let fresh = self.nodes.len() as u32;
        let id = match position.clock() {
            0 => *self.transpositions.entry(Key::of(position)).or_insert(fresh),
            _ => fresh,
        };
        if id == fresh {
            self.nodes.push(Node::default());
            self.consult_proofs(task, id, position);
        }
        id
    }

    /// Settles a node if a stored proof holds its position, for either side.
    pub(super) fn consult_proofs(&mut self, task: &Task, id: u32, position: &Position) {
        let avoided = if position.clock() == 0 { &[] } else { &task.terminal.seen_twice[..] };
        // The root may stand for the second time. Below it, such a position is a draw.
        if id != ROOT && avoided.iter().any(|seen| seen.repeats(position)) {
            return;
        }
        self.imports.resize_with(task.proofs.len(), KeyMap::default);
        for (proof, copies) in task.proofs.iter().zip(&mut self.imports) {
            let Some(found) = proof.find_avoiding(position, avoided) else { continue };
            let strategy = match found.root.winner == task.terminal.winner {
                true => self.strategies.import(proof.nodes(), found.node, copies, 0),
                false => Some(Strategy::OVER),
            };
            if let Some(strategy) = strategy {
                let sign = if position.turn() == found.root.winner { 1.0 } else { -1.0 };
                return self.nodes[id as usize].settle(sign * f32::INFINITY, strategy);
            }
        }
    }
}

/// The logarithm of the least proof number of a position that has withstood so much work.
///
/// An ending in which the winner can manoeuvre for ever keeps a small proof number, and would take
/// all the time. The fewer the men, the sooner a real win is found.
fn fatigue(work: u64, position: &Position) -> f32 {
    let men = position.occupied().count_ones().min(20) as f32;
    (work as f32).ln() - 0.35 * men
}

/// Copies the top of a small search into the graph.
struct Graft<'a> {
    task: &'a Task<'a>,
    tree: &'a Tree,
    /// A node with less work than this becomes a leaf.
    keep: usize,
    known: KeyMap<u32, Strategy>,
}

impl Graft<'_> {
    fn run(
        &mut self,
        graph: &mut Graph,
        id: u32,
        position: &Position,
        from: &tree::Node,
        is_top: bool,
    ) {
        let (node, odds) = (&mut graph.nodes[id as usize], from.odds());
        if node.is_settled() {
            return;
        }
        if odds.is_infinite() {
            let is_won = (odds > 0.0) == (position.turn() == self.task.terminal.winner);
            let strategy = match is_won {
                true => self.tree.strategy(from, &mut graph.strategies, &mut self.known),
                false => Strategy::OVER,
            };
            return node.settle(odds, strategy);
        }
        if node.edges == 0 && u64::from(from.work) >= node.work {
            node.numbers = from.numbers();
        }
        if !is_top {
            node.work = node.work.max(from.work.into());
            if (from.work as usize) < self.keep.max(1) {
                return;
            }
        }
        let children = self.tree.children(from);
        if node.edges == 0 {
            (node.first, node.edges) = (graph.edges.len() as u32, children.len() as u16);
            for child in children {
                let target = graph.node_for(self.task, &position.after(child.mv));
                graph.edges.push((child.mv, target));
            }
        }
        for edge in graph.nodes[id as usize].edge_range() {
            let (mv, target) = graph.edges[edge];
            if let Some(child) = children.iter().find(|child| child.mv == mv) {
                self.run(graph, target, &position.after(mv), child, false);
            }
        }
        graph.refresh(self.task, id, position);
    }
}
