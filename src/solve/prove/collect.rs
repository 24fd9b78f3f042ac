//! Keeps the graph within its memory.

use antitb_proof::{Key, Strategy};
use antitb_rules::Move;

use super::graph::{Graph, Node, ROOT};

const NOT_KEPT: u32 = u32::MAX;
const MAX_JOB_NODES: usize = 1 << 24;

impl Graph {
    pub(super) fn bytes(&self) -> usize {
        size_of::<Node>() * self.nodes.len()
            + size_of::<(Move, u32)>() * self.edges.len()
            + (size_of::<(Key, u32)>() + 4) * self.transpositions.capacity()
            + self.strategies.bytes()
            + self.imports.iter().map(|copies| 11 * copies.capacity()).sum::<usize>()
    }

    /// Shrinks the graph to `target` bytes, unless what has been proved needs more. It drops what
    /// is no longer needed, and then the subtrees that took least work. No search may be running.
    pub(super) fn collect(&mut self, target: usize, job_limit: usize) {
        self.keep_reachable(0);
        if self.bytes() > target {
            // Larger jobs leave fewer nodes for the same work.
            let most = job_limit.min(MAX_JOB_NODES);
            self.job_nodes = self.job_nodes.max(most.min(2 * self.job_nodes));
        }
        while self.bytes() > target && self.nodes.len() > 1000 {
            let expanded = self.nodes.iter().filter(|node| node.edges > 0);
            let mut work: Vec<u64> = expanded.map(|node| node.work).collect();
            let middle = work.len() / 2;
            self.keep_reachable(*work.select_nth_unstable(middle).1 + 1);
        }
    }

    /// Keeps what can be reached from the root through open nodes with at least `min_work`.
    fn keep_reachable(&mut self, min_work: u64) {
        let mut places = vec![NOT_KEPT; self.nodes.len()];
        let (mut nodes, mut edges) = (vec![*self.root()], Vec::new());
        places[ROOT as usize] = ROOT;
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            if node.edges > 0 && (node.work >= min_work || next == 0) {
                nodes[next].first = edges.len() as u32;
                for &(mv, child) in &self.edges[node.edge_range()] {
                    if places[child as usize] == NOT_KEPT {
                        places[child as usize] = nodes.len() as u32;
                        nodes.push(self.nodes[child as usize]);
                    }
                    edges.push((mv, places[child as usize]));
                }
            } else {
                nodes[next].edges = 0;
            }
            next += 1;
        }
        (self.nodes, self.edges) = (nodes, edges);
        self.transpositions.retain(|_, node| {
            *node = places[*node as usize];
            *node != NOT_KEPT
        });
        drop(places);
        self.transpositions.shrink_to_fit();
        self.imports.clear();
        let settled = self.nodes.iter().filter(|node| node.is_settled());
        let mut wanted: Vec<_> = settled.map(|node| Strategy(node.first)).collect();
        self.strategies.retain(&mut wanted);
        let settled = self.nodes.iter_mut().filter(|node| node.is_settled());
        settled.zip(wanted).for_each(|(node, strategy)| node.first = strategy.0);
    }
}
