//! The commands, run as users run them.
#![cfg(feature = "cli")]

mod analysis;
mod books;
mod changing_files;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod depths;
mod export;
mod find;
mod games;
mod generate;
mod input;
mod learning;
mod lichess_json;
mod outputs;
mod probe;
mod ranking;
mod reference;
mod resuming;
mod sealing;
mod stats;
mod verdicts;
mod verify;

use std::collections::BTreeMap;
use std::path::Path;

use tempfile::TempDir;

/// White wins in two plies.
const KINGS: &str = "8/8/8/8/8/3K4/8/4k3 w - - 0 1";

/// Black wins after 1.e4, with no table.
const E4_PROOF: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/e4.proof");

/// A folder for a test's files.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// Runs a command with this as its folder of tables.
    fn antitb(&self, args: &[&str]) -> common::Run {
        common::antitb(self.0.path(), args)
    }

    /// What `check` says of a file, with the tables of three men and no search.
    fn check(&self, contents: impl AsRef<[u8]>) -> Vec<serde_json::Value> {
        let args = ["check", &self.file("games", contents), "--time", "0", "--json"];
        common::antitb(common::three_man_tables(), &args).json()
    }
}

/// The table files of a folder, by name.
fn table_files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|end| end == "wdl" || end == "dtz"))
        .map(|path| (path.file_name().unwrap().display().to_string(), std::fs::read(path).unwrap()))
        .collect()
}

/// A private copy of the three-man files that end in `ending`.
fn copy_of_tables(ending: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in table_files(common::three_man_tables()) {
        if name.ends_with(ending) {
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
    }
    folder
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Random placements of the men that `letters` names as a FEN does, with either side to move.
fn random_fens(letters: &str, seed: u64) -> impl Iterator<Item = String> + use<> {
    let (letters, mut rng) = (letters.to_owned(), fastrand::Rng::with_seed(seed));
    std::iter::repeat_with(move || {
        let mut board = [b'1'; 64];
        for letter in letters.bytes() {
            let range = if letter.eq_ignore_ascii_case(&b'p') { 8..56 } else { 0..64 };
            let mut squares = std::iter::repeat_with(|| rng.usize(range.clone()));
            let square = squares.find(|&square| board[square] == b'1').unwrap();
            board[square] = letter;
        }
        let ranks: Vec<_> = board.chunks(8).map(String::from_utf8_lossy).collect();
        format!("{} {}", ranks.join("/"), if rng.bool() { 'w' } else { 'b' })
    })
}

/// `KRvN` as the letters of a FEN: `KRn`.
fn letters_of(material: antitb::Material) -> String {
    let name = material.to_string();
    let (white, black) = name.split_once('v').unwrap();
    format!("{white}{}", black.to_lowercase())
}

/// A shell script in which `antitb` is the binary, with its tables in `tables`.
#[cfg(unix)]
fn shell(tables: &Path, script: &str) -> std::process::Command {
    let mut command = std::process::Command::new("sh");
    command.arg("-c").arg(format!("antitb() {{ \"$0\" \"$@\"; }}; {script}")).arg(common::BINARY);
    command.env("ANTITB_TABLES", tables);
    command
}
