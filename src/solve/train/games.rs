//! Plays the network against itself, and labels what it meets by searching.

use antitb_rules::Position;
use antitb_tables::{Error, Tablebase};
use fastrand::Rng;

use super::search::Search;
use crate::network::Network;

const SEARCH_NODES: usize = 800;
/// The first positions that a search expands become samples. To choose by the work that each got
/// would leave out those that fell quickly.
const SAMPLES_PER_SEARCH: usize = 8;
/// One game in this many is played to its end, for users without tables.
const TABLELESS_SHARE: u32 = 16;
/// A game that only shuffles its men teaches little.
const MAX_CLOCK: u32 = 12;
/// How far a game's moves stray from the best, in units of cost.
const NOISES: [f32; 4] = [0.15, 0.3, 0.6, 1.2];

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) position: Position,
    /// For a win of the mover, and of the other side.
    pub(super) costs: [f32; 2],
}

pub(super) fn play(network: &Network, tables: &Tablebase, seed: u64) -> Result<Vec<Sample>, Error> {
    let (mut rng, mut samples) = (Rng::with_seed(seed), Vec::new());
    let mut search = Search::new(network, (rng.u32(..TABLELESS_SHARE) > 0).then_some(tables));
    let mut label = |search: &mut Search, position| {
        search.run(position, SEARCH_NODES)?;
        let nodes = search.expanded.iter().take(SAMPLES_PER_SEARCH).map(|&id| &search.nodes[id]);
        samples.extend(nodes.map(|node| Sample { position: node.position, costs: node.costs() }));
        Ok::<(), Error>(())
    };
    let (mut position, noise) = (Position::START, NOISES[rng.usize(..NOISES.len())]);
    for _ in 0..rng.u32(1..=3) {
        position = rng.choice(position.moves()).map_or(position, |mv| position.after(mv));
    }
    while position.clock() <= MAX_CLOCK {
        label(&mut search, position)?;
        if search.nodes[0].is_settled {
            break;
        }
        let (mover, children) = (search.nodes[0].position.turn(), search.children(0));
        let mut best = f32::NEG_INFINITY;
        for child in children {
            let gumbel = -(-rng.f32().max(f32::MIN_POSITIVE).ln()).ln();
            let promise = child.cost(!mover) - child.cost(mover) + noise * gumbel;
            if promise > best {
                (best, position) = (promise, child.position);
            }
        }
        // Most positions in a proof follow a move that no player would make.
        let asides =
            [children, &search.nodes].map(|nodes| nodes[rng.usize(..nodes.len())].position);
        asides.into_iter().try_for_each(|aside| label(&mut search, aside))?;
    }
    Ok(samples)
}
