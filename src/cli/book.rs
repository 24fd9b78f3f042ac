//! `antitb book`: the winning moves of proofs, as a Polyglot opening book.

use std::io::Write;
use std::path::PathBuf;

use antitb_lines::polyglot;
use antitb_support::files::write_output;
use serde_json::json;

use super::output::Output;
use super::{Exit, Failure, Options, destination, proofs, units};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Proof files, folders of them, or `repertoire` for the one that comes with antitb
    #[arg(value_name = "PROOF", required = true)]
    proofs: Vec<PathBuf>,
    /// The Polyglot file to write
    #[arg(long, value_name = "FILE")]
    polyglot: PathBuf,
    /// Add the winner's moves that lead to the proofs, such as 1.e3, though they are not proved
    #[arg(long)]
    lead_in: bool,
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    destination::check(&args.polyglot, &destination::proof_files(&args.proofs), options)?;
    let entries =
        polyglot::entries(&proofs::open_some(&args.proofs, options.rules)?, args.lead_in)?;
    write_output(&args.polyglot, |file| {
        entries.iter().try_for_each(|entry| file.write_all(&entry.bytes()))
    })
    .map_err(|cause| destination::unwritable(&args.polyglot, cause))?;
    let (mut output, count) = (Output::new(), entries.len() as u64);
    if options.json {
        output.json(&json!({"entries": count, "bytes": 16 * count}))?;
    } else {
        let (positions, size) =
            (units::counted(count, "position", "positions"), units::size(16 * count));
        output.line(format_args!("wrote {}: {positions}, {size}", args.polyglot.display()))?;
    }
    output.flush().map(|()| Exit::Success)
}
