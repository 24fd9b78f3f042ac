//! The rules of Hex and Star, which differ in their board and in how stones are counted.

use std::cmp::Ordering;
use std::fmt;

use crate::grid::{Cell, Color, Grid};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rules {
    Hex { size: u8, swap: bool },
    Star,
}

/// A player, by who opened the game. A swap changes a player's colour but not the seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seat {
    First,
    Second,
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["first", "second"][*self as usize])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Move {
    Place(Cell),
    /// The second player takes over the first stone, and with it Black.
    Swap,
    Pass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Win(Color),
    Draw,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MoveError {
    #[error("{text:?} is no cell of this board; name a column and a row, such as {example}")]
    Unknown { text: String, example: String },
    #[error("{0} is occupied")]
    Occupied(String),
    #[error("the swap rule is off; --swap turns it on")]
    SwapIsOff,
    #[error("only the second move of a game can be a swap")]
    SwapOutOfTurn,
    #[error("Hex has no passing")]
    PassInHex,
    #[error("the first move must name a cell")]
    OpeningPass,
    #[error("the game is over")]
    Over,
}

#[derive(Debug)]
pub(crate) struct Game {
    rules: Rules,
    grid: Grid,
    stones: Vec<Option<Color>>,
    moves: Vec<Move>,
}

impl Game {
    pub(crate) fn new(rules: Rules) -> Game {
        let grid = match rules {
            Rules::Hex { size, .. } => Grid::hex(size),
            Rules::Star => Grid::star(),
        };
        Game { rules, stones: vec![None; grid.cells().len()], grid, moves: Vec::new() }
    }

    pub(crate) fn rules(&self) -> Rules {
        self.rules
    }

    pub(crate) fn stones(&self) -> &[Option<Color>] {
        &self.stones
    }

    pub(crate) fn moves(&self) -> &[Move] {
        &self.moves
    }

    pub(crate) fn empty_cells(&self) -> impl Iterator<Item = Cell> {
        self.grid.cells().filter(|&cell| self.stones[cell].is_none())
    }

    pub(crate) fn has_swap_rule(&self) -> bool {
        !matches!(self.rules, Rules::Hex { swap: false, .. })
    }

    fn swapped(&self) -> bool {
        self.moves.get(1) == Some(&Move::Swap)
    }

    pub(crate) fn turn(&self) -> Color {
        Color::ALL[(self.moves.len() - usize::from(self.swapped())) % 2]
    }

    pub(crate) fn seat(&self, color: Color) -> Seat {
        if (color == Color::Black) == self.swapped() { Seat::Second } else { Seat::First }
    }

    pub(crate) fn check(&self, m: Move) -> Result<(), MoveError> {
        match m {
            _ if self.outcome().is_some() => Err(MoveError::Over),
            Move::Place(cell) if self.stones[cell].is_some() => {
                Err(MoveError::Occupied(self.grid.name(cell)))
            }
            Move::Swap if !self.has_swap_rule() => Err(MoveError::SwapIsOff),
            Move::Swap if self.moves.len() != 1 => Err(MoveError::SwapOutOfTurn),
            Move::Pass if self.rules != Rules::Star => Err(MoveError::PassInHex),
            Move::Pass if self.moves.is_empty() => Err(MoveError::OpeningPass),
            _ => Ok(()),
        }
    }

    pub(crate) fn play(&mut self, m: Move) -> Result<(), MoveError> {
        self.check(m)?;
        if let Move::Place(cell) = m {
            self.stones[cell] = Some(self.turn());
        }
        self.moves.push(m);
        Ok(())
    }

    pub(crate) fn undo(&mut self) {
        if let Some(Move::Place(cell)) = self.moves.pop() {
            self.stones[cell] = None;
        }
    }

    pub(crate) fn outcome(&self) -> Option<Outcome> {
        let leader = self.leader(&self.stones);
        let over = match self.rules {
            Rules::Hex { .. } => leader.is_some(),
            Rules::Star => self.moves.ends_with(&[Move::Pass; 2]) || !self.stones.contains(&None),
        };
        over.then(|| leader.map_or(Outcome::Draw, Outcome::Win))
    }

    /// Who would win if the game ended with these stones. A full board always has a leader.
    pub(crate) fn leader(&self, stones: &[Option<Color>]) -> Option<Color> {
        match self.score(stones, Color::Black).cmp(&self.score(stones, Color::White)) {
            Ordering::Greater => Some(Color::Black),
            Ordering::Less => Some(Color::White),
            Ordering::Equal => None,
        }
    }

    /// In Star, the worth of a colour's stars. In Hex, 1 if it has joined its sides.
    pub(crate) fn score(&self, stones: &[Option<Color>], color: Color) -> u32 {
        let mut groups = self.grid.border_groups(stones, color);
        match self.rules {
            Rules::Hex { .. } => groups.any(|touched| color.hex_sides() & !touched == 0).into(),
            Rules::Star => groups.map(|touched| touched.count_ones().saturating_sub(2)).sum(),
        }
    }

    pub(crate) fn parse(&self, text: &str) -> Result<Move, MoveError> {
        match text.to_ascii_lowercase().as_str() {
            "swap" => Ok(Move::Swap),
            "pass" => Ok(Move::Pass),
            _ => self.grid.find(text).map(Move::Place).ok_or_else(|| MoveError::Unknown {
                text: text.chars().take(20).collect(),
                example: self.grid.name(self.stones.len() / 2),
            }),
        }
    }

    pub(crate) fn name(&self, m: Move) -> String {
        match m {
            Move::Place(cell) => self.grid.name(cell),
            Move::Swap => "swap".into(),
            Move::Pass => "pass".into(),
        }
    }

    pub(crate) fn draw(&self) -> String {
        let last = match self.moves.last() {
            Some(&Move::Place(cell)) => Some(cell),
            _ => None,
        };
        self.grid.draw(&self.stones, last)
    }
}

#[cfg(test)]
impl Game {
    pub(crate) fn after(rules: Rules, moves: &str) -> Game {
        let mut game = Game::new(rules);
        for text in moves.split_whitespace() {
            game.play(game.parse(text).unwrap()).unwrap();
        }
        game
    }
}

#[cfg(test)]
mod tests;
