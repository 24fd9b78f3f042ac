//! The API's fields, order and status codes.

use antitb::{Position, Rules, Tablebase};
use serde_json::{Value, json};
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::variant::Antichess;
use shakmaty::{CastlingMode, EnPassantMode, Position as _};

use crate::{Server, column, common};

/// The fields of a position, with lichess's flags as shakmaty defines them.
fn facts(tables: &Tablebase, game: &Antichess) -> Value {
    let fen = Fen::from_position(game, EnPassantMode::Legal).to_string();
    let value = tables.value(&fen.parse().unwrap()).unwrap();
    let winner = game.variant_outcome().winner();
    json!({
        "checkmate": game.is_checkmate(),
        "stalemate": game.is_stalemate(),
        "variant_win": winner == Some(game.turn()),
        "variant_loss": winner == Some(!game.turn()),
        "insufficient_material": game.is_insufficient_material(),
        "dtz": value.dtz,
        "precise_dtz": value.dtz,
        "dtm": null,
        "dtw": null,
        "dtc": null,
        "category": value.category(game.halfmoves()).name(),
    })
}

fn random_fen(rng: &mut fastrand::Rng) -> String {
    loop {
        let mut cells = ['1'; 64];
        for men in ["KQRBBNPP", "kqrbbnpp", "KQRBNPkqrbnp"] {
            cells[rng.usize(..64)] = rng.choice(men.chars().collect::<Vec<_>>()).unwrap();
        }
        let ranks: Vec<String> = cells.chunks(8).map(String::from_iter).collect();
        let (turn, clock) = (rng.choice(['w', 'b']).unwrap(), rng.choice([0, 0, 80, 99]).unwrap());
        if let Ok(position) =
            format!("{} {turn} - - {clock} 90", ranks.join("/")).parse::<Position>()
        {
            return position.to_string();
        }
    }
}

#[test]
fn with_depths_the_quickest_win_and_the_longest_defence_come_first() {
    let server = Server::start(common::three_man_tables_with_dtw(), &[]);
    for (fen, dtw) in [("8/6P1/8/8/6r1/8/5P2/8_b", 4), ("8/8/8/8/8/P7/8/7k_b", -45i64)] {
        let answer = server.json(&format!("/antichess?fen={fen}"));
        assert_eq!([&answer["dtw"], &answer["moves"][0]["dtw"]], [dtw, dtw.signum() - dtw]);
        // The page's values are for the side that moves, and practice plays its first move.
        assert_eq!(server.json(&format!("/explorer/position?fen={fen}"))["moves"][0]["dtw"], dtw);
    }
}

#[test]
fn every_field_agrees_with_the_tables_and_with_shakmaty() {
    let server = Server::with_three_men();
    let tables = Tablebase::open(common::three_man_tables(), Rules::Lichess);
    let mut rng = fastrand::Rng::with_seed(7);
    let special = ["8/8/8/8/Pp6/8/8/8 b - a3", "8/8/8/8/1k6/8/P7/8 b", "8/8/8/8/8/p7/P7/8 w"];
    for fen in special.map(String::from).into_iter().chain((0..1500).map(|_| random_fen(&mut rng)))
    {
        let game: Antichess =
            fen.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
        if game.them().is_empty() {
            continue;
        }
        let mut answer = server.probe(&fen);
        let moves = answer.as_object_mut().unwrap().remove("moves").unwrap();
        assert_eq!(answer, facts(&tables, &game), "{fen}");
        assert_eq!(moves.as_array().unwrap().len(), game.legal_moves().len(), "{fen}");
        for m in game.legal_moves() {
            let mut after = game.clone();
            let san = SanPlus::from_move_and_play_unchecked(&mut after, m);
            let mut expected = facts(&tables, &after);
            expected["uci"] = m.to_uci(CastlingMode::Standard).to_string().into();
            expected["san"] = san.to_string().into();
            expected["zeroing"] = m.is_zeroing().into();
            expected["conversion"] = m.is_conversion().into();
            assert!(moves.as_array().unwrap().contains(&expected), "{fen}: {expected} in {moves}");
        }
        // Where the rule changes nothing, the first move is the quickest win or the slowest loss.
        if let (Some(best), Some("win" | "loss")) = (moves.get(0), answer["category"].as_str()) {
            let after = best["dtz"].as_i64().unwrap();
            let plies = if best["zeroing"] == true { 1 } else { after.abs() + 1 };
            assert_eq!(answer["dtz"].as_i64().unwrap().abs(), plies, "{fen}");
        }
    }
}

#[test]
fn equal_moves_are_ordered_by_the_man_promoted_to_or_taken() {
    let server = Server::with_three_men();
    let promotions = server.probe("8/P7/8/7p/8/8/8/8 w");
    assert_eq!(column(&promotions["moves"], "category")[..3], ["loss"; 3]);
    let unknown = server.probe("1n6/P7/8/8/8/2k2q2/8/2R2R1K w");
    assert_eq!(
        column(&unknown["moves"], "san"),
        ["Rxc3", "Rxf3", "axb8=K", "axb8=Q", "axb8=R", "axb8=B", "axb8=N"]
    );
}

#[test]
fn a_move_that_stalemates_the_opponent_comes_last() {
    let answer = Server::with_three_men().probe("8/8/8/8/1k6/8/P7/8 b");
    assert_eq!(column(&answer["moves"], "san").last(), Some(&"Ka3#"));
}

#[test]
fn no_move_wins_once_the_clock_has_run_out() {
    let server = Server::with_three_men();
    let categories = |clock: u32| {
        let answer = server.probe(&format!("8/P7/8/7p/8/8/8/8 w - - {clock} 90"));
        [answer["category"].clone(), answer["moves"][0]["category"].clone()]
    };
    assert_eq!(categories(99), ["win", "loss"]);
    assert_eq!(categories(100), ["cursed-win", "blessed-loss"]);
    assert_eq!(categories(u32::MAX), ["cursed-win", "blessed-loss"]);
}

#[test]
fn a_position_beyond_the_tables_is_unknown_and_has_no_mainline() {
    let server = Server::with_three_men();
    for (fen, moves) in [(Position::START.to_string(), 20), ("7k/7k/8/8/8/8/8/KK6 w".into(), 6)] {
        let answer = server.probe(&fen);
        assert_eq!((&answer["category"], &answer["dtz"]), (&json!("unknown"), &Value::Null));
        assert_eq!(column(&answer["moves"], "category"), vec!["unknown"; moves]);
        assert_eq!(server.get(&format!("/antichess/mainline?fen={fen}")).status, 404);
    }
}

#[test]
fn a_forced_capture_into_the_tables_is_answered() {
    let server = Server::with_three_men();
    let answer = server.probe("7k/8/8/8/8/8/n7/KR6 w");
    assert_eq!(column(&answer["moves"], "san"), ["Kxa2"]);
    assert_ne!(answer["category"], "unknown");
}

#[test]
fn opposite_bishops_draw_in_any_number() {
    let answer = Server::with_three_men().probe("1b1b1b1b/8/8/8/8/8/8/1B1B1B1B w");
    assert_eq!(answer["insufficient_material"], true);
    assert_eq!(answer["category"], "draw");
    assert!(column(&answer["moves"], "category").iter().all(|&category| category == "draw"));
}

#[test]
fn the_mainline_runs_to_the_end_of_the_game_or_of_the_clock() {
    let server = Server::with_three_men();
    let mainline = |fen: &str| server.json(&format!("/antichess/mainline?fen={fen}"));
    assert_eq!(
        mainline("8/8/8/8/Pp6/8/8/8 b - a3"),
        json!({
            "mainline": [{ "uci": "b4a3", "san": "bxa3#", "dtz": 0, "precise_dtz": 0 }],
            "winner": "w", "dtz": -1, "precise_dtz": -1,
        })
    );
    for (clock, winner, plies) in
        [(68, json!("b"), 32), (69, Value::Null, 31), (100, Value::Null, 0)]
    {
        let answer = mainline(&format!("8/8/8/3K4/8/8/8/5r2 b - - {clock} 90"));
        assert_eq!((&answer["winner"], column(&answer["mainline"], "uci").len()), (&winner, plies));
    }
    let drawn = json!({ "mainline": [], "winner": null, "dtz": 0, "precise_dtz": 0 });
    assert_eq!(mainline("k7/8/8/8/8/8/8/7K w"), drawn);
}

#[test]
fn a_fen_may_be_spelled_in_any_way_that_clients_use() {
    let server = Server::with_three_men();
    let expected = server.probe("8/8/8/8/8/3K4/8/4k3 w - - 0 1");
    for fen in [
        "8%2F8%2F8%2F8%2F8%2F3K4%2F8%2F4k3+w+-+-+0+1",
        "8/8/8/8/8/3K4/8/4k3%20w%20KQkq%20e6%0D%0A",
        "8/8/8/8/8/3K4/8/4k3_w&dtc=always",
    ] {
        assert_eq!(server.probe(fen), expected, "{fen}");
    }
}

#[test]
fn bad_parameters_get_400_with_the_reason_as_plain_text() {
    let server = Server::with_three_men();
    for route in ["/antichess", "/antichess/mainline"] {
        for (query, reason) in [
            ("", "fen is missing"),
            ("?fen=", "it is empty"),
            ("?fen=%FF%00%3Cscript%3E", "8 ranks"),
            ("?fen=P7/8/8/8/8/8/8/7k w", "back rank"),
            ("?fen=a&fen=b", "twice"),
        ] {
            let reply = server.get(&format!("{route}{query}"));
            assert_eq!(reply.status, 400);
            assert!(reply.body.contains(reason), "{}", reply.body);
            assert_eq!(reply.header("content-type"), Some("text/plain; charset=utf-8"));
            assert_eq!(reply.header("access-control-allow-origin"), Some("*"));
        }
    }
}

#[test]
fn any_origin_may_read_the_api_but_not_the_explorers_routes() {
    let server = Server::with_three_men();
    let origin =
        |target| server.get(target).header("access-control-allow-origin").map(String::from);
    assert_eq!(origin("/antichess?fen=k7/8/8/8/8/8/8/7K w").as_deref(), Some("*"));
    assert_eq!(origin("/explorer/tables"), None);
    let preflight = server.request("OPTIONS", "/antichess", "");
    assert_eq!(preflight.status, 204);
    assert!(preflight.header("access-control-allow-headers").unwrap().contains("Authorization"));
}

#[test]
fn fics_rules_decide_a_stalemate_by_the_count_of_men() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(folder.path(), &["--rules", "fics"]);
    let lost = server.probe("8/8/8/8/p7/P7/P7/8 w");
    assert_eq!([&lost["stalemate"], &lost["variant_loss"]], [true, true]);
    let drawn = server.probe("8/8/8/8/8/p7/P7/8 w");
    assert_eq!((&drawn["category"], &drawn["variant_win"]), (&json!("draw"), &json!(false)));
}

#[test]
fn a_bare_board_has_white_to_move() {
    let (server, board) = (Server::with_three_men(), "8/8/8/8/8/3K4/8/4k3");
    for route in ["/antichess", "/antichess/mainline"] {
        assert_eq!(
            server.json(&format!("{route}?fen={board}")),
            server.json(&format!("{route}?fen={board} w"))
        );
    }
}

#[test]
fn blocked_pawns_beside_opposite_bishops_are_insufficient_material_and_still_have_moves() {
    let server = Server::with_three_men();
    let before = server.probe("4b3/8/8/7p/8/1p5P/1P6/B7 w");
    assert_eq!(
        [&before["insufficient_material"], &before["moves"][0]["insufficient_material"]],
        [false, true]
    );
    let dead = server.probe("4b3/8/8/7p/7P/1p6/1P6/B7 b");
    assert!(dead["insufficient_material"] == true && dead["moves"][0].is_object());
}
