//! `antitb generate`.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use antitb_generate::{Generator, Job, Plan};
use antitb_rules::{Material, Rules};
use antitb_tables::Error;
use clap::Args;
use serde::Serialize;

use super::note::note;
use super::output::Output;
use super::progress::Progress;
use super::{Exit, Failure, Options, units};

/// Some tables, by name or by size.
#[derive(Args)]
#[group(required = true, multiple = true)]
pub(super) struct Selection {
    /// Tables such as KRvN
    #[arg(value_name = "MATERIAL")]
    materials: Vec<Material>,
    /// Every table of up to this many men
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=antitb_rules::MAX_MEN as i64))]
    men: Option<u8>,
}

impl Selection {
    pub(super) fn materials(&self) -> Vec<Material> {
        [self.materials.clone(), Material::all(self.men.unwrap_or(0).into())].concat()
    }
}

/// What the generator may use.
#[derive(Args)]
pub(super) struct Resources {
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = units::parse_threads)]
    pub(super) threads: Option<usize>,
    /// The memory to work within, such as 2G. What does not fit goes to temporary files beside the
    /// tables. It is refused only below the least that a table needs
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    memory: Option<u64>,
}

impl Resources {
    pub(super) fn generator(&self, options: &Options) -> Generator {
        let generator = Generator::new(&options.tables, options.rules)
            .threads(units::threads_or_all(self.threads));
        self.memory.into_iter().fold(generator, Generator::memory)
    }
}

#[derive(Args)]
pub(super) struct Generate {
    #[command(flatten)]
    selection: Selection,
    /// Also build the depth to win, the plies to the end of the game, for up to five men
    #[arg(long)]
    dtw: bool,
    #[command(flatten)]
    means: Resources,
    /// List the tables with their least memory and estimated time and disk, and build nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct Planned {
    material: String,
    dependencies: Vec<String>,
    sound: bool,
    seconds: f64,
    memory_bytes: u64,
    disk_bytes: u64,
}

#[derive(Serialize)]
struct Finished {
    material: String,
    built: bool,
}

impl Generate {
    pub(super) fn run(self, options: &Options) -> Result<Exit, Failure> {
        let threads = units::threads_or_all(self.means.threads);
        let generator = self.means.generator(options).dtw(self.dtw);
        let materials = self.selection.materials();
        if !self.dry_run && !self.dtw {
            generator.check_largest(&materials).map_err(explain)?;
        }
        let plan = generator.plan(&materials).map_err(|error| match error {
            Error::TooManyMen { .. } => Failure::usage(error),
            _ => error.into(),
        })?;
        let mut output = Output::new();
        match (self.dry_run, options.json) {
            (true, true) => plan.jobs().iter().try_for_each(|job| output.json(&planned(job)))?,
            (true, false) => list(plan.jobs(), threads, &mut output)?,
            (false, true) => build_with_json(&plan, options)?,
            (false, false) => build(&plan, options, |_| {})?,
        }
        output.flush()?;
        Ok(Exit::Success)
    }
}

fn planned(job: &Job) -> Planned {
    Planned {
        material: job.material.to_string(),
        dependencies: job.material.dependencies().iter().map(Material::to_string).collect(),
        sound: job.sound,
        seconds: job.seconds,
        memory_bytes: job.memory,
        disk_bytes: job.disk,
    }
}

/// Rounded up, so that `--memory` with this size is accepted.
fn floor(bytes: u64) -> String {
    format!("{} MiB", bytes.div_ceil(1 << 20))
}

fn list(jobs: &[Job], threads: usize, output: &mut Output) -> Result<(), Failure> {
    let row = |table: &str, [time, memory, disk]: [String; 3]| {
        format!("{table:<8} {time:>10} {memory:>13} {disk:>10}")
    };
    output.line(row("table", ["CPU time", "least memory", "disk"].map(String::from)))?;
    for job in jobs {
        if job.sound {
            output.line(format_args!("{:<8} already built", job.material))?;
        } else {
            let costs = [units::duration(job.seconds), floor(job.memory), units::size(job.disk)];
            output.line(row(&job.material.to_string(), costs))?;
        }
    }
    let waiting = || jobs.iter().filter(|job| !job.sound);
    let cores = threads.min(units::threads_or_all(None));
    output.line(format_args!(
        "{} of {} to build: about {} on {}, at least {} of memory and {} of disk",
        units::count(waiting().count() as u64),
        units::counted(jobs.len() as u64, "table", "tables"),
        units::duration(waiting().fold(0.0, |sum, job| sum + job.seconds) / cores as f64),
        units::counted(cores as u64, "core", "cores"),
        floor(waiting().map(|job| job.memory).max().unwrap_or(0)),
        units::size(waiting().map(|job| job.disk).sum()),
    ))
}

fn build_with_json(plan: &Plan, options: &Options) -> Result<(), Failure> {
    let output = Mutex::new(Output::beside_a_file());
    let lock = || output.lock().expect("printing does not panic");
    let print = |material: Material, built| {
        let (mut output, finished) = (lock(), Finished { material: material.to_string(), built });
        // The failure comes out at the end.
        let _ = output.json(&finished).and_then(|()| output.flush());
    };
    plan.jobs().iter().filter(|job| job.sound).for_each(|job| print(job.material, false));
    build(plan, options, |material| print(material, true))?;
    lock().finish()
}

/// Runs a plan, with its progress on standard error.
pub(super) fn build(
    plan: &Plan,
    options: &Options,
    on_finished: impl Fn(Material) + Sync,
) -> Result<(), Failure> {
    let sound = plan.jobs().iter().filter(|job| job.sound).count() as u64;
    let waiting = plan.jobs().len() as u64 - sound;
    let (progress, finished) = (Progress::bounded(), AtomicU64::new(0));
    plan.run(|step| {
        let count = finished.fetch_add(step.finished.into(), Relaxed) + u64::from(step.finished);
        progress.show_share(step.done, format!("{count}/{waiting} tables, at {}", step.material));
        if step.finished {
            on_finished(step.material);
        }
    })
    .map_err(explain)?;
    progress.clear();
    note(format_args!(
        "built {} in {} ({} already sound) in {}",
        units::counted(waiting, "table", "tables"),
        units::duration(progress.seconds()),
        units::count(sound),
        options.tables.display(),
    ));
    Ok(())
}

fn explain(error: Error) -> Failure {
    match &error {
        Error::DoesNotFit { what, resource: "memory", available, .. } => {
            let alone =
                |table| Generator::new("", Rules::default()).threads(1).estimate(table).memory;
            let is_near = what.parse().is_ok_and(|table| alone(table) <= *available);
            let hint = if is_near { ", but fewer --threads may lower it" } else { "" };
            Failure::new(
                Exit::NoAnswer,
                format_args!("{error}; that is the least in which it builds{hint}"),
            )
        }
        _ => error.into(),
    }
}
