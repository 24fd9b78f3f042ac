//! The UCI engine.

use crate::process::{Running, antitb};
use crate::{PROMOTION, fixture, folder_with};

/// Sends commands, and gives the rows of the answer up to one that starts with `last`.
fn ask(engine: &mut Running, commands: &str, last: &str) -> Vec<String> {
    engine.send(commands);
    let mut rows = vec![engine.row()];
    while !rows[rows.len() - 1].starts_with(last) {
        rows.push(engine.row());
    }
    rows
}

fn best_move(engine: &mut Running, go: &str) -> String {
    let rows = ask(engine, &format!("position fen {PROMOTION}\n{go}"), "bestmove");
    rows[rows.len() - 1].split(' ').nth(1).unwrap().into()
}

#[test]
fn the_engine_declares_the_released_options() {
    let folder = folder_with(&[]);
    let mut engine = Running::start(antitb(&folder, "uci --rules fics --tables mine"));
    let rows = ask(&mut engine, "uci", "uciok");
    let row = |start: &str| rows.iter().find(|row| row.starts_with(start)).expect(start);
    row("id name antitb");
    row("id author ");
    for (kind, names) in [
        ("spin", &["TableMemory", "Hash", "Threads", "Move Overhead"][..]),
        ("check", &["OwnBook", "Solver", "Ponder"]),
        ("string", &["ProofPath", "Engine", "EngineOptions"]),
        ("string default mine", &["TablePath"]),
    ] {
        for name in names {
            row(&format!("option name {name} type {kind}"));
        }
    }
    let variants = row("option name UCI_Variant type combo default suicide");
    assert!(variants.contains(" var antichess") && variants.contains(" var suicide"));
}

#[test]
fn the_engine_plays_from_its_tables_under_every_kind_of_limit() {
    let folder = folder_with(&[]);
    let engine = &mut Running::start(antitb(&folder, "uci --rules fics --tables none"));
    ask(engine, "uci", "uciok");
    let tables = fixture("tables-v1");
    for (name, value) in [
        ("UCI_Variant", "antichess"),
        ("TablePath", tables.to_str().unwrap()),
        // This spares the time that the repertoire takes to load.
        ("OwnBook", "false"),
    ] {
        engine.send(&format!("setoption name {name} value {value}"));
    }
    ask(engine, "ucinewgame\nisready", "readyok");

    assert_eq!(best_move(engine, "go depth 1"), "a7a8r");
    assert_eq!(best_move(engine, "go depth 1 searchmoves a7a8q a7a8k"), "a7a8k");
    for go in [
        "go nodes 100",
        "go movetime 50",
        "go mate 1 movetime 50",
        "go wtime 500 btime 500 winc 10 binc 10 movestogo 20",
        "go infinite\nstop",
        "go ponder movetime 50\nponderhit",
    ] {
        assert!(best_move(engine, go).starts_with("a7a8"), "{go}");
    }
    let forced = ask(engine, "position startpos moves e2e3 b7b5\ngo depth 1", "bestmove");
    assert!(forced[forced.len() - 1].starts_with("bestmove f1b5"));

    engine.send("quit");
    assert!(engine.child.wait().unwrap().success());
}
