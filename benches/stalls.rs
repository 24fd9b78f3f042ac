//! The mean and the worst CPU time of a probe, from cold tables to unpacked ones.
//!
//! It uses only the stable interface, so that any two versions can be compared.

#[allow(dead_code)] // Each benchmark uses its own part of this.
mod common;

use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use antitb::{Material, Position, Rules, Tablebase};
use clap::Parser;
use cpu_time::ThreadTime;

#[derive(Parser)]
struct Args {
    /// The folder of tables
    folder: PathBuf,
    /// Probe these tables [default: all with the most men]
    materials: Vec<Material>,
    /// How many random positions to probe
    #[arg(long, default_value_t = 10_000_000, value_parser = clap::value_parser!(u32).range(1000..))]
    probes: u32,
    /// The budget for unpacked tables, in MiB
    #[arg(long, default_value_t = 1024)]
    memory: usize,
    /// Read the thread's clock once for so many probes. That costs about as much as one of them
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..=100))]
    batch: u16,
    /// Ask for distances too
    #[arg(long)]
    dtz: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The CPU time of each batch, the longest wall time of any, and a sum of the answers on which right probers agree.
fn time_batches(
    args: &Args,
    tables: &Tablebase,
) -> Result<(Vec<Duration>, Duration, i64), antitb::Error> {
    let probe = |position: &Position| match args.dtz {
        true => tables.value(position).map(|value| value.dtz),
        false => tables.wdl(position).map(|wdl| wdl as i32),
    };
    let (mut positions, mut sum) = (common::random_positions(&args.materials, 1), 0);
    let mut longest = Duration::ZERO;
    let times = (0..args.probes / u32::from(args.batch)).map(|_| {
        let batch = Vec::from_iter(positions.by_ref().take(args.batch.into()));
        let (wall, start) = (Instant::now(), ThreadTime::now());
        for position in &batch {
            sum += i64::from(probe(position)?);
        }
        let time = start.elapsed();
        longest = longest.max(wall.elapsed());
        Ok(time)
    });
    Ok((times.collect::<Result<_, antitb::Error>>()?, longest, sum))
}

fn run(mut args: Args) -> Result<(), Box<dyn Error>> {
    let tables = Tablebase::open(&args.folder, Rules::Lichess).with_memory(args.memory << 20);
    let all = tables.tables()?;
    let most_men = all.last().ok_or("the folder has no tables")?.men();
    if args.materials.is_empty() {
        args.materials.extend(all.iter().filter(|table| table.men() == most_men));
    }
    // This puts the files in the page cache.
    for table in &all {
        for kind in &["wdl", "dtz"][..1 + usize::from(args.dtz)] {
            std::fs::read(args.folder.join(format!("{table}.{kind}")))?;
        }
    }

    let (times, longest, sum) = time_batches(&args, &tables)?;
    let batch = usize::from(args.batch);
    let mean = |times: &[Duration]| times.iter().sum::<Duration>() / (times.len() * batch) as u32;
    let slower_than = |ms| times.iter().filter(|time| time.as_millis() >= ms).count();
    println!(
        "tables: {}, probes: {}, sum of answers: {sum}",
        args.materials.len(),
        times.len() * batch
    );
    println!("mean: {:?}", mean(&times));
    println!(
        "mean by tenth: {:?}",
        Vec::from_iter(times.chunks(times.len().div_ceil(10)).map(mean))
    );
    println!("worst batch of {batch}: {:.2?}", times.iter().max().ok_or("no probes")?);
    println!("worst batch by the wall clock, which counts waiting too: {longest:.2?}");
    println!("batches over 1 ms: {}, over 10 ms: {}", slower_than(1), slower_than(10));
    Ok(())
}

fn main() {
    if let Err(error) = run(Args::parse()) {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}
