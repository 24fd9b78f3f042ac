//! The chess demolition derby: every piece moves at random and fights for itself.

use std::collections::BTreeMap;

use fastrand::Rng;
use rayon::prelude::*;

pub(crate) const PIECES: usize = 32;
const MAX_TURNS: u32 = 1000;

/// File and rank, from 0.
type Square = (i8, i8);

const LINES: [Square; 8] = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
const LEAPS: [Square; 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    King,
    Queen,
    Rook,
    Bishop,
    Knight,
    Pawn,
}

use Role::{Bishop, King, Knight, Pawn, Queen, Rook};

impl Role {
    fn letter(self) -> char {
        ['K', 'Q', 'R', 'B', 'N', 'P'][self as usize]
    }

    pub(crate) fn name(self) -> &'static str {
        ["king", "queen", "rook", "bishop", "knight", "pawn"][self as usize]
    }
}

/// One of the 32 pieces, known by where it starts: 0 is on a1, and 31 on h8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece(usize);

impl Piece {
    pub(crate) fn all() -> impl Iterator<Item = Piece> {
        (0..PIECES).map(Piece)
    }

    fn is_white(self) -> bool {
        self.0 < PIECES / 2
    }

    fn home(self) -> Square {
        ((self.0 % 8) as i8, [0, 1, 6, 7][self.0 / 8])
    }

    pub(crate) fn color_name(self) -> &'static str {
        if self.is_white() { "white" } else { "black" }
    }

    pub(crate) fn home_name(self) -> String {
        let (file, rank) = self.home();
        format!("{}{}", char::from(b'a' + file as u8), rank + 1)
    }

    pub(crate) fn starting_role(self) -> Role {
        match self.home() {
            (_, 1 | 6) => Pawn,
            (file, _) => [Rook, Knight, Bishop, Queen, King, Bishop, Knight, Rook][file as usize],
        }
    }
}

pub(crate) struct Derby {
    rng: Rng,
    turn: u32,
    /// By rank, then file.
    board: [[Option<Piece>; 8]; 8],
    /// For each piece, where it stands, or stood when it was captured.
    squares: [Square; PIECES],
    roles: [Role; PIECES],
}

impl Derby {
    pub(crate) fn new(seed: u64) -> Derby {
        let mut derby = Derby {
            // Forking mixes the seed, so that consecutive seeds give unrelated games.
            rng: Rng::with_seed(seed).fork(),
            turn: 0,
            board: [[None; 8]; 8],
            squares: [(0, 0); PIECES],
            roles: [Pawn; PIECES],
        };
        Piece::all().for_each(|piece| derby.put(piece, piece.starting_role(), piece.home()));
        derby
    }

    /// The number of turns played.
    pub(crate) fn turn(&self) -> u32 {
        self.turn
    }

    pub(crate) fn role(&self, piece: Piece) -> Role {
        self.roles[piece.0]
    }

    pub(crate) fn survivors(&self) -> impl Iterator<Item = Piece> {
        Piece::all().filter(|&piece| self.stands(piece))
    }

    /// The board from the eighth rank down.
    pub(crate) fn rows(&self) -> Vec<String> {
        let letter = |piece: &Option<Piece>| piece.map_or(' ', |piece| self.role(piece).letter());
        self.board.iter().rev().map(|rank| rank.iter().map(letter).collect()).collect()
    }

    /// Plays one turn, or returns false if the derby is over.
    pub(crate) fn advance(&mut self) -> bool {
        let mut order: Vec<_> = self.survivors().collect();
        if order.len() == 1 || self.turn == MAX_TURNS {
            return false;
        }
        self.turn += 1;
        self.rng.shuffle(&mut order);
        for piece in order {
            if self.stands(piece) {
                self.move_at_random(piece);
            }
        }
        true
    }

    fn stands(&self, piece: Piece) -> bool {
        self.at(self.squares[piece.0]) == Some(piece)
    }

    fn at(&self, (file, rank): Square) -> Option<Piece> {
        self.board[rank as usize][file as usize]
    }

    fn put(&mut self, piece: Piece, role: Role, (file, rank): Square) {
        self.board[rank as usize][file as usize] = Some(piece);
        self.squares[piece.0] = (file, rank);
        self.roles[piece.0] = role;
    }

    fn move_at_random(&mut self, piece: Piece) {
        // Any neighbour can be captured, so no piece is ever without a move.
        let targets = self.targets(piece);
        let to = targets[self.rng.usize(..targets.len())];
        let role = match (self.role(piece), to) {
            (Pawn, (_, 0 | 7)) => [Queen, Rook, Bishop, Knight, King][self.rng.usize(..5)],
            (role, _) => role,
        };
        let (file, rank) = self.squares[piece.0];
        self.board[rank as usize][file as usize] = None;
        self.put(piece, role, to);
    }

    fn targets(&self, piece: Piece) -> Vec<Square> {
        let from = self.squares[piece.0];
        let ahead = if piece.is_white() { 1 } else { -1 };
        let (steps, reach): (&[Square], _) = match self.role(piece) {
            King => (&LINES, 1),
            Queen => (&LINES, 7),
            Rook => (&LINES[..4], 7),
            Bishop => (&LINES[4..], 7),
            Knight => (&LEAPS, 1),
            Pawn => (&[(0, ahead)], if from == piece.home() { 2 } else { 1 }),
        };
        let mut targets = Vec::with_capacity(27);
        for &step in steps {
            for to in ray(from, step).take(reach) {
                targets.push(to);
                if self.at(to).is_some() {
                    break;
                }
            }
        }
        if self.role(piece) == Pawn {
            let diagonals = [-1, 1].into_iter().filter_map(|side| ray(from, (side, ahead)).next());
            targets.extend(diagonals.filter(|&to| self.at(to).is_some()));
        }
        targets
    }
}

fn ray((file, rank): Square, (right, up): Square) -> impl Iterator<Item = Square> {
    (1..8)
        .map(move |steps| (file + steps * right, rank + steps * up))
        .take_while(|(file, rank)| (0..8).contains(file) && (0..8).contains(rank))
}

/// The results of many derbies.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    /// For each of [`Piece::all`], the games that it won, alone or not.
    pub(crate) wins: [u64; PIECES],
    /// Games that ended with several pieces standing.
    pub(crate) shared: u64,
    /// How many games lasted each number of turns.
    pub(crate) lengths: BTreeMap<u32, u64>,
}

impl Tally {
    /// Plays the derbies of `first_seed` and the seeds after it, on all cores.
    pub(crate) fn of(games: u64, first_seed: u64) -> Tally {
        let seeds = (0..games).into_par_iter().map(|game| first_seed.wrapping_add(game));
        seeds.fold(Tally::default, Tally::with_game).reduce(Tally::default, Tally::merged)
    }

    fn with_game(mut self, seed: u64) -> Tally {
        let mut derby = Derby::new(seed);
        while derby.advance() {}
        derby.survivors().for_each(|piece| self.wins[piece.0] += 1);
        self.shared += u64::from(derby.survivors().count() > 1);
        *self.lengths.entry(derby.turn).or_default() += 1;
        self
    }

    fn merged(mut self, other: Tally) -> Tally {
        self.wins.iter_mut().zip(other.wins).for_each(|(wins, more)| *wins += more);
        self.shared += other.shared;
        for (turns, games) in other.lengths {
            *self.lengths.entry(turns).or_default() += games;
        }
        self
    }

    pub(crate) fn games(&self) -> u64 {
        self.lengths.values().sum()
    }

    pub(crate) fn mean_turns(&self) -> f64 {
        let turns = self.lengths.iter().map(|(&turns, &games)| f64::from(turns) * games as f64);
        turns.sum::<f64>() / self.games() as f64
    }

    /// The fewest turns within which this share of the games ended.
    pub(crate) fn turns_within(&self, share: f64) -> u32 {
        let wanted = share * self.games() as f64;
        let mut ended = 0;
        let found = self.lengths.iter().find(|(_, games)| {
            ended += **games;
            ended as f64 >= wanted
        });
        found.map_or(0, |(&turns, _)| turns)
    }
}

#[cfg(test)]
mod tests;
