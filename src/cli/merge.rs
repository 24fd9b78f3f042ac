//! `antitb merge`: joins proofs into one file.

use std::path::PathBuf;

use antitb_proof::Proof;
use serde_json::json;

use super::output::Output;
use super::proofs::open_some;
use super::{Exit, Failure, Options, destination, units};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Proof files, folders of them, or `repertoire` for the one that comes with antitb
    #[arg(value_name = "PROOF", required = true)]
    proofs: Vec<PathBuf>,
    /// Where to write the result, which may be one of the inputs
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    // Every root of an input is kept, so the output may be one of them.
    destination::check(&args.out, &[], options)?;
    let merged = Proof::merge(&open_some(&args.proofs, options.rules)?, options.rules)?;
    merged.save(&args.out)?;
    let (roots, bytes) = (merged.roots().len() as u64, merged.bytes().len() as u64);
    let positions: u64 = merged.roots().iter().map(|root| root.positions).sum();
    let mut output = Output::new();
    if options.json {
        output.json(&json!({"roots": roots, "proof_nodes": positions, "bytes": bytes}))?;
    } else {
        let (lines, size) = (units::counted(roots, "line", "lines"), units::size(bytes));
        let positions = units::counted(positions, "position", "positions");
        output.line(format_args!("wrote {}: {lines}, {positions}, {size}", args.out.display()))?;
    }
    output.flush().map(|()| Exit::Success)
}
