//! `antitb export`: writes what antitb has for other programs and other machines.

mod tables;
mod watkins;

use super::{Exit, Failure, Options, generate};

#[derive(clap::Subcommand)]
pub(super) enum Format {
    /// Tables and all that they depend on, in Syzygy's format
    Syzygy {
        #[command(flatten)]
        args: tables::Args,
        #[command(flatten)]
        means: generate::Means,
    },
    /// Tables and all that they depend on, as they are
    Tables(tables::Args),
    /// A proof as a tree of Watkins's, which lichess's antichess-tree-server reads
    Watkins(watkins::Args),
}

pub(super) fn run(format: Format, options: &Options) -> Result<Exit, Failure> {
    match format {
        Format::Syzygy { args, means } => tables::as_syzygy(args, &means, options),
        Format::Tables(args) => tables::copy(args, options),
        Format::Watkins(args) => watkins::run(args, options),
    }
}
