//! Who gets searches, and is told the machine's paths.

use std::fs;

use crate::{Reply, Server, common};

const FEN: &str = "8/8/8/3K4/8/8/8/5r2_b";
const COSTLY: [&str; 3] = ["analysis", "review", "zugzwangs"];
const LOOK_UPS: [&str; 6] = ["cost", "exercise", "map", "position", "stats", "tables"];

/// Each is the end of a request's first row, and its headers, with `|` between rows.
const OWN_USERS: [&str; 7] = [
    "HTTP/1.1|Host: 127.0.0.1:9000|User-Agent: curl/8.5.0",
    "HTTP/1.1|Host: LOCALHOST",
    "HTTP/1.1|Host: [::1]:9000",
    "HTTP/1.1|Host: antitb.localhost:9000",
    "HTTP/1.1|Host: localhost:9000|User-Agent: Mozilla/5.0|Sec-Fetch-Site: none",
    "HTTP/1.1|Host: localhost:9000|User-Agent: Mozilla/5.0|Sec-Fetch-Site: same-origin",
    "HTTP/1.1|Host: localhost:9000|User-Agent: Mozilla/5.0|Referer: http://localhost:9000/?fen=8/8|Origin: http://localhost:9000",
];

const VISITORS: [&str; 16] = [
    // Names that their owners can point at this machine.
    "HTTP/1.1|Host: example.com:9000|Sec-Fetch-Site: same-origin",
    "HTTP/1.1|Host: localhost.example.com",
    "HTTP/1.1|Host: 127.0.0.1.example.com",
    "HTTP/1.1|Host: 0.0.0.0:9000",
    "HTTP/1.1",
    // Proxies.
    "HTTP/1.0|Host: 127.0.0.1:9000",
    "HTTP/1.1|Host: 127.0.0.1:9000|Forwarded: for=192.0.2.1",
    "HTTP/1.1|Host: 127.0.0.1:9000|X-Forwarded-For: 127.0.0.1",
    "HTTP/1.1|Host: 127.0.0.1:9000|X-Forwarded-Proto: https",
    "HTTP/1.1|Host: 127.0.0.1:9000|X-Real-IP: 192.0.2.1",
    "HTTP/1.1|Host: 127.0.0.1:9000|Via: 1.1 proxy",
    "HTTP/1.1|Host: 127.0.0.1:9000|Sec-Fetch-Site: same-origin|Referer: https://example.com/",
    // Other pages in a browser without Sec-Fetch-Site.
    "HTTP/1.1|Host: 127.0.0.1:9000|Origin: https://example.com",
    "HTTP/1.1|Host: 127.0.0.1:9000|Origin: null",
    "HTTP/1.1|Host: 127.0.0.1:9000|Referer: http://127.0.0.1:3000/",
    "HTTP/1.1|Host: 127.0.0.1:9000|User-Agent: Mozilla/5.0",
];

const OTHER_SITES: [&str; 2] = [
    "HTTP/1.1|Host: 127.0.0.1:9000|Sec-Fetch-Site: cross-site|Sec-Fetch-Mode: no-cors",
    "HTTP/1.1|Host: localhost:9000|Sec-Fetch-Site: same-site",
];

fn ask(server: &Server, caller: &str, route: &str) -> Reply {
    let target = format!("{route}?fen={FEN}&material=KvR&square=d5");
    let head = format!("GET {target} {caller}|Connection: close||");
    server.send(head.replace('|', "\r\n").as_bytes())
}

fn explore(server: &Server, caller: &str, route: &str) -> Reply {
    ask(server, caller, &format!("/explorer/{route}"))
}

#[test]
fn a_server_that_was_started_by_a_command_builds_no_table() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(folder.path(), &[]);
    let reply = server.request("POST", "/explorer/build", "Content-Length: 0\r\n");
    assert_eq!(reply.status, 403, "{}", reply.body);
    assert_eq!(server.json("/explorer/cost")["can_build"], false);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[track_caller]
fn assert_searches(server: &Server, caller: &str) {
    assert!(explore(server, caller, "position").body.contains("\"can_search\":true"), "{caller}");
    for route in COSTLY {
        assert!(explore(server, caller, route).body.contains("\"answer\""), "{route}, {caller}");
    }
}

fn is_told_the_folder(server: &Server, caller: &str) -> bool {
    let folder = common::three_man_tables().file_name().unwrap().to_str().unwrap();
    explore(server, caller, "cost").body.contains(folder)
}

#[test]
fn the_machines_own_users_get_searches_and_the_folder() {
    let server = Server::with_three_men();
    for caller in OWN_USERS {
        assert_searches(&server, caller);
        assert!(is_told_the_folder(&server, caller), "{caller}");
    }
}

#[test]
fn a_visitor_gets_neither_by_default_and_is_told_why() {
    let server = Server::with_three_men();
    for caller in VISITORS {
        for route in COSTLY {
            assert_eq!(explore(&server, caller, route).status, 403, "{route}, {caller}");
        }
        for route in LOOK_UPS {
            assert_eq!(explore(&server, caller, route).status, 200, "{route}, {caller}");
        }
        let position = explore(&server, caller, "position").body;
        assert!(position.contains("\"can_search\":false") && position.contains("--time 10"));
        assert!(!is_told_the_folder(&server, caller), "{caller}");
    }
}

#[test]
fn a_time_gives_visitors_searches_but_not_the_folder() {
    let server = Server::start(common::three_man_tables(), &["--time", "1"]);
    for caller in VISITORS {
        assert_searches(&server, caller);
        assert!(!is_told_the_folder(&server, caller), "{caller}");
    }
}

#[test]
fn another_sites_page_gets_only_the_api_and_may_link_to_the_explorer() {
    let server = Server::start(common::three_man_tables(), &["--time", "1"]);
    for caller in OTHER_SITES {
        for route in COSTLY.into_iter().chain(LOOK_UPS) {
            assert_eq!(explore(&server, caller, route).status, 403, "{route}, {caller}");
        }
    }
    for caller in OTHER_SITES.into_iter().chain(VISITORS) {
        for route in ["/antichess", "/antichess/mainline", "/"] {
            assert_eq!(ask(&server, caller, route).status, 200, "{route}, {caller}");
        }
    }
}

#[test]
fn no_error_tells_a_visitor_a_path() {
    let parent = tempfile::Builder::new().prefix("private").tempdir().unwrap();
    let [missing, damaged] = ["missing", "damaged"].map(|name| parent.path().join(name));
    fs::create_dir(&damaged).unwrap();
    fs::write(damaged.join("KvR.wdl"), "not a table").unwrap();
    for (folder, status) in [(missing, 404), (damaged, 500)] {
        let server = Server::start(&folder, &["--time", "1"]);
        assert_eq!(ask(&server, VISITORS[0], "/antichess/mainline").status, status);
        let explorers = COSTLY.into_iter().chain(LOOK_UPS).map(|name| format!("/explorer/{name}"));
        for route in explorers.chain(["/antichess", "/antichess/mainline"].map(String::from)) {
            let body = ask(&server, VISITORS[0], &route).body;
            assert!(!body.contains("private"), "{route}: {body}");
        }
    }
}
