//! `antitb train`, which only builds with the feature `train` have.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use antitb_solve::train::{Learner, train};
use antitb_support::files::write_output;
use antitb_tables::Error;

use super::note::note;
use super::{Exit, Failure, Options, destination};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Each round is 128 games
    #[arg(long, value_name = "N")]
    rounds: u64,
    /// The weights, written after each round. If the file is there, training starts from it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    destination::check(&args.out, &[], options)?;
    let learner = match fs::read(&args.out) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Learner::untrained(),
        file => Learner::resume(&file.map_err(|cause| Error::io("read", &args.out, cause))?)
            .ok_or_else(|| {
                Failure::usage(format_args!("{} holds no weights", args.out.display()))
            })?,
    };
    let tables = options.tablebase(Some(1 << 30));
    train(learner, &tables, args.rounds, |learner, round, samples, error| {
        note(format_args!("round {round}: {samples} samples, error {error:.3}"));
        write_output(&args.out, |file| file.write_all(&learner.file()))
            .map_err(|cause| Error::io("write", &args.out, cause))
    })?;
    Ok(Exit::Success)
}
