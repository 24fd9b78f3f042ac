//! Records the probes of searches from endings above the tables, and times them without the search.
//!
//! It uses only the stable interface, so that any two versions can be compared.

mod search;

use std::collections::HashSet;
use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use antitb::{Material, Position, Rules, Tablebase};
use clap::Parser;
use clap::builder::RangedU64ValueParser;
use cpu_time::ThreadTime;

/// Threads take turns at runs of so many probes. So they work on the same ending, as an engine's do.
const RUN: usize = 256;

#[derive(Parser)]
struct Args {
    /// The folder of tables, which should have the whole set of five men
    folder: PathBuf,
    /// A file with a FEN in each row [default: endings of self-played games]
    #[arg(long, value_name = "FILE")]
    endings: Option<PathBuf>,
    /// Record no more endings after so many probes
    #[arg(long, default_value_t = 2_000_000)]
    probes: usize,
    /// The most probes for one ending
    #[arg(long, default_value_t = 50_000, value_parser = RangedU64ValueParser::<usize>::new().range(100..))]
    each: usize,
    /// The seed of the self-played games
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The CPU time of all threads together, and a sum of the answers on which right probers agree.
fn replay(
    tables: &Tablebase,
    trace: &[Position],
    threads: usize,
) -> Result<(Duration, i64), antitb::Error> {
    let share = |thread| {
        let (start, runs) = (ThreadTime::now(), trace.chunks(RUN).skip(thread).step_by(threads));
        let answers = runs.flatten().map(|position| tables.wdl(position).map(|wdl| wdl as i64));
        answers.sum::<Result<i64, _>>().map(|sum| (start.elapsed(), sum))
    };
    std::thread::scope(|scope| {
        let running = Vec::from_iter((0..threads).map(|thread| scope.spawn(move || share(thread))));
        running.into_iter().try_fold((Duration::ZERO, 0), |(time, sum), thread| {
            let share = thread.join().expect("a probe does not panic")?;
            Ok((time + share.0, sum + share.1))
        })
    })
}

fn record(args: &Args) -> Result<Vec<Position>, Box<dyn Error>> {
    let tables = Tablebase::open(&args.folder, Rules::Lichess);
    let men = tables.complete_men()?;
    if men < 4 {
        return Err("the folder needs every table of up to four men, and better five".into());
    }
    let endings: Box<dyn Iterator<Item = Position>> = match &args.endings {
        Some(file) => {
            let text = std::fs::read_to_string(file)?;
            Box::new(text.lines().map(str::parse).collect::<Result<Vec<_>, _>>()?.into_iter())
        }
        None => Box::new(search::self_played_endings(args.seed)),
    };
    let mut trace = Vec::new();
    for ending in endings {
        if trace.len() >= args.probes {
            break;
        }
        trace.extend(search::record(&tables, men, &ending, args.each)?);
    }
    Ok(trace)
}

fn run(args: &Args) -> Result<(), Box<dyn Error>> {
    let (all, mut seen) = (record(args)?, HashSet::new());
    // An engine whose hash table loses nothing would probe only these.
    let is_new = |at: &Position| seen.insert(at.with_move_number(1));
    let distinct = Vec::from_iter(all.iter().copied().filter(is_new));
    let materials = HashSet::<_>::from_iter(all.iter().map(|at| Material::of(at).table()));
    println!("{} probes of {} positions in {} tables", all.len(), distinct.len(), materials.len());
    println!("trace     budget   threads  first ns  again ns  sum of answers");
    for (name, trace) in [("all", &all), ("distinct", &distinct)] {
        for (budget, bytes) in [("default", None), ("1 GiB", Some(1 << 30))] {
            for threads in [1, 2] {
                let tables = Tablebase::open(&args.folder, Rules::Lichess);
                let tables = bytes.into_iter().fold(tables, Tablebase::with_memory);
                let (first, sum) = replay(&tables, trace, threads)?;
                let (again, _) = replay(&tables, trace, threads)?;
                let [first, again] =
                    [first, again].map(|time| time.as_nanos() / trace.len().max(1) as u128);
                println!("{name:<10}{budget:<9}{threads:>7}{first:>10}{again:>10}{sum:>16}");
            }
        }
    }
    Ok(())
}

fn main() {
    if let Err(error) = run(&Args::parse()) {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}
