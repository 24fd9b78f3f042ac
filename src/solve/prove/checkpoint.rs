//! Saves the graph, so that a search can go on after it was stopped or killed.

use std::path::Path;

use antitb_proof::format::{move_code, move_of_code};
use antitb_proof::{Key, Strategies, Strategy};
use antitb_rules::{Color, Line, Rules};
use antitb_support::checkpoint::Checkpoint;
use antitb_support::stored_as;

use super::graph::{Graph, Node};

/// Raise this with any change to what is saved.
const REVISION: u32 = 2;

/// The checkpoint of a search. Its name starts with `beside`, and differs from one search to another.
pub fn checkpoint(beside: &Path, rules: Rules, line: &Line, winner: Color) -> Checkpoint {
    // The key shows whether positions still hash as they did.
    let (start, moves, key) = (line.start, &line.moves, Key::of(&line.start).0);
    let heading =
        format!("antitb checkpoint {REVISION} {rules} {winner} {start} {moves:?} {key:?}");
    let extension = format!("{:08x}.checkpoint", crc32fast::hash(heading.as_bytes()));
    Checkpoint::new(beside.with_added_extension(extension), heading).durable()
}

stored_as!(Node, |node| (node.work, node.numbers, node.first, node.edges), |parts| {
    let (work, numbers, first, edges) = parts;
    Node { work, numbers, first, edges, busy: 0 }
});

/// The number of moves of each strategy, and then all those moves.
type SavedStrategies = (Vec<u16>, Vec<(u16, u32)>);

// The copies take less room than a collection of the graph does.
stored_as!(
    Graph,
    |graph| (
        graph.job_nodes,
        &graph.nodes,
        Vec::from_iter(graph.edges.iter().map(|&(mv, node)| (move_code(mv), node))),
        Vec::from_iter(graph.transpositions.iter().map(|(key, &node)| (key.0, node))),
        save_strategies(&graph.strategies),
    ),
    |(job_nodes, nodes, edges, transpositions, strategies)| Graph {
        job_nodes,
        nodes,
        edges: Vec::into_iter(edges).map(|(code, node)| (move_of_code(code), node)).collect(),
        transpositions: Vec::into_iter(transpositions).map(|(key, id)| (Key(key), id)).collect(),
        strategies: restore_strategies(strategies),
        imports: Vec::new(),
    }
);

fn save_strategies(strategies: &Strategies) -> SavedStrategies {
    let edges = || strategies.all().map(|strategy| strategies.edges(strategy));
    let moves = edges().flatten().map(|&(mv, next)| (move_code(mv), next.0));
    (edges().map(|edges| edges.len() as u16).collect(), moves.collect())
}

fn restore_strategies((counts, moves): SavedStrategies) -> Strategies {
    let mut moves = moves.into_iter().map(|(code, next)| (move_of_code(code), Strategy(next)));
    let mut strategies = Strategies::default();
    for count in counts {
        strategies.append(&Vec::from_iter(moves.by_ref().take(count.into())));
    }
    strategies
}
