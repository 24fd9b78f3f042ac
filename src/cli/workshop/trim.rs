//! `antitb trim`.

use std::path::PathBuf;

use antitb_proof::write::{Journal, Resolver};
use antitb_solve::workshop::Trim;

use crate::progress::Tally;
use crate::{Exit, Failure, Options, destination, proofs, publish};

const MEMORY: usize = 2 << 30;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A proof file, or `repertoire` for the one that comes with antitb
    #[arg(value_name = "PROOF")]
    proof: PathBuf,
    /// Where to write the result. Until there is one, the work so far lies beside it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The nodes that a search gets for each unit of size that it could save
    #[arg(long, value_name = "N", default_value = "30")]
    effort: u64,
}

pub(crate) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    let (out, rules, tables) = (&args.out, options.rules, options.tablebase(None));
    destination::check_for_proof(out, &[], rules)?;
    let mut proofs = proofs::open_some(&[args.proof], rules)?;
    for proof in &proofs {
        publish::check(proof.name(), proof, proof.roots(), &tables, None)?;
    }
    let journal = &Journal::open(&out.with_added_extension(format!("{rules}.journal")))?;
    publish::note_damage(journal);

    let (tally, mut roots) = (Tally::new("kept", None), Vec::new());
    for proof in &proofs {
        let (resolver, effort, report) =
            (Resolver::of(proof), args.effort, &|count| tally.add(count));
        let trim = Trim { tables: &tables, resolver, journal, effort, memory: MEMORY, report };
        for root in proof.roots() {
            roots.push((root.line.clone(), trim.root(&root.line, proof.top(root)?)?));
        }
    }
    drop(tally);
    let resolver =
        Resolver { name: "the trimmed proof", rules, journal: Some(journal), proofs: &[] };
    proofs.push(publish::add(None, &roots, &resolver, &tables, None)?);
    // Each choice is the best so far, but it may cost later lines a transposition.
    let trimmed = publish::merge(out, rules, &proofs)?;
    journal.remove();

    publish::announce(&trimmed, out, options).map(|()| Exit::Success)
}
