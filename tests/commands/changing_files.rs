//! Whatever happens to a file while a command uses it, an answer is right or an error.

use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use antitb::{Position, Rules, Tablebase};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use tempfile::TempDir;

use crate::common::{antitb, command, overwrite, three_man_tables};
use crate::{E4_PROOF, copy_of_tables, random_fens};

/// A command that answers its input row by row.
struct Dialogue {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Dialogue {
    fn start(tables: &Path, args: &[&str]) -> Dialogue {
        Dialogue::with(command(tables, args))
    }

    fn with(mut command: Command) -> Dialogue {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        Dialogue { answers: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    /// The first row of the answer that starts with `start`.
    fn ask(&mut self, question: &str, start: &str) -> String {
        writeln!(self.child.stdin.as_mut().unwrap(), "{question}").unwrap();
        let mut rows = self.answers.by_ref().map(Result::unwrap);
        rows.find(|row| row.starts_with(start)).expect("the command has died")
    }

    fn end(mut self) -> Option<i32> {
        drop(self.child.stdin.take());
        self.child.wait().unwrap().code()
    }
}

#[test]
fn a_batch_is_right_or_fails_when_a_table_is_overwritten() {
    let fics = TempDir::new().unwrap();
    antitb(fics.path(), &["generate", "PPvP", "--rules", "fics"]).exits(0);
    let truth = Tablebase::open(three_man_tables(), Rules::Lichess);
    let fens =
        ["8/8/5p2/8/5P2/8/5P2/8 w".into()].into_iter().chain(random_fens("PPp", 1).take(300));
    let fens = Vec::from_iter(fens);
    for is_emptied in [false, true] {
        let tables = copy_of_tables("");
        let args = ["probe", "--batch", "-", "--memory", "0", "--json", "--no-moves"];
        let mut batch = Dialogue::start(tables.path(), &args);
        batch.ask(&fens[0], "{");
        for name in ["PPvP.wdl", "PPvP.dtz"] {
            let bytes =
                if is_emptied { Vec::new() } else { fs::read(fics.path().join(name)).unwrap() };
            overwrite(&tables.path().join(name), &bytes);
        }
        for fen in &fens {
            let answer: Value = serde_json::from_str(&batch.ask(fen, "{")).unwrap();
            let right = truth.value(&fen.parse().unwrap()).unwrap();
            let is_right = answer["wdl"] == right.wdl as i32 && answer["dtz"] == right.dtz;
            assert!(is_right || answer["error"].is_string(), "{answer}");
        }
        assert!(matches!(batch.end(), Some(0 | 1)));
    }
}

#[test]
fn the_engine_plays_on_when_its_tables_and_proofs_are_emptied() {
    let tables = copy_of_tables("");
    let proof = tables.path().join("e4.proof");
    fs::copy(E4_PROOF, &proof).unwrap();
    let mut engine = Dialogue::start(tables.path(), &["uci"]);
    engine.ask(&format!("setoption name ProofPath value {}\nisready", proof.display()), "readyok");
    let go = |position: &str| format!("position {position}\ngo depth 1");
    let fens = Vec::from_iter(random_fens("KRn", 2).take(30).map(|fen| go(&format!("fen {fen}"))));
    fens[..15].iter().for_each(|question| _ = engine.ask(question, "bestmove"));
    for entry in tables.path().read_dir().unwrap() {
        fs::write(entry.unwrap().path(), "").unwrap();
    }
    fens.iter().for_each(|question| _ = engine.ask(question, "bestmove"));
    let info = engine.ask(&go("startpos moves e2e4"), "info depth");
    assert!(info.contains(" pv b7b5 ") && info.ends_with(" string proof"), "{info}");
    assert_eq!(engine.end(), Some(0));
}

/// Root can write to a protected table, and so must not map it. Anyone else can't, and so may, where
/// there is no room for a copy.
#[test]
#[cfg(target_os = "linux")]
fn a_fresh_table_is_either_mapped_or_can_be_overwritten() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;

    const NOBODY: u32 = 65534;
    let own = fs::metadata("/proc/self").unwrap().uid();
    for user in if own == 0 { vec![0, NOBODY] } else { vec![own] } {
        let scratch = crate::Scratch::new();
        // Another user may not be able to reach the build's folder.
        let binaries = [crate::common::BINARY, &scratch.path("antitb")];
        crate::common::run(Command::new("cp").args(binaries), b"").exits(0);
        std::os::unix::fs::chown(scratch.0.path(), Some(user), None).unwrap();
        let script = |script: &str| {
            let mut shell = Command::new("sh");
            shell.args(["-c", script]).current_dir(scratch.0.path()).uid(user);
            shell.env_remove("ANTITB_TABLES");
            shell
        };
        let run = |text| crate::common::run(&mut script(text), b"");
        run("./antitb generate KvK && ./antitb export tables KvK --out copy").exits(0);
        run("./antitb export tables KvK --out forced").exits(0);
        let mut batch =
            Dialogue::with(script("exec ./antitb probe --batch - --json --tables forced"));
        let answer = batch.ask(crate::KINGS, "{");
        run("chmod u+w forced/* && cp /dev/null forced/KvK.wdl && cp /dev/null forced/KvK.dtz")
            .exits(0);
        assert_eq!(batch.ask(crate::KINGS, "{"), answer);
        assert_eq!(batch.end(), Some(0));

        for folder in ["tables", "copy"] {
            let probe =
                format!("exec ./antitb probe --batch - --json --memory 0 --tables {folder}");
            let mut batch = Dialogue::with(script(&probe));
            let answer = batch.ask(crate::KINGS, "{");
            let maps = fs::read_to_string(format!("/proc/{}/maps", batch.child.id())).unwrap();
            let cut = format!("cp /dev/null {folder}/KvK.wdl");
            let is_cut = crate::common::run(&mut script(&cut), b"").code == Some(0);
            assert_eq!((maps.contains("KvK.wdl"), is_cut), (user != 0, user == 0));
            let again = batch.ask(crate::KINGS, "{");
            assert!(if is_cut { again.contains("cut short") } else { again == answer }, "{again}");
            assert_eq!(batch.end(), Some(i32::from(is_cut)));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_change_to_a_file_changes_a_value(
        is_dtz: bool,
        at: Index,
        length in 1..200usize,
        byte: Option<u8>,
        cache_bytes in prop::option::weighted(0.5, prop::sample::select(&[0, 1 << 12])),
    ) {
        let (folder, truth) = (TempDir::new().unwrap(), Tablebase::open(three_man_tables(), Rules::Lichess));
        for table in ["KRvN", "KvN", "RvN"] {
            for name in ["wdl", "dtz"].map(|end| format!("{table}.{end}")) {
                fs::write(folder.path().join(&name), fs::read(three_man_tables().join(name)).unwrap()).unwrap();
            }
        }
        let tables = Tablebase::open(folder.path(), Rules::Lichess);
        let tables = cache_bytes.into_iter().fold(tables, Tablebase::without_mapping);
        let positions: Vec<Position> = random_fens("KRn", 3).take(300).map(|fen| fen.parse().unwrap()).collect();
        tables.value(&positions[0]).unwrap();

        let path = folder.path().join(if is_dtz { "KRvN.dtz" } else { "KRvN.wdl" });
        let sound = fs::read(&path).unwrap();
        let (mut bytes, at) = (sound.clone(), at.index(sound.len()));
        match byte {
            Some(byte) => bytes[at..].iter_mut().take(length).for_each(|old| *old = byte),
            None => bytes.truncate(at),
        }
        fs::write(&path, bytes).unwrap();
        for position in &positions {
            prop_assert!(tables.value(position).ok().is_none_or(|value| value == truth.value(position).unwrap()));
        }
        fs::write(&path, sound).unwrap();
        tables.refresh();
        for position in &positions {
            prop_assert_eq!(tables.value(position).unwrap(), truth.value(position).unwrap());
        }
    }
}
