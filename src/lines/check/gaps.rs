//! The defences that a set of lines leaves unanswered.

use antitb_proof::{Key, KeyMap};
use antitb_rules::{Color, Line, Move, Position};

use crate::pgn::{Game, Step};

/// The most positions that are kept. Past that, the deepest plies are given up one by one.
const MAX_POSITIONS: usize = 200_000;

/// How a position was first reached.
enum Origin {
    Start(Box<Position>),
    Move(u32, Move),
}

struct Visited {
    origin: Origin,
    ply: usize,
    /// Some line goes on from here with a move of the defender.
    is_defended: bool,
}

/// The positions of all lines, with transpositions merged.
#[derive(Default)]
pub struct Coverage {
    visited: Vec<Visited>,
    places: KeyMap<Key, u32>,
    /// The first ply that has been given up.
    horizon: Option<usize>,
}

pub struct Gap {
    pub line: Line,
    pub defences: Vec<Move>,
}

impl Coverage {
    /// Adds the lines of a game in which `side` is meant to win.
    pub(super) fn add_game(&mut self, game: &Game, side: Color) {
        let mut places = vec![0; game.nodes.len()];
        for (id, node) in game.nodes.iter().enumerate() {
            let origin = match node.step {
                _ if self.horizon.is_some_and(|horizon| node.ply >= horizon) => continue,
                Step::Start => Origin::Start(node.position.into()),
                Step::Legal(m) => Origin::Move(places[node.parent], m),
                _ => continue,
            };
            let fresh = self.visited.len() as u32;
            places[id] = *self.places.entry(Key::of(&node.position)).or_insert(fresh);
            if places[id] == fresh {
                self.visited.push(Visited { origin, ply: node.ply, is_defended: false });
            }
            let goes_on = node.children.iter().any(|&child| game.nodes[child].mv().is_some());
            self.visited[places[id] as usize].is_defended |=
                node.position.turn() != side && goes_on;
        }
        if self.visited.len() > MAX_POSITIONS {
            self.shrink();
        }
    }

    /// Gives up as few plies as frees a quarter of the room.
    fn shrink(&mut self) {
        let mut plies = Vec::from_iter(self.visited.iter().map(|visited| visited.ply));
        let horizon = *plies.select_nth_unstable(MAX_POSITIONS / 4 * 3).1;
        // A parent comes before its children, and may itself have been reached late at first.
        let (mut moved, mut kept) = (Vec::<Option<u32>>::with_capacity(plies.len()), 0);
        self.visited.retain_mut(|visited| {
            let mut stays = visited.ply < horizon;
            if let Origin::Move(parent, _) = &mut visited.origin {
                stays &= moved[*parent as usize].map(|place| *parent = place).is_some();
            }
            moved.push(stays.then_some(kept));
            kept += u32::from(stays);
            stays
        });
        self.places.retain(|_, place| moved[*place as usize].map(|new| *place = new).is_some());
        self.horizon = Some(horizon);
    }

    /// Whether there were too many positions to know all the gaps.
    pub fn is_partial(&self) -> bool {
        self.horizon.is_some()
    }

    fn line_to(&self, mut place: usize) -> Line {
        let mut moves = Vec::new();
        loop {
            match &self.visited[place].origin {
                Origin::Start(start) => {
                    moves.reverse();
                    return Line { start: **start, moves };
                }
                &Origin::Move(parent, m) => {
                    moves.push(m);
                    place = parent as usize;
                }
            }
        }
    }

    /// Where the lines give some defences and not all; earliest in the game first.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> {
        let is_known =
            |visited: &Visited| self.horizon.is_none_or(|horizon| visited.ply + 1 < horizon);
        let mut places: Vec<_> = (0..self.visited.len()).collect();
        places.retain(|&place| self.visited[place].is_defended && is_known(&self.visited[place]));
        places.sort_by_key(|&place| self.visited[place].ply);
        places.into_iter().filter_map(|place| {
            let line = self.line_to(place);
            let end = line.end();
            let mut defences = end.moves();
            defences.retain(|&m| !self.places.contains_key(&Key::of(&end.after(m))));
            (!defences.is_empty()).then_some(Gap { line, defences })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pgn;

    #[test]
    fn past_the_limit_the_early_gaps_are_still_exact() {
        let (mut rng, mut coverage) = (fastrand::Rng::with_seed(1), Coverage::default());
        for _ in 0..8000 {
            let mut line =
                antitb_rules::testing::line("", ["e2e3 b7b6", "e2e3 c7c5"][rng.usize(..2)]);
            let mut position = line.end();
            while let Some(m) = rng.choice(position.moves()).filter(|_| line.moves.len() < 40) {
                line.moves.push(m);
                position = position.after(m);
            }
            let text = Vec::from_iter(line.moves.iter().map(Move::to_string)).join(" ");
            coverage.add_game(&pgn::argument(&text, Position::START).unwrap(), Color::White);
        }
        assert!(coverage.is_partial() && coverage.visited.len() <= MAX_POSITIONS);
        let first = coverage.gaps().next().unwrap();
        assert_eq!((first.line.moves.len(), first.defences.len()), (1, 18));
        assert!(coverage.gaps().all(|gap| {
            gap.line.positions().zip(&gap.line.moves).all(|(at, &m)| at.play(m).is_some())
        }));
    }
}
