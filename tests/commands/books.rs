//! Books: `solve --book`, `verify --book`, and the commands that answer from one.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Run, antitb, three_man_tables};
use crate::{Scratch, assert_has};

/// It has proved 1.e3 g6 with the tables of four men.
const G6_BOOK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/g6-v1.book");
/// White wins after it, though no stored proof has the line.
const WON: &str = "e3 d5 Ba6";

fn run(args: &[&str]) -> Run {
    antitb(three_man_tables(), args)
}

fn first(args: &[&str], exit: i32) -> Value {
    run(&[args, &["--json"]].concat()).exits(exit).json().remove(0)
}

#[test]
fn a_line_that_a_book_has_proved_needs_no_search_in_any_command() {
    let scratch = Scratch::new();
    let book = &scratch.path("x.book");
    let solve = ["solve", "--line", WON, "--book", book, "--threads", "1"];
    assert!(first(&solve, 0)["nodes"].as_u64() > Some(0));
    assert_eq!(first(&solve, 0)["nodes"], 0);
    for command in ["check", "analyse"] {
        let args = [command, "--line", WON, "--time", "0", "--book", book];
        assert_eq!(first(&args, 0)["by"], "book", "{command}");
    }
    first(&["check", "--line", WON, "--time", "0"], 3);
    assert_eq!(first(&["verify", "--book", book], 0)["valid"], true);

    let proof = &scratch.path("x.proof");
    run(&[&solve[..], &["--out", proof]].concat()).exits(0);
    run(&["verify", "--proof", proof]).exits(0);
}

#[test]
fn a_stopped_search_says_what_it_knows_and_its_book_proves_nothing_that_is_open() {
    let scratch = Scratch::new();
    let book = &scratch.path("x.book");
    run(&["solve", "--line", "e3 d5", "--book", book]).exits(0);
    let solve = ["solve", "--line", "e3", "--book", book, "--nodes", "100000", "--threads", "1"];
    let found = first(&solve, 3);
    let names = |field: &str| found[field].as_array().unwrap().iter().map(|m| m.as_str().unwrap());
    assert_eq!(names("settled").count() + names("open").count(), 20);
    assert_eq!(found["line"][0]["san"].as_str(), names("open").next());
    for reply in names("settled") {
        let again = ["solve", "--line", &format!("e3 {reply}"), "--book", book, "--nodes", "1"];
        assert_eq!(first(&again, 0)["nodes"], 0, "{reply}");
    }
    assert!(names("settled").any(|reply| reply == "d5"));
    first(&["check", "--line", "e3 b6", "--time", "0", "--book", book], 3);
    assert_has(&run(&solve).exits(3).stdout, "hardest open line: 1...");
}

#[test]
fn a_player_s_own_lines_are_a_book_that_is_open_until_solve_has_proved_it() {
    let scratch = Scratch::new();
    let text = "[Event \"Mine\"]\r\n\r\n1. e3 b6 (1... d5 2. Ba6) 2. h4 *\r\n";
    let lines = &scratch.file("mine.pgn", text);
    let found = first(&["analyse", "--line", "e3 b6", "--time", "0", "--book", lines], 0);
    let best = &found["moves"][0];
    assert_eq!(
        [&found["outcome"], &best["san"], &best["book_move"]],
        [&Value::Null, &json!("h4"), &json!(true)]
    );

    let solved = run(&["solve", "--line", WON, "--book", lines]).exits(0);
    assert_has(&solved.stderr, "mine.pgn.book");
    assert_eq!(fs::read_to_string(lines).unwrap(), text);
    let book = &scratch.path("mine.pgn.book");
    assert_eq!(first(&["check", "--line", WON, "--time", "0", "--book", book], 0)["by"], "book");
    first(&["check", "--line", "e3 b6 h4", "--time", "0", "--book", book], 3);
}

#[test]
fn a_book_that_is_changed_or_for_the_other_side_is_refused_and_stays_as_it_is() {
    let scratch = Scratch::new();
    let text = fs::read_to_string(G6_BOOK).unwrap();
    let forged = text.replace("e2e3 open 0.0e0 0.0e0 1300", "e2e3 proved 0 9");
    let book = &scratch.file("forged.book", &forged);
    for command in ["check", "analyse", "solve"] {
        let refused = run(&[command, "--line", "e3", "--time", "0", "--book", book]);
        assert_ne!(refused.code, Some(0));
        assert_has(&refused.stderr, "checksum");
    }
    assert_eq!(fs::read_to_string(book).unwrap(), forged);

    let book = &scratch.file("g6.book", &text);
    let for_black = ["solve", "--line", "e4", "--for", "black", "--book", book];
    assert_has(&run(&for_black).exits(2).stderr, "a book for White");
    run(&["export", "pgn", "repertoire", "--line", "e3 d5", "--out", book]).exits(2);
    assert_eq!(fs::read_to_string(book).unwrap(), text);
}

#[test]
fn verify_names_the_tables_that_a_book_was_proved_with() {
    assert_has(&run(&["verify", "--book", G6_BOOK]).exits(3).stderr, "generate --men 4");
}

#[test]
fn the_built_in_book_leads_after_a_hard_reply_and_says_that_it_is_open() {
    let found = first(&["analyse", "--line", "e3 c5", "--time", "0"], 0);
    assert_eq!([&found["outcome"], &found["moves"][0]["san"]], [&Value::Null, &json!("Bb5")]);
    assert_eq!(first(&["check", "--line", "e3 b6", "--time", "0"], 3)["book_move"], "a4");

    let scratch = Scratch::new();
    let out = &scratch.path("b6.pgn");
    run(&["export", "pgn", "repertoire", "--line", "e3 b6", "--out", out]).exits(0);
    assert_has(&fs::read_to_string(out).unwrap().replace('\n', " "), "2. a4 { open: not proved");
}

#[test]
fn the_polyglot_writer_counts_the_moves_that_are_not_proved() {
    let scratch = Scratch::new();
    let (lines, out) = (&scratch.file("lines", "1. e3 b6 2. a4"), &scratch.path("x.bin"));
    let written = first(&["book", lines, "--polyglot", out], 0);
    assert_eq!([&written["entries"], &written["open"]], [3, 3]);
    let written = first(&["book", G6_BOOK, "--polyglot", out], 0);
    assert!(written["entries"].as_u64() > written["open"].as_u64());
}

#[test]
fn verify_calls_no_line_won_that_a_rule_has_drawn() {
    let scratch = Scratch::new();
    let book = &scratch.path("x.book");
    run(&["solve", "--line", "e3 d5", "--book", book]).exits(0);
    let drawn = "e3 d5 Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8";
    let found = first(&["verify", "--book", book, "--line", drawn], 0);
    assert_eq!(found["line"], "");
    assert_has(found["fen"].as_str().unwrap(), " w - - 0 ");
}

#[test]
fn work_beside_a_proved_move_is_kept() {
    let scratch = Scratch::new();
    let book = &scratch.path("x.book");
    for (line, is_searched) in [("e3 d5 Qg4", true), (WON, true), (WON, false), ("e3 d5", false)] {
        let found = first(&["solve", "--line", line, "--book", book], 0);
        assert_eq!(found["nodes"] != 0, is_searched, "{line}");
    }
    run(&["verify", "--book", book]).exits(0);
}

#[test]
fn a_win_that_fails_for_lack_of_time_stays_the_book_s_move_and_a_lost_one_does_not() {
    let scratch = Scratch::new();
    let book = &scratch.path("x.book");
    let solve =
        |args: &[&str]| run(&[&["solve", "--book", book, "--nodes", "20000"], args].concat());
    let book_move = |line| {
        first(&["check", "--line", line, "--time", "0", "--book", book], 3)["book_move"].take()
    };
    solve(&["--line", "g3 b6 a4"]).exits(3);
    solve(&["--fen", "rnbqkbnr/p1pppppp/1p6/8/P7/6P1/1PPPPP1P/RNBQKBNR b - - 99 2"]).exits(1);
    assert_eq!(book_move("g3 b6"), "a4");

    // Black then gives all of its men away, as after 1.d4.
    solve(&["--line", "d4"]).exits(1);
    solve(&["--line", "g3 b6 a4"]).exits(3);
    assert_has(&fs::read_to_string(book).unwrap(), "d2d4 open inf");
}

#[test]
fn the_move_of_an_edited_pgn_goes_before_that_of_its_book() {
    let scratch = Scratch::new();
    for mv in ["a4", "h4"] {
        let lines = &scratch.file("mine.pgn", format!("1. g3 b6 2. {mv}"));
        run(&["solve", "--line", "g3 b6", "--book", lines, "--nodes", "3000"]).exits(3);
        let book = &scratch.path("mine.pgn.book");
        assert_eq!(
            first(&["check", "--line", "g3 b6", "--time", "0", "--book", book], 3)["book_move"],
            mv
        );
    }
}

#[test]
fn lines_that_run_in_a_circle_are_exported_and_not_called_wins() {
    let scratch = Scratch::new();
    let (lines, out) = (&scratch.file("lines", "1. Nf3 Nf6 2. Ng1 Ng8"), &scratch.path("out.pgn"));
    assert_eq!(first(&["export", "pgn", lines, "--out", out], 0)["moves"], 4);
    assert_has(&fs::read_to_string(out).unwrap(), "White's lines");
}
