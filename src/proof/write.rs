//! Making proof files, from strategies or from other files.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use antitb_rules::{Color, Line, Material, Rules};
use antitb_support::files::write_output;
use antitb_support::varint;

use super::format::{self, Catalog, LINK, MANY_MOVES, Node, Nodes, OVER, TABLE};
use super::walk::{Visit, Walk};
use super::{KeyMap, MAX_PLIES, Proof, ProofError, Root, Strategies, Strategy};

/// A root that is yet to be written.
pub struct Claim {
    /// The proof starts at its end.
    pub line: Line,
    /// The side that wins.
    pub winner: Color,
    /// How it wins.
    pub strategy: Strategy,
}

/// Writes nodes from the end of the file to its start, so that a node's children have their places.
struct Encoder<'a> {
    strategies: &'a Strategies,
    reversed: Vec<u8>,
    /// For each strategy, its distance from the end; 0 until it is written.
    places: Vec<usize>,
}

impl Encoder<'_> {
    fn place(&mut self, strategy: Strategy) -> usize {
        let Some(index) = strategy.index() else {
            match strategy {
                Strategy::OVER => self.prepend(&[OVER]),
                Strategy(plies) => self.prepend(&[TABLE, plies as u8]),
            }
            return self.reversed.len();
        };
        if self.places[index] == 0 {
            self.write_moves(strategy);
            self.places[index] = self.reversed.len();
        }
        self.places[index]
    }

    fn write_moves(&mut self, strategy: Strategy) {
        let edges = self.strategies.edges(strategy);
        let places: Vec<_> = edges.iter().rev().map(|edge| self.place(edge.1)).collect();
        if places == [self.reversed.len()] {
            let [high, low] = format::move_code(edges[0].0).to_be_bytes();
            return self.prepend(&[high | LINK, low]);
        }
        for (edge, place) in edges.iter().rev().zip(places) {
            self.prepend_varint(self.reversed.len() - place);
            self.prepend(&format::move_code(edge.0).to_be_bytes());
        }
        if edges.len() < usize::from(LINK - MANY_MOVES) {
            self.prepend(&[MANY_MOVES + edges.len() as u8]);
        } else {
            self.prepend_varint(edges.len());
            self.prepend(&[MANY_MOVES]);
        }
    }

    fn prepend(&mut self, bytes: &[u8]) {
        self.reversed.extend(bytes.iter().rev());
    }

    fn prepend_varint(&mut self, value: usize) {
        let start = self.reversed.len();
        varint::put(&mut self.reversed, value as u64);
        self.reversed[start..].reverse();
    }
}

/// The bytes of the nodes, and roots whose sizes are still to be measured.
pub(super) fn encode(strategies: &Strategies, claims: Vec<Claim>) -> (Vec<u8>, Vec<Root>) {
    let places = vec![0; strategies.all().len()];
    let mut encoder = Encoder { strategies, reversed: Vec::new(), places };
    let places: Vec<_> = claims.iter().map(|claim| encoder.place(claim.strategy)).collect();
    let mut nodes = encoder.reversed;
    nodes.reverse();
    let roots = claims.into_iter().zip(places).map(|(Claim { line, winner, .. }, place)| {
        let (node, positions) = ((nodes.len() - place) as u32, format::max_positions(nodes.len()));
        Root { line, winner, positions, longest: 0, node }
    });
    let roots = roots.collect();
    (nodes, roots)
}

#[doc(hidden)]
impl Proof {
    pub fn build(
        rules: Rules,
        strategies: Strategies,
        claims: Vec<Claim>,
    ) -> Result<Proof, ProofError> {
        let refusal = || {
            let reason = format!("it is unsound, over 4 GiB long, or over {MAX_PLIES} plies deep");
            ProofError::damaged("the proof", reason)
        };
        let (bytes, mut roots) = encode(&strategies, claims);
        drop(strategies);
        u32::try_from(bytes.len()).map_err(|_| refusal())?;
        let (nodes, mut tables) = (Nodes(&bytes), BTreeSet::new());
        for root in &mut roots {
            let (winner, max_positions) = (root.winner, root.positions);
            let note_table = |visit: Visit<'_>| {
                if let Some(Node::Table { .. }) = nodes.get(visit.node) {
                    tables.insert(Material::of(visit.position).table());
                }
            };
            let walk = Walk { nodes, rules, winner, min_men: 0, max_positions };
            let extent = walk.run(&root.line.end(), root.node, note_table).ok_or_else(refusal)?;
            (root.positions, root.longest) = (extent.positions, extent.longest);
        }
        let catalog = Catalog { rules, tables: tables.into_iter().collect(), roots };
        Proof::from_bytes(format::assemble(&catalog, &bytes))
    }

    /// One proof with the roots of all. Of two proofs of the same line, the smaller is kept.
    pub fn merge(proofs: &[Proof], rules: Rules) -> Result<Proof, ProofError> {
        let (mut strategies, mut claims) = (Strategies::default(), Vec::<Claim>::new());
        for proof in proofs {
            proof.check_rules(rules)?;
            let mut copies = KeyMap::default();
            for Root { line, winner, node, .. } in proof.roots().iter().cloned() {
                let strategy = strategies.import(proof.nodes(), node, &mut copies, 0);
                let strategy = strategy.ok_or_else(|| proof.unsound())?;
                match claims.iter_mut().find(|old| old.line == line && old.winner == winner) {
                    Some(old) if strategies.size(old.strategy) <= strategies.size(strategy) => {}
                    Some(old) => old.strategy = strategy,
                    None => claims.push(Claim { line, winner, strategy }),
                }
            }
        }
        Proof::build(rules, strategies, claims)
    }

    pub fn save(&self, path: &Path) -> Result<(), ProofError> {
        write_output(path, |file| file.write_all(self.bytes()))
            .map_err(|cause| ProofError::io("write", path, cause))
    }
}
