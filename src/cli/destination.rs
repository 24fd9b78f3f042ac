//! The one rule for every command that writes a file: it is no input, and is tried before the work.

use std::io;
use std::path::{Path, PathBuf};

use antitb_proof::{Proof, ProofError};
use antitb_support::files;
use antitb_tables::format::Kind;

use super::Options;
use super::exit::Failure;

/// Refuses an output that is one of `inputs` or a table, or that cannot be written.
pub(super) fn check(out: &Path, inputs: &[PathBuf], options: &Options) -> Result<(), Failure> {
    let entries = options.tables.read_dir().into_iter().flatten().flatten();
    let tables = entries.map(|entry| entry.path()).filter(|path| {
        path.extension().is_some_and(|end| Kind::ALL.iter().any(|kind| end == kind.extension()))
    });
    if out.is_file()
        && inputs.iter().cloned().chain(tables).any(|input| files::is_same_file(out, &input))
    {
        return Err(Failure::usage(format_args!("{} is an input; write elsewhere", out.display())));
    }
    if files::is_printed_to(out) {
        let out = out.display();
        return Err(Failure::usage(format_args!(
            "{out} also gets what antitb prints; write elsewhere"
        )));
    }
    files::check_output(out).map_err(|cause| unwritable(out, cause))
}

pub(super) fn unwritable(out: &Path, cause: io::Error) -> Failure {
    ProofError::io("write", out, cause).into()
}

/// The files that arguments such as `--proofs` name. Opening them reports what cannot be read.
pub(super) fn proof_files(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().flat_map(|path| Proof::files(path).unwrap_or_default()).collect()
}
