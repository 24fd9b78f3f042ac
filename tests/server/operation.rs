//! Starting and stopping, tables that change, and clients that misbehave.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use crate::{DEADLINE, Server, common};

const WON: &str = "8/8/8/3K4/8/8/8/5r2 b";

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < DEADLINE);
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[track_caller]
fn assert_closed(mut stream: TcpStream) {
    let end = stream.read_to_end(&mut Vec::new()).map_err(|error| error.kind());
    assert!(matches!(end, Ok(_) | Err(ErrorKind::ConnectionReset)), "{end:?}");
}

#[test]
fn a_table_built_later_is_picked_up() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("not yet made");
    let server = Server::start(&folder, &[]);
    assert_eq!(server.probe(WON)["category"], "unknown");
    let refusal = server.get(&format!("/antichess/mainline?fen={WON}"));
    assert!(refusal.body.contains("antitb generate KvR"), "{}", refusal.body);
    assert!(!refusal.body.contains("not yet made"));
    common::antitb(&folder, &["generate", "KvR"]).exits(0);
    wait_until(|| server.probe(WON)["category"] == "win");
}

#[test]
fn a_damaged_table_is_a_500_that_only_the_log_explains_until_it_is_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("KvR.wdl"), "not a table").unwrap();
    let server = Server::start(folder.path(), &[]);
    let target = format!("/antichess?fen={WON}");
    for _ in 0..3 {
        let reply = server.request("GET", &target, "Authorization: Bearer secret\r\n");
        assert_eq!(reply.status, 500);
        assert!(!reply.body.contains(".wdl"));
    }
    common::antitb(folder.path(), &["generate", "KvR"]).exits(0);
    wait_until(|| server.get(&target).status == 200);
    let log = server.log();
    assert_eq!(log.matches("KvR.wdl is damaged").count(), 1, "{log}");
    assert!(!log.contains("secret"));
}

#[test]
fn oversized_and_malformed_requests_are_refused() {
    let server = Server::with_three_men();
    let filler = |bytes| "8".repeat(bytes);
    assert_eq!(server.get(&format!("/antichess?fen={}", filler(5000))).status, 400);
    assert_eq!(server.get(&format!("/antichess?fen={}", filler(100_000))).status, 431);
    assert_eq!(server.request("GET", "/", &format!("Cookie: {}\r\n", filler(33_000))).status, 431);
    assert_eq!(server.send(b"\x16\x03\x01 not HTTP\r\n\r\n").status, 400);
    // The body never comes, and is not waited for.
    assert_eq!(server.request("POST", "/antichess", "Content-Length: 9999999999\r\n").status, 405);
    assert_eq!(server.probe(WON)["category"], "win");
}

#[test]
fn no_request_names_a_file() {
    let server = Server::with_three_men();
    for target in ["/KvR.wdl", "/explorer/../KvR.wdl", "/explorer/%2e%2e/Cargo.toml", "/standard"] {
        assert_eq!(server.get(target).status, 404, "{target}");
    }
    assert_eq!(server.get("/explorer/stats?material=../KvR").status, 400);
    assert_eq!(server.get("/explorer/stats?material=KKKKvKKKK").status, 404);
}

#[test]
fn stalled_clients_are_dropped_and_keep_nobody_out() {
    let server = Server::with_three_men();
    let stall = |_| {
        let mut stream = server.connect();
        stream.write_all(b"GET /antichess HTTP/1.1\r\nHo").unwrap();
        stream
    };
    // More than the server holds at once.
    let stalled: Vec<_> = (0..600).map(stall).collect();
    assert_eq!(server.probe(WON)["category"], "win");
    stalled.into_iter().for_each(assert_closed);
}

#[test]
fn a_client_that_trickles_or_never_reads_is_dropped() {
    let server = Server::with_three_men();
    let (mut trickling, mut deaf) = (server.connect(), server.connect());
    trickling.write_all(b"GET / HTTP/1.1\r\nSlow: ").unwrap();
    deaf.set_nonblocking(true).unwrap();
    let requests = b"GET /explorer/page.css HTTP/1.1\r\n\r\n".repeat(100);
    let (mut sent, mut dropped) = (0, [false; 2]);
    wait_until(|| {
        dropped[0] |= trickling.write_all(b"z").is_err();
        while !dropped[1] {
            match deaf.write(&requests[sent % requests.len()..]) {
                Ok(bytes) => sent += bytes,
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(_) => dropped[1] = true,
            }
        }
        assert_eq!(server.probe(WON)["category"], "win");
        dropped == [true; 2]
    });
}

#[test]
fn an_address_in_use_is_an_error_that_names_it() {
    let server = Server::with_three_men();
    let run = common::antitb(common::three_man_tables(), &["serve", "--bind", &server.address]);
    assert!(run.exits(1).stderr.contains(&format!("cannot listen on {}", server.address)));
}

#[cfg(unix)]
#[test]
fn an_interrupt_or_a_request_to_terminate_ends_it_cleanly() {
    for signal in ["INT", "TERM"] {
        let mut server = Server::with_three_men();
        let mut stalled = server.connect();
        stalled.write_all(b"GET /anti").unwrap();
        let kill = format!("kill -{signal} {}", server.child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(server.child.wait().unwrap().code(), Some(0));
    }
}

#[test]
fn a_table_that_is_emptied_in_use_is_an_error_until_it_is_back() {
    let folder = tempfile::tempdir().unwrap();
    crate::common::antitb(folder.path(), &["generate", "KRvN"]).exits(0);
    crate::common::unprotect(folder.path());
    let server = Server::start(folder.path(), &["--memory", "0"]);
    let [first, second] = ["8/8/8/3K4/8/8/R7/5n2 w", "8/8/8/3K4/8/8/R7/5n2 b"];
    let (known, path) = (server.probe(first), folder.path().join("KRvN.wdl"));
    let sound = std::fs::read(&path).unwrap();
    let status = if common::overwrite(&path, b"") { 500 } else { 200 };
    assert_eq!(server.get("/explorer/stats?material=KRvN").status, status);
    assert!(matches!(server.get(&format!("/antichess?fen={second}")).status, 200 | 500));
    common::overwrite(&path, &sound);
    assert_eq!(server.probe(first), known);
    assert_eq!(server.probe(second), Server::with_three_men().probe(second));
}

#[cfg(unix)]
#[test]
fn idle_clients_leave_descriptors_for_the_tables() {
    let mut command = std::process::Command::new("sh");
    command
        .args(["-c", "ulimit -n 256; exec \"$0\" \"$@\"", crate::common::BINARY])
        .args(crate::SERVE);
    let server = Server::spawn(command.env("ANTITB_TABLES", crate::common::three_man_tables()));
    let _idle: Vec<_> = (0..300).map(|_| server.connect()).collect();
    assert_eq!(server.probe("8/8/8/3K4/8/8/8/5r2 b")["dtz"], 32);
}
