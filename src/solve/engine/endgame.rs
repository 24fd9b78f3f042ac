//! Playing from the tables. A table that fails is reported, and play goes on without it. One that
//! was never built is no fault.

use std::collections::HashSet;
use std::path::Path;
use std::sync::RwLock;

use antitb_rules::{CLOCK_LIMIT, Material, Move, Position, Rules, Wdl};
use antitb_tables::{Error, RootMove, Tablebase};

use super::clock::Timer;
use super::game::Game;
use super::listener::Listener;
use super::score::{self, KNOWN_WIN, WIN};

/// A folder may have lost many tables, and a search names only so many.
const MISSING_LIMIT: usize = 5;

pub struct Endgames<'a> {
    tables: Tablebase,
    /// The men in the largest table of the folder.
    largest: u32,
    /// The folder's tables and those that they depend on, in order.
    expected: Vec<Material>,
    /// The materials whose probes have failed and been reported.
    failed: RwLock<HashSet<Material>>,
    listener: &'a dyn Listener,
}

impl<'a> Endgames<'a> {
    /// An empty `folder` stands for no tables.
    pub fn open(folder: &Path, rules: Rules, memory: usize, listener: &'a dyn Listener) -> Self {
        let tables = Tablebase::open(folder, rules)
            .without_mapping(Tablebase::BLOCK_CACHE_BYTES)
            .with_memory(memory);
        let (expected, failed) = Default::default();
        let mut endgames = Endgames { tables, largest: 0, expected, failed, listener };
        endgames.refresh();
        endgames
    }

    /// Notices tables that have been built or repaired.
    pub fn refresh(&mut self) {
        self.tables.refresh();
        self.failed = RwLock::default();
        let folder = self.tables.folder();
        if folder.as_os_str().is_empty() {
            return;
        }
        let found = self.tables.tables().inspect_err(|error| self.listener.failed(error));
        self.expected = Material::closure(found.iter().flatten().copied());
        self.largest = self.expected.last().map_or(0, |table| table.men() as u32);
        if found.is_ok_and(|tables| tables.is_empty()) {
            self.listener.found_no_tables(folder);
        }
    }

    pub fn tables(&self) -> &Tablebase {
        &self.tables
    }

    pub fn rules(&self) -> Rules {
        self.tables.rules()
    }

    /// The men in the largest table.
    pub(super) fn largest(&self) -> u32 {
        self.largest
    }

    fn probe(&self, position: &Position) -> Option<Wdl> {
        self.tables.wdl(position).inspect_err(|error| self.report(position, error)).ok()
    }

    /// Whether an error says more than that a set is partly built.
    fn is_fault(&self, error: &Error) -> bool {
        match error {
            Error::Missing(file) => self.expected.binary_search(&file.material).is_ok(),
            _ => true,
        }
    }

    #[cold]
    pub(super) fn report(&self, position: &Position, error: &Error) {
        if !self.is_fault(error) {
            return;
        }
        let material = Material::of(position);
        let limit = if matches!(error, Error::Missing(_)) { MISSING_LIMIT } else { usize::MAX };
        if self
            .failed
            .read()
            .is_ok_and(|failed| failed.len() < limit && !failed.contains(&material))
            && self.failed.write().is_ok_and(|mut failed| failed.insert(material))
        {
            self.listener.failed(error);
        }
    }

    /// The tables' choice among `moves`, with its score.
    pub fn choose(&self, game: &Game, moves: &[Move], timer: Timer) -> Option<(Move, i32)> {
        let position = game.position();
        if !self.covers(position) {
            return None;
        }
        let go_on = |fault| {
            self.listener.failed(&fault);
            Ok(())
        };
        let ranked =
            self.tables.root_moves_until(position, game.history(), &|| timer.expired(), &go_on);
        if let Some(fault) = ranked.as_ref().err().filter(|error| self.is_fault(error)) {
            self.listener.failed(fault);
        }
        let mut ranked = ranked.ok()?;
        ranked.retain(|root_move| moves.contains(&root_move.mv));
        let mut best = *ranked.first()?;
        if best.category == Wdl::Draw && best.dtz == 0 {
            let draws = ranked.iter().filter(|m| m.category == Wdl::Draw && m.dtz == 0);
            let in_time = draws.take_while(|_| !timer.has_used(1.0));
            best = *in_time.max_by_key(|m| self.risk(position, m)).unwrap_or(&best);
        }
        // The end is in sight where neither the clock nor a repetition can come between.
        let is_sure = |&plies: &u32| {
            position.clock().saturating_add(plies) <= CLOCK_LIMIT
                && position.seen_twice(game.history()).is_empty()
        };
        let (win, plies) = match best.dtw.map(i32::unsigned_abs).filter(is_sure) {
            Some(plies) => (WIN, plies),
            None => (KNOWN_WIN, best.dtz.unsigned_abs()),
        };
        Some((best.mv, score::of_result(best.category, win, plies as usize)))
    }

    /// How many in a thousand of the replies to a drawing move lose.
    fn risk(&self, position: &Position, draw: &RootMove) -> usize {
        let next = position.after(draw.mv);
        let replies = next.legal_moves();
        let loses = |&&reply: &&Move| self.probe(&next.after(reply)) == Some(Wdl::Win);
        1000 * replies.iter().filter(loses).count() / replies.len().max(1)
    }

    /// Where only the distances are lacking, drops the moves that WDL shows to be worse.
    pub fn keep_best_results(&self, position: &Position, moves: &mut Vec<Move>) {
        if !self.covers(position) {
            return;
        }
        let left = |mv: Move| self.tables.wdl(&position.after(mv)).ok();
        // A move that cannot be probed stays.
        if let Some(least) = moves.iter().filter_map(|&mv| left(mv)).min() {
            moves.retain(|&mv| left(mv).is_none_or(|wdl| wdl == least));
            // A win that resets the clock is sure to be in time.
            let is_sure = |&mv: &Move| position.is_zeroing(mv) && left(mv) == Some(Wdl::Loss);
            if moves.iter().any(is_sure) {
                moves.retain(is_sure);
            }
        }
    }

    /// Whether the folder may hold this position. Where a dead position may spoil a table's win,
    /// the search plays.
    fn covers(&self, position: &Position) -> bool {
        let men = position.occupied().count_ones();
        let after_capture = men - u32::from(position.has_capture());
        after_capture <= self.largest && !position.may_die_before_table_win(self.rules())
    }
}
