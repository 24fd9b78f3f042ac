//! The steps by which a command makes a proof file: it has no name until it is whole.

use std::path::Path;

use antitb_proof::write::{Journal, Writer};
use antitb_proof::{Proof, Root};
use antitb_rules::Rules;
use antitb_tables::Tablebase;
use antitb_verify::proof::{Checker, Refusal};
use serde_json::{Value, json};

use super::note::note;
use super::progress::Tally;
use super::{Failure, proofs, units};

/// A proof with the roots that `add` gives it, which is yet to be saved as `out`.
pub(super) fn write(
    out: &Path,
    rules: Rules,
    add: impl FnOnce(&mut Writer) -> Result<(), Failure>,
) -> Result<Proof, Failure> {
    let tally = Tally::new("written", None);
    let report = |positions| tally.add(positions);
    let mut writer = Writer::new(rules, out, &report)?;
    add(&mut writer)?;
    Ok(writer.finish()?)
}

/// Warns if a journal has lost its end.
pub(super) fn note_damage(journal: &Journal) {
    if journal.dropped_bytes() > 0 {
        let (path, size) = (journal.path().display(), units::size(journal.dropped_bytes()));
        note(format_args!("warning: {path} is torn or damaged, so its last {size} are done again"));
    }
}

/// Runs the independent checker on some of its roots.
pub(super) fn check(
    proof: &Proof,
    roots: &[Root],
    tables: &Tablebase,
    threads: Option<usize>,
) -> Result<(), Failure> {
    let tally = Tally::new("checked", Some(roots.iter().map(|root| root.positions).sum()));
    let report = |positions| tally.add(positions);
    let checker = Checker::new(proof, tables).with_tables_at_hand().report(&report);
    let check = |missing: Option<_>, root| checker.check(root).map(|other| missing.or(other));
    let checked = units::pool(threads)?.install(|| roots.iter().try_fold(None, check));
    drop(tally);
    match checked.map_err(|refusal| *refusal) {
        Ok(None) => Ok(()),
        Ok(Some(error)) => {
            note(format_args!("warning: table wins were taken on trust, because {error}"));
            Ok(())
        }
        Err(Refusal { line, fault }) => Err(Failure::finding(format_args!(
            "the proof that was found fails its check: {fault}\n  line: {}",
            proofs::describe(&line)
        ))),
    }
}

pub(super) fn json(proof: &Proof) -> Value {
    json!({"roots": proof.roots().len(), "proof_nodes": proof.positions(), "bytes": proof.bytes()})
}

pub(super) fn words(proof: &Proof, out: &Path) -> String {
    let lines = units::counted(proof.roots().len() as u64, "line", "lines");
    let positions = units::counted(proof.positions(), "position", "positions");
    format!("wrote {}: {lines}, {positions}, {}", out.display(), units::size(proof.bytes()))
}
