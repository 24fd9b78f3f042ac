//! What the commands write for people to learn from: puzzles, and endings as studies.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Run, antitb, three_man_tables};
use crate::{KINGS, Scratch, assert_has};

/// Only 1.Kc2 wins, which gives the king away.
const ONLY_MOVE: &str = "8/P7/8/8/8/8/8/n1K5 w - - 0 1";
/// Black has several wins, and loses by 1...Rd1.
const MANY_WINS: &str = "8/8/8/3K4/8/8/8/5r2 b - - 0 1";

fn run(args: &[&str]) -> Run {
    antitb(three_man_tables(), args)
}

fn unwrapped(path: &str) -> String {
    fs::read_to_string(path).unwrap().replace('\n', " ")
}

fn game(fen: &str, moves: &str) -> String {
    let tags = "[Site \"https://lichess.org/abcd1234\"]\n[Date \"2026.01.31\"]";
    format!("{tags}\n[White \"Ann\"]\n[Black \"Bob\"]\n[FEN \"{fen}\"]\n\n{moves} *\n\n")
}

#[test]
fn a_missed_win_is_a_puzzle_only_if_just_one_move_wins() {
    let scratch = Scratch::new();
    let missed = game(ONLY_MOVE, "1. Kd1");
    let games = &scratch.file("games", [&*missed, &game(MANY_WINS, "1... Rd1"), &missed].concat());
    let out = &scratch.path("puzzles.pgn");
    assert_has(&run(&["review", games, "--puzzles", out]).exits(0).stderr, "found 1 puzzle");
    let puzzles = unwrapped(out);
    for part in [ONLY_MOVE, "[Site \"https://lichess.org/abcd1234\"]", "went 1. Kd1", "} 1. Kc2"] {
        assert_eq!(puzzles.matches(part).count(), 1, "{part} in {puzzles}");
    }
    run(&["check", out, "--time", "0"]).exits(0);

    run(&["review", games, "--puzzles", out, "--player", "bob"]).exits(0);
    assert_eq!(unwrapped(out), "");
}

#[test]
fn a_puzzle_above_the_tables_rests_on_proofs_of_the_other_moves() {
    let scratch = Scratch::new();
    scratch.antitb(&["generate", "--men", "2"]).exits(0);
    // Each move but 1.Rd1 lets Black give its rook away.
    let games = &scratch.file("games", game("8/8/8/8/8/3r4/8/K1R5 w - - 0 1", "1. Kb1"));
    let puzzles = |tables: &std::path::Path| {
        let out = &scratch.path("puzzles.pgn");
        antitb(tables, &["review", games, "--puzzles", out, "--time", "600"]).exits(0);
        unwrapped(out)
    };
    let by_proofs = puzzles(scratch.0.path());
    assert_has(&by_proofs, "} 1. Rd1 Rxd1 2. Kb1 *");
    assert_eq!(by_proofs, puzzles(three_man_tables()));
}

#[test]
fn puzzles_replace_no_input_no_other_output_and_nothing_for_a_mistyped_name() {
    let scratch = Scratch::new();
    let (games, out) = (&scratch.file("games", game(ONLY_MOVE, "1. Kd1")), &scratch.path("out"));
    assert_has(&run(&["review", games, "--puzzles", games]).exits(2).stderr, "an input");
    let twice = ["review", games, "--puzzles", out, "--pgn", &scratch.path("./out")];
    assert_has(&run(&twice).exits(2).stderr, "two outputs");
    fs::write(out, "old").unwrap();
    run(&["review", games, "--puzzles", out, "--player", "nobody"]).exits(2);
    assert_eq!(unwrapped(out), "old");
}

#[test]
fn a_review_has_the_link_the_date_each_fen_and_the_player_s_own_scores() {
    let scratch = Scratch::new();
    let games = &scratch.file("games", game(MANY_WINS, "1... Ra1"));
    for (player, side, score) in [(None, Value::Null, 0.0), (Some("bob"), json!("black"), 1.0)] {
        let player = Vec::from_iter(player.into_iter().flat_map(|name| ["--player", name]));
        let found = &run(&[&["review", games, "--json"], &player[..]].concat()).exits(0).json()[0];
        assert_eq!(
            [&found["link"], &found["date"]],
            ["https://lichess.org/abcd1234", "2026-01-31"]
        );
        assert_eq!((&found["player"], &found["plies"][0]["score"]), (&side, &json!(score)));
        assert_eq!(found["plies"][0]["fen"], "8/8/8/3K4/8/8/8/r7 w - - 1 2");
    }
    let games = &scratch.file("games", "[Black \"Bob\"]\n\n1. g3 *\n\n[Black \"Bob\"]\n\n*");
    let text = run(&["review", games, "--player", "bob", "--time", "0"]).exits(0).stdout;
    assert_has(&text, "% for Black");
}

#[test]
fn an_ending_has_its_only_move_marked_and_each_other_refuted() {
    let scratch = Scratch::new();
    let out = &scratch.path("study.pgn");
    let export =
        |source: &str, fen: &str| run(&["export", "pgn", source, "--fen", fen, "--out", out]);
    export("tables", ONLY_MOVE).exits(0);
    let study = unwrapped(out);
    assert_has(&study, "{ White wins } 1. Kc2 $1 ( 1.");
    assert_eq!(study.matches("( 1. ").count(), 9, "{study}");
    assert!(study.trim_end().ends_with("1-0"), "{study}");

    let proof = &scratch.path("x.proof");
    run(&["solve", "--fen", ONLY_MOVE, "--out", proof]).exits(0);
    export(proof, ONLY_MOVE).exits(0);
    assert_eq!(unwrapped(out), study);

    export("tables", &KINGS.replace("0 1", "99 80")).exits(0);
    assert_has(&unwrapped(out), "{ a draw by the fifty-move rule }");
    assert_has(&export("tables", "kk6/8/8/8/8/8/8/6RR w").exits(3).stderr, "missing");
    assert_has(&run(&["export", "pgn", "tables", "--out", out]).exits(2).stderr, "--fen");
}

#[test]
fn stats_counts_the_positions_with_no_capture_where_it_can() {
    let quiet = |args: &[&str]| {
        let found = run(&[&["stats", "--json"], args].concat()).exits(0).json();
        found.into_iter().find(|table| table["material"] == "KvR").unwrap()["black"]["quiet"].take()
    };
    // The rook has a capture in 14 of the king's 63 places, and then loses.
    let counts = json!({"win": 64 * 49, "cursed_win": 0, "draw": 0, "blessed_loss": 0, "loss": 0});
    assert_eq!(
        [quiet(&["KvR"]), quiet(&["--men", "2", "--quiet-counts"])],
        [counts.clone(), counts]
    );
    assert_eq!(quiet(&["--men", "2"]), Value::Null);
}
