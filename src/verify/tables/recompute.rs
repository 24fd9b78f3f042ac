//! Recomputes one position's value from its successors, by the definition of `dtz` or `dtw`.

use antitb_rules::{Position, Rules, Value, Wdl, interop};
use antitb_tables::{Error, Tablebase};
use shakmaty::variant::Antichess;
use shakmaty::{Bitboard, EnPassantMode, Move, Position as _, Role, Setup, Square};

use super::stop::Stop;
use super::syzygy::Peer;

const MAX_EXAMPLES: usize = 5;
/// Above any distance.
const FAR: i32 = 1 << 20;

#[derive(Default)]
pub(super) struct Findings {
    pub(super) positions: u64,
    pub(super) mismatches: u64,
    /// The first mismatches.
    pub(super) examples: Vec<String>,
    /// What is wrong with the table as a whole.
    pub(super) faults: Vec<String>,
}

impl Findings {
    pub(super) fn fault(&mut self, message: String) {
        self.faults.push(message);
    }

    pub(super) fn join(mut self, later: Findings) -> Findings {
        self.positions += later.positions;
        self.mismatches += later.mismatches;
        self.examples.extend(later.examples);
        self.examples.truncate(MAX_EXAMPLES);
        self.faults.extend(later.faults);
        self
    }

    #[cold]
    fn mismatch(&mut self, position: &Antichess, found: String, source: &str, expected: String) {
        self.mismatches += 1;
        if self.examples.len() < MAX_EXAMPLES {
            let fen = interop::from_shakmaty(position);
            self.examples.push(format!("{fen} has {found}, but {source} {expected}"));
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Recomputer<'a> {
    pub(super) tables: &'a Tablebase,
    pub(super) syzygy: Option<&'a Peer>,
    /// Whether it checks depths to win. Such a value has the depth in the place of its `dtz`, and is
    /// never cursed or blessed.
    pub(super) of_depths: bool,
}

impl Recomputer<'_> {
    /// What the tables have.
    pub(super) fn stored(&self, position: &Position) -> Result<Value, Error> {
        if !self.of_depths {
            return self.tables.value(position);
        }
        Ok(match self.tables.dtw_or_missing(position)? {
            0 => Value::finished(position.outcome(self.tables.rules()).unwrap_or(Wdl::Draw)),
            dtw => Value::new(if dtw > 0 { Wdl::Win } else { Wdl::Loss }, dtw),
        })
    }

    pub(super) fn distance_name(&self) -> &'static str {
        if self.of_depths { "dtw" } else { "dtz" }
    }

    fn describe(&self, value: Value) -> String {
        format!("wdl {} and {} {}", value.wdl as i8, self.distance_name(), value.dtz)
    }

    /// Checks a position, and those that differ from it by an en passant right, by probes alone.
    pub(super) fn probe(&self, position: &Antichess, to: &mut Findings) -> Result<Value, Stop> {
        let found = self.value(position)?;
        self.check(position, found, |m| self.value(&after(position, m)), to)?;
        Ok(found)
    }

    /// The same, given the position's value and the values after moves that are not zeroing.
    #[inline]
    pub(super) fn check(
        &self,
        position: &Antichess,
        found: Value,
        after_quiet: impl Fn(Move) -> Result<Value, Error>,
        findings: &mut Findings,
    ) -> Result<(), Stop> {
        self.compare(position, found, after_quiet, findings)?;
        for square in en_passant_squares(position) {
            let setup = position.to_setup(EnPassantMode::Always);
            let position = interop::set_up(Setup { ep_square: Some(square), ..setup });
            let after_quiet = |m| self.value(&after(&position, m));
            self.compare(&position, self.value(&position)?, after_quiet, findings)?;
        }
        Ok(())
    }

    fn value(&self, position: &Antichess) -> Result<Value, Error> {
        self.stored(&interop::from_shakmaty(position))
    }

    #[inline]
    fn compare(
        &self,
        position: &Antichess,
        found: Value,
        after_quiet: impl Fn(Move) -> Result<Value, Error>,
        findings: &mut Findings,
    ) -> Result<(), Stop> {
        findings.positions += 1;
        let expected = self.recompute(position, after_quiet)?;
        if found != expected {
            findings.mismatch(
                position,
                self.describe(found),
                "its moves give",
                self.describe(expected),
            );
        } else if let Some(syzygy) = self.syzygy
            && let Some(objection) = syzygy.objection(position, found)?
        {
            findings.mismatch(position, self.describe(found), "Syzygy has", objection);
        }
        Ok(())
    }

    /// shakmaty only lists the moves: its own ends of the game are not those of the tables.
    #[inline]
    fn recompute(
        &self,
        position: &Antichess,
        after_quiet: impl Fn(Move) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let moves = position.legal_moves();
        if moves.is_empty() {
            return Ok(Value::new(stalemate(position, self.tables.rules()), 0));
        }
        let mut best = i32::MIN;
        for &m in &moves {
            let score = if m.is_zeroing() && !self.of_depths {
                let next = after(position, m);
                let has_won = next.us().is_empty();
                let wdl = if has_won {
                    Wdl::Win
                } else {
                    self.tables.wdl(&interop::from_shakmaty(&next))?
                };
                score_of_last_move(wdl)
            } else {
                match if m.is_zeroing() { self.value(&after(position, m)) } else { after_quiet(m) }?
                {
                    Value { wdl, dtz: 0, .. } => score_of_last_move(wdl),
                    Value { dtz, .. } => -(dtz + dtz.signum()),
                }
            };
            best = best.max(merit(score));
            if score == 1 {
                break; // No move can do better.
            }
        }
        let dtz = merit(best);
        let wdl = match (dtz.signum(), dtz.abs() <= 100 || self.of_depths) {
            (1, true) => Wdl::Win,
            (1, false) => Wdl::CursedWin,
            (-1, true) => Wdl::Loss,
            (-1, false) => Wdl::BlessedLoss,
            _ => Wdl::Draw,
        };
        Ok(Value::new(wdl, dtz))
    }
}

fn after(position: &Antichess, m: Move) -> Antichess {
    let mut next = position.clone();
    next.play_unchecked(m);
    next
}

/// Greatest for the quickest win and least for the quickest loss. It is its own inverse.
fn merit(score: i32) -> i32 {
    score.signum() * FAR - score
}

/// The score of a capture, a pawn move or the game's last move.
fn score_of_last_move(opponent: Wdl) -> i32 {
    match opponent {
        Wdl::Loss => 1,
        Wdl::BlessedLoss => 101,
        Wdl::Draw => 0,
        Wdl::CursedWin => -101,
        Wdl::Win => -1,
    }
}

fn stalemate(position: &Antichess, rules: Rules) -> Wdl {
    match (rules, position.us().count().cmp(&position.them().count())) {
        (Rules::Fics, std::cmp::Ordering::Equal) => Wdl::Draw,
        (Rules::Fics, std::cmp::Ordering::Greater) => Wdl::Loss,
        _ => Wdl::Win,
    }
}

/// The squares that a pawn can just have passed, and on which the mover could take it.
fn en_passant_squares(position: &Antichess) -> impl Iterator<Item = Square> {
    let (us, occupied) = (position.turn(), position.board().occupied());
    let forward = us.fold_wb(8, -8);
    let landed = position.their(Role::Pawn) & us.relative_rank(shakmaty::Rank::Fifth);
    let passed: Bitboard = landed.shift(forward) & !occupied & !occupied.shift(-forward);
    let ours = position.our(Role::Pawn);
    passed.into_iter().filter(move |&at| shakmaty::attacks::pawn_attacks(!us, at).intersects(ours))
}
