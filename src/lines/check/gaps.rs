//! The defences that a set of lines leaves unanswered.

use antitb_proof::{Key, KeyMap};
use antitb_rules::{Color, Line, Move, Position};

/// How a position was first reached.
enum Origin {
    Start(Box<Position>),
    Move(u32, Move),
}

struct Visited {
    origin: Origin,
    ply: u32,
    /// Some line goes on from here with a move of the defender.
    is_defended: bool,
}

/// The positions of all lines, with transpositions merged.
#[derive(Default)]
pub struct Coverage {
    visited: Vec<Visited>,
    places: KeyMap<Key, u32>,
}

pub struct Gap {
    pub line: Line,
    pub defences: Vec<Move>,
}

impl Coverage {
    pub fn add(&mut self, line: &Line, side: Color) {
        let mut parent = 0;
        for (ply, position) in line.positions().enumerate() {
            let fresh = self.visited.len() as u32;
            let place = *self.places.entry(Key::of(&position)).or_insert(fresh);
            if place == fresh {
                let origin = match ply {
                    0 => Origin::Start(position.into()),
                    _ => Origin::Move(parent, line.moves[ply - 1]),
                };
                self.visited.push(Visited { origin, ply: ply as u32, is_defended: false });
            }
            self.visited[place as usize].is_defended |=
                position.turn() != side && ply < line.moves.len();
            parent = place;
        }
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
        let mut places: Vec<_> =
            (0..self.visited.len()).filter(|&place| self.visited[place].is_defended).collect();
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
