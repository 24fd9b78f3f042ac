//! Reads a book, or else a file of lines as a book whose lines are all open.

use std::path::Path;

use antitb_proof::{Key, ProofError};
use antitb_rules::{Line, Position, Rules};
use antitb_solve::book::Book;

use crate::pgn::{self, Game, Games, Unreadable};
use crate::text::{Rows, TextError};

/// The rows of a book are far shorter.
const MAX_ROW_BYTES: usize = 1 << 10;
const MAX_WARNINGS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum BookError {
    #[error(transparent)]
    Text(#[from] TextError),
    #[error(transparent)]
    Book(#[from] ProofError),
    #[error("{0} has no usable line")]
    Empty(String),
}

/// What a file has given.
pub struct Reading {
    pub book: Book,
    /// Whether any of its games is legal throughout, and has a move.
    pub has_sound_line: bool,
    /// Whether any of its lines goes on from the position to be solved, or from a FEN of its own.
    pub has_hint: bool,
    complaints: Vec<Unreadable>,
}

/// A game, as it is read from one start.
struct GameLines {
    lines: Vec<Line>,
    complaints: Vec<Unreadable>,
    has_own_start: bool,
    has_hint: bool,
}

impl Reading {
    /// Lines may begin at the starting position, or anywhere along `root`.
    pub fn of(path: &Path, rules: Rules, root: &Line) -> Result<Reading, BookError> {
        let Some(text) = text_of_book(path)? else {
            let book = Book::new(path.display().to_string(), rules, None);
            return Ok(read_lines(book, Games::open(path, Position::START)?, root)?);
        };
        let book = Book::parse(&path.display().to_string(), &text)?;
        book.check_rules(rules)?;
        let has_hint = book.entry(&root.end()).is_some();
        Ok(Reading { book, has_sound_line: true, has_hint, complaints: Vec::new() })
    }

    /// What is wrong with the first few faulty lines, and how many there are.
    pub fn warnings(&self) -> Vec<String> {
        let (name, count) = (self.book.name(), self.complaints.len());
        let first = self.complaints.iter().take(MAX_WARNINGS);
        let first = first.map(|Unreadable { row, reason }| format!("{name}, row {row}: {reason}"));
        first
            .chain((count > MAX_WARNINGS).then(|| format!("{count} lines of {name} are faulty")))
            .collect()
    }
}

/// A book to answer from. `warn` hears of its faulty lines, which count up to their faults.
pub fn open(path: &Path, rules: Rules, warn: impl FnMut(String)) -> Result<Book, BookError> {
    let reading = Reading::of(path, rules, &Line { start: Position::START, moves: Vec::new() })?;
    reading.warnings().into_iter().for_each(warn);
    let is_usable = reading.has_sound_line || reading.has_hint;
    is_usable.then_some(reading.book).ok_or_else(|| BookError::Empty(path.display().to_string()))
}

/// A pipe can be read only once, and so is taken to hold lines.
fn text_of_book(path: &Path) -> Result<Option<String>, TextError> {
    if !path.is_file() {
        return Ok(None);
    }
    let mut text = String::new();
    for row in Rows::open(path, MAX_ROW_BYTES)? {
        for entry in row?.entries() {
            if text.is_empty() && !entry.starts_with(Book::MARK) {
                return Ok(None);
            }
            text.extend([&entry, "\n"]);
        }
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}

/// Each game is read from where it fits best.
fn read_lines(book: Book, mut games: Games, root: &Line) -> Result<Reading, TextError> {
    let mut added =
        Reading { book, has_sound_line: false, has_hint: false, complaints: Vec::new() };
    let goal = Key::of(&root.end());
    while let Some(game) = games.next().transpose()? {
        let mut best = GameLines::new([game], Position::START, goal);
        for start in root.positions().filter(|&start| start != Position::START) {
            if best.has_own_start || best.complaints.is_empty() && best.has_hint {
                break;
            }
            let other = GameLines::new(pgn::games(games.last_text(), start), start, goal);
            if other.fit() > best.fit() {
                best = other;
            }
        }
        best.lines.iter().for_each(|line| added.book.add_line(line));
        added.has_sound_line |= best.complaints.is_empty() && best.plies() > 0;
        added.has_hint |= best.has_hint;
        added.complaints.extend(best.complaints);
    }
    Ok(added)
}

impl GameLines {
    fn new(
        games: impl IntoIterator<Item = Result<Game, Unreadable>>,
        start: Position,
        goal: Key,
    ) -> GameLines {
        let (mut lines, mut complaints) = (Vec::new(), Vec::new());
        for game in games {
            let Ok(game) = game.map_err(|fault| complaints.push(fault)) else { continue };
            for leaf in game.leaves() {
                lines.push(game.line(leaf));
                let complaint = game.illegal_move(leaf).map(|(_, reason)| reason.into());
                complaints.extend(complaint.map(|reason| Unreadable { row: game.row, reason }));
            }
        }
        let is_hint = |line: &Line| {
            let mut moved_from = line.positions().take(line.moves.len());
            moved_from.any(|position| line.start != start || Key::of(&position) == goal)
        };
        let has_own_start = lines.iter().any(|line| line.start != start);
        GameLines { has_hint: lines.iter().any(is_hint), has_own_start, lines, complaints }
    }

    fn plies(&self) -> usize {
        self.lines.iter().map(|line| line.moves.len()).sum()
    }

    /// Legal moves count first. A short line may be legal from several starts.
    fn fit(&self) -> (usize, bool) {
        (self.plies(), self.has_hint)
    }
}
