//! `antitb tune`.

use antitb_solve::constants::{Constant, Constants};
use antitb_solve::workshop::tune;

use super::setup::{Setup, Version, open_tables, parse_name};
use crate::note::note;
use crate::output::Output;
use crate::{Exit, Failure, Options, units};

const STEPS_BETWEEN_NOTES: u64 = 250;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    setup: Setup,
    /// Each is a pair of games, or a race for one proof
    #[arg(long, value_name = "N")]
    steps: u32,
    /// The constants to tune [default: those of proofs, of the clock, or else of play]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', value_parser = parse_name)]
    only: Vec<&'static Constant>,
}

pub(crate) fn run(Args { setup, steps, only }: Args, options: &Options) -> Result<Exit, Failure> {
    only.iter().try_for_each(|row| setup.check_reads(row, false))?;
    let (version, tables) =
        (Version::load(setup.network.as_deref(), &setup.set)?, open_tables(options, setup.men)?);
    let start = setup.contestant(&version, &tables);
    let of_group = || Constants::TABLE.iter().filter(|row| row.group == setup.group()).collect();
    let tuned = if only.is_empty() { of_group() } else { only };
    // As `--set` takes them, so that a run which was stopped can go on.
    let settings = |mut constants: Constants| {
        let is_tuned = |row: &&Constant| tuned.iter().any(|other| other.name == row.name);
        let fixed = setup.set.iter().map(|setting| setting.0).filter(|row| !is_tuned(row));
        let each = tuned
            .iter()
            .copied()
            .chain(fixed)
            .map(|row| format!("{}={:.3}", row.name, (row.value)(&mut constants)));
        Vec::from_iter(each).join(",")
    };
    let hear = |step: u64, constants| {
        if step.is_multiple_of(STEPS_BETWEEN_NOTES) {
            note(format_args!("step {step}: {}", settings(constants)));
        }
    };
    let work = || tune(setup.trial(), &start, &tuned, setup.jobs(steps), hear);
    let mut output = Output::new();
    output.line(settings(units::pool(setup.threads)?.install(work)?))?;
    output.flush().map(|()| Exit::Success)
}
