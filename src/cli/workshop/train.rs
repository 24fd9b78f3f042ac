//! `antitb train`.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use antitb_solve::train::{Learner, TABLE_MEN, Window, train};
use antitb_support::files::write_output;
use antitb_tables::Error;

use super::setup::{no_weights, open_tables};
use crate::note::note;
use crate::{Exit, Failure, Options, destination, units};

/// The weights are written, and the mean losses shown, after so many rounds.
const ROUNDS_BETWEEN_SAVES: u64 = 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Each round is 512 games
    #[arg(long, value_name = "N")]
    rounds: u64,
    /// Go on with a run that was stopped after this round
    #[arg(long, value_name = "ROUND", default_value = "0")]
    after: u64,
    /// The samples to learn from for each new one
    #[arg(long, value_name = "N", default_value = "4")]
    passes: u16,
    /// The weights. Training goes on from them if they are there, and from the samples beside them
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub(crate) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    if args.after >= args.rounds {
        return Err(Failure::usage("no round is left, so give more --rounds than --after"));
    }
    destination::check(&args.out, &[])?;
    let mut learner = match fs::read(&args.out) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Learner::untrained(),
        file => Learner::resume(&file.map_err(|cause| Error::io("read", &args.out, cause))?)
            .ok_or_else(|| no_weights(&args.out))?,
    };
    let mut window = Window::open(args.out.with_added_extension("samples"))?;
    let (tables, mut recent) = (open_tables(options, TABLE_MEN)?, Vec::new());
    let plan = (args.after..args.rounds, args.passes.into());
    train(&mut learner, &mut window, &tables, plan, |learner, window, round, losses| {
        recent.push(losses);
        if round % ROUNDS_BETWEEN_SAVES != 0 && round != args.rounds {
            return Ok(());
        }
        let mean =
            |at: usize| recent.iter().map(|losses| losses[at]).sum::<f32>() / recent.len() as f32;
        let ([own, other, result, draws, own_hold, other_hold, moves], samples) =
            (std::array::from_fn(mean), units::count(window.len() as u64));
        note(format_args!(
            "round {round}: {samples} samples; losses {own:.5} and {other:.5} for wins, {own_hold:.5} and {other_hold:.5} for holds, {result:.5} for results, {draws:.5} for draws, {moves:.4} for moves"
        ));
        recent.clear();
        let written = write_output(&args.out, |file| file.write_all(&learner.file()));
        written.map_err(|cause| Error::io("write", &args.out, cause).into())
    })?;
    Ok(Exit::Success)
}
