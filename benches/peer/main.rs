//! Prints our figures beside Syzygy's, as a Markdown table: `cargo bench --bench peer -- --help`.

mod builds;
#[path = "../common/mod.rs"]
mod common;
mod probes;
mod sides;

use std::path::PathBuf;

use antitb::Material;
use clap::{CommandFactory, Parser, ValueEnum};

use sides::{Ours, Peer};

/// Measures antitb beside Syzygy's generator and the shakmaty-syzygy prober.
///
/// Both sides work in folders of their own, where they build what a row needs. The folders that
/// you name are only read. Without a folder of Syzygy's, only our figures are printed.
#[derive(Parser)]
#[command(name = "cargo bench --bench peer --")]
struct Options {
    /// What to measure [default: all]
    rows: Vec<Row>,
    /// The folder of Syzygy's gtbgen and gtbgenp
    #[arg(long, value_name = "DIR")]
    syzygy_binaries: Option<PathBuf>,
    /// Syzygy tables that are already built; may be repeated
    #[arg(long, value_name = "DIR")]
    syzygy_tables: Vec<PathBuf>,
    /// Tables of ours that are already built
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// Where new tables go, and stay for the next run
    #[arg(long, value_name = "DIR", default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/peer"))]
    work: PathBuf,
    /// The tables of the scaling row; may be repeated
    #[arg(long, value_name = "MATERIAL", default_values = ["KQRvBN", "KRPvBN"])]
    five: Vec<Material>,
    /// Positions in each timed WDL workload; a DTZ workload has a quarter as many
    #[arg(long, value_name = "N", default_value_t = 2_000_000)]
    positions: usize,
    /// Other positions that are probed first [default: as many as are timed]
    #[arg(long, value_name = "N")]
    warm_up: Option<usize>,
    /// The numbers of probing threads
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "1,2")]
    probe_threads: Vec<usize>,
    /// Preload the tables under the 1 GiB budget
    #[arg(long)]
    preload: bool,
    /// Time probes by their threads' CPU time, for a busy Linux machine
    #[arg(long)]
    cpu_time: bool,
    /// Acts as the peer's new process: answers this position from `--syzygy-tables`
    #[arg(long, hide = true)]
    answer: Option<antitb::Position>,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

/// In the order in which they run. Builds come first, because a child's peak memory is never
/// reported below its parent's, and the probe workloads are large.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Row {
    /// Time and memory to build all tables of up to four men
    Build4,
    /// Time and memory to build KRPvBN and its five promotion tables
    Build5,
    /// Two threads against one, and peak memory, on single five-man tables
    Scaling,
    /// Bytes of all tables of up to four men
    Size4,
    /// Bytes of KRPvBN and its five promotion tables
    Size5,
    /// A new process answers one position
    Latency,
    /// Warm WDL probes over the four-man tables
    Wdl4,
    /// Warm DTZ probes over the four-man tables
    Dtz4,
    /// Warm WDL probes over the five-man tables that both sides have
    Wdl5,
    /// Warm DTZ probes over the same
    Dtz5,
}

struct Bench {
    options: Options,
    ours: Ours,
    peer: Option<Peer>,
}

/// Prints one row. The ratio is Syzygy's figure over ours, so above 1 we are ahead.
fn print_row(what: &str, ours: f64, theirs: Option<f64>, show: impl Fn(f64) -> String) {
    let ratio = theirs.map_or("-".into(), |theirs| format!("{:.2}", theirs / ours));
    println!("| {what} | {} | {} | {ratio} |", show(ours), theirs.map_or("-".into(), &show));
}

fn six_tables() -> Vec<Material> {
    let names = ["KKRvBN", "KQRvBN", "KRRvBN", "KRBvBN", "KRNvBN", "KRPvBN"];
    names.map(|name| name.parse().unwrap()).into()
}

fn main() {
    let options = Options::parse();
    if let Some(position) = options.answer {
        return probes::answer_as_peer(&options.syzygy_tables[0], &position);
    }
    let has_peer = options.syzygy_binaries.is_some() || !options.syzygy_tables.is_empty();
    if options.rows.is_empty() && !has_peer {
        return Options::command().print_long_help().unwrap();
    }
    let peer = has_peer.then(|| Peer::new(&options));
    let bench = Bench { ours: Ours::new(&options), peer, options };

    println!("| what | antitb | Syzygy | Syzygy / antitb |\n|---|---|---|---|");
    let chosen = |row: &&Row| bench.options.rows.is_empty() || bench.options.rows.contains(row);
    for row in Row::value_variants().iter().filter(chosen) {
        match row {
            Row::Build4 => bench.build("up to four men", &Material::all(4)),
            Row::Build5 => bench.build("KRPvBN and its promotions", &six_tables()),
            Row::Scaling => bench.options.five.iter().for_each(|five| bench.scaling(five.table())),
            Row::Size4 => bench.sizes("up to four men", &Material::all(4)),
            Row::Size5 => bench.sizes("KRPvBN and its promotions", &six_tables()),
            Row::Latency => bench.latency(),
            Row::Wdl4 => bench.probes(4, probes::Metric::Wdl),
            Row::Dtz4 => bench.probes(4, probes::Metric::Dtz),
            Row::Wdl5 => bench.probes(5, probes::Metric::Wdl),
            Row::Dtz5 => bench.probes(5, probes::Metric::Dtz),
        }
    }
}
