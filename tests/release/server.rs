//! The HTTP routes.

use std::io::{Read, Write};
use std::net::TcpStream;

use antitb::{Rules, Tablebase, Wdl};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::process::{
    BOOLEAN, INTEGER, INTEGER_OR_NULL, LIST, Running, STRING, antitb, has, lists,
};
use crate::{KINGS, PROMOTION, ROOK, STALEMATE, fen, fixture, folder_with};

/// Black must take White's last man.
const LAST_CAPTURE: &str = "8/8/8/8/8/8/3K4/4k3 b - - 0 1";
const BISHOPS: &str = "8/8/8/8/8/8/8/B6b w - - 0 1";
const ANY_ORIGIN: &str = "\r\naccess-control-allow-origin: *\r\n";

struct Server {
    _process: Running,
    address: String,
}

struct Reply {
    status: u16,
    /// In lower case.
    head: String,
    body: String,
}

impl Server {
    fn start(folder: &TempDir, flags: &str) -> Server {
        let arguments = format!("serve --bind 127.0.0.1:0 --json {flags}");
        let mut process = Running::start(antitb(folder, &arguments));
        let started: Value = serde_json::from_str(&process.row()).unwrap();
        has(&started, json!({"url": STRING, "tables": INTEGER}));
        let port = started["url"].as_str().unwrap().strip_prefix("http://127.0.0.1:").unwrap();
        Server { _process: process, address: format!("127.0.0.1:{}", port.trim_end_matches('/')) }
    }

    /// HTTP/1.0 keeps the body in one piece, and closes the connection after it.
    fn request(&self, method: &str, target: &str) -> Reply {
        let (address, target) = (&self.address, target.replace(' ', "%20"));
        let request = format!("{method} {target} HTTP/1.0\r\nHost: {address}\r\n\r\n");
        let mut stream = TcpStream::connect(address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Reply { status, head: head.to_lowercase() + "\r\n", body: body.into() }
    }

    #[track_caller]
    fn get(&self, target: &str) -> Value {
        let Reply { status, head, body } = self.request("GET", target);
        assert_eq!(status, 200, "{target}: {body}");
        assert!(head.contains("\r\ncontent-type: application/json"), "{head}");
        serde_json::from_str(&body).unwrap()
    }
}

/// Lichess's fields for a position, of which only the flags in `set` are true.
fn facts(category: &str, dtz: i32, set: &[&str]) -> Value {
    let mut facts = json!({
        "category": category, "dtz": dtz, "precise_dtz": dtz,
        "dtm": INTEGER_OR_NULL, "dtw": INTEGER_OR_NULL, "dtc": INTEGER_OR_NULL,
    });
    for flag in ["checkmate", "stalemate", "variant_win", "variant_loss", "insufficient_material"] {
        facts[flag] = set.contains(&flag).into();
    }
    facts
}

#[test]
fn the_api_answers_as_lichess_does() {
    let folder = folder_with(&[]);
    let server = Server::start(&folder, "--memory 1M");
    let probe = |fen: &str| server.get(&format!("/antichess?fen={fen}"));
    for (fen, expected) in [
        (ROOK, facts("win", 32, &[])),
        ("8/8/8/3K4/8/8/8/5r2_b_-_-_69_90", facts("cursed-win", 32, &[])),
        ("R7/8/8/8/8/8/8/7k+b+-+-+82+90", facts("blessed-loss", -19, &[])),
        (STALEMATE, facts("win", 0, &["stalemate", "variant_win"])),
        ("8/8/8/8/8/8/8/K7 w", facts("loss", 0, &["variant_loss"])),
        (BISHOPS, facts("draw", 0, &["insufficient_material"])),
    ] {
        has(&probe(fen), expected);
    }
    for (fen, uci, san, after) in [
        (PROMOTION, "a7a8r", "a8=R", facts("loss", -19, &[])),
        (LAST_CAPTURE, "e1d2", "Kxd2#", facts("win", 0, &["variant_win"])),
    ] {
        let best = &probe(fen)["moves"][0];
        has(best, json!({"uci": uci, "san": san, "zeroing": true, "conversion": true}));
        has(best, after);
    }
    lists(&probe(KINGS)["moves"], json!({"uci": "d3c4", "zeroing": false, "conversion": false}));

    let mainline = |fen: &str| server.get(&format!("/antichess/mainline?fen={fen}"));
    let step = json!({"uci": "e1d2", "san": "Kxd2#", "dtz": 0, "precise_dtz": 0});
    let lost = json!({"mainline": [step], "winner": "w", "dtz": -1, "precise_dtz": -1});
    has(&mainline(LAST_CAPTURE), lost);
    has(&mainline(ROOK), json!({"winner": "b", "dtz": 32}));
    has(&mainline(BISHOPS), json!({"mainline": [], "winner": null, "dtz": 0}));
}

#[test]
fn status_codes_name_the_fault_and_any_origin_may_read_them() {
    // KvK is of the wrong rules, and KvR is missing.
    let folder = folder_with(&["KvK.wdl", "KvK.dtz"]);
    let server = Server::start(&folder, "--tables . --rules fics");
    for (route, missing) in [("/antichess", 200), ("/antichess/mainline", 404)] {
        for (method, query, status) in [
            ("GET", format!("?fen={STALEMATE}"), 200),
            ("HEAD", format!("?fen={STALEMATE}"), 200),
            ("OPTIONS", String::new(), 204),
            ("GET", String::new(), 400),
            ("GET", "?fen=!".into(), 400),
            ("GET", format!("?fen={ROOK}"), missing),
            ("GET", format!("?fen={KINGS}"), 500),
        ] {
            let reply = server.request(method, &format!("{route}{query}"));
            assert_eq!(reply.status, status, "{method} {route}{query}");
            assert!(reply.head.contains(ANY_ORIGIN), "{method} {route}{query}");
        }
    }
    let preflight = server.request("OPTIONS", "/antichess").head;
    assert!(preflight.contains("allow-methods:") && preflight.contains("allow-headers:"));
    for (target, status) in [
        ("/no/such/route", 404),
        ("/explorer/position?fen=!", 400),
        ("/explorer/stats?material=KvR", 404),
        ("/explorer/stats?material=KvK", 500),
    ] {
        assert_eq!(server.request("GET", target).status, status, "{target}");
    }

    let unknown = json!({"category": "unknown", "dtz": null, "precise_dtz": null, "moves": LIST});
    has(&server.get(&format!("/antichess?fen={ROOK}")), unknown);
    let unknown = json!({"rules": "fics", "result": "unknown", "dtz": null, "missing": "KvR"});
    has(&server.get(&format!("/explorer/position?fen={ROOK}")), unknown);
}

#[test]
fn the_explorer_has_its_page_and_its_data() {
    let folder = folder_with(&[]);
    let server = Server::start(&folder, "");
    let page = server.request("GET", "/");
    assert!(page.status == 200 && page.head.contains("\r\ncontent-type: text/html"));

    let position = |fen: &str| server.get(&format!("/explorer/position?fen={fen}"));
    let over = "8/8/8/8/8/8/3k4/8 w - - 0 2";
    let capture = json!({
        "uci": "e1d2", "san": "Kxd2#", "fen": over, "capture": true, "zeroing": true,
        "last": true, "result": "loss", "dtz": -1, "proof": INTEGER_OR_NULL,
    });
    let expected = json!({
        "fen": LAST_CAPTURE, "material": "KvK", "rules": "lichess", "ending": null,
        "result": "loss", "dtz": -1, "proved": BOOLEAN, "missing": null, "moves": [capture],
    });
    has(&position(LAST_CAPTURE), expected);
    for (fen, ending) in [(over, "no-men"), (STALEMATE, "stalemate"), (BISHOPS, "insufficient")] {
        has(&position(fen), json!({"ending": ending}));
    }
    let opening = position("rnbqkbnr/ppp1pppp/8/3p4/8/4P3/PPPP1PPP/RNBQKBNR w");
    has(&opening, json!({"result": "win", "proved": true}));
    lists(&opening["moves"], json!({"result": "win", "proof": INTEGER}));

    let placement =
        json!({"square": "c1", "fen": "8/8/8/8/8/8/8/2K1k3 w - - 0 1", "result": "win", "dtz": 2});
    lists(&server.get(&format!("/explorer/map?fen={KINGS}&square=d3")), placement);
    lists(&server.get("/explorer/tables"), json!("KvR"));

    let side = json!({
        "counts": {"win": 672, "cursed-win": 0, "draw": 2940, "blessed-loss": 0, "loss": 420},
        "distances": [[-1, 420], [2, 672]], "longest_win": {"fen": STRING, "dtz": 2},
    });
    let stats = json!({
        "material": "KvK", "bytes": INTEGER, "white": side, "black": side,
        "zugzwangs": 0, "zugzwang_examples": [],
    });
    has(&server.get("/explorer/stats?material=KvK"), stats);
}

#[test]
fn an_exercise_is_a_won_position() {
    let folder = folder_with(&["KvR.wdl", "KvR.dtz"]);
    let server = Server::start(&folder, "--tables .");
    let tables = Tablebase::open(fixture("tables-v1"), Rules::Lichess);
    for target in ["/explorer/exercise", "/explorer/exercise?material=KvR"] {
        assert_eq!(tables.wdl(&fen(server.get(target).as_str().unwrap())).unwrap(), Wdl::Win);
    }
}
