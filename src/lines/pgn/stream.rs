//! Reads the games of a file of any size, holding little more than one.

use std::cell::Cell;
use std::ops::Range;
use std::path::Path;

use antitb_rules::Position;
use bstr::ByteSlice;

use super::game::Game;
use super::read::{Unreadable, next_game};
use super::tokens::{State, Tokens};
use crate::text::{Flaw, Rows, TextError};

const MAX_GAME_BYTES: usize = 32 << 20;
/// The game at the end of the window is read twice, so the window holds many.
const WINDOW_BYTES: usize = 256 << 10;

/// The games of a file. After an error there are no more.
///
/// It reads from a window of whole rows. If a game, or the look ahead that ends it, has seen the end
/// of the window, the window is moved on and widened, and that game is read again.
pub struct Games {
    rows: Rows,
    start: Position,
    window: Vec<u8>,
    /// Where the last game lies in the window.
    last: Range<usize>,
    state: State,
    /// Set once the rows have ended, with the error that ended them if it is still to be given.
    end: Option<Result<(), TextError>>,
    window_bytes: usize,
    max_game_bytes: usize,
}

impl Games {
    /// Opens a file, or standard input for `-`. A game without a position begins at `start`.
    pub fn open(path: &Path, start: Position) -> Result<Games, TextError> {
        Ok(Games::new(Rows::open(path, MAX_GAME_BYTES)?, start, WINDOW_BYTES, MAX_GAME_BYTES))
    }

    pub(super) fn new(
        rows: Rows,
        start: Position,
        window_bytes: usize,
        max_game_bytes: usize,
    ) -> Games {
        let (window, state) = (Vec::new(), State::START);
        Games { rows, start, window, last: 0..0, state, end: None, window_bytes, max_game_bytes }
    }

    /// The text of the game that was read last.
    pub fn last_text(&self) -> &[u8] {
        &self.window[self.last.clone()]
    }

    fn unread(&self) -> &[u8] {
        &self.window[self.last.end..]
    }

    fn widen(&mut self) {
        self.window.drain(..self.last.end);
        self.last = 0..0;
        let wanted = self.window_bytes.max(2 * self.window.len()).min(self.max_game_bytes + 1);
        while self.window.len() < wanted && self.end.is_none() {
            let max_bytes = self.max_game_bytes;
            match self.rows.next() {
                None => self.end = Some(Ok(())),
                Some(Err(error)) => self.end = Some(Err(error)),
                Some(Ok(row)) => match row.flaw {
                    Some(Flaw::Binary) => {
                        // What came before it in a file of another kind only looked like rows.
                        if self.state.row == State::START.row {
                            self.window.clear();
                        }
                        self.end = Some(Err(TextError::Binary { name: self.rows.name.clone() }))
                    }
                    Some(Flaw::TooLong) => {
                        self.end = Some(Err(TextError::TooLong {
                            name: self.rows.name.clone(),
                            max_bytes,
                        }))
                    }
                    None => {
                        self.window.extend_from_slice(&row.bytes);
                        self.window.push(b'\n');
                    }
                },
            }
        }
    }

    /// Passes over the rest of a game that is too long, as far as the next row of tags.
    fn skip_game(&mut self) -> Unreadable {
        let (mut first_row, mut is_past_tags) = (None, false);
        loop {
            let Some(row) = self.unread().lines_with_terminator().next() else {
                if self.end.is_some() {
                    break;
                }
                self.widen();
                continue;
            };
            let (length, text) = (row.len(), row.trim_ascii());
            let is_tag = text.starts_with(b"[") && text.ends_with(b"\"]");
            if is_tag && is_past_tags {
                break;
            }
            is_past_tags |= !is_tag && !text.is_empty();
            first_row = first_row.or((!text.is_empty()).then_some(self.state.row));
            self.last = self.last.end + length..self.last.end + length;
            (self.state.row, self.state.is_row_start) = (self.state.row + 1, true);
        }
        let reason =
            format!("it is longer than {} MiB, or a {{ is never closed", self.max_game_bytes >> 20);
        Unreadable { row: first_row.unwrap_or(self.state.row), reason }
    }
}

impl Iterator for Games {
    type Item = Result<Result<Game, Unreadable>, TextError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let has_seen_end = Cell::new(false);
            let mut tokens = Tokens::new(self.unread(), self.state, &has_seen_end);
            let game = next_game(&mut tokens, self.start);
            let (rest, state) = (tokens.rest.len(), tokens.state);
            let is_full = self.unread().len() > self.max_game_bytes;
            match &self.end {
                _ if !has_seen_end.get() || is_full && rest > 0 => {}
                Some(Ok(())) => {}
                // The last game may be cut short, and must not pass for a whole one.
                Some(Err(_)) => {
                    self.last = self.window.len()..self.window.len();
                    return self.end.replace(Ok(()))?.err().map(Err);
                }
                None if is_full => return Some(Ok(Err(self.skip_game()))),
                None => {
                    self.widen();
                    continue;
                }
            }
            (self.last, self.state) = (self.last.end..self.window.len() - rest, state);
            return game.map(Ok);
        }
    }
}
