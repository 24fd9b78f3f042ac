//! Tables whose promotions were handed over, against those that unpacked them from files.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use antitb_rules::{Material, Rules};
use antitb_tables::format::Kind;

use crate::metric::Metric;
use crate::one_table::build_table;
use crate::planning::plan::Generator;
use crate::testing::rebuild;

const RULES: Rules = Rules::Lichess;

fn take_files(folder: &Path, table: Material) -> [Vec<u8>; 2] {
    Kind::USUAL.map(|kind| {
        let path = &kind.file(folder, table, RULES).path;
        fs::read(path).and_then(|bytes| fs::remove_file(path).map(|()| bytes)).unwrap()
    })
}

fn generator(folder: &Path, threads: usize) -> Generator {
    Generator::new(folder, RULES).threads(threads).memory(1 << 30)
}

#[test]
fn a_table_needs_no_file_of_those_that_handed_over_to_it() {
    // Between them: cursed wins, exchanged colours, like men, a pawn of each side, bare pawns, and an
    // inner pawn.
    let wanted =
        ["KBPvK", "QPvRN", "NNvNP", "KPvKP", "RRvPP", "BPvPP"].map(|name| name.parse().unwrap());
    let [handed, unpacked] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    generator(unpacked.path(), 2).plan(&wanted).unwrap().run(|_| ()).unwrap();
    let plan = generator(handed.path(), 3).plan(&wanted).unwrap();
    plan.run(|progress| {
        if progress.finished && progress.material.men() == 4 && !wanted.contains(&progress.material)
        {
            take_files(handed.path(), progress.material);
        }
    })
    .unwrap();
    for table in wanted {
        take_files(unpacked.path(), table);
        rebuild(
            unpacked.path(),
            RULES,
            (table, Metric::Dtz),
            (1, usize::MAX),
            &|_| false,
            build_table,
        );
        assert!(take_files(handed.path(), table) == take_files(unpacked.path(), table), "{table}");
    }
}

/// Such a table hands over only the slices that it has left to solve, or without pawns nothing.
#[test]
fn a_table_that_is_resumed_leaves_those_that_promote_into_it_right() {
    for names in [["KBNvK", "KNPvK"], ["KPvRN", "KPvRP"]] {
        let [resumed, later]: [Material; 2] =
            names.map(|name| name.parse::<Material>().unwrap().table());
        let folder = tempfile::tempdir().unwrap();
        let generate = || generator(folder.path(), 1).plan(&[later]).unwrap().run(|_| ()).unwrap();
        generate();
        let (expected, chances) = (take_files(folder.path(), later), AtomicUsize::new(0));
        take_files(folder.path(), resumed);
        let schedule = |_| chances.fetch_add(1, Relaxed) == 4;
        rebuild(
            folder.path(),
            RULES,
            (resumed, Metric::Dtz),
            (1, usize::MAX),
            &schedule,
            build_table,
        );
        take_files(folder.path(), resumed);
        assert!(folder.path().join(format!("{resumed}.checkpoint")).exists());
        generate();
        assert!(take_files(folder.path(), later) == expected, "{later}");
    }
}
