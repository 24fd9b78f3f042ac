//! Goes through the lines of a book, in their order.

use antitb_proof::{Key, KeyMap};
use antitb_rules::{Line, Move, Position};

use super::{Book, Entry};

/// What a walk comes to. The line ends where the forced captures do.
pub enum Step<'a> {
    /// A start, or a move from so many choices below it. It has no entry if there is none, or if an
    /// earlier line has come to it.
    Down { line: &'a Line, depth: usize, mv: Option<Move>, entry: Option<&'a Entry> },
    /// An entry, after all that lie below it.
    Up { line: &'a Line, position: &'a Position, entry: &'a Entry },
}

/// An entry whose moves are being followed.
struct Visit<'a> {
    position: Position,
    entry: &'a Entry,
    plies: usize,
    followed: usize,
}

#[doc(hidden)]
impl Book {
    /// Walks below the end of each of these lines.
    pub fn walk(&self, lines: impl IntoIterator<Item = Line>, mut hear: impl FnMut(Step)) {
        let (mut seen, mut above) = (KeyMap::default(), Vec::<Visit>::new());
        for mut line in lines {
            let mut next = Some((line.end(), None));
            loop {
                if let Some((mut position, mv)) = next.take() {
                    while let Some(capture) = position.only_capture() {
                        line.moves.push(capture);
                        position = position.after(capture);
                    }
                    let key = Key::of(&position);
                    let entry = self.entries.get(&key).filter(|_| seen.insert(key, ()).is_none());
                    hear(Step::Down { line: &line, depth: above.len(), mv, entry });
                    let plies = line.moves.len();
                    above.extend(entry.map(|entry| Visit { position, entry, plies, followed: 0 }));
                }
                let Some(Visit { position, entry, plies, followed }) = above.last_mut() else {
                    break;
                };
                line.moves.truncate(*plies);
                if let Some(&mv) = entry.moves.get(*followed) {
                    *followed += 1;
                    line.moves.push(mv);
                    next = Some((position.after(mv), Some(mv)));
                } else {
                    hear(Step::Up { line: &line, position, entry });
                    above.pop();
                }
            }
        }
    }

    /// An empty line from each of its starts.
    pub fn tops(&self) -> Vec<Line> {
        self.starts.iter().map(|&start| Line { start, moves: Vec::new() }).collect()
    }

    /// Each position in which it has a move to play, forced captures included.
    pub fn best_moves(&self) -> Vec<(Position, Move)> {
        let mut positions = self.starts.clone();
        self.for_each_entry(|position, entry| {
            positions.extend(entry.moves.iter().map(|&mv| position.after(mv)))
        });
        let forced = |start| {
            std::iter::successors(Some(start), |at: &Position| Some(at.after(at.only_capture()?)))
        };
        positions
            .into_iter()
            .flat_map(forced)
            .filter_map(|at| Some((at, self.best_move(&at)?)))
            .collect()
    }

    /// Visits each entry that its lines reach, after those below it.
    pub fn for_each_entry(&self, mut visit: impl FnMut(&Position, &Entry)) {
        self.walk(self.tops(), |step| {
            if let Step::Up { position, entry, .. } = step {
                visit(position, entry);
            }
        });
    }
}
