//! What the commands that read or write games share.

use std::fmt;
use std::path::{Path, PathBuf};

use antitb_lines::compression::Compressor;
use antitb_lines::pgn;
use antitb_lines::text::TextError;
use antitb_rules::{Line, Position, Rules};
use antitb_support::files::NewFile;
use serde::Serialize;
use serde_json::{Value, json};

use super::destination::unwritable;
use super::note::note;
use super::{Exit, Failure};

/// The position of a FEN that may be left out.
pub(super) fn start(fen: Option<&str>) -> Result<Position, Failure> {
    Ok(fen.map_or(Ok(Position::START), str::parse)?)
}

/// Reads the argument of `--line`.
pub(super) fn read_line(start: Position, text: &str) -> Result<Line, Failure> {
    let game = pgn::argument(text, start)
        .map_err(|fault| Failure::usage(format_args!("--line: {}", fault.reason)))?;
    let [leaf] = game.leaves()[..] else {
        return Err(Failure::usage("--line: give one line, without variations"));
    };
    match game.illegal_move(leaf) {
        Some((_, complaint)) => Err(Failure::finding(format_args!("--line: {complaint}"))),
        None if game.path(leaf).iter().any(|&node| game.nodes[node].castling.any()) => {
            Err(Failure::new(Exit::NoAnswer, format_args!("--line: {}", pgn::CASTLING_REMAINS)))
        }
        None => Ok(game.line(leaf)),
    }
}

/// Where the reading of games has got to.
#[derive(Default, Serialize)]
pub(super) struct Place {
    /// `None` for `--line`.
    file: Option<String>,
    game: u64,
    row: u64,
    #[serde(skip)]
    has_noted_rules: bool,
}

impl Place {
    pub(super) fn start_file(&mut self, path: &Path) {
        (self.file, self.game) = (Some(path.display().to_string()), 0);
    }

    /// The next game begins at this row. `named` are the rules that its tags name.
    pub(super) fn start_game(&mut self, row: u64, named: Option<Rules>, rules: Rules) {
        (self.game, self.row) = (self.game + 1, row);
        if let Some(named) = named.filter(|&named| named != rules && !self.has_noted_rules) {
            self.has_noted_rules = true;
            note(format_args!(
                "note: {self}: its Variant means --rules {named}, and it is checked under {rules} rules"
            ));
        }
    }

    /// A file that ends well must still have had a game.
    pub(super) fn end_file(&self, ending: Result<(), TextError>) -> Result<(), Failure> {
        match (ending, &self.file, self.game) {
            (Ok(()), Some(name), 0) => Err(Failure::usage(format_args!("{name} holds no line"))),
            (ending, ..) => Ok(ending?),
        }
    }

    /// The object that stands for a game which cannot be read.
    pub(super) fn unreadable(&self, reason: &str) -> Value {
        json!({"file": self.file, "game": self.game, "row": self.row, "error": reason})
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{file}:{}, game {}", self.row, self.game),
            None => write!(f, "line {}", self.game),
        }
    }
}

/// A file of games, which appears only once it is finished.
pub(super) struct PgnFile {
    path: PathBuf,
    file: Compressor<NewFile>,
}

impl PgnFile {
    pub(super) fn create(path: PathBuf) -> Result<PgnFile, Failure> {
        let file = NewFile::output(&path).and_then(|file| Compressor::new(&path, file));
        Ok(PgnFile { file: file.map_err(|cause| unwritable(&path, cause))?, path })
    }

    pub(super) fn write(&mut self, pgn: &[u8]) -> Result<(), Failure> {
        self.file.write_all(pgn).map_err(|cause| unwritable(&self.path, cause))
    }

    pub(super) fn finish(self) -> Result<(), Failure> {
        let finished = self.file.finish().and_then(NewFile::finish_durably);
        finished.map_err(|cause| unwritable(&self.path, cause))
    }
}
