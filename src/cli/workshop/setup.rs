//! What `compare` and `tune` both take: a kind of trial, and a version of the search.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use antitb_solve::constants::{Constant, Constants, Group};
use antitb_solve::workshop::{Allowance, Contestant, Trial};
use antitb_solve::{Heuristics, Network};
use antitb_tables::{Error, Tablebase};

use crate::{Exit, Failure, Options, units};

const TABLE_BYTES: u64 = 1 << 30;
const MOVE_NODES: u64 = 5000;
const PROOF_NODES: u64 = 500_000;

#[derive(clap::Args)]
pub(super) struct Setup {
    /// Race to prove wins, instead of playing games
    #[arg(long)]
    proofs: bool,
    /// The nodes for each move [default: 5000], or the most for a proof [default: 500000]
    #[arg(long, value_name = "N", group = "allowance", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// The same in seconds, which also counts what a node costs
    #[arg(long, value_name = "SECONDS", group = "allowance", value_parser = parse_time)]
    time: Option<Duration>,
    /// The nodes for a whole game, with a hundredth of them added after each move
    #[arg(long, value_name = "N", group = "allowance", conflicts_with = "proofs", value_parser = clap::value_parser!(u32).range(1..))]
    clock: Option<u32>,
    /// Other values for constants of the search
    #[arg(long, value_name = "NAME=VALUE,…", value_delimiter = ',', value_parser = parse_setting)]
    pub(super) set: Vec<Setting>,
    /// Other weights for the network
    #[arg(long, value_name = "FILE")]
    pub(super) network: Option<PathBuf>,
    /// The men in the largest tables to use
    #[arg(long, value_name = "N", default_value = "4")]
    pub(super) men: u32,
    /// Picks the openings
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u16,
    /// The default is one for each core
    #[arg(long, value_name = "N", value_parser = units::parse_threads)]
    pub(super) threads: Option<usize>,
}

pub(super) type Setting = (&'static Constant, f32);

pub(super) fn parse_name(name: &str) -> Result<&'static Constant, String> {
    Constants::TABLE.iter().find(|row| row.name == name.trim()).ok_or_else(|| {
        let names = Vec::from_iter(Constants::TABLE.iter().map(|row| row.name));
        format!("the constants are {}", names.join(", "))
    })
}

pub(super) fn parse_setting(text: &str) -> Result<Setting, String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    let row @ Constant { name, least, most, .. } = parse_name(name)?;
    let value = value.trim().parse().ok().filter(|value| (least..=most).contains(&value));
    Ok((row, value.ok_or_else(|| format!("{name} takes a number from {least} to {most}"))?))
}

fn parse_time(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (1e-4..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("write seconds from 0.0001 to 3600".into())
}

/// A network and constants, where they differ from the built-in ones.
pub(super) struct Version {
    network: Option<Network>,
    constants: Constants,
}

impl Version {
    pub(super) fn load(network: Option<&Path>, settings: &[Setting]) -> Result<Version, Failure> {
        let mut constants = Constants::TUNED;
        settings.iter().for_each(|&(row, value)| *(row.value)(&mut constants) = value);
        let read = |path: &Path| {
            let file = fs::read(path).map_err(|cause| Error::io("read", path, cause))?;
            Network::read(&file).ok_or_else(|| no_weights(path))
        };
        Ok(Version { network: network.map(read).transpose()?, constants })
    }
}

pub(super) fn no_weights(path: &Path) -> Failure {
    Failure::usage(format_args!("{} holds no weights of this network's shape", path.display()))
}

/// A search would go on without the tables, and hours of it would measure something else.
pub(super) fn open_tables(options: &Options, men: u32) -> Result<Tablebase, Failure> {
    let tables = options.tablebase(Some(TABLE_BYTES));
    if men > 1 && tables.complete_men()? < men as usize {
        let folder = options.tables.display();
        return Err(Failure::new(
            Exit::NoAnswer,
            format_args!("{folder} lacks tables of up to {men} men"),
        ));
    }
    Ok(tables)
}

impl Setup {
    pub(super) fn trial(&self) -> Trial {
        if self.proofs { Trial::Proofs } else { Trial::Games }
    }

    /// The constants that this kind of trial is for.
    pub(super) fn group(&self) -> Group {
        match (self.proofs, self.clock) {
            (true, _) => Group::Proof,
            (_, Some(_)) => Group::Clock,
            _ => Group::Play,
        }
    }

    /// Refuses a constant that the trial would never read, for it would measure only noise.
    pub(super) fn check_reads(&self, row: &Constant, varies: bool) -> Result<(), Failure> {
        let advice = match (row.group, self.group()) {
            (Group::Proof, Group::Play | Group::Clock) => "add --proofs",
            (Group::Clock, Group::Play) => "add --clock",
            (Group::Play | Group::Clock, Group::Proof) => "leave --proofs out",
            (Group::Variety, _) if !varies => "only the candidate of `compare --vary` does",
            (Group::Other, _) => "it bears only on threads, analysis or scores",
            _ => return Ok(()),
        };
        Err(Failure::usage(format_args!("this trial never reads {}; {advice}", row.name)))
    }

    /// No two seeds share a job.
    pub(super) fn jobs(&self, count: u32) -> Range<u64> {
        let first = u64::from(self.seed) << u32::BITS;
        first..first + u64::from(count)
    }

    pub(super) fn contestant<'a>(
        &self,
        version: &'a Version,
        tables: &'a Tablebase,
    ) -> Contestant<'a> {
        let network = version.network.as_ref().unwrap_or_else(|| Heuristics::default().network);
        let nodes = self.nodes.unwrap_or(if self.proofs { PROOF_NODES } else { MOVE_NODES });
        let clock = self.clock.map(|nodes| Allowance::Clock(nodes.into()));
        Contestant {
            heuristics: Heuristics { network, constants: &version.constants },
            tables,
            men: self.men,
            allowance: self.time.map(Allowance::Time).or(clock).unwrap_or(Allowance::Nodes(nodes)),
            varies: false,
        }
    }
}
