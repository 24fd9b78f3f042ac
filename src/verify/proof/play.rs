//! Plays one subproof out with shakmaty's moves, and with rules of its own for every way in which a
//! game ends.

use std::collections::BTreeSet;

use antitb_proof::{Edges, KeyMap, MAX_PLIES, Node, Subproof};
use antitb_rules::{Line, Material, Move, Rules, Value, Wdl, interop};
use antitb_tables::{Error, Tablebase};
use shakmaty::variant::Antichess;
use shakmaty::zobrist::Zobrist128;
use shakmaty::{Bitboard, Color, EnPassantMode, MoveList, Position as _};

use super::{Fault, FaultyLine};

const CLOCK_LIMIT: u32 = 100;

/// What is the same for all subproofs of a proof.
pub(super) struct CheckOptions<'a> {
    pub(super) rules: Rules,
    pub(super) tables: &'a Tablebase,
    /// The tables that the file says it needs.
    pub(super) listed_tables: Option<BTreeSet<Material>>,
    pub(super) trusts_missing_tables: bool,
}

#[derive(Default)]
pub(super) struct CheckedSubproof {
    pub(super) positions: u64,
    pub(super) longest: u32,
    pub(super) first_missing: Option<Error>,
}

/// Is called for each reference, with the moves that lead to it, and gives the plies of the longest
/// line from there. It must refuse one that does not hold at its clock.
type Refer<'a> = &'a mut dyn FnMut(&Antichess, &[Move]) -> Result<u32, Fault>;

/// Checks that a subproof wins from the end of a line, if its references do.
pub(super) fn play_out(
    options: &CheckOptions,
    line: &Line,
    subproof: &Subproof,
    refer: Refer,
) -> Result<CheckedSubproof, Box<FaultyLine>> {
    let (moves, earlier, steps, passed, checked) = Default::default();
    let mut playout =
        Playout { options, line, subproof, refer, moves, earlier, steps, passed, checked };
    match playout.check_line() {
        Ok(longest) => Ok(CheckedSubproof { longest, ..playout.checked }),
        Err(fault) => Err(Box::new(FaultyLine {
            line: Line { start: line.start, moves: playout.moves },
            fault,
        })),
    }
}

/// Whether two positions are the same for the purpose of repetition.
pub(super) fn repeats(a: &Antichess, b: &Antichess) -> bool {
    a.board() == b.board()
        && a.turn() == b.turn()
        && a.ep_square(EnPassantMode::Legal) == b.ep_square(EnPassantMode::Legal)
}

/// The lengths of the lines below a node that has passed.
#[derive(Clone, Copy)]
struct CheckedNode {
    longest: u16,
    /// The most plies until a capture, a pawn move or the end of the game.
    plies: u8,
}

struct Playout<'a, 'r> {
    options: &'a CheckOptions<'a>,
    line: &'a Line,
    subproof: &'a Subproof,
    refer: Refer<'r>,
    /// The moves that lead to the position at hand, and on a fault to the fault.
    moves: Vec<Move>,
    /// The position before each of them.
    earlier: Vec<Antichess>,
    /// The moves that are still to be played in each of those, with their nodes, last first.
    steps: Vec<(shakmaty::Move, u32)>,
    /// A proof can reach one position by two lines. It is played out for the first, and for the
    /// second only the fifty-move clock is checked. Should the second line repeat a position, the
    /// winner can skip the loop, and play at the first occurrence as it does at the second.
    passed: KeyMap<(u64, u64, u32), CheckedNode>,
    checked: CheckedSubproof,
}

impl Playout<'_, '_> {
    fn check_line(&mut self) -> Result<u32, Fault> {
        let mut position = interop::to_shakmaty(&self.line.start);
        for &mv in &self.line.moves {
            self.check_game_goes_on(&position)?;
            let mut legal = legal_moves(&position).into_iter();
            let found = legal.find(|&legal| interop::our_move(legal) == mv);
            let found = found.ok_or(Fault::IllegalMove(mv))?;
            self.moves.push(mv);
            self.earlier.push(position.clone());
            position.play_unchecked(found);
        }
        self.check_node(&position, self.subproof.node).map(|lengths| lengths.longest.into())
    }

    /// The positions since the last capture or pawn move, latest first.
    fn recent(&self, position: &Antichess) -> impl Iterator<Item = &Antichess> {
        self.earlier.iter().rev().take(position.halfmoves() as usize)
    }

    /// The plies from the start of the subproof.
    fn depth(&self) -> usize {
        self.moves.len().saturating_sub(self.line.moves.len())
    }

    fn check_game_goes_on(&self, position: &Antichess) -> Result<(), Fault> {
        if position.halfmoves() >= CLOCK_LIMIT {
            return Err(Fault::ClockOverrun);
        }
        if is_dead(position, self.options.rules) {
            return Err(Fault::Dead);
        }
        let mut twins = self.recent(position).enumerate().filter(|at| repeats(at.1, position));
        match twins.next() {
            Some((back, _)) if back < self.depth() => Err(Fault::Cycle),
            Some(_) if twins.next().is_some() => Err(Fault::Repetition),
            _ => Ok(()),
        }
    }

    fn check_node(&mut self, position: &Antichess, node: u32) -> Result<CheckedNode, Fault> {
        let (clock, subproof) = (position.halfmoves(), self.subproof);
        let found = subproof.nodes().get(node).ok_or(Fault::Unreadable)?;
        if let Node::Reference = found {
            if self.depth() == 0 {
                return Err(Fault::FalseReference);
            }
            self.check_game_goes_on(position)?;
            let longest = (self.refer)(position, &self.moves)?;
            return Ok(CheckedNode {
                longest: longest.try_into().or(Err(Fault::TooLong))?,
                // It is known to hold only up to this clock.
                plies: if clock == 0 { 0 } else { CLOCK_LIMIT.saturating_sub(clock) as u8 },
            });
        }
        let Zobrist128(hash) = position.zobrist_hash(EnPassantMode::Legal);
        let key = (hash as u64, (hash >> 64) as u64, node);
        if let Some(&lengths) = self.passed.get(&key)
            && clock + u32::from(lengths.plies) <= CLOCK_LIMIT
        {
            return Ok(lengths);
        }
        self.checked.positions += 1;
        // Twice the stated size leaves room to find the real fault, and still bounds the work.
        if self.checked.positions > 2 * subproof.max_positions + MAX_PLIES as u64 {
            return Err(Fault::Misstated("the size of the proof"));
        }
        let lengths = match found {
            _ if self.depth() > MAX_PLIES => Err(Fault::TooLong),
            Node::Moves(edges) => self.check_moves(position, edges),
            Node::Table { plies } => {
                let plies = plies.max(1);
                self.check_leaf(position, plies.into()).map(|()| CheckedNode { longest: 0, plies })
            }
            _ => self.check_end(position).map(|()| CheckedNode { longest: 0, plies: 0 }),
        }?;
        if usize::from(lengths.longest) > MAX_PLIES {
            return Err(Fault::TooLong);
        }
        self.passed.insert(key, lengths);
        Ok(lengths)
    }

    fn is_winners_turn(&self, position: &Antichess) -> bool {
        position.turn() == interop::their_color(self.subproof.winner)
    }

    fn check_moves(
        &mut self,
        position: &Antichess,
        edges: Edges<'_>,
    ) -> Result<CheckedNode, Fault> {
        self.check_game_goes_on(position)?;
        let (first, mut lengths) = (self.steps.len(), CheckedNode { longest: 0, plies: 0 });
        self.list_steps(position, edges)?;
        self.earlier.push(position.clone());
        while self.steps.len() > first
            && let Some((mv, child)) = self.steps.pop()
        {
            let mut next = position.clone();
            next.play_unchecked(mv);
            self.moves.push(interop::our_move(mv));
            let CheckedNode { longest, plies } = self.check_node(&next, child)?;
            self.moves.pop();
            lengths.longest = lengths.longest.max(longest.saturating_add(1));
            lengths.plies = lengths.plies.max(if next.halfmoves() == 0 { 1 } else { plies + 1 });
        }
        self.earlier.pop();
        Ok(lengths)
    }

    /// Adds the edges to the steps, if they are one legal move of the winner's or all of the loser's.
    // Kept apart, so that shakmaty's list is not on the stack at every ply.
    #[inline(never)]
    fn list_steps(&mut self, position: &Antichess, edges: Edges<'_>) -> Result<(), Fault> {
        let (legal, first, found) = (legal_moves(position), self.steps.len(), edges.len());
        for (mv, child) in edges {
            let step = legal.iter().find(|&&legal| interop::our_move(legal) == mv);
            self.steps.push((*step.ok_or(Fault::IllegalMove(mv))?, child));
        }
        self.steps[first..].reverse();
        let mut needed = 1;
        if !self.is_winners_turn(position) {
            needed = legal.len();
            let is_open = |&&mv: &&_| self.steps[first..].iter().all(|step| step.0 != mv);
            if let Some(&open) = legal.iter().find(is_open) {
                self.moves.push(interop::our_move(open));
                return Err(Fault::Unanswered);
            }
        }
        if found == needed { Ok(()) } else { Err(Fault::MoveCount { found, needed }) }
    }

    #[inline(never)]
    fn check_end(&self, position: &Antichess) -> Result<(), Fault> {
        if !legal_moves(position).is_empty() {
            return Err(Fault::NotOver);
        }
        let (mover, other) = (position.us().count(), position.them().count());
        let rules = self.options.rules;
        let mover_wins = mover < other || rules == Rules::Lichess && other > 0;
        let other_wins = !mover_wins && other < mover;
        let is_won = if self.is_winners_turn(position) { mover_wins } else { other_wins };
        if is_won { Ok(()) } else { Err(Fault::NotWon(rules)) }
    }

    fn check_leaf(&mut self, position: &Antichess, plies: u32) -> Result<(), Fault> {
        match self.check_table(position, plies) {
            Err(Fault::Table(error @ Error::Missing(_))) if self.options.trusts_missing_tables => {
                self.checked.first_missing.get_or_insert(error);
                let is_in_time = position.halfmoves() + plies <= CLOCK_LIMIT;
                if is_in_time { Ok(()) } else { Err(Fault::ClockOverrun) }
            }
            result => result,
        }
    }

    fn check_table(&self, position: &Antichess, plies: u32) -> Result<(), Fault> {
        self.check_game_goes_on(position)?;
        let ours = interop::from_shakmaty(position);
        let wdl = self.options.tables.wdl(&ours);
        if let Err(Error::TooManyMen { .. }) = wdl {
            return Err(Fault::TooManyMen);
        }
        if self.options.rules == Rules::Lichess && may_die_short_of_stalemate(position) {
            return Err(Fault::TableOverlooksDeath);
        }
        let wdl = wdl.map_err(Fault::Table)?;
        if wdl != self.winning_result(position) {
            return Err(Fault::NoTableWin(wdl));
        }
        let table = || Material::of(&ours).table();
        if self.options.listed_tables.as_ref().is_some_and(|listed| !listed.contains(&table())) {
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
            if self.recent(position).take(place).any(|twin| repeats(twin, other)) {
                let value = self.value(other)?;
                if value.wdl == self.winning_result(other) && value.dtz.unsigned_abs() < distance {
                    return Err(Fault::Repetition);
                }
            }
        }
        Ok(())
    }

    fn value(&self, position: &Antichess) -> Result<Value, Fault> {
        self.options.tables.value(&interop::from_shakmaty(position)).map_err(Fault::Table)
    }

    fn winning_result(&self, position: &Antichess) -> Wdl {
        if self.is_winners_turn(position) { Wdl::Win } else { Wdl::Loss }
    }
}

/// Whether the game goes on, with bishops on opposite colours and nothing that they could meet.
#[inline(never)]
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

fn legal_moves(position: &Antichess) -> MoveList {
    if position.them().is_empty() { MoveList::new() } else { position.legal_moves() }
}
