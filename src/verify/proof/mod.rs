//! Checks a proof, a subproof on each thread. Of the rest of antitb it uses only the file's decoder
//! and the tables.

mod fault;
mod play;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};

use antitb_proof::{DirectoryEntry, Key, Proof, Root, Subproof};
use antitb_rules::{Line, Move, Position, interop};
use antitb_tables::{Error, Tablebase};
use rayon::prelude::*;
use shakmaty::Position as _;
use shakmaty::variant::Antichess;

pub use self::fault::{Fault, FaultyLine};
use self::play::{CheckOptions, CheckedSubproof, play_out, repeats};

const WRONG_SIZE: Fault = Fault::Misstated("the size of the proof");

/// The check of one file.
pub struct ProofChecker<'a> {
    proof: &'a Proof,
    options: CheckOptions<'a>,
    report: &'a (dyn Fn(u64) + Sync),
}

/// The subproofs that one refers to, each with a line that leads there.
type Children = BTreeMap<u32, Line>;

impl<'a> ProofChecker<'a> {
    pub fn new(proof: &'a Proof, tables: &'a Tablebase) -> ProofChecker<'a> {
        let (rules, listed_tables) =
            (proof.rules(), Some(proof.tables().iter().copied().collect()));
        let options = CheckOptions { rules, tables, listed_tables, trusts_missing_tables: false };
        ProofChecker { proof, options, report: &|_| () }
    }

    /// Takes a leaf on trust if its table is missing.
    pub fn trust_missing_tables(mut self) -> Self {
        self.options.trusts_missing_tables = true;
        self
    }

    /// Tells `report` the size of each subproof that has passed.
    pub fn report(self, report: &'a (dyn Fn(u64) + Sync)) -> Self {
        ProofChecker { report, ..self }
    }

    /// Checks that `root.winner` wins by force, and that the file states its size and tables rightly.
    /// Gives the first table that was taken on trust.
    pub fn check(&self, root: &Root) -> Result<Option<Error>, Box<FaultyLine>> {
        if let Some(moves) = self.proof.rejected(root) {
            // The root is refused in any case, and is played out only to find the line that fails.
            play_out(&self.options, &root.line, moves, &mut |_, _| Err(Fault::FalseReference))?;
            return Err(refusal(&root.line, Fault::Unreadable));
        }
        let top = self.proof.top(root).map_err(|error| refusal(&root.line, Fault::File(error)))?;
        let (mut whole, children) = self.check_subproof(&root.line, &top, root.top)?;
        let mut seen = HashSet::<u32>::from_iter(children.keys().copied());
        let mut wave = Vec::from_iter(children);
        while !wave.is_empty() {
            let check = |(number, line): &(u32, Line)| {
                let subproof = self.proof.subproof(*number);
                let subproof = subproof.map_err(|error| refusal(line, Fault::File(error)))?;
                self.check_subproof(line, &subproof, *number)
            };
            // All results are gathered, so that the threads do not decide which fault is named.
            let results = Vec::from_par_iter(wave.par_iter().map(check));
            wave.clear();
            for result in results {
                let (checked, children) = result?;
                whole.positions += checked.positions;
                whole.first_missing = whole.first_missing.or(checked.first_missing);
                wave.extend(children.into_iter().filter(|child| seen.insert(child.0)));
            }
        }
        if (whole.positions, whole.longest) != (root.positions, root.longest) {
            return Err(refusal(&root.line, WRONG_SIZE));
        }
        Ok(whole.first_missing)
    }

    fn check_subproof(
        &self,
        line: &Line,
        subproof: &Subproof,
        number: u32,
    ) -> Result<(CheckedSubproof, Children), Box<FaultyLine>> {
        let directory =
            self.proof.directory().map_err(|error| refusal(line, Fault::File(error)))?;
        let mut children = Children::new();
        let mut refer = |position: &Antichess, moves: &[Move]| {
            let wins = |(_, entry): &(u32, &DirectoryEntry)| {
                entry.winner == subproof.winner
                    && position.halfmoves() == 0
                    && repeats(&interop::to_shakmaty(&entry.start), position)
            };
            let found = directory.find(Key::of(&interop::from_shakmaty(position))).filter(wins);
            let (child, entry) = found.ok_or(Fault::FalseReference)?;
            children
                .entry(child)
                .or_insert_with(|| Line { start: line.start, moves: moves.into() });
            Ok(entry.longest)
        };
        let checked = play_out(&self.options, line, subproof, &mut refer)?;
        let entry = &directory.entries()[number as usize];
        if (checked.positions, checked.longest) != (entry.positions, entry.longest)
            || !children.keys().eq(&entry.children)
        {
            return Err(refusal(line, WRONG_SIZE));
        }
        (self.report)(checked.positions);
        Ok((checked, children))
    }
}

/// Checks what a search has added to stored proofs and books, which it takes on trust. `is_won` says
/// whether they have proved a position at its clock, in a game that has repeated none.
pub fn check_found(
    line: &Line,
    found: &Subproof,
    is_won: &dyn Fn(&Position) -> bool,
    tables: &Tablebase,
) -> Result<Option<Error>, Box<FaultyLine>> {
    let (rules, listed_tables) = (tables.rules(), None);
    let options = CheckOptions { rules, tables, listed_tables, trusts_missing_tables: true };
    let has_repeated = !line.seen_twice().is_empty();
    let mut refer = |position: &Antichess, _: &[Move]| {
        let is_safe = position.halfmoves() == 0 || !has_repeated;
        let holds = is_safe && is_won(&interop::from_shakmaty(position));
        if holds { Ok(0) } else { Err(Fault::FalseReference) }
    };
    play_out(&options, line, found, &mut refer).map(|checked| checked.first_missing)
}

fn refusal(line: &Line, fault: Fault) -> Box<FaultyLine> {
    Box::new(FaultyLine { line: line.clone(), fault })
}
