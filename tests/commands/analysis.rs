//! `analyse`, `review` and `export pgn`, and the commands that describe the others.

use serde_json::{Value, json};

use crate::common::{Run, antitb, three_man_tables};
use crate::{E4_PROOF, KINGS, Scratch, assert_has};

/// Black wins, and loses by 1...Rd1.
pub const THROWN_AWAY: &str =
    "[White \"Ann\"]\n[Black \"Bob\"]\n[FEN \"8/8/8/3K4/8/8/8/5r2 b\"]\n\n";

fn run(args: &[&str]) -> Run {
    antitb(three_man_tables(), args)
}

fn json(args: &[&str]) -> Vec<Value> {
    run(&[args, &["--json"]].concat()).exits(0).json()
}

#[test]
fn analyse_says_what_has_proved_an_outcome() {
    let repeated = "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 e4";
    for (args, outcome, by) in [
        (&["8/8/8/8/8/8/8/R7 b"][..], "black", "end"),
        (&["--line", repeated], "draw", "end"),
        (&["8/8/8/8/8/3K4/8/4k3", "w"], "white", "tables"),
        (&["8/8/8/8/8/3K4/8/4k3 w - - 99 80"], "draw", "tables"),
        (&["--line", "e4"], "black", "proof"),
        (&["8/N4k2/6P1/1p6/8/4P3/3r4/8 w"], "black", "search"),
    ] {
        let found = &json(&[&["analyse", "--time", "600"], args].concat())[0];
        assert_eq!((&found["outcome"], &found["by"]), (&json!(outcome), &json!(by)), "{args:?}");
    }
    let text = run(&["analyse", KINGS]).exits(0).stdout;
    assert_has(&text, "proved: White wins, by the tables\n  1. Kd2 Kxd2\n");
}

#[test]
fn an_estimate_is_an_answer_that_looks_like_no_proof() {
    let args = ["analyse", "--line", "e3 b6", "--time", "0"];
    let found = &json(&args)[0];
    assert!(found["outcome"].is_null() && found["by"].is_null(), "{found}");
    assert_eq!(found["line"][0]["uci"], found["moves"][0]["uci"]);
    let text = run(&args).exits(0).stdout;
    assert_has(&text, "\nestimate: ");
    assert_has(&text, "Watkins");
    assert!(!text.contains("proved: "), "{text}");
}

#[test]
fn analyse_refuses_what_it_cannot_read() {
    assert_has(&run(&["analyse", "8/8 w"]).exits(2).stderr, "8 ranks");
    assert_has(&run(&["analyse", "--line", "e3 b5 a3"]).exits(1).stderr, "compulsory");
    assert_has(&run(&["analyse", "--memory", "1M"]).exits(2).stderr, "--memory");
    assert_has(&run(&["analyse", "e3 d5"]).exits(2).stderr, "--line");
}

#[test]
fn analyse_gives_the_longest_defence_and_says_that_its_length_is_exact() {
    let text = run(&["analyse", "8/N4k2/6P1/1p6/8/4P3/3r4/8 w", "--time", "600"]).exits(0).stdout;
    assert_has(&text, "proved: Black wins in exactly 9 plies, by search");
    assert_has(&text, "\n  1. Nxb5 ");
}

#[test]
fn all_moves_are_settled_on_request() {
    let open = |more: &[&str]| {
        let args = ["analyse", "7k/8/8/8/8/8/8/R7 w", "--time", "600", "--threads", "1", "--json"];
        let found = &Scratch::new().antitb(&[&args, more].concat()).exits(0).json()[0];
        found["moves"].as_array().unwrap().iter().filter(|m| m["outcome"].is_null()).count()
    };
    assert!(open(&[]) > 0);
    assert_eq!(open(&["--all-moves"]), 0);
}

#[test]
fn a_batch_of_analyses_goes_on_past_a_bad_row() {
    let scratch = Scratch::new();
    let rows = scratch
        .file("rows", format!("# two\r\n{KINGS}\r\n8/8\r\n8/N4k2/6P1/1p6/8/4P3/3r4/8 w\r\n"));
    let args = ["analyse", "--batch", &rows, "--time", "600"];
    let found = run(&[&args[..], &["--json"]].concat()).exits(2).json();
    assert_eq!(
        (&found[0]["outcome"], &found[1]["line"], &found[2]["plies"]),
        (&json!("white"), &json!(3), &json!(9))
    );
    assert_has(&run(&args).stdout, "0 1\tblack\tsearch\t0.000\t9\t1. Nxb5 ");
}

#[test]
fn a_losing_move_gets_two_question_marks_only_if_another_is_proved_to_hold() {
    let scratch = Scratch::new();
    let games = scratch.file("games", "[FEN \"R7/8/8/8/8/8/1K3n2/1N3b2 b\"]\n\n1... Ba6 2. Rxa6 *");
    let text = run(&["review", &games, "--time", "0.5"]).exits(0).stdout;
    assert!(!text.contains("??"), "{text}");
    let text = run(&["review", &scratch.file("games", "1. e4 *"), "--time", "0"]).exits(0).stdout;
    assert_has(&text, "1. e4? ");
}

#[test]
fn probe_points_to_analyse_above_the_tables() {
    for fen in ["rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w", "kk6/8/8/8/8/8/8/5RRR w"] {
        assert_has(&run(&["probe", fen]).exits(3).stderr, "antitb analyse");
    }
}

#[test]
fn solve_needs_no_file() {
    let solved = run(&["solve", "--line", "e4", "--for", "black"]).exits(0);
    assert_has(&solved.stdout, "proved: Black wins");
    assert_has(&solved.stdout, "--out keeps it");
}

#[test]
fn review_names_a_proved_win_that_is_thrown_away() {
    let scratch = Scratch::new();
    let games = scratch.file("games", format!("{THROWN_AWAY}1... Rd1 *"));
    let out = scratch.path("out");
    let review = &json(&["review", &games, "--pgn", &out])[0];
    assert_eq!((&review["white"], &review["game"]), (&json!("Ann"), &json!(1)));
    let first = &review["plies"][0];
    assert_eq!(
        (&first["ply"], &first["san"], &first["outcome"]),
        (&json!(1), &json!("Rd1"), &json!("white"))
    );
    assert_eq!(first["mistake"]["proved"], true);

    let annotated = std::fs::read_to_string(&out).unwrap();
    assert_has(&annotated, "1... Rd1 $4 { [%eval ");
    assert_has(
        &annotated.replace('\n', " "),
        &format!("( 1... {}", first["mistake"]["better"].as_str().unwrap()),
    );
    run(&["review", &out, "--pgn", &scratch.path("again")]).exits(0);
    assert_eq!(std::fs::read_to_string(scratch.path("again")).unwrap(), annotated);
}

#[test]
fn a_second_review_replaces_what_the_first_said_and_passes_over_other_variants() {
    let scratch = Scratch::new();
    let stale = "1... Ra1 $2 { estimate: 90% for White; 1... Rd1 wins } { mine } *";
    let games = format!("[Variant \"Standard\"]\n\n1. e4 *\n\n{THROWN_AWAY}{stale}");
    let (games, out) = (scratch.file("games", games), scratch.path("out"));
    assert_has(&run(&["review", &games, "--pgn", &out]).exits(0).stderr, "passed over 1 game");
    assert_has(&std::fs::read_to_string(out).unwrap(), "1... Ra1 { [%eval -100.00] } { mine } *");
}

#[test]
fn any_number_of_old_evaluations_is_replaced_and_the_words_between_them_stay() {
    let scratch = Scratch::new();
    let comment = "[%eval 0.1]x".repeat(200_000);
    let games = scratch.file("games", format!("{THROWN_AWAY}1... Ra1 {{{comment} [%eval}} *"));
    run(&["review", &games, "--pgn", &scratch.path("out")]).exits(0);
    let annotated = std::fs::read_to_string(scratch.path("out")).unwrap().replace('\n', " ");
    let expected = format!("1... Ra1 {{ [%eval -100.00] }} {{ {} [%eval }} *", "x".repeat(200_000));
    assert!(annotated.contains(&expected));
}

#[test]
fn a_name_is_matched_and_shown_without_its_escapes() {
    let scratch = Scratch::new();
    let tags = "[White \"Jo \\\"JJ\\\" Ray\"]\n[Black \"a\\\\b\\c\"]\n";
    let (games, out) = (scratch.file("games", format!("{tags}\n1. e3 d5 *")), scratch.path("out"));
    let args = ["review", &games, "--time", "0", "--player", "Jo \"JJ\" Ray", "--pgn", &out];
    assert_has(&run(&args).exits(0).stdout, r#"Jo "JJ" Ray - a\b\c,"#);
    assert_eq!(json(&args)[0]["white"], "Jo \"JJ\" Ray");
    assert_has(&std::fs::read_to_string(out).unwrap(), tags);
}

#[test]
fn a_player_without_games_is_told_the_commonest_names() {
    let scratch = Scratch::new();
    let game =
        |other: u8| [b"[White \"M\xfcller\"]\n[Black \"", &[other][..], b"\"]\ne3 *\n"].concat();
    let games = scratch.file("games", b"abcdefgg".map(game).concat());
    let message = run(&["review", &games, "--player", "Müller"]).exits(2).stderr;
    assert_has(
        &message,
        "\"M\u{fffd}ller\" (8), \"g\" (2), \"a\" (1), \"b\" (1), \"c\" (1), where",
    );
    assert_has(&message, "UTF-8");
}

#[test]
fn a_later_proof_serves_the_plies_before_it() {
    let scratch = Scratch::new();
    let games = scratch.file("games", "1. e4 b5 2. Bxb5 Nf6\n1. g3 b6\n");
    let reviews = json(&["review", &games, "--time", "0.2"]);
    let first = &reviews[0]["plies"][0];
    assert_eq!((&first["outcome"], &first["score"]), (&json!("black"), &json!(0.0)));
    assert_eq!(first["mistake"]["proved"], false);
    assert!(reviews[1]["plies"][1]["outcome"].is_null());
}

#[test]
fn a_player_gets_only_their_games_and_their_mistakes() {
    let scratch = Scratch::new();
    let games = scratch.file("games", format!("1. e3 *\n\n{THROWN_AWAY}1... Rd1 *"));
    for (player, errs) in [("bob", true), ("Ann", false)] {
        let [review] = &json(&["review", &games, "--player", player])[..] else { panic!() };
        assert_eq!(review["game"], 2);
        assert_eq!(review["plies"][0]["mistake"].is_object(), errs);
    }
    assert_has(&run(&["review", &games, "--player", "Cy"]).exits(2).stderr, "\"Cy\"");
}

#[test]
fn review_goes_on_past_a_bad_game_and_sums_up_by_opening() {
    let scratch = Scratch::new();
    let games = "1. e3 b5 2. a3 *\n\n[FEN \"8/8\"]\n\n1. e3 *\n\n1. e3 d5 2. d4 *\n";
    let review = run(&["review", &scratch.file("games", games), "--time", "0"]).exits(1);
    assert_has(&review.stdout, "2. a3 is not legal");
    assert_has(&review.stderr, "game 2");
    assert_has(&review.stdout, "\n2 games: ");
    assert_has(&review.stdout, "\n  1. e3 d5       1 game: 2 mistakes, 1 win missed");
}

#[test]
fn check_proves_every_line_of_an_exported_study_in_whichever_chapter() {
    let scratch = Scratch::new();
    let out = scratch.path("study.pgn");
    let lines = |more: &[&str]| {
        let args = [
            "export",
            "pgn",
            "repertoire",
            "--line",
            "e3 c6",
            "--min-size",
            "10000",
            "--out",
            &out,
        ];
        let games = json(&[&args, more].concat())[0]["games"].as_u64().unwrap();
        let verdicts = json(&["check", &out, "--time", "0"]);
        (
            games,
            Vec::from_iter(
                verdicts.iter().filter_map(|line| line["moves"].as_str().map(String::from)),
            ),
        )
    };
    let ((one, whole), (several, split)) = (lines(&[]), lines(&["--chapters"]));
    assert!(one == 1 && several > 1 && whole.len() > 500, "{one} {several} {}", whole.len());
    assert_eq!(whole, split);
}

#[test]
fn a_study_is_for_the_side_that_wins_and_says_which_lines_are_open() {
    let scratch = Scratch::new();
    let out = scratch.path("study.pgn");
    assert_eq!(json(&["export", "pgn", E4_PROOF, "--out", &out])[0]["for"], "black");
    run(&["check", &out, "--for", "black", "--proofs", E4_PROOF, "--time", "0"]).exits(0);
    run(&["export", "pgn", "repertoire", "--line", "e3", "--min-size", "9999999", "--out", &out])
        .exits(0);
    let study = std::fs::read_to_string(&out).unwrap();
    assert_has(&study.replace('\n', " "), "b6 { open: not proved }");
    let refused = run(&["export", "pgn", "repertoire", "--line", "g3 b6", "--out", &out]).exits(3);
    assert_has(&refused.stderr, "1. g3 b6");
}

#[test]
fn completions_and_the_man_page_name_every_command() {
    for args in
        [&["man"][..], &["completions", "bash"], &["completions", "zsh"], &["completions", "fish"]]
    {
        let text = run(args).exits(0).stdout.replace('\\', "");
        ["analyse", "review", "watkins", "min-size"]
            .iter()
            .for_each(|word| assert_has(&text, word));
    }
}
