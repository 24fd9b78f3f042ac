//! What the network sees of a move of White's: where it goes, the captures that it leads to, and how
//! free each side is after them.
//!
//! It looks at one capture that Black must make, at one other if Black has a choice, and at one that
//! White must make after the first.

use antitb_rules::Color::{self, Black, White};
use antitb_rules::{Move, Position, Role, Square, attacks};

use super::army::Army;
use super::boards::{Boards, View};
use super::features::{Features, NO_ROLE};

/// The first row of each of a move's features. Its origin, by role, whether it is attacked, and square.
const ORIGIN: usize = 0;
const DESTINATION: usize = ORIGIN + 6 * 2 * 64;
/// Black's capture, or else by role how many safe moves Black has.
const ANSWER: usize = DESTINATION + 6 * 2 * 64;
/// By role, White's captures and Black's offers. This and the next have rows for after a capture.
const OFFERS: usize = ANSWER + CAPTURES + 6 * 18;
/// White's offers and safe moves.
const FREEDOM: usize = OFFERS + 2 * 6 * 3 * 8;
/// The roles that it takes, that moves, and that takes back.
const ROLES: usize = FREEDOM + 2 * 8 * 18;
/// The role of Black's man that captures, and where it lands.
const TAKER: usize = ROLES + (6 + 1) * 6 * (6 + 1);
/// Each has a row for none and one for each kind of capture, and then as many for what follows.
const OTHER_CAPTURE: usize = TAKER + (6 + 1) * 64;
const RECAPTURE: usize = OTHER_CAPTURE + 2 + CAPTURES + AFTERMATHS;
pub(crate) const MOVE_ROWS: usize = RECAPTURE + 2 + CAPTURES + AFTERMATHS;
/// By the two roles, whether there is a choice, what can be taken back, and what else can be taken.
const CAPTURES: usize = 6 * 6 * 2 * 3 * 3;
/// By the captures and the offers of the side that has lost a man, and the other side's offers.
const AFTERMATHS: usize = 3 * 8 * 12;
/// By whether it is the origin or the destination, role and square.
pub(crate) const SQUARE_ROWS: usize = 2 * 6 * 64;

#[derive(Clone, Copy)]
pub(crate) struct MoveFeatures {
    pub(crate) rows: [u16; 11],
    pub(crate) squares: [u16; 2],
}

/// What later steps need to know of a move.
#[derive(Clone, Copy)]
struct Played {
    to: Square,
    role: u8,
    new_role: u8,
    /// The square that a pawn has passed, if it can be taken there.
    passed: u64,
}

#[derive(Clone, Copy)]
struct Capture {
    /// The place of the move that has led to it.
    mv: usize,
    /// The board after it.
    board: usize,
    victim: Square,
    landing: Square,
    lost: usize,
    taker: usize,
    /// About how many captures there were to choose from.
    choices: u32,
}

/// Finds the features of all of a position's moves, a step at a time.
pub(crate) struct Lookahead {
    boards: Box<Boards>,
    played: Vec<Played>,
    /// The places of the moves or captures that the next step is for.
    picked: Box<[u16; 512]>,
    captures: Vec<Capture>,
    pub(crate) moves: Vec<MoveFeatures>,
}

#[inline(always)]
fn up_to(most: usize, set: u64) -> usize {
    (set.count_ones() as usize).min(most)
}

impl Capture {
    /// Which of the [`CAPTURES`] it is, by the views of the side that made it and of the other.
    #[inline(always)]
    fn kind(&self, has_choice: bool, own: View, other: View) -> usize {
        let exposed = other.attacks & own.men;
        let recaptures =
            usize::from(exposed != 0) + usize::from(exposed & !self.landing.bit() != 0);
        let roles = 6 * self.lost + self.taker;
        ((2 * roles + usize::from(has_choice)) * 3 + recaptures) * 3
            + up_to(2, own.attacks & other.men)
    }

    /// Its two rows among those from `first` on.
    #[inline(always)]
    fn rows(&self, first: usize, has_choice: bool, boards: &Boards, color: Color) -> [u16; 2] {
        let (own, other) = (boards.view(self.board, color), boards.view(self.board, !color));
        let losers = 8 * up_to(2, other.attacks & own.men) + up_to(7, other.moves & own.attacks);
        let aftermath = 12 * losers + up_to(11, own.moves & other.attacks);
        [
            (first + 1 + self.kind(has_choice, own, other)) as u16,
            (first + 2 + CAPTURES + aftermath) as u16,
        ]
    }
}

/// The rows of [`OFFERS`] and [`FREEDOM`].
#[inline(always)]
fn mobility_rows(role: usize, forces: usize, white: View, black: View) -> [u16; 2] {
    let offers = ((6 * forces + role) * 3 + up_to(2, white.attacks & black.men)) * 8
        + up_to(7, black.moves & white.attacks);
    let freedom = (8 * forces + up_to(7, white.moves & black.attacks)) * 18
        + up_to(17, white.moves & !black.attacks);
    [(OFFERS + offers) as u16, (FREEDOM + freedom) as u16]
}

impl Lookahead {
    pub(crate) fn new() -> Lookahead {
        let (played, captures, moves) = Default::default();
        Lookahead { boards: Boards::new(), played, picked: Box::new([0; _]), captures, moves }
    }

    /// White must be to move.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        position: &Position,
        features: &Features,
        moves: impl Iterator<Item = Move>,
    ) {
        self.play(position, features, moves);
        let forcing = self.describe_moves();
        self.answer(features, forcing);
        let exposed = self.describe_answers(forcing);
        self.take_back(features, exposed);
    }

    #[inline(always)]
    fn play(
        &mut self,
        position: &Position,
        features: &Features,
        moves: impl Iterator<Item = Move>,
    ) {
        let (white, black) = (Army::of(position, White), Army::of(position, Black));
        let en_passant = position.en_passant().map_or(0, Square::bit);
        self.boards.clear();
        self.played.clear();
        self.moves.clear();
        for mv in moves {
            let (from, to) = (mv.from(), mv.to());
            let (role, captured) = (features.role_at(from), features.role_at(to));
            let (mut armies, mut new_role) =
                ([white.moved(from.bit(), to.bit()), black.without(to.bit())], role);
            let pawn = white.pawns & from.bit();
            if (pawn != 0) & (to.bit() & (en_passant | White.rank_mask(7)) != 0) {
                new_role = mv.promotion().map_or(role, |role| role as usize);
                armies[0] = white.without(pawn).with(Role::ALL[new_role], to.bit());
                armies[1] = armies[1].without(Black.advance(to.bit() & en_passant));
            }
            self.boards.push(armies);
            let passed =
                White.advance(pawn) & Black.advance(to.bit()) & attacks::pawns(Black, black.pawns);
            self.played.push(Played { to, role: role as u8, new_role: new_role as u8, passed });
            let is_attacked = (features.attacked >> from.index() & 1) as usize;
            let rows = [
                ORIGIN + 64 * (2 * role + is_attacked) + from.index(),
                DESTINATION + 64 * 2 * new_role + to.index(),
                ANSWER,
                OFFERS,
                FREEDOM,
                ROLES + (6 * captured + role) * 7 + NO_ROLE,
                TAKER + 64 * NO_ROLE + to.index(),
                OTHER_CAPTURE,
                OTHER_CAPTURE + 1 + CAPTURES,
                RECAPTURE,
                RECAPTURE + 1 + CAPTURES,
            ];
            let squares =
                [(64 * role + from.index()) as u16, (64 * (6 + new_role) + to.index()) as u16];
            self.moves.push(MoveFeatures { rows: rows.map(|row| row as u16), squares });
        }
        self.boards.look();
    }

    /// Fills in the rows as if no move forced a capture, and picks those that do.
    #[inline(always)]
    fn describe_moves(&mut self) -> usize {
        let mut count = 0;
        for (at, (played, MoveFeatures { rows, .. })) in
            self.played.iter().zip(&mut self.moves).enumerate()
        {
            let (white, black, role) =
                (self.boards.view(at, White), self.boards.view(at, Black), played.role.into());
            rows[2] =
                (ANSWER + CAPTURES + 18 * role + up_to(17, black.moves & !white.attacks)) as u16;
            [rows[3], rows[4]] = mobility_rows(role, 0, white, black);
            self.picked[count % 512] = at as u16;
            count += usize::from(black.attacks & white.men | played.passed != 0);
        }
        count
    }

    /// Makes one capture of Black's after each picked move, and then the other captures.
    #[inline(always)]
    fn answer(&mut self, features: &Features, count: usize) {
        self.captures.clear();
        let mut choices = 0;
        for at in 0..count {
            let mv = usize::from(self.picked[at]);
            let Played { to, passed, .. } = self.played[mv];
            let victims = self.victims(mv, Black) | if passed != 0 { to.bit() } else { 0 };
            let victim = if victims & to.bit() != 0 { to } else { Square::first_of(victims) };
            let (mut takers, mut landing) = (self.takers(mv, Black, victim), victim);
            if passed != 0 {
                takers = attacks::pawns(White, passed) & self.boards.army(mv, Black).pawns;
                landing = Square::first_of(passed);
            }
            self.moves[mv].rows[1] += 64 * u16::from(victim == to);
            let options = (takers | victims).count_ones() - 1;
            self.capture(
                features,
                mv,
                mv,
                Black,
                [Square::first_of(takers), victim, landing],
                options,
            );
            self.picked[choices % 512] = at as u16;
            choices += usize::from((options > 1) & (passed == 0));
        }
        for at in 0..choices {
            let Capture { mv, victim, choices, .. } = self.captures[usize::from(self.picked[at])];
            let last = |set: u64| Square::at(set.ilog2() as usize);
            let others = self.victims(mv, Black) ^ victim.bit();
            let victim = last(if others != 0 { others } else { victim.bit() });
            self.capture(
                features,
                mv,
                mv,
                Black,
                [last(self.takers(mv, Black, victim)), victim, victim],
                choices,
            );
        }
        self.boards.look();
    }

    /// Fills in the rows for Black's captures, of which `count` are first ones, and picks those that
    /// White must answer with another.
    #[inline(always)]
    fn describe_answers(&mut self, count: usize) -> usize {
        let mut exposed = 0;
        for (at, capture) in self.captures[..count].iter().enumerate() {
            let (white, black) =
                (self.boards.view(capture.board, White), self.boards.view(capture.board, Black));
            let rows = &mut self.moves[capture.mv].rows;
            rows[2] = (ANSWER + capture.kind(capture.choices > 1, black, white)) as u16;
            [rows[3], rows[4]] =
                mobility_rows(self.played[capture.mv].role.into(), 1, white, black);
            rows[5] -= (NO_ROLE - capture.taker) as u16;
            rows[6] = (TAKER + 64 * capture.taker + capture.landing.index()) as u16;
            self.picked[exposed % 512] = at as u16;
            exposed += usize::from(white.attacks & black.men != 0);
        }
        for capture in &self.captures[count..] {
            let rows = &mut self.moves[capture.mv].rows;
            [rows[7], rows[8]] =
                capture.rows(OTHER_CAPTURE, capture.choices > 2, &self.boards, Black);
        }
        exposed
    }

    /// Makes a capture of White's after each picked one, of another man than has just moved if it can.
    #[inline(always)]
    fn take_back(&mut self, features: &Features, count: usize) {
        let first = self.captures.len();
        for at in 0..count {
            let Capture { mv, board, landing, taker, .. } =
                self.captures[usize::from(self.picked[at])];
            let victims = self.victims(board, White);
            let others = victims & !landing.bit();
            let victim = Square::first_of(if others != 0 { others } else { victims });
            let takers = self.takers(board, White, victim);
            self.capture(
                features,
                mv,
                board,
                White,
                [Square::first_of(takers), victim, victim],
                (takers | victims).count_ones() - 1,
            );
            let lost = &mut self.captures[first + at].lost;
            *lost = if others != 0 { *lost } else { taker };
        }
        self.boards.look();
        for capture in &self.captures[first..] {
            let rows = &mut self.moves[capture.mv].rows;
            [rows[9], rows[10]] = capture.rows(RECAPTURE, capture.choices > 1, &self.boards, White);
        }
    }

    #[inline(always)]
    fn victims(&self, board: usize, color: Color) -> u64 {
        self.boards.view(board, color).attacks & self.boards.view(board, !color).men
    }

    #[inline(always)]
    fn takers(&self, board: usize, color: Color, victim: Square) -> u64 {
        let occupied = self.boards.view(board, White).men | self.boards.view(board, Black).men;
        self.boards.army(board, color).attackers(color, victim, occupied)
    }

    /// Adds the board after a capture. A pawn that reaches the last rank stays one.
    #[inline(always)]
    fn capture(
        &mut self,
        features: &Features,
        mv: usize,
        board: usize,
        color: Color,
        [origin, victim, landing]: [Square; 3],
        choices: u32,
    ) {
        let own = self.boards.army(board, color).moved(origin.bit(), landing.bit());
        let other = self.boards.army(board, !color).without(victim.bit());
        let board = self.boards.push(if color == White { [own, other] } else { [other, own] });
        let Played { to, new_role, .. } = self.played[mv];
        let role_at =
            |square| if square == to { new_role.into() } else { features.role_at(square) };
        self.captures.push(Capture {
            mv,
            board,
            victim,
            landing,
            lost: role_at(victim),
            taker: role_at(origin),
            choices,
        });
    }
}
