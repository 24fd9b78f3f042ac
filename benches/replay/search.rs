//! A plain alpha-beta engine that notes each position that it probes.

use antitb::{Error, Move, Position, Rules, Tablebase, Wdl};

const WIN: i32 = 1000;
/// A search of one ending stops after so many nodes for each probe that it may make.
const NODES_PER_PROBE: usize = 20;
const MAX_DEPTH: u32 = 64;

fn men(position: &Position) -> usize {
    let board = position.bitboards();
    (board.white | board.black).count_ones() as usize
}

struct Search<'a> {
    /// The tables, and the most men that they have.
    tables: Option<(&'a Tablebase, usize)>,
    probes: Vec<Position>,
    most_probes: usize,
    nodes_left: usize,
}

impl Search<'_> {
    fn is_over(&self) -> bool {
        self.nodes_left == 0 || self.probes.len() == self.most_probes
    }

    /// The score and the best move. Captures are forced, so they cost no depth.
    fn alpha_beta(
        &mut self,
        position: &Position,
        depth: u32,
        (mut alpha, beta): (i32, i32),
    ) -> Result<(i32, Option<Move>), Error> {
        if self.is_over() {
            return Ok((0, None));
        }
        self.nodes_left -= 1;
        if let Some(wdl) = self.result(position)? {
            return Ok((wdl as i32 / 2 * WIN, None));
        }
        let (moves, mut best) = (position.moves(), None);
        let after = |&mv| (mv, position.play(mv).expect("a listed move is legal"));
        let is_forced = men(&after(&moves[0]).1) < men(position);
        let Some(depth) = depth.checked_sub((!is_forced).into()) else {
            return Ok((moves.len() as i32, None));
        };
        for (mv, next) in moves.iter().map(after) {
            let score = -self.alpha_beta(&next, depth, (-beta, -alpha))?.0;
            if score > alpha {
                (alpha, best) = (score, Some(mv));
            }
            if alpha >= beta {
                break;
            }
        }
        Ok((alpha, best))
    }

    fn result(&mut self, position: &Position) -> Result<Option<Wdl>, Error> {
        match (position.outcome(Rules::Lichess), self.tables) {
            (None, Some((tables, most))) if position.clock() == 0 && men(position) <= most => {
                self.probes.push(*position);
                tables.wdl(position).map(Some)
            }
            (outcome, _) => Ok(outcome),
        }
    }
}

/// The positions that a search to ever greater depths probes, in order. It stops at a decided result.
pub fn record(
    tables: &Tablebase,
    men: usize,
    ending: &Position,
    most_probes: usize,
) -> Result<Vec<Position>, Error> {
    let (tables, nodes_left) = (Some((tables, men)), NODES_PER_PROBE * most_probes);
    let mut search = Search { tables, probes: Vec::new(), most_probes, nodes_left };
    for depth in 1..=MAX_DEPTH {
        if search.alpha_beta(ending, depth, (-WIN, WIN))?.0.abs() == WIN || search.is_over() {
            break;
        }
    }
    Ok(search.probes)
}

/// Positions of six to nine men, from games that open at random and go on by a short search.
pub fn self_played_endings(seed: u64) -> impl Iterator<Item = Position> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let game = move || {
        let mut search = Search { tables: None, probes: Vec::new(), most_probes: 1, nodes_left: 0 };
        let (mut position, last) = (Position::START, rng.usize(6..=9));
        for ply in 0..300 {
            let mut mv = rng.choice(position.moves())?;
            if men(&position) <= last {
                return Some(position);
            } else if ply >= 8 {
                search.nodes_left = 2000;
                let found = search.alpha_beta(&position, 1, (-WIN, WIN));
                mv = found.ok().and_then(|found| found.1).unwrap_or(mv);
            }
            position = position.play(mv)?;
        }
        None
    };
    std::iter::repeat_with(game).flatten()
}
