//! The commands, with their flags, exit codes and JSON.

use std::fs;
use std::process::ExitCode;

use antitb::{Color, Proof, Rules};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::process::{
    BOOLEAN, INTEGER, LIST, NUMBER, Running, STRING, antitb, has, lists, objects, text, write,
};
use crate::{KINGS, PROMOTION, ROOK, STALEMATE, fen, fixture, folder_with};

const _: fn() -> ExitCode = antitb::cli::main;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1";
/// With no tables, and rules that the repertoire does not cover, only a search can answer.
const UNAIDED: &str = "--tables none --rules fics";

#[track_caller]
fn run(folder: &TempDir, arguments: &str, code: i32) -> Value {
    objects(&mut antitb(folder, arguments), code)
}

fn folder_with_proof() -> TempDir {
    let folder = folder_with(&[]);
    write(&folder, "e4.proof", fs::read(fixture("e4.proof")).unwrap());
    folder
}

#[test]
fn every_command_has_help() {
    let folder = folder_with(&[]);
    for flag in ["--version", "-V"] {
        assert!(text(&mut antitb(&folder, flag), 0).starts_with("antitb "));
    }
    for command in "generate probe stats verify check solve merge book uci serve".split(' ') {
        for form in
            [format!("{command} -h"), format!("{command} --help"), format!("help {command}")]
        {
            assert!(text(&mut antitb(&folder, &form), 0).contains("--tables"), "{form}");
        }
    }
}

#[test]
fn exit_codes_tell_a_finding_from_bad_usage_and_from_no_answer() {
    let folder = folder_with(&["KvK.wdl", "KvK.dtz"]);
    write(&folder, "KvR.wdl", "damaged");
    for (arguments, code) in [
        (format!("probe '{KINGS}'"), 0),
        ("stats KvK".into(), 0),
        (format!("probe '{ROOK}'"), 1),
        (format!("probe '{KINGS}' --rules fics"), 1),
        ("generate KvK --rules fics".into(), 1),
        ("verify --proof KvR.wdl".into(), 1),
        ("probe ?".into(), 2),
        ("stats ?".into(), 2),
        ("probe --?".into(), 2),
        ("check absent.pgn".into(), 2),
        ("generate KKKKKKKKvKKKKKKKK".into(), 2),
        (format!("probe '{START}'"), 3),
        ("stats NvN".into(), 3),
        (format!("probe '{START}' ?"), 2),
        (format!("probe '{START}' ? '{ROOK}'"), 1),
    ] {
        text(&mut antitb(&folder, &format!("--tables . {arguments}")), code);
    }
}

#[test]
fn tables_come_from_the_flag_then_the_variable_then_the_working_folder() {
    let folder = folder_with(&[]);
    let stats = || antitb(&folder, "stats KvK");
    text(&mut stats(), 0);
    text(stats().args(["--tables", "none"]), 3);
    text(stats().env_remove("ANTITB_TABLES"), 3);
    text(antitb(&folder, "generate KvK").env_remove("ANTITB_TABLES"), 0);
    assert!(folder.path().join("tables/KvK.wdl").is_file());
    text(stats().env_remove("ANTITB_TABLES"), 0);
    text(stats().env("ANTITB_TABLES", "none"), 3);
}

#[test]
fn generate_plans_builds_and_skips_tables() {
    let folder = folder_with(&["KvK.wdl", "KvK.dtz"]);
    let plan = run(&folder, "generate KKvK --dry-run --tables .", 0);
    let job = |material: &str, dependencies: &[&str], sound: bool| {
        json!({
            "material": material, "dependencies": dependencies, "sound": sound,
            "seconds": NUMBER, "memory_bytes": INTEGER, "disk_bytes": INTEGER,
        })
    };
    has(&plan, json!([job("KvK", &[], true), job("KKvK", &["KvK"], false)]));

    let built = run(&folder, "generate KKvK --men 2 --threads 2 --memory 1.5GiB --tables .", 0);
    for (material, is_new) in [("KvK", false), ("KKvK", true), ("PvP", true)] {
        lists(&built, json!({"material": material, "built": is_new}));
    }
    lists(&run(&folder, "verify PvP --tables .", 0), json!({"ok": true, "digest_known": true}));
}

#[test]
fn probe_gives_values_ranked_moves_and_a_best_line() {
    let folder = folder_with(&[]);
    let answers =
        run(&folder, &format!("probe '{PROMOTION}' '{KINGS}' --best-line --memory 1M"), 0);
    has(&answers[0], json!({"fen": PROMOTION, "category": "win", "wdl": 2, "dtz": 1}));
    let promotion = |uci: &str, san: &str, category: &str, wdl: i32, dtz: i32| {
        json!({
            "uci": uci, "san": san, "zeroing": true, "category": category, "wdl": wdl, "dtz": dtz,
        })
    };
    has(&answers[0]["moves"][0], promotion("a7a8r", "a8=R", "loss", -2, -19));
    has(&answers[0]["moves"][1], promotion("a7a8k", "a8=K", "draw", 0, 0));
    has(&answers[0]["moves"][2], promotion("a7a8n", "a8=N", "win", 2, 14));
    has(&answers[0]["best_line"][0], json!({"uci": "a7a8r", "san": "a8=R"}));
    has(&answers[1], json!({"fen": KINGS, "dtz": 2, "best_line": [{}, {}]}));
}

#[test]
fn probe_generates_tables_under_either_rules() {
    for (rules, wdl) in [("lichess", 2), ("fics", 0)] {
        let flags = format!("--generate --threads 1 --no-moves --tables . --rules {rules}");
        let answers = run(&folder_with(&[]), &format!("probe '{ROOK}' '{STALEMATE}' {flags}"), 0);
        has(&answers, json!([{"wdl": 2, "dtz": 32}, {"wdl": wdl, "dtz": 0}]));
    }
}

#[test]
fn probe_gives_results_without_distances() {
    let answers = run(&folder_with(&["KvR.wdl"]), &format!("probe '{ROOK}' --tables ."), 0);
    has(&answers, json!([{"category": "win", "wdl": 2, "dtz": null, "moves": LIST}]));
}

#[test]
fn a_batch_goes_on_after_a_bad_row_and_answers_before_it_waits() {
    let folder = folder_with(&[]);
    let late = ["8/8/8/3K4/8/8/8/5r2 b - - 69 90", "R7/8/8/8/8/8/8/7k b - - 82 90"];
    write(&folder, "rows", format!("\u{feff}# note\r\n\r\n{}\r\n?\r\n{}\r\n", late[0], late[1]));
    let expected = json!([
        {"fen": late[0], "category": "cursed-win", "wdl": 2, "dtz": 32},
        {"line": 4, "error": STRING},
        {"fen": late[1], "category": "blessed-loss", "wdl": -2, "dtz": -19},
    ]);
    has(&run(&folder, "probe --batch rows", 2), expected);

    let mut batch = Running::start(antitb(&folder, "probe --batch -"));
    batch.send(ROOK);
    assert_eq!(batch.row().split('\t').take(4).collect::<Vec<_>>(), [ROOK, "win", "2", "32"]);
}

#[test]
fn stats_counts_every_placement() {
    let stats = run(&folder_with(&[]), "stats RvK NvN", 0);
    let side = |win: u64, loss: u64, max_dtz: u32, longest: u32| {
        json!({
            "win": win, "cursed_win": 0, "draw": 0, "blessed_loss": 0, "loss": loss,
            "max_dtz": max_dtz, "longest_win": {"fen": STRING, "dtz": longest},
        })
    };
    let rook = json!({
        "material": "RvK", "white": side(3136, 896, 34, 34), "black": side(1848, 2184, 35, 2),
        "zugzwangs": 0, "zugzwang_examples": [], "wdl_bytes": INTEGER, "dtz_bytes": INTEGER,
    });
    has(&stats, json!([rook, {"material": "NvN", "zugzwangs": 1712}]));
    lists(&stats[1]["zugzwang_examples"], json!(STRING));
}

#[test]
fn verify_passes_sound_tables_and_names_damaged_ones() {
    let folder = folder_with(&["KvK.wdl", "KvK.dtz", "KvR.wdl", "KvR.dtz"]);
    let sound = json!({
        "material": "KvR", "ok": true, "positions": INTEGER, "mismatches": 0,
        "digest": "5f05fe2a7db6de50", "digest_known": true, "faults": [],
    });
    has(&run(&folder, "verify KvR --threads 1 --memory 64M", 0), json!([sound]));

    write(&folder, "KvK.dtz", "damaged");
    let reports = run(&folder, "verify --sample 10 --tables .", 1);
    lists(&reports, sound);
    lists(&reports, json!({"material": "KvK", "ok": false, "error": STRING}));
    // The folder has no Syzygy file to compare with.
    lists(&run(&folder, "verify KvR --against .", 3), json!({"material": "KvR", "ok": false}));
}

#[test]
fn verify_accepts_a_released_proof_under_its_own_rules() {
    let folder = folder_with_proof();
    let root = json!({
        "proof": STRING, "valid": true, "error": null, "for": "black", "fen": START,
        "line": "1. e4", "uci": ["e2e4"], "proof_nodes": INTEGER, "longest": INTEGER,
        "seconds": NUMBER,
    });
    has(&run(&folder, "verify --proof e4.proof", 0), json!([root]));
    run(&folder, "verify --proof e4.proof --rules fics", 1);
}

#[test]
fn check_judges_lines_and_names_mistakes_and_unanswered_defences() {
    let lines = "--line Kd2 --line 'Kd2 Kxd2' --line 'Kc4 Kd1' --line 'Kd2 Ka8'";
    let rows = run(&folder_with(&[]), &format!("check --fen '{KINGS}' {lines} --time 0"), 1);
    let proved = json!({
        "file": null, "game": 1, "row": 1, "verdict": "proved", "by": "tables", "reason": STRING,
        "moves": "1. Kd2", "fen": "8/8/8/8/8/8/3K4/4k3 b - - 1 1", "mistakes": [],
    });
    let mistake = json!({
        "ply": 1, "side": "white", "move": "1. Kc4", "throws_away": "win", "better": STRING,
    });
    let summary = json!({
        "for": "white", "lines": 4, "proved": 2, "refuted": 1, "unknown": 0, "illegal": 1,
        "unreadable": 0, "unanswered": LIST, "more_unanswered": BOOLEAN,
    });
    let expected = json!([
        proved,
        {"game": 2, "verdict": "proved", "by": "end"},
        {"game": 3, "verdict": "refuted", "by": "tables", "mistakes": [mistake]},
        {"game": 4, "verdict": "illegal", "ply": 2, "moves": "1. Kd2", "reason": STRING},
        {"summary": summary},
    ]);
    has(&rows, expected);
    let gap = json!({
        "after": "1. Kc4", "fen": "8/8/8/8/2K5/8/8/4k3 b - - 1 1",
        "moves": ["Kd2", "Ke2", "Kf1", "Kf2"],
    });
    lists(&rows[4]["summary"]["unanswered"], gap);
}

#[test]
fn check_reads_and_annotates_pgn() {
    let folder = folder_with(&[]);
    let games = format!("[FEN \"{KINGS}\"]\n\n1. Kc4 Kd2 2. Kc3 *\n\n[FEN \"?\"]\n\n1. e3 *\n");
    let input = write(&folder, "games.pgn", games);
    for (flag, out) in [("--pgn", "first.pgn"), ("--annotate", "second.pgn")] {
        let expected = json!([
            {"file": "games.pgn", "game": 1, "row": INTEGER, "verdict": "proved"},
            {"file": "games.pgn", "game": 2, "row": INTEGER, "error": STRING},
            {"summary": {"lines": 1, "unreadable": 1}},
        ]);
        let rows = run(&folder, &format!("check games.pgn --time 0 {flag} {out}"), 2);
        has(&rows, expected);
        lists(&rows[0]["mistakes"], json!({"ply": 2, "side": "black", "throws_away": "draw"}));
        assert!(fs::read_to_string(folder.path().join(out)).unwrap().contains("Kc4"));
    }
    let rows = objects(antitb(&folder, "check - --time 0").stdin(input), 2);
    has(&rows[0], json!({"game": 1, "verdict": "proved"}));
}

#[test]
fn check_answers_from_the_repertoire_and_from_proofs_of_either_side() {
    let folder = folder_with_proof();
    for flags in ["--line 'e3 d5' --for white", "--line e4 --for black --proofs ."] {
        let rows = run(&folder, &format!("check {flags} --time 0"), 0);
        has(&rows[0], json!({"verdict": "proved", "by": "proof"}));
    }
}

#[test]
fn solve_writes_a_proof_that_verify_and_check_accept() {
    let folder = folder_with(&[]);
    write(&folder, "guide", "Kd2\n");
    let flags = "--for white --guide guide --time 600 --nodes 1000000 --threads 1 --memory 64M";
    let solved = run(&folder, &format!("solve --fen '{KINGS}' {flags} --out k.proof {UNAIDED}"), 0);
    let expected = json!({
        "verdict": "proved", "for": "white", "fen": KINGS, "move": STRING, "nodes": INTEGER,
        "seconds": NUMBER, "nodes_per_second": INTEGER, "proof_nodes": INTEGER,
        "longest": INTEGER, "bytes": INTEGER,
    });
    has(solved.as_array().unwrap().last().unwrap(), expected);
    let proof = Proof::open(folder.path().join("k.proof")).unwrap();
    assert_eq!((proof.rules(), proof.winner(&fen(KINGS))), (Rules::Fics, Some(Color::White)));
    has(&run(&folder, &format!("verify --proof k.proof {UNAIDED}"), 0), json!([{"valid": true}]));

    for (flags, code, expected) in [
        ("--time 0", 3, json!({"verdict": "unknown"})),
        ("--time 0 --proofs k.proof", 0, json!({"verdict": "proved", "by": "proof"})),
        ("--time 600 --threads 1", 0, json!({"verdict": "proved", "by": "search"})),
    ] {
        has(&run(&folder, &format!("check --fen '{KINGS}' {flags} {UNAIDED}"), code)[0], expected);
    }
}

#[test]
fn solve_proves_refutes_or_gives_up() {
    let folder = folder_with_proof();
    for (flags, code, verdict) in [
        ("--line e4 --for black --proofs e4.proof".into(), 0, "proved"),
        ("--line 'e3 d5' --proofs repertoire".into(), 0, "proved"),
        (format!("--fen '{KINGS}' --line Kc4"), 1, "refuted"),
        (format!("--nodes 100 {UNAIDED}"), 3, "unknown"),
    ] {
        let solved = run(&folder, &format!("solve {flags} --memory 16M --out out.proof"), code);
        lists(&solved, json!({"verdict": verdict, "nodes": INTEGER, "proof_nodes": INTEGER}));
    }
}

#[test]
fn merge_joins_proofs() {
    let folder = folder_with_proof();
    run(&folder, &format!("solve --fen '{KINGS}' --memory 16M --out k.proof"), 0);
    let merged = run(&folder, "merge e4.proof k.proof --out both.proof", 0);
    lists(&merged, json!({"roots": 2, "proof_nodes": INTEGER, "bytes": INTEGER}));
    let roots = run(&folder, "verify --proof both.proof", 0);
    lists(&roots, json!({"valid": true, "for": "black", "uci": ["e2e4"]}));
    lists(&roots, json!({"valid": true, "for": "white", "fen": KINGS}));
}

#[test]
fn book_writes_polyglot_entries() {
    let folder = folder_with_proof();
    let written = run(&folder, "book e4.proof --polyglot book.bin --lead-in", 0);
    let book = fs::read(folder.path().join("book.bin")).unwrap();
    lists(&written, json!({"entries": book.len() / 16, "bytes": book.len()}));
    // Polyglot's key for the position after 1.e4, without castling rights.
    assert!(book.chunks(16).any(|entry| entry[..8] == 0xf906_b6fb_2a90_ee7f_u64.to_be_bytes()));
}
