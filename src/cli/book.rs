//! `antitb book`: the moves of proofs and books, as a Polyglot opening book.

use std::path::PathBuf;

use antitb_lines::polyglot;
use serde_json::json;

use super::output::Output;
use super::{Exit, Failure, Options, books, destination, units};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Proof files, folders of them, books, or `repertoire` for all that comes with antitb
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
    destination::check(&args.polyglot, &destination::proof_files(&args.proofs))?;
    let (proofs, books) = books::or_proofs(&args.proofs, options.rules)?;
    let [count, open] = polyglot::write(&proofs, &books, args.lead_in, &args.polyglot)?;
    let (mut output, bytes) = (Output::new(), polyglot::ENTRY_BYTES * count);
    if options.json {
        output.json(&json!({"entries": count, "open": open, "bytes": bytes}))?;
    } else {
        let (positions, size) =
            (units::counted(count, "position", "positions"), units::size(bytes));
        let open = if open > 0 {
            format!("; the moves in {} are not proved", units::count(open))
        } else {
            String::new()
        };
        output
            .line(format_args!("wrote {}: {positions}, {size}{open}", args.polyglot.display()))?;
    }
    output.flush().map(|()| Exit::Success)
}
