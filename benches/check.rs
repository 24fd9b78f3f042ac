//! The speed and memory of `antitb check --time 0` on games as lichess publishes them.
//!
//! `ANTITB_TABLES=tables cargo bench --bench check [-- GAMES…]`

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use shakmaty::san::San;
use shakmaty::variant::Antichess;
use shakmaty::{KnownOutcome, Position};
use wait4::Wait4;

/// The share of games that open with 1.e3, and so meet the repertoire.
const E3_SHARE: f32 = 0.6;

/// A game of random moves to its end, with lichess's tags and a clock after every move.
fn write_game(out: &mut impl Write, rng: &mut fastrand::Rng) -> io::Result<()> {
    let (mut position, mut moves) = (Antichess::default(), Vec::new());
    let mut opening = Some("e3").filter(|_| rng.f32() < E3_SHARE);
    while !position.is_game_over() && position.halfmoves() < 100 {
        let m = match opening.take() {
            Some(san) => san.parse::<San>().unwrap().to_move(&position).unwrap(),
            None => rng.choice(position.legal_moves()).unwrap(),
        };
        let (number, dots) = (position.fullmoves(), position.turn().fold_wb(".", "..."));
        let (san, seconds) = (San::from_move(&position, m), rng.u32(..60));
        write!(moves, "{number}{dots} {san} {{ [%clk 0:01:{seconds:02}] }} ")?;
        position.play_unchecked(m);
    }
    let result = position.outcome().known().unwrap_or(KnownOutcome::Draw);
    writeln!(
        out,
        "[Event \"Rated Antichess game\"]\n[Site \"{:08x}\"]\n[Round \"-\"]",
        rng.u32(..)
    )?;
    for side in ["White", "Black"] {
        writeln!(out, "[{side} \"{:x}\"]\n[{side}Elo \"{}\"]", rng.u32(..), rng.u32(1000..2600))?;
        writeln!(out, "[{side}RatingDiff \"{:+}\"]", rng.i32(-9..9))?;
    }
    writeln!(out, "[Date \"2025.01.01\"]\n[UTCDate \"2025.01.01\"]\n[UTCTime \"12:00:00\"]")?;
    writeln!(out, "[Result \"{result}\"]\n[TimeControl \"120+0\"]\n[Termination \"Normal\"]")?;
    writeln!(out, "[Variant \"Antichess\"]\n")?;
    out.write_all(&moves)?;
    writeln!(out, "{result}\n")
}

fn write_games(path: &Path, games: u32) -> io::Result<()> {
    let (draft, mut rng) = (path.with_extension("draft"), fastrand::Rng::with_seed(1));
    let mut out = BufWriter::new(zstd::Encoder::new(File::create(&draft)?, 1)?);
    (0..games).try_for_each(|_| write_game(&mut out, &mut rng))?;
    out.into_inner()?.finish()?;
    std::fs::rename(draft, path)
}

fn main() -> io::Result<()> {
    let mut sizes = Vec::from_iter(std::env::args().filter_map(|word| word.parse::<u32>().ok()));
    if sizes.is_empty() {
        sizes = vec![10_000, 1_000_000];
    }
    println!("| games | seconds | games a second | peak memory |\n|---|---|---|---|");
    for games in sizes {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{games}.pgn.zst"));
        if !path.exists() {
            write_games(&path, games)?;
        }
        let mut check = Command::new(env!("CARGO_BIN_EXE_antitb"));
        check.args(["check", "--time", "0", "--threads", "2", "--json"]).arg(path);
        let started = Instant::now();
        let used = check.stdout(Stdio::null()).spawn()?.wait4()?;
        let (seconds, mebibytes) = (started.elapsed().as_secs_f64(), used.rusage.maxrss >> 20);
        assert_eq!(used.status.code(), Some(1), "some games are lost, and all are readable");
        let speed = f64::from(games) / seconds;
        println!("| {games} | {seconds:.1} | {speed:.0} | {mebibytes} MiB |");
    }
    Ok(())
}
