use serde_json::{Value, json};

use crate::common::{antitb, command, run, three_man_tables};
use crate::{KINGS, assert_has, copy_of_tables};

fn probe(tables: &std::path::Path, args: &[&str]) -> Value {
    antitb(tables, &[&["probe", "--json"], args].concat()).exits(0).json().remove(0)
}

#[test]
fn an_answer_has_the_documented_fields() {
    let mut answer = probe(three_man_tables(), &[KINGS]);
    answer["moves"].as_array_mut().unwrap().truncate(1);
    let best = json!({"uci": "d3d2", "san": "Kd2", "zeroing": false, "category": "loss", "wdl": -2, "dtz": -1, "dtw": null});
    assert_eq!(
        answer,
        json!({"fen": KINGS, "category": "win", "wdl": 2, "dtz": 2, "dtw": null, "moves": [best]})
    );
    assert_eq!(probe(three_man_tables(), &[KINGS, "--no-moves"]).get("moves"), None);
}

#[test]
fn the_clock_en_passant_and_stalemate_decide_the_verdict() {
    for (fen, category, dtz) in [
        ("8/8/8/3K4/8/8/8/5r2 b - - 68 90", "win", 32),
        ("8/8/8/3K4/8/8/8/5r2 b - - 69 90", "cursed-win", 32),
        ("8/8/8/8/8/3K4/8/4k3 w - - 98 90", "win", 2),
        ("8/8/8/8/8/3K4/8/4k3 w - - 4294967295 90", "cursed-win", 2),
        ("8/8/8/8/Pp6/8/8/8 b - a3 0 1", "loss", -1),
        ("8/8/8/8/Pp6/8/8/8 b - - 0 1", "win", 1),
        ("8/8/8/8/p7/P7/P7/8 w - - 150 90", "win", 0),
        ("8/8/8/8/8/8/8/7k b - - 0 1", "loss", 0),
    ] {
        let answer = probe(three_man_tables(), &[fen]);
        assert_eq!((&answer["category"], &answer["dtz"]), (&json!(category), &json!(dtz)), "{fen}");
    }
}

#[test]
fn people_see_the_board_the_verdict_the_moves_and_the_line() {
    let page = antitb(three_man_tables(), &["probe", KINGS, "--best-line"]).exits(0).stdout;
    for part in ["3  . . . K . . . .", "White wins", "Kd2      wins", "Best line: 1. Kd2 Kxd2 1-0"]
    {
        assert_has(&page, part);
    }
    let late = antitb(three_man_tables(), &["probe", "8/8/8/3K4/8/8/8/5r2 b - - 69 90"]).exits(0);
    assert_has(&late.stdout, "Black needs 32 plies to make progress, and the clock leaves 31");
}

#[test]
fn without_dtz_files_results_are_given_and_distances_are_not_guessed() {
    let folder = copy_of_tables(".wdl");
    let answer = probe(folder.path(), &["8/8/8/3K4/8/8/8/5r2 b"]);
    assert_eq!(
        [&answer["category"], &answer["wdl"], &answer["dtz"]],
        [&json!("win"), &json!(2), &json!(null)]
    );
    assert_eq!(answer["moves"][0]["wdl"], -2);
    let late = probe(folder.path(), &["8/8/8/3K4/8/8/8/5r2 b - - 69 90"]);
    assert_eq!([&late["category"], &late["wdl"]], [&json!(null), &json!(2)]);
    let line = antitb(folder.path(), &["probe", "8/8/8/3K4/8/8/8/5r2 b", "--best-line"]).exits(3);
    assert_has(&line.stderr, "KvR.dtz");
}

#[test]
fn generate_builds_just_what_the_position_needs() {
    let folder = tempfile::tempdir().unwrap();
    let tables = folder.path().join("new/tables");
    assert_eq!(probe(&tables, &[KINGS, "--generate"])["dtz"], 2);
    assert!(crate::table_files(&tables).keys().eq(["KvK.dtz", "KvK.wdl"]));
}

#[test]
fn generate_says_what_a_build_costs_and_refuses_one_of_hours() {
    const SIX_MEN: &str = "7R/1P2p3/8/p7/P7/8/5K2/8 b - - 0 1";
    let folder = tempfile::tempdir().unwrap();
    let refusal = antitb(folder.path(), &["probe", "--generate", SIX_MEN]).exits(3).stderr;
    for part in ["GiB of disk", &format!("antitb analyse \"{SIX_MEN}\""), "antitb generate KRPPvPP"]
    {
        assert_has(&refusal, part);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    let said = antitb(folder.path(), &["probe", "--generate", KINGS]).exits(0).stderr;
    assert!(said.starts_with("building KvK: 1 table in about "), "{said}");
}

#[test]
#[cfg(unix)]
fn a_missing_table_is_named_with_a_command_that_builds_it() {
    let folder = tempfile::tempdir().unwrap();
    let tables = folder.path().join("Bob's $tables");
    let args = ["probe", KINGS, "--rules", "fics"];
    let message = antitb(&tables, &args).exits(3).stderr;
    assert_has(&message, "KvK");
    let cure = &message[message.find("antitb generate").unwrap()..];
    run(&mut crate::shell(folder.path(), cure), b"").exits(0);
    antitb(&tables, &args).exits(0);
}

#[test]
fn the_lowest_exit_code_that_applies_is_returned() {
    const EIGHT: &str = "kkkk4/8/8/8/8/8/8/4KKKK w";
    let tables = three_man_tables();
    assert_has(&antitb(tables, &["probe", EIGHT, "--generate"]).exits(3).stderr, "8 men");
    let both = antitb(tables, &["probe", "--json", EIGHT, "8/8 w", KINGS]).exits(2);
    assert_eq!(both.json().len(), 1);
    antitb(tables, &["probe", EIGHT, "8/8 w", KINGS, "--rules", "fics"]).exits(1);
    antitb(tables, &["probe"]).exits(2);
}

#[test]
fn the_folder_is_the_option_else_the_variable_else_tables() {
    let here = tempfile::tempdir().unwrap();
    let folder = three_man_tables().to_str().unwrap();
    antitb(here.path(), &["probe", KINGS, "--tables", folder]).exits(0);
    antitb(here.path(), &["--tables", folder, "probe", KINGS]).exits(0);
    run(command("".as_ref(), &["generate", "KvK"]).current_dir(&here), b"").exits(0);
    assert!(here.path().join("tables/KvK.wdl").exists());
}

#[test]
fn stats_give_white_the_men_before_the_v() {
    let stats = antitb(three_man_tables(), &["stats", "--json", "BvN", "nvb"]).exits(0).json();
    assert_eq!([&stats[0]["material"], &stats[1]["material"]], ["BvN", "NvB"]);
    for (knight, bishop) in
        [(&stats[0]["black"], &stats[0]["white"]), (&stats[1]["white"], &stats[1]["black"])]
    {
        assert_eq!([&bishop["win"], &bishop["loss"], &bishop["max_dtz"]], [3456, 576, 6]);
        assert_eq!([&knight["win"], &knight["loss"], &knight["max_dtz"]], [1424, 2608, 7]);
        let longest = &bishop["longest_win"];
        assert_eq!(probe(three_man_tables(), &[longest["fen"].as_str().unwrap()])["dtz"], 6);
    }
    let page = antitb(three_man_tables(), &["stats", "KRvKR", "BvN"]).exits(3);
    assert_has(&page.stdout, "Longest win for White (DTZ 6)");
}

#[test]
fn one_missing_dtz_file_does_not_put_a_losing_move_first() {
    let folder = copy_of_tables("");
    std::fs::remove_file(folder.path().join("KNvK.dtz")).unwrap();
    let answer = probe(folder.path(), &["4K3/3P4/6k1/8/8/8/8/8 w - - 97 1"]);
    let exact = probe(three_man_tables(), &["4K3/3P4/6k1/8/8/8/8/8 w - - 97 1"]);
    assert_eq!(answer["moves"][0]["category"], exact["moves"][0]["category"]);
}

/// Only there does a variable say where the data folder is.
#[cfg(target_os = "linux")]
#[test]
fn the_data_folder_is_read_only_where_no_other_is_named_or_has_tables() {
    let (home, here) = (crate::Scratch::new(), crate::Scratch::new());
    let run = |args: &[&str]| {
        let mut command = crate::common::command("".as_ref(), args);
        command.env("XDG_DATA_HOME", home.0.path()).current_dir(here.0.path());
        crate::common::run(&mut command, b"")
    };
    run(&["generate", "KvK", "--tables", &home.path("antitb/tables")]).exits(0);
    run(&["probe", crate::KINGS]).exits(0);
    run(&["probe", crate::KINGS, "--tables", "tables"]).exits(3);
    run(&["probe", "--generate", "8/8/8/3K4/8/8/8/5r2 b"]).exits(0);
    run(&["probe", crate::KINGS]).exits(0);
    run(&["generate", "RvR"]).exits(0);
    assert!(here.0.path().join("tables/RvR.wdl").exists());
    run(&["probe", crate::KINGS]).exits(3);
}
