//! No file makes the reader panic or hang, even one whose checksums are valid.
//!
//! The input chooses a sound file and overwrites some of its bytes.
#![no_main]

#[allow(dead_code)]
#[path = "../../benches/common/mod.rs"]
mod common;
#[path = "../../tests/commands/sealing.rs"]
mod sealing;

use std::path::PathBuf;
use std::sync::LazyLock;

use antitb::{Generator, Material, Position, Rules};

struct Victim {
    table: Material,
    path: PathBuf,
    sound: Vec<u8>,
    positions: Vec<Position>,
}

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static VICTIMS: LazyLock<Vec<Victim>> = LazyLock::new(|| {
    let tables = ["KvR", "KRvN", "NNvB", "KvP"].map(|name| name.parse().unwrap());
    Generator::new(FOLDER.path(), Rules::Lichess)
        .dtw(true)
        .plan(&tables)
        .unwrap()
        .run(|_| ())
        .unwrap();
    let victim = |table: Material, ending| {
        let path = FOLDER.path().join(format!("{table}.{ending}"));
        let quiet = common::random_positions(&[table], 1).filter(|at| !common::has_capture(at));
        let (sound, positions) = (std::fs::read(&path).unwrap(), quiet.take(40).collect());
        Victim { table, path, sound, positions }
    };
    tables
        .into_iter()
        .flat_map(|table| ["wdl", "dtz", "dtw"].map(|end| victim(table, end)))
        .collect()
});

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<(u16, u8)>)| {
    let Victim { table, path, sound, positions } = &VICTIMS[usize::from(input.0) % VICTIMS.len()];
    let edits = input.1.into_iter().map(|(at, byte)| (at.into(), byte));
    std::fs::write(path, sealing::edited(sound, edits)).unwrap();
    sealing::read_everything(FOLDER.path(), *table, positions);
    std::fs::write(path, sound).unwrap();
});
