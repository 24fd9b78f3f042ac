//! Reading FENs as people paste them, and writing them.

use std::fmt::{self, Write};
use std::str::FromStr;

use percent_encoding::percent_decode_str;

use super::{Color, Position, PositionError, Role, Square};

/// The longest text that is read as a FEN, EPD operations included.
const MAX_BYTES: usize = 4096;
/// The EPD operations that may stand alone, without their semicolon.
const OPCODES: [&str; 13] =
    ["am", "bm", "c0", "ce", "dm", "dtw", "dtz", "fmvn", "hmvc", "id", "pv", "sm", "wdl"];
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

/// Splits at the semicolons that are not between double quotes.
fn operations(text: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split(move |c| {
        is_quoted ^= c == '"';
        c == ';' && !is_quoted
    })
}

impl FromStr for Position {
    type Err = PositionError;

    fn from_str(text: &str) -> Result<Position, PositionError> {
        read(text, None).map(|fen| fen.position)
    }
}

/// A FEN, with what a position does not keep of it.
#[derive(Clone, Debug)]
pub struct Fen {
    /// The position.
    pub position: Position,
    /// The castling letters, if there are any.
    pub castling: String,
}

impl Fen {
    /// Reads whatever parses as a [`Position`].
    pub fn read(text: &str) -> Result<Fen, PositionError> {
        read(text, None)
    }

    /// Also reads a bare board, with White to move, as lichess does.
    pub fn read_as_lichess(text: &str) -> Result<Fen, PositionError> {
        read(text, Some(Color::White))
    }
}

fn read(text: &str, default_turn: Option<Color>) -> Result<Fen, PositionError> {
    if text.len() > MAX_BYTES {
        return Err(syntax(format!("it is longer than {MAX_BYTES} bytes")));
    }
    let text = text.trim_matches(is_separator);
    let text = text.strip_prefix("[FEN").and_then(|tag| tag.strip_suffix(']')).unwrap_or(text);
    let text = text.trim_matches(|c| is_separator(c) || QUOTES.contains(&c));
    match lichess_page(text) {
        Some(page) => read_fields(&fen_of_page(page)?, Some(Color::White)),
        None => read_fields(text, default_turn),
    }
}

/// What follows the host, if the text is the address of a page on lichess.
fn lichess_page(text: &str) -> Option<&str> {
    let bare = ["https://", "http://"].iter().find_map(|scheme| text.strip_prefix(scheme));
    let bare = bare.unwrap_or(text);
    bare.strip_prefix("www.").unwrap_or(bare).strip_prefix("lichess.org/")
}

/// The FEN of `editor?fen=FEN`, `editor/FEN`, `analysis/FEN` or `analysis/VARIANT/FEN`.
fn fen_of_page(page: &str) -> Result<String, PositionError> {
    let page = page.split('#').next().unwrap_or(page);
    let (path, query) = page.split_once('?').unwrap_or((page, ""));
    let decoded =
        |text: &str| percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into();
    let path: String = decoded(path);
    let mut parts = path.trim_end_matches('/').split('/');
    if matches!(parts.next(), Some("analysis" | "editor")) {
        let parts = Vec::from_iter(parts);
        if let Some(fen) = query.split('&').find_map(|pair| pair.strip_prefix("fen=")) {
            return Ok(decoded(fen));
        } else if let 8 | 9 = parts.len() {
            return Ok(parts[parts.len() - 8..].join("/"));
        }
    }
    Err(syntax("this lichess address holds none; copy the FEN from under the board"))
}

fn read_fields(text: &str, default_turn: Option<Color>) -> Result<Fen, PositionError> {
    let (head, tail) = text.split_at(operations(text).next().map_or(0, str::len));
    let mut fields = head.split(is_separator).filter(|field| !field.is_empty()).peekable();

    let board = read_board(fields.next().ok_or_else(|| syntax("it is empty"))?)?;
    let turn = match fields.next() {
        Some("w" | "W") => Color::White,
        Some("b" | "B") => Color::Black,
        Some(other) => return Err(syntax(format!("the side to move is {other:?}, not w or b"))),
        None => default_turn
            .ok_or_else(|| syntax("the side to move is missing: add w or b after the board"))?,
    };
    // Either of the next two fields may be left out. A lone number could then be either counter.
    let is_number = |field: &&str| field.bytes().all(|byte| byte.is_ascii_digit());
    let are_counters =
        |fields: std::iter::Peekable<_>| fields.take(2).filter(is_number).count() == 2;
    let (mut castling, mut en_passant) = ("", None);
    if !are_counters(fields.clone())
        && let Some(field) = fields.next_if(|field| Square::from_name(field).is_none())
    {
        castling = read_castling(field)?;
    }
    if !are_counters(fields.clone())
        && let Some(field) = fields.next()
    {
        en_passant = read_en_passant(field)?;
    }
    let (clock, move_number) = read_counters(fields, tail)?;
    let position = Position::new(board.bitboards(), turn, en_passant, clock)?;
    Ok(Fen { position: position.with_move_number(move_number), castling: castling.into() })
}

fn read_board(field: &str) -> Result<Position, PositionError> {
    let ranks = field.split('/').count();
    if ranks != 8 {
        return Err(syntax(format!("the board needs 8 ranks between slashes, and has {ranks}")));
    }
    let mut board = Position::empty(Color::White);
    for (row, rank) in field.split('/').zip((0..8).rev()) {
        let mut file = 0;
        let mut letters = row.chars().peekable();
        while let Some(c) = letters.next() {
            if let Some(gap @ 1..=8) = c.to_digit(10) {
                file += gap as usize;
                continue;
            }
            let role = Role::from_letter(c)
                .ok_or_else(|| syntax(format!("{c:?} on rank {} is no man", rank + 1)))?;
            let color = if c.is_ascii_uppercase() { Color::White } else { Color::Black };
            board.toggle(color, role, Square::at(8 * rank + file));
            file += 1;
            // The mark of a promoted man.
            letters.next_if_eq(&'~');
        }
        if file != 8 {
            return Err(syntax(format!("rank {} has {file} squares, not 8", rank + 1)));
        }
    }
    Ok(board)
}

fn read_castling(field: &str) -> Result<&str, PositionError> {
    let is_right = |c: char| matches!(c.to_ascii_lowercase(), 'k' | 'q' | 'a'..='h');
    if is_dash(field) {
        return Ok("");
    } else if field.chars().all(is_right) {
        return Ok(field);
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
/// and `fmvn`. `tail` starts at the semicolon that ends the first operation.
fn read_counters<'a>(
    fields: impl Iterator<Item = &'a str>,
    tail: &str,
) -> Result<(u32, u32), PositionError> {
    const NAMES: [&str; 2] = ["clock", "move number"];
    let starts_operation = |field: &str| {
        field.starts_with('#')
            || field.len() > 1 && field.starts_with(|c: char| c.is_ascii_alphabetic())
    };
    let follows = |extra: &str| syntax(format!("{extra:?} follows its last field"));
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
        // Without a semicolon, an unknown word is likelier a mistyped counter than an operation.
        let is_known =
            |field: &str| !tail.is_empty() || field.starts_with('#') || OPCODES.contains(&field);
        if let Some(field) = fields.next_if(|field| !starts_operation(field) || !is_known(field)) {
            set(which, field)?;
        }
    }
    if let Some(extra) =
        fields.peek().filter(|field| !starts_operation(field) || field.contains('/'))
    {
        return Err(follows(extra));
    }
    let mut operate = |words: &mut dyn Iterator<Item = &str>| {
        let counter = |word: &str| ["hmvc", "fmvn"].iter().position(|opcode| *opcode == word);
        match words.next() {
            Some(board) if board.matches('/').count() == 7 => return Err(follows(board)),
            Some(comment) if comment.starts_with('#') => return Ok(()),
            opcode => opcode
                .and_then(counter)
                .map_or(Ok(()), |which| set(which, words.next().unwrap_or("")))?,
        }
        match words
            .take_while(|word| !word.starts_with(QUOTES))
            .find(|word| counter(word).is_some())
        {
            Some(opcode) => Err(syntax(format!("a semicolon is missing before {opcode}"))),
            None => Ok(()),
        }
    };
    operate(&mut fields)?;
    for operation in operations(tail) {
        operate(&mut operation.split(is_separator).filter(|word| !word.is_empty()))?;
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

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::option;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;
    use crate::testing::seeded;

    const BOARD: &str = "8/8/8/8/8/3K4/8/4k3";

    fn read(form: &str) -> Result<String, String> {
        let position = form.replace('@', BOARD).parse::<Position>();
        position.map(|position| position.to_string()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_fen_is_read_however_it_is_pasted() {
        for form in [
            "@ w",
            "@ w -",
            "@ w KQkq",
            "@ w e6",
            "@ w 0 1",
            "@ w - 0 1",
            "@ w - - 0",
            "8/8/8/8/8/3K~4/8/4k~3 w",
            "https://lichess.org/analysis/antichess/@_w_-_-_0_1?color=black#3",
            "https://lichess.org/analysis/@%20w%20-%20-%200%201",
            "lichess.org/editor/@_w_-_-_0_1?variant=antichess&color=white",
            "http://www.lichess.org/editor/@",
            "https://lichess.org/editor?variant=antichess&fen=8%2F8%2F8%2F8%2F8%2F3K4%2F8%2F4k3+w+-+-",
            "@ W - -",
            "@ w KQkq e6 0 0",
            "@_w_-_-_0_1",
            "@\tw\t-\t-\t0\t1\t",
            "  \"@  w - - 0 1\" ",
            "\u{feff}“@\u{a0}w – – 0 1”",
            "[FEN \"@ w - - 0 1\"]",
            "@ w - - bm Kd2; id \"one; two\";",
            "@ w - - c0 \"not; hmvc 7\"; id \"a/b\"",
            "@ w - - 0 1 # two kings",
        ] {
            assert_eq!(read(form), Ok(format!("{BOARD} w - - 0 1")), "{form}");
        }
    }

    #[test]
    fn epd_operations_set_the_counters() {
        for form in [
            "@ b - - 99 80",
            "@ b - 99 80",
            "@ b - - hmvc 99; fmvn 80;",
            "@ b - - id x; fmvn 80; hmvc 99",
        ] {
            assert_eq!(read(form), Ok(format!("{BOARD} b - - 99 80")), "{form}");
        }
    }

    #[test]
    fn what_is_no_position_gets_its_reason() {
        for (form, reason) in [
            ("", "empty"),
            ("@", "side to move is missing"),
            ("@ white", "not w or b"),
            ("@ w 7", "castling"),
            ("@ w - 7", "en passant"),
            ("8/8/8/8/8/~3K4/8/4k3 w", "'~' on rank 3"),
            ("https://lichess.org/q7ZvsdUF#12", "holds none"),
            ("https://lichess.org/analysis/antichess", "holds none"),
            ("@ w - e9", "en passant"),
            ("@ w - - -1 1", "clock"),
            ("@ w - - 99999999999 1", "clock"),
            ("@ w - - O 1", "clock"),
            ("@ w - - 0 1 2", "follows its last field"),
            ("@ w - - 0 1 @ b", "follows its last field"),
            ("@ w - - 0 1;@ b", "follows its last field"),
            ("@/8 w", "has 9"),
            ("@1 w", "rank 1 has 9 squares"),
            ("8/8/8/8/8/3X4/8/4k3 w", "'X' on rank 3"),
            ("8/8/8/8/8/8/8/8 w", "the board is empty"),
            ("P7/8/8/8/8/8/8/k7 w", "a8 holds a pawn"),
            ("8/8/8/8/Pp6/8/N7/8 b - a3", "a2 is occupied"),
        ] {
            assert!(read(form).is_err_and(|error| error.contains(reason)), "{:?}", read(form));
        }
    }

    /// The positions that are read from a FEN with a few characters added, dropped or changed.
    fn mangled() -> impl Strategy<Value = Position> {
        let letter = select(Vec::from_iter("pPkKnq/12890 \t_-wb;\"#a36é\u{0}".chars()));
        let edit = (any::<Index>(), 0..2usize, option::of(letter));
        vec(edit, 1..4).prop_filter_map("it is refused", |edits| {
            let mut text = Vec::from_iter("r7/8/8/8/pPp5/8/8/K7 b - b3 0 1 hmvc 0;".chars());
            for (at, dropped, added) in edits {
                let at = at.index(text.len());
                text.splice(at..at + dropped, added);
            }
            String::from_iter(text).parse().ok()
        })
    }

    proptest! {
        #![proptest_config(seeded(10_000))]

        #[test]
        fn a_mangled_fen_is_refused_or_read_as_a_position_that_prints_back(position in mangled()) {
            prop_assert_eq!(position.to_string().parse(), Ok(position));
        }
    }

    #[test]
    fn a_mistyped_clock_is_never_read_as_zero() {
        for counters in ["l00 90", "lO 90", "ce 3 hmvc 99;", "bm Kd2; ce 3 hmvc 99"] {
            let fen = format!("8/8/8/3K4/8/8/8/5r2 b - - {counters}");
            assert!(matches!(fen.parse::<Position>(), Err(PositionError::Syntax(_))), "{fen}");
        }
    }
}
