//! `antitb compare`.

use std::path::PathBuf;

use antitb_solve::workshop::{Allowance, Contestant, Tally, Trial, compare};

use super::setup::{Setting, Setup, Version, open_tables, parse_setting};
use crate::note::note;
use crate::output::Output;
use crate::{Exit, Failure, Options, units};

const JOBS_BETWEEN_NOTES: u64 = 200;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    setup: Setup,
    /// The base's constants, where they are not the built-in ones
    #[arg(long, value_name = "NAME=VALUE,…", value_delimiter = ',', value_parser = parse_setting)]
    base_set: Vec<Setting>,
    /// The base's weights
    #[arg(long, value_name = "FILE")]
    base_network: Option<PathBuf>,
    /// The men in the base's largest tables
    #[arg(long, value_name = "N", default_value = "4")]
    base_men: u32,
    /// The candidate gets so many times the base's nodes or time
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_positive, conflicts_with = "proofs")]
    odds: f64,
    /// The candidate varies among equal moves, as the engine does on a clock
    #[arg(long, conflicts_with = "proofs")]
    vary: bool,
    /// The gain to tell from none: in Elo, or for proofs in percent of speed
    #[arg(long, value_name = "N", default_value = "15", value_parser = parse_positive)]
    gain: f64,
    /// Play just so many pairs of games, or race for so many proofs, with no early end
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(10..))]
    count: Option<u32>,
}

fn parse_positive(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| (0.01..=1000.0).contains(number));
    number.ok_or("write a number from 0.01 to 1000".into())
}

/// From a trial's gain to Elo or percent.
fn shown(trial: Trial, gain: f64) -> f64 {
    match trial {
        Trial::Games => {
            let points = (0.5 + gain).clamp(0.001, 0.999);
            400.0 * (points / (1.0 - points)).log10()
        }
        Trial::Proofs => 100.0 * gain.exp_m1(),
    }
}

/// The other way.
fn gain_of(trial: Trial, shown: f64) -> f64 {
    match trial {
        Trial::Games => 1.0 / (1.0 + 10f64.powf(-shown / 400.0)) - 0.5,
        Trial::Proofs => (shown / 100.0).ln_1p(),
    }
}

fn describe(trial: Trial, tally: &Tally) -> String {
    let [least, mean, most] =
        [-1.0, 0.0, 1.0].map(|side| shown(trial, tally.mean() + side * tally.margin()));
    let margin = (most - least) / 2.0;
    match trial {
        Trial::Games => {
            format!("{mean:+.1} ± {margin:.1} Elo in {} games", units::count(2 * tally.count))
        }
        Trial::Proofs => {
            format!("{mean:+.1}% ± {margin:.1} of speed on {} proofs", units::count(tally.count))
        }
    }
}

pub(crate) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    let (setup, trial) = (&args.setup, args.setup.trial());
    setup.set.iter().try_for_each(|(row, _)| setup.check_reads(row, args.vary))?;
    args.base_set.iter().try_for_each(|(row, _)| setup.check_reads(row, false))?;
    let tables = open_tables(options, setup.men.max(args.base_men))?;
    let new = Version::load(setup.network.as_deref(), &setup.set)?;
    let old = Version::load(args.base_network.as_deref(), &args.base_set)?;
    let (candidate, base) = (setup.contestant(&new, &tables), setup.contestant(&old, &tables));
    let allowance = match candidate.allowance {
        Allowance::Nodes(nodes) => Allowance::Nodes((nodes as f64 * args.odds) as u64),
        Allowance::Time(time) => Allowance::Time(time.mul_f64(args.odds)),
        Allowance::Clock(nodes) => Allowance::Clock((nodes as f64 * args.odds) as u64),
    };
    let candidate = Contestant { allowance, varies: args.vary, ..candidate };
    let base = Contestant { men: args.base_men, ..base };

    let gain = gain_of(trial, args.gain);
    let verdict = |tally: &Tally| tally.verdict(gain).filter(|_| args.count.is_none());
    let hear = |tally: &Tally| {
        if tally.count.is_multiple_of(JOBS_BETWEEN_NOTES) {
            let ratio = tally.likelihood_ratio(gain);
            note(format_args!("{}; log-likelihood ratio {ratio:.2}", describe(trial, tally)));
        }
        verdict(tally).is_none()
    };
    let jobs = setup.jobs(args.count.unwrap_or(u32::MAX));
    let tally =
        units::pool(setup.threads)?.install(|| compare(trial, [&candidate, &base], jobs, hear))?;
    let (words, exit) = match verdict(&tally) {
        Some(true) => ("passed: ", Exit::Success),
        Some(false) => ("failed: ", Exit::Finding),
        None => ("", Exit::Success),
    };
    let mut output = Output::new();
    output.line(format_args!("{words}{}", describe(trial, &tally)))?;
    output.flush().map(|()| exit)
}
