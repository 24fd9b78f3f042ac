//! The explorer's analysis and review.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use antitb::Position;
use serde_json::json;

use crate::{Server, common};

const ROOK_WINS: &str = "8/8/8/3K4/8/8/8/5r2 b";

/// Starts a search that nothing settles, and waits for its first news.
fn endless_search(server: &Server) -> TcpStream {
    let (mut stream, fen) = (server.connect(), Position::START.to_string().replace(' ', "_"));
    write!(
        stream,
        "GET /explorer/analysis?fen={fen}&moves=g2g3 HTTP/1.1\r\nHost: localhost\r\n\r\n"
    )
    .unwrap();
    assert!(BufReader::new(&stream).lines().any(|row| row.unwrap().contains("progress")));
    stream
}

#[test]
fn an_analysis_is_that_of_the_command() {
    let server = Server::with_three_men();
    for (fen, moves) in [
        (ROOK_WINS, "f1f2 d5d6 f2f1 d6d5 f1f2 d5d6"),
        (ROOK_WINS, "f1f2 d5d6 f2f1 d6d5 f1f2 d5d6 f2f1 d6d5 f1a1"),
        (&Position::START.to_string(), "e2e4"),
    ] {
        let words = ["analyse", fen, "--line", moves, "--json"];
        let mut printed = common::antitb(common::three_man_tables(), &words).json();
        // It may be a path, which a server does not tell.
        printed[0].as_object_mut().unwrap().remove("proof").unwrap();
        // The page also gets what it needs to play the lines.
        let mut served = server.job(&format!("/explorer/analysis?fen={fen}&moves={moves}"));
        served.as_object_mut().unwrap().remove("refutations").unwrap();
        for step in served["line"].as_array_mut().unwrap() {
            *step = json!({"uci": step["uci"], "san": step["san"].as_str().unwrap().trim_end_matches('#')});
        }
        assert_eq!(served, printed[0]);
    }
}

#[test]
fn a_review_marks_the_move_that_threw_the_win_away() {
    let review =
        Server::with_three_men().job(&format!("/explorer/review?fen={ROOK_WINS}&moves=f1d1"));
    assert_eq!(review["start"], json!({"outcome": "black", "score": 0.0}));
    assert_eq!([&review["plies"][0]["outcome"], &review["plies"][0]["mark"]], ["white", "??"]);
}

#[test]
fn a_tried_move_is_judged_by_what_it_keeps_and_not_by_an_old_estimate() {
    let kings = "8/8/8/8/8/3K4/8/4k3 w";
    for time in ["10", "0"] {
        let server = Server::start(common::three_man_tables(), &["--time", time]);
        for (position, tried, outcome, mark) in [
            (format!("{kings}&better=d3d2"), "d3e2", "white", ""),
            (format!("{kings}&better=d3d2&won=true"), "d3d4", "draw", "??"),
            (format!("{kings}&better=d3d2"), "d3d4", "draw", "??"),
            (format!("{kings} - - 99 80&better=d3c4"), "d3d4", "draw", ""),
            (format!("{kings}&better=d3c4"), "d3c3", "black", "??"),
        ] {
            let judged = server.job(&format!("/explorer/attempt?fen={position}&move={tried}"));
            assert_eq!(
                [&judged["outcome"], &judged["mark"]],
                [outcome, mark],
                "{position} {tried}"
            );
        }
        assert_eq!(
            server.get(&format!("/explorer/attempt?fen={kings}&better=d3d2&move=a1a2")).status,
            400
        );
    }
}

#[test]
fn a_users_proof_comes_before_the_repertoire() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.proof").display().to_string();
    let antitb = |words: &[&str]| common::antitb(common::three_man_tables(), words).exits(0);
    antitb(&["solve", "--line", "e3 Na6", "--threads", "1", "--out", &path]);
    let (own, repertoire) = (antitb::Proof::open(&path).unwrap(), antitb::Proof::repertoire());
    let server = Server::start(common::three_man_tables(), &["--proofs", &path]);
    let (mut position, mut differences) = (own.roots()[0].line.end(), [0, 0]);
    while let Some(&largest) = own.branches(&position).first() {
        let shown = &server.json(&format!("/explorer/position?fen={position}"))["moves"];
        let listed = shown.as_array().unwrap().iter().find(|m| m["uci"] == largest.mv.to_string());
        assert!(listed.unwrap()["proof"] == largest.positions || !listed.unwrap()["dtz"].is_null());
        let other = repertoire.branches(&position).first().copied();
        differences[0] +=
            usize::from(other.is_some_and(|other| other.positions != largest.positions));
        if position.turn() == antitb::Color::White
            && other.is_some_and(|other| other.mv != largest.mv)
        {
            let fen = position.to_string();
            let printed = &antitb(&["analyse", &fen, "--proofs", &path, "--json"]).json()[0];
            let asked =
                format!("setoption name ProofPath value {path}\nposition fen {fen}\ngo depth 1\n");
            let engine = common::run(
                &mut common::command(common::three_man_tables(), &["uci"]),
                asked.as_bytes(),
            );
            assert!(engine.stdout.contains(&format!("bestmove {}", largest.mv)), "{engine:?}");
            assert_eq!(
                [&shown[0]["uci"], &printed["line"][0]["uci"]],
                [largest.mv.to_string().as_str(); 2]
            );
            assert_eq!(printed["proof"], path.as_str());
            differences[1] += 1;
        }
        position = position.after(largest.mv);
    }
    assert!(differences.iter().all(|&count| count > 0), "{differences:?}");
}

#[test]
fn a_search_ends_with_its_client_and_holds_up_no_probe() {
    let server = Server::start(common::three_man_tables(), &["--time", "100000"]);
    // The second four could not start unless the first had made room.
    for _ in 0..2 {
        let _searches = [(); 4].map(|()| endless_search(&server));
        assert_eq!(server.probe(ROOK_WINS)["category"], "win");
    }
}

#[test]
fn a_server_that_others_can_reach_neither_searches_nor_names_its_folder() {
    let tables = common::three_man_tables();
    let mut server =
        Server::spawn(&mut common::command(tables, &["serve", "--bind", "0.0.0.0:0", "--json"]));
    server.address = server.address.replace("0.0.0.0", "127.0.0.1");
    assert_eq!(server.json(&format!("/explorer/position?fen={ROOK_WINS}"))["can_search"], false);
    for route in ["analysis", "review"] {
        assert_eq!(server.get(&format!("/explorer/{route}?fen={ROOK_WINS}")).status, 403);
    }
    assert_eq!(server.get("/explorer/zugzwangs?material=KRPvBN").status, 403);
    let command = server.json("/explorer/cost?material=nvkkr")["command"].take();
    assert_eq!(command, "antitb generate KKRvN --tables THE_SERVERS_FOLDER");
}
