//! The rules for every command that writes a file: it replaces no input, table or proof, and it is
//! tried before the work.

use std::io;
use std::path::{Path, PathBuf};

use antitb_proof::{Proof, ProofError};
use antitb_rules::Rules;
use antitb_support::files::{self, Valuable};

use super::exit::Failure;
use super::note::note;

/// Refuses an output that is one of `inputs`, a table or a proof, or that cannot be written.
pub(super) fn check(out: &Path, inputs: &[PathBuf]) -> Result<(), Failure> {
    check_replacing(None, out, inputs)
}

/// The same for the outputs of one command, which must also differ.
pub(super) fn check_all(outputs: &[&PathBuf], inputs: &[PathBuf]) -> Result<(), Failure> {
    // A file that is not there yet has only its name to go by.
    let place = |out: &Path| {
        let out = std::path::absolute(out).ok()?;
        Some(out.parent()?.canonicalize().ok()?.join(out.file_name()?))
    };
    for (at, out) in outputs.iter().enumerate() {
        check(out, inputs)?;
        let is_same =
            |other: &&PathBuf| files::is_same_file(out, other) || place(out) == place(other);
        if !files::is_stream(out) && outputs[..at].iter().any(is_same) {
            return Err(refusal(out, "named for two outputs"));
        }
    }
    Ok(())
}

/// The same for an output that may replace a file of its own kind.
pub(super) fn check_replacing(
    own: Option<Valuable>,
    out: &Path,
    inputs: &[PathBuf],
) -> Result<(), Failure> {
    check_path(out, inputs)?;
    valuable(out)?
        .filter(|&found| Some(found) != own)
        .map_or(Ok(()), |found| Err(refusal(out, found)))
}

/// The same for an output that is a proof. It may be one already, if its lines can all be kept.
pub(super) fn check_for_proof(out: &Path, inputs: &[PathBuf], rules: Rules) -> Result<(), Failure> {
    check_path(out, inputs)?;
    let Some(old) = old_proof(out)? else { return Ok(()) };
    // The search may end with no proof to write, and else is saved until the file is out of the way.
    if let Err(cause) = old.check_rules(rules) {
        note(format_args!("warning: {cause}, so no proof can be added to it"));
    }
    old.walk(|_, _| Ok(())).map_err(|cause| cannot_keep(out, &cause))
}

/// The proof that an output holds so far.
pub(super) fn old_proof(out: &Path) -> Result<Option<Proof>, Failure> {
    match valuable(out)? {
        None => Ok(None),
        Some(Valuable::Proof) => {
            Proof::open(out).map(Some).map_err(|cause| cannot_keep(out, &cause))
        }
        Some(other) => Err(refusal(out, other)),
    }
}

pub(super) fn check_path(out: &Path, inputs: &[PathBuf]) -> Result<(), Failure> {
    if inputs.iter().any(|input| files::is_same_file(out, input)) {
        return Err(refusal(out, "an input"));
    }
    if files::is_printed_to(out) {
        let out = out.display();
        return Err(Failure::usage(format_args!(
            "{out} also gets what antitb prints; write elsewhere"
        )));
    }
    files::check_output(out).map_err(|cause| unwritable(out, cause))
}

fn valuable(out: &Path) -> Result<Option<Valuable>, Failure> {
    Valuable::at(out).map_err(|cause| unwritable(out, cause))
}

fn refusal(out: &Path, what: impl std::fmt::Display) -> Failure {
    Failure::usage(format_args!("{} is {what}; write elsewhere", out.display()))
}

pub(super) fn cannot_keep(out: &Path, cause: &ProofError) -> Failure {
    let out = out.display();
    Failure::finding(format_args!(
        "{cause}\n  the lines of {out} cannot be kept; move it away, or write elsewhere"
    ))
}

pub(super) fn unwritable(out: &Path, cause: io::Error) -> Failure {
    ProofError::io("write", out, cause).into()
}

/// The files that arguments such as `--proofs` name. Opening them reports what cannot be read.
pub(super) fn proof_files(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().flat_map(|path| Proof::files(path).unwrap_or_default()).collect()
}
