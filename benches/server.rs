//! Loads `antitb serve` with random four-man positions, and prints its rate, latency and memory.
//!
//! `ANTITB_TABLES=tables cargo bench --bench server` needs all tables of up to four men. With
//! `-- --analyses`, four of the explorer's searches run throughout.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use antitb::{Material, Position};

const CONNECTIONS: usize = 64;
const ROUNDS: usize = 12;
const REQUESTS_PER_ROUND: usize = 100_000;

/// First moves that no search settles.
const OPENINGS: [&str; 4] = ["a2a4", "b2b3", "c2c4", "g2g3"];

struct Server(Child);

impl Server {
    /// Linux alone reports it.
    fn resident_memory(&self) -> Option<String> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        let kibibytes: f64 = line.split_whitespace().next()?.parse().ok()?;
        Some(format!("{:.1} MiB", kibibytes / 1024.0))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn random_request(materials: &[String], rng: &mut fastrand::Rng) -> String {
    let (white, black) = materials[rng.usize(..materials.len())].split_once('v').unwrap();
    let mut cells = [b'1'; 64];
    for man in white.bytes().chain(black.bytes().map(|man| man.to_ascii_lowercase())) {
        let allowed = if man.eq_ignore_ascii_case(&b'p') { 8..56 } else { 0..64 };
        let mut tries = std::iter::repeat_with(|| rng.usize(allowed.clone()));
        let square = tries.find(|&square| cells[square] == b'1').unwrap();
        cells[square] = man;
    }
    let board = String::from_utf8(cells.as_chunks::<8>().0.join(&b'/')).unwrap();
    let turn = if rng.bool() { 'w' } else { 'b' };
    format!("GET /antichess?fen={board}_{turn}_-_-_0_1 HTTP/1.1\r\nHost: bench\r\n\r\n")
}

/// Reads one answer, which must be a known result, and gives its size.
fn read_answer(stream: &mut BufReader<TcpStream>, body: &mut Vec<u8>) -> usize {
    let (mut line, mut length) = (String::new(), 0);
    stream.read_line(&mut line).unwrap();
    assert!(line.starts_with("HTTP/1.1 200"), "{line}");
    while line.len() > 2 {
        line.clear();
        stream.read_line(&mut line).unwrap();
        if let Some(value) = line.strip_prefix("content-length:") {
            length = value.trim().parse().unwrap();
        }
    }
    body.resize(length, 0);
    stream.read_exact(body).unwrap();
    assert!(!str::from_utf8(body).unwrap().contains("unknown"), "a four-man table is missing");
    length
}

/// Reads the news of a search until the server stops.
fn analyse(address: &str, moves: &str) -> JoinHandle<()> {
    let mut stream = TcpStream::connect(address).unwrap();
    let fen = Position::START.to_string().replace(' ', "_");
    write!(stream, "GET /explorer/analysis?fen={fen}&moves={moves} HTTP/1.0\r\n\r\n").unwrap();
    thread::spawn(move || drop(std::io::copy(&mut stream, &mut std::io::sink())))
}

fn main() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_antitb"));
    command
        .args(["serve", "--bind", "127.0.0.1:0", "--time", "3600", "--json"])
        .stdout(Stdio::piped());
    let mut server = Server(command.spawn().unwrap());
    let mut started = String::new();
    BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut started).unwrap();
    let address = started.split('/').nth(2).expect("the server prints its URL");

    let has_analyses = std::env::args().any(|word| word == "--analyses");
    let openings = OPENINGS.iter().filter(|_| has_analyses);
    let searches = Vec::from_iter(openings.map(|moves| analyse(address, moves)));

    let four_men = Material::all(4).into_iter().filter(|material| material.men() == 4);
    let materials: Vec<_> = four_men.map(|material| material.to_string()).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut ask = |stream: &mut BufReader<TcpStream>| {
        let request = random_request(&materials, &mut rng);
        let sent = Instant::now();
        stream.get_mut().write_all(request.as_bytes()).unwrap();
        sent
    };
    // One thread keeps a request open on every connection. It reads them in turn, so a latency
    // includes the wait for that turn, and is never too low.
    let connect = |_| {
        let mut stream = BufReader::with_capacity(1 << 15, TcpStream::connect(address).unwrap());
        (ask(&mut stream), stream)
    };
    let mut connections: Vec<_> = (0..CONNECTIONS).map(connect).collect();
    let mut body = Vec::new();
    println!("requests  per second  median ms  p99 ms  worst ms  bytes each  resident");
    for round in 0..ROUNDS {
        let (start, mut bytes) = (Instant::now(), 0);
        let mut latencies: Vec<Duration> = Vec::with_capacity(REQUESTS_PER_ROUND);
        for request in round * REQUESTS_PER_ROUND..(round + 1) * REQUESTS_PER_ROUND {
            let (sent, stream) = &mut connections[request % CONNECTIONS];
            bytes += read_answer(stream, &mut body);
            latencies.push(sent.elapsed());
            *sent = ask(stream);
        }
        let rate = REQUESTS_PER_ROUND as f64 / start.elapsed().as_secs_f64();
        assert!(!searches.iter().any(JoinHandle::is_finished), "a search has ended");
        latencies.sort();
        let [median, p99, worst] = [50, 99, 100]
            .map(|percent| latencies[(REQUESTS_PER_ROUND - 1) * percent / 100].as_secs_f64() * 1e3);
        println!(
            "{:8}  {rate:10.0}  {median:9.2}  {p99:6.2}  {worst:8.1}  {:10}  {}",
            (round + 1) * REQUESTS_PER_ROUND,
            bytes / REQUESTS_PER_ROUND,
            server.resident_memory().unwrap_or_default(),
        );
    }
}
