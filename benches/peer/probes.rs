//! The rows about probing: warm probes, and a new process.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use antitb::{Material, Position, Rules, Tablebase};
use shakmaty::variant::Antichess;
use shakmaty::{CastlingMode, fen::Fen};

use crate::common::{has_capture, random_positions};
use crate::sides::{ANTITB, Peer, Side, measure};
use crate::{Bench, print_row, six_tables};

type Syzygy = shakmaty_syzygy::Tablebase<Antichess>;

const NEW_PROCESSES: usize = 201;
/// How far Syzygy's distances can be off.
const DTZ_SLACK: i32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Metric {
    Wdl,
    Dtz,
}

impl Metric {
    #[inline]
    fn ours(self, tables: &Tablebase, position: &Position) -> i32 {
        match self {
            Metric::Wdl => tables.wdl(position).unwrap() as i32,
            Metric::Dtz => tables.value(position).unwrap().dtz,
        }
    }

    #[inline]
    fn theirs(self, tables: &Syzygy, position: &Antichess) -> i32 {
        match self {
            Metric::Wdl => tables.probe_wdl_after_zeroing(position).unwrap() as i32,
            Metric::Dtz => tables.probe_dtz(position).unwrap().ignore_rounding().0,
        }
    }

    fn assert_agreement(self, positions: &[Position], ours: &[i32], theirs: &[i32]) {
        let slack = if self == Metric::Dtz { DTZ_SLACK } else { 0 };
        for ((position, ours), theirs) in positions.iter().zip(ours).zip(theirs) {
            assert!((ours - theirs).abs() <= slack, "{position}: antitb {ours}, Syzygy {theirs}");
        }
    }
}

fn open_syzygy(folder: &Path) -> Syzygy {
    // SAFETY: nothing writes to the mapped files while a row probes them.
    let mut tables = unsafe { Syzygy::with_mmap_filesystem() };
    tables.add_directory(folder).unwrap();
    tables
}

fn to_shakmaty(position: &Position) -> Antichess {
    let fen: Fen = position.to_string().parse().unwrap();
    fen.into_position(CastlingMode::Standard).unwrap()
}

/// Syzygy has no command that probes, so this program stands in for one.
pub fn answer_as_peer(folder: &Path, position: &Position) {
    let (tables, position) = (open_syzygy(folder), to_shakmaty(position));
    println!("{:?} {:?}", tables.probe_dtz(&position).unwrap(), tables.best_move(&position).ok());
}

fn thread_cpu_seconds() -> f64 {
    let text = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    text.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
}

impl Bench {
    /// The tables of this many men that both sides can answer from.
    fn probed_tables(&self, men: usize, metric: Metric) -> (Vec<Material>, Option<&Peer>) {
        let peer = self.provide(&if men == 4 { Material::all(4) } else { six_tables() });
        let has = |bytes: [u64; 2]| bytes[0] > 0 && (metric == Metric::Wdl || bytes[1] > 0);
        let mut tables = Material::all(men);
        tables.retain(|&table| {
            table.men() == men
                && has(self.ours.bytes(table))
                && peer.is_none_or(|peer| has(peer.bytes(table)))
        });
        (tables, peer)
    }

    /// The answers, and the nanoseconds for each, of threads that share the positions.
    fn time<P: Sync>(
        &self,
        positions: &[P],
        threads: usize,
        probe: impl Fn(&P) -> i32 + Sync,
    ) -> (Vec<i32>, f64) {
        let cpu_seconds = || if self.options.cpu_time { thread_cpu_seconds() } else { 0.0 };
        let work = |share: &[P]| {
            let before = cpu_seconds();
            let answers: Vec<i32> = share.iter().map(&probe).collect();
            (answers, cpu_seconds() - before)
        };
        let started = Instant::now();
        let (answers, cpu): (Vec<_>, Vec<f64>) = std::thread::scope(|scope| {
            let shares = positions.chunks(positions.len().div_ceil(threads).max(1));
            let workers: Vec<_> = shares.map(|share| scope.spawn(|| work(share))).collect();
            workers.into_iter().map(|worker| worker.join().unwrap()).unzip()
        });
        let wall = started.elapsed().as_secs_f64();
        let seconds =
            if self.options.cpu_time { cpu.into_iter().fold(0.0, f64::max) } else { wall };
        (answers.concat(), 1e9 * seconds / positions.len() as f64)
    }

    pub fn probes(&self, men: usize, metric: Metric) {
        let (tables, peer) = self.probed_tables(men, metric);
        let name = format!("{} tables of {men} men", tables.len());
        let random = || random_positions(&tables, men as u64);
        self.workload(&name, metric, &tables, peer, random());
        let quiet = random().filter(|position| !has_capture(position));
        self.workload(&format!("{name}, no captures"), metric, &tables, peer, quiet);
    }

    /// Each timing has new positions, and starts from a prober that has seen only others.
    fn workload(
        &self,
        name: &str,
        metric: Metric,
        materials: &[Material],
        peer: Option<&Peer>,
        mut supply: impl Iterator<Item = Position>,
    ) {
        let (label, share) = if metric == Metric::Wdl { ("WDL", 1) } else { ("DTZ", 4) };
        let open = || Tablebase::open(self.ours.folder(), Rules::Lichess);
        let budgets = [("default budget", open()), ("1 GiB", open().with_memory(1 << 30))];
        for &material in materials.iter().filter(|_| self.options.preload) {
            budgets[1].1.preload(material).unwrap();
        }
        let syzygy = peer.map(|peer| open_syzygy(peer.folder()));

        let warm_up = self.options.warm_up.unwrap_or(self.options.positions);
        let timed = self.options.probe_threads.iter().map(|&count| (self.options.positions, count));
        for (round, (count, threads)) in std::iter::once((warm_up, 1)).chain(timed).enumerate() {
            let positions: Vec<Position> = supply.by_ref().take(count / share).collect();
            let theirs = syzygy.as_ref().map(|syzygy| {
                let positions: Vec<Antichess> = positions.iter().map(to_shakmaty).collect();
                self.time(&positions, threads, |position| metric.theirs(syzygy, position))
            });
            for (budget, tables) in &budgets {
                let (answers, nanos) = self.time(&positions, threads, |at| metric.ours(tables, at));
                if let Some((expected, _)) = &theirs {
                    metric.assert_agreement(&positions, &answers, expected);
                }
                if round > 0 {
                    let threads =
                        format!("{threads} thread{}", if threads == 1 { "" } else { "s" });
                    let what = format!("{label} probe, {name}, {budget}, {threads}");
                    let theirs = theirs.as_ref().map(|&(_, nanos)| nanos);
                    print_row(&what, nanos, theirs, |nanos| format!("{nanos:.0} ns"));
                }
            }
        }
    }

    pub fn latency(&self) {
        let present = Tablebase::open(self.ours.folder(), Rules::Lichess);
        let has_five = present.tables().unwrap().iter().any(|table| table.men() == 5);
        for men in 4..=4 + usize::from(has_five) {
            let (tables, peer) = self.probed_tables(men, Metric::Dtz);
            let median = |command: &dyn Fn(String) -> Command| {
                let run = |position: Position| {
                    let (cost, succeeded) = measure(&mut command(position.to_string()));
                    assert!(succeeded, "no answer for {position}");
                    1e3 * cost.seconds
                };
                let quiet = random_positions(&tables, 0).filter(|at| !has_capture(at));
                let mut times: Vec<f64> = quiet.take(NEW_PROCESSES).map(run).collect();
                times.sort_by(f64::total_cmp);
                times[NEW_PROCESSES / 2]
            };
            let ours = median(&|fen| {
                let mut command = Command::new(ANTITB);
                command.args(["probe", "--json", &fen, "--tables"]).arg(self.ours.folder());
                command
            });
            let theirs = peer.map(|peer| {
                median(&|fen| {
                    let mut command = Command::new(std::env::current_exe().unwrap());
                    command.args(["--answer", &fen, "--syzygy-tables"]).arg(peer.folder());
                    command
                })
            });
            let count = present.tables().unwrap().len();
            let what = format!("new process ranks the moves of {men} men, {count} tables, median");
            print_row(&what, ours, theirs, |millis| format!("{millis:.1} ms"));
        }
    }
}
