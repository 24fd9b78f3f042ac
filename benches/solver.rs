//! The time that `antitb solve` takes, with its check, and the size of its proofs.
//!
//! `ANTITB_TABLES=tables cargo bench --bench solver [-- OPTIONS]`

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fs, io};

use clap::Parser;
use wait4::Wait4;

const EASY_REPLIES: [&str; 12] =
    ["d5", "d6", "Na6", "g6", "Nf6", "e5", "h6", "h5", "f5", "a6", "a5", "f6"];

#[derive(Parser)]
struct Args {
    /// A table with tabs, whose column `line` has lines that White wins [default: the twelve easy
    /// replies to 1.e3]
    file: Option<PathBuf>,
    /// Only these rows, from 1
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    rows: Vec<usize>,
    /// Each line is solved once with each number of threads
    #[arg(long, value_name = "N,…", value_delimiter = ',', default_value = "1")]
    threads: Vec<usize>,
    /// Another build of antitb, which solves each line too, on one thread
    #[arg(long, value_name = "PROGRAM")]
    against: Option<PathBuf>,
    /// Where a search gives up
    #[arg(long, value_name = "N", default_value = "100000000")]
    nodes: u64,
    /// The same in seconds
    #[arg(long, value_name = "SECONDS", default_value = "600")]
    time: f64,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Default)]
struct Run {
    proved: u64,
    nodes: u64,
    positions: u64,
    cpu_seconds: f64,
    seconds: f64,
}

impl Run {
    fn add(&mut self, other: Run) {
        self.proved += other.proved;
        self.nodes += other.nodes;
        self.positions += other.positions;
        self.cpu_seconds += other.cpu_seconds;
        self.seconds += other.seconds;
    }

    fn print(self, row: &str, solver: &str) {
        let Run { proved, nodes, positions, cpu_seconds, seconds } = self;
        println!(
            "| {row} | {solver} | {proved} | {nodes} | {positions} | {cpu_seconds:.1} | {seconds:.1} |"
        );
    }
}

fn lines(file: Option<&Path>) -> Result<Vec<String>, Box<dyn Error>> {
    let Some(file) = file else {
        return Ok(EASY_REPLIES.map(|reply| format!("e3 {reply}")).into());
    };
    let text = fs::read_to_string(file).map_err(|cause| format!("{}: {cause}", file.display()))?;
    let mut rows = text.lines().map(|row| row.split('\t'));
    let column = rows.next().and_then(|mut names| names.position(|name| name == "line"));
    let column = column.ok_or("the first row names no column `line`")?;
    Ok(rows.filter_map(|mut row| row.nth(column)).map(String::from).collect())
}

fn solve(program: &Path, threads: usize, line: &str, args: &Args) -> Result<Run, Box<dyn Error>> {
    // A folder of its own has no checkpoint to resume from.
    let folder = tempfile::tempdir()?;
    let mut command = Command::new(program);
    command.args(["solve", "--json", "--memory", "8G", "--line", line]);
    command.args([
        format!("--threads={threads}"),
        format!("--nodes={}", args.nodes),
        format!("--time={}", args.time),
    ]);
    command.arg("--out").arg(folder.path().join("out.proof")).stdout(Stdio::piped());
    let (started, mut child) = (Instant::now(), command.spawn()?);
    let answer = io::read_to_string(child.stdout.take().expect("it is piped"))?;
    let (used, seconds) = (child.wait4()?.rusage, started.elapsed().as_secs_f64());
    let answer: serde_json::Value =
        serde_json::from_str(&answer).map_err(|_| format!("no verdict on {line}"))?;
    assert_ne!(answer["verdict"], "refuted", "White does not win after {line}");
    let count = |name: &str| answer[name].as_u64().expect("it is a count");
    Ok(Run {
        proved: (answer["verdict"] == "proved").into(),
        nodes: count("nodes"),
        positions: count("proof_nodes"),
        cpu_seconds: (used.utime + used.stime).as_secs_f64(),
        seconds,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let (args, own) = (Args::parse(), Path::new(env!("CARGO_BIN_EXE_antitb")));
    let mut solvers =
        Vec::from_iter(args.threads.iter().map(|&n| (format!("--threads {n}"), own, n)));
    solvers.extend(args.against.as_deref().map(|other| ("the other".into(), other, 1)));
    let (lines, mut totals) = (lines(args.file.as_deref())?, vec![Run::default(); solvers.len()]);
    println!(
        "| row | solver | proved | nodes | positions | CPU seconds | seconds |\n|---|---|---|---|---|---|---|"
    );
    for (row, line) in
        (1..).zip(lines).filter(|(row, _)| args.rows.is_empty() || args.rows.contains(row))
    {
        for ((name, program, threads), total) in solvers.iter().zip(&mut totals) {
            let run = solve(program, *threads, &line, &args)?;
            run.print(&row.to_string(), name);
            total.add(run);
        }
    }
    solvers.iter().zip(totals).for_each(|((name, ..), total)| total.print("all", name));
    Ok(())
}
