//! Puts tokens together as games.

use std::cell::Cell;

use antitb_rules::{Fen, Position, Rules};
use bstr::ByteSlice;

use super::castling::Castling;
use super::game::{Comment, Game, Node, Step};
use super::lichess_json;
use super::notation::{self, numbered};
use super::tokens::{State, Token, Tokens};

/// Room for this many spares most games the copying as they grow.
const USUAL_PLIES: usize = 100;
const MAX_NESTING: usize = 200;
const MAX_LINE_PLIES: usize = 2000;
pub const MAX_GAME_MOVES: usize = 500_000;

/// A game that cannot be read at all.
#[derive(Debug)]
pub struct Unreadable {
    pub row: u64,
    pub reason: String,
}

const OTHER_VARIANT: &str = "its Variant is";

impl Unreadable {
    pub fn is_other_variant(&self) -> bool {
        self.reason.starts_with(OTHER_VARIANT)
    }
}

/// Keeps the Variant of a game that was written as Antichess, for lichess to read.
pub(super) const SOURCE_VARIANT: &str = "SourceVariant";

/// The next game. One without a position of its own begins at `start`.
pub(super) fn next_game(tokens: &mut Tokens, start: Position) -> Option<Result<Game, Unreadable>> {
    Reader::new(start).read(tokens)
}

/// The games of a text that is in memory.
pub fn games(text: &[u8], start: Position) -> Vec<Result<Game, Unreadable>> {
    first_games(text, start, usize::MAX)
}

/// At most so many of them.
pub fn first_games(text: &[u8], start: Position, most: usize) -> Vec<Result<Game, Unreadable>> {
    let has_seen_end = Cell::new(false);
    let mut tokens = Tokens::new(text, State::START, &has_seen_end);
    std::iter::from_fn(|| next_game(&mut tokens, start)).take(most).collect()
}

/// The game that the value of `--line` gives, which may have no move.
pub fn argument(text: &str, start: Position) -> Result<Game, Unreadable> {
    let mut games = games(text.replace(['\n', '\r'], " ").as_bytes(), start).into_iter();
    let game = games.next().unwrap_or_else(|| Ok(Reader::new(start).game))?;
    match games.next() {
        Some(_) => Err(Unreadable { row: 1, reason: "moves follow the end of the line".into() }),
        None => Ok(game),
    }
}

fn read_json(json: &[u8], start: Position, row: u64) -> Result<Game, Unreadable> {
    let game = lichess_json::as_pgn(json).and_then(|pgn| {
        let game = first_games(pgn.as_bytes(), start, 1).pop().expect("it has a tag");
        game.map_err(|fault| fault.reason)
    });
    game.map(|game| Game { row, ..game }).map_err(|reason| Unreadable { row, reason })
}

/// Reads one game.
struct Reader {
    game: Game,
    current: usize,
    /// Where each open variation was left.
    outer: Vec<usize>,
    /// The comments and NAGs of a variation that has no move yet. They belong to its first.
    preface: Option<(Vec<Comment>, Vec<u8>)>,
    /// Brackets that were opened after a fault or a null move.
    skipped_depth: usize,
    /// The text of a variation from its null move on. No game can go so, and it becomes a comment.
    threat: Option<Vec<u8>>,
    has_moves: bool,
    is_numbered: bool,
    /// The number before the first move, which need not be that of the FEN.
    first_number: Option<(u32, bool)>,
    awaits_move: bool,
    /// A position has begun this row, and the game ends with it.
    is_one_row: bool,
    /// The letters of its FEN, which count only in a variant that has castling.
    castling_letters: String,
    fault: Option<Unreadable>,
}

impl Reader {
    fn new(start: Position) -> Reader {
        let mut game = Game::new(start);
        game.nodes.reserve(USUAL_PLIES);
        Reader {
            game,
            current: 0,
            outer: Vec::new(),
            preface: None,
            skipped_depth: 0,
            threat: None,
            has_moves: false,
            is_numbered: false,
            first_number: None,
            awaits_move: false,
            is_one_row: false,
            castling_letters: "KQkq".into(),
            fault: None,
        }
    }

    fn read(mut self, tokens: &mut Tokens) -> Option<Result<Game, Unreadable>> {
        let mut blank_rows = 0;
        loop {
            let (row, before) = (tokens.state.row, tokens.clone());
            let Some(token) = tokens.next() else { break };
            let is_nested = self.outer.len() + self.skipped_depth > 0;
            match token {
                Token::RowEnd => {
                    blank_rows += 1;
                    if self.is_one_row
                        || self.has_moves && !self.goes_on_after_row(tokens, is_nested)
                    {
                        break;
                    }
                    continue;
                }
                // Tags that repeat belong to the next game, even if this one has no move.
                Token::Tag(name, _)
                    if self.has_moves
                        || (blank_rows > 1 || name.eq_ignore_ascii_case("FEN"))
                            && self.has_tag(name) =>
                {
                    *tokens = before;
                    break;
                }
                Token::Json(json) if self.game.row == 0 => {
                    return Some(read_json(json, self.game.nodes[0].position, row));
                }
                Token::Json(_) => {
                    *tokens = before;
                    break;
                }
                Token::Position(_) if self.has_moves => {
                    *tokens = before;
                    break;
                }
                Token::Result(result) if !is_nested => {
                    self.game.result = result;
                    while let Some(Token::Comment(text)) = tokens.peek() {
                        self.game.nodes[self.current]
                            .comments
                            .push(text.trim_with(char::is_whitespace).into());
                        tokens.next();
                    }
                    if self.game.row > 0 {
                        break;
                    }
                }
                Token::Move(word) if is_nested && notation::is_null_move(word) => {
                    self.threat.get_or_insert_default().extend([b" ", word].concat());
                }
                token if self.threat.is_some() => {
                    let text = &before.rest[..before.rest.len() - tokens.rest.len()];
                    self.take_in_threat(token, text, row);
                }
                token => self.take(token, row),
            }
            blank_rows = 0;
        }
        if !self.outer.is_empty() {
            self.fail(self.game.row, "a ( is never closed".into());
        }
        (self.game.row > 0).then(|| self.fault.map_or(Ok(self.game), Err))
    }

    fn has_tag(&self, name: &str) -> bool {
        self.game.tags.iter().take(100).any(|tag| tag.0 == name)
    }

    /// Whether the next row holds more of this game. Without tags a row is a line of its own,
    /// unless its move numbers or its brackets show that it was only wrapped.
    fn goes_on_after_row(&self, tokens: &Tokens, is_nested: bool) -> bool {
        let mut row = tokens.clone().take_while(|token| *token != Token::RowEnd);
        let is_pgn = !self.game.tags.is_empty();
        let start = &self.game.nodes[0].position;
        let first_number = self
            .first_number
            .unwrap_or((start.move_number(), start.turn() == antitb_rules::Color::Black));
        let mut moves = 0;
        loop {
            match row.next() {
                Some(Token::Number(number, is_black)) => {
                    let starts_anew = moves == 0 && (number, is_black) == first_number;
                    let is_alternative = is_nested && self.current == 0 && self.fault.is_none();
                    return if starts_anew { is_alternative } else { is_pgn || self.is_numbered };
                }
                Some(Token::Move(_)) if moves < 2 => moves += 1,
                Some(Token::Comment(_) | Token::Nag(_)) => {}
                Some(Token::Open | Token::Close | Token::Result(_)) if moves == 0 => return true,
                Some(Token::Result(_)) if moves == 1 && self.is_numbered => return true,
                _ => {
                    return is_pgn
                        || self.awaits_move
                        || moves == 0
                        || is_nested && self.is_numbered;
                }
            }
        }
    }

    fn fail(&mut self, row: u64, reason: String) {
        self.fault.get_or_insert(Unreadable { row, reason });
    }

    fn take(&mut self, token: Token, row: u64) {
        if self.game.row == 0 && !matches!(token, Token::Comment(_) | Token::Nag(_)) {
            self.game.row = row;
        }
        if let (Token::Number(number, is_black), false) = (&token, self.has_moves) {
            self.first_number = Some((*number, *is_black));
        }
        self.has_moves |= matches!(token, Token::Move(_));
        self.awaits_move = matches!(token, Token::Number(..));
        self.is_numbered |= self.awaits_move;
        if let Err(reason) = self.apply(token) {
            self.fail(row, reason);
        }
    }

    fn take_in_threat(&mut self, token: Token, text: &[u8], row: u64) {
        match token {
            Token::Close if self.skipped_depth == 0 => {
                let threat = self.threat.take().unwrap_or_default();
                self.take(Token::Comment(&threat), row);
                return self.take(token, row);
            }
            Token::Close => self.skipped_depth -= 1,
            Token::Open => self.skipped_depth += 1,
            Token::Fault(_) => self.take(token, row),
            _ => {}
        }
        let text = text.trim_ascii().iter().filter(|byte| !b"{}".contains(byte));
        self.threat.get_or_insert_default().extend(b" ".iter().chain(text));
    }

    fn apply(&mut self, token: Token) -> Result<(), String> {
        match token {
            Token::Open if self.fault.is_some() => self.skipped_depth += 1,
            Token::Close if self.skipped_depth > 0 => self.skipped_depth -= 1,
            Token::Close => {
                self.end_preface();
                self.current = self.outer.pop().ok_or("a ) closes nothing")?;
            }
            Token::Tag(name, value) => self.tag(name, value)?,
            Token::Position(fen) => {
                self.is_one_row = true;
                self.set_start(fen)?;
            }
            _ if self.fault.is_some() => {}
            Token::Open => self.open()?,
            Token::Move(word) => self.play(&word.to_str_lossy())?,
            Token::Nag(nag) => match &mut self.preface {
                Some((_, nags)) => nags.push(nag),
                None => self.game.nodes[self.current].nags.push(nag),
            },
            Token::Comment(text) => {
                let comment = text.trim_with(char::is_whitespace).into();
                match &mut self.preface {
                    Some((comments, _)) => comments.push(comment),
                    None => self.game.nodes[self.current].comments.push(comment),
                }
            }
            Token::Fault(reason) => return Err(reason.into()),
            Token::Number(..) | Token::Result(_) | Token::RowEnd | Token::Json(_) => {}
        }
        Ok(())
    }

    fn tag(&mut self, name: &str, value: &[u8]) -> Result<(), String> {
        let is = |known: &str| name.eq_ignore_ascii_case(known);
        let result = if is("FEN") {
            self.set_start(value)
        } else if is(SOURCE_VARIANT) || is("Variant") && !self.has_tag(SOURCE_VARIANT) {
            self.set_variant(&value.to_str_lossy())
        } else {
            Ok(())
        };
        self.game.tags.push((name.into(), value.into()));
        result
    }

    fn set_start(&mut self, fen: &[u8]) -> Result<(), String> {
        let fen = Fen::read(&fen.to_str_lossy()).map_err(|error| error.to_string())?;
        (self.game.nodes[0].position, self.castling_letters) = (fen.position, fen.castling);
        self.set_castling();
        Ok(())
    }

    fn set_variant(&mut self, name: &str) -> Result<(), String> {
        let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        (self.game.rules, self.game.has_castling) = match letters
            .to_ascii_lowercase()
            .trim_end_matches("960")
            .trim_end_matches("chess")
        {
            "anti" => (Some(Rules::Lichess), false),
            "giveaway" | "wild26" | "w26" => (Some(Rules::Lichess), true),
            "suicide" => (Some(Rules::Fics), false),
            "losing" | "fromposition" => (None, false),
            _ if letters.is_empty() => (None, false),
            _ => return Err(format!("{OTHER_VARIANT} {}, not antichess", notation::quoted(name))),
        };
        self.set_castling();
        Ok(())
    }

    fn set_castling(&mut self) {
        let start = &mut self.game.nodes[0];
        let letters = if self.game.has_castling { &self.castling_letters } else { "" };
        start.castling = Castling::new(&start.position, letters);
    }

    /// A variation without a move speaks of the position that it starts from.
    fn end_preface(&mut self) {
        let (comments, _) = self.preface.take().unwrap_or_default();
        self.game.nodes[self.current].comments.extend(comments);
    }

    fn open(&mut self) -> Result<(), String> {
        self.end_preface();
        self.preface = Some(Default::default());
        let left = self.current;
        self.outer.push(left);
        self.current = self.game.nodes[left].parent;
        if self.outer.len() > MAX_NESTING {
            return Err(format!("variations are nested more than {MAX_NESTING} deep"));
        }
        if left == 0 { Err("a variation comes before any move".into()) } else { Ok(()) }
    }

    fn play(&mut self, word: &str) -> Result<(), String> {
        let (id, parent) = (self.game.nodes.len(), &self.game.nodes[self.current]);
        if parent.ply >= MAX_LINE_PLIES {
            return Err(format!("a line is longer than {MAX_LINE_PLIES} plies"));
        }
        if id > MAX_GAME_MOVES {
            return Err(format!("it has more than {MAX_GAME_MOVES} moves"));
        }
        let (mut position, mut castling) = (parent.position, parent.castling);
        let step = match parent.step {
            Step::Illegal(_) | Step::Castles(_) | Step::Unreached => Step::Unreached,
            _ => match notation::read(&position, word) {
                Ok(m) => {
                    position = position.after(m);
                    castling = castling.after(m, &position);
                    Step::Legal(m)
                }
                Err(_) if notation::is_castling(word) && castling.is_open_to_mover(&position) => {
                    Step::Castles(numbered(&position, word))
                }
                Err(reason) => Step::Illegal(format!("{} {reason}", numbered(&position, word))),
            },
        };
        let mut node = Node::new(self.current, parent.ply + 1, step, position, castling);
        // A move that cannot be played is never written, and its comments would go with it.
        if node.mv().is_none() {
            self.end_preface();
        }
        (node.preface, node.nags) = self.preface.take().unwrap_or_default();
        self.game.nodes.push(node);
        self.game.nodes[self.current].children.push(id);
        self.current = id;
        Ok(())
    }
}
