//! `antitb export watkins`.

use std::path::PathBuf;

use antitb_proof::watkins;
use antitb_rules::Position;
use antitb_support::files::Valuable;
use serde_json::json;

use crate::output::Output;
use crate::{Exit, Failure, Options, destination, proofs, units};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A proof file, or `repertoire` for the one that comes with antitb
    #[arg(value_name = "PROOF")]
    proof: PathBuf,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub(super) fn run(Args { proof: path, out }: Args, options: &Options) -> Result<Exit, Failure> {
    let paths = std::slice::from_ref(&path);
    destination::check_replacing(
        Some(Valuable::WatkinsTree),
        &out,
        &destination::proof_files(paths),
    )?;
    let proofs = proofs::open_some(paths, options.rules)?;
    let proof = super::at_most_one(&proofs, &path)?.expect("there are some");
    if let Some(root) = proof.roots().iter().find(|root| root.line.start != Position::START) {
        return Err(Failure::usage(format_args!(
            "Watkins's files begin at the starting position, and this proof does not\n  line: {}",
            proofs::describe(&root.line)
        )));
    }
    let (nodes, mut output) = (watkins::export(proof, &out)?, Output::new());
    if options.json {
        output.json(&json!({"nodes": nodes}))?;
    } else {
        let nodes = units::counted(nodes.into(), "node", "nodes");
        output.line(format_args!("wrote {}: {nodes}", out.display()))?;
    }
    output.flush().map(|()| Exit::Success)
}
