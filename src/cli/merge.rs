//! `antitb merge`: joins proofs into one file.

use std::path::PathBuf;

use super::proofs::open_some;
use super::{Exit, Failure, Options, destination, publish};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Proof files, folders of them, or `repertoire` for the one that comes with antitb
    #[arg(value_name = "PROOF", required = true)]
    proofs: Vec<PathBuf>,
    /// Where to write the result. A proof that is there keeps its lines
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    let (out, rules) = (&args.out, options.rules);
    destination::check_for_proof(out, &[], rules)?;
    let proofs = open_some(&args.proofs, options.rules)?;
    let merged = publish::merge(out, rules, &proofs)?;
    publish::announce(&merged, out, options).map(|()| Exit::Success)
}
