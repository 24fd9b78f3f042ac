//! `solve`, `verify --proof`, `merge`, `check` and `book`, as a user runs them.
#![cfg(feature = "cli")]

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::{Run, antitb, three_man_tables};
use serde_json::{Value, json};
use tempfile::TempDir;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/e4.proof");

fn without_tables(args: &[&str]) -> Run {
    antitb(Path::new("no-such-folder"), args)
}

fn file(folder: &TempDir, name: &str) -> String {
    folder.path().join(name).to_str().unwrap().into()
}

fn check(tables: &Path, text: &str, args: &[&str]) -> Run {
    let args = [&["check", "-", "--json"], args].concat();
    common::run(&mut common::command(tables, &args), text.as_bytes())
}

fn verdicts(rows: &[Value]) -> Vec<&str> {
    rows.iter().filter_map(|row| row["verdict"].as_str()).collect()
}

#[test]
fn a_proof_is_found_verified_merged_and_used() {
    let folder = TempDir::new().unwrap();
    let (d4, both) = (file(&folder, "d4.proof"), file(&folder, "both.bin"));
    let solve = ["solve", "--line", "1. d4", "--for", "black", "--out", &d4, "--json"];
    let found = &without_tables(&solve).exits(0).json()[0];
    assert_eq!(found["verdict"], "proved");
    assert!(found["nodes"].as_u64() > found["proof_nodes"].as_u64());
    without_tables(&["merge", &d4, FIXTURE, "--out", &both]).exits(0);
    let verified = without_tables(&["verify", "--proof", &both, "--json"]).exits(0).json();
    assert_eq!((verified.len(), &verified[0]["proof_nodes"]), (2, &found["proof_nodes"]));

    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);

    // The repertoire would answer under lichess rules.
    fs::remove_file(&d4).unwrap();
    without_tables(&[&solve[..], &["--rules", "fics"]].concat()).exits(0);
    let proofs = folder.path().to_str().unwrap();
    let args = ["--for", "black", "--time", "0", "--rules", "fics", "--proofs", proofs];
    let rows = check(folder.path(), "d4\ne4", &args).exits(3).json();
    assert_eq!((verdicts(&rows), &rows[0]["by"]), (vec!["proved", "unknown"], &json!("proof")));
    assert!(rows[1]["known"].as_str().unwrap().contains("published as lost"));
}

#[test]
fn a_proof_survives_export_and_import() {
    let folder = TempDir::new().unwrap();
    let [d4, both, tree, back] = ["d4", "both", "tree", "back"].map(|name| file(&folder, name));
    without_tables(&["export", "watkins", FIXTURE, "--out", &tree]).exits(0);
    let imported = &without_tables(&["import", &tree, "--out", &back, "--json"]).exits(0).json()[0];
    assert_eq!((&imported["whole"], &imported["finished"]), (&json!(true), &json!(0)));
    let verified = &without_tables(&["verify", "--proof", &back, "--json"]).exits(0).json()[0];
    assert_eq!((&verified["line"], &verified["for"]), (&json!("1. e4"), &json!("black")));

    // With two roots, the position before them is in the file and is not proved.
    without_tables(&["solve", "--line", "d4", "--for", "black", "--out", &d4]).exits(0);
    without_tables(&["merge", &d4, FIXTURE, "--out", &both]).exits(0);
    without_tables(&["export", "watkins", &both, "--out", &tree]).exits(0);
    let run = without_tables(&["import", &tree, "--out", &back, "--nodes", "100"]).exits(3);
    assert!(
        run.stderr.contains("starting position is not proved") && run.stdout.contains("2 lines")
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn import_finishes_the_lines_of_a_tree_that_stops_early() {
    // The root and one node: 1.e4, and Black's b7-b5.
    let (e2_e4, b7_b5) = ((12u16 << 6 | 28).to_le_bytes(), (49u16 << 6 | 33).to_le_bytes());
    let bytes = [&[2, 0, 0, 0x40, 1, 0][..], &e2_e4, &[0; 4], &b7_b5].concat();
    let folder = TempDir::new().unwrap();
    let (tree, out) = (file(&folder, "tree"), file(&folder, "out"));
    fs::write(&tree, &bytes).unwrap();
    let imported = &without_tables(&["import", &tree, "--out", &out, "--json"]).exits(0).json()[0];
    assert_eq!(imported["finished"], 1);

    let packed = zstd::encode_all(&bytes[..], 1).unwrap();
    fs::write(&tree, &packed).unwrap();
    let again = file(&folder, "again");
    let unpacked = without_tables(&["import", &tree, "--out", &again, "--json"]).exits(0).json();
    assert_eq!(unpacked[0]["finished"], 1);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);

    for (bytes, code, words) in [
        (&bytes[..13], 1, "cut short"),
        (b"", 1, "cut short"),
        (b"BZh91AY&SY", 2, "cannot read"),
        (b"PK\x03\x04", 2, "ZIP"),
    ] {
        fs::write(&tree, bytes).unwrap();
        let run = without_tables(&["import", &tree, "--out", &out]).exits(code);
        assert!(run.stderr.contains(words), "{run:?}");
    }
}

/// A quiet game in which a pawn moves only when the fifty-move rule is near.
fn long_game(plies: usize) -> Vec<antitb::Move> {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut path, mut moves) = (vec![antitb::Position::START], Vec::new());
    for _ in 0..100 * plies {
        if moves.len() == plies {
            return moves;
        }
        let at = path[moves.len()];
        let quiet = Vec::from_iter(at.moves().into_iter().filter(|&mv| {
            let next = at.after(mv);
            let is_in_time = if next.clock() == 0 { at.clock() >= 90 } else { next.clock() < 99 };
            let is_opening = moves.len() < 4;
            (is_in_time || is_opening) && !next.has_capture() && next.recurrences(&path) == 0
        }));
        match rng.choice(quiet) {
            Some(mv) => {
                path.push(at.after(mv));
                moves.push(mv);
            }
            None => {
                moves.truncate(moves.len().saturating_sub(rng.usize(1..6)));
                path.truncate(moves.len() + 1);
            }
        }
    }
    panic!("the game is stuck after {} plies", moves.len());
}

#[test]
fn a_very_long_line_is_imported_on_the_small_stack_of_windows() {
    let (moves, has_child) = (long_game(990), 1u32 << 30);
    let mut bytes = [&(has_child | (moves.len() as u32 + 1)).to_le_bytes()[..], &[0; 2]].concat();
    for (ply, mv) in (1..).zip(&moves) {
        bytes.extend(if ply < moves.len() { has_child } else { 0 }.to_le_bytes());
        bytes.extend(((mv.from().index() << 6 | mv.to().index()) as u16).to_le_bytes());
    }
    let folder = TempDir::new().unwrap();
    let (tree, out) = (file(&folder, "tree"), file(&folder, "out"));
    fs::write(&tree, bytes).unwrap();
    let mut command = Command::new(if cfg!(unix) { "sh" } else { common::BINARY });
    if cfg!(unix) {
        command.args(["-c", r#"ulimit -s 1024; exec "$0" "$@""#, common::BINARY]);
    }
    command.args(["import", &tree, "--out", &out, "--nodes", "1", "--tables", "no-such-folder"]);
    let run = common::run(&mut command, b"").exits(3);
    assert!(run.stderr.contains("no part of the file is proved"), "{run:?}");
}

#[test]
fn a_guide_may_begin_anywhere_along_the_line() {
    let folder = TempDir::new().unwrap();
    let (guide, moves) = (file(&folder, "guide"), ["d2d4", "e7e5", "d4e5", "d8g5", "c1g5"]);
    let solve = |first: usize| {
        fs::write(&guide, moves[first..].join(" ")).unwrap();
        let args = ["--guide", &guide, "--for", "black", "--threads", "1", "--json"];
        let run = without_tables(&[&["solve", "--line", "d4 e5 dxe5"], &args[..]].concat());
        assert!(!run.stderr.contains("warning"), "{run:?}");
        let found = run.exits(0).json().remove(0);
        (found["move"].clone(), found["nodes"].clone())
    };
    assert_eq!([1, 2, 3].map(solve), [0; 3].map(solve));
}

#[test]
fn a_guide_without_a_usable_line_is_refused() {
    let folder = TempDir::new().unwrap();
    let (guide, other) = (file(&folder, "guide"), file(&folder, "other"));
    let solve = |text, more: &[&str]| {
        fs::write(&guide, text).unwrap();
        without_tables(&[&["solve", "--line", "e3 d5", "--guide", &guide], more].concat())
    };
    for text in ["", "hello", "c7c6 f1b5 c6b5", "e3 c6 Bb5 cxb5"] {
        assert!(solve(text, &[]).exits(2).stderr.contains("no usable line"), "{text}");
    }
    // One file of several may be about another opening, and a cluster's job may get no line.
    fs::write(&other, "d5 Qg4").unwrap();
    solve("c7c6 f1b5 c6b5", &["--guide", &other]).exits(0);
    solve("", &["--once"]).exits(0);
}

#[test]
fn nothing_is_written_for_a_refuted_or_illegal_line() {
    let folder = TempDir::new().unwrap();
    let solve = |line| without_tables(&["solve", "--line", line, "--out", &file(&folder, "x")]);
    assert!(solve("e4").exits(1).stdout.starts_with("refuted"));
    assert!(solve("e3 b5 a3").exits(1).stderr.contains("Bxb5 is compulsory"));
    solve("e3 (d3)").exits(2);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    let run = without_tables(&["solve", "--out", &file(&folder, "absent/x")]).exits(1);
    assert!(run.stderr.contains("cannot write"));
}

#[test]
fn a_search_that_ran_out_goes_on_where_it_stopped() {
    let folder = TempDir::new().unwrap();
    let out = file(&folder, "b6.proof");
    let solve = |nodes| {
        without_tables(&["solve", "--line", "e3 b6", "--nodes", nodes, "--out", &out, "--json"])
    };
    let first = solve("500000").exits(3).json()[0]["nodes"].as_u64().unwrap();
    let second = solve("1").exits(3);
    assert!(second.stderr.contains("resuming") && !Path::new(&out).exists());
    assert_eq!(second.json()[0]["nodes"], first);
}

#[cfg(unix)]
#[test]
fn a_search_resumes_after_ctrl_c_and_after_a_kill() {
    use std::process::{Command, Stdio};

    let folder = TempDir::new().unwrap();
    let args = ["solve", "--line", "e3 b6", "--threads", "1", "--out", &file(&folder, "x")];
    let start = || common::command(folder.path(), &args).stderr(Stdio::piped()).spawn().unwrap();
    let is_saved = || {
        let mut files = fs::read_dir(folder.path()).unwrap();
        files.any(|file| file.unwrap().path().extension().is_some_and(|e| e == "checkpoint"))
    };
    let mut killed = start();
    while !is_saved() {
        assert!(killed.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    killed.kill().unwrap();
    killed.wait().unwrap();

    let mut resumed = start();
    let mut rows = std::io::BufRead::lines(std::io::BufReader::new(resumed.stderr.take().unwrap()));
    assert!(rows.any(|row| row.unwrap().starts_with("resuming")));
    Command::new("sh").args(["-c", &format!("kill -INT {}", resumed.id())]).status().unwrap();
    assert!(rows.any(|row| row.unwrap().starts_with("saved")));
    assert_eq!(resumed.wait().unwrap().code(), Some(3));
}

#[test]
fn a_damaged_proof_is_refused_with_a_line() {
    let (folder, mut bytes) = (TempDir::new().unwrap(), fs::read(FIXTURE).unwrap());
    let (path, middle) = (file(&folder, "damaged.proof"), bytes.len() / 2);
    bytes[middle] ^= 0x21;
    fs::write(&path, bytes).unwrap();
    let run = without_tables(&["verify", "--proof", &path]).exits(1);
    assert!(run.stderr.contains("checksum") && run.stderr.contains("line: 1. e4 b5"), "{run:?}");
    assert!(run.stdout.is_empty());
    without_tables(&["check", "--line", "e4", "--proofs", &path]).exits(1);
    let run = without_tables(&["verify", "--proof", FIXTURE, "--rules", "fics"]).exits(1);
    assert!(run.stderr.contains("under lichess rules") && run.stderr.contains("line: 1. e4"));
}

#[test]
fn the_repertoire_answers_without_tables_and_needs_them_to_be_verified() {
    let run = without_tables(&["check", "--line", "e3 d5", "--line", "e3 g6", "--time", "0"]);
    assert!(run.exits(0).stdout.contains("2 proved"));
    let run = without_tables(&["verify", "--proof", "repertoire"]).exits(3);
    assert!(run.stderr.contains("antitb generate"), "{run:?}");
    without_tables(&["check", "--line", "e3 g6", "--time", "0", "--rules", "fics"]).exits(3);
}

#[test]
fn each_line_gets_its_own_verdict() {
    let text = "1.e3 d5\n1.e3 b5 2.a3\n1.e3 b6\n[Variant \"Atomic\"]\n1. e4 *\n\
                Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 e3 d5";
    let rows = check(three_man_tables(), text, &["--time", "0"]).exits(1).json();
    assert_eq!(verdicts(&rows), ["proved", "illegal", "unknown", "refuted"]);
    assert_eq!((&rows[1]["game"], &rows[1]["ply"]), (&json!(2), &json!(3)));
    assert!(rows[3]["error"].as_str().unwrap().contains("Atomic"));
    assert_eq!(rows[4]["reason"], "drawn by threefold repetition at ply 8");
    let summary = &rows[5]["summary"];
    assert_eq!((&summary["lines"], &summary["unreadable"]), (&json!(4), &json!(1)));
    let gap = &summary["unanswered"][0];
    assert_eq!((&gap["after"], gap["moves"].as_array().unwrap().len()), (&json!("1. e3"), 17));
}

#[test]
fn the_move_that_throws_a_win_away_is_named() {
    // Only giving the rook away at once is in time.
    let game = "[FEN \"8/8/8/8/8/8/7R/k7 w - - 98 60\"]\n60. Rh8 {hm} *";
    let folder = TempDir::new().unwrap();
    let out = file(&folder, "out.pgn");
    for tables in [three_man_tables(), folder.path()] {
        let rows = check(tables, game, &["--pgn", &out, "--time", "600"]).exits(1).json();
        let mistake = &rows[0]["mistakes"][0];
        assert_eq!((&mistake["move"], &mistake["throws_away"]), (&json!("60. Rh8"), &json!("win")));
        assert!(["60. Ra2", "60. Rb2"].contains(&mistake["better"].as_str().unwrap()));
        let annotated = fs::read_to_string(&out).unwrap();
        assert!(
            annotated.contains("60. Rh8 $4 { hm } { 60. Rh8 throws the win away"),
            "{annotated}"
        );
        assert_eq!(verdicts(&check(tables, &annotated, &["--time", "600"]).json()), ["refuted"]);
    }
    without_tables(&["check", &out, "--pgn", &out]).exits(2);
}

#[test]
fn a_stored_proof_does_not_win_through_a_third_occurrence() {
    let folder = TempDir::new().unwrap();
    let proof = file(&folder, "kf1.proof");
    let fen = "rnbqkbnr/p1ppp2p/p5p1/8/6p1/4P1P1/PPPP1P1P/RNB2KNR b - - 1 5";
    antitb(three_man_tables(), &["solve", "--fen", fen, "--out", &proof]).exits(0);
    // Kf1 would reach the proof's root, for the third time.
    let line = ["--fen", fen, "--line", "Nc6 Ke1 Nb8 Kf1 Kf7 Ke1 Ke8", "--proofs", &proof];
    let rest = ["--nodes", "1000", "--out", &file(&folder, "out"), "--json"];
    let run = antitb(three_man_tables(), &[&["solve"], &line[..], &rest].concat()).exits(3);
    assert_eq!(run.json()[0]["verdict"], "unknown");
}

#[test]
fn a_book_has_one_sorted_entry_for_each_position() {
    let folder = TempDir::new().unwrap();
    let out = file(&folder, "e4.bin");
    let run = without_tables(&["book", FIXTURE, "--polyglot", &out, "--json"]).exits(0);
    let book = fs::read(&out).unwrap();
    let entries = book.as_chunks::<16>().0;
    assert_eq!(run.json()[0]["entries"], entries.len());
    assert!(entries.is_sorted_by(|a, b| a[..8] < b[..8]));
    let b7_to_b5 = (49u16 << 6 | 33).to_be_bytes();
    assert_eq!(entries.iter().filter(|entry| entry[8..10] == b7_to_b5).count(), 1);
    without_tables(&["book", &out, "--polyglot", &file(&folder, "x")]).exits(2);
}
