//! `antitb export`: writes what antitb has for other programs and other machines.

mod ending;
mod pgn;
mod tables;
mod watkins;

use std::path::Path;

use antitb_proof::Proof;

use super::{Exit, Failure, Options, generate};

#[derive(clap::Subcommand)]
pub(super) enum Format {
    /// Tables and all that they depend on, in Syzygy's format
    Syzygy {
        #[command(flatten)]
        args: tables::Args,
        #[command(flatten)]
        means: generate::Resources,
    },
    /// Tables and all that they depend on, as they are
    Tables(tables::Args),
    /// A proof, a book or an ending as PGN with variations, for people to learn from
    Pgn(pgn::Args),
    /// A proof as a tree of Watkins's, which lichess's antichess-tree-server reads
    Watkins(watkins::Args),
}

pub(super) fn run(format: Format, options: &Options) -> Result<Exit, Failure> {
    match format {
        Format::Syzygy { args, means } => tables::as_syzygy(args, &means, options),
        Format::Tables(args) => tables::copy(args, options),
        Format::Pgn(args) => pgn::run(args, options),
        Format::Watkins(args) => watkins::run(args, options),
    }
}

/// The proof that has been read from `path`, if any.
fn at_most_one<'a>(proofs: &'a [Proof], path: &Path) -> Result<Option<&'a Proof>, Failure> {
    if proofs.len() > 1 {
        let path = path.display();
        return Err(Failure::usage(format_args!("{path} holds several proofs; merge them first")));
    }
    Ok(proofs.first())
}
