//! Verdicts at the edges of the rules: dead positions, castling, cursed wins.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::common::{antitb, command, run, three_man_tables};
use crate::{Scratch, assert_has};

/// 1. h4 leaves White about to be stalemated, in a position that lichess has already drawn.
const BEFORE_DEATH: &str = "4b3/8/8/7p/8/1p5P/1P6/B7 w";

#[test]
fn under_lichess_rules_a_dead_position_ends_a_line_and_a_search() {
    let scratch = Scratch::new();
    let solve = ["solve", "--fen", BEFORE_DEATH, "--out", &scratch.path("x"), "--nodes", "100000"];
    assert_has(&scratch.antitb(&solve).exits(1).stdout, "refuted");
    for line in ["h4", "h4 Bd7"] {
        for side in ["white", "black"] {
            let args = ["--line", line, "--for", side, "--time", "0", "--json"];
            let row = &scratch
                .antitb(&[&["check", "--fen", BEFORE_DEATH], &args[..]].concat())
                .exits(1)
                .json()[0];
            assert_eq!(row["reason"], "drawn by insufficient material at ply 1");
        }
    }
    // FICS has no such rule, and White has no fewer men, so its stalemate draws.
    let fics = ["check", "--fen", BEFORE_DEATH, "--line", "h4", "--rules", "fics", "--time", "0"];
    scratch.antitb(&fics).exits(3);
}

#[test]
fn a_stored_proof_through_a_dead_position_opens_and_proves_nothing() {
    let (scratch, proof) =
        (Scratch::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/dead.proof"));
    assert_has(
        &scratch.antitb(&["verify", "--proof", proof]).exits(1).stderr,
        "no man can ever be captured",
    );
    scratch.antitb(&["check", "--fen", BEFORE_DEATH, "--proofs", proof, "--time", "0"]).exits(3);
}

#[test]
fn the_engine_scores_a_dead_position_as_a_draw() {
    let input = format!("position fen {BEFORE_DEATH}\ngo depth 6\n");
    let said = run(&mut command(three_man_tables(), &["uci"]), input.as_bytes()).exits(0).stdout;
    assert_has(&said, "depth 6 score cp 0 ");
}

#[test]
fn after_a_refused_position_the_engine_gives_the_null_move() {
    for refused in ["startpos moves e2e5", "fen 8/8 w", &"startpos ".repeat(200_000)] {
        let input = format!(
            "position startpos\nposition {refused}\ngo depth 1\nposition startpos\ngo depth 1\n"
        );
        let said =
            run(&mut command(three_man_tables(), &["uci"]), input.as_bytes()).exits(0).stdout;
        let moves = Vec::from_iter(said.lines().filter_map(|row| row.strip_prefix("bestmove ")));
        assert!(moves.len() == 2 && moves[0] == "0000" && moves[1] != "0000", "{said}");
    }
}

#[test]
fn giveaway_gets_no_verdict_while_a_right_to_castle_remains() {
    let scratch = Scratch::new();
    let reason = |tags: &str, moves: &str| {
        let (game, out) = (scratch.file("game", format!("{tags}\n{moves} *")), scratch.path("out"));
        let check = |args: &[&str]| {
            let rows =
                antitb(three_man_tables(), &[&["check", "--json", "--time", "600"], args].concat())
                    .json();
            format!("{}: {}", rows[0]["verdict"], rows[0]["reason"])
        };
        let reason = check(&[&game, "--pgn", &out]);
        assert_eq!(check(&[&out]), reason, "{}", fs::read_to_string(&out).unwrap());
        reason
    };
    let tags = |variant, rights| {
        format!("[Variant \"{variant}\"]\n[FEN \"r3k3/8/8/8/p3R3/8/8/8 b {rights} - 0 1\"]")
    };
    for (tags, moves) in [
        (tags("Giveaway", "q"), ""),
        (tags("Giveaway", "a"), "a3"),
        (tags("wild/26", "KQkq"), "O-O-O Rxa4"),
        ("[Variant \"Giveaway\"]".into(), "e3 d5"),
    ] {
        let reason = reason(&tags, moves);
        assert!(reason.starts_with("\"unknown") && reason.contains("castle"), "{moves}: {reason}");
    }
    for tags in [tags("Antichess", "q"), tags("Giveaway", "-"), tags("Giveaway", "k")] {
        assert_has(&reason(&tags, ""), "\"proved");
    }
    let [without, lost] =
        ["Antichess", "Giveaway"].map(|variant| reason(&tags(variant, "q"), "Ke7"));
    assert!(without == lost && !lost.contains("unknown"), "{lost}");
    let line = format!("{} a3", tags("Giveaway", "q"));
    assert_has(
        &scratch.antitb(&["solve", "--line", &line, "--out", &scratch.path("x")]).exits(3).stderr,
        "castle",
    );
}

#[test]
fn a_position_with_other_rights_to_castle_is_no_repetition() {
    let scratch = Scratch::new();
    let moves = "Nf3 Nf6 Rg1 Rg8 Rh1 Rh8 Rg1 Rg8 Rh1 Rh8 e3 e6 Ke2 Ke7";
    let rows = scratch
        .check(format!("[Variant \"Giveaway\"]\n{moves} *\n[Variant \"Antichess\"]\n{moves} *"));
    assert_eq!([&rows[0]["verdict"], &rows[1]["verdict"]], ["unknown", "refuted"]);
}

#[test]
fn loading_the_repertoire_takes_none_of_a_search_s_time() {
    // Three nodes prove it, and a search always gets that far unless its time is gone beforehand.
    let scratch = Scratch::new();
    let fen = "8/8/7P/3n4/1Pp1b3/8/8/8 b - b3";
    scratch.antitb(&["check", "--fen", fen, "--time", "0.5"]).exits(0);
}

#[test]
fn the_repertoire_serves_a_search_in_the_least_memory() {
    let scratch = Scratch::new();
    let args = ["--proofs", "repertoire", "--memory", "16M", "--out", &scratch.path("x"), "--json"];
    scratch.antitb(&[&["solve", "--line", "e3 Nf6", "--nodes", "1"], &args[..]].concat()).exits(0);
}

#[test]
fn a_cursed_longest_win_is_called_so_and_has_the_longest_real_one_beside_it() {
    let scratch = Scratch::new();
    scratch.antitb(&["generate", "KBNvK"]).exits(0);
    let white = &scratch.antitb(&["stats", "KBNvK", "--json"]).exits(0).json()[0]["white"];
    let (longest, real) = (&white["longest_win"], &white["longest_real_win"]);
    assert_eq!(
        [&longest["dtz"], &longest["cursed"], &real["dtz"]],
        [&json!(144), &json!(true), &json!(100)]
    );
    let probed =
        &scratch.antitb(&["probe", real["fen"].as_str().unwrap(), "--json"]).exits(0).json()[0];
    assert_eq!([&probed["category"], &probed["dtz"]], [&json!("win"), &json!(100)]);
    let page = scratch.antitb(&["stats", "KBNvK"]).exits(0).stdout;
    assert_has(&page, "Longest win for White (DTZ 100)");
    assert_has(&page, "Longest cursed win for White (DTZ 144");
}

#[test]
#[ignore = "needs the tables of four men in $ANTITB_TABLES"]
fn every_table_of_four_men_shows_its_longest_real_wins() {
    let folder = std::env::var("ANTITB_TABLES").unwrap();
    let tables = antitb::Tablebase::open(&folder, antitb::Rules::Lichess);
    let names = Vec::from_iter(antitb::Material::all(4).iter().map(ToString::to_string));
    let args =
        Vec::from_iter(["stats", "--json"].into_iter().chain(names.iter().map(String::as_str)));
    for table in antitb(Path::new(&folder), &args).exits(0).json() {
        for real in ["white", "black"].map(|side| &table[side]["longest_real_win"]) {
            if !real.is_null() {
                let value = tables
                    .value(&real["fen"].as_str().expect("an example").parse().unwrap())
                    .unwrap();
                assert!(value.wdl == antitb::Wdl::Win && real["dtz"] == value.dtz, "{table}");
            }
        }
    }
}

#[test]
fn checksums_alone_need_no_smaller_table() {
    let scratch = Scratch::new();
    for name in ["KRvN.wdl", "KRvN.dtz"] {
        scratch.file(name, fs::read(three_man_tables().join(name)).unwrap());
    }
    assert_has(&scratch.antitb(&["verify", "--sample", "0"]).exits(0).stdout, "checksums ok");
    scratch.antitb(&["stats", "KRvN"]).exits(0);
}
