//! Turns one of Watkins's trees into a proof under our rules.
//!
//! His lines know no clock, and may stop short of the tables. Where one fails or stops, a search
//! takes over: at its end, and then at each of the winner's choices on the way back.

use std::collections::{HashMap, HashSet};

use antitb_proof::watkins::TreeReader;
use antitb_proof::write::{Cutter, Draft, Journal, Mark, SUBPROOF_POSITIONS};
use antitb_proof::{Key, ProofError, Subproof};
use antitb_rules::{Color, Line, Move, Position, Wdl};

use super::{Cause, FailedLine, ProofStatus, Repair, SolveError, Solver};
use crate::search::{Goal, Solved, Task, TerminalTest};

/// His lines end in the tables of so many men, which no search could make up for.
const TABLE_MEN: u32 = 4;
/// Progress is told after so many positions.
const POSITIONS_BETWEEN_REPORTS: u64 = 1 << 16;

#[derive(Default)]
pub struct Imported {
    /// The lines that stopped before the tables, and that a search has finished.
    pub finished: u64,
    pub repairs: Vec<Repair>,
    /// Unless the whole tree is proved: a line that keeps it from that, and what is wrong at its end.
    pub failure: Option<FailedLine>,
    /// The proved parts, whose references lead into the journal.
    pub roots: Vec<(Line, Subproof)>,
}

struct Importer<'a> {
    solver: &'a Solver<'a>,
    file: &'a mut TreeReader,
    journal: &'a Journal,
    report: &'a dyn Fn(u64),
    /// The way to the position at hand, and the position before each of its moves.
    line: Line,
    path: Vec<Position>,
    /// The positions that are not won, by their keys, their clocks and the side that was to win.
    failed: HashMap<(Key, u32, Color), Box<FailedLine>>,
    /// The positions that have been tried as roots.
    tried_roots: HashSet<Key>,
    positions: u64,
    imported: Imported,
}

/// The proof of a position, or else a line that keeps it from being proved. The line is boxed to
/// keep the frames of a deep recursion small.
type Proved = Result<Draft, Box<FailedLine>>;

/// The work on one root.
struct Attempt<'a, 'j> {
    winner: Color,
    terminal: TerminalTest<'a>,
    cutter: Cutter<'a, &'j Journal>,
}

impl Solver<'_> {
    /// Proves the file's root, or else the largest parts below it that it can. Each
    /// search has this solver's limits. `report` hears of each batch of positions that it has read.
    pub fn import(
        &self,
        file: &mut TreeReader,
        journal: &Journal,
        report: &dyn Fn(u64),
    ) -> Result<Imported, SolveError> {
        let (line, rules) = (file.prolog().clone(), self.rules());
        let path = line.positions().take(line.moves.len()).collect();
        let (end, (failed, tried_roots, positions, imported)) = (line.end(), Default::default());
        let mut importer = Importer {
            solver: self,
            file,
            journal,
            report,
            line,
            path,
            failed,
            tried_roots,
            positions,
            imported,
        };
        if let Some((plies, draw)) = importer.line.drawn_after(rules) {
            importer.imported.failure =
                Some(FailedLine { line: importer.line.prefix(plies), cause: Cause::Drawn(draw) });
        } else {
            importer.add_roots(&end, 0)?;
        }
        Ok(importer.imported)
    }
}

impl Importer<'_> {
    /// Makes a root of a node, or else of what is proved below it.
    fn add_roots(&mut self, position: &Position, node: u32) -> Result<(), SolveError> {
        let (mut journal, Solver { endings, .. }) = (self.journal, *self.solver);
        let winner = self.likely_winner(position, node)?;
        let terminal = TerminalTest::new(endings, Vec::new(), Goal::Prove(winner));
        let cutter = Cutter::new(&mut journal, winner, SUBPROOF_POSITIONS);
        let mut attempt = Attempt { winner, terminal, cutter };
        match self.prove(&mut attempt, position, Some(node), Mark::default())? {
            Ok(draft) => {
                self.imported.roots.push((self.line.clone(), attempt.cutter.top(position, draft)));
                return Ok(());
            }
            Err(failure) => _ = self.imported.failure.get_or_insert(*failure),
        }
        let is_over =
            attempt.terminal.solve(position, &self.path).map_err(|error| *error)?.is_some();
        drop(attempt);
        if is_over || self.path.len() >= antitb_proof::MAX_PLIES {
            return Ok(());
        }
        for (mv, child) in self.legal_children(position, node)? {
            let next = position.after(mv);
            if !self.file.children(child)?.is_empty() && self.tried_roots.insert(Key::of(&next)) {
                self.after(position, mv, |this| this.add_roots(&next, child))?;
            }
        }
        Ok(())
    }

    fn after<T>(&mut self, position: &Position, mv: Move, work: impl FnOnce(&mut Self) -> T) -> T {
        self.line.moves.push(mv);
        self.path.push(*position);
        let result = work(self);
        self.line.moves.pop();
        self.path.pop();
        result
    }

    #[inline(never)]
    fn legal_children(
        &mut self,
        position: &Position,
        node: u32,
    ) -> Result<Vec<(Move, u32)>, ProofError> {
        let (mut children, legal) = (self.file.children(node)?, position.legal_moves());
        children.retain(|child| legal.contains(&child.0));
        Ok(children)
    }

    /// The file names no winner. On its first line, that is the last side to leave moves out.
    fn likely_winner(&mut self, position: &Position, mut node: u32) -> Result<Color, ProofError> {
        let (mut position, mut winner) = (*position, None);
        for _ in 0..antitb_proof::MAX_PLIES {
            let children = self.legal_children(&position, node)?;
            let Some(&(mv, child)) = children.first() else { break };
            if children.len() < position.legal_moves().len() {
                winner = Some(position.turn());
            }
            (position, node) = (position.after(mv), child);
        }
        let result = position.outcome(self.solver.rules());
        Ok(match result.or_else(|| self.solver.endings.tables.wdl(&position).ok()) {
            Some(Wdl::Win) => position.turn(),
            Some(Wdl::Loss) => !position.turn(),
            _ => winner.unwrap_or(Color::White),
        })
    }

    /// Proves a position by the file's moves, or else by a search. A defence that the file lacks has
    /// no node.
    fn prove(
        &mut self,
        attempt: &mut Attempt,
        position: &Position,
        node: Option<u32>,
        above: Mark,
    ) -> Result<Proved, SolveError> {
        let key = Key::of(position);
        if let Some(draft) = attempt.cutter.recall(key, position) {
            return Ok(Ok(draft));
        }
        self.positions += 1;
        if self.positions.is_multiple_of(POSITIONS_BETWEEN_REPORTS) {
            (self.report)(POSITIONS_BETWEEN_REPORTS);
        }
        match attempt.terminal.solve(position, &self.path).map_err(|error| *error)? {
            Some(Solved::Won(side, win)) if side == attempt.winner => {
                let leaf = win.leaf().expect("a game that is over or in the tables needs no moves");
                return Ok(Ok(attempt.cutter.leaf(key, leaf)));
            }
            Some(_) => {
                return Ok(self.fail(Cause::of_terminal(
                    position,
                    &self.path,
                    self.solver.rules(),
                )));
            }
            None => {}
        }
        let (mark, failed) =
            (attempt.cutter.begin(key, position, above), (key, position.clock(), attempt.winner));
        if !mark.is_within_reach() {
            return Ok(self.fail(Cause::Unfinished));
        }
        if let Some(failure) = self.failed.get(&failed) {
            return Ok(Err(failure.clone()));
        }
        let children = node.map_or(Ok(Vec::new()), |node| self.legal_children(position, node))?;
        let proved = if children.is_empty() {
            self.finish(attempt, position, above)?
        } else if position.turn() == attempt.winner {
            self.choose(attempt, position, &children, above, mark)?
        } else {
            self.answer(attempt, position, &children, mark)?
        };
        if let Err(failure) = &proved {
            self.failed.insert(failed, failure.clone());
        }
        Ok(proved)
    }

    fn fail(&self, cause: Cause) -> Proved {
        Err(Box::new(FailedLine { line: self.line.clone(), cause }))
    }

    /// Searches on from where a line of the file stops.
    fn finish(
        &mut self,
        attempt: &mut Attempt,
        position: &Position,
        above: Mark,
    ) -> Result<Proved, SolveError> {
        if position.occupied().count_ones() <= TABLE_MEN {
            self.solver.endings.tables.value(position)?;
        }
        let Some((draft, _)) = self.search(attempt, position, above)? else {
            return Ok(self.fail(Cause::Unfinished));
        };
        self.imported.finished += 1;
        Ok(Ok(draft))
    }

    /// Tries each of the winner's moves in the file, and then a search.
    fn choose(
        &mut self,
        attempt: &mut Attempt,
        position: &Position,
        children: &[(Move, u32)],
        above: Mark,
        mark: Mark,
    ) -> Result<Proved, SolveError> {
        let mut failure = None;
        for &(mv, child) in children {
            let next = position.after(mv);
            // A file may hold the refutations of other moves too.
            if children.len() > 1 && self.likely_winner(&next, child)? != attempt.winner {
                continue;
            }
            match self.after(position, mv, |this| this.prove(attempt, &next, Some(child), mark))? {
                Ok(draft) => return Ok(Ok(attempt.cutter.join(position, mark, &[(mv, draft)])?)),
                Err(line) => failure = Some(line),
            }
        }
        let has_choice = position.moves().len() > 1;
        let found = if has_choice { self.search(attempt, position, above)? } else { None };
        let Some((draft, played)) = found else {
            return Ok(failure.map_or_else(|| self.fail(Cause::Unfinished), Err));
        };
        if let Some(failure) = failure
            && self.imported.repairs.iter().all(|earlier| earlier.line != self.line)
        {
            self.imported.repairs.push(Repair {
                line: self.line.clone(),
                played,
                failure: *failure,
            });
        }
        Ok(Ok(draft))
    }

    /// Proves the position after each of the loser's moves.
    fn answer(
        &mut self,
        attempt: &mut Attempt,
        position: &Position,
        children: &[(Move, u32)],
        mark: Mark,
    ) -> Result<Proved, SolveError> {
        let mut answers = Vec::with_capacity(children.len());
        for mv in position.moves() {
            let child = children.iter().find(|child| child.0 == mv).map(|child| child.1);
            let prove = |this: &mut Self| this.prove(attempt, &position.after(mv), child, mark);
            match self.after(position, mv, prove)? {
                Ok(draft) => answers.push((mv, draft)),
                failed => return Ok(failed),
            }
        }
        Ok(Ok(attempt.cutter.join(position, mark, &answers)?))
    }

    /// A win by the solver, and its first move if that is the winner's.
    #[inline(never)]
    fn search(
        &mut self,
        attempt: &mut Attempt,
        position: &Position,
        above: Mark,
    ) -> Result<Option<(Draft, Option<Move>)>, SolveError> {
        let (Solver { endings, heuristics, .. }, winner) = (*self.solver, attempt.winner);
        let terminal = TerminalTest::new(endings, Vec::new(), Goal::Prove(winner));
        let task = Task { history: &self.path, ..Task::new(heuristics, terminal, *position) };
        let outcome = self.solver.run(&task, winner)?;
        let ProofStatus::Proved(found) = outcome.verdict else { return Ok(None) };
        let resolver = self.solver.resolver(Some(self.journal));
        Ok(Some((attempt.cutter.copy(&found, &resolver, above)?, outcome.best)))
    }
}
