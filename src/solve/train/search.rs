//! A small proof-number search that finds better costs for a position than the network's own.

use antitb_rules::{Color, MoveList, Position, Wdl};
use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::{Error, Tablebase};

use crate::network::{MAX_COST, Network, cost};

/// Leaves are ranked by this power of their sizes. Below 1, the network is not trusted fully.
const TRUST: f32 = 0.5;
const TABLE_MEN: u32 = 4;

/// A position in which the mover has a choice, or the game is decided.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) position: Position,
    /// By the winner's colour, the positions in a proof.
    sizes: [f32; 2],
    /// By the winner's colour, the proof number.
    numbers: [f32; 2],
    /// The forced captures between the parent's move and this position.
    skipped: f32,
    first: usize,
    children: usize,
    pub(super) is_settled: bool,
}

impl Node {
    /// For a win of the mover, and of the other side.
    pub(super) fn costs(&self) -> [f32; 2] {
        let mover = self.position.turn();
        [mover, !mover].map(|color| self.cost(color))
    }

    pub(super) fn cost(&self, winner: Color) -> f32 {
        self.sizes[winner as usize].ln().min(MAX_COST)
    }
}

pub(super) struct Search<'a> {
    network: &'a Network,
    tables: Option<&'a Tablebase>,
    simd: Simd,
    pub(super) nodes: Vec<Node>,
    /// In the order of their expansion.
    pub(super) expanded: Vec<usize>,
}

impl<'a> Search<'a> {
    pub(super) fn new(network: &'a Network, tables: Option<&'a Tablebase>) -> Search<'a> {
        Search { network, tables, simd: Simd::detect(), nodes: Vec::new(), expanded: Vec::new() }
    }

    pub(super) fn children(&self, node: usize) -> &[Node] {
        &self.nodes[self.nodes[node].first..][..self.nodes[node].children]
    }

    pub(super) fn run(&mut self, position: Position, budget: usize) -> Result<(), Error> {
        self.nodes.clear();
        self.expanded.clear();
        self.add_leaf(position)?;
        let (mut path, mut moves) = (Vec::new(), MoveList::new());
        while self.nodes.len() < budget && !self.nodes[0].is_settled {
            let mut node = 0;
            path.push(node);
            while let Some(child) = self.most_promising(node) {
                node = child;
                path.push(node);
            }
            let (position, first) = (self.nodes[node].position, self.nodes.len());
            position.list_moves(&mut moves);
            moves.iter().try_for_each(|&mv| self.add_leaf(position.after(mv)))?;
            (self.nodes[node].first, self.nodes[node].children) = (first, moves.len());
            self.expanded.push(node);
            while let Some(node) = path.pop() {
                self.update(node);
            }
        }
        Ok(())
    }

    fn most_promising(&self, node: usize) -> Option<usize> {
        let mover = self.nodes[node].position.turn() as usize;
        let open = self.children(node).iter().enumerate().filter(|(_, child)| !child.is_settled);
        let (place, _) = open.min_by_key(|(_, child)| child.numbers[mover].to_bits())?;
        Some(self.nodes[node].first + place)
    }

    fn update(&mut self, id: usize) {
        let mut node = self.nodes[id];
        let (us, them) = (node.position.turn() as usize, !node.position.turn() as usize);
        (node.sizes[us], node.sizes[them]) = (f32::INFINITY, 1.0);
        (node.numbers[us], node.numbers[them], node.is_settled) = (f32::INFINITY, 0.0, true);
        for child in self.children(id) {
            node.sizes[us] = node.sizes[us].min(1.0 + child.skipped + child.sizes[us]);
            node.sizes[them] += child.skipped + child.sizes[them];
            node.numbers[us] = node.numbers[us].min(child.numbers[us]);
            node.numbers[them] += child.numbers[them];
            node.is_settled &= child.is_settled;
        }
        node.is_settled |= node.numbers[us] == 0.0;
        self.nodes[id] = node;
    }

    fn add_leaf(&mut self, position: Position) -> Result<(), Error> {
        let leaf = kernel!(self.simd, label_leaf, || self.leaf(position),)?;
        self.nodes.push(leaf);
        Ok(())
    }

    #[inline(always)]
    fn leaf(&self, mut position: Position) -> Result<Node, Error> {
        let mut skipped = 0.0;
        let result = loop {
            if let Some(tables) = self.tables
                && position.occupied().count_ones() <= TABLE_MEN
            {
                break Some(tables.wdl(&position)?);
            }
            let Some(capture) = position.only_capture() else {
                break position.outcome(Default::default());
            };
            (position, skipped) = (position.after(capture), skipped + 1.0);
        };
        let (mut sizes, mut numbers) = ([f32::INFINITY; 2], [f32::INFINITY; 2]);
        let sides = [position.turn() as usize, !position.turn() as usize];
        match result {
            Some(wdl @ (Wdl::Win | Wdl::Loss)) => {
                let winner = sides[usize::from(wdl == Wdl::Loss)];
                (sizes[winner], numbers[winner]) = (1.0, 0.0);
            }
            Some(_) => {}
            None => {
                for (side, output) in sides.into_iter().zip(self.network.outputs(&position)) {
                    let cost = cost(output);
                    (sizes[side], numbers[side]) = (cost.exp(), (TRUST * cost).exp());
                }
            }
        }
        let is_settled = result.is_some();
        Ok(Node { position, sizes, numbers, skipped, first: 0, children: 0, is_settled })
    }
}
