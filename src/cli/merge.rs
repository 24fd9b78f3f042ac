//! `antitb merge`: joins proofs into one file of the newest format.

use std::path::PathBuf;

use super::output::Output;
use super::proofs::open_some;
use super::{Exit, Failure, Options, destination, publish};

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
    let proofs = open_some(&args.proofs, options.rules)?;
    let merged = publish::write(&args.out, options.rules, |writer| Ok(writer.add_all(&proofs)?))?;
    merged.save(&args.out)?;
    let mut output = Output::new();
    if options.json {
        output.json(&publish::json(&merged))?;
    } else {
        output.line(publish::words(&merged, &args.out))?;
    }
    output.flush().map(|()| Exit::Success)
}
