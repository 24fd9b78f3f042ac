//! The rows about building: time, memory, threads and bytes.

use antitb::Material;

use crate::sides::{Cost, Peer, Side};
use crate::{Bench, print_row};

/// Our five-man builds take seconds, so each is the median of several.
const REPEATS: usize = 3;

fn print_cost(what: &str, ours: Cost, theirs: Option<Cost>) {
    let (seconds, peak) = (theirs.map(|cost| cost.seconds), theirs.map(|cost| cost.peak_bytes));
    print_row(&format!("time to build {what}"), ours.seconds, seconds, |s| format!("{s:.2} s"));
    let mebibytes = |bytes| format!("{:.0} MiB", bytes / f64::from(1 << 20));
    print_row(&format!("peak memory to build {what}"), ours.peak_bytes, peak, mebibytes);
}

impl Bench {
    fn builder(&self) -> Option<&Peer> {
        self.peer.as_ref().filter(|peer| peer.can_build())
    }

    /// Makes these tables present on our side, and on the peer's where that can be done.
    pub fn provide(&self, tables: &[Material]) -> Option<&Peer> {
        self.ours.provide(tables);
        self.peer.as_ref().filter(|peer| peer.can_provide(tables)).inspect(|p| p.provide(tables))
    }

    pub fn build(&self, name: &str, tables: &[Material]) {
        let ours = self.ours.rebuild(tables, 2);
        let theirs = self.builder().map(|peer| peer.rebuild(tables, 2));
        print_cost(&format!("{name}, two threads"), ours, theirs);
    }

    pub fn scaling(&self, table: Material) {
        let ours = [1, 2].map(|threads| {
            let mut runs = [(); REPEATS].map(|()| self.ours.rebuild(&[table], threads));
            runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            let peak_bytes = runs.iter().map(|run| run.peak_bytes).fold(0.0, f64::max);
            Cost { peak_bytes, ..runs[REPEATS / 2] }
        });
        let theirs = self.builder().map(|peer| [1, 2].map(|count| peer.rebuild(&[table], count)));
        for (at, threads) in ["one thread", "two threads"].into_iter().enumerate() {
            print_cost(&format!("{table}, {threads}"), ours[at], theirs.map(|costs| costs[at]));
        }
        let gain = |[one, two]: [Cost; 2]| format!("{:.2} times", one.seconds / two.seconds);
        let theirs = theirs.map_or("-".into(), gain);
        println!("| two threads against one, {table} | {} | {theirs} | - |", gain(ours));
    }

    pub fn sizes(&self, name: &str, tables: &[Material]) {
        let peer = self.provide(tables);
        for (kinds, what) in [(1, "WDL"), (2, "WDL and DTZ")] {
            let total = |bytes: &dyn Fn(Material) -> [u64; 2]| {
                tables.iter().flat_map(|&table| bytes(table).into_iter().take(kinds)).sum::<u64>()
            };
            let ours = total(&|table| self.ours.bytes(table)) as f64;
            let theirs = peer.map(|peer| total(&|table| peer.bytes(table)) as f64);
            print_row(&format!("bytes of {what}, {name}"), ours, theirs, |bytes| bytes.to_string());
        }
    }
}
