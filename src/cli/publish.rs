//! The steps by which a command makes a proof file: it has no name until it is whole.

use std::path::Path;

use antitb_proof::write::{Journal, Resolver, Writer};
use antitb_proof::{Proof, Root, Subproof};
use antitb_rules::{Line, Rules};
use antitb_support::files::Seen;
use antitb_tables::Tablebase;
use antitb_verify::proof::{FaultyLine, ProofChecker};
use serde_json::{Value, json};

use super::note::note;
use super::output::Output;
use super::progress::Tally;
use super::{Failure, Options, destination, proofs, units};

/// A proof with the roots that `add` gives it, in a nameless file beside `out`.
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

/// Saves as `out` what `make` makes of the proof that is there, if any. Should another run save
/// there meanwhile, `make` starts again from that run's proof, so that no line is lost.
fn revise(
    out: &Path,
    rules: Rules,
    make: impl Fn(Option<&Proof>) -> Result<Proof, Failure>,
) -> Result<Proof, Failure> {
    loop {
        let seen = Seen::at(out).map_err(|cause| destination::unwritable(out, cause))?;
        let old = destination::old_proof(out)?;
        let is_alike = old.iter().try_for_each(|old| old.check_rules(rules));
        is_alike.map_err(|cause| destination::cannot_keep(out, &cause))?;
        let proof = make(old.as_ref())?;
        if proof.save_over(out, &seen)? {
            if let Some(old) = old {
                let lines = units::counted(old.roots().len() as u64, "line", "lines");
                note(format_args!("{} keeps the {lines} that it had", out.display()));
            }
            return Ok(proof);
        }
    }
}

/// Adds the roots of proofs to the one at `out`. Of two with one line, the smaller stays.
pub(super) fn merge(out: &Path, rules: Rules, proofs: &[Proof]) -> Result<Proof, Failure> {
    revise(out, rules, |old| {
        let all = Vec::from_iter(old.into_iter().chain(proofs).cloned());
        write(out, rules, |writer| Ok(writer.add_all(&all)?))
    })
}

/// Adds lines with their subproofs to the proof at `out`, once they have passed the independent
/// checker. Without an `out` they are only checked.
pub(super) fn add(
    out: Option<&Path>,
    lines: &[(Line, Subproof)],
    resolver: &Resolver,
    tables: &Tablebase,
    threads: Option<usize>,
) -> Result<Proof, Failure> {
    let beside = out.map_or_else(|| std::env::temp_dir().join("antitb.proof"), Path::to_owned);
    let make = |old: Option<&Proof>| {
        let proof = write(&beside, resolver.rules, |writer| {
            lines.iter().try_for_each(|(line, top)| writer.add(line.clone(), top, resolver))?;
            Ok(old.map_or(Ok(()), |old| writer.keep(old))?)
        })?;
        let is_new = |root: &&Root| lines.iter().any(|(line, top)| root.is_of(line, top.winner));
        let roots = Vec::from_iter(proof.roots().iter().filter(is_new).cloned());
        check("the proof that was found", &proof, &roots, tables, threads).map(|()| proof)
    };
    match out {
        Some(out) => revise(out, resolver.rules, make),
        None => make(None),
    }
}

/// Warns if a journal has lost its end.
pub(super) fn note_damage(journal: &Journal) {
    if journal.dropped_bytes() > 0 {
        let (path, size) = (journal.path().display(), units::size(journal.dropped_bytes()));
        note(format_args!("warning: {path} is torn or damaged, so its last {size} are done again"));
    }
}

/// Runs the independent checker on some of a proof's roots. An error calls it `name`.
pub(super) fn check(
    name: &str,
    proof: &Proof,
    roots: &[Root],
    tables: &Tablebase,
    threads: Option<usize>,
) -> Result<(), Failure> {
    let tally = Tally::new("checked", Some(roots.iter().map(|root| root.positions).sum()));
    let report = |positions| tally.add(positions);
    let checker = ProofChecker::new(proof, tables).trust_missing_tables().report(&report);
    let check = |missing: Option<_>, root| checker.check(root).map(|other| missing.or(other));
    let checked = units::pool(threads)?.install(|| roots.iter().try_fold(None, check));
    drop(tally);
    match checked.map_err(|refusal| *refusal) {
        Ok(None) => Ok(()),
        Ok(Some(error)) => {
            note(format_args!("warning: table wins were taken on trust, because {error}"));
            Ok(())
        }
        Err(FaultyLine { line, fault }) => Err(Failure::finding(format_args!(
            "{name} fails its check: {fault}\n  line: {}",
            proofs::describe(&line)
        ))),
    }
}

/// Prints what has been written to `out`.
pub(super) fn announce(proof: &Proof, out: &Path, options: &Options) -> Result<(), Failure> {
    let mut output = Output::new();
    if options.json {
        output.json(&json(proof))?;
    } else {
        output.line(words(proof, out))?;
    }
    output.flush()
}

pub(super) fn json(proof: &Proof) -> Value {
    json!({"roots": proof.roots().len(), "proof_nodes": proof.positions(), "bytes": proof.bytes()})
}

pub(super) fn words(proof: &Proof, out: &Path) -> String {
    let lines = units::counted(proof.roots().len() as u64, "line", "lines");
    let positions = units::counted(proof.positions(), "position", "positions");
    format!("wrote {}: {lines}, {positions}, {}", out.display(), units::size(proof.bytes()))
}
