//! Reading FENs as people paste them, and writing them.

use std::fmt::{self, Write};
use std::str::FromStr;

use super::{Color, Position, PositionError, Role, Square};

/// The longest text that is read as a FEN, EPD operations included.
const MAX_BYTES: usize = 4096;
const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];

fn syntax(reason: impl Into<String>) -> PositionError {
    PositionError::Syntax(reason.into())
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '_' | '\u{feff}' | '\u{200b}')
}

/// Word processors turn a hyphen into a longer dash.
fn is_dash(field: &str) -> bool {
    matches!(field, "-" | "–" | "—" | "−")
}

impl FromStr for Position {
    type Err = PositionError;

    fn from_str(text: &str) -> Result<Position, PositionError> {
        if text.len() > MAX_BYTES {
            return Err(syntax(format!("it is longer than {MAX_BYTES} bytes")));
        }
        let text = text.trim_matches(is_separator);
        let text = text.strip_prefix("[FEN").and_then(|tag| tag.strip_suffix(']')).unwrap_or(text);
        let text = text.trim_matches(|c| is_separator(c) || QUOTES.contains(&c));
        let (head, tail) = text.split_once(';').unwrap_or((text, ""));
        let mut fields = head.split(is_separator).filter(|field| !field.is_empty());

        let board = read_board(fields.next().ok_or_else(|| syntax("it is empty"))?)?;
        let turn = match fields.next() {
            Some("w" | "W") => Color::White,
            Some("b" | "B") => Color::Black,
            Some(other) => {
                return Err(syntax(format!("the side to move is {other:?}, not w or b")));
            }
            None => return Err(syntax("the side to move is missing: add w or b after the board")),
        };
        let en_passant = match (fields.next(), fields.next()) {
            (None, _) => None,
            (Some(_), None) => return Err(syntax("it has 3 fields, and a FEN has 2, 4 or 6")),
            (Some(castling), Some(square)) => {
                check_castling(castling)?;
                read_en_passant(square)?
            }
        };
        let (clock, move_number) = read_counters(fields, tail)?;
        Ok(Position::new(board.bitboards(), turn, en_passant, clock)?.with_move_number(move_number))
    }
}

fn read_board(field: &str) -> Result<Position, PositionError> {
    let ranks = field.split('/').count();
    if ranks != 8 {
        return Err(syntax(format!("the board needs 8 ranks between slashes, and has {ranks}")));
    }
    let mut board = Position::empty(Color::White);
    for (row, rank) in field.split('/').zip((0..8).rev()) {
        let mut file = 0;
        for c in row.chars() {
            if let Some(gap @ 1..=8) = c.to_digit(10) {
                file += gap as usize;
                continue;
            }
            let role = Role::from_letter(c)
                .ok_or_else(|| syntax(format!("{c:?} on rank {} is no man", rank + 1)))?;
            let color = if c.is_ascii_uppercase() { Color::White } else { Color::Black };
            board.toggle(color, role, Square::at(8 * rank + file));
            file += 1;
        }
        if file != 8 {
            return Err(syntax(format!("rank {} has {file} squares, not 8", rank + 1)));
        }
    }
    Ok(board)
}

fn check_castling(field: &str) -> Result<(), PositionError> {
    let is_right = |c: char| matches!(c.to_ascii_lowercase(), 'k' | 'q' | 'a'..='h');
    if is_dash(field) || field.chars().all(is_right) {
        return Ok(());
    }
    Err(syntax(format!("the castling field is {field:?}, not - or letters such as KQkq")))
}

fn read_en_passant(field: &str) -> Result<Option<Square>, PositionError> {
    match Square::from_name(field) {
        None if !is_dash(field) => {
            Err(syntax(format!("the en passant field is {field:?}, not - or a square")))
        }
        square => Ok(square),
    }
}

/// Reads the clock and the move number from the last two fields or from the EPD operations `hmvc`
/// and `fmvn`. `tail` is what follows the first semicolon.
fn read_counters<'a>(
    fields: impl Iterator<Item = &'a str>,
    tail: &str,
) -> Result<(u32, u32), PositionError> {
    const NAMES: [&str; 2] = ["clock", "move number"];
    let starts_operation = |field: &str| {
        field.starts_with('#')
            || field.len() > 1 && field.starts_with(|c: char| c.is_ascii_alphabetic())
    };
    let mut counters = [0, 1];
    let mut set = |which: usize, field: &str| {
        counters[which] = field.parse().map_err(|_| {
            let name = NAMES[which];
            syntax(format!("the {name} is {field:?}, not a whole number from 0 to {}", u32::MAX))
        })?;
        Ok(())
    };
    let mut fields = fields.peekable();
    for which in 0..2 {
        if let Some(field) = fields.next_if(|field| !starts_operation(field)) {
            set(which, field)?;
        }
    }
    if let Some(extra) =
        fields.peek().filter(|field| !starts_operation(field) || field.contains('/'))
    {
        return Err(syntax(format!("{extra:?} follows its last field")));
    }
    let mut operate = |opcode: Option<&str>, operand: Option<&str>| match opcode {
        Some("hmvc") => set(0, operand.unwrap_or("")),
        Some("fmvn") => set(1, operand.unwrap_or("")),
        _ => Ok(()),
    };
    operate(fields.next(), fields.next())?;
    for operation in tail.split(';') {
        let mut words = operation.split(is_separator).filter(|word| !word.is_empty());
        operate(words.next(), words.next())?;
    }
    Ok((counters[0], counters[1].max(1)))
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rank in (0..8).rev() {
            let mut gap = 0u8;
            for file in 0..8 {
                let man = self.man_at(Square::at(8 * rank + file));
                gap += u8::from(man.is_none());
                if gap > 0 && (man.is_some() || file == 7) {
                    f.write_char(char::from(b'0' + std::mem::take(&mut gap)))?;
                }
                match man {
                    Some((Color::White, role)) => f.write_char(role.letter())?,
                    Some((Color::Black, role)) => {
                        f.write_char(role.letter().to_ascii_lowercase())?
                    }
                    None => {}
                }
            }
            f.write_char(if rank == 0 { ' ' } else { '/' })?;
        }
        f.write_str(["w - ", "b - "][self.turn() as usize])?;
        match self.en_passant() {
            Some(square) => write!(f, "{square}")?,
            None => f.write_char('-')?,
        }
        write!(f, " {} {}", self.clock(), self.move_number())
    }
}
