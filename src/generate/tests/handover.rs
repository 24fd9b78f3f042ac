//! Tables whose promotions were handed over, against those that unpacked them from files.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use antitb_rules::{Material, Rules};
use antitb_tables::format::Kind;

use crate::metric::Metric;
use crate::one_table::build_table;
use crate::planning::plan::{Generator, Plan};
use crate::run::Progress;
use crate::testing::rebuild;

/// Reads the files of a table, and removes them.
fn take_files(folder: &Path, rules: Rules, table: Material) -> [Vec<u8>; 2] {
    Kind::USUAL.map(|kind| {
        let path = &kind.file(folder, table, rules).path;
        fs::read(path).and_then(|bytes| fs::remove_file(path).map(|()| bytes)).unwrap()
    })
}

fn tables<const N: usize>(names: [&str; N]) -> [Material; N] {
    names.map(|name| name.parse::<Material>().unwrap().table())
}

fn plan(folder: &Path, rules: Rules, threads: usize, wanted: &[Material]) -> Plan {
    Generator::new(folder, rules).threads(threads).memory(1 << 30).plan(wanted).unwrap()
}

#[test]
fn a_table_needs_no_file_of_those_that_handed_over_to_it() {
    // Between them: cursed wins, exchanged colours, like men, a pawn of each side, bare pawns, an
    // inner pawn, and stalemates that lose. None depends on another.
    let lichess = tables(["KBPvK", "QPvRN", "NNvNP", "KPvKP", "RRvPP"]);
    for (rules, wanted) in [(Rules::Lichess, &lichess[..]), (Rules::Fics, &tables(["BPvPP"]))] {
        let [alone, together] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let (alone, together) = (alone.path(), together.path());
        let remove_promoted = |Progress { material, finished, .. }| {
            if finished && material.men() == 4 && !wanted.contains(&material) {
                take_files(alone, rules, material);
            }
        };
        plan(alone, rules, 1, wanted).run(remove_promoted).unwrap();
        plan(together, rules, 3, wanted).run(|_| ()).unwrap();
        for &table in wanted {
            let handed = [alone, together].map(|folder| take_files(folder, rules, table));
            rebuild(
                together,
                rules,
                (table, Metric::Dtz),
                (1, usize::MAX),
                &|_| false,
                build_table,
            );
            let unpacked = take_files(together, rules, table);
            assert!(handed.iter().all(|files| *files == unpacked), "{table}");
        }
    }
}

/// Such a table hands over only the slices that it has left to solve, or without pawns nothing.
#[test]
fn a_table_that_is_resumed_leaves_those_that_promote_into_it_right() {
    let rules = Rules::Lichess;
    for names in [["KBNvK", "KQNvK", "KNPvK"], ["KPvKR", "KPvRB", "KPvRP"]] {
        let ([resumed, whole, later], folder) = (tables(names), tempfile::tempdir().unwrap());
        let folder = folder.path();
        plan(folder, rules, 1, &[later]).run(|_| ()).unwrap();
        let (expected, chances) = (take_files(folder, rules, later), AtomicUsize::new(0));
        take_files(folder, rules, resumed);
        let schedule = |_| chances.fetch_add(1, Relaxed) == 8;
        rebuild(folder, rules, (resumed, Metric::Dtz), (1, usize::MAX), &schedule, build_table);
        assert!(folder.join(format!("{resumed}.checkpoint")).exists());
        // With another table to hand over every slice, nothing else shows that some are lacking.
        for table in [resumed, whole] {
            take_files(folder, rules, table);
        }
        plan(folder, rules, 1, &[later]).run(|_| ()).unwrap();
        assert!(take_files(folder, rules, later) == expected, "{later}");
    }
}
