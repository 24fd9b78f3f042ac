//! Ways to forge a proof, for the tests of its readers.

use antitb_rules::{Color, Line, Material, Move, Rules};

use super::format::{self, Catalog};
use super::{Claim, KeyMap, Proof, Strategies, Strategy, write};

/// A way from a root to a leaf.
pub type Path = (Vec<Move>, Strategy);

/// Every way from the first root to a leaf.
pub fn paths(proof: &Proof) -> Vec<Path> {
    let mut strategies = Strategies::default();
    let root = strategies.import(proof.nodes(), proof.roots()[0].node, &mut KeyMap::default(), 0);
    let (mut paths, mut waiting) = (Vec::new(), vec![(Vec::new(), root.unwrap())]);
    while let Some((moves, strategy)) = waiting.pop() {
        let edges = strategies.edges(strategy).iter();
        waiting.extend(edges.map(|&(m, next)| ([&moves[..], &[m]].concat(), next)));
        paths.extend(strategy.is_leaf().then_some((moves, strategy)));
    }
    paths
}

fn strategy_of(strategies: &mut Strategies, paths: &[Path], ply: usize) -> Strategy {
    if paths[0].0.len() == ply {
        return paths[0].1;
    }
    let groups = paths.chunk_by(|a, b| a.0[ply] == b.0[ply]);
    let mut edges: Vec<_> =
        groups.map(|group| (group[0].0[ply], strategy_of(strategies, group, ply + 1))).collect();
    strategies.join(&mut edges)
}

/// A file with right checksums that holds these paths, whether or not they prove anything.
pub fn forge(rules: Rules, line: &Line, winner: Color, paths: &[Path]) -> Proof {
    let (mut paths, mut strategies) = (paths.to_vec(), Strategies::default());
    paths.sort();
    let strategy = strategy_of(&mut strategies, &paths, 0);
    let claim = Claim { line: line.clone(), winner, strategy };
    let (nodes, mut roots) = write::encode(&strategies, vec![claim]);
    roots[0].positions = strategies.size(strategy).into();
    roots[0].longest = paths.iter().map(|path| path.0.len() as u32).max().unwrap();
    let catalog = Catalog { rules, tables: Material::all(3), roots };
    Proof::from_bytes(format::assemble(&catalog, &nodes)).unwrap()
}
