//! The answers on which the explorer's pages rest.

use antitb::Position;
use serde_json::Value;

use crate::{Server, column, common};

fn explore(server: &Server, fen: &str) -> Value {
    server.json(&format!("/explorer/position?fen={fen}"))
}

#[test]
fn every_file_of_the_explorer_is_served() {
    let server = Server::with_three_men();
    assert!(server.get("/").header("content-security-policy").unwrap().contains("'self'"));
    for file in std::fs::read_dir("src/serve/explorer").unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        let target = if name == "index.html" { "/".into() } else { format!("/explorer/{name}") };
        assert_eq!(server.get(&target).body, std::fs::read_to_string(file.path()).unwrap());
    }
}

#[test]
fn a_map_gives_each_free_square_the_result_of_that_position() {
    let server = Server::with_three_men();
    for (fen, square, squares) in [
        ("8/8/8/3K4/8/8/8/5r2 b - - 80 90", "f1", 63),
        ("8/8/8/8/Pp6/8/8/8 b - a3", "a4", 47),
        ("8/8/8/8/Pp6/8/8/8 b - a3", "b4", 47),
    ] {
        let map = server.json(&format!("/explorer/map?fen={fen}&square={square}"));
        assert_eq!(map.as_array().unwrap().len(), squares);
        for placed in map.as_array().unwrap() {
            let fen =
                if placed["square"] == square { fen } else { placed["fen"].as_str().unwrap() };
            let probed = server.probe(fen);
            assert_eq!([&placed["result"], &placed["dtz"]], [&probed["category"], &probed["dtz"]]);
        }
    }
    assert_eq!(server.get("/explorer/map?fen=k7/8/8/8/8/8/8/7K w&square=e4").status, 400);
}

#[test]
fn the_first_move_of_a_lost_position_is_the_longest_defence() {
    let server = Server::with_three_men();
    let mut position = explore(&server, "8/8/8/3K4/8/8/8/5r2 b");
    for plies in (1..=32).rev() {
        assert_eq!(position["dtz"], if plies % 2 == 0 { plies } else { -plies });
        position = explore(&server, position["moves"][0]["fen"].as_str().unwrap());
    }
    assert_eq!(position["ending"], "no-men");
}

#[test]
fn the_repertoire_leads_from_the_start_down_to_the_tables() {
    let server = Server::with_three_men();
    let start = explore(&server, &Position::START.to_string());
    assert_eq!([&start["result"], &start["moves"][0]["san"]], ["unknown", "e3"]);
    let replies = explore(&server, start["moves"][0]["fen"].as_str().unwrap());
    let d5 = replies["moves"].as_array().unwrap().iter().find(|m| m["san"] == "d5").unwrap();
    let mut position = explore(&server, d5["fen"].as_str().unwrap());
    while position["material"].as_str().unwrap().len() > "KRvKR".len()
        && position["ending"].is_null()
    {
        let white = position["fen"].as_str().unwrap().contains(" w ");
        assert_eq!(position["result"], if white { "win" } else { "loss" }, "{position}");
        let results = column(&position["moves"], "result");
        assert!(if white { results[0] == "win" } else { results.iter().all(|&r| r == "loss") });
        position = explore(&server, position["moves"][0]["fen"].as_str().unwrap());
    }
}

#[test]
fn a_materials_counts_are_those_of_the_stats_command() {
    let server = Server::with_three_men();
    let served = server.json("/explorer/stats?material=nvrk");
    let printed = common::antitb(common::three_man_tables(), &["stats", "NvKR", "--json"]).json();
    for side in ["white", "black"] {
        for (result, count) in served[side]["counts"].as_object().unwrap() {
            assert_eq!(count, &printed[0][side][result.replace('-', "_")]);
        }
    }
    let longest = &served["black"]["longest_win"];
    assert_eq!(server.probe(longest["fen"].as_str().unwrap())["dtz"], longest["dtz"]);
}

#[test]
fn an_exercise_is_won_for_the_side_to_move() {
    let server = Server::with_three_men();
    for material in ["KvR", "PvP", "KRvN", "NvN"] {
        let fen = server.json(&format!("/explorer/exercise?material={material}"));
        let position = explore(&server, fen.as_str().unwrap());
        assert_eq!([&position["result"], &position["material"]], ["win", material]);
    }
}

#[test]
fn fewer_moves_keep_the_win_of_a_hard_exercise_even_where_every_dtz_is_1() {
    let server = Server::with_three_men();
    for material in ["PvP", "KRvN"] {
        // The chance that random moves keep the win, through the winner's first four choices.
        let chance = |level| {
            let fen = server.json(&format!("/explorer/exercise?material={material}&level={level}"));
            let (mut position, mut shares) = (explore(&server, fen.as_str().unwrap()), Vec::new());
            while let Some(moves) = position["moves"].as_array().filter(|moves| !moves.is_empty()) {
                let wins = moves.iter().filter(|m| m["result"] == "win").count();
                shares.extend(
                    (wins > 0 && moves.len() > 1).then(|| wins as f64 / moves.len() as f64),
                );
                position = explore(&server, moves[0]["fen"].as_str().unwrap());
            }
            shares.iter().take(4).product::<f64>()
        };
        let [easy, hard] = ["easy", "hard"].map(|level| (0..3).map(|_| chance(level)).sum::<f64>());
        assert!(hard < easy, "{material}: {hard} and {easy}");
    }
}

#[test]
fn each_move_that_spoils_the_result_has_a_refutation_that_keeps_it_spoilt() {
    let server = Server::with_three_men();
    for fen in ["8/8/8/3K4/8/8/8/5r2 b", "8/P7/8/8/8/8/8/n1K5 w", "8/8/8/3K4/8/8/8/r7 w"] {
        let lines = server.json(&format!("/explorer/lines?fen={fen}"));
        let position = explore(&server, fen);
        assert_eq!(lines["best"][0]["uci"], position["moves"][0]["uci"]);
        for mv in position["moves"].as_array().unwrap() {
            let line = lines["refutations"][mv["uci"].as_str().unwrap()].as_array();
            assert_eq!(line.is_some_and(|line| !line.is_empty()), mv["result"] != "win", "{mv}");
            for step in line.into_iter().flatten().step_by(2) {
                assert_eq!(explore(&server, step["fen"].as_str().unwrap())["result"], mv["result"]);
            }
        }
    }
}

#[test]
fn a_map_keeps_en_passant_wherever_the_capture_stays_possible() {
    let map =
        Server::with_three_men().json("/explorer/map?fen=8/8/8/8/3pP3/8/8/k7 b - e3&square=a1");
    for placed in map.as_array().unwrap() {
        let is_in_the_way = placed["square"] == "e2" || placed["square"] == "e3";
        assert_eq!(placed["fen"].as_str().unwrap().contains(" e3 "), !is_in_the_way, "{placed}");
    }
}

#[test]
fn a_games_history_decides_its_verdict() {
    let server = Server::with_three_men();
    let after = |moves: &str| {
        explore(&server, &format!("8/8/8/3K4/8/8/8/5r2 b&moves={}", moves.replace(' ', "+")))
    };
    let cycle = "f1f2 d5d6 f2f1 d6d5";
    assert_eq!(after(cycle)["result"], "win");
    let saved = after(&format!("{cycle} f1f2 d5d6 f2f1"));
    assert_eq!([&saved["result"], &saved["moves"][0]["uci"]], ["draw", "d6d5"]);
    let over = after(&format!("{cycle} {cycle} f1a1"));
    assert_eq!([&over["result"], &over["ending"]], ["draw", "repetition"]);
    assert_eq!(over["plies_after_draw"], 1);
    assert_eq!(server.get("/explorer/position?fen=8/8/8/3K4/8/8/8/5r2 b&moves=f1g2").status, 400);
}

#[test]
fn pasted_text_is_read_or_refused_with_its_reason() {
    let server = Server::with_three_men();
    let read = |text: &str| server.post("/explorer/game", text.as_bytes());
    let clean = read("[White \"Zoë\"]\n\n1. e3 b5 (1... e6) 2. Bxb5 *\n").body;
    assert_eq!(read("\u{feff}[White \"Zoë\"]\r\n\r\n1.e3 b5 (1...e6)\r\n2.Bxb5").body, clean);
    let game: Value = serde_json::from_str(&clean).unwrap();
    assert_eq!(column(&game["nodes"], "uci"), ["", "e2e3", "b7b5", "e7e6", "f1b5"]);
    let many = read(&format!("[FEN \"8/9 w\"]\n1. e3 *\n\n{}", "e3 *\n".repeat(3000))).body;
    let many: Value = serde_json::from_str(&many).unwrap();
    assert_eq!(many["titles"].as_array().unwrap().len(), 2000);
    assert!(many["problem"].as_str().unwrap().starts_with("game 1: "), "{many}");
    for (text, status, reason) in [
        ("hello there", 400, "hello"),
        ("8/8/8/3K4/8/5r2 b", 400, "8 ranks"),
        ("1. e3 (1. e4", 400, "never closed"),
        ("[Variant \"Atomic\"]\n1. e3", 400, "not antichess"),
        ("[Variant \"Giveaway\"]\n1. e3", 400, "castle"),
        (&format!("1. e3 {}", "(1. e4) ".repeat(10_000)), 400, "more than 10000 moves"),
        (&" ".repeat((1 << 20) + 1), 413, "1 MiB"),
    ] {
        let reply = read(text);
        assert!(reply.status == status && reply.body.contains(reason), "{}", reply.body);
    }
}
