//! Checks a proof by playing it out with shakmaty's moves. Of the rest of antitb it uses only the
//! file's decoder and the tables: it has rules of its own for every way in which a game ends.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};

use antitb_proof::format::{Edges, Node};
use antitb_proof::{MAX_PLIES, Proof, Root};
use antitb_rules::{Line, Material, Move, Rules, Value, Wdl, interop};
use antitb_tables::{Error, Tablebase};
use shakmaty::variant::Antichess;
use shakmaty::zobrist::Zobrist128;
use shakmaty::{Bitboard, Color, EnPassantMode, Position as _};

const CLOCK_LIMIT: u32 = 100;

/// What is wrong at the end of a line.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the proof cannot be read here")]
    Unreadable,
    #[error("the proof goes on with {0}, which is not legal")]
    IllegalMove(Move),
    #[error("this defence has no answer")]
    Unanswered,
    #[error("the proof has {found} moves here, and should have {needed}")]
    MoveCount { found: usize, needed: usize },
    #[error("the proof says that the game is over, and it is not")]
    NotOver,
    #[error("the game is over, and under {0} rules it is not won")]
    NotWon(Rules),
    #[error("the proof says that a table wins, and for the side to move it gives a {0}")]
    NoTableWin(Wdl),
    #[error("the proof says that a table wins, and no table has so many men")]
    TooManyMen,
    #[error("the table's win takes {0} plies, which is more than the proof says")]
    SlowTableWin(u32),
    #[error("the fifty-move rule draws the game")]
    ClockOverrun,
    #[error("the game is drawn, because no man can ever be captured")]
    Dead,
    #[error("the proof says that a table wins, and that table overlooks lichess's dead positions")]
    TableOverlooksDeath,
    #[error("the position repeats, so the proof has a cycle")]
    Cycle,
    #[error("the game can be drawn by threefold repetition")]
    Repetition,
    #[error("the line is longer than {MAX_PLIES} plies")]
    TooLong,
    #[error("the file misstates {0}")]
    Misstated(&'static str),
    /// No fault of the proof.
    #[error(transparent)]
    Table(Error),
}

#[derive(Debug)]
pub struct Refusal {
    pub line: Line,
    pub fault: Fault,
}

/// A position for the purpose of repetition.
type Signature = (shakmaty::Board, shakmaty::Color, Option<shakmaty::Square>);

fn signature(position: &Antichess) -> Signature {
    (position.board().clone(), position.turn(), position.ep_square(EnPassantMode::Legal))
}

struct Checker<'a> {
    proof: &'a Proof,
    root: &'a Root,
    tables: &'a Tablebase,
    listed_tables: BTreeSet<Material>,
    /// The moves that lead to the position at hand, and on a fault to the fault.
    moves: Vec<Move>,
    /// The position before each of them.
    earlier: Vec<Antichess>,
    /// The longest line of each node that has been checked at clock 0. There, nothing can repeat
    /// and no time has been used, so one check holds for every path.
    sound: HashMap<(Zobrist128, u32), u32>,
    positions: u64,
    trusts_missing_tables: bool,
    first_missing: Option<Error>,
}

/// Checks that `root.winner` wins by force, and that the file states its size and tables rightly.
pub fn check(proof: &Proof, root: &Root, tables: &Tablebase) -> Result<(), Box<Refusal>> {
    run(proof, root, tables, false).map(drop)
}

/// Like [`check`], but takes a leaf on trust if its table is missing. Gives the first such table.
pub fn check_with_tables_at_hand(
    proof: &Proof,
    tables: &Tablebase,
) -> Result<Option<Error>, Box<Refusal>> {
    run(proof, &proof.roots()[0], tables, true)
}

fn run(
    proof: &Proof,
    root: &Root,
    tables: &Tablebase,
    trusts_missing_tables: bool,
) -> Result<Option<Error>, Box<Refusal>> {
    let mut checker = Checker {
        proof,
        root,
        tables,
        listed_tables: proof.tables().iter().copied().collect(),
        moves: Vec::new(),
        earlier: Vec::new(),
        sound: HashMap::new(),
        positions: 0,
        trusts_missing_tables,
        first_missing: None,
    };
    checker.check_root().map_err(|fault| {
        Box::new(Refusal { line: Line { start: root.line.start, moves: checker.moves }, fault })
    })?;
    Ok(checker.first_missing)
}

impl Checker<'_> {
    fn check_root(&mut self) -> Result<(), Fault> {
        let mut position = interop::to_shakmaty(&self.root.line.start);
        for &m in &self.root.line.moves {
            self.check_game_goes_on(&position)?;
            let found = legal_moves(&position).into_iter().find(|legal| legal.0 == m);
            position = self.enter(&position, found.ok_or(Fault::IllegalMove(m))?.1);
        }
        let longest = self.check_node(&position, self.root.node)?;
        if (self.positions, longest) != (self.root.positions, self.root.longest) {
            return Err(Fault::Misstated("the size of the proof"));
        }
        Ok(())
    }

    fn enter(&mut self, position: &Antichess, m: shakmaty::Move) -> Antichess {
        self.moves.push(interop::our_move(m));
        self.earlier.push(position.clone());
        let mut next = position.clone();
        next.play_unchecked(m);
        next
    }

    /// The positions since the last capture or pawn move, latest first.
    fn recent(&self, position: &Antichess) -> impl Iterator<Item = &Antichess> {
        self.earlier.iter().rev().take(position.halfmoves() as usize)
    }

    fn check_game_goes_on(&self, position: &Antichess) -> Result<(), Fault> {
        if position.halfmoves() >= CLOCK_LIMIT {
            return Err(Fault::ClockOverrun);
        }
        if is_dead(position, self.proof.rules()) {
            return Err(Fault::Dead);
        }
        let repeats = |other: &&Antichess| signature(other) == signature(position);
        // The root itself is the first position of the proof.
        let in_proof = self.moves.len().saturating_sub(self.root.line.moves.len());
        if self.recent(position).take(in_proof).any(|other| repeats(&other)) {
            return Err(Fault::Cycle);
        }
        if self.recent(position).filter(repeats).count() >= 2 {
            return Err(Fault::Repetition);
        }
        Ok(())
    }

    /// Gives the length of the longest line.
    fn check_node(&mut self, position: &Antichess, node: u32) -> Result<u32, Fault> {
        let key = (position.halfmoves() == 0)
            .then(|| (position.zobrist_hash::<Zobrist128>(EnPassantMode::Legal), node));
        if let Some(&longest) = key.and_then(|key| self.sound.get(&key)) {
            return Ok(longest);
        }
        self.positions += 1;
        // Twice the stated size leaves room to find the real fault, and still bounds the work.
        if self.positions > 2 * self.root.positions + MAX_PLIES as u64 {
            return Err(Fault::Misstated("the size of the proof"));
        }
        if self.moves.len() > self.root.line.moves.len() + MAX_PLIES {
            return Err(Fault::TooLong);
        }
        let longest = match self.proof.nodes().get(node).ok_or(Fault::Unreadable)? {
            Node::Over => self.check_end(position).map(|()| 0),
            Node::Table { plies } => self.check_leaf(position, plies.into()).map(|()| 0),
            Node::Moves(edges) => self.check_moves(position, edges),
        }?;
        if let Some(key) = key {
            self.sound.insert(key, longest);
        }
        Ok(longest)
    }

    fn is_winners_turn(&self, position: &Antichess) -> bool {
        position.turn() == interop::their_color(self.root.winner)
    }

    fn check_moves(&mut self, position: &Antichess, edges: Edges<'_>) -> Result<u32, Fault> {
        self.check_game_goes_on(position)?;
        let legal = legal_moves(position);
        let mut steps = Vec::with_capacity(edges.len());
        for (m, child) in edges {
            let found = legal.iter().find(|legal| legal.0 == m).ok_or(Fault::IllegalMove(m))?;
            steps.push((found.1, child));
        }
        let mut needed = 1;
        if !self.is_winners_turn(position) {
            needed = legal.len();
            if let Some(open) = legal.iter().find(|m| steps.iter().all(|step| step.0 != m.1)) {
                self.moves.push(open.0);
                return Err(Fault::Unanswered);
            }
        }
        if steps.len() != needed {
            return Err(Fault::MoveCount { found: steps.len(), needed });
        }
        let mut longest = 0;
        for (m, child) in steps {
            let next = self.enter(position, m);
            longest = longest.max(1 + self.check_node(&next, child)?);
            self.moves.pop();
            self.earlier.pop();
        }
        Ok(longest)
    }

    fn check_end(&self, position: &Antichess) -> Result<(), Fault> {
        if !legal_moves(position).is_empty() {
            return Err(Fault::NotOver);
        }
        let (mover, other) = (position.us().count(), position.them().count());
        let rules = self.proof.rules();
        let mover_wins = mover < other || rules == Rules::Lichess && other > 0;
        let other_wins = !mover_wins && other < mover;
        let is_won = if self.is_winners_turn(position) { mover_wins } else { other_wins };
        if is_won { Ok(()) } else { Err(Fault::NotWon(rules)) }
    }

    fn check_leaf(&mut self, position: &Antichess, plies: u32) -> Result<(), Fault> {
        match self.check_table(position, plies) {
            Err(Fault::Table(error @ Error::Missing(_))) if self.trusts_missing_tables => {
                self.first_missing.get_or_insert(error);
                let is_in_time = position.halfmoves() + plies <= CLOCK_LIMIT;
                if is_in_time { Ok(()) } else { Err(Fault::ClockOverrun) }
            }
            result => result,
        }
    }

    fn check_table(&self, position: &Antichess, plies: u32) -> Result<(), Fault> {
        self.check_game_goes_on(position)?;
        let ours = interop::from_shakmaty(position);
        let wdl = self.tables.wdl(&ours);
        if let Err(Error::TooManyMen { .. }) = wdl {
            return Err(Fault::TooManyMen);
        }
        if self.proof.rules() == Rules::Lichess && may_die_short_of_stalemate(position) {
            return Err(Fault::TableOverlooksDeath);
        }
        let wdl = wdl.map_err(Fault::Table)?;
        if wdl != self.winning_result(position) {
            return Err(Fault::NoTableWin(wdl));
        }
        if !self.listed_tables.contains(&Material::of(&ours).table()) {
            return Err(Fault::Misstated("the tables that it needs"));
        }
        if position.halfmoves() + plies > CLOCK_LIMIT {
            return Err(Fault::ClockOverrun);
        }
        // That is all that a win at clock 0 means, and it needs no table of distances.
        if plies == CLOCK_LIMIT {
            return Ok(());
        }
        let distance = self.value(position)?.dtz.unsigned_abs();
        if position.halfmoves() + distance > CLOCK_LIMIT {
            return Err(Fault::ClockOverrun);
        }
        if distance > plies {
            return Err(Fault::SlowTableWin(distance));
        }
        // The table's win passes only through won positions with a shorter distance.
        for (place, other) in self.recent(position).enumerate() {
            if self.recent(position).take(place).any(|twin| signature(twin) == signature(other)) {
                let value = self.value(other)?;
                if value.wdl == self.winning_result(other) && value.dtz.unsigned_abs() < distance {
                    return Err(Fault::Repetition);
                }
            }
        }
        Ok(())
    }

    fn value(&self, position: &Antichess) -> Result<Value, Fault> {
        self.tables.value(&interop::from_shakmaty(position)).map_err(Fault::Table)
    }

    fn winning_result(&self, position: &Antichess) -> Wdl {
        if self.is_winners_turn(position) { Wdl::Win } else { Wdl::Loss }
    }
}

/// Whether the game goes on, with bishops on opposite colours and nothing that they could meet.
fn is_dead(position: &Antichess, rules: Rules) -> bool {
    let board = position.board();
    let pawns = if rules == Rules::Lichess { board.pawns() } else { Bitboard::EMPTY };
    if board.occupied() != board.bishops() | pawns {
        return false;
    }
    let keeps_to = |color: Color, squares: Bitboard| {
        let (men, forward) = (board.by_color(color), color.fold_wb(8, -8));
        men.intersects(board.bishops())
            && men.is_subset(squares)
            && (men & pawns).shift(forward).is_subset(pawns)
    };
    let are_apart = |light: Color| {
        keeps_to(light, Bitboard::LIGHT_SQUARES) && keeps_to(!light, Bitboard::DARK_SQUARES)
    };
    let moves = position.legal_moves();
    Color::ALL.into_iter().any(are_apart)
        && !moves.is_empty()
        && !moves.iter().any(|m| m.is_capture())
}

/// Whether the men suffice for a table's win that leads through a dead position. The winner would
/// block its last free pawn, with its bishops shut in by another, and wait to be stalemated.
fn may_die_short_of_stalemate(position: &Antichess) -> bool {
    position.board().material().iter().all(|men| men.pawn >= 2 && men.pawn + men.bishop >= 3)
}

// Kept apart, so that shakmaty's list is not on the stack at every ply.
#[inline(never)]
fn legal_moves(position: &Antichess) -> Vec<(Move, shakmaty::Move)> {
    if position.them().is_empty() {
        return Vec::new();
    }
    position.legal_moves().iter().map(|&m| (interop::our_move(m), m)).collect()
}
