//! Reading a list of moves, and printing a game.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::Error;
use crate::game::{Game, Outcome, Rules};
use crate::grid::Color;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// Heads a printed list of moves, and so comes along when people copy that line.
const MOVES_LABEL: &str = "Moves:";

#[derive(Args)]
pub(super) struct MoveList {
    /// Cells such as f6, and the words swap and pass
    #[arg(required_unless_present = "file")]
    moves: Vec<String>,
    /// Read the moves from this file, or with - from standard input
    #[arg(long, conflicts_with = "moves")]
    file: Option<PathBuf>,
}

impl MoveList {
    pub(super) fn replay(&self, game: Game) -> Result<Game, Error> {
        let text = match &self.file {
            Some(path) => read(path)
                .map_err(|cause| Error::Input { name: path.display().to_string(), cause })?,
            // Each argument is a line, so that a comment in one does not hide the next.
            None => self.moves.join("\n"),
        };
        if words(&text).next().is_none() {
            return Err(Error::NoMoves);
        }
        replay(game, &text)
    }
}

pub(super) fn replay(mut game: Game, text: &str) -> Result<Game, Error> {
    for (number, word) in (1..).zip(words(text)) {
        game.parse(word)
            .and_then(|m| game.play(m))
            .map_err(|cause| Error::Move { number, cause })?;
    }
    Ok(game)
}

/// The moves of a list, without its label, comments, move numbers and punctuation.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let separates = |c: char| c.is_whitespace() || ",;\"'\u{feff}\u{200b}\u{1a}".contains(c);
    text.split(['\n', '\r'])
        .filter_map(|line| line.split('#').next())
        .flat_map(move |line| line.split(separates))
        .map(|word| match word.split_once(['.', ')']) {
            Some((number, rest)) if number.parse::<u32>().is_ok() => rest.trim_start_matches('.'),
            _ => word,
        })
        .filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case(MOVES_LABEL))
}

fn read(path: &Path) -> io::Result<String> {
    let source: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("a list of moves may have 1 MiB at most"));
    }
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] | [_, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, _, ..] => u16::from_be_bytes,
        _ => return Ok(String::from_utf8_lossy(&bytes).into_owned()),
    };
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    Ok(String::from_utf16_lossy(&units))
}

/// Such as "Black (X, first player)".
pub(super) fn player(game: &Game, color: Color) -> String {
    format!("{color} ({}, {} player)", color.symbol(), game.seat(color))
}

fn scores(game: &Game) -> Option<[u32; 2]> {
    (game.rules() == Rules::Star).then(|| Color::ALL.map(|color| game.score(game.stones(), color)))
}

pub(super) fn print_board(game: &Game, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{}\n", game.draw())?;
    match scores(game) {
        Some([black, white]) => writeln!(out, "Score: X {black}, O {white}"),
        None => writeln!(out, "X joins top and bottom, O left and right."),
    }
}

/// Prints the board, the moves and the result.
pub(super) fn print(game: &Game, json: bool, out: &mut dyn Write) -> io::Result<()> {
    let moves: Vec<_> = game.moves().iter().map(|&m| game.name(m)).collect();
    if json {
        let (result, winner) = match game.outcome() {
            Some(Outcome::Win(color)) => {
                (color.to_string().to_lowercase(), Some(game.seat(color).to_string()))
            }
            Some(Outcome::Draw) => ("draw".into(), None),
            None => ("unfinished".into(), None),
        };
        let mut object = json!({ "moves": moves, "result": result, "winner": winner });
        if let Some([black, white]) = scores(game) {
            object["score"] = json!({ "black": black, "white": white });
        }
        return writeln!(out, "{object}");
    }
    print_board(game, out)?;
    writeln!(out, "{MOVES_LABEL} {}", moves.join(" "))?;
    match game.outcome() {
        Some(Outcome::Win(color)) => writeln!(out, "{} wins.", player(game, color)),
        Some(Outcome::Draw) => writeln!(out, "The game is drawn."),
        None => writeln!(out, "Unfinished: {} is to move.", player(game, game.turn())),
    }
}
